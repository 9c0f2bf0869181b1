//! Reading a clip between two of its frames, a vector of joints at a time.

use super::compact::{Compact, Constants, GROUP, Group, GroupPlace, KEY_ONE, PartPlace};
use super::frames::Frames;
use super::summary::{Part, is_nearly_unit};
use crate::pose::view::load_planes;
use crate::rule::rotation::{self, Quat};
use crate::rule::weight::Weight;
use crate::simd::{Isa, Lanes, low_bits};

/// `(1 − share)·from + share·to`.
#[cfg_attr(not(unoptimised), inline(always))]
fn mix<L: Lanes, const N: usize>(mut from: [L; N], to: [L; N], share: f32) -> [L; N] {
    let (remainder, share) = (L::splat((1.0 - share).into()), L::splat(share.into()));
    for plane in 0..N {
        from[plane] = remainder * from[plane] + share * to[plane];
    }
    from
}

/// A pose that is worked out as it is read.
///
/// Each `unsafe fn` needs `vector` to start at one of the clip's joints. `decode` and `sample`
/// ensure that by checking the clip's number of joints.
pub(crate) trait Reader: Copy {
    /// The length of a unit quaternion in `mixed_rotations`.
    const UNIT: f32;

    /// Whether `mixed_rotations` are within 0.2% of `UNIT` in length.
    fn is_nearly_unit(self) -> bool;
    /// The two frames' rotations mixed, but not normalised.
    unsafe fn mixed_rotations<I: Isa>(self, vector: Vector) -> Quat<I::F32>;
    /// The same at unit length.
    unsafe fn rotations<I: Isa>(self, vector: Vector) -> Quat<I::F32>;
    /// The translations or scales of `part`.
    unsafe fn part<I: Isa>(self, part: Part, vector: Vector) -> [I::F32; 3];
}

/// The rotations, translations or scales of one vector of joints.
#[derive(Clone, Copy)]
pub(crate) struct Vector {
    /// The first joint, which is a multiple of the width.
    pub first: usize,
    /// The place of that joint within its block.
    pub lane: usize,
    /// Where the first plane of these values lies among a pose's floats.
    pub at: usize,
}

/// Reads between two whole poses with the same joints.
#[derive(Clone, Copy)]
pub(crate) struct PoseReader<'a> {
    from: &'a [f32],
    to: &'a [f32],
    share: f32,
    turn: f32,
}

impl<'a> PoseReader<'a> {
    /// Panics unless `frame` exists, and the next too if it has a share.
    #[inline(always)]
    pub fn new(clip: &'a Frames, frame: usize, share: f32) -> Self {
        let (from, to) = (clip.floats_of(frame), clip.floats_of(frame + usize::from(share > 0.0)));
        Self { from, to, share, turn: clip.turn(frame) }
    }

    /// # Safety
    /// `vector` starts at one of the clip's joints, and has `N` planes.
    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn both<L: Lanes<Float = f32>, const N: usize>(self, vector: Vector) -> [[L; N]; 2] {
        // SAFETY: `new` took both slices from poses of the clip's joints, in whole blocks.
        unsafe {
            [
                load_planes(self.from.as_ptr().add(vector.at)),
                load_planes(self.to.as_ptr().add(vector.at)),
            ]
        }
    }
}

