//! Finding the value that an input needs for its channel to give a target.

mod angle;
mod number;
mod rotation;
mod stack;
mod transform;

use alloc::vec::Vec;

use self::stack::{Stack, Term};
use super::channels::Blender;
use super::handle::Input;
use super::store::Location;
use crate::channels::kind::{Angle, Kind, Number, Rotation};
use crate::error::Error;
use crate::pose::Transform;

mod sealed {
    use super::{Error, Kind, Stack};

    pub trait Solve: Kind {
        #[doc(hidden)]
        fn solve(stack: &Stack<Self>, target: Self::Value) -> Result<Self::Value, Error>;
    }
}

/// The kinds that [`Blender::solve`] serves: all but [`Discrete`](crate::Discrete).
pub trait Solvable: sealed::Solve {}

impl Solvable for f32 {}
impl Solvable for f64 {}
impl Solvable for i32 {}

impl<K: Number> sealed::Solve for K {
    fn solve(stack: &Stack<K>, target: K::Value) -> Result<K::Value, Error> {
        stack.check::<K>(&[K::widen(target)])?;
        number::solve(stack, target).ok_or(Error::Unreachable { part: None })
    }
}

impl Solvable for Angle {}

impl sealed::Solve for Angle {
    fn solve(stack: &Stack<Self>, target: f32) -> Result<f32, Error> {
        stack.check::<f32>(&[target])?;
        angle::solve(stack, target).ok_or(Error::Unreachable { part: None })
    }
}

impl Solvable for Rotation {}

impl sealed::Solve for Rotation {
    fn solve(stack: &Stack<Self>, target: [f32; 4]) -> Result<[f32; 4], Error> {
        stack.check::<f32>(&target)?;
        rotation::solve(stack, target).ok_or(Error::Unreachable { part: Some("rotation") })
    }
}

impl Solvable for Transform {}

impl sealed::Solve for Transform {
    fn solve(stack: &Stack<Self>, target: Self) -> Result<Self, Error> {
        transform::solve(stack, target)
    }
}

impl<K: Solvable> Blender<K> {
    /// The value that `input` must hold for its channel to give `target`, through every level and
    /// with all else as it is. A tool uses it to set a key on a layer, so that the result lands
    /// where the user dragged it. Nothing is changed.
    ///
    /// For `i32` it is the nearest whole value. An angle may reach its target give or take whole
    /// turns, and a rotation as `q` or `−q`. The parts of a transform that the input does not drive
    /// keep their present values, and so do those that other inputs hide and hold at the target.
    ///
    /// ```
    /// use blendlane::{Blender, Mode};
    ///
    /// let mut blender = Blender::<f32>::new();
    /// let channel = blender.allocate(0.0)?;
    /// blender.add(Mode::Additive, channel, 1.0, 1.0)?;
    /// let second = blender.add(Mode::Additive, channel, 2.0, 1.0)?;
    /// blender.add(Mode::Additive, channel, 3.0, 1.0)?;
    /// assert_eq!(blender.solve(second, 10.0)?, 6.0);
    /// # Ok::<(), blendlane::Error>(())
    /// ```
    ///
    /// # Errors
    /// An input with no share in the result, a target that is not finite, or a target that no value
    /// reaches. For example, a rotation with a small weight can turn the result only so far.
    pub fn solve(&self, input: Input, target: K::Value) -> Result<K::Value, Error> {
        let (store, unknown) = (&self.store, self.locate(input)?);
        let channel = store.column(unknown.mode).channels.as_slice()[unknown.place];
        let term = |input @ Location { mode, place }: Location| {
            let column = store.column(mode);
            let level = column.levels.get(place);
            Term {
                level,
                level_weight: store.level_weight(level),
                mode,
                value: column.values[place],
                weight: column.weights[place],
                parts: column.parts.get(place),
                is_unknown: input == unknown,
            }
        };
        let mut terms: Vec<_> = store.inputs_of(channel).map(term).collect();
        terms.sort_by_key(|term| term.level);
        K::solve(&Stack::new(self.threshold(), self.initial[usize::from(channel)], terms), target)
    }
}
