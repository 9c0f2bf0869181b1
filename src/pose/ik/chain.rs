//! Writes turns in model space to a local pose and its model matrices.
//!
//! A turn moves all that is below its joint as one rigid body. So each matrix there takes one
//! product, which neither reads the pose nor waits for the parent's.

use alloc::vec::Vec;

use blendlane_kernels::Cpu;
use blendlane_kernels::pose::Hierarchy;

use super::geometry::{NO_TURN, Turn, Vector, back_through, turn, unit};
use crate::Error;
use crate::error::{check_finite, check_index, check_length};
use crate::pose::math::{self, IDENTITY_MATRIX, apply, cross, dot, product, square, through, xyz};
use crate::pose::{Matrix, PoseMut, PoseRef, Skeleton, Transform};

/// A joint that a solver turns.
#[derive(Clone, Debug)]
pub(super) struct Link {
    pub joint: usize,
    parent: Option<usize>,
    /// This joint and those below it, short of the next link.
    pub body: Vec<usize>,
}

/// Joints that are each below the one before.
#[derive(Clone, Debug)]
pub(super) struct Chain {
    pub links: Vec<Link>,
    hierarchy: Hierarchy,
}

impl Chain {
    pub fn new(skeleton: &Skeleton, joints: &[usize]) -> Result<Self, Error> {
        joints.first().ok_or(Error::Empty { what: "joints" })?;
        let parents = skeleton.parents();
        joints.iter().try_for_each(|&joint| check_index("joints", joint, parents.len()))?;
        for (&above, &joint) in joints.iter().zip(&joints[1..]) {
            let mut ancestors = core::iter::successors(parents[joint], |&joint| parents[joint]);
            if !ancestors.any(|ancestor| ancestor == above) {
                return Err(Error::NotBelow { joint, above });
            }
        }

        let link = |&joint: &usize| Link { joint, parent: parents[joint], body: Vec::new() };
        let mut links: Vec<_> = joints.iter().map(link).collect();
        let mut owners = alloc::vec![None; parents.len()];
        joints.iter().enumerate().for_each(|(link, &joint)| owners[joint] = Some(link));
        skeleton
            .links()
            .for_each(|(joint, parent)| owners[joint] = owners[joint].or(owners[parent]));
        for (joint, owner) in owners.into_iter().enumerate() {
            owner.into_iter().for_each(|link| links[link].body.push(joint));
        }
        Ok(Self { links, hierarchy: skeleton.hierarchy.clone() })
    }

    /// Checks what every solver is given.
    #[inline]
    pub fn check(&self, pose: &PoseMut, matrices: &[Matrix], weight: f32) -> Result<(), Error> {
        check_length("pose", self.hierarchy.joints(), pose.len())?;
        check_length("matrices", self.hierarchy.joints(), matrices.len())?;
        check_finite("weight", weight.into())
    }

    /// Where a link's joint is in model space.
    pub fn place(&self, link: usize, matrices: &[Matrix]) -> Vector {
        xyz(matrices[self.links[link].joint][3])
    }

    /// Turns the links. `turn_of` gives a link's whole turn in model space, with those above it.
    #[inline(always)]
    pub fn turn(
        &self,
        pose: &mut PoseMut,
        matrices: &mut [Matrix],
        turn_of: impl Fn(usize) -> Turn,
    ) -> Result<(), Error> {
        let (mut above, mut motion, mut is_rigid) = (NO_TURN, IDENTITY_MATRIX, true);
        for (index, link) in self.links.iter().enumerate() {
            // A bone with no length gives a turn that is zero or not finite.
            let whole = turn_of(index);
            let whole = if square(whole).is_normal() { unit(whole) } else { NO_TURN };
            let parent = link.parent.map_or(&IDENTITY_MATRIX, |parent| &matrices[parent]);
            is_rigid &= is_unstretched(parent);
            turn_joint(pose, link.joint, parent, product(whole, math::conjugate(above)));

            // The joint stays where the link above has put it.
            let ([x, y, z], place) = (math::basis(whole), xyz(matrices[link.joint][3]));
            let moved = apply(&motion, place);
            motion = math::matrix([x, y, z, [0.0; 3]]);
            motion[3] = math::difference(moved, through(&motion, place));
            carry(&motion, &link.body, matrices);
            above = whole;
        }
        if !is_rigid {
            // Under a stretch, a joint's turn is not rigid in model space.
            self.hierarchy.model_matrices(Cpu::best(), pose.0.view(), matrices, &[])?;
        }
        Ok(())
    }
}

/// Whether the axes are of one length and at right angles, to one part in 10,000.
#[inline(always)]
fn is_unstretched(&[x, y, z, _]: &Matrix) -> bool {
    let [x, y, z] = [xyz(x), xyz(y), xyz(z)];
    let stretch = (square(y) - square(x)).abs() + (square(z) - square(x)).abs();
    stretch + dot(x, y).abs() + dot(y, z).abs() + dot(z, x).abs() < 1e-4 * square(x)
}

/// Changes a joint's local rotation by `change`, which is in model space.
#[inline(always)]
fn turn_joint(pose: &mut PoseMut, joint: usize, parent: &Matrix, change: Turn) {
    let [x, y, z] = [xyz(parent[0]), xyz(parent[1]), xyz(parent[2])];
    // The scale is negative in a mirrored space, where turns go the other way round.
    let w = change[3] * (dot(cross(x, y), z) / square(x));
    let own = PoseRef::from(&*pose).at(joint);
    let rotation = product(turn(back_through(parent, xyz(change)), w), own.rotation);
    // A joint under a scale of zero has no rotation to find, and keeps its own.
    if square(rotation).is_normal() {
        // The quaternion stays on the side of the animation's.
        let rotation = math::scaled(rotation, (1.0 / math::length(rotation)).copysign(w));
        pose.put(joint, Transform { rotation, ..own });
    }
}

/// Multiplies the matrices of `joints` by `motion`. Out of line, it compiles to whole columns.
#[inline(never)]
fn carry(motion: &Matrix, joints: &[usize], matrices: &mut [Matrix]) {
    let turned = |column| through(motion, xyz(column));
    for &joint in joints {
        let [x, y, z, place] = matrices[joint];
        matrices[joint] = [turned(x), turned(y), turned(z), apply(motion, xyz(place))];
    }
}
