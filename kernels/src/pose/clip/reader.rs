//! Reading one tile of a clip between two of its frames, a vector of joints at a time.
//!
//! Each `unsafe fn` needs `first` to be a joint of the tile and a multiple of the width, and `at` to
//! be the place of such a joint's rotation, translation or scale among the tile's floats.

use super::compact::Compact;
use super::frames::Frames;
use super::layout::KEY_ONE;
use super::summary::Part;
use super::tables::{GROUP, Group, Track};
use crate::pose::view::{PLANES, View, load_planes};
use crate::rule::Weight;
use crate::rule::rotation::{self, Quat};
use crate::simd::{Isa, Lanes, rarely};

/// A tile's joints: ready floats, or two frames of a clip that are mixed straight into the sums.
pub(crate) trait Term: Copy {
    unsafe fn rotations<L: Lanes<Float = f32>>(self, at: usize) -> Quat<L>;
    /// Translations or scales.
    unsafe fn part<L: Lanes<Float = f32>>(self, at: usize) -> [L; 3];
}

impl Term for View<'_> {
    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn rotations<L: Lanes<Float = f32>>(self, at: usize) -> Quat<L> {
        // SAFETY: the caller found that the pose has these planes.
        unsafe { self.planes(at) }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn part<L: Lanes<Float = f32>>(self, at: usize) -> [L; 3] {
        // SAFETY: the caller found that the pose has these planes.
        unsafe { self.planes(at) }
    }
}

/// Reads between two whole poses.
#[derive(Clone, Copy)]
pub(crate) struct PoseReader<'a> {
    from: &'a [f32],
    to: &'a [f32],
    share: f32,
    /// Whether `mixed` rotations are within 0.2% of unit length.
    pub is_nearly_unit: bool,
}

impl<'a> PoseReader<'a> {
    /// For the tile from joint `start`. Panics unless `frame` exists, and the next if it has a share.
    #[inline(always)]
    pub fn new(clip: &'a Frames, frame: u32, share: f32, start: usize) -> Self {
        let (frame, start) = (frame as usize, start * PLANES);
        let (from, to) = (clip.floats_of(frame), clip.floats_of(frame + usize::from(share > 0.0)));
        let is_nearly_unit = clip.is_nearly_unit(frame, share);
        Self { from: &from[start..], to: &to[start..], share, is_nearly_unit }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn both<L: Lanes<Float = f32>, const N: usize>(self, at: usize) -> [[L; N]; 2] {
        // SAFETY: `new` took both slices from poses of the clip's joints, in whole blocks.
        unsafe { [load_planes(self.from.as_ptr().add(at)), load_planes(self.to.as_ptr().add(at))] }
    }

    /// `(1 − share)·from + share·to`, for `N` planes.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub unsafe fn mixed<L: Lanes<Float = f32>, const N: usize>(self, at: usize) -> [L; N] {
        // SAFETY: the caller found that `at` is in the first of `N` planes of the tile.
        let [mut from, to] = unsafe { self.both::<L, N>(at) };
        let (remainder, share) = (L::splat((1.0 - self.share).into()), L::splat(self.share.into()));
        for plane in 0..N {
            from[plane] = remainder * from[plane] + share * to[plane];
        }
        from
    }

    /// Rotations, mixed the short way and normalised.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub unsafe fn normalised<L: Lanes<Float = f32>>(self, at: usize) -> Quat<L> {
        // SAFETY: the caller found that `at` is the place of the tile's rotations.
        let [from, to] = unsafe { self.both(at) };
        let weight = Weight::unmasked(L::splat(self.share.into()));
        if self.share > 0.0 { rotation::fade(from, to, weight, None) } else { from }
    }
}

