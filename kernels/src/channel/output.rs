//! Where a pass reads its initial values and writes its results.

use core::marker::PhantomData;
use core::ops::Range;
use core::slice;

use crate::error::{Error, check_length};
use crate::rule::{FloatOf, Rule};
use crate::simd::{Lanes, Value};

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

impl<V: Value> CheckedOutput<'_, V> {
    #[inline(always)]
    pub fn channel_count(&self) -> usize {
        self.count
    }

    /// Writes the results of `channels` that have no inputs. Those are their initial values, except
    /// that the rule of numbers never gives −0.0.
    #[inline(always)]
    pub fn leave_idle<R: Rule<Value = V>>(&self, channels: Range<usize>) {
        if channels.is_empty() {
            return;
        }
        assert!(channels.end <= self.count);
        let (from, to) =
            (self.initial.wrapping_add(channels.start), self.out.wrapping_add(channels.start));
        // SAFETY: the assertion found these channels. The second step runs only where a value is
        // one float.
        unsafe {
            if from != to {
                to.copy_from(from, channels.len());
            }
            if const { R::IS_NUMBER && size_of::<V>() == size_of::<FloatOf<R>>() } {
                for float in slice::from_raw_parts_mut(to.cast::<FloatOf<R>>(), channels.len()) {
                    *float = *float + Lanes::zero();
                }
            }
        }
    }

    /// The initial values and the results.
    #[inline(always)]
    pub fn pointers(&self) -> (*const V, *mut V) {
        (self.initial, self.out)
    }
}
