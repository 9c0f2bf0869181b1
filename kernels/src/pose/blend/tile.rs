//! One tile of a blend: its working memory, the loop over its joints, and how it reads a layer.

use core::mem::MaybeUninit;
use core::ptr::NonNull;

use super::Blend;
use super::survey::Survey;
use crate::pose::clip::{Length, decode};
use crate::pose::layer::{Keys, Layer};
use crate::pose::view::{PLANES, ROTATIONS, View, ViewMut};
use crate::rule::rotation::Quat;
use crate::rule::weight::Weight;
use crate::simd::{BLOCK, Isa, Kernel, Lanes};

/// Joints in a tile, whose working memory stays in the first-level cache.
pub(super) const TILE: usize = 128;
pub(super) const TILE_PARTS: usize = 2 * TILE / BLOCK;

#[repr(C, align(64))]
struct Scratch {
    sums: [f32; PLANES * TILE],
    /// A sweep reads at most two layers.
    decoded: [[f32; PLANES * TILE]; 2],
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
    pub out: ViewMut<'a>,
}

impl Job<'_> {
    #[inline(always)]
    pub fn run(mut self) {
        if self.settings.signs_from_rest {
            self.settings.cpu.run(Run::<true>(&mut self));
        } else {
            self.settings.cpu.run(Run::<false>(&mut self));
        }
    }
}

struct Run<'j, 'a, const SIGNS_FROM_REST: bool>(&'j mut Job<'a>);

impl<const SIGNS_FROM_REST: bool> Kernel for Run<'_, '_, SIGNS_FROM_REST> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        let Job { settings, survey, layers, start, moved, stale, rest, ref mut out } = *self.0;
        let mut scratch = MaybeUninit::<Scratch>::uninit();
        let scratch = NonNull::from(&mut scratch).cast();
        let tile =
            Tile::<SIGNS_FROM_REST> { settings, survey, layers, start, moved, rest, scratch };
        let out = &mut out.reborrow();
        // SAFETY: `blend_tiles` cut `rest` and `out` to this tile, and `Survey::new` matched every
        // layer to them. The average comes before what goes on top of it.
        unsafe {
            tile.average::<I::F32>(out);
            if stale != 0 {
                sweep!(Tile { moved: stale, ..tile }, I::F32, |step| {
                    each_part!(step, |at| {
                        out.store_planes::<I::F32, 3>(step.first, at, rest.planes(at));
                    });
                });
            }
            tile.on_top::<I::F32>(out);
        }
    }
}

/// A job under way. Each `unsafe fn` of it needs any `step` to come from `sweep`, any `layer` to be
/// a live one of `layers`, and `out` to be the job's.
#[derive(Clone, Copy)]
pub(super) struct Tile<'a, const SIGNS_FROM_REST: bool> {
    pub settings: Blend,
    pub survey: &'a Survey,
    pub layers: &'a [Layer<'a>],
    start: usize,
    pub moved: u32,
    pub rest: View<'a>,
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
}

/// Evaluates `$body` for each `$step` of `$tile`, with vectors of type `$lanes`.
macro_rules! sweep {
    ($tile:expr, $lanes:ty, |$step:ident| $body:expr) => {{
        use $crate::pose::view::PLANES;
        use $crate::simd::BLOCK;
        let (end, width) = ($tile.rest.joints(), <$lanes>::WIDTH);
        let mut $step = $crate::pose::blend::tile::Step { first: 0, at: 0, parts: $tile.moved };
        while $step.first < end {
            let block_end = end.min($step.first + BLOCK);
            loop {
                $body;
                ($step.first, $step.at) = ($step.first + width, $step.at + width);
                if width == BLOCK || $step.first >= block_end {
                    break;
                }
            }
            ($step.at, $step.parts) = ($step.at + BLOCK * (PLANES - 1), $step.parts >> 2);
        }
    }};
}

/// Evaluates `$body` for the step's translations and then its scales, if they are blended. `$at` is
/// where they lie among the tile's floats.
macro_rules! each_part {
    ($step:expr, |$at:ident $(, $is_scale:ident)?| $body:block) => {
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
    };
}
pub(super) use {each_part, sweep};

impl<'a, const SIGNS_FROM_REST: bool> Tile<'a, SIGNS_FROM_REST> {
    /// The sums of the average. A sweep stores each plane before another reads it.
    #[inline(always)]
    pub unsafe fn sums(self) -> ViewMut<'a> {
        // SAFETY: the sums are the first field of the scratch, and have room for a whole tile.
        unsafe { ViewMut::unwritten(self.scratch.cast(), TILE) }
    }

    /// The total weights of the step's joints.
    #[inline(always)]
    pub unsafe fn totals(self, step: Step) -> *mut f32 {
        // SAFETY: `sweep` gives only vectors within a tile.
        unsafe { (&raw mut (*self.scratch.as_ptr()).totals).cast::<f32>().add(step.first) }
    }

    /// The tile's joints of a layer. A clip's are decoded into `buffer`, which is 0 or 1, where they
    /// stay until its next use. Only the rotations and the moved parts are there.
    #[inline(always)]
    pub unsafe fn read(self, layer: &Layer<'a>, buffer: usize, length: Length) -> View<'a> {
        // SAFETY: `Survey::new` found that the source has the tile's joints, and each buffer has
        // room for them.
        unsafe {
            if let Keys::Pose(pose) = layer.source.0 {
                return pose.tile(self.start, TILE);
            }
            let floats = NonNull::new_unchecked(&raw mut (*self.scratch.as_ptr()).decoded[buffer]);
            let mut decoded = ViewMut::unwritten(floats.cast(), self.rest.joints());
            decode(self.settings.cpu, layer, self.start, self.moved, length, decoded.reborrow());
            decoded.aliased()
        }
    }

    /// The tile's part of a layer's mask times its clip's, if there is either. It lasts until the
    /// next call.
    #[inline(always)]
    pub unsafe fn mask(self, layer: &Layer<'a>) -> Option<&'a [f32]> {
        let joints = self.start..self.start + self.rest.joints();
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
    pub unsafe fn side<L: Lanes<Float = f32>>(self, step: Step) -> Option<Quat<L>> {
        // SAFETY: the rest pose has the joints of every step.
        if SIGNS_FROM_REST { Some(unsafe { self.rest.planes(step.at + ROTATIONS) }) } else { None }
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

/// One weight for every joint.
#[inline(always)]
pub(super) fn unmasked<L: Lanes>(weight: f32) -> Weight<L, true> {
    Weight { value: L::splat(weight.into()), live: L::all() }
}

/// `sums + weight·values`. A dead lane adds `−0.0 · 0.0`, which changes no bit. So it does not
/// matter that back ends of different widths skip different lanes.
#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn add_weighted<L: Lanes, const N: usize, const ALL: bool>(
    mut sums: [L; N],
    values: [L; N],
    weight: Weight<L, ALL>,
) -> [L; N] {
    let factor = if ALL { weight.value } else { weight.keep(weight.value.negated()).negated() };
    for plane in 0..N {
        sums[plane] = sums[plane] + factor * weight.keep(values[plane]);
    }
    sums
}

#[cfg_attr(not(unoptimised), inline(always))]
pub(super) fn scaled<L: Lanes>([x, y, z]: [L; 3], factor: L) -> [L; 3] {
    [factor * x, factor * y, factor * z]
}
