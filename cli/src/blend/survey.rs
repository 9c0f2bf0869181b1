//! Looks through the clips' frames for what an output format must hold, or cannot.

use blendlane::pose::{Clip, Transform};
use blendlane_import::ClipSet;
use glam::Vec3;

use super::bvh;
use crate::report;

/// Each frame's joints, each with the value at which it would leave the rest pose alone.
fn all_frames(set: &ClipSet) -> impl Iterator<Item = impl Iterator<Item = (Transform, Transform)>> {
    set.clips().iter().flat_map(move |clip| {
        let is_additive = clip.reference().is_some();
        let unchanged = move |rest| if is_additive { Transform::IDENTITY } else { rest };
        let frames = (0..).map_while(|frame| clip.frame(frame));
        frames.map(move |pose| pose.iter().zip(set.skeleton().rest().iter().map(unchanged)))
    })
}

fn differs(now: [f32; 3], rest: [f32; 3], share: f32) -> bool {
    Vec3::from(rest).distance(now.into()) > share * Vec3::from(rest).length()
}

pub fn warn_of_lost_scale(set: &ClipSet, format: &str) {
    let skeleton = set.skeleton();
    let mut scaled = vec![false; skeleton.len()];
    for pose in all_frames(set) {
        for (scaled, (now, rest)) in scaled.iter_mut().zip(pose) {
            *scaled |= differs(now.scale, rest.scale, 1e-3);
        }
    }
    if scaled.contains(&true) {
        let names = skeleton.names().iter().zip(scaled).filter(|&(_, scaled)| scaled);
        let names = report::list(names.map(|(name, _)| name));
        report::warn(format_args!(
            "{format} holds no scale, so these joints lose their changes of scale: {names}"
        ));
    }
}

/// Joints need position channels if some clip moves them from their offset, or if they are under a
/// scale that changes or is uneven.
pub fn joint_channels(set: &ClipSet) -> Vec<bvh::Channels> {
    let rest: Vec<_> = set.skeleton().rest().iter().collect();
    let mut slides = vec![false; rest.len()];
    let mut stretches: Vec<_> =
        rest.iter().map(|joint| differs(joint.scale, [joint.scale[0]; 3], 1e-5)).collect();
    for pose in all_frames(set) {
        for (joint, (now, rest)) in pose.enumerate() {
            slides[joint] |= differs(now.translation, rest.translation, 1e-5);
            stretches[joint] |= differs(now.scale, rest.scale, 1e-5);
        }
    }
    let motions = || set.clips().iter().filter_map(Clip::root_motion);
    motions().flat_map(|motion| motion.placed_joints()).for_each(|joint| slides[joint] = true);
    let roots: Vec<usize> = motions().map(|motion| motion.joint()).chain(set.root()).collect();
    let channels = set.skeleton().parents().iter().enumerate().map(|(joint, parent)| {
        let stretched = parent.is_some_and(|parent| stretches[parent]);
        stretches[joint] |= stretched;
        if parent.is_none() || roots.contains(&joint) {
            bvh::Channels::Root
        } else if slides[joint] || stretched {
            bvh::Channels::Sliding
        } else {
            bvh::Channels::Turning
        }
    });
    let channels: Vec<_> = channels.collect();
    let sliding = channels.iter().filter(|&&channels| channels == bvh::Channels::Sliding).count();
    if sliding > 0 {
        report::note(format_args!(
            "the position channels of {} below the root replace `OFFSET`, as Blender reads them; \
             three.js adds the two",
            report::count(sliding, "joint")
        ));
    }
    channels
}
