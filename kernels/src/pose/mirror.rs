//! Reflecting a pose.

use super::fill::{Fill, Source};
use super::view::{View, ViewMut};
use crate::dispatch::Cpu;
use crate::error::{Error, check_length};
use crate::rule::joint::Joint;
use crate::rule::rotation::product;
use crate::simd::Lanes;

struct Reflection<'a> {
    from: View<'a>,
    to: View<'a>,
    axis: usize,
}

impl Source for Reflection<'_> {
    #[inline(always)]
    fn has_joints(&self, count: usize) -> bool {
        self.from.joints() == count && self.to.joints() == count
    }

    #[inline(always)]
    unsafe fn joints<L: Lanes<Float = f32>>(&self, first: usize, out: View) -> Joint<L> {
        // SAFETY: `has_joints` matched these poses to the one that `first` lies in.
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
pub fn mirror(cpu: Cpu, from: View, to: View, axis: usize, pose: ViewMut) -> Result<(), Error> {
    check_length("pose", from.joints(), pose.joints())?;
    check_length("pose", to.joints(), pose.joints())?;
    cpu.run(Fill(Reflection { from, to, axis }, pose));
    Ok(())
}
