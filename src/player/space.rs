//! A blend space of a pack's clips, and what a position in it amounts to.

use alloc::vec::Vec;
use core::array::from_fn;

use crate::pose::{Axis, CompactClip, math};
use crate::sync::{ClipId, Group};
use crate::{BlendSpace, Error};

/// A gait this many times slower than the fastest is an idle.
const IDLE_RATIO: f64 = 20.0;
/// Feet go no faster than this many times their clip's own pace. The figure still does.
const MOST_PACE: f64 = 4.0;

#[derive(Debug)]
pub(super) struct Space {
    pub members: Vec<Member>,
    /// The members that keep in step, at their start.
    pub group: Group,
    samples: BlendSpace,
    /// The up axis, if positions are velocities.
    pub up: Option<Axis>,
}

#[derive(Debug)]
pub(super) struct Member {
    pub clip: usize,
    /// Without a place in the group, it keeps its own clock.
    pub id: Option<ClipId>,
    /// How fast its feet go, and how much of that is in its root motion.
    velocity: [f64; 3],
    root_velocity: [f64; 3],
    /// Its set in the group, and its mean seconds from one mark to the next.
    stride: Option<(usize, f64)>,
}

/// How a space's clips must play to give a velocity.
#[derive(Clone, Copy, Debug)]
pub(super) struct Gait {
    /// A factor of the speed of the clips that keep in step.
    pub pace: f64,
    /// The velocity that the clips' own root motion falls short by.
    pub drift: [f64; 3],
}

impl Gait {
    pub const AS_AUTHORED: Self = Self { pace: 1.0, drift: [0.0; 3] };
}

impl Space {
    /// Each clip comes with its index in the pack, and has a sample in `samples`.
    pub fn new(clips: &[(usize, &CompactClip)], samples: BlendSpace) -> Result<Self, Error> {
        Self::with_velocities(clips, samples, None, &[])
    }

    /// A space whose samples are its clips' velocities.
    pub fn of_gaits(
        clips: &[(usize, &CompactClip)],
        mut velocities: Vec<[f64; 3]>,
        up: Axis,
    ) -> Result<Self, Error> {
        velocities.iter_mut().for_each(|velocity| velocity[up.index()] = 0.0);
        let fastest = velocities.iter().copied().map(math::length).fold(0.0, f64::max);
        let idles = velocities.iter_mut().filter(|own| IDLE_RATIO * math::length(**own) < fastest);
        idles.for_each(|idle| *idle = [0.0; 3]);
        let samples: Vec<_> =
            velocities.iter().map(|&own| on_ground(math::narrow(own), up)).collect();
        Self::with_velocities(clips, BlendSpace::polar(&samples)?, Some(up), &velocities)
    }

    fn with_velocities(
        clips: &[(usize, &CompactClip)],
        samples: BlendSpace,
        up: Option<Axis>,
        velocities: &[[f64; 3]],
    ) -> Result<Self, Error> {
        let (mut group, mut members) = (Group::new(), Vec::new());
        for (place, &(index, clip)) in clips.iter().enumerate() {
            let velocity = velocities.get(place).copied();
            let keeps_step = clip.duration() > 0.0 && velocity != Some([0.0; 3]);
            members.push(Member {
                clip: index,
                id: keeps_step.then(|| group.join(&clip.track()?, false, 1.0)).transpose()?,
                velocity: velocity.unwrap_or_default(),
                root_velocity: clip.root_motion().map_or([0.0; 3], |motion| motion.velocity()),
                stride: None,
            });
        }
        for member in &mut members {
            member.stride = member.id.map(|id| group.stride(id)).transpose()?;
        }
        Ok(Self { members, group, samples, up })
    }

    /// Writes each member's weight at `position`, which is finite.
    pub fn weigh(&self, position: [f32; 3], weights: &mut [f32]) -> Result<Gait, Error> {
        let Some(up) = self.up else {
            self.samples.weights(&position[..self.samples.dimensions()], weights)?;
            return Ok(Gait::AS_AUTHORED);
        };
        self.samples.weights(on_ground(position, up), weights)?;
        let mean = |of: fn(&Member) -> [f64; 3]| -> [f64; 3] {
            let shares = || self.members.iter().zip(&*weights);
            from_fn(|axis| {
                shares().map(|(member, &share)| f64::from(share) * of(member)[axis]).sum()
            })
        };
        let mut wanted = math::wide(position);
        wanted[up.index()] = 0.0;
        let given = math::length(mean(|member| member.velocity));
        let pace = if given > 0.0 { (math::length(wanted) / given).min(MOST_PACE) } else { 1.0 };
        let paced =
            mean(|member| if member.id.is_some() { member.root_velocity } else { [0.0; 3] });
        let all = mean(|member| member.root_velocity);
        let mut drift = from_fn(|axis| wanted[axis] - all[axis] - (pace - 1.0) * paced[axis]);
        drift[up.index()] = 0.0;
        self.even_out(weights);
        Ok(Gait { pace, drift })
    }

    /// In step with others, a clip with longer strides is hurried, and so goes farther than its
    /// share. Dividing each weight by its stride gives each clip its share of the velocity again.
    fn even_out(&self, weights: &mut [f32]) {
        let set_of = |member: &Member| member.stride.map(|(set, _)| set);
        for (first, leader) in self.members.iter().enumerate() {
            let Some(set) = set_of(leader) else { continue };
            if self.members[..first].iter().any(|earlier| set_of(earlier) == Some(set)) {
                continue;
            }
            let stride_of =
                |member: &Member| member.stride.filter(|own| own.0 == set).map(|own| own.1);
            let (mut total, mut divided) = (0.0, 0.0);
            for (stride, &weight) in self.members.iter().map(stride_of).zip(&*weights) {
                if let Some(stride) = stride {
                    (total, divided) =
                        (total + f64::from(weight), divided + f64::from(weight) / stride);
                }
            }
            for (stride, weight) in self.members.iter().map(stride_of).zip(&mut *weights) {
                if let Some(stride) = stride.filter(|_| divided > 0.0) {
                    *weight = (f64::from(*weight) / stride * total / divided) as f32;
                }
            }
        }
    }
}

fn on_ground(velocity: [f32; 3], up: Axis) -> [f32; 2] {
    [1, 2].map(|axis| velocity[(up.index() + axis) % 3])
}
