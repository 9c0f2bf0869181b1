//! Moves and turns of a character as a whole.

use blendlane::pose::{self, Axis, Transform};

use crate::enums::Enum;
use crate::status::Outcome;

#[repr(C)]
pub struct RootStep {
    pub translation: [f64; 3],
    pub turn: f64,
    pub up: Enum<Axis>,
}

plain_arguments!(RootStep);

impl From<pose::RootStep> for RootStep {
    fn from(step: pose::RootStep) -> Self {
        Self { translation: step.translation(), turn: step.turn(), up: Enum::of(step.up()) }
    }
}

impl RootStep {
    /// `up` is what a message calls its up axis.
    fn get(self, up: &'static str) -> Outcome<pose::RootStep> {
        Ok(pose::RootStep::new(self.up.get(up)?, self.translation, self.turn))
    }
}

exports!(
    fn root_step_then(first: RootStep, next: RootStep) -> RootStep {
        Ok(first.get("first.up")?.then(next.get("next.up")?)?.into())
    }

    fn root_step_inverse(step: RootStep) -> RootStep {
        Ok(step.get("step.up")?.inverse().into())
    }

    fn root_step_between(up: Axis, from: &Transform, to: &Transform) -> RootStep {
        Ok(pose::RootStep::between(up, *from, *to).into())
    }

    fn root_step_mirrored(step: RootStep, across: Axis) -> RootStep {
        Ok(step.get("step.up")?.mirrored(across).into())
    }

    fn root_step_to_transform(step: RootStep) -> Transform {
        Ok(step.get("step.up")?.to_transform())
    }
);
