//! Finding a clip's travel and turn, and taking them out of its frames.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::array::from_fn;
use core::f64::consts::PI;

use super::space::{Space, in_model};
use super::steady::{self, Smoothing};
use super::track::PathTrack;
use super::{Facing, RootMotion, RootSettings, RootStep, heading};
use crate::Error;
use crate::error::{check_finite, check_index, check_length};
use crate::pose::math::{self, Quat, Vector, difference};
use crate::pose::{Axis, Clip, PoseRef, Skeleton, Target, Wrap};

// Distances, as shares of the figure's size.
/// An authored clip's hips start this near the origin, or half as near a joint on the floor does.
const NEAR_ORIGIN: f64 = 1.0 / 3.0;
const NEAR_FLOOR: f64 = 0.1;
/// A root bone is this near the floor. The body of a snake or a crawling figure is higher.
const ON_FLOOR: f64 = 0.02;
/// How far hips sway and surge about an even pace.
const SWAY: f64 = 0.1;
/// How far hips can end from their start and have gone nowhere. It is a captured floor's slope too.
const DRIFT: f64 = 0.03;
const ROUNDING: f64 = 1e-4;

const DEGREE: f64 = PI / 180.0;
/// How far hips swing about an even turn.
const SWING: f64 = 15.0 * DEGREE;
/// A cycle seldom ends facing quite as it began. A clip that is meant to curve turns more.
const STRAIGHT: f64 = 5.0 * DEGREE;
/// About a stride, so that sway averages out.
const CALM_SECONDS: f64 = 1.0;

impl RootMotion {
    /// Takes the travel and turn of `joint` out of `clip`, which then plays in place. Placing each
    /// frame where the motion says gives the clip back. The clip keeps a copy of the motion, as its
    /// [`root_motion`](Clip::root_motion).
    ///
    /// A root bone, which starts or ends on the floor and never tilts, is taken exactly. Of hips,
    /// only the steady part is taken: their sway stays in the pose, so an idle moves nobody. Joints
    /// above or beside `joint` that the clip animates go with it.
    ///
    /// # Errors
    /// A joint out of range, a clip that is empty or not the skeleton's size, or a scale of zero
    /// above the joint.
    pub fn extract(
        clip: &mut Clip,
        skeleton: &Skeleton,
        joint: usize,
        up: Axis,
    ) -> Result<Self, Error> {
        Self::extract_with(clip, skeleton, &RootSettings::new(joint, up))
    }

