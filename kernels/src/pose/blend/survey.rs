//! Checks a blend's layers, and finds what work they need.

use super::tile::TILE_PARTS;
use crate::error::Error;
use crate::pose::clip::summary::IDENTITY;
use crate::pose::layer::{Keys, Layer, PLAIN, role};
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
    /// The roles of the other layers.
    roles: u8,
    pub has_ready_pose: bool,
}

impl Survey {
    #[inline(always)]
    pub fn new(layers: &[Layer], joints: usize, threshold: f32) -> Result<Self, Error> {
        let (mut plain, mut plain_total, mut roles, mut has_ready_pose) = (0, 0.0, 0, false);
        for (number, layer) in layers.iter().enumerate() {
            layer.check(joints, None, number)?;
            has_ready_pose |= matches!(layer.source.0, Keys::Pose(_)) & layer.is_live();
            if layer.role == PLAIN && roles & role(Mode::Absolute) == 0 {
                plain += 1;
                plain_total += layer.weight;
            } else {
                roles |= layer.role;
            }
        }
        let is_short = plain_total < NEARLY * threshold;
        let shortfall = if is_short { threshold - plain_total } else { 0.0 };
        Ok(Self { plain, plain_total, shortfall, roles, has_ready_pose })
    }

    /// Whether a layer that is not plain acts as `mode`.
    #[inline(always)]
    pub fn has(&self, mode: Mode) -> bool {
        self.roles & role(mode) != 0
    }
}

/// A bit for each part of the tile from `first_part` that a live clip can move. `rest` has the rest
/// pose's signatures for that tile.
#[inline(always)]
pub(super) fn moved_parts(layers: &[Layer], first_part: usize, rest: &[u64]) -> u32 {
    let mut moved = 0;
    for layer in layers.iter().filter(|layer| layer.is_live()) {
        let own = &layer.source.signatures().unwrap_or_default()[first_part..][..rest.len()];
        let holds_differences = matches!(layer.mode, Mode::Relative | Mode::Additive);
        let neutral = if holds_differences { &[IDENTITY; TILE_PARTS][..rest.len()] } else { rest };
        let blocks = own.as_chunks::<2>().0.iter().zip(neutral.as_chunks::<2>().0);
        moved |= blocks.rev().fold(0, |bits, (own, neutral)| {
            4 * bits + 2 * u32::from(own[1] != neutral[1]) + u32::from(own[0] != neutral[0])
        });
    }
    moved
}
