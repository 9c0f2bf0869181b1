//! Checks a blend's layers, and finds what work they need.

use super::tile::TILE_PARTS;
use crate::error::Error;
use crate::pose::clip::summary::IDENTITY;
use crate::pose::layer::Layer;
use crate::rule::Mode;

/// A total this near to the threshold counts as reaching it. Weights that were scaled to add up to
/// 1 often fall short by a rounding, which is not worth a sweep of the rest pose.
const NEARLY: f32 = 1.0 - 4.0 * f32::EPSILON;

/// Proof that every layer has the blend's joints, and that each live one has a frame to play.
pub(super) struct Survey {
    /// The live absolute layers before the first masked one, which are called plain.
    pub plain: usize,
    pub plain_total: f32,
    /// What the plain layers lack of the threshold.
    pub shortfall: f32,
    /// A bit for each mode that one of the other layers acts as.
    modes: u8,
    pub has_ready_pose: bool,
}

impl Survey {
    #[inline(always)]
    pub fn new(layers: &[Layer], joints: usize, threshold: f32) -> Result<Self, Error> {
        let (mut plain, mut plain_total, mut modes, mut has_ready_pose) = (0, 0.0, 0, false);
        for (number, layer) in layers.iter().enumerate() {
            layer.check(joints, number)?;
            if !layer.is_live() {
                continue;
            }
            has_ready_pose |= layer.source.signatures().is_none();
            let is_unmasked = layer.mask.is_none() && layer.source.mask().is_none();
            if layer.mode == Mode::Absolute && is_unmasked && modes & bit(Mode::Absolute) == 0 {
                plain += 1;
                plain_total += layer.weight;
            } else {
                modes |= bit(layer.mode);
            }
        }
        let is_short = plain_total < NEARLY * threshold;
        let shortfall = if is_short { threshold - plain_total } else { 0.0 };
        Ok(Self { plain, plain_total, shortfall, modes, has_ready_pose })
    }

    /// Whether a layer that is not plain acts as `mode`.
    #[inline(always)]
    pub fn has(&self, mode: Mode) -> bool {
        self.modes & bit(mode) != 0
    }
}

#[inline(always)]
fn bit(mode: Mode) -> u8 {
    1 << mode as u8
}

/// A bit for each part of the tile from `first_part` that a live clip can move. `rest` has the rest
/// pose's signatures from there on.
#[inline(always)]
pub(super) fn moved_parts(layers: &[Layer], first_part: usize, rest: &[u64]) -> u32 {
    let mut moved = 0;
    for layer in layers.iter().filter(|layer| layer.is_live()) {
        let own = layer.source.signatures().unwrap_or_default().split_at(first_part).1;
        let holds_differences = matches!(layer.mode, Mode::Relative | Mode::Additive);
        let neutral = if holds_differences { &[IDENTITY; TILE_PARTS] } else { rest };
        let own = &own[..own.len().min(TILE_PARTS)];
        let blocks = own.as_chunks::<2>().0.iter().zip(neutral.as_chunks::<2>().0);
        moved |= blocks.rev().fold(0, |bits, (own, neutral)| {
            bits << 2 | u32::from(own[1] != neutral[1]) << 1 | u32::from(own[0] != neutral[0])
        });
    }
    moved
}
