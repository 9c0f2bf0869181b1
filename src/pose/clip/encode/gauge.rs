//! Measuring how far a compact clip strays from its source, through the decoder that will play it.
//!
//! Each joint has six points, at its reach along its own axes. Only differences of position are
//! carried down the tree, so that a figure far from the origin is measured as finely as any.

use alloc::vec;
use alloc::vec::Vec;
use core::array::from_fn;

use blendlane_kernels::Cpu;
use blendlane_kernels::pose::{Compact, Target, sample};

use super::bounds::{Bounds, largest};
use super::columns::{Columns, squared_move};
use crate::pose::math::{self, difference, dot, scaled, square, sum, through, xyz};
use crate::pose::{Layer, Matrix, Pose, PoseMut, PoseRef, blend};
use crate::{Error, Mode};

/// What the measuring loop needs of one joint. Lengths are in units of the joint's bound.
struct Probe {
    joint: usize,
    parent: Option<usize>,
    per_bound: f32,
    reach: f32,
}

pub(super) struct Gauge<'a> {
    bounds: &'a Bounds<'a>,
    source: &'a Compact,
    /// Parents come first.
    probes: Vec<Probe>,
    /// About how far any joint turns in model space from each frame to the next, in radians.
    turns: Vec<f32>,
    /// The pose and matrices of the source, and then of the clip that is measured.
    placed: [(Pose, Vec<Matrix>); 2],
    /// A sample of an additive clip, before it is put on top of its base.
    additive: Pose,
    /// For each joint, how its axes and its position differ.
    gaps: Vec<Matrix>,
    /// For each joint, the square of its worst ratio so far.
    worst: Vec<f32>,
}

impl<'a> Gauge<'a> {
    /// `source` is `clip` with nothing lost.
    pub fn new(clip: &Columns, source: &'a Compact, bounds: &'a Bounds) -> Self {
        let (skeleton, count) = (bounds.skeleton, clip.joints.len());
        let roots = (0..count).filter(|&joint| skeleton.parents()[joint].is_none());
        let probe = |joint: usize| {
            let bound = bounds.joints[joint];
            let reach =
                if bound.scale > 0.0 { bound.reach / bound.error / bound.scale } else { 0.0 };
            Probe { joint, parent: skeleton.parents()[joint], per_bound: 1.0 / bound.error, reach }
        };
        let probes: Vec<Probe> =
            roots.chain(skeleton.links().map(|(joint, _)| joint)).map(probe).collect();
        let mut squares = vec![0.0; count];
        let turn = |frame| {
            for &Probe { joint, parent, .. } in &probes {
                let is_held = clip.held.contains(Target::Rotation(joint));
                let own =
                    if is_held { 0.0 } else { squared_move(&clip.joints[joint].rotation, frame) };
                squares[joint] = own + parent.map_or(0.0, |parent| squares[parent]);
            }
            2.0 * libm::sqrtf(largest(squares.iter().copied()))
        };
        let turns = (0..clip.frames - 1).map(turn).collect();
        let (additive, gaps) = (Pose::new(count), vec![Matrix::default(); count]);
        let (placed, worst) = (from_fn(|_| (additive.clone(), gaps.clone())), vec![0.0; count]);
        Self { bounds, source, probes, turns, placed, additive, gaps, worst }
    }

    /// Each joint's offset from its parent in `frame`, in model space and in units of its bound.
    pub fn bones(&mut self, frame: usize) -> Result<Vec<math::Vector>, Error> {
        self.place(&[self.source], frame, 0.0)?;
        let ((pose, matrices), mut bones) = (&self.placed[0], vec![[0.0; 3]; self.probes.len()]);
        for &Probe { joint, parent, per_bound, .. } in &self.probes {
            let Some(parent) = parent else { continue };
            let bone = through(&matrices[parent], PoseRef::from(pose).at(joint).translation);
            bones[joint] = scaled(math::wide(xyz(bone)), per_bound.into());
        }
        Ok(bones)
    }

    /// Measures `clip` at every frame and, unless it fails there, between them. Gives its worst error
    /// as a share of the joint's bound, and its worst in model space.
    pub fn measure(&mut self, clip: &Compact) -> Result<[f32; 2], Error> {
        self.worst.fill(0.0);
        for frame in 0..clip.count() {
            let nearby = self.turns[frame.saturating_sub(1)..].iter().take(2);
            self.compare(clip, frame, 0.0, largest(nearby.copied()))?;
        }
        if self.reading()[0] <= 1.0 {
            for frame in 0..self.turns.len() {
                let turn = self.turns[frame];
                let pieces = (2.0 + 3.0 * turn).min(16.0) as u8;
                // Just before the next frame, held tracks make a pose that no frame has.
                for piece in 1..pieces + u8::from(clip.held.has_joints()) {
                    self.compare(clip, frame, f32::from(piece) / f32::from(pieces), turn)?;
                }
            }
        }
        Ok(self.reading())
    }

    fn reading(&self) -> [f32; 2] {
        let ratios = self.worst.iter().map(|&squared| libm::sqrtf(squared));
        let errors = ratios.clone().zip(&self.bounds.joints).map(|(own, bound)| own * bound.error);
        [largest(ratios), largest(errors)]
    }

    fn place(&mut self, clips: &[&Compact], frame: usize, share: f32) -> Result<(), Error> {
        for (clip, (pose, matrices)) in clips.iter().zip(&mut self.placed) {
            let out = if self.bounds.base.is_some() { &mut self.additive } else { &mut *pose };
            sample(Cpu::best(), clip.source(&()), frame as u32, share, PoseMut::from(out).0)?;
            if let Some(base) = self.bounds.base {
                blend(base, &[Layer::new(Mode::Additive, &self.additive, 1.0)], &mut *pose)?;
            }
            self.bounds.skeleton.model_matrices(&*pose, matrices)?;
        }
        Ok(())
    }

    fn compare(
        &mut self,
        clip: &Compact,
        frame: usize,
        share: f32,
        turn: f32,
    ) -> Result<(), Error> {
        self.place(&[self.source, clip], frame, share)?;
        // The faster the pose changes, the more the error can peak at a time that is not measured.
        let allowance = 1.01 + 0.05 * turn.min(3.0);
        let [(exact_pose, exact), (own_pose, own)] = &self.placed;
        let (exact_pose, own_pose) = (PoseRef::from(exact_pose), PoseRef::from(own_pose));
        for &Probe { joint, parent, per_bound, reach } in &self.probes {
            let offset = exact_pose.at(joint).translation;
            let shift = difference(own_pose.at(joint).translation, offset);
            let gap = parent.map_or([shift[0], shift[1], shift[2], 0.0], |parent| {
                let above = &self.gaps[parent];
                sum(above[3], sum(through(&own[parent], shift), through(above, offset)))
            });
            let [x, y, z] = from_fn(|axis| difference(own[joint][axis], exact[joint][axis]));
            self.gaps[joint] = [x, y, z, gap];

            let (gap, mut farthest) = (xyz(scaled(gap, per_bound)), 0.0);
            for axis in &[x, y, z] {
                let axis = xyz(scaled(*axis, reach));
                let extra = square(axis) + 2.0 * dot(axis, gap).abs();
                farthest = if extra < farthest { farthest } else { extra };
            }
            let squared = (square(gap) + farthest) * (allowance * allowance);
            if squared > self.worst[joint] || squared.is_nan() {
                self.worst[joint] = if squared.is_nan() { f32::INFINITY } else { squared };
            }
        }
        Ok(())
    }
}
