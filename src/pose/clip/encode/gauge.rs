//! Measuring how far a compact clip strays from its source, through the decoder that will play it.
//!
//! Each joint has six points, at its reach along its own axes. Only differences of position are
//! carried down the tree, so that a figure far from the origin is measured as finely as any.

use alloc::vec;
use alloc::vec::Vec;
use core::array::from_fn;

use blendlane_kernels::pose::{self as kernels, Compact, Target};
use blendlane_kernels::{BLOCK, Cpu};

use super::bounds::Bounds;
use super::columns::{Columns, squared_move};
use crate::pose::{Layer, Matrix, Pose, PoseMut, PoseRef, Skeleton};
use crate::{Error, Mode};

type Vector = [f32; 4];

/// The worst that was measured, with an allowance for the times that were not.
#[derive(Clone, Copy, Default)]
pub(super) struct Reading {
    /// As a share of the joint's bound.
    pub ratio: f32,
    /// In model space.
    pub error: f32,
}

/// One clip at one time.
struct Placed<'a> {
    pose: Pose,
    /// For a clip of differences, those and what they are added to.
    additive: Option<(Pose, &'a Pose)>,
    matrices: Vec<Matrix>,
}

impl Placed<'_> {
    fn place(
        &mut self,
        clip: &Compact,
        skeleton: &Skeleton,
        frame: usize,
        share: f32,
    ) -> Result<(), Error> {
        let out = PoseMut::from(
            self.additive.as_mut().map_or(&mut self.pose, |(difference, _)| difference),
        );
        kernels::sample(Cpu::best(), clip.source(&()), frame as u32, share, out.0)?;
        if let Some((difference, base)) = &self.additive {
            let layers = [Layer::new(Mode::Additive, difference, 1.0)];
            crate::pose::blend(*base, &layers, &mut self.pose)?;
        }
        skeleton.model_matrices(&self.pose, &mut self.matrices)
    }
}

/// What the measuring loop needs of one joint. Lengths are in units of the joint's bound.
struct Probe {
    joint: usize,
    parent: Option<usize>,
    per_bound: f32,
    reach: f32,
}

pub(super) struct Gauge<'a> {
    skeleton: &'a Skeleton,
    bounds: &'a Bounds<'a>,
    source: &'a Compact,
    /// Parents come first.
    probes: Vec<Probe>,
    /// About how far any joint turns in model space from each frame to the next, in radians.
    turns: Vec<f32>,
    exact: Placed<'a>,
    own: Placed<'a>,
    /// For each joint, how its axes and its position differ.
    gaps: Vec<Matrix>,
    /// For each joint, the square of its worst ratio so far.
    worst: Vec<f32>,
}

