//! The axes of model space.

/// An axis of model space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Axis {
    /// The first.
    X,
    /// The second.
    Y,
    /// The third.
    Z,
}

impl Axis {
    /// 0, 1 or 2: the axis's place in a vector.
    pub const fn index(self) -> usize {
        self as usize
    }
}
