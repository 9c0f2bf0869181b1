//! The steps that make an imported clip ready to play, in their order.

use blendlane::pose::Clip;

use super::request::{ClipRequest, Hints};
use super::{events, figure::Figure, packing, seam, travel::Carrier};
use crate::anatomy::root;
use crate::error::Result;
use crate::warning::Warnings;

/// Finds the clip's events, takes its travel out, and closes it into a loop.
pub fn prepare(
    request: &ClipRequest,
    clip: &mut Clip,
    figure: &Figure,
    trunk: &[usize],
    hints: &Hints,
    warnings: &mut Warnings,
) -> Result<()> {
    let Figure { skeleton, up, .. } = figure;
    let joint = (!trunk.is_empty()).then(|| root::carrier(skeleton, trunk, *up, clip));
    let carrier = joint.map(|joint| Carrier { skeleton, joint, up: *up });
    let carrier = carrier.filter(|_| request.looping || request.root_motion);
    if let Some(carrier) = carrier {
        carrier.gather(clip)?;
    }
    if request.looping && request.open_loop {
        repeat_first_frame(clip, carrier)?;
    }
    clip.set_events(events::find(request, clip, figure, joint, warnings)?)?;
    if let Some(carrier) = carrier
        && !(hints.root.is_none() && packing::restore(request, figure, clip)?)
    {
        carrier.extract(clip, request, warnings)?;
    }
    if request.looping {
        seam::warn_if_wide(clip, figure, warnings);
        clip.close_loop();
    }
    Ok(())
}

fn repeat_first_frame(clip: &mut Clip, carrier: Option<Carrier>) -> Result<()> {
    let transforms: Vec<_> = match carrier {
        Some(carrier) => carrier.after_last_frame(clip)?.iter().collect(),
        None => clip.frame(0).iter().flat_map(|pose| pose.iter()).collect(),
    };
    let curves = clip.frame_curves(0).unwrap_or_default().to_vec();
    Ok(clip.push_frame(&transforms, &curves)?)
}
