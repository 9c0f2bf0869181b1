//! A compact clip's storage, laid out to be decoded a vector at a time.
//!
//! Rotations are four `i16`s, in groups of eight joints that fill one cache line:
//!
//! ```text
//! x0 x1 x2 x3 y0 y1 y2 y3   x4 x5 x6 x7 y4 y5 y6 y7   z0 … w3   z4 … w7
//! ```
//!
//! Interleaving 128 bits of two frames then pairs each key with the next, ready for one integer
//! multiply-add. The groups in which no joint turns come first, once, and then each frame's others.
//!
//! Translations and scales stay `f32`. Each part has three planes of constants. A frame's floats are
//! its turn, and then for each part the `x`, the `y` and the `z` of its moving joints.

use alloc::boxed::Box;
use alloc::vec;
use alloc::vec::Vec;
use core::array::from_fn;

use super::held::Held;
use super::mask::Mask;
use super::summary::{MOVING, Part};
use super::tracks::Tracks;
use crate::error::{Error, check_length};
use crate::rule::rotation;
use crate::rule::weight::Weight;
use crate::simd::{BLOCK, low_bits, prefetch};

/// The key that stands for 1.
pub const KEY_ONE: f32 = i16::MAX as f32;

/// `q` or `−q`, whichever a blend would take beside `guide`.
pub fn on_the_side_of(guide: [f32; 4], q: [f32; 4]) -> [f32; 4] {
    let whole = Weight::<f32, true> { value: 1.0, live: true };
    rotation::average([0.0; 4], 1.0, q, whole, Some(guide))
}

/// Joints in a group of rotations.
pub(super) const GROUP: usize = 8;

#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub(super) struct Group([i16; 4 * GROUP]);

impl Group {
    const IDENTITY: Self = {
        let (mut keys, mut lane) = ([0; 4 * GROUP], 0);
        while lane < GROUP {
            keys[Self::place(lane, 3)] = i16::MAX;
            lane += 1;
        }
        Self(keys)
    };

    /// Where a lane's `x`, `y`, `z` or `w` lies.
    #[inline(always)]
    pub const fn place(lane: usize, component: usize) -> usize {
        component / 2 * 16 + lane / 4 * 8 + component % 2 * 4 + lane % 4
    }

    fn get(&self, joint: usize) -> [i16; 4] {
        from_fn(|component| self.0[Self::place(joint % GROUP, component)])
    }

    fn set(&mut self, joint: usize, key: [i16; 4]) {
        (0..4).for_each(|component| self.0[Self::place(joint % GROUP, component)] = key[component]);
    }

    /// The largest `1 − q₀·q₁` of any lane.
    fn turn(&self, next: &Self) -> f32 {
        let product = |at: usize| i32::from(self.0[at]) * i32::from(next.0[at]);
        let dot = |lane| (0..4).map(|c| product(Self::place(lane, c))).fold(0, i32::wrapping_add);
        1.0 - (0..GROUP).map(dot).fold(i32::MAX, i32::min) as f32 / (KEY_ONE * KEY_ONE)
    }
}

/// Where one group of joints finds its rotations.
#[derive(Clone, Copy, Debug)]
pub(super) struct GroupPlace {
    /// In bytes from the first group, in the first frame.
    pub start: u32,
    /// All ones if it turns and zero if not, to mask a frame's offset with no branch.
    pub turns: i32,
}

impl GroupPlace {
    fn index(self) -> usize {
        self.start as usize / size_of::<Group>()
    }
}

/// Where one part finds its moving joints.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct PartPlace {
    /// Among a frame's floats.
    pub start: u32,
    /// A bit for each joint that moves, and how many there are.
    pub moving: u16,
    pub count: u16,
}

impl PartPlace {
    /// Where a moving joint's `x`, `y` or `z` lies among a frame's floats.
    #[inline(always)]
    pub fn of(self, lane: usize, axis: usize) -> usize {
        let earlier = (u32::from(self.moving) & low_bits(lane)).count_ones() as usize;
        self.start as usize + axis * usize::from(self.count) + earlier
    }
}

#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub(super) struct Constants(pub [f32; Part::FLOATS]);

