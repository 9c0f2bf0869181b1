//! Storage that starts on a cache line.

use aligned_vec::{AVec, ConstAlign};

pub(crate) type Aligned<T> = AVec<T, ConstAlign<64>>;

/// `count` copies of `value`, with no spare capacity.
pub(crate) fn filled<T: Clone>(value: T, count: usize) -> Aligned<T> {
    let mut items = Aligned::with_capacity(64, count);
    items.resize(count, value);
    items
}
