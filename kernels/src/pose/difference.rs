//! Making an additive pose: `t − reference.t`, `reference.q⁻¹ · q` and `s / reference.s`.

use super::view::{View, ViewMut};
use crate::dispatch::Cpu;
use crate::error::{Error, check_length};
use crate::rule::rotation::{conjugate, product};
use crate::simd::{Isa, Kernel, Lanes};

/// The additive pose that gives `pose` when it is added to `reference`.
pub fn difference(cpu: Cpu, pose: View, reference: View, out: ViewMut) -> Result<(), Error> {
    check_length("reference", pose.joints(), reference.joints())?;
    check_length("out", pose.joints(), out.joints())?;
    cpu.run(Difference(pose, reference, out));
    Ok(())
}

struct Difference<'a>(View<'a>, View<'a>, ViewMut<'a>);

impl Kernel for Difference<'_> {
    #[inline(always)]
    fn run<I: Isa>(self) {
        let Self(pose, reference, mut out) = self;
        for first in (0..out.joints()).step_by(I::F32::WIDTH) {
            // SAFETY: `difference` matched the three poses, and `first` steps by the width.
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
    }
}
