//! Reflecting a pose. With `M` the reflection along an axis:
//!
//! ```text
//! t = to.t + to.q · M(t − from.t)      q = to.q · M(q) · from.q      s = s / from.s · to.s
//! ```

use super::view::{View, ViewMut};
use crate::dispatch::Cpu;
use crate::error::{Error, check_length};
use crate::rule::Joint;
use crate::rule::rotation::{conjugate, product};
use crate::simd::{Isa, Kernel, Lanes};

/// Mirrors in place a pose whose joints already hold their partners' transforms.
pub fn mirror(cpu: Cpu, from: View, to: View, axis: usize, pose: ViewMut) -> Result<(), Error> {
    check_length("pose", from.joints(), pose.joints())?;
    check_length("pose", to.joints(), pose.joints())?;
    cpu.run(Reflect([from, to], axis, pose));
    Ok(())
}

struct Reflect<'a>([View<'a>; 2], usize, ViewMut<'a>);

impl Kernel for Reflect<'_> {
    #[inline(always)]
    fn run<I: Isa>(self) {
        let Self([from, to], axis, mut pose) = self;
        for first in (0..pose.joints()).step_by(I::F32::WIDTH) {
            // SAFETY: `mirror` matched the three poses, and `first` steps by the width.
            unsafe {
                let joint = pose.view().load::<I::F32>(first);
                pose.store(first, reflected(joint, from.load(first), to.load(first), axis));
            }
        }
    }
}

#[inline(always)]
fn reflected<L: Lanes>(
    mut joint: Joint<L>,
    from: Joint<L>,
    to: Joint<L>,
    along: usize,
) -> Joint<L> {
    let mut moved = [L::zero(); 4];
    for axis in 0..3 {
        let across = L::splat(if axis == along { -0.0 } else { 0.0 });
        moved[axis] = (joint.translation[axis] - from.translation[axis]).flip(across);
        joint.rotation[axis] = joint.rotation[axis].negated().flip(across);
        joint.scale[axis] = joint.scale[axis].over(from.scale[axis]) * to.scale[axis];
    }
    moved = product(product(to.rotation, moved), conjugate(to.rotation));
    for axis in 0..3 {
        joint.translation[axis] = to.translation[axis] + moved[axis];
    }
    joint.rotation = product(product(to.rotation, joint.rotation), from.rotation);
    joint
}
