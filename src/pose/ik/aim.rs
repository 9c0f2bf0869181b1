//! Aim IK. The joints above the last each take a share of the turn to the target. That moves the
//! last joint, which then aims exactly from its new place.

use super::chain::Chain;
use super::turn::{Turn, at_most};
use super::vector::{Vector, check_across};
use crate::Error;
use crate::error::check_positive;
use crate::pose::{Matrix, PoseMut, Skeleton};

/// Within this share of the skeleton's size from the last joint, a target counts less.
const NEAR: f32 = 0.05;

/// What an [`AimIk`] points at in one frame. All of it is in model space.
#[derive(Clone, Copy, Debug, PartialEq)]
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
    #[must_use]
    pub const fn with_up(self, up: [f32; 3]) -> Self {
        Self { up: Some(up), ..self }
    }

    /// Fades from the animation at 0 or less to the whole change at 1 or more.
    #[must_use]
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
        let forward = Vector::direction("forward", forward)?;
        let up = Vector::direction("up", up)?.across(forward);
        check_across("the angle between forward and up", up)?;
        let rest = skeleton.matrices_of(skeleton.rest().into());
        let scale = forward.through(&rest[joints[joints.len() - 1]]).length();
        check_positive("the last joint's scale", scale.into())?;
        Ok(Self { chain, forward: forward * (NEAR * skeleton.size() as f32 / scale), up })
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
        let target = Vector::point("target", aim.target)?;
        let pole = aim.up.map(|up| Vector::direction("up", up)).transpose()?;
        if aim.weight <= 0.0 {
            return Ok(());
        }
        let links = &self.chain.links;
        let (above, last) = (links.len() - 1, &matrices[links[links.len() - 1].joint]);
        let (forward, near) = self.forward.through(last).split(Vector::ZERO);
        let up = self.up.through(last).unit();
        let aside = up.cross(forward) + up * 0.5;

        // The quaternion shrinks to nothing as the target goes behind, so the body comes back to
        // the middle there, and does not flip from one side to the other.
        let wanted = (target - Vector::place(last)).heading(near, forward, aside);
        let whole = Turn::between(forward, wanted, up);
        let each = at_most(aim.weight, 1.0) / links.len() as f32;
        let lean = |link: usize| {
            let share = each * (link + 1) as f32;
            whole.mixed(0.5 * share, 1.0 - share)
        };

        let place = |link: usize| Vector::place(&matrices[links[link].joint]);
        let bone = |link| lean(link).rotate(place(link + 1) - place(link));
        let offset = (0..above).fold(target - place(0), |offset, link| offset - bone(link));
        let wanted = offset.heading(near, forward, aside);
        let swing = Turn::between(forward, wanted, up);
        let turn = swing.rolled(wanted, up, pole.unwrap_or(up)).share(aim.weight);
        self.chain.turn(pose, matrices, |link| if link < above { lean(link) } else { turn });
        Ok(())
    }
}
