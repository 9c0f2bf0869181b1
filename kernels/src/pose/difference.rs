//! Making an additive pose.

use super::fill::{Fill, Source};
use super::view::{View, ViewMut};
use crate::dispatch::Cpu;
use crate::error::{Error, check_length};
use crate::rule::joint::Joint;
use crate::simd::Lanes;

struct Difference<'a> {
    pose: View<'a>,
    reference: View<'a>,
}

impl Source for Difference<'_> {
    #[inline(always)]
    fn has_joints(&self, count: usize) -> bool {
        self.pose.joints() == count && self.reference.joints() == count
    }

    #[inline(always)]
    unsafe fn joints<L: Lanes<Float = f32>>(&self, first: usize, _out: View) -> Joint<L> {
        // SAFETY: `has_joints` matched these poses to the one that `first` lies in.
        let (joint, mut reference) =
            unsafe { (self.pose.load::<L>(first), self.reference.load(first)) };
        reference.scale = self.reference.divisors(first, reference.scale);
        joint.against(reference)
    }
}

/// The additive pose that gives `pose` when it is added to `reference`.
pub fn difference(cpu: Cpu, pose: View, reference: View, out: ViewMut) -> Result<(), Error> {
    check_length("reference", pose.joints(), reference.joints())?;
    check_length("out", pose.joints(), out.joints())?;
    cpu.run(Fill(Difference { pose, reference }, out));
    Ok(())
}
