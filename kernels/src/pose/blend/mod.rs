//! The pose driver. It blends layers one tile of joints at a time: the average, and then the
//! overrides and additive layers on top of it. Each layer is read once.
//!
//! Rotations are always blended. A part (a block's translations, or its scales) is blended only if
//! some layer can move it, and is otherwise the rest pose's.

mod average;
mod compact;
mod masked;
mod on_top;
mod survey;
mod sweep;
mod tile;

use alloc::boxed::Box;

use self::survey::Survey;
use self::tile::{Job, TILE, TILE_PARTS};
use super::clip::summary::{self, Part};
use super::layer::Layer;
use super::view::{View, ViewMut};
use crate::error::{Error, check_length};
use crate::simd::BLOCK;
use crate::{Aligned, Cpu, Threshold};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Blend {
    pub cpu: Cpu,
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
    let is_in_place = rest.is_none();
    // SAFETY: a tile reads each vector of the rest pose before it writes that of the output, and
    // holds no reference to the floats while it writes.
    let rest = rest.unwrap_or(unsafe { out.aliased() });
    check_length("out", rest.joints(), out.joints())?;
    blend_tiles(settings, rest, None, layers, out, |_, _| if is_in_place { 0 } else { u32::MAX })
}

/// `out` has at least the joints of `rest`, whose `signatures` are worked out if they are needed and
/// not given. `stale` is told each tile's moved parts, and says which parts of `out` are not at rest.
#[inline(always)]
fn blend_tiles(
    settings: Blend,
    rest: View,
    signatures: Option<&[u64]>,
    layers: &[Layer],
    mut out: ViewMut,
    mut stale: impl FnMut(usize, u32) -> u32,
) -> Result<(), Error> {
    let survey = Survey::new(layers, rest.joints(), settings.threshold.get())?;
    let mut start = 0;
    while start < rest.joints() {
        // SAFETY: `start` is a joint of both poses, and a tile is whole blocks.
        let (rest, mut out) = unsafe { (rest.tile(start, TILE), out.tile(start, TILE)) };
        let (first_part, parts) = (Part::both(start)[0].0, Part::count(rest.joints()));
        let all = (1 << parts) - 1;
        let moved = match signatures {
            _ if survey.has_ready_pose => all,
            Some(rest) => survey::moved_parts(layers, first_part, &rest[first_part..][..parts]),
            None => moved_from(rest, layers, first_part),
        };
        let stale = stale(start / TILE, moved) & all & !moved;
        Job { settings, survey: &survey, layers, start, moved, stale, rest }.run(&mut out);
        start += TILE;
    }
    Ok(())
}

/// The parts that `layers` move from one tile of a rest pose that has no stored signatures.
#[inline(never)]
fn moved_from(rest: View, layers: &[Layer], first_part: usize) -> u32 {
    let mut signatures = [0; TILE_PARTS];
    let own = summary::signatures(rest.floats(), rest.joints());
    signatures.iter_mut().zip(own).for_each(|(place, signature)| *place = signature);
    survey::moved_parts(layers, first_part, &signatures[..Part::count(rest.joints())])
}

/// A rest pose, and a pose to blend into that lasts from call to call, so that the parts which stay
/// at rest are not written again.
#[derive(Clone, Debug)]
pub struct WorkingPose {
    joints: usize,
    rest: Aligned<f32>,
    signatures: Box<[u64]>,
    pose: Aligned<f32>,
    /// For each tile, the parts of `pose` that the last blend moved.
    moved: Box<[u32]>,
}

impl WorkingPose {
    pub fn new(rest: View) -> Self {
        let (joints, floats) = (rest.joints(), Aligned::from_slice(64, rest.floats()));
        Self {
            joints,
            signatures: summary::signatures(&floats, joints).collect(),
            pose: floats.clone(),
            rest: floats,
            moved: alloc::vec![0; joints.div_ceil(TILE)].into(),
        }
    }

    /// Blends `layers` over the rest pose. The result's padding holds arbitrary values.
    pub fn blend(&mut self, settings: Blend, layers: &[Layer]) -> Result<View<'_>, Error> {
        let rest = View::new(&self.rest, self.joints)?;
        // With the padding counted as joints, no store has to spare it.
        let out = ViewMut::new(&mut self.pose, self.joints.next_multiple_of(BLOCK))?;
        let stale = |tile: usize, moved| core::mem::replace(&mut self.moved[tile], moved);
        blend_tiles(settings, rest, Some(&self.signatures), layers, out, stale)?;
        View::new(&self.pose, self.joints)
    }

    /// The same, into the caller's pose.
    pub fn blend_into(&self, settings: Blend, layers: &[Layer], out: ViewMut) -> Result<(), Error> {
        check_length("out", self.joints, out.joints())?;
        let rest = View::new(&self.rest, self.joints)?;
        blend_tiles(settings, rest, Some(&self.signatures), layers, out, |_, _| u32::MAX)
    }
}