impl Reader for PoseReader<'_> {
    const UNIT: f32 = 1.0;

    #[inline(always)]
    fn is_nearly_unit(self) -> bool {
        self.share > 0.0 && is_nearly_unit(self.share, self.turn)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn mixed_rotations<I: Isa>(self, vector: Vector) -> Quat<I::F32> {
        // SAFETY: `decode` or `sample` checked the clip's joints, and rotations have four planes.
        let [from, to] = unsafe { self.both(vector) };
        mix(from, to, self.share)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn rotations<I: Isa>(self, vector: Vector) -> Quat<I::F32> {
        // SAFETY: `decode` or `sample` checked the clip's joints, and rotations have four planes.
        let [from, to] = unsafe { self.both(vector) };
        let weight =
            Weight::<I::F32, true> { value: Lanes::splat(self.share.into()), live: I::F32::all() };
        if self.share > 0.0 { rotation::fade(from, to, weight, None) } else { from }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn part<I: Isa>(self, _part: Part, vector: Vector) -> [I::F32; 3] {
        // SAFETY: `decode` or `sample` checked the clip's joints, and a part has three planes.
        let [from, to] = unsafe { self.both(vector) };
        if self.share > 0.0 { mix(from, to, self.share) } else { from }
    }
}

/// The sum of the two frames' integer weights.
const WHOLE_SHARE: i16 = 1 << 14;

/// Reads between two frames of a compact clip. It holds the clip's pointers itself, since after
/// each store to a pose the compiler would have to read them from the clip again.
#[derive(Clone, Copy)]
pub(crate) struct CompactReader<'a> {
    group_places: &'a [GroupPlace],
    groups: &'a [Group],
    /// Each frame's distance in bytes from the first frame's groups.
    group_offsets: [usize; 2],
    part_places: &'a [PartPlace],
    constants: &'a [Constants],
    /// The start of each frame's floats. A whole vector can be read from any of those floats.
    floats: [*const f32; 2],
    share: f32,
    turn: f32,
    /// The two frames' integer weights.
    weights: [i16; 2],
}

impl<'a> CompactReader<'a> {
    /// Panics unless `frame` exists, and the next too if it has a share.
    #[inline(always)]
    pub fn new(clip: &'a Compact, frame: u32, share: f32) -> Self {
        let next = u64::from(frame) + u64::from(share > 0.0);
        assert!(next < clip.count() as u64);
        let (frame, next) = (frame as usize, next as usize);
        // Adding 2²³ rounds to a whole number, which is then the float's low bits.
        let weight = (share * f32::from(WHOLE_SHARE) + 8_388_608.0).to_bits() as i16;
        let (group_bytes, floats) =
            (clip.groups_per_frame * size_of::<Group>(), clip.floats.as_ptr());
        Self {
            group_places: &clip.group_places,
            groups: &clip.groups,
            group_offsets: [frame * group_bytes, next * group_bytes],
            part_places: &clip.part_places,
            constants: &clip.constants,
            floats: [
                floats.wrapping_add(frame * clip.floats_per_frame),
                floats.wrapping_add(next * clip.floats_per_frame),
            ],
            share,
            // If frames have no floats, this is one of the zeros that follow them.
            turn: clip.floats[frame * clip.floats_per_frame],
            weights: [WHOLE_SHARE.wrapping_sub(weight), weight],
        }
    }

    /// Pointers to one joint's `x` key in the two frames.
    /// # Safety
    /// `group` lies in one of the clip's blocks.
    #[inline(always)]
    unsafe fn keys(self, group: usize, lane: usize) -> [*const i16; 2] {
        // SAFETY: `Compact::new` gave each group of each block a place, which lies within `groups`
        // for every frame, and `new` above checked the frames.
        unsafe {
            let GroupPlace { start, turns } = *self.group_places.get_unchecked(group);
            let first = self.groups.as_ptr().byte_add(start as usize).cast::<i16>();
            let (first, [from, to]) =
                (first.add(Group::place(lane % GROUP, 0)), self.group_offsets);
            [first.byte_add(from & turns as usize), first.byte_add(to & turns as usize)]
        }
    }
}

impl Reader for CompactReader<'_> {
    const UNIT: f32 = KEY_ONE * WHOLE_SHARE as f32;

    #[inline(always)]
    fn is_nearly_unit(self) -> bool {
        is_nearly_unit(self.share, self.turn)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn mixed_rotations<I: Isa>(self, vector: Vector) -> Quat<I::F32> {
        // SAFETY: a vector that starts at a joint stays within its block, and each pointer is to a
        // group's `x` for a multiple of the width, as `mix_keys` requires.
        unsafe {
            let low = self.keys(vector.first / GROUP, vector.lane);
            let high =
                if I::F32::WIDTH > GROUP { self.keys(vector.first / GROUP + 1, 0) } else { low };
            let [x, y] = I::mix_keys([low, high], 0, self.weights);
            let [z, w] = I::mix_keys([low, high], Group::place(0, 2), self.weights);
            [x, y, z, w]
        }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn rotations<I: Isa>(self, vector: Vector) -> Quat<I::F32> {
        // SAFETY: `decode` or `sample` matched the clip to the joints that `vector` is from.
        rotation::normalised(unsafe { self.mixed_rotations::<I>(vector) }).0
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn part<I: Isa>(self, part: Part, Vector { lane, .. }: Vector) -> [I::F32; 3] {
        // SAFETY: `Compact::new` gave each part a place and constants, and put a block of floats
        // after the last frame's. `new` above checked the frames.
        unsafe {
            let place = *self.part_places.get_unchecked(part.0);
            let values = load_planes(self.constants.get_unchecked(part.0).0.as_ptr().add(lane));
            let moving = u32::from(place.moving) >> lane & low_bits(I::F32::WIDTH);
            if moving == 0 {
                return values;
            }
            let start = if lane == 0 { place.of(0, 0) } else { place.of(lane, 0) };
            let [mut from, mut to] = [[I::F32::zero(); 3]; 2];
            for axis in 0..3 {
                let at = start + axis * usize::from(place.count);
                (from[axis], to[axis]) =
                    (Lanes::load(self.floats[0].add(at)), Lanes::load(self.floats[1].add(at)));
            }
            let mut mixed = mix(from, to, self.share);
            // A lone root, or a run from the first lane, is already in place.
            if moving & (moving + 1) != 0 {
                mixed = [mixed[0].spread(moving), mixed[1].spread(moving), mixed[2].spread(moving)];
            }
            rotation::select(I::F32::mask(moving), mixed, values)
        }
    }
}
