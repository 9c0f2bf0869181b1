//! Blending layers of poses. Each layer is read once.
//!
//! A rotation's sign waits for the sum before it, so folding all layers into one vector of joints
//! is one long chain that leaves the CPU idle. Instead a tile of sums stays in the first-level
//! cache, and layers sweep it, two at a time where they can: each step of a sweep is independent.

use core::mem::MaybeUninit;
use core::ops::Range;

use super::layer::{Layer, joint_weights};
use super::view::{View, ViewMut};
use crate::checked::Threshold;
use crate::dispatch::Cpu;
use crate::error::{Fault, check_length};
use crate::rule::Mode;
use crate::rule::joint::{Average, Joint};
use crate::rule::rotation::{self, Quat};
use crate::rule::weight::Weight;
use crate::simd::{Isa, Kernel, Lanes, rarely};

/// Vectors of joints in a tile.
const TILE: usize = 16;

/// How to blend.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Blend {
    /// The back end.
    pub cpu: Cpu,
    /// The threshold.
    pub threshold: Threshold,
    /// Whether each rotation's sign comes from the rest pose, not from the running sum.
    pub signs_from_rest: bool,
}

/// Blends `layers` over `rest`, or over what `out` holds.
pub fn blend(
    settings: Blend,
    rest: Option<View>,
    layers: &[Layer],
    out: ViewMut,
) -> Result<(), Fault> {
    let joints = rest.map_or(out.joints(), View::joints);
    check_length("out", joints, out.joints())?;
    let (mut plain, mut plain_total, mut modes) = (0, 0.0, 0);
    for (index, layer) in layers.iter().enumerate() {
        let mask_length = layer.mask.map_or(joints, <[f32]>::len);
        if layer.pose.joints() != joints || mask_length != joints {
            let (part, actual) = if mask_length == joints {
                ("pose", layer.pose.joints())
            } else {
                ("mask", mask_length)
            };
            return Err(Fault::LayerLength { layer: index, part, expected: joints, actual });
        }
        if !layer.acts_as(layer.mode) {
            continue;
        }
        if plain == index && layer.mode == Mode::Absolute && layer.mask.is_none() {
            plain += 1;
            plain_total += layer.weight;
        } else {
            modes |= 1 << layer.mode as u8;
        }
    }
    let (plain, others) = layers.split_at(plain);
    let pass =
        Pass { rest, plain, plain_total, others, modes, threshold: settings.threshold.get(), out };
    if settings.signs_from_rest {
        settings.cpu.run(Run::<true>(pass));
    } else {
        settings.cpu.run(Run::<false>(pass));
    }
    Ok(())
}

/// Poses and masks that `blend` has matched to the output.
struct Pass<'a> {
    rest: Option<View<'a>>,
    /// The leading layers that are absolute, live and unmasked, and their total weight.
    plain: &'a [Layer<'a>],
    plain_total: f32,
    others: &'a [Layer<'a>],
    /// A bit for each mode that one of the others acts as.
    modes: u8,
    threshold: f32,
    out: ViewMut<'a>,
}

impl Pass<'_> {
    #[inline(always)]
    fn has(&self, mode: Mode) -> bool {
        self.modes & 1 << mode as u8 != 0
    }

    #[inline(always)]
    fn rest(&self) -> View<'_> {
        self.rest.unwrap_or(self.out.view())
    }
}

/// Evaluates `$body` for each vector of `$tile`, with `$first` its first joint and `$slot` a
/// pointer to its sums.
macro_rules! sweep {
    ($tile:expr, |$first:ident, $slot:pat_param| $body:expr) => {{
        let (mut $first, mut slot) = ($tile.joints.start, $tile.sums);
        while $first < $tile.joints.end {
            let $slot = slot;
            $body;
            ($first, slot) = ($first + L::WIDTH, slot.add(1));
        }
    }};
}

