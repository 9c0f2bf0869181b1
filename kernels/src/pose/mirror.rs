//! Reflecting a pose. With `M` the reflection along an axis:
//!
//! ```text
//! t = to.t + to.q · M(t − from.t)      q = to.q · M(q) · from.q      s = s / from.s · to.s
//! ```

use super::view::{View, ViewMut};
use crate::dispatch::Cpu;
use crate::error::{Error, check_length};
use crate::rule::rotation::{conjugate, product};
use crate::simd::Lanes;

/// Mirrors in place a pose whose joints already hold their partners' transforms.
pub fn mirror(cpu: Cpu, from: View, to: View, along: usize, pose: ViewMut) -> Result<(), Error> {
    check_length("pose", from.joints(), pose.joints())?;
    check_length("pose", to.joints(), pose.joints())?;
    run_kernel!(cpu, for<I> |from: View<'a>, to: View<'a>, along: usize, pose: ViewMut<'a>| {
        for first in (0..pose.joints()).step_by(I::F32::WIDTH) {
            // SAFETY: the three poses have just been matched, and `first` steps by the width.
            unsafe {
                let mut joint = pose.view().load::<I::F32>(first);
                let (from, to) = (from.load(first), to.load(first));
                let mut moved = [I::F32::zero(); 4];
                for axis in 0..3 {
                    let across = I::F32::splat(if axis == along { -0.0 } else { 0.0 });
                    moved[axis] = (joint.translation[axis] - from.translation[axis]).flip(across);
                    joint.rotation[axis] = joint.rotation[axis].negated().flip(across);
                    joint.scale[axis] = joint.scale[axis].over(from.scale[axis]) * to.scale[axis];
                }
                moved = product(product(to.rotation, moved), conjugate(to.rotation));
                for axis in 0..3 {
                    joint.translation[axis] = to.translation[axis] + moved[axis];
                }
                joint.rotation = product(product(to.rotation, joint.rotation), from.rotation);
                pose.store(first, joint);
            }
        }
    });
    Ok(())
}
