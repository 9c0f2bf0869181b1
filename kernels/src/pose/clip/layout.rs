//! What a compact clip's rows hold. Each frame is one row of bit fields, end to end from the lowest
//! bit of its first byte: the keys, and then the numbers.

use alloc::vec::Vec;

/// The key that stands for 1.
pub const KEY_ONE: f32 = i16::MAX as f32;

/// How one key is stored. It is `base + span·fraction` rounded down, where the fraction is read from
/// the two bytes that end with the field. So it has the field on top, and earlier fields' bits below.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct KeyField {
    /// Its place in its window: the joint's among four, plus 4 for a `y` or `w`.
    pub lane: u8,
    /// Its bits, up to `KeyField::WIDEST`. With none, the key is `base`.
    pub width: u8,
    pub base: i16,
    pub span: u16,
}

impl KeyField {
    pub const WIDEST: u8 = 16;

    /// For a field that ends before bit `end`: the first of its two bytes, and how far their word is
    /// shifted up to give the fraction.
    #[inline]
    pub fn word(end: usize) -> (usize, usize) {
        let byte = end.div_ceil(8).saturating_sub(2);
        (byte, 16 - (end - 8 * byte))
    }
}

/// How one number is stored. It is `offset + step·field`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct NumberField {
    /// Its bits: up to `NumberField::WIDEST`, or those of `NumberField::FLOAT`.
    pub width: u8,
    pub offset: f32,
    pub step: f32,
}

impl NumberField {
    /// The most bits of an integer, which a float holds exactly.
    pub const WIDEST: u8 = 24;
    /// A field that holds the float itself, from the next whole byte.
    pub const FLOAT: Self = Self { width: 32, offset: 0.0, step: 1.0 };
    /// The least step. It stays exact when it is divided by 128.
    pub const FINEST: f32 = 1e-30;

    /// A number that never changes.
    pub fn constant(value: f32) -> Self {
        Self { width: 0, offset: value, step: 0.0 }
    }

    /// Where it starts, if the field before it ends before bit `end`.
    #[inline]
    pub fn start(self, end: usize) -> usize {
        if self.width == Self::FLOAT.width { end.next_multiple_of(8) } else { end }
    }

    /// Whether it keeps the limits above, and gives only finite numbers from an integer.
    pub fn is_valid(self) -> bool {
        match self.width {
            0 => self.offset.is_finite() && self.step == 0.0,
            width @ ..=Self::WIDEST => {
                let highest = self.offset + self.step * ((1 << width) - 1) as f32;
                self.step >= Self::FINEST && highest.is_finite()
            }
            _ => self == Self::FLOAT,
        }
    }
}

/// The part of a clip that breaks a rule.
pub type Flaw = &'static str;

/// Every field of a row, in order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layout {
    /// For each four joints, a window of their `z` and `w`, and then one of their `x` and `y`.
    pub windows: Vec<[KeyField; 8]>,
    /// Each joint's translation, and then its scale.
    pub vectors: Vec<[[NumberField; 3]; 2]>,
    /// The joints whose rotations need more precision than keys have, in rising order.
    pub precise: Vec<(u16, [NumberField; 4])>,
    pub curves: Vec<NumberField>,
}

impl Layout {
    /// How many windows a clip of `joints` has.
    pub fn window_count(joints: usize) -> usize {
        2 * joints.div_ceil(4)
    }

    /// The joint and the component of a key in window number `window`.
    #[inline]
    pub fn key_of(window: usize, lane: u8) -> (usize, usize) {
        (window / 2 * 4 + usize::from(lane % 4), 2 * (1 - window % 2) + usize::from(lane / 4))
    }

    /// The fields of all the numbers.
    pub fn numbers(&self) -> impl Iterator<Item = &NumberField> {
        let precise = self.precise.iter().flat_map(|(_, fields)| fields);
        self.vectors.as_flattened().as_flattened().iter().chain(precise).chain(&self.curves)
    }

    /// The bytes in a row, once the layout is found to keep its rules.
    pub fn row_bytes(&self) -> Result<usize, Flaw> {
        let (joints, keys) = (self.vectors.len(), self.windows.as_flattened());
        let require = |holds: bool, part| if holds { Ok(()) } else { Err(part) };
        let fits = joints.max(self.curves.len()) <= u16::MAX.into();
        require(fits && self.windows.len() == Self::window_count(joints), "a count")?;
        let has_each_lane = |window: &[KeyField; 8]| {
            window.iter().fold(0, |lanes, key| lanes | 1u16 << key.lane.min(8)) == 0xff
        };
        require(self.windows.iter().all(has_each_lane), "the order of a rotation's fields")?;
        require(keys.iter().all(|key| key.width <= KeyField::WIDEST), "a rotation's width")?;
        require(self.numbers().all(|field| field.is_valid()), "a number's width or range")?;
        let precise = self.precise.iter().map(|&(joint, _)| usize::from(joint));
        require(precise.chain([joints]).is_sorted_by(|a, b| a < b), "a precise rotation's joint")?;

        let end = keys.iter().map(|key| usize::from(key.width)).sum();
        let end =
            self.numbers().fold(end, |end, field| field.start(end) + usize::from(field.width));
        Ok(end.div_ceil(8))
    }
}
