//! Puts the turns back into a pack's clips, for characters that root motion does not move. Without
//! its turn, a spin would stand still.

use blendlane::pack::Pack;
use blendlane::pose::{Clip, CompactClip, Pose, RootMotion, RootStep, Target, Wrap};

use crate::calls::Outcome;

/// In radians. A gait that veers by less is better played straight.
const LEAST_TURN: f64 = 0.35;

/// The pack's skins are left out, since palettes come from the model.
pub fn restored(pack: &Pack) -> Outcome<Pack> {
    let mut own = Pack::new(pack.skeleton().clone())?;
    pack.up().into_iter().for_each(|up| own.set_up(up));
    for clip in pack.clips() {
        let turning = clip.root_motion().map(|motion| turning(clip, motion)).transpose()?;
        own.push(match turning.flatten() {
            Some(turning) => CompactClip::new(&turning, pack.skeleton())?,
            None => clip.clone(),
        })?;
    }
    Ok(own)
}

/// The clip as it turns on the spot, unless it hardly does.
fn turning(clip: &CompactClip, motion: &RootMotion) -> Outcome<Option<Clip>> {
    let times = (0..clip.frame_count()).map(|frame| frame as f64 / clip.rate());
    let steps = times.clone().map(|time| motion.step(0.0, time, Wrap::Clamp));
    let steps = steps.collect::<Result<Vec<_>, _>>()?;
    if clip.reference().is_some() || steps.iter().all(|step| step.turn().abs() < LEAST_TURN) {
        return Ok(None);
    }
    let mut own = Clip::new(clip.joint_count(), clip.curve_count(), clip.rate())?;
    let (mut pose, mut curves) = (Pose::new(clip.joint_count()), vec![0.0; clip.curve_count()]);
    for (time, step) in times.zip(steps) {
        clip.sample(time, Wrap::Clamp, &mut pose)?;
        clip.sample_curves(time, Wrap::Clamp, &mut curves)?;
        motion.place(RootStep::new(step.up(), [0.0; 3], step.turn()), &mut pose)?;
        own.push_frame(&pose.iter().collect::<Vec<_>>(), &curves)?;
    }
    let mut mask = clip.mask().to_vec();
    motion.placed_joints().for_each(|joint| mask[joint] = 1.0);
    own.set_mask(&mask)?;
    own.set_name(clip.name());
    own.set_wrap(clip.wrap());
    own.set_curves(clip.curve_names().iter().zip(clip.curve_rest().iter().copied()))?;
    own.set_events(clip.events().iter().copied())?;
    let parts = [Target::Translation, Target::Rotation, Target::Scale];
    let joints = (0..clip.joint_count()).flat_map(|joint| parts.map(|part| part(joint)));
    for target in joints.chain((0..clip.curve_count()).map(Target::Curve)) {
        own.set_held(target, clip.is_held(target))?;
    }
    Ok(Some(own))
}
