//! A set's clips into a pack, and a pack's clips back as they were prepared.

use blendlane::pack::{Pack, PackedClip};
use blendlane::pose::{Clip, CompactClip, Pose, RootMotion, Wrap};

use super::{clip::ImportedClip, figure::Figure, request::ClipRequest};
use crate::error::{At, Result, error};
use crate::message::quoted;

pub fn pack(figure: &Figure, clips: &[ImportedClip]) -> Result<Pack> {
    let refusal = |cause| error!(Incompatible, "{cause}");
    let mut pack = Pack::new(figure.skeleton.clone()).map_err(refusal)?;
    for clip in clips {
        let curve = |&channel: &u16| {
            let channel = usize::from(channel);
            (&figure.curves.names()[channel], figure.curve_rest[channel])
        };
        let compact = CompactClip::new(&clip.clip, &figure.skeleton).at(quoted(&clip.name))?;
        let packed = PackedClip::new(&clip.name, compact)
            .with_wrap(clip.wrap)
            .with_source_rate(clip.source_rate)
            .with_mask(&*clip.mask)
            .with_curves(clip.channels.iter().map(curve))
            .with_root_motion(clip.root_motion.clone())
            .with_events(clip.events.iter().copied());
        pack.push(packed).map_err(refusal).at(quoted(&clip.name))?;
    }
    Ok(pack)
}

/// A pack's clip in place and its root motion, if the request leaves them as they are. Extracting
/// the root motion a second time would shift its heading a little.
pub fn as_prepared(request: &ClipRequest, figure: &Figure) -> Result<Option<(Clip, RootMotion)>> {
    let (Some(packed), skeleton) = (&request.take.motion.packed, &request.take.file.skeleton)
    else {
        return Ok(None);
    };
    // A clip that played once has not had a loop's heading or straightening yet.
    let becomes_loop = request.looping && packed.clip.wrap() != Wrap::Loop;
    let is_unchanged = request.is_whole()
        && !becomes_loop
        && !request.mirror
        && !request.open_loop
        && packed.joints.is_sorted()
        && (skeleton.names(), skeleton.parents())
            == (figure.skeleton.names(), figure.skeleton.parents());
    let motion =
        packed.clip.root_motion().filter(|motion| is_unchanged && motion.start().up() == figure.up);
    let (Some(motion), compact) = (motion, packed.clip.clip()) else { return Ok(None) };

    let mut clip = Clip::new(compact.joint_count(), compact.curve_count(), compact.rate())?;
    let (mut pose, mut curves) =
        (Pose::new(compact.joint_count()), vec![0.0; compact.curve_count()]);
    for time in (0..compact.frame_count()).map(|frame| frame as f64 / compact.rate()) {
        compact.sample(time, Wrap::Clamp, &mut pose)?;
        compact.sample_curves(time, Wrap::Clamp, &mut curves)?;
        clip.push_frame(&pose.iter().collect::<Vec<_>>(), &curves)?;
    }
    Ok(Some((clip, motion.clone())))
}
