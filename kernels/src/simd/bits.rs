//! Bit masks with a bit for each lane.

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
