//! What the two fused drivers share. They fold all of a channel's inputs in registers and finish
//! at once, so they need no accumulation buffer.

use bytemuck::Zeroable;

use crate::rule::{Mode, Planes, Rule, Vector, for_each_mode};
use crate::simd::{BLOCK, Isa, Lanes, LanesOf, Value};

/// The most vectors of channels that share one pass over their rows.
pub(super) const MOST_TOGETHER: usize = 2;

/// How many vectors share a pass. Only numbers leave enough registers for more than one.
pub(super) const fn together<R: Rule, I: Isa>() -> usize {
    if R::IS_NUMBER && Vector::<R, I>::WIDTH > 1 { MOST_TOGETHER } else { 1 }
}

/// Reads the rows of some channels, one after another.
pub(super) trait RowReader<R: Rule, I: Isa> {
    /// Moves to the next row, and gives its values and weights for each vector of channels. Lanes
    /// without an input have weight zero.
    ///
    /// # Safety
    /// There is a next row.
    unsafe fn next(&mut self, row: &mut [(Planes<R, I>, Vector<R, I>)]);
}

/// The results of `count` vectors of channels that have `depths` rows of each mode.
///
/// # Safety
/// `reader` has that many rows left.
#[inline(always)]
pub(super) unsafe fn blend<R: Rule, I: Isa>(
    reader: &mut impl RowReader<R, I>,
    count: usize,
    depths: &[u32; 4],
    initial: [Planes<R, I>; MOST_TOGETHER],
    threshold: Vector<R, I>,
) -> [Planes<R, I>; MOST_TOGETHER] {
    let mut states = [R::start::<I>(); MOST_TOGETHER];
    macro_rules! fold_rows {
        ($mode:expr) => {{
            let overrides = matches!($mode, Mode::Override);
            if overrides {
                for part in 0..count {
                    states[part] = R::settle::<I>(states[part], initial[part], threshold);
                }
            }
            let mut left = depths[$mode as usize];
            if left > 0 {
                while left > 0 {
                    let mut row = [(initial[0], threshold); MOST_TOGETHER];
                    // SAFETY: `depths` counts the rows that are left.
                    unsafe { reader.next(&mut row[..count]) };
                    for part in 0..count {
                        let (value, weight) = row[part];
                        states[part] =
                            R::fold::<I>($mode, states[part], value, weight, initial[part]);
                    }
                    left -= 1;
                }
                if overrides {
                    for part in 0..count {
                        states[part] = R::apply_overrides::<I>(states[part]);
                    }
                }
            }
        }};
    }
    if R::IS_NUMBER {
        for_each_mode!(MODE => { fold_rows!(MODE) });
    } else {
        // These folds are long enough to hide a branch on the mode, and the reader is compiled once.
        for mode in 0..Mode::ALL.len() {
            fold_rows!(Mode::ALL[mode]);
        }
    }
    let mut results = initial;
    for part in 0..count {
        results[part] = R::finish::<I>(states[part]);
    }
    results
}

/// Reads `from[channels[lane]]` into each lane. Scalar loads beat a gather instruction on many CPUs.
///
/// # Safety
/// `WIDTH` channels are readable, and so is the value of each.
#[inline(always)]
pub(super) unsafe fn gather<V: Value, I: Isa>(
    from: *const V,
    channels: *const u16,
) -> V::Planes<I> {
    let (mut values, width) = ([V::zeroed(); BLOCK], LanesOf::<V, I>::WIDTH);
    // SAFETY: the loop reads those channels and values, and a block holds a vector.
    unsafe {
        for lane in 0..width {
            values[lane] = *from.add(usize::from(*channels.add(lane)));
        }
        V::read::<I>(values.as_ptr(), width)
    }
}

/// Writes each of the first `count` lanes to `to[channels[lane]]`.
///
/// # Safety
/// `count <= WIDTH` channels are readable, and the value of each is writable.
#[inline(always)]
pub(super) unsafe fn scatter<V: Value, I: Isa>(
    planes: V::Planes<I>,
    to: *mut V,
    channels: *const u16,
    count: usize,
) {
    let mut values = [Zeroable::zeroed(); BLOCK];
    // SAFETY: a block holds a vector, and the loop touches those channels and values.
    unsafe {
        V::write::<I>(planes, values.as_mut_ptr(), LanesOf::<V, I>::WIDTH);
        for lane in 0..count {
            *to.add(usize::from(*channels.add(lane))) = values[lane];
        }
    }
}
