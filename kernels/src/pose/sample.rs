//! A sample between two frames.

use super::fill::{Fill, Source};
use super::view::{View, ViewMut};
use crate::dispatch::Cpu;
use crate::error::{Error, check_length};
use crate::rule::joint::Joint;
use crate::rule::weight::Weight;
use crate::simd::Lanes;

struct Between<'a> {
    from: View<'a>,
    to: View<'a>,
    share: f32,
}

impl Source for Between<'_> {
    #[inline(always)]
    fn has_joints(&self, count: usize) -> bool {
        self.from.joints() == count && self.to.joints() == count
    }

    #[inline(always)]
    unsafe fn joints<L: Lanes<Float = f32>>(&self, first: usize, _out: View) -> Joint<L> {
        let weight = Weight::<L, true> { value: L::splat(self.share.into()), live: L::all() };
        // SAFETY: `has_joints` matched these poses to the one that `first` lies in.
        unsafe {
            let from = self.from.load(first);
            if self.share > 0.0 { from.fade(self.to.load(first), weight, None) } else { from }
        }
    }
}

/// `from` with `to` as an override of weight `share`: a sample between two frames.
pub fn interpolate(cpu: Cpu, from: View, to: View, share: f32, out: ViewMut) -> Result<(), Error> {
    check_length("to", from.joints(), to.joints())?;
    check_length("out", from.joints(), out.joints())?;
    cpu.run(Fill(Between { from, to, share }, out));
    Ok(())
}
