//! Reading a clip between two of its frames, a vector of joints at a time.

use super::compact::{Compact, GROUP, Group, GroupPlace, KEY_ONE};
use super::summary::{Part, ROTATIONS, is_nearly_unit};
use super::view::{View, offset};
use crate::rule::rotation::{self, Quat};
use crate::rule::weight::Weight;
use crate::simd::{BLOCK, Isa, Lanes, low_bits, prefetch_all};

/// Reads `N` planes, a block apart.
/// # Safety
/// A vector is readable in each.
#[cfg_attr(not(unoptimised), inline(always))]
pub(super) unsafe fn load_planes<L: Lanes<Float = f32>, const N: usize>(
    from: *const f32,
) -> [L; N] {
    let mut planes = [L::zero(); N];
    for plane in 0..N {
        // SAFETY: this is one of the `N` vectors that the function requires.
        planes[plane] = unsafe { L::load(from.add(plane * BLOCK)) };
    }
    planes
}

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
/// Each `unsafe fn` needs a vector of the clip's joints: `first`, or `lane` of `part`, is one of
/// them and a multiple of the width.
pub(super) trait Reader: Copy {
    /// The length of a unit quaternion in `mixed_rotations`.
    const UNIT: f32;

    /// Whether `mixed_rotations` can stand for `rotations` in an average.
    fn is_nearly_unit(self) -> bool;
    /// The two frames' rotations mixed, but not normalised.
    unsafe fn mixed_rotations<I: Isa>(self, first: usize) -> Quat<I::F32>;
    unsafe fn rotations<I: Isa>(self, first: usize) -> Quat<I::F32>;
    /// Translations or scales.
    unsafe fn part<I: Isa>(self, part: Part, lane: usize) -> [I::F32; 3];
}

/// Reads between two whole poses.
#[derive(Clone, Copy)]
pub(super) struct PoseReader<'a> {
    from: View<'a>,
    to: View<'a>,
    share: f32,
    bend: f32,
}

impl<'a> PoseReader<'a> {
    #[inline(always)]
    pub fn between(from: View<'a>, to: View<'a>, share: f32, bend: f32) -> Self {
        assert!(from.joints() == to.joints());
        Self { from, to, share, bend }
    }

    #[inline(always)]
    pub fn of(pose: View<'a>) -> Self {
        Self::between(pose, pose, 0.0, 0.0)
    }

    /// Prefetches the rotations, and the parts that are `wanted`.
    #[inline(always)]
    pub fn prefetch(self, wanted: impl Fn(usize) -> bool) {
        for floats in [self.from.floats(), self.to.floats()] {
            for part in (0..Part::count(self.from.joints())).map(Part) {
                if wanted(part.0) {
                    prefetch_all(&floats[part.offset()..][..Part::FLOATS]);
                }
                if !part.is_scale() {
                    prefetch_all(&floats[part.offset() + ROTATIONS..][..4 * BLOCK]);
                }
            }
        }
    }

    /// # Safety
    /// `at` is in the first of `N` planes of one block, at a multiple of the width.
    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn mixed<L: Lanes<Float = f32>, const N: usize>(self, at: usize) -> [L; N] {
        // SAFETY: a `View` holds whole blocks, and `between` found that both have as many.
        unsafe {
            let from = load_planes(self.from.floats().as_ptr().add(at));
            if self.share > 0.0 {
                mix(from, load_planes(self.to.floats().as_ptr().add(at)), self.share)
            } else {
                from
            }
        }
    }
}

