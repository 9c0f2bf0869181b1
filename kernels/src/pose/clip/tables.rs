//! Fields as the decoder wants them: the shuffles and factors of one vector.
//!
//! A pack holds only widths. Every offset and shuffle index is worked out here, from a layout that
//! `Layout::row_bytes` has checked, so none can lead outside its window.

use core::array::from_fn;

use super::layout::{KeyField, NumberField};
use crate::pose::view::PLANES;
use crate::simd::{BLOCK, Isa, KeyTable, KeyWindows, NumberTable, WINDOW};

/// Joints in a group.
pub(super) const GROUP: usize = 8;

/// The rotations of eight joints. Its windows are numbered as a layout's are.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Group {
    /// For `z` and `w`, and for `x` and `y`.
    tables: [KeyTable; 2],
    /// In bytes from the start of a row.
    starts: [[u32; 2]; 2],
}

impl Group {
    pub fn identity() -> Self {
        let mut group = Self::default();
        group.tables[0].bases = from_fn(|lane| if lane % 8 < 4 { 0 } else { i16::MAX });
        group
    }

    /// The windows of `z` and `w` for pair 0, and those of `x` and `y` for pair 1.
    #[inline(always)]
    pub fn windows(&self, pair: usize) -> KeyWindows<'_> {
        (&self.tables[pair], &self.starts[pair])
    }

    /// Lays `fields` out from bit `end`, and moves that past them.
    pub fn set_window(&mut self, window: usize, fields: &[KeyField; 8], end: &mut usize) {
        let (table, mut start) = (&mut self.tables[window % 2], None);
        for field in fields {
            let lane = window / 2 * 8 + usize::from(field.lane);
            table.bases[lane] = field.base;
            if field.width > 0 {
                *end += usize::from(field.width);
                let (byte, shift) = KeyField::word(*end);
                // Each of the seven later fields moves on by two bytes at most.
                let low = byte - *start.get_or_insert(byte);
                assert!(low + 1 < WINDOW);
                table.bytes[lane] = [low as u8, low as u8 + 1];
                (table.lifts[lane], table.spans[lane]) = (1 << shift, field.span);
            }
        }
        self.starts[window % 2][window / 2] = start.unwrap_or(0) as u32;
    }

    /// The inverse of `set_window`.
    pub fn window(&self, window: usize, end: &mut usize) -> [KeyField; 8] {
        let ((table, starts), half) = (self.windows(window % 2), window / 2);
        let end_of = |lane: usize| {
            let byte = starts[half] as usize + usize::from(table.bytes[lane][0]);
            table.lifts[lane].checked_ilog2().map(|shift| 8 * byte + 16 - shift as usize)
        };
        let mut lanes: [usize; 8] = from_fn(|lane| 8 * half + lane);
        lanes.sort_unstable_by_key(|&lane| (end_of(lane), lane));
        lanes.map(|lane| KeyField {
            lane: lane as u8 % 8,
            width: end_of(lane).map_or(0, |own| own - core::mem::replace(end, own)) as u8,
            base: table.bases[lane],
            span: table.spans[lane],
        })
    }

    /// The pair and the lane that hold one of a joint's `xyzw`.
    #[inline]
    fn place(joint: usize, component: usize) -> (usize, usize) {
        (1 - component / 2, joint / 4 * 8 + component % 2 * 4 + joint % 4)
    }

    /// Whether any key of one of its joints has bits.
    pub fn moves(&self, joint: usize) -> bool {
        let mut places = (0..4).map(|component| Self::place(joint, component));
        places.any(|(pair, lane)| self.tables[pair].lifts[lane] != 0)
    }

    /// The keys of one of its joints.
    /// # Safety
    /// `row` is a row of this group's clip.
    #[inline]
    pub unsafe fn keys(&self, row: *const u8, joint: usize) -> [i16; 4] {
        from_fn(|component| {
            let (pair, lane) = Self::place(joint, component);
            // SAFETY: a window starts within a row, and a whole one follows the last row.
            unsafe { self.tables[pair].key(row.add(self.starts[pair][lane / 8] as usize), lane) }
        })
    }
}

/// Up to four numbers: a joint's translation, scale or precise rotation, or four curves.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Track {
    table: NumberTable,
    /// Where its window starts in a row.
    start: u32,
    at: u32,
    pub has_floats: bool,
}

impl Track {
    /// Lays `fields` out from bit `end`, and moves that past them.
    pub fn new(fields: &[NumberField], at: usize, end: &mut usize) -> Self {
        let (mut table, mut start) = (NumberTable::default(), None);
        for (lane, field) in fields.iter().enumerate() {
            table.offsets[lane] = field.offset;
            if field.width > 0 {
                let first = field.start(*end);
                *end = first + usize::from(field.width);
                // Each of the three later fields moves on by four bytes at most.
                let low = first / 8 - *start.get_or_insert(first / 8);
                assert!(low + 3 < WINDOW);
                table.bytes[lane] = from_fn(|byte| (low + byte) as u8);
                // The field is not shifted down. The scale allows for that.
                table.masks[lane] = u32::MAX >> (32 - field.width) << (first % 8);
                table.scales[lane] = field.step / f32::from(1u8 << (first % 8));
            }
        }
        let has_floats = table.masks.contains(&u32::MAX);
        Self { table, start: start.unwrap_or(0) as u32, at: at as u32, has_floats }
    }

    /// One of the fields that `new` was given.
    pub fn field(&self, lane: usize) -> NumberField {
        let NumberTable { masks, scales, offsets, .. } = &self.table;
        let step = scales[lane] * f32::from(1u8 << (masks[lane].trailing_zeros() % 8));
        NumberField { width: masks[lane].count_ones() as u8, offset: offsets[lane], step }
    }

    /// Where a joint's first number goes among a pose's floats.
    #[inline(always)]
    pub fn at(&self) -> usize {
        self.at as usize
    }

    pub fn joint(&self) -> usize {
        self.at() / (BLOCK * PLANES) * BLOCK + self.at() % BLOCK
    }

    /// Its numbers at `share` of the way between two rows.
    /// # Safety
    /// Both are rows of this track's clip.
    #[inline(always)]
    pub unsafe fn mix<I: Isa>(&self, [from, to]: [*const u8; 2], share: f32) -> [f32; 4] {
        let start = self.start as usize;
        // SAFETY: a window starts within a row, and a whole one follows the last row.
        unsafe {
            I::mix_numbers([from.add(start), to.add(start)], &self.table, self.has_floats, share)
        }
    }
}