/// Sweeps `$tile` with each layer that acts as `$mode`, skipping vectors that its mask hides. An
/// unmasked layer gets a copy of `$body` with no masking.
macro_rules! sweep_layers {
    ($pass:expr, $mode:expr, $tile:expr, |$layer:ident, $weight:ident, $first:ident, $slot:pat_param| $body:expr) => {
        if $pass.has($mode) {
            for &$layer in $pass.others {
                if !$layer.acts_as($mode) {
                    continue;
                }
                if let Some(mask) = $layer.mask {
                    sweep!($tile, |$first, $slot| {
                        let $weight = joint_weights::<L>($mode, $layer.weight, mask, $first);
                        if L::any($weight.live) {
                            $body;
                        }
                    });
                } else {
                    let $weight = $layer.unmasked::<L>(1.0);
                    sweep!($tile, |$first, $slot| $body);
                }
            }
        }
    };
}

/// Some joints, and room for the sums of each vector of them.
struct Tile<L> {
    joints: Range<usize>,
    sums: *mut Average<L>,
}

/// Every `unsafe fn` here needs a tile whose joints exist, start at a multiple of the width, and
/// have room for their sums.
struct Run<'a, const SIGNS_FROM_REST: bool>(Pass<'a>);

impl<const SIGNS_FROM_REST: bool> Run<'_, SIGNS_FROM_REST> {
    #[inline(always)]
    unsafe fn side<L: Lanes<Float = f32>>(&self, first: usize) -> Option<Quat<L>> {
        // SAFETY: `first` is one of the tile's vectors.
        if SIGNS_FROM_REST { Some(unsafe { self.0.rest().load(first) }.rotation) } else { None }
    }

    /// Fills the tile with the sums of plain `layers`, their weights divided by `divisor`.
    #[inline(always)]
    unsafe fn start<L: Lanes<Float = f32>>(&self, tile: &Tile<L>, layers: &[Layer], divisor: f32) {
        // SAFETY: the tile is as required, `blend` matched the poses, and the first sweep writes
        // each slot before any is read.
        unsafe {
            let paired = match *layers {
                [a, b, ref paired @ ..] if paired.len() % 2 == 0 => {
                    let (a_weight, b_weight) = (a.unmasked(divisor), b.unmasked(divisor));
                    sweep!(tile, |first, slot| {
                        let sums = Average::of(a.pose.load(first), a_weight, self.side(first));
                        slot.write(sums.fold(b.pose.load(first), b_weight, self.side(first)));
                    });
                    paired
                }
                [a, ref paired @ ..] => {
                    let weight = a.unmasked(divisor);
                    sweep!(tile, |first, slot| slot.write(Average::of(
                        a.pose.load(first),
                        weight,
                        self.side(first)
                    )));
                    paired
                }
                [] => return sweep!(tile, |first, slot| slot.write(Average::empty())),
            };
            for &[a, b] in paired.as_chunks().0 {
                let (a_weight, b_weight) = (a.unmasked(divisor), b.unmasked(divisor));
                sweep!(tile, |first, slot| {
                    let sums = (*slot).fold(a.pose.load(first), a_weight, self.side(first));
                    *slot = sums.fold(b.pose.load(first), b_weight, self.side(first));
                });
            }
        }
    }

    /// Writes the mean if every joint has the same two or more weights. They are then divided up
    /// front, which saves a multiplication a float, and the last sweep writes the output itself.
    #[inline(always)]
    unsafe fn uniform_mean<L: Lanes<Float = f32>>(&mut self, tile: &Tile<L>) -> bool {
        let Pass { plain, plain_total, threshold, .. } = self.0;
        let short = plain_total < threshold;
        let divisor = if short { threshold } else { plain_total };
        let (earlier, a, b_pose, b_weight) = match *plain {
            _ if self.0.has(Mode::Absolute) || self.0.has(Mode::Relative) => return false,
            [ref earlier @ .., a] if short => (earlier, a, None, threshold - plain_total),
            [ref earlier @ .., a, b] => (earlier, a, Some(b.pose), b.weight),
            _ => return false,
        };
        let (a_weight, b_weight) =
            (a.unmasked(divisor), Layer { weight: b_weight, ..a }.unmasked(divisor));
        // SAFETY: as in `start`, which fills the slots that are read here.
        unsafe {
            if !earlier.is_empty() {
                self.start(tile, earlier, divisor);
            }
            sweep!(tile, |first, slot| {
                let (joint, side) = (a.pose.load(first), self.side(first));
                let sums = if earlier.is_empty() {
                    Average::of(joint, a_weight, side)
                } else {
                    (*slot).fold(joint, a_weight, side)
                };
                let mean =
                    sums.fold(b_pose.unwrap_or(self.0.rest()).load(first), b_weight, side).sum;
                self.write_mean(first, slot, mean, !L::all());
            });
        }
        true
    }

    /// Writes the mean, with a total for each joint.
    #[inline(always)]
    unsafe fn mean<L: Lanes<Float = f32>>(&mut self, tile: &Tile<L>) {
        let threshold = L::splat(self.0.threshold.into());
        // SAFETY: as in `start`, which fills the slots; `blend` matched the masks too.
        unsafe {
            self.start(tile, self.0.plain, 1.0);
            sweep_layers!(self.0, Mode::Absolute, tile, |layer, weight, first, slot| {
                *slot = (*slot).fold(layer.pose.load(first), weight, self.side(first));
            });
            sweep_layers!(self.0, Mode::Relative, tile, |layer, weight, first, slot| {
                let joint = layer.pose.load(first).on_top_of(self.0.rest().load(first));
                *slot = (*slot).fold(joint, weight, self.side(first));
            });
            sweep!(tile, |first, slot| {
                let (mut sums, total) = (*slot, (*slot).total);
                // The rest pose is read only where it has a share.
                let shortfall = Weight::shortfall(total, threshold);
                if L::any(shortfall.live) {
                    sums = sums.fold(self.0.rest().load(first), shortfall, self.side(first));
                }
                let mean = sums.sum.scaled(L::one() / total.at_least(threshold));
                self.write_mean(first, slot, mean, total.equals(L::zero()));
            });
        }
    }

    /// Normalises and writes. Joints that are `unfed`, and rotations of no length, are at rest.
    #[inline(always)]
    unsafe fn write_mean<L: Lanes<Float = f32>>(
        &mut self,
        first: usize,
        slot: *mut Average<L>,
        mut mean: Joint<L>,
        unfed: L::Mask,
    ) {
        let empty;
        (mean.rotation, empty) = rotation::normalised(mean.rotation);
        // SAFETY: `first` and `slot` are one of the tile's vectors.
        unsafe {
            if rarely(L::any(unfed | empty)) {
                let rest = self.0.rest().load(first);
                mean = Joint::select(unfed, rest, mean);
                mean.rotation = rotation::select(empty, rest.rotation, mean.rotation);
            }
            if let Some(side) = self.side(first) {
                // Overrides need it, and in place the rest pose is about to be overwritten.
                (&raw mut (*slot).sum.rotation).write(side);
            }
            self.0.out.store(first, mean);
        }
    }

    /// Applies the overrides and additives to the means that have been written.
    #[inline(always)]
    unsafe fn layer_on_top<L: Lanes<Float = f32>>(&mut self, tile: &Tile<L>) {
        let pass = &mut self.0;
        // SAFETY: as in `mean`; `write_mean` left each side in its slot.
        unsafe {
            sweep_layers!(pass, Mode::Override, tile, |layer, weight, first, slot| {
                let side = if SIGNS_FROM_REST { Some((*slot).sum.rotation) } else { None };
                pass.out.store(
                    first,
                    pass.out.view().load(first).fade(layer.pose.load(first), weight, side),
                );
            });
            sweep_layers!(pass, Mode::Additive, tile, |layer, weight, first, _| {
                pass.out.store(
                    first,
                    pass.out.view().load(first).add(
                        layer.pose.load(first),
                        weight,
                        layer.weight < 0.0,
                    ),
                );
            });
        }
    }
}

impl<const SIGNS_FROM_REST: bool> Kernel for Run<'_, SIGNS_FROM_REST> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(mut self) {
        let mut sums = MaybeUninit::<[Average<I::F32>; TILE]>::uninit();
        let (joints, mut start) = (self.0.out.joints(), 0);
        while start < joints {
            let tile = Tile::<I::F32> {
                joints: start..joints.min(start + TILE * I::F32::WIDTH),
                sums: sums.as_mut_ptr().cast(),
            };
            // SAFETY: the tile has at most `TILE` vectors, all within the pose.
            unsafe {
                if !self.uniform_mean(&tile) {
                    self.mean(&tile);
                }
                self.layer_on_top(&tile);
            }
            start = tile.joints.end;
        }
    }
}
