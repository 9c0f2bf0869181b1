//! Writes turns in model space to a local pose and its model matrices.
//!
//! A turn moves all that is below its joint as one rigid body. So each matrix there takes one
//! product, which neither reads the pose nor waits for the parent's.

use alloc::vec::Vec;
use core::array::from_fn;

use super::turn::Turn;
use super::vector::Vector;
use crate::Error;
use crate::error::{check_finite, check_index, check_length};
use crate::pose::math::IDENTITY_MATRIX;
use crate::pose::{Matrix, PoseMut, PoseRef, Skeleton, Transform};

/// Links that are worked on at once.
const LANES: usize = 4;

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
    /// Each joint that moves, with its parent. Parents come first.
    moved: Vec<(usize, Option<usize>)>,
    joint_count: usize,
}

impl Chain {
    pub fn new(skeleton: &Skeleton, joints: &[usize]) -> Result<Self, Error> {
        let &top = joints.first().ok_or(Error::Empty { what: "joints" })?;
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
        let mut moved = alloc::vec![(top, parents[top])];
        links[0].body.push(top);
        for (joint, parent) in skeleton.links() {
            if let Some(above) = owners[parent] {
                links[*owners[joint].get_or_insert(above)].body.push(joint);
                moved.push((joint, Some(parent)));
            }
        }
        Ok(Self { links, moved, joint_count: parents.len() })
    }

    /// Checks what every solver is given.
    #[inline]
    pub fn check(&self, pose: &PoseMut, matrices: &[Matrix], weight: f32) -> Result<(), Error> {
        check_length("pose", self.joint_count, pose.len())?;
        check_length("matrices", self.joint_count, matrices.len())?;
        check_finite("weight", weight.into())
    }

    /// Turns the links. `turn_of` gives a link's whole turn in model space, with those above it.
    #[inline(always)]
    pub fn turn(
        &self,
        pose: &mut PoseMut,
        matrices: &mut [Matrix],
        turn_of: impl Fn(usize) -> Turn,
    ) {
        let (mut turned, mut is_rigid) = (Turned::default(), true);
        let mut motion = [Vector::X, Vector::Y, Vector::Z, Vector::ZERO];
        let mut turns = [Turn::NONE.into(); LANES + 1];
        // Kept, since the batch before moves it.
        let mut top_parent = *self.links[0].parent(matrices);
        for (batch, links) in self.links.chunks(LANES).enumerate() {
            let (mut parents, mut rotations) = ([&top_parent; LANES], [Turn::NONE.into(); LANES]);
            for (lane, link) in links.iter().enumerate() {
                turns[lane + 1] = turn_of(batch * LANES + lane).or_none().into();
                rotations[lane] = PoseRef::from(&*pose).at(link.joint).rotation;
                if lane > 0 {
                    parents[lane] = link.parent(matrices);
                }
            }
            turn_lanes(&parents, &rotations, &turns, &mut turned);
            if let Some(next) = self.links.get((batch + 1) * LANES) {
                (top_parent, turns[0]) = (*next.parent(matrices), turns[LANES]);
            }
            let mut motions = [IDENTITY_MATRIX; LANES];
            for (lane, link) in links.iter().enumerate() {
                motion = turned.motion(lane, Vector::place(&matrices[link.joint]), motion);
                motions[lane] = matrix(motion);
                is_rigid &= turned.stretch[lane] < 0.0;
                turned.write_rotation(lane, link.joint, pose);
            }
            // A pass of its own, since a column that was just stored in parts is slow to load whole.
            for (link, motion) in links.iter().zip(&motions) {
                carry(motion, &link.body, matrices);
            }
        }
        if !is_rigid {
            self.place_again((&*pose).into(), matrices);
        }
    }

    /// Under a stretch, a joint's turn is not rigid in model space. The matrices must still be
    /// those of the pose.
    #[cold]
    fn place_again(&self, pose: PoseRef, matrices: &mut [Matrix]) {
        for &(joint, parent) in &self.moved {
            let Transform { translation, rotation, scale } = pose.at(joint);
            let [x, y, z] = Turn::from(rotation).or_none().basis();
            let parent = parent.map_or(IDENTITY_MATRIX, |parent| matrices[parent]);
            let local = [x * scale[0], y * scale[1], z * scale[2], translation.into()];
            matrices[joint] = matrix(local);
            carry(&parent, &[joint], matrices);
        }
    }
}

impl Link {
    #[inline(always)]
    fn parent<'a>(&self, matrices: &'a [Matrix]) -> &'a Matrix {
        self.parent.map_or(&IDENTITY_MATRIX, |parent| &matrices[parent])
    }
}

