//! A blend space of a pack's clips, and what a position in it amounts to.

use alloc::vec::Vec;
use core::array::from_fn;
use core::ops::Range;

use crate::pose::{Axis, CompactClip, RootMotion, math};
use crate::sync::{ClipId, Group};
use crate::{BlendSpace, Error};

/// A gait this many times slower than the fastest is an idle.
const IDLE_RATIO: f64 = 20.0;
/// Feet go no faster than this many times their clip's own pace. The figure still does.
const MOST_PACE: f64 = 4.0;

#[derive(Clone, Debug)]
pub(super) struct Space {
    pub members: Vec<Member>,
    /// The members that keep in step, and those of any partners, at their start.
    pub group: Group,
    /// The motions that it keeps in step with in other slots, and itself.
    pub partners: Option<Range<usize>>,
    pub samples: BlendSpace,
    /// The up axis, if positions are velocities.
    pub up: Option<Axis>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Member {
    pub clip: usize,
    /// Its handle and its index in the group. Without them, it keeps its own clock.
    pub place: Option<(ClipId, u32)>,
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
    /// Each clip has a sample in `samples`. It plays once it has [joined](Self::join) a group.
    pub fn new(clips: &[usize], samples: BlendSpace) -> Self {
        let members = clips.iter().map(|&clip| Member { clip, ..Member::default() }).collect();
        Self { members, group: Group::new(), partners: None, samples, up: None }
    }

    /// A space whose samples are its clips' velocities.
    pub fn of_gaits(
        clips: &[usize],
        mut velocities: Vec<[f64; 3]>,
        up: Axis,
    ) -> Result<Self, Error> {
        velocities.iter_mut().for_each(|velocity| velocity[up.index()] = 0.0);
        let fastest = velocities.iter().copied().map(math::length).fold(0.0, f64::max);
        let idles = velocities.iter_mut().filter(|own| IDLE_RATIO * math::length(**own) < fastest);
        idles.for_each(|idle| *idle = [0.0; 3]);
        let samples: Vec<_> =
            velocities.iter().map(|&own| on_ground(math::narrow(own), up)).collect();
        let mut space = Self { up: Some(up), ..Self::new(clips, BlendSpace::polar(&samples)?) };
        space.members.iter_mut().zip(velocities).for_each(|(member, own)| member.velocity = own);
        Ok(space)
    }

    /// Puts the clips of all `spaces` in one group, but for idles and single frames.
    pub fn join(spaces: &mut [Self], clips: &[CompactClip]) -> Result<(), Error> {
        let mut group = Group::new();
        for Self { members, up, .. } in &mut *spaces {
            for member in members {
                let (clip, index) = (&clips[member.clip], group.len() as u32);
                member.root_velocity = clip.root_motion().map_or([0.0; 3], RootMotion::velocity);
                if clip.duration() > 0.0 && (up.is_none() || member.velocity != [0.0; 3]) {
                    member.place = Some((group.join(&clip.track()?, false, 1.0)?, index));
                }
            }
        }
        for space in spaces {
            for member in &mut space.members {
                member.stride = member.place.map(|(id, _)| group.stride(id)).transpose()?;
            }
            space.group.clone_from(&group);
        }
        Ok(())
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
            mean(|member| if member.place.is_some() { member.root_velocity } else { [0.0; 3] });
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
        for (first, set) in self.members.iter().map(set_of).enumerate() {
            if self.members[..first].iter().any(|earlier| set_of(earlier) == set) {
                continue;
            }
            let in_set = self.members.iter().enumerate().filter(|(_, own)| set_of(own) == set);
            let strides = in_set.filter_map(|(at, member)| Some((at, member.stride?.1)));
            let total: f64 = strides.clone().map(|(at, _)| f64::from(weights[at])).sum();
            let divided: f64 = strides.clone().map(|(at, own)| f64::from(weights[at]) / own).sum();
            for (at, stride) in strides.filter(|_| divided > 0.0) {
                weights[at] = (f64::from(weights[at]) / stride * total / divided) as f32;
            }
        }
    }
}

fn on_ground(velocity: [f32; 3], up: Axis) -> [f32; 2] {
    [1, 2].map(|axis| velocity[(up.index() + axis) % 3])
}
