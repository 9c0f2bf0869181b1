//! Finding the value that an input needs for its channel to give a target.

mod angle;
mod number;
mod rotation;
mod stack;
mod transform;

use alloc::vec::Vec;

use self::number::Number;
use self::stack::{Stack, Term};
use super::store::by_channel::scan;
use super::{Blender, Input};
use crate::pose::Transform;
use crate::{Angle, Error, Kind, Mode, Rotation};

/// The kinds that [`Blender::solve`] serves: all but [`Discrete`](crate::Discrete).
pub trait Solvable: Kind {
    #[doc(hidden)]
    fn solve(stack: &Stack<Self>, target: Self::Value) -> Result<Self::Value, Error>;
}

impl<K: Number> Solvable for K {
    fn solve(stack: &Stack<K>, target: K::Value) -> Result<K::Value, Error> {
        stack.check::<K>(&[K::widen(target)])?;
        number::solve(stack, target).ok_or(Error::Unreachable { part: None })
    }
}

impl Solvable for Angle {
    fn solve(stack: &Stack<Self>, target: f32) -> Result<f32, Error> {
        stack.check::<f32>(&[target])?;
        angle::solve(stack, target).ok_or(Error::Unreachable { part: None })
    }
}

impl Solvable for Rotation {
    fn solve(stack: &Stack<Self>, target: [f32; 4]) -> Result<[f32; 4], Error> {
        stack.check::<f32>(&target)?;
        rotation::solve(stack, target).ok_or(Error::Unreachable { part: Some("rotation") })
    }
}

impl Solvable for Transform {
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
    /// turns, and a rotation as `q` or `−q`, within about 0.001°. The search for a rotation starts
    /// from the present value, so a dragged key stays near where it was. The parts of a transform
    /// that the input does not drive keep their values, and so do those that other inputs hide and
    /// hold at the target.
    ///
    /// # Errors
    /// A target that is not finite, or [`Error::Unreachable`] for one that no value reaches.
    /// [`Error::NoShare`] if the input's weight is ignored, or an override or a higher level hides
    /// it. A level hides those below if it lets through less than a millionth.
    pub fn solve(&self, input: Input, target: K::Value) -> Result<K::Value, Error> {
        let unknown @ (mode, place) = self.locate(input)?;
        let channel = self.store.column(mode).channels.as_slice()[place];
        let mut terms = Vec::new();
        for (&mode, column) in Mode::ALL.iter().zip(&self.store.columns) {
            let places = scan(column.channels.as_slice(), channel);
            terms.extend(places.filter(|&place| column.is_live(place)).map(|place| Term {
                level: column.levels.get(place),
                level_weight: self.level_weight(column.levels.get(place)),
                mode,
                value: column.values[place],
                weight: column.weights[place],
                parts: column.parts.get(place),
                is_unknown: (mode, place) == unknown,
            }));
        }
        terms.sort_by_key(|term| term.level);
        K::solve(&Stack::new(self.threshold(), self.initial[usize::from(channel)], terms), target)
    }
}
