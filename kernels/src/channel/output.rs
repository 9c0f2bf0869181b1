//! Where a pass reads its initial values and writes its results.

use core::marker::PhantomData;
use core::ops::Range;

use crate::error::{Error, check_length};

/// The initial values and the results of a pass.
#[derive(Debug)]
pub struct Output<'a, V> {
    /// `None` reads them from `out`.
    pub initial: Option<&'a [V]>,
    /// The results.
    pub out: &'a mut [V],
}

impl<'a, V> Output<'a, V> {
    #[inline(always)]
    pub(crate) fn check(self, count: usize) -> Result<CheckedOutput<'a, V>, Error> {
        let Self { initial, out } = self;
        check_length("initial", count, initial.map_or(count, <[V]>::len))?;
        check_length(if initial.is_some() { "out" } else { "in_out" }, count, out.len())?;
        let out = out.as_mut_ptr();
        let initial = initial.map_or(out.cast_const(), <[V]>::as_ptr);
        Ok(CheckedOutput { initial, out, count, borrow: PhantomData })
    }
}

/// An `Output` with a value for each channel on both sides. The two may be the same memory, so a
/// driver reads a channel's initial value before it writes its result.
pub(crate) struct CheckedOutput<'a, V> {
    initial: *const V,
    out: *mut V,
    count: usize,
    borrow: PhantomData<&'a mut [V]>,
}

impl<V> CheckedOutput<'_, V> {
    #[inline(always)]
    pub fn channel_count(&self) -> usize {
        self.count
    }

    /// Makes the results of `channels` their initial values.
    #[inline(always)]
    pub fn copy_initial(&self, channels: Range<usize>) {
        assert!(channels.end <= self.count);
        if !channels.is_empty() && self.initial != self.out {
            // SAFETY: the assertion found these channels. Unless the two sides are the same slice,
            // they come from a shared and an exclusive borrow, and so do not overlap.
            unsafe {
                let from = self.initial.add(channels.start);
                self.out.add(channels.start).copy_from_nonoverlapping(from, channels.len());
            }
        }
    }

    /// The initial values and the results. Panics unless each is valid for `count` values.
    #[inline(always)]
    pub fn pointers(&self, count: usize) -> (*const V, *mut V) {
        assert!(count == self.count);
        (self.initial, self.out)
    }
}