    /// Like [`extract`](Self::extract), but takes only what `settings` say.
    ///
    /// # Errors
    /// Those of [`extract`](Self::extract), or a setting that is not finite.
    pub fn extract_with(
        clip: &mut Clip,
        skeleton: &Skeleton,
        settings: &RootSettings,
    ) -> Result<Self, Error> {
        let &RootSettings { joint, up, .. } = settings;
        check_length("clip", skeleton.len(), clip.joint_count())?;
        check_index("joint", joint, skeleton.len())?;
        check_finite("seconds", settings.calm_seconds.unwrap_or(0.0))?;
        check_finite("radians", settings.straighten_below.unwrap_or(0.0))?;
        let first = clip.frame(0).ok_or(Error::EmptyClip)?;
        let chain: Vec<usize> =
            core::iter::successors(Some(joint), |&joint| skeleton.parents()[joint]).collect();
        if let Some(&joint) = chain[1..].iter().find(|&&joint| first.at(joint).scale.contains(&0.0))
        {
            return Err(Error::ZeroScale { argument: "clip", joint });
        }
        let (top, placed) = placed_joints(clip, skeleton, &chain);
        let parent = space_below(first, skeleton, &chain[top + 1..])?;
        clip.restore_root_motion();

        let wrap = settings.wrap.unwrap_or(clip.wrap());
        let (carried, still): (Vec<u16>, Vec<u16>) =
            placed.iter().partition(|&&at| usize::from(at) == chain[top] || moves(clip, at.into()));
        let root = Root::follow(clip, skeleton, &chain, &carried, settings);
        let usual = (CALM_SECONDS * clip.rate()).min((clip.frame_count() - 1) as f64 / 4.0);
        let frames = settings.calm_seconds.map_or(usual, |calm| calm * clip.rate());
        let (headings, removed_turn) = root.headings(settings, Smoothing { frames, wrap });
        let path = root.path(&headings, settings, Smoothing { frames, wrap });
        let of_axis = |axis: usize| path.iter().map(|point| point[axis]).collect();
        let tracks = [of_axis(0), of_axis(1), of_axis(2), headings].map(|own| PathTrack::new(&own));
        let motion = Self {
            tracks,
            held: [Target::Translation(joint), Target::Rotation(joint)].map(|t| clip.is_held(t)),
            up,
            frames: clip.frame_count(),
            rate: clip.rate(),
            joint,
            joint_count: skeleton.len(),
            placed,
            parent,
            removed_turn,
        };

        // The stored path is what is taken out, so its rounding stays in the pose and cancels.
        clip.edit_frames(|frame, pose| {
            let now = motion.placement(frame, 0.0);
            // A loop could not leave a joint behind, so one that only stands by is taken along.
            let of_still = if wrap == Wrap::Loop { motion.start() } else { now };
            for (joints, placement) in [(&carried, now), (&still, of_still)] {
                if placement != RootStep::none(up) {
                    parent.carry(joints, placement.inverse(), pose);
                }
            }
        });
        clip.metadata.root_motion = Some(Box::new(motion.clone()));
        Ok(motion)
    }
}

impl Clip {
    /// Puts its [`root_motion`](Self::root_motion), if it has any, back into its frames.
    pub fn restore_root_motion(&mut self) {
        let Some(motion) = self.metadata.root_motion.take() else { return };
        let RootMotion { parent, placed, .. } = &*motion;
        self.edit_frames(|frame, pose| parent.carry(placed, motion.placement(frame, 0.0), pose));
    }
}

fn moves(clip: &Clip, joint: usize) -> bool {
    let numbers = |frame| bytemuck::cast::<_, [f32; 10]>(clip.pose_at(frame).at(joint));
    let first = numbers(0);
    let differs = |(now, first): (f32, f32)| (now - first).abs() > 1e-5 * first.abs().max(1.0);
    (1..clip.frame_count()).any(|frame| numbers(frame).into_iter().zip(first).any(differs))
}

/// The highest link of `chain` that moves or has animated joints beside it, and the joints there.
fn placed_joints(clip: &Clip, skeleton: &Skeleton, chain: &[usize]) -> (usize, Box<[u16]>) {
    let parents = skeleton.parents();
    let mut is_animated: Vec<bool> = clip.mask().iter().map(|&weight| weight > 0.0).collect();
    is_animated[chain[0]] = true;
    skeleton.links().rev().for_each(|(joint, parent)| is_animated[parent] |= is_animated[joint]);
    // The top joints count as the children of one more.
    let mut branches = alloc::vec![0u16; parents.len() + 1];
    let slot = |joint: usize| parents[joint].unwrap_or(parents.len());
    (0..parents.len()).for_each(|joint| branches[slot(joint)] += u16::from(is_animated[joint]));
    let top = chain.iter().rposition(|&joint| branches[slot(joint)] > 1 || moves(clip, joint));
    let top = top.unwrap_or(0);
    let is_beside = |&joint: &usize| is_animated[joint] && slot(joint) == slot(chain[top]);
    (top, (0..parents.len()).filter(is_beside).map(|joint| joint as u16).collect())
}

/// The space below `ancestors`, which run upward.
fn space_below(pose: PoseRef, skeleton: &Skeleton, ancestors: &[usize]) -> Result<Space, Error> {
    let joint = ancestors.first().copied();
    let matrix = joint.map_or(math::IDENTITY_MATRIX, |joint| skeleton.matrices_of(pose)[joint]);
    Space::new(&matrix, in_model(pose, ancestors, ([0.0; 3], math::IDENTITY)).1)
        .ok_or(Error::ZeroScale { argument: "clip", joint: joint.unwrap_or(0) })
}

