//! Between records of `N` floats and `N` planes with a record per lane.
//!
//! Zipping the two halves of `N` vectors moves the float at `i` to `2i mod (N·WIDTH − 1)`, and
//! unzipping moves it back. Records become planes when every place is multiplied by `WIDTH` or,
//! which is the same, divided by `N`. So one shuffle serves every even `N` on every back end.

use super::lanes::Lanes;

#[cfg_attr(not(unoptimised), inline(always))]
fn transposed<L: Lanes, const N: usize, const TO_PLANES: bool>(mut vectors: [L; N]) -> [L; N] {
    let factor = const { if dividing_is_shorter(N, L::WIDTH) { N } else { L::WIDTH } };
    for _ in 0..factor.ilog2() {
        let before = vectors;
        for i in 0..N / 2 {
            if const { dividing_is_shorter(N, L::WIDTH) == TO_PLANES } {
                [vectors[i], vectors[N / 2 + i]] = L::unzip(before[2 * i], before[2 * i + 1]);
            } else {
                [vectors[2 * i], vectors[2 * i + 1]] = L::zip(before[i], before[N / 2 + i]);
            }
        }
    }
    vectors
}

const fn dividing_is_shorter(floats: usize, width: usize) -> bool {
    floats.is_power_of_two() && floats < width
}

/// Reads `count` records as planes; the other lanes are zero.
/// # Safety
/// `count <= WIDTH` records are readable.
#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) unsafe fn load_records<L: Lanes<Float = f32>, const N: usize>(
    from: *const f32,
    count: usize,
) -> [L; N] {
    let mut vectors = [L::zero(); N];
    if count == L::WIDTH {
        for i in 0..N {
            // SAFETY: `WIDTH` records are `N` whole vectors.
            vectors[i] = unsafe { L::load(from.add(i * L::WIDTH)) };
        }
    } else {
        for i in 0..N {
            let left = (count * N).saturating_sub(i * L::WIDTH);
            if left > 0 {
                // SAFETY: `left` floats of the records lie at and after this vector.
                vectors[i] = unsafe { L::load_first(from.add(i * L::WIDTH), left.min(L::WIDTH)) };
            }
        }
    }
    transposed::<L, N, true>(vectors)
}

/// Writes the first `count` lanes of `planes` as records.
/// # Safety
/// `count <= WIDTH` records are writable.
#[cfg_attr(not(unoptimised), inline(always))]
pub(crate) unsafe fn store_records<L: Lanes<Float = f32>, const N: usize>(
    planes: [L; N],
    to: *mut f32,
    count: usize,
) {
    let vectors = transposed::<L, N, false>(planes);
    if count == L::WIDTH {
        for i in 0..N {
            // SAFETY: `WIDTH` records are `N` whole vectors.
            unsafe { vectors[i].store(to.add(i * L::WIDTH)) };
        }
    } else {
        for i in 0..N {
            let left = (count * N).saturating_sub(i * L::WIDTH);
            if left > 0 {
                // SAFETY: `left` floats of the records lie at and after this vector.
                unsafe { vectors[i].store_some(to.add(i * L::WIDTH), left.min(L::WIDTH)) };
            }
        }
    }
}
