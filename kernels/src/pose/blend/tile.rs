//! One tile of a blend: its working memory, the loops over its joints, and how it reads a layer.

use core::mem::MaybeUninit;
use core::ptr::NonNull;

use super::Blend;
use super::survey::Survey;
use crate::pose::clip::decode;
use crate::pose::layer::{Keys, Layer};
use crate::pose::view::{PLANES, View, ViewMut};
use crate::rule::rotation::Quat;
use crate::simd::entry::Entry;
use crate::simd::{BLOCK, Isa, Kernel, Lanes};

/// Joints in a tile, whose working memory stays in the first-level cache.
pub(super) const TILE: usize = 128;
pub(super) const TILE_PARTS: usize = 2 * TILE / BLOCK;

#[repr(C, align(64))]
struct Scratch {
    sums: [f32; PLANES * TILE],
    decoded: [f32; PLANES * TILE],
    totals: [f32; TILE],
    mask: [f32; TILE],
}

/// From 1 to `TILE` joints to blend, from joint `start` of the layers that `survey` has checked.
pub(super) struct Job<'a> {
    pub settings: Blend,
    pub survey: &'a Survey,
    pub layers: &'a [Layer<'a>],
    pub start: usize,
    /// A bit for each of the tile's parts to blend, and for each to copy from the rest pose.
    pub moved: u32,
    pub stale: u32,
    /// The tile's joints. In place, these are the output's too.
    pub rest: View<'a>,
}

impl Job<'_> {
    /// `out` has at least the tile's joints.
    #[inline(always)]
    pub fn run(&self, out: &mut ViewMut) {
        assert!(out.joints() >= self.rest.joints());
        if cfg!(blendlane_web) {
            // The web module offers no other settings, and their code would add a fifth to its size.
            Run::<false>(self, out).on_portable();
        } else if self.settings.signs_from_rest {
            self.settings.cpu.run(Run::<true>(self, out));
        } else {
            self.settings.cpu.run_shuffling(Run::<false>(self, out));
        }
    }
}

struct Run<'a, 'out, const SIGNS_FROM_REST: bool>(&'a Job<'a>, &'a mut ViewMut<'out>);

impl<const SIGNS_FROM_REST: bool> Kernel for Run<'_, '_, SIGNS_FROM_REST> {
    #[inline(always)]
    fn run<I: Isa>(self) {
        let (job, out) = (self.0, &mut self.1.reborrow());
        let mut scratch = MaybeUninit::<Scratch>::uninit();
        let (scratch, joints) = (NonNull::from(&mut scratch).cast(), job.rest.joints());
        let tile = Tile::<SIGNS_FROM_REST> { job, joints, moved: job.moved, scratch };
        // SAFETY: `blend_tiles` cut `rest` and `out` to this tile, and `Survey::new` matched every
        // layer to them.
        unsafe {
            tile.average::<I>(out);
            if job.stale != 0 {
                each_step!(Tile { moved: job.stale, ..tile }, I::F32, |step| {
                    each_part!(step, |at| {
                        out.store_planes::<I::F32, 3>(step.padded(), at, job.rest.planes(at))
                    });
                });
            }
            tile.on_top::<I::F32>(out);
        }
    }
}

/// A job under way. Each `unsafe fn` of it needs any `step`, `first` or `at` to be that of one of the
/// tile's vectors, any `layer` to be a live one of the job's, and `out` to be the job's.
#[derive(Clone, Copy)]
pub(super) struct Tile<'a, const SIGNS_FROM_REST: bool> {
    pub job: &'a Job<'a>,
    pub joints: usize,
    pub moved: u32,
    scratch: NonNull<Scratch>,
}

/// One vector of a tile's joints.
#[derive(Clone, Copy)]
pub(super) struct Step {
    /// Its first joint, within the tile.
    pub first: usize,
    /// Where that joint lies among the tile's floats.
    pub at: usize,
    /// Bit 0 says whether its translations are blended, and bit 1 its scales.
    pub parts: u32,
    /// Whether it is known to have both parts and no padding, so that neither needs a test. Only
    /// vectors of four look, since only there do those tests take a noticeable share of a step.
    pub is_whole: bool,
}

impl Step {
    /// Its first joint, if a store must look out for padding.
    #[inline(always)]
    pub fn padded(self) -> Option<usize> {
        if self.is_whole { None } else { Some(self.first) }
    }
}

/// Evaluates `$body` for each `$step` of `$tile`, with vectors of type `$lanes`.
macro_rules! each_step {
    ($tile:expr, $lanes:ty, |$step:ident| $body:expr) => {{
        use $crate::pose::blend::tile::Step;
        use $crate::pose::view::PLANES;
        use $crate::simd::BLOCK;
        let (end, width) = ($tile.joints, <$lanes>::WIDTH);
        let mut $step = Step { first: 0, at: 0, parts: $tile.moved, is_whole: false };
        loop {
            // A stretch of steps ends with its block, or before a vector with padding.
            let whole_end = (end - end % width).min(($step.first | (BLOCK - 1)) + 1);
            $step.is_whole = width == 4 && $step.parts & 3 == 3 && $step.first < whole_end;
            loop {
                $body;
                ($step.first, $step.at) = ($step.first + width, $step.at + width);
                if width != 4 || $step.first >= whole_end {
                    break;
                }
            }
            if $step.first >= end {
                break;
            }
            if width == BLOCK || $crate::simd::rarely($step.first % BLOCK == 0) {
                ($step.at, $step.parts) = ($step.at + BLOCK * (PLANES - 1), $step.parts >> 2);
            }
        }
    }};
}

