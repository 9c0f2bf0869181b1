//! Memory for a caller's list once it is converted, which a steady frame does not allocate.

use std::cell::Cell;
use std::mem::MaybeUninit;
use std::slice;

use crate::status::{Outcome, Status};

/// A list of up to this many layers never allocates.
pub(crate) const FEW: usize = 64;

/// Holds nothing between calls, and so may serve items that borrow from one call.
#[derive(Default)]
pub(crate) struct ListBuffer(Vec<u64>);

impl ListBuffer {
    /// Places for `count` items. It allocates only when asked for more than ever before.
    #[inline]
    pub fn take<T: Copy>(&mut self, count: usize) -> Outcome<&mut [MaybeUninit<T>]> {
        const { assert!(align_of::<T>() <= align_of::<u64>()) };
        let words = count.saturating_mul(size_of::<T>().div_ceil(size_of::<u64>()));
        self.0.try_reserve(words).map_err(|_| {
            Status::TOO_MANY.because(format_args!("there is no memory for {count} items"))
        })?;
        // SAFETY: `try_reserve` found room for `count` items, whose alignment is asserted above.
        Ok(unsafe { slice::from_raw_parts_mut(self.0.as_mut_ptr().cast(), count) })
    }
}

/// Lends places for at least `count` items to a call that has no object to keep a `ListBuffer` in.
#[inline]
pub(crate) fn with_list_buffer<T: Copy>(
    count: usize,
    work: impl FnOnce(&mut [MaybeUninit<T>]) -> Outcome,
) -> Outcome {
    thread_local! {
        static SPARE: Cell<ListBuffer> = const { Cell::new(ListBuffer(Vec::new())) };
    }
    if count <= FEW {
        return work(&mut [MaybeUninit::uninit(); FEW]);
    }
    // While a thread is ending, its spare may be gone already.
    let mut spare = SPARE.try_with(Cell::take).unwrap_or_default();
    let outcome = spare.take(count).and_then(work);
    let _ = SPARE.try_with(|place| place.set(spare));
    outcome
}

/// Converts each of the `given` items, with its index, into the start of `places`.
#[inline(always)]
pub(crate) fn fill<'list, Given, T: Copy>(
    places: &'list mut [MaybeUninit<T>],
    given: &[Given],
    mut convert: impl FnMut(usize, &Given) -> Outcome<T>,
) -> Outcome<&'list [T]> {
    let places = &mut places[..given.len()];
    for (index, (place, item)) in places.iter_mut().zip(given).enumerate() {
        place.write(convert(index, item)?);
    }
    // SAFETY: `places` was cut to the length of `given`, so the loop wrote all of it.
    Ok(unsafe { slice::from_raw_parts(places.as_ptr().cast(), places.len()) })
}
