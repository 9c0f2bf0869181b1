//! A set's clips into a pack, and a pack's clips back as they were prepared.

use blendlane::pack::Pack;
use blendlane::pose::{Clip, CompactClip, Wrap};

use super::{figure::Figure, request::ClipRequest};
use crate::error::{At, Result, error};
use crate::message::quoted;

pub fn pack(figure: &Figure, clips: &[Clip]) -> Result<Pack> {
    let refusal = |cause| error!(Incompatible, "{cause}");
    let mut pack = Pack::new(figure.skeleton.clone()).map_err(refusal)?;
    for clip in clips {
        let compact = CompactClip::new(clip, &figure.skeleton).at(quoted(clip.name()))?;
        pack.push(compact).map_err(refusal).at(quoted(clip.name()))?;
    }
    Ok(pack)
}

/// Gives `clip` a pack's own poses and root motion, if the request leaves them as they are, and says
/// whether it did. Extracting the root motion a second time would shift its heading a little.
pub fn restore(request: &ClipRequest, figure: &Figure, clip: &mut Clip) -> Result<bool> {
    let (Some(packed), skeleton) = (&request.take.motion.packed, &request.take.file.skeleton)
    else {
        return Ok(false);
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
    let (Some(motion), compact) = (motion, &packed.clip) else { return Ok(false) };
    let mut times = (0..).map(|frame| f64::from(frame) / compact.rate());
    clip.edit_poses(|pose| compact.sample(times.next().unwrap_or_default(), Wrap::Clamp, pose))?;
    Ok(clip.set_root_motion(Some(motion.clone())).map(|()| true)?)
}