/// Evaluates `$body` for the step's translations and then its scales, if they are blended. `$at` is
/// where they lie among the tile's floats.
macro_rules! each_part {
    ($step:ident, |$at:ident $(, $is_scale:ident)?| $body:block) => {
        if $step.is_whole {
            let $step = $crate::pose::blend::tile::Step { parts: 3, is_whole: true, ..$step };
            each_part!(@tested $step, |$at $(, $is_scale)?| $body)
        } else {
            each_part!(@tested $step, |$at $(, $is_scale)?| $body)
        }
    };
    (@tested $step:ident, |$at:ident $(, $is_scale:ident)?| $body:block) => {{
        if $step.parts & 1 != 0 {
            let $at = $step.at;
            $(let $is_scale = false;)?
            $body
        }
        if $step.parts & 2 != 0 {
            let $at = $step.at + $crate::pose::view::SCALES;
            $(let $is_scale = true;)?
            $body
        }
    }};
}
pub(super) use {each_part, each_step};

impl<'a, const SIGNS_FROM_REST: bool> Tile<'a, SIGNS_FROM_REST> {
    /// `N` planes of the sums, which have been stored.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub unsafe fn sums<L: Lanes<Float = f32>, const N: usize>(self, at: usize) -> [L; N] {
        let mut planes = [L::zero(); N];
        for plane in 0..N {
            // SAFETY: the sums are a pose at the start of the scratch, aligned for any vector. Saying
            // so lets SSE2 add straight from memory.
            planes[plane] =
                unsafe { self.scratch.cast::<f32>().add(at + plane * BLOCK).cast().read() };
        }
        planes
    }

    #[cfg_attr(not(unoptimised), inline(always))]
    pub unsafe fn set_sums<L: Lanes<Float = f32>, const N: usize>(self, at: usize, planes: [L; N]) {
        // SAFETY: the sums have room for a whole tile.
        unsafe { self.sums_as_pose().overwrite(at, planes) }
    }

    #[inline(always)]
    pub unsafe fn sums_as_pose(self) -> ViewMut<'a> {
        // SAFETY: the sums are the first field of the scratch, and have room for a whole tile.
        unsafe { ViewMut::unwritten(self.scratch.cast(), TILE) }
    }

    /// The total weights of the vector of joints from `first`.
    #[inline(always)]
    pub unsafe fn totals<L: Lanes<Float = f32>>(self, first: usize) -> *mut L {
        // SAFETY: there is a total for each joint of a tile, and they are aligned for any vector.
        unsafe { (&raw mut (*self.scratch.as_ptr()).totals).cast::<f32>().add(first).cast() }
    }

    /// The tile's joints of a layer. A clip's rotations and moved parts are decoded into the
    /// scratch, where they stay until the next clip is read.
    #[inline(always)]
    pub unsafe fn read(self, layer: &Layer<'a>) -> View<'a> {
        let Job { settings, start, .. } = *self.job;
        // SAFETY: `Survey::new` found that the source has the tile's joints, and the scratch has
        // room for them.
        unsafe {
            if let Keys::Pose(pose) = layer.source.0 {
                return pose.tile(start, TILE);
            }
            let floats = NonNull::new_unchecked(&raw mut (*self.scratch.as_ptr()).decoded);
            let mut decoded = ViewMut::unwritten(floats.cast(), self.joints);
            decode(settings.cpu, layer, start, self.moved, decoded.reborrow());
            decoded.aliased()
        }
    }

    /// The tile's part of a layer's mask times its clip's, if there is either. It lasts until the
    /// next call.
    #[inline(always)]
    pub unsafe fn mask(self, layer: &Layer<'a>) -> Option<&'a [f32]> {
        let joints = self.job.start..self.job.start + self.joints;
        match (layer.mask, layer.source.mask()) {
            (Some(given), Some(own)) => {
                // SAFETY: the scratch has a weight for each joint of a tile, and no earlier mask is
                // still in use.
                let product = unsafe {
                    let product = (&raw mut (*self.scratch.as_ptr()).mask).cast();
                    core::slice::from_raw_parts_mut(product, joints.len())
                };
                Some(multiplied(&given[joints.clone()], &own[joints], product))
            }
            (Some(mask), None) | (None, Some(mask)) => Some(&mask[joints]),
            (None, None) => None,
        }
    }

    /// The rest rotations, if signs come from them.
    #[cfg_attr(not(unoptimised), inline(always))]
    pub unsafe fn side<L: Lanes<Float = f32>>(self, at: usize) -> Option<Quat<L>> {
        // SAFETY: the rest pose has every vector of the tile.
        if SIGNS_FROM_REST { Some(unsafe { self.job.rest.planes(at) }) } else { None }
    }
}

/// Two negative weights must not make a positive one.
#[inline(never)]
fn multiplied<'a>(a: &[f32], b: &[f32], product: &'a mut [MaybeUninit<f32>]) -> &'a [f32] {
    assert!(a.len() == product.len() && b.len() == product.len());
    for joint in 0..product.len() {
        product[joint].write(if b[joint] > 0.0 { a[joint] * b[joint] } else { 0.0 });
    }
    // SAFETY: the loop wrote every weight.
    unsafe { core::slice::from_raw_parts(product.as_ptr().cast(), product.len()) }
}
