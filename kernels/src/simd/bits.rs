//! Bit masks with a bit for each lane.

use super::lanes::{Isa, Lanes};

/// The low `count <= 32` bits.
#[inline(always)]
pub(crate) const fn low_bits(count: usize) -> u32 {
    ((1u64 << count) - 1) as u32
}

/// For each mask of `N` lanes, the source lane that `spread` moves to each set lane.
pub(super) const fn spread_table<const N: usize, const MASKS: usize>() -> [[u8; N]; MASKS] {
    let mut table = [[0; N]; MASKS];
    let mut bits = 0;
    while bits < MASKS {
        let mut lane = 0;
        while lane < N {
            if bits >> lane & 1 == 1 {
                table[bits][lane] = (bits as u32 & low_bits(lane)).count_ones() as u8;
            }
            lane += 1;
        }
        bits += 1;
    }
    table
}

/// How many of a block's `lanes` are set. The back ends of under eight lanes may lack an instruction
/// for it: SSE2 has none, and NEON's works in vector registers.
#[inline(always)]
pub(crate) fn count_lanes<I: Isa>(lanes: u32) -> u32 {
    const COUNTS: [u8; 256] = {
        let (mut counts, mut bits) = ([0; 256], 0);
        while bits < 256 {
            counts[bits] = bits.count_ones() as u8;
            bits += 1;
        }
        counts
    };
    if I::F32::WIDTH >= 8 {
        return lanes.count_ones();
    }
    let [low, high, ..] = lanes.to_le_bytes();
    u32::from(COUNTS[usize::from(low)]) + u32::from(COUNTS[usize::from(high)])
}
