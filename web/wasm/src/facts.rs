//! What the script needs to know of a rig's pack.

use blendlane::pack::Pack;
use blendlane::pose::{Axis, Matrix, Pose, Transform, Wrap};

use crate::calls::{Outcome, answer};
use crate::setup::Setup;

/// Exporters key every part of every bone, and those that stay at rest differ from it by less.
const ROUNDING: f32 = 1e-5;

/// For each joint, a bit each for whether any clip moves its translation, its rotation and its scale.
fn moving_parts(pack: &Pack) -> Outcome<Vec<i32>> {
    let (rest, count) = (pack.skeleton().rest(), pack.skeleton().len());
    let (mut parts, mut pose, no_change) = (vec![0; count], Pose::new(count), Pose::new(count));
    let differs = |a: &[f32], b: &[f32]| {
        i32::from(a.iter().zip(b).any(|(a, b)| (a - b).abs() > ROUNDING * (1.0 + b.abs())))
    };
    for clip in pack.clips() {
        let still = if clip.reference().is_some() { &no_change } else { rest };
        for frame in 0..clip.frame_count() {
            clip.sample(frame as f64 / clip.rate(), Wrap::Clamp, &mut pose)?;
            let joints = pose.iter().zip(still.iter()).enumerate();
            for (joint, (own, still)) in joints.filter(|&(joint, _)| clip.mask()[joint] > 0.0) {
                parts[joint] |= differs(&own.translation, &still.translation)
                    | differs(&own.rotation, &still.rotation) << 1
                    | differs(&own.scale, &still.scale) << 2;
            }
        }
    }
    Ok(parts)
}

/// Answers the up axis, and fills the slots with:
///
/// 0. the names of the joints, the curves and the clips
/// 1. each joint's parent, and its moving parts
/// 2. each joint's model matrix at rest
/// 3. each clip's duration, and whether it is additive
#[unsafe(no_mangle)]
extern "C" fn setup_describe(setup: &Setup) -> usize {
    answer(|[names, joints, rest, facts]| {
        let (pack, mut text) = (setup.pack(), Vec::new());
        let (skeleton, clips) = (pack.skeleton(), pack.clips());
        let own = skeleton.names().iter().chain(skeleton.curve_names()).map(String::as_str);
        for name in own.chain(clips.iter().map(|clip| clip.name())) {
            text.extend(name.bytes().map(|byte| byte.max(1)).chain([0]));
        }
        names.reply(&text)?;
        let parts = moving_parts(pack)?;
        for (joint, out) in joints.room::<[i32; 2]>(skeleton.len())?.iter_mut().enumerate() {
            *out = [skeleton.parents()[joint].map_or(-1, |parent| parent as i32), parts[joint]];
        }
        skeleton.model_matrices(skeleton.rest(), rest.room::<Matrix>(skeleton.len())?)?;
        for (clip, out) in clips.iter().zip(facts.room::<[f64; 2]>(clips.len())?) {
            *out = [clip.duration(), clip.reference().is_some().into()];
        }
        Ok(pack.up().unwrap_or(Axis::Y).index())
    })
}

/// Leaves each joint's transform at rest in slot 0, and each curve's value at rest in slot 1.
#[unsafe(no_mangle)]
extern "C" fn setup_rest(setup: &Setup) -> usize {
    answer(|[joints, curves, ..]| {
        let skeleton = setup.pack().skeleton();
        skeleton.rest().copy_to_transforms(joints.room::<Transform>(skeleton.len())?)?;
        curves.reply(skeleton.curve_rest())
    })
}

/// Leaves the indices of the curves that a clip drives in slot 0.
#[unsafe(no_mangle)]
extern "C" fn setup_clip_curves(setup: &Setup, clip: usize) -> usize {
    answer(|[out, ..]| {
        let (skeleton, names) = (setup.pack().skeleton(), setup.pack().clips()[clip].curve_names());
        let curves = names.iter().filter_map(|name| Some(skeleton.find_curve(name)? as u32));
        out.reply(&curves.collect::<Vec<_>>())
    })
}