/// Evenly spaced poses, in about a fifth of the memory. `new` alone fills the fields, and readers
/// rely on the sizes that it gives them.
#[derive(Clone, Debug)]
pub struct Compact {
    joints: usize,
    frames: usize,
    rate: f64,
    mask: Mask,
    /// The tracks that are not interpolated.
    pub held: Held,
    /// Two for each block.
    pub(super) group_places: Box<[GroupPlace]>,
    pub(super) groups: Box<[Group]>,
    pub(super) groups_per_frame: usize,
    /// These three have one for each part.
    pub(super) part_places: Box<[PartPlace]>,
    pub(super) constants: Box<[Constants]>,
    pub(crate) signatures: Box<[u64]>,
    /// A block of zeros follows the last frame, so that a vector can be read from any float.
    pub(super) floats: Box<[f32]>,
    /// Zero if nothing moves.
    pub(super) floats_per_frame: usize,
}

impl Compact {
    /// Lays tracks out. Each rotation should be on the side of the one before. Panics unless there
    /// are frames, and the tracks all fit them and at most 65,535 joints.
    pub fn new(
        frames: usize,
        rate: f64,
        rotations: &Tracks<[i16; 4]>,
        translations_and_scales: [&Tracks<[f32; 3]>; 2],
    ) -> Self {
        let joints = rotations.moving.len();
        assert!(frames > 0 && joints <= u16::MAX.into());
        assert!(translations_and_scales.iter().all(|tracks| tracks.moving.len() == joints));
        let mut clip = Self {
            joints,
            frames,
            rate,
            mask: Mask::full(joints),
            held: Held::default(),
            group_places: [].into(),
            groups: [].into(),
            groups_per_frame: 0,
            part_places: [].into(),
            constants: [].into(),
            signatures: [].into(),
            floats: [].into(),
            floats_per_frame: 0,
        };
        clip.lay_out_rotations(rotations);
        clip.lay_out_parts(translations_and_scales);
        clip.record_turns();
        clip
    }

    fn lay_out_rotations(&mut self, tracks: &Tracks<[i16; 4]>) {
        let turning: Vec<usize> = tracks.numbers(true).collect();
        let mut turns = vec![false; self.joints.div_ceil(BLOCK) * (BLOCK / GROUP)];
        turning.iter().for_each(|joint| turns[joint / GROUP] = true);
        self.groups_per_frame = turns.iter().filter(|&&turns| turns).count();
        let still = turns.len() - self.groups_per_frame;
        let mut next = [0, still as u32];
        let place = |&turns: &bool| {
            next[usize::from(turns)] += 1;
            GroupPlace {
                start: (next[usize::from(turns)] - 1) * size_of::<Group>() as u32,
                turns: -i32::from(turns),
            }
        };
        self.group_places = turns.iter().map(place).collect();
        let index = |joint: usize| self.group_places[joint / GROUP].index();

        let mut first = vec![Group::IDENTITY; turns.len()];
        for (joint, &key) in tracks.numbers(false).zip(&tracks.constants) {
            first[index(joint)].set(joint, key);
        }
        let count = self.frames.checked_mul(self.groups_per_frame).expect("the keys fit in memory");
        let mut groups = Vec::with_capacity(still + count);
        groups.extend_from_slice(&first[..still]);
        for keys in tracks.frames() {
            turning.iter().zip(keys).for_each(|(&joint, &key)| first[index(joint)].set(joint, key));
            groups.extend_from_slice(&first[still..]);
        }
        assert_eq!(groups.len() - still, count);
        self.groups = groups.into();
    }

    fn lay_out_parts(&mut self, both: [&Tracks<[f32; 3]>; 2]) {
        let mut places = vec![PartPlace::default(); Part::count(self.joints)];
        let mut constants = vec![Constants([0.0; Part::FLOATS]); places.len()];
        for (kind, tracks) in both.into_iter().enumerate() {
            for joint in tracks.numbers(true) {
                places[Part::both(joint)[kind].0].moving |= 1 << (joint % BLOCK);
            }
            for (joint, value) in tracks.numbers(false).zip(&tracks.constants) {
                let planes = &mut constants[Part::both(joint)[kind].0].0;
                (0..3).for_each(|axis| planes[axis * BLOCK + joint % BLOCK] = value[axis]);
            }
        }
        // The turn comes first.
        let mut end = 1;
        for place in &mut places {
            (place.start, place.count) = (end, place.moving.count_ones() as u16);
            end += 3 * u32::from(place.count);
        }
        let size = if end > 1 || self.groups_per_frame > 0 { end as usize } else { 0 };

        let count = self.frames.checked_mul(size).and_then(|count| count.checked_add(BLOCK));
        let mut floats = vec![0.0; count.expect("the keys fit in memory")];
        for (kind, tracks) in both.into_iter().enumerate() {
            let axes =
                |joint| from_fn(|axis| places[Part::both(joint)[kind].0].of(joint % BLOCK, axis));
            let targets: Vec<[usize; 3]> = tracks.numbers(true).map(axes).collect();
            for (frame, keys) in tracks.frames().enumerate() {
                for (target, key) in targets.iter().zip(keys) {
                    (0..3).for_each(|axis| floats[frame * size + target[axis]] = key[axis]);
                }
            }
        }
        let signature = |part: usize| match places[part].moving {
            0 => Part(part).signature(&constants[part].0, self.joints),
            _ => MOVING,
        };
        self.signatures = (0..places.len()).map(signature).collect();
        (self.part_places, self.constants) = (places.into(), constants.into());
        (self.floats, self.floats_per_frame) = (floats.into(), size);
    }

