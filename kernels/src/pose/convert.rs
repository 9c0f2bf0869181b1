//! Joint-by-joint changes of a pose: to and from arrays of structs, samples, differences, mirroring.

use super::{PLANES, View, ViewMut};
use crate::checked::check_length;
use crate::dispatch::Kernel;
use crate::lanes::transpose::{load_records, store_records};
use crate::lanes::{Isa, Lanes};
use crate::rule::joint::Joint;
use crate::rule::rotation::product;
use crate::rule::weight::Weight;
use crate::{Cpu, Fault};

/// What a pose's joints become, a vector at a time.
trait Source {
    /// # Safety
    /// The source was matched to `out`; `first` is a joint, and a multiple of the width.
    unsafe fn joints<L: Lanes<Float = f32>>(&self, first: usize, out: View) -> Joint<L>;
}

/// Fills a pose from a source with as many joints.
struct Fill<'a, S>(S, ViewMut<'a>);

impl<S: Source> Kernel for Fill<'_, S> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        let Self(source, mut out) = self;
        for first in (0..out.joints()).step_by(I::F32::WIDTH) {
            // SAFETY: each function below matches its source to `out` before it makes a `Fill`.
            unsafe { out.store(first, source.joints::<I::F32>(first, out.view())) };
        }
    }
}

impl Source for &[[f32; PLANES]] {
    #[inline(always)]
    unsafe fn joints<L: Lanes<Float = f32>>(&self, first: usize, _out: View) -> Joint<L> {
        // SAFETY: `first` is one of the records, and no more are read than are left.
        Joint::from_planes(unsafe {
            load_records(self.as_ptr().add(first).cast(), L::WIDTH.min(self.len() - first))
        })
    }
}

/// Copies an array of structs into a pose.
pub fn pack(cpu: Cpu, transforms: &[[f32; PLANES]], out: ViewMut) -> Result<(), Fault> {
    check_length("transforms", out.joints(), transforms.len())?;
    cpu.run(Fill(transforms, out));
    Ok(())
}

struct Unpack<'a>(View<'a>, &'a mut [[f32; PLANES]]);

impl Kernel for Unpack<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        let Self(pose, out) = self;
        for first in (0..pose.joints).step_by(I::F32::WIDTH) {
            let count = I::F32::WIDTH.min(pose.joints - first);
            // SAFETY: `unpack` matched the lengths.
            unsafe {
                store_records(
                    pose.load::<I::F32>(first).planes(),
                    out.as_mut_ptr().add(first).cast(),
                    count,
                )
            };
        }
    }
}

/// Copies a pose into an array of structs.
pub fn unpack(cpu: Cpu, pose: View, transforms: &mut [[f32; PLANES]]) -> Result<(), Fault> {
    check_length("transforms", pose.joints, transforms.len())?;
    cpu.run(Unpack(pose, transforms));
    Ok(())
}

struct Between<'a> {
    from: View<'a>,
    to: View<'a>,
    share: f32,
}

impl Source for Between<'_> {
    #[inline(always)]
    unsafe fn joints<L: Lanes<Float = f32>>(&self, first: usize, _out: View) -> Joint<L> {
        let weight = Weight::<L, true> { value: L::splat(self.share.into()), live: L::all() };
        // SAFETY: the caller's promise.
        unsafe {
            let from = self.from.load(first);
            if self.share > 0.0 { from.fade(self.to.load(first), weight, None) } else { from }
        }
    }
}

/// `from` with `to` as an override of weight `share`: a sample between two frames.
pub fn interpolate(cpu: Cpu, from: View, to: View, share: f32, out: ViewMut) -> Result<(), Fault> {
    check_length("to", from.joints, to.joints)?;
    check_length("out", from.joints, out.joints())?;
    cpu.run(Fill(Between { from, to, share }, out));
    Ok(())
}

struct Difference<'a> {
    pose: View<'a>,
    reference: View<'a>,
}

impl Source for Difference<'_> {
    #[inline(always)]
    unsafe fn joints<L: Lanes<Float = f32>>(&self, first: usize, _out: View) -> Joint<L> {
        // SAFETY: the caller's promise.
        unsafe { self.pose.load::<L>(first).against(self.reference.load(first)) }
    }
}

/// The additive pose that gives `pose` when it is added to `reference`.
pub fn difference(cpu: Cpu, pose: View, reference: View, out: ViewMut) -> Result<(), Fault> {
    check_length("reference", pose.joints, reference.joints)?;
    check_length("out", pose.joints, out.joints())?;
    cpu.run(Fill(Difference { pose, reference }, out));
    Ok(())
}

struct Reflection<'a> {
    from: View<'a>,
    to: View<'a>,
    axis: usize,
}

impl Source for Reflection<'_> {
    #[inline(always)]
    unsafe fn joints<L: Lanes<Float = f32>>(&self, first: usize, out: View) -> Joint<L> {
        // SAFETY: the caller's promise.
        let (mut joint, from, to) =
            unsafe { (out.load::<L>(first), self.from.load::<L>(first), self.to.load::<L>(first)) };
        let mut moved = [L::zero(); 4];
        for axis in 0..3 {
            let across = L::splat(if axis == self.axis { -0.0 } else { 0.0 });
            moved[axis] = (joint.translation[axis] - from.translation[axis]).flip(across);
            joint.rotation[axis] = joint.rotation[axis].negated().flip(across);
            joint.scale[axis] = joint.scale[axis] / from.scale[axis] * to.scale[axis];
        }
        let [x, y, z, w] = to.rotation;
        moved = product(product(to.rotation, moved), [x.negated(), y.negated(), z.negated(), w]);
        for axis in 0..3 {
            joint.translation[axis] = to.translation[axis] + moved[axis];
        }
        joint.rotation = product(product(to.rotation, joint.rotation), from.rotation);
        joint
    }
}

/// Mirrors in place a pose whose joints already hold their partners' transforms. With `M` the
/// reflection along `axis`:
///
/// ```text
/// t = to.t + to.q · M(t − from.t)      q = to.q · M(q) · from.q      s = s / from.s · to.s
/// ```
pub fn mirror(cpu: Cpu, from: View, to: View, axis: usize, pose: ViewMut) -> Result<(), Fault> {
    check_length("pose", from.joints, pose.joints())?;
    check_length("pose", to.joints, pose.joints())?;
    cpu.run(Fill(Reflection { from, to, axis }, pose));
    Ok(())
}
