//! The loop that every joint-by-joint change of a pose shares.

use super::view::{View, ViewMut};
use crate::rule::joint::Joint;
use crate::simd::{Isa, Kernel, Lanes};

/// What a pose's joints become, a vector at a time.
pub(super) trait Source {
    /// Whether the source has exactly this many joints.
    fn has_joints(&self, count: usize) -> bool;

    /// The joints from `first`. `out` is what the pose holds now.
    ///
    /// # Safety
    /// `has_joints` accepted the joint count of `out`. `first` is below that count, and is a
    /// multiple of the width.
    unsafe fn joints<L: Lanes<Float = f32>>(&self, first: usize, out: View) -> Joint<L>;
}

/// Fills a pose from a source. It panics unless they have as many joints.
pub(super) struct Fill<'a, S>(pub S, pub ViewMut<'a>);

impl<S: Source> Kernel for Fill<'_, S> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        let Self(source, mut out) = self;
        assert!(source.has_joints(out.joints()));
        for first in (0..out.joints()).step_by(I::F32::WIDTH) {
            // SAFETY: the assertion matched the source to `out`, and `first` steps by the width.
            unsafe { out.store(first, source.joints::<I::F32>(first, out.view())) };
        }
    }
}
