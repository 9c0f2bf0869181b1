//! Aim IK. The joints above the last each take a share of the turn to the target. That moves the
//! last joint, which then aims exactly from its new place.

use super::chain::Chain;
use super::geometry::*;
use crate::Error;
use crate::error::check_positive;
use crate::pose::clip::rest_size;
use crate::pose::math::{cross, difference, length, plus_scaled, rotate, scaled, through, xyz};
use crate::pose::{Matrix, PoseMut, Skeleton};

/// Within this share of the skeleton's size from the last joint, a target counts less.
const NEAR: f32 = 0.05;

/// What an [`AimIk`] points at in one frame. All of it is in model space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Aim {
    target: [f32; 3],
    up: Option<[f32; 3]>,
    weight: f32,
}

impl Aim {
    /// Points at `target`, with the joint's up axis as near as it can be to where it was animated.
    pub const fn at(target: [f32; 3]) -> Self {
        Self { target, up: None, weight: 1.0 }
    }

    /// Rolls the joint's up axis toward the direction `up`, such as to hold a head level.
    pub const fn with_up(self, up: [f32; 3]) -> Self {
        Self { up: Some(up), ..self }
    }

    /// Fades from the animation at 0 or less to the whole change at 1 or more.
    pub const fn with_weight(self, weight: f32) -> Self {
        Self { weight, ..self }
    }
}

/// Turns a chain of joints so that its last one points at a target. It keeps no state between
/// frames, so all characters of a skeleton can share one. The manual's `ik.md` has an example.
#[derive(Clone, Debug)]
pub struct AimIk {
    chain: Chain,
    /// As long as the distance that counts as near, so that the joint's matrix scales that too.
    forward: Vector,
    up: Vector,
}

impl AimIk {
    /// Takes joints from the top down, such as a spine, a chest and a head. Other joints may lie
    /// between them. `forward` and `up` are directions in the last joint's own space.
    ///
    /// # Errors
    /// No joints, or one that is out of range or not below the one before. Directions that are not
    /// finite, are zero or are parallel. A last joint with no scale at rest.
    pub fn new(
        skeleton: &Skeleton,
        joints: &[usize],
        forward: [f32; 3],
        up: [f32; 3],
    ) -> Result<Self, Error> {
        let chain = Chain::new(skeleton, joints)?;
        let forward = direction("forward", forward)?;
        let up = across(direction("up", up)?, forward);
        check_across("the angle between forward and up", up)?;
        let rest = skeleton.matrices_of(skeleton.rest().into());
        let scale = length(through(&rest[joints[joints.len() - 1]], forward));
        check_positive("the last joint's scale", scale.into())?;
        Ok(Self { chain, forward: scaled(forward, NEAR * rest_size(skeleton) / scale), up })
    }

    /// Turns the chain's joints in `pose`, and updates `matrices` from its top joint down. They
    /// must be the pose's [model matrices](Skeleton::model_matrices).
    ///
    /// # Errors
    /// A pose or slice of the wrong length, a number in `aim` that is not finite, or a direction of
    /// zero.
    #[inline]
    pub fn apply<'a>(
        &self,
        aim: Aim,
        pose: impl Into<PoseMut<'a>>,
        matrices: &mut [Matrix],
    ) -> Result<(), Error> {
        self.solve(&aim, &mut pose.into(), matrices)
    }

    fn solve(&self, aim: &Aim, pose: &mut PoseMut, matrices: &mut [Matrix]) -> Result<(), Error> {
        self.chain.check(pose, matrices, aim.weight)?;
        let target = point("target", aim.target)?;
        let pole = aim.up.map(|up| direction("up", up)).transpose()?;
        if aim.weight <= 0.0 {
            return Ok(());
        }
        let (above, place) = (self.chain.links.len() - 1, |link| self.chain.place(link, matrices));
        let last = &matrices[self.chain.links[above].joint];
        let (forward, near) = split(xyz(through(last, self.forward)), [0.0; 3]);
        let up = unit(xyz(through(last, self.up)));
        let aside = plus_scaled(cross(up, forward), up, 0.5);

        // The quaternion shrinks to nothing as the target goes behind, so the body comes back to
        // the middle there, and does not flip from one side to the other.
        let wanted = heading(difference(target, place(above)), near, forward, aside);
        let (whole, each) =
            (between(forward, wanted, up), aim.weight.min(1.0) / (above + 1) as f32);
        let lean = |link: usize| {
            let share = each * (link + 1) as f32;
            plus_scaled([0.0, 0.0, 0.0, 1.0 - share], whole, 0.5 * share)
        };

        let bone = |link| rotate(unit(lean(link)), difference(place(link + 1), place(link)));
        let offset = (0..above).map(bone).fold(difference(target, place(0)), difference);
        let wanted = heading(offset, near, forward, aside);
        let turn = rolled(between(forward, wanted, up), wanted, up, pole.unwrap_or(up));
        let turn = share(turn, aim.weight);
        self.chain.turn(pose, matrices, |link| if link < above { lean(link) } else { turn })
    }
}
