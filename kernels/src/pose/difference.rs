//! Making an additive pose: `t − reference.t`, `reference.q⁻¹ · q` and `s / reference.s`.

use super::view::{View, ViewMut};
use crate::dispatch::Cpu;
use crate::error::{Error, check_length};
use crate::rule::rotation::{conjugate, product};
use crate::simd::Lanes;

/// The additive pose that gives `pose` when it is added to `reference`.
pub fn difference(cpu: Cpu, pose: View, reference: View, out: ViewMut) -> Result<(), Error> {
    check_length("reference", pose.joints(), reference.joints())?;
    check_length("out", pose.joints(), out.joints())?;
    run_kernel!(cpu, for<I> |pose: View<'a>, reference: View<'a>, out: ViewMut<'a>| {
        for first in (0..out.joints()).step_by(I::F32::WIDTH) {
            // SAFETY: the three poses have just been matched, and `first` steps by the width.
            unsafe {
                let (mut joint, base) = (pose.load::<I::F32>(first), reference.load(first));
                let scale = out.view().divisors(first, base.scale);
                for axis in 0..3 {
                    joint.translation[axis] = joint.translation[axis] - base.translation[axis];
                    joint.scale[axis] = joint.scale[axis].over(scale[axis]);
                }
                joint.rotation = product(conjugate(base.rotation), joint.rotation);
                out.store(first, joint);
            }
        }
    });
    Ok(())
}