    fn record_turns(&mut self) {
        let still = self.group_places.len() - self.groups_per_frame;
        let frames = self.groups[still..].chunks_exact(self.groups_per_frame.max(1));
        for (frame, (from, to)) in frames.clone().zip(frames.skip(1)).enumerate() {
            let turns = from.iter().zip(to).map(|(from, to)| from.turn(to));
            self.floats[frame * self.floats_per_frame] = turns.fold(0.0, f32::max);
        }
    }

    /// The rotations that `new` was given.
    pub fn rotations(&self) -> Tracks<[i16; 4]> {
        let key = |frame: usize, joint: usize| {
            let place = self.group_places[joint / GROUP];
            let offset = (frame * self.groups_per_frame) & place.turns as usize;
            self.groups[place.index() + offset].get(joint)
        };
        let frames = if self.groups_per_frame == 0 { 1 } else { self.frames };
        Tracks::collect(self.joints, frames, key, |a, b| a == b)
    }

    /// The translations and the scales that `new` was given.
    pub fn translations_and_scales(&self) -> [Tracks<[f32; 3]>; 2] {
        let frames = if self.floats_per_frame == 0 { 1 } else { self.frames };
        [0, 1].map(|kind| {
            let key = |frame: usize, joint: usize| {
                let (part, lane) = (Part::both(joint)[kind].0, joint % BLOCK);
                let place = self.part_places[part];
                from_fn(|axis| match place.moving >> lane & 1 {
                    0 => self.constants[part].0[axis * BLOCK + lane],
                    _ => self.floats[frame * self.floats_per_frame + place.of(lane, axis)],
                })
            };
            Tracks::collect(self.joints, frames, key, |a, b| a == b)
        })
    }

    /// The number of joints.
    #[inline]
    pub fn joints(&self) -> usize {
        self.joints
    }

    /// The number of frames, which is at least one.
    #[inline]
    pub fn count(&self) -> usize {
        self.frames
    }

    /// Frames a second.
    #[inline]
    pub fn rate(&self) -> f64 {
        self.rate
    }

    /// Prefetches `frame` and the next.
    #[inline(always)]
    pub(crate) fn prefetch(&self, frame: usize) {
        let (groups, floats) = (self.groups_per_frame, self.floats_per_frame);
        let first =
            self.groups.as_ptr().wrapping_add(self.group_places.len() - groups + frame * groups);
        (0..2 * groups).for_each(|line| prefetch(first.wrapping_add(line)));
        // The floats start anywhere in a line, so they may reach into one more.
        let first = self.floats.as_ptr().wrapping_add(frame * floats);
        (0..(2 * floats).div_ceil(BLOCK) + 1)
            .for_each(|line| prefetch(first.wrapping_add(line * BLOCK)));
    }

    /// The weight of each joint.
    #[inline(always)]
    pub fn mask(&self) -> &Mask {
        &self.mask
    }

    /// Replaces the mask, which must have a weight for each joint.
    pub fn set_mask(&mut self, mask: Mask) -> Result<(), Error> {
        check_length("mask", self.joints, mask.weights().len())?;
        self.mask = mask;
        Ok(())
    }

    /// Bytes on the heap.
    pub fn heap_bytes(&self) -> usize {
        size_of_val(self.mask.weights())
            + self.held.heap_bytes()
            + size_of_val(&*self.group_places)
            + size_of_val(&*self.groups)
            + size_of_val(&*self.part_places)
            + size_of_val(&*self.constants)
            + size_of_val(&*self.signatures)
            + size_of_val(&*self.floats)
    }
}