impl Reader for PoseReader<'_> {
    const UNIT: f32 = 1.0;

    #[inline(always)]
    fn is_nearly_unit(self) -> bool {
        self.share == 0.0 || is_nearly_unit(self.share, self.bend)
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn mixed_rotations<I: Isa>(self, first: usize) -> Quat<I::F32> {
        // SAFETY: `first` is a joint, so these are the rotation planes of its block.
        unsafe { self.mixed(offset(first) + ROTATIONS) }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn rotations<I: Isa>(self, first: usize) -> Quat<I::F32> {
        // SAFETY: `first` is a joint of both poses, which `between` matched.
        let (from, to) = unsafe { (self.from.load(first).rotation, self.to.load(first).rotation) };
        let weight =
            Weight::<I::F32, true> { value: Lanes::splat(self.share.into()), live: I::F32::all() };
        if self.share > 0.0 { rotation::fade(from, to, weight, None) } else { from }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn part<I: Isa>(self, part: Part, lane: usize) -> [I::F32; 3] {
        // SAFETY: `lane` of `part` is a joint, so the part's three planes exist.
        unsafe { self.mixed(part.offset() + lane) }
    }
}

/// The sum of the two frames' integer weights.
const WHOLE_SHARE: i16 = 1 << 14;

/// Reads between two frames of a compact clip.
#[derive(Clone, Copy)]
pub(super) struct CompactReader<'a> {
    clip: &'a Compact,
    /// Two of the clip's frames.
    frames: [usize; 2],
    share: f32,
    /// The two frames' integer weights.
    weights: [i16; 2],
}

impl<'a> CompactReader<'a> {
    /// Panics unless `frame` exists, and the next too if it has a share.
    #[inline(always)]
    pub fn new(clip: &'a Compact, frame: usize, share: f32) -> Self {
        let next = frame.saturating_add(usize::from(share > 0.0));
        assert!(next < clip.count());
        // Adding 2²³ rounds to a whole number, which is then the float's low bits.
        let weight = (share * f32::from(WHOLE_SHARE) + 8_388_608.0).to_bits() as i16;
        Self {
            clip,
            frames: [frame, next],
            share,
            weights: [WHOLE_SHARE.wrapping_sub(weight), weight],
        }
    }

    /// Prefetches what the two frames do not share with others.
    #[inline(always)]
    pub fn prefetch(self) {
        let (clip, [frame, next]) = (self.clip, self.frames);
        let (groups, floats) = (clip.groups_per_frame, clip.floats_per_frame);
        let turning = &clip.groups[clip.group_places.len() - groups..];
        prefetch_all(&turning[frame * groups..(next + 1) * groups]);
        // The floats start anywhere in a line, so they may reach into one more.
        prefetch_all(&clip.floats[frame * floats..(next + 1) * floats + BLOCK - 1]);
    }

    /// The `x` of `joint` in each frame.
    /// # Safety
    /// `joint` lies in one of the clip's blocks.
    #[inline(always)]
    unsafe fn keys(self, joint: usize) -> [*const i16; 2] {
        let clip = self.clip;
        // SAFETY: `Compact::new` gave each group of each block a place, which lies within `groups`
        // for every frame, and `new` above checked the frames.
        unsafe {
            let GroupPlace { index, turns } = *clip.group_places.get_unchecked(joint / GROUP);
            let first = clip.groups.as_ptr().add(index as usize).cast::<i16>();
            let first = first.add(Group::place(joint % GROUP, 0));
            let size = clip.groups_per_frame * size_of::<Group>();
            let [from, to] = self.frames;
            [
                first.byte_add((from * size) & turns as usize),
                first.byte_add((to * size) & turns as usize),
            ]
        }
    }
}

impl Reader for CompactReader<'_> {
    const UNIT: f32 = KEY_ONE * WHOLE_SHARE as f32;

    #[inline(always)]
    fn is_nearly_unit(self) -> bool {
        is_nearly_unit(self.share, self.clip.floats[self.frames[0] * self.clip.floats_per_frame])
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn mixed_rotations<I: Isa>(self, first: usize) -> Quat<I::F32> {
        // SAFETY: a vector that starts at a joint stays within its block, and each pointer is to a
        // group's `x` for a multiple of the width, as `mix_keys` requires.
        unsafe {
            let low = self.keys(first);
            let high = if I::F32::WIDTH > GROUP { self.keys(first + GROUP) } else { low };
            let [x, y] = I::mix_keys([low, high], 0, self.weights);
            let [z, w] = I::mix_keys([low, high], Group::place(0, 2), self.weights);
            [x, y, z, w]
        }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn rotations<I: Isa>(self, first: usize) -> Quat<I::F32> {
        // SAFETY: both methods need the same vector of joints.
        rotation::normalised(unsafe { self.mixed_rotations::<I>(first) }).0
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn part<I: Isa>(self, part: Part, lane: usize) -> [I::F32; 3] {
        let clip = self.clip;
        // SAFETY: `Compact::new` gave each part a place and constants, and put a block of floats
        // after the last frame's. `new` above checked the frames.
        unsafe {
            let place = *clip.part_places.get_unchecked(part.0);
            let mut values: [I::F32; 3] =
                load_planes(clip.constants.get_unchecked(part.0).0.as_ptr().add(lane));
            let moving = u32::from(place.moving) >> lane & low_bits(I::F32::WIDTH);
            if moving == 0 {
                return values;
            }
            let start = if lane == 0 { place.of(0, 0) } else { place.of(lane, 0) };
            let [from, to] = self.frames;
            let from = clip.floats.as_ptr().add(from * clip.floats_per_frame + start);
            let to = clip.floats.as_ptr().add(to * clip.floats_per_frame + start);
            for axis in 0..3 {
                let at = axis * usize::from(place.count);
                let [mut mixed] =
                    mix([I::F32::load(from.add(at))], [I::F32::load(to.add(at))], self.share);
                // A lone root, or a run from the first lane, is already in place.
                if moving & (moving + 1) != 0 {
                    mixed = mixed.spread(moving);
                }
                values[axis] = Lanes::select(I::F32::mask(moving), mixed, values[axis]);
            }
            values
        }
    }
}
