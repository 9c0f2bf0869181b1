//! Tables that tell a back end where bit fields lie in a row of bytes, and what they stand for.
//!
//! The fields of one 128-bit vector lie within a *window* of 16 bytes, so one byte shuffle brings
//! each to its lane.

/// The bytes in a window.
pub(crate) const WINDOW: usize = 16;

/// Two windows of eight 16-bit keys. Each has one component of four joints, and then the next.
///
/// ```text
/// key = base + (lift·word mod 2¹⁶)·span / 2¹⁶,  rounded down, mod 2¹⁶
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(32))]
pub struct KeyTable {
    /// The two bytes of each key's word, counted from its window's start. All are below `WINDOW`.
    pub bytes: [[u8; 2]; 16],
    /// The power of two that moves a field to the top of its word.
    pub lifts: [u16; 16],
    pub spans: [u16; 16],
    pub bases: [i16; 16],
}

/// A table, and where its two windows start in a row.
pub(crate) type KeyWindows<'a> = (&'a KeyTable, &'a [u32; 2]);

impl KeyTable {
    /// One of the 16 keys.
    /// # Safety
    /// `window` is readable, and is that key's.
    #[inline(always)]
    pub(crate) unsafe fn key(&self, window: *const u8, lane: usize) -> i16 {
        let [low, high] = self.bytes[lane];
        // SAFETY: both bytes lie within the window.
        let word =
            unsafe { u16::from_le_bytes([*window.add(low.into()), *window.add(high.into())]) };
        let fraction = u32::from(word.wrapping_mul(self.lifts[lane]));
        self.bases[lane].wrapping_add(((fraction * u32::from(self.spans[lane])) >> 16) as i16)
    }
}

/// One window of four numbers, each `offset + scale·(word & mask)`.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(16))]
pub struct NumberTable {
    /// The four consecutive bytes of each number's word. All are below `WINDOW`.
    pub bytes: [[u8; 4]; 4],
    /// With all bits set, the word is a float. Otherwise the top bit is clear.
    pub masks: [u32; 4],
    pub scales: [f32; 4],
    pub offsets: [f32; 4],
}