/// How a clip's root moves in model space.
struct Root {
    up: usize,
    rate: f64,
    positions: Vec<Vector>,
    headings: Vec<f64>,
    /// The figure's largest extent.
    size: f64,
    /// How much higher the figure's lowest joint ends than it starts.
    rise: f64,
    /// Whether it is a root bone, and not hips.
    is_exact: bool,
    facing: Facing,
    /// Whether it keeps its place over the ground when it plays in place.
    stays: bool,
}

impl Root {
    /// `chain` runs upward from the root. The figure is `tops` and all below them.
    fn follow(
        clip: &Clip,
        skeleton: &Skeleton,
        chain: &[usize],
        tops: &[u16],
        settings: &RootSettings,
    ) -> Self {
        let (up, last) = (settings.up.index(), clip.frame_count() - 1);
        let root_in = |pose: PoseRef| {
            let local = pose.at(chain[0]);
            in_model(pose, &chain[1..], (math::wide(local.translation), math::wide(local.rotation)))
        };
        let (rest_position, rest_rotation) = root_in(skeleton.rest().into());
        let from_rest = math::conjugate(math::normalised(rest_rotation));
        let (mut positions, mut rotations) = (Vec::<Vector>::new(), Vec::<Quat>::new());
        for (position, rotation) in (0..=last).map(|frame| root_in(clip.pose_at(frame))) {
            // One broken frame must not spoil the path of the others.
            let is_finite = position.iter().all(|part| part.is_finite());
            let before = positions.last().copied().unwrap_or_default();
            positions.push(if is_finite { position } else { before });
            rotations.push(math::product(rotation, from_rest));
        }

        let mut is_figure = alloc::vec![false; skeleton.len()];
        tops.iter().for_each(|&joint| is_figure[usize::from(joint)] = true);
        skeleton.links().for_each(|(joint, parent)| is_figure[joint] |= is_figure[parent]);
        chain[1..].iter().for_each(|&joint| is_figure[joint] = false);
        let figure_in = |pose| -> Vec<Vector> {
            let (matrices, joints) = (skeleton.matrices_of(pose), 0..skeleton.len());
            joints.filter(|&at| is_figure[at]).map(|at| math::affine(&matrices[at])[3]).collect()
        };
        let figures = [skeleton.rest().into(), clip.pose_at(0), clip.pose_at(last)].map(figure_in);
        let [at_rest, at_start, at_end] = figures.each_ref().map(|places| math::corners(places));
        let extents = [at_rest, at_start].map(|[low, high]| difference(high, low));
        let size = extents.into_iter().flatten().fold(0.0, f64::max);
        // A lone joint stands for a figure that reaches the floor.
        let size = if size > 0.0 { size } else { positions[0][up].abs() };

        let is_on_floor = |position: Vector, [lowest, _]: [Vector; 2]| {
            position[up].abs() <= ON_FLOOR * size && position[up] - lowest[up] <= NEAR_FLOOR * size
        };
        let tilt = |q| over_ground(math::xyz(math::product(q, math::conjugate(rotations[0]))), up);
        let is_exact = settings.calm_seconds.is_none()
            && (is_on_floor(positions[0], at_start) || is_on_floor(positions[last], at_end))
            && rotations.iter().all(|&rotation| tilt(rotation) < DEGREE);
        let stands_at_origin = |&point: &Vector| {
            point[up] - at_start[0][up] <= NEAR_FLOOR * size
                && over_ground(point, up) <= NEAR_ORIGIN * size / 2.0
        };
        // A prop is authored wherever it stands, if it stays where it rests.
        let is_at_rest = |&position: &Vector| {
            over_ground(difference(position, rest_position), up) <= NEAR_ORIGIN * size
        };
        let (offset, is_prop) = (over_ground(positions[0], up), positions.iter().all(is_at_rest));
        let is_authored =
            offset <= NEAR_ORIGIN * size || figures[1].iter().any(stands_at_origin) || is_prop;
        let facing =
            settings.facing.unwrap_or(if is_authored { Facing::Authored } else { Facing::Body });
        Self {
            up,
            rate: clip.rate(),
            headings: heading::through_tumbles(&rotations, up),
            positions,
            size,
            rise: at_end[0][up] - at_start[0][up],
            is_exact,
            facing,
            stays: facing == Facing::Authored && (is_prop || offset <= size),
        }
    }

