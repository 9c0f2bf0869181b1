//! Transitions by inertialization, for poses and for plain curves.
//!
//! `Offsets` fade out what a switch left. A player needs no more, since it can evaluate its motions
//! at any time. The public transitions also keep a `History` of the values that they were given.

/// Derives `Clone`, but with a `clone_from` that keeps each field's memory, for rollback.
macro_rules! clone_in_place {
    ($name:ident $(<$values:ident>)? { $($field:ident),+ }) => {
        impl$(<$values: Clone>)? Clone for $name$(<$values>)? {
            fn clone(&self) -> Self {
                Self { $($field: self.$field.clone()),+ }
            }

            fn clone_from(&mut self, source: &Self) {
                $(self.$field.clone_from(&source.$field);)+
            }
        }
    };
}

mod curves;
mod history;
mod offsets;
mod poses;

pub use curves::CurveTransition;
pub(crate) use offsets::Offsets;
pub use poses::Transition;
