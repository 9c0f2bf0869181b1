//! Blending layers of poses, one tile of joints at a time: the average, and then the overrides and
//! additive layers on top of it. Each layer is read once.

mod average;
mod sweep;
mod term;

use core::mem::MaybeUninit;

use self::average::Tile;
use self::sweep::{Slots, TILE, sweep};
use self::term::unmasked;
use super::layer::{Layer, joint_weights};
use super::view::{View, ViewMut};
use crate::checked::Threshold;
use crate::dispatch::Cpu;
use crate::error::{Error, check_length};
use crate::rule::Mode;
use crate::simd::{Isa, Kernel, Lanes};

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
) -> Result<(), Error> {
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
            return Err(Error::LayerLength { layer: index, part, expected: joints, actual });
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
    // SAFETY: the sweeps read the rest pose only through `load` and `planes`.
    let rest = rest.unwrap_or(unsafe { out.aliased() });
    let threshold = settings.threshold.get();
    let pass = Pass { rest, layers, plain, plain_total, modes, threshold, out };
    if settings.signs_from_rest {
        settings.cpu.run(Run::<true>(pass));
    } else {
        settings.cpu.run(Run::<false>(pass));
    }
    Ok(())
}

/// Poses and masks that `blend` has matched to the output.
struct Pass<'a> {
    /// In place, this is the output too.
    rest: View<'a>,
    layers: &'a [Layer<'a>],
    /// How many of the first layers are absolute, live and unmasked, and their total weight.
    plain: usize,
    plain_total: f32,
    /// A bit for each mode that one of the others acts as.
    modes: u8,
    threshold: f32,
    out: ViewMut<'a>,
}

/// Sweeps `$tile` with each layer that acts as `$mode`, skipping vectors that its mask hides. An
/// unmasked layer gets a copy of `$body` with no masking.
macro_rules! sweep_layers {
    ($pass:expr, $mode:expr, $tile:expr, |$layer:ident, $weight:ident, $step:ident| $body:expr) => {
        if $pass.has($mode) {
            for &$layer in &$pass.layers[$pass.plain..] {
                if !$layer.acts_as($mode) {
                    continue;
                }
                if let Some(mask) = $layer.mask {
                    sweep!($tile, |$step| {
                        let $weight = joint_weights::<L>($mode, $layer.weight, mask, $step.first);
                        if L::any($weight.live) {
                            $body;
                        }
                    });
                } else {
                    let $weight = unmasked::<L>($layer.weight);
                    sweep!($tile, |$step| $body);
                }
            }
        }
    };
}

impl<'a> Pass<'a> {
    #[inline(always)]
    fn has(&self, mode: Mode) -> bool {
        self.modes & 1 << mode as u8 != 0
    }

    /// # Safety
    /// The tile's joints are among the output's.
    #[inline(always)]
    unsafe fn blend<L: Lanes<Float = f32>, const SIGNS_FROM_REST: bool>(
        &mut self,
        tile: Tile<'a, L, SIGNS_FROM_REST>,
    ) {
        let (total, threshold) = (self.plain_total, self.threshold);
        let (plain, others) = self.layers.split_at(self.plain);
        let rest_weight = (total < threshold).then_some(threshold - total);
        let is_uniform = !self.has(Mode::Absolute)
            && !self.has(Mode::Relative)
            && self.plain + usize::from(rest_weight.is_some()) >= 2;
        // SAFETY: the function `blend` matched every pose and mask to the output, and each mean
        // leaves the rest rotations in the slots if signs come from them.
        unsafe {
            if is_uniform {
                let divisor = if total < threshold { threshold } else { total };
                tile.uniform_mean(plain, rest_weight, divisor, &mut self.out);
            } else {
                let modes =
                    &[Mode::Absolute, Mode::Relative][..1 + usize::from(self.has(Mode::Relative))];
                tile.mean((plain, total), others, modes, threshold, &mut self.out);
            }
            tile.write_rotations(&mut self.out);
            sweep_layers!(self, Mode::Override, tile, |layer, weight, step| {
                let side = if SIGNS_FROM_REST { Some((*step.slot).rotation) } else { None };
                let below = self.out.view().load(step.first);
                self.out.store(step.first, below.fade(layer.pose.load(step.first), weight, side));
            });
            sweep_layers!(self, Mode::Additive, tile, |layer, weight, step| {
                let (below, delta) =
                    (self.out.view().load(step.first), layer.pose.load(step.first));
                self.out.store(step.first, below.add(delta, weight, layer.weight < 0.0));
            });
        }
    }
}

struct Run<'a, const SIGNS_FROM_REST: bool>(Pass<'a>);

impl<const SIGNS_FROM_REST: bool> Kernel for Run<'_, SIGNS_FROM_REST> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self) {
        let Self(mut pass) = self;
        let mut slots = MaybeUninit::<Slots>::uninit();
        let (joints, mut start) = (pass.out.joints(), 0);
        while start < joints {
            let end = joints.min(start + TILE);
            let tile = Tile { start, end, slots: slots.as_mut_ptr().cast(), rest: pass.rest };
            // SAFETY: the tile has from one to `TILE` of the output's joints.
            unsafe { pass.blend::<I::F32, SIGNS_FROM_REST>(tile) };
            start = end;
        }
    }
}