    /// Each frame's heading, and the turn that was too slight to take.
    fn headings(&self, settings: &RootSettings, smoothing: Smoothing) -> (Vec<f64>, f64) {
        let own = &self.headings;
        let net = own[own.len() - 1] - own[0];
        let slight = if self.is_exact { 0.1 * DEGREE } else { STRAIGHT };
        let is_straight = net.abs() < settings.straighten_below.unwrap_or(slight);
        let steady = match self.is_exact {
            _ if is_straight => alloc::vec![own[0]; own.len()],
            true => own.clone(),
            false => steady::turn(own, SWING, smoothing),
        };
        // Hips may start anywhere in their swing. They face as they do on average.
        let frames = match smoothing.wrap {
            _ if self.is_exact => 1,
            Wrap::Loop => own.len() - 1,
            _ => (CALM_SECONDS * self.rate) as usize,
        };
        let frames = frames.clamp(1, own.len());
        let drift = if is_straight { net / (own.len() - 1).max(1) as f64 } else { 0.0 };
        let swing: f64 = (0..frames).map(|at| own[at] - steady[at] - drift * at as f64).sum();
        let shift = if self.facing == Facing::Body { swing / frames as f64 } else { -own[0] };
        let taken = |frame| steady[if settings.turn { frame } else { 0 }] + shift;
        let removed = if is_straight && settings.turn { net } else { 0.0 };
        ((0..own.len()).map(taken).collect(), removed)
    }

    /// Where the figure stands in each frame.
    fn path(&self, headings: &[f64], settings: &RootSettings, smoothing: Smoothing) -> Vec<Vector> {
        let (up, size, last) = (self.up, self.size, headings.len() - 1);
        let is_kept = |axis| axis == up || self.stays;
        let in_place = from_fn(|axis| if is_kept(axis) { self.positions[0][axis] } else { 0.0 });
        let stands =
            |at: usize| difference(self.positions[at], math::turned(in_place, up, headings[at]));
        let mut path: Vec<Vector> = (0..=last).map(stands).collect();

        let start = path[0];
        let distance = |point: &Vector| over_ground(difference(*point, start), up);
        let (net, farthest) =
            (distance(&path[last]), path.iter().map(distance).fold(0.0, f64::max));
        let climb = path[last][up];
        let (travels, climbs) = if self.is_exact {
            let goes = farthest.max(climb.abs()) > ROUNDING * size;
            (goes, goes)
        } else {
            // Hips that sit or fall end lower, but the figure stays on its floor.
            let least =
                if climb * self.rise > 0.0 { climb.abs().min(self.rise.abs()) } else { 0.0 };
            (net > DRIFT * size || farthest > size, least > DRIFT * (size + net))
        };
        let hold = |path: &mut [Vector], axes: [bool; 3]| {
            for point in path {
                *point = from_fn(|axis| if axes[axis] { point[axis] } else { start[axis] });
            }
        };
        let axes = from_fn(|axis| settings.axes[axis] && if axis == up { climbs } else { travels });
        if !self.is_exact {
            hold(&mut path, axes);
            path = steady::travel(&path, headings, up, SWAY * size, smoothing);
        }
        hold(&mut path, axes);
        path
    }
}

fn over_ground(mut way: Vector, up: usize) -> f64 {
    way[up] = 0.0;
    math::length(way)
}