/// Four floats of each of a batch's links, as a plane for each float.
type Planes = [[f32; LANES]; 4];

#[inline(always)]
fn lane_of(planes: &Planes, lane: usize) -> [f32; 4] {
    [planes[0][lane], planes[1][lane], planes[2][lane], planes[3][lane]]
}

#[derive(Default)]
struct Turned {
    /// Where the whole turn takes each axis.
    basis: [[[f32; LANES]; 3]; 3],
    /// The new local rotation, and the square of its length.
    rotation: Planes,
    square: [f32; LANES],
    /// Negative if the parent's axes are of one length and at right angles, to one part in 10,000.
    stretch: [f32; LANES],
}

/// `parents` and `rotations` are from before any turn, and `turns` starts with the link above.
/// Out of line and with no branch or root, the loop compiles to one pass of 128-bit vectors.
#[inline(never)]
fn turn_lanes(
    parents: &[&Matrix; LANES],
    rotations: &[[f32; 4]; LANES],
    turns: &[[f32; 4]; LANES + 1],
    out: &mut Turned,
) {
    for lane in 0..LANES {
        let axis = |axis| Vector::column(parents[lane], axis);
        let [x, y, z] = [axis(0), axis(1), axis(2)];
        let stretch = (y.square() - x.square()).abs() + (z.square() - x.square()).abs();
        let shear = x.dot(y).abs() + y.dot(z).abs() + z.dot(x).abs();
        out.stretch[lane] = stretch + shear - 1e-4 * x.square();

        let turn = Turn::from(turns[lane + 1]);
        for (planes, Vector(x, y, z)) in out.basis.iter_mut().zip(turn.basis()) {
            (planes[0][lane], planes[1][lane], planes[2][lane]) = (x, y, z);
        }

        let Turn { axis, w } = Turn::from(turns[lane]).inverse() * turn;
        // The scale is negative in a mirrored space, where turns go the other way round.
        let w = w * (x.cross(y).dot(z) / x.square());
        let local = Turn { axis: Vector(axis.dot(x), axis.dot(y), axis.dot(z)), w };
        // The quaternion stays on the side of the animation's.
        let sign = if w < 0.0 { -1.0 } else { 1.0 };
        let rotation = local * rotations[lane].into();
        out.square[lane] = rotation.square();
        for (plane, part) in out.rotation.iter_mut().zip(<[f32; 4]>::from(rotation)) {
            plane[lane] = part * sign;
        }
    }
}

impl Turned {
    /// A joint under a scale of zero has no rotation to find, and keeps its own.
    #[inline(always)]
    fn write_rotation(&self, lane: usize, joint: usize, pose: &mut PoseMut) {
        if self.square[lane].is_normal() {
            let scale = 1.0 / libm::sqrtf(self.square[lane]);
            let parts = lane_of(&self.rotation, lane);
            let own = PoseRef::from(&*pose).at(joint);
            pose.put(joint, Transform { rotation: from_fn(|i| parts[i] * scale), ..own });
        }
    }

    /// The rigid motion of a link whose joint was at `place`, from that of the link above.
    #[inline(always)]
    fn motion(&self, lane: usize, place: Vector, above: [Vector; 4]) -> [Vector; 4] {
        let axis = |[x, y, z]: &[[f32; LANES]; 3]| Vector(x[lane], y[lane], z[lane]);
        let [x, y, z] = [axis(&self.basis[0]), axis(&self.basis[1]), axis(&self.basis[2])];
        // The joint stays where the link above has put it.
        let back = (above[0] - x) * place.0 + (above[1] - y) * place.1 + (above[2] - z) * place.2;
        [x, y, z, above[3] + back]
    }
}

#[inline(always)]
fn matrix([x, y, z, shift]: [Vector; 4]) -> Matrix {
    let column = |Vector(x, y, z), w| [x, y, z, w];
    [column(x, 0.0), column(y, 0.0), column(z, 0.0), column(shift, 1.0)]
}

/// Multiplies the matrices of `joints` by `motion`. Out of line, it compiles to whole columns.
#[inline(never)]
fn carry(motion: &Matrix, joints: &[usize], matrices: &mut [Matrix]) {
    let [x, y, z, shift] = *motion;
    let turned =
        |[a, b, c, _]: [f32; 4]| -> [f32; 4] { from_fn(|i| x[i] * a + y[i] * b + z[i] * c) };
    for &joint in joints {
        let [a, b, c, place] = matrices[joint];
        let place = turned(place);
        matrices[joint] = [turned(a), turned(b), turned(c), from_fn(|i| place[i] + shift[i])];
    }
}