impl<'a> Gauge<'a> {
    /// `source` is `clip` with nothing lost.
    pub fn new(
        clip: &Columns,
        source: &'a Compact,
        skeleton: &'a Skeleton,
        bounds: &'a Bounds,
    ) -> Self {
        let count = skeleton.len();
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
            2.0 * libm::sqrtf(squares.iter().copied().fold(0.0, f32::max))
        };
        let turns = (0..clip.frames - 1).map(turn).collect();
        let matrices = || vec![Matrix::default(); count];
        let [exact, own] = [(); 2].map(|()| Placed {
            pose: Pose::new(count),
            additive: bounds.base.map(|base| (Pose::new(count), base)),
            matrices: matrices(),
        });
        Self {
            skeleton,
            bounds,
            source,
            probes,
            turns,
            exact,
            own,
            gaps: matrices(),
            worst: vec![0.0; count],
        }
    }

    /// Each joint's offset from its parent in `frame`, in model space and in units of its bound.
    pub fn bones(&mut self, frame: usize) -> Result<Vec<[f64; 3]>, Error> {
        self.exact.place(self.source, self.skeleton, frame, 0.0)?;
        let mut bones = vec![[0.0; 3]; self.probes.len()];
        for &Probe { joint, parent, per_bound, .. } in &self.probes {
            let Some(parent) = parent else { continue };
            let bone = turned(&self.exact.matrices[parent], translation(&self.exact.pose, joint));
            bones[joint] = from_fn(|axis| f64::from(bone[axis]) * f64::from(per_bound));
        }
        Ok(bones)
    }

    /// Measures `clip` at every frame and, unless it fails there, between them.
    pub fn measure(&mut self, clip: &Compact) -> Result<Reading, Error> {
        self.worst.fill(0.0);
        for frame in 0..clip.count() {
            let nearby = self.turns[frame.saturating_sub(1)..].iter().take(2);
            self.compare(clip, frame, 0.0, nearby.copied().fold(0.0, f32::max))?;
        }
        if self.reading().ratio <= 1.0 {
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

    fn reading(&self) -> Reading {
        let joints =
            self.worst.iter().map(|&squared| libm::sqrtf(squared)).zip(&self.bounds.joints);
        joints.fold(Reading::default(), |worst, (ratio, bound)| Reading {
            ratio: worst.ratio.max(ratio),
            error: worst.error.max(ratio * bound.error),
        })
    }

    fn compare(
        &mut self,
        clip: &Compact,
        frame: usize,
        share: f32,
        turn: f32,
    ) -> Result<(), Error> {
        self.exact.place(self.source, self.skeleton, frame, share)?;
        self.own.place(clip, self.skeleton, frame, share)?;
        // The faster the pose changes, the more the error can peak at a time that is not measured.
        let allowance = 1.01 + 0.05 * turn.min(3.0);
        let (exact, own) = (&self.exact, &self.own);
        for &Probe { joint, parent, per_bound, reach } in &self.probes {
            let offset = translation(&exact.pose, joint);
            let mut gap = minus(translation(&own.pose, joint), offset);
            if let Some(parent) = parent {
                let moved =
                    plus(turned(&own.matrices[parent], gap), turned(&self.gaps[parent], offset));
                gap = plus(self.gaps[parent][3], moved);
            }
            let axes: [Vector; 3] =
                from_fn(|axis| minus(own.matrices[joint][axis], exact.matrices[joint][axis]));
            self.gaps[joint] = [axes[0], axes[1], axes[2], gap];

            let (gap, mut farthest) = (times(gap, per_bound), 0.0);
            for axis in axes {
                let axis = times(axis, reach);
                let extra = dot(axis, axis) + 2.0 * dot(axis, gap).abs();
                farthest = if extra < farthest { farthest } else { extra };
            }
            let squared = (dot(gap, gap) + farthest) * (allowance * allowance);
            if squared > self.worst[joint] || squared.is_nan() {
                self.worst[joint] = if squared.is_nan() { f32::INFINITY } else { squared };
            }
        }
        Ok(())
    }
}

#[inline(always)]
fn translation(pose: &Pose, joint: usize) -> Vector {
    let floats = &PoseRef::from(pose).0.floats()[kernels::offset(joint)..][..=2 * BLOCK];
    [floats[0], floats[BLOCK], floats[2 * BLOCK], 0.0]
}

/// `vector` by the axes of `matrix`, without its translation.
#[inline(always)]
fn turned([x, y, z, _]: &Matrix, vector: Vector) -> Vector {
    plus(plus(times(*x, vector[0]), times(*y, vector[1])), times(*z, vector[2]))
}

#[inline(always)]
fn plus(a: Vector, b: Vector) -> Vector {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3]]
}

#[inline(always)]
fn minus(a: Vector, b: Vector) -> Vector {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2], a[3] - b[3]]
}

#[inline(always)]
fn times(a: Vector, factor: f32) -> Vector {
    [a[0] * factor, a[1] * factor, a[2] * factor, a[3] * factor]
}

#[inline(always)]
fn dot(a: Vector, b: Vector) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}