impl Term for PoseReader<'_> {
    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn rotations<L: Lanes<Float = f32>>(self, at: usize) -> Quat<L> {
        // SAFETY: the caller found that `at` is the place of the tile's rotations.
        unsafe { if self.is_nearly_unit { self.mixed(at) } else { self.normalised(at) } }
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    unsafe fn part<L: Lanes<Float = f32>>(self, at: usize) -> [L; 3] {
        // SAFETY: the caller found that `at` is the place of one of the tile's parts.
        unsafe { if self.share > 0.0 { self.mixed(at) } else { self.both(at)[0] } }
    }
}

/// Reads between two rows of a compact clip. It holds the clip's pointers itself, since after each
/// store to a pose the compiler would have to read them from the clip again.
#[derive(Clone, Copy)]
pub(crate) struct CompactReader<'a> {
    clip: &'a Compact,
    start: usize,
    rows: [*const u8; 2],
    groups: &'a [Group],
    share: f32,
    /// The two rows' integer weights, negated so that a whole of 2¹⁵ fits.
    weights: [i16; 2],
    /// The tile's translations and scales that move, and its precise rotations.
    pub vectors: &'a [Track],
    pub precise: &'a [Track],
}

impl<'a> CompactReader<'a> {
    /// What stands for 1 in `mixed_keys`.
    pub const UNIT: f32 = KEY_ONE * i16::MIN as f32;

    /// For `joints` from joint `start`. Panics unless `frame` exists, and the next if it has a share.
    #[inline(always)]
    pub fn new(clip: &'a Compact, frame: u32, share: f32, start: usize, joints: usize) -> Self {
        let [mut vectors, mut precise, _] = clip.tracks();
        let mut groups = &*clip.groups;
        if rarely(joints < clip.joints()) {
            (vectors, precise) = (within(vectors, start, joints), within(precise, start, joints));
            groups = &groups[start / GROUP..];
        }
        // Adding 2²³ rounds to a whole number, which is then the float's low bits.
        let weight = (share * 32_768.0 + 8_388_608.0).to_bits() as i16;
        let weights = [i16::MIN.wrapping_add(weight), weight.wrapping_neg()];
        let rows = clip.rows_at(frame as usize, share);
        Self { clip, start, rows, groups, share, weights, vectors, precise }
    }

    /// The two rows' rotations mixed, but not normalised.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub unsafe fn mixed_keys<I: Isa>(&self, first: usize) -> Quat<I::F32> {
        let (group, lane) = (first / GROUP, if I::F32::WIDTH < GROUP { first % GROUP } else { 0 });
        // SAFETY: each joint has a group, whose windows lie within the rows that `rows_at` gave.
        unsafe {
            let low = self.groups.get_unchecked(group);
            let high =
                if I::F32::WIDTH > GROUP { self.groups.get(group + 1).unwrap_or(low) } else { low };
            let [z, w] =
                I::mix_keys(self.rows, [low.windows(0), high.windows(0)], lane, self.weights);
            let [x, y] =
                I::mix_keys(self.rows, [low.windows(1), high.windows(1)], lane, self.weights);
            [x, y, z, w]
        }
    }

    /// The three planes of one of the tile's parts. A joint with a track there has zeros.
    #[inline(always)]
    pub unsafe fn constants(&self, part: Part) -> *const f32 {
        // SAFETY: the tile's parts are the clip's, from those of joint `start`.
        unsafe { self.clip.constants(Part(Part::both(self.start)[0].0 + part.0)).0.as_ptr() }
    }

    /// Where the first number of one of this reader's tracks goes in the tile, and its numbers.
    #[inline(always)]
    pub unsafe fn numbers<I: Isa>(&self, track: &Track) -> (usize, [f32; 4]) {
        // SAFETY: the track is the clip's, and `rows_at` gave two of its rows.
        (track.at() - self.start * PLANES, unsafe { track.mix::<I>(self.rows, self.share) })
    }
}

/// The tracks of `joints` from joint `start`.
#[inline(never)]
fn within(tracks: &[Track], start: usize, joints: usize) -> &[Track] {
    let before = |joint| tracks.partition_point(|track| track.joint() < joint);
    &tracks[before(start)..before(start + joints)]
}
