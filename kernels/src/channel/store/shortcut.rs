//! Writing a short column to rows without reading its pieces.

use core::hint::select_unpredictable;
use core::num::NonZeroU8;

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::rows::gapless_lead;
use super::tiles::Piece;
use crate::dispatch::{Backend, Cpu};
use crate::simd::BLOCK;
use crate::simd::Kernel;
use crate::simd::{Isa, Lanes, low_bits, prefetch};

/// Asks for the memory at a place in `slice`, or past its end.
#[inline]
pub fn prefetch_at<T>(slice: &[T], place: usize) {
    prefetch(slice.as_ptr().wrapping_add(place));
}

/// Where a column of up to a block of values lies, if it fills one or two stretches of cells.
#[derive(Clone, Copy, Debug)]
pub struct Shortcut {
    starts: [u32; 2],
    /// The values in the first stretch.
    split: NonZeroU8,
}

impl Shortcut {
    /// The shortcut for a whole column of `count` values that lies in `pair`, if it has one.
    pub fn new(pair: [Piece; 2], count: u32) -> Option<Self> {
        let start = |Piece { row, lanes, live, .. }| {
            let lead = gapless_lead(lanes).filter(|_| live == lanes)?;
            Some(row.checked_mul(BLOCK as u32)? + u32::from(lead))
        };
        let [first, second] = pair.map(|piece| piece.lanes.count_ones());
        if first + second != count || count as usize > BLOCK {
            return None;
        }
        Some(Self {
            starts: [start(pair[0])?, start(pair[1])?],
            split: (first as u8).try_into().ok()?,
        })
    }

    /// Asks for the cells, which are soon to be written.
    #[inline]
    pub fn prefetch<V>(self, cells: &[V]) {
        self.starts.iter().for_each(|&start| prefetch_at(cells, start as usize));
    }

    /// Copies a column of the length that it was made for. It is inlined into callers, since
    /// another call would cost as much as the copy.
    #[inline]
    pub fn write<V: Pod>(self, cpu: Cpu, cells: &mut [V], column: &[V]) {
        let split = usize::from(self.split.get());
        let [first, second] = self.starts.map(|start| start as usize);
        if size_of::<V>() == 4 && column.len() > 2 && cpu.backend() == Backend::Avx512 {
            return cpu.run(&mut Masked {
                starts: [first, second],
                split,
                cells: cast_slice_mut(cells),
                column: cast_slice(column),
            });
        }
        // One loop, since the place of the split would defeat a branch predictor.
        for (at, &value) in column.iter().enumerate() {
            let origin = select_unpredictable(at < split, first, second.wrapping_sub(split));
            cells[origin.wrapping_add(at)] = value;
        }
    }
}

/// Rewrites two whole rows, on a back end whose vector is one. A masked store that began within a
/// row would wait for the next row too.
struct Masked<'a> {
    starts: [usize; 2],
    split: usize,
    cells: &'a mut [f32],
    column: &'a [f32],
}

impl Kernel for &mut Masked<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        let parts: [&[f32]; 2] = self.column.split_at(self.split).into();
        for part in 0..2 {
            let (start, count) = (self.starts[part], parts[part].len());
            let row = &mut self.cells[start - start % BLOCK..][..BLOCK];
            assert!(I::F32::WIDTH == BLOCK && start % BLOCK + count <= BLOCK);
            let bits = low_bits(count) << (start % BLOCK);
            // SAFETY: the row is a vector, and the part has a float for each bit.
            unsafe {
                let new = I::F32::expand(parts[part].as_ptr(), bits);
                Lanes::select(I::F32::mask(bits), new, Lanes::load(row.as_ptr()))
                    .store(row.as_mut_ptr());
            }
        }
    }
}
