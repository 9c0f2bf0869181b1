//! Looks through the clips' frames for what an output format must hold, or cannot.

use blendlane::pose::{Clip, Transform};
use blendlane_import::ClipSet;
use glam::Vec3;

use super::bvh;
use crate::report;

/// For each joint, whether some clip takes its `part` over `share` away from the rest pose's.
fn changes(set: &ClipSet, part: fn(Transform) -> [f32; 3], share: f32) -> Vec<bool> {
    let mut changes = vec![false; set.skeleton().len()];
    for clip in set.clips() {
        let unchanged = |rest| clip.reference().map_or(rest, |_| Transform::IDENTITY);
        let rest: Vec<_> = set.skeleton().rest().iter().map(unchanged).map(part).collect();
        for pose in (0..).map_while(|frame| clip.frame(frame)) {
            for ((changes, now), &rest) in changes.iter_mut().zip(pose.iter()).zip(&rest) {
                *changes |= differs(part(now), rest, share);
            }
        }
    }
    changes
}

fn differs(now: [f32; 3], rest: [f32; 3], share: f32) -> bool {
    Vec3::from(rest).distance(now.into()) > share * Vec3::from(rest).length()
}

pub fn warn_of_lost_scale(set: &ClipSet, format: &str) {
    let scaled = set.skeleton().names().iter().zip(changes(set, |joint| joint.scale, 1e-3));
    let names = report::list(scaled.filter_map(|(name, scaled)| scaled.then_some(name)));
    if !names.is_empty() {
        report::warn(format!(
            "{format} holds no scale, so these joints lose their changes of scale: {names}"
        ));
    }
}

/// Joints need position channels if some clip moves them from their offset, or if they are under a
/// scale that changes or is uneven.
pub fn joint_channels(set: &ClipSet) -> Vec<bvh::Channels> {
    let mut slides = changes(set, |joint| joint.translation, 1e-5);
    let mut stretches = changes(set, |joint| joint.scale, 1e-5);
    let motions = || set.clips().iter().filter_map(Clip::root_motion);
    motions().flat_map(|motion| motion.placed_joints()).for_each(|joint| slides[joint] = true);
    let roots: Vec<usize> = motions().map(|motion| motion.joint()).chain(set.root()).collect();
    let channels = set.skeleton().rest().iter().enumerate().map(|(joint, rest)| {
        let parent = set.skeleton().parents()[joint];
        let stretched = parent.is_some_and(|parent| stretches[parent]);
        stretches[joint] |= stretched || differs(rest.scale, [rest.scale[0]; 3], 1e-5);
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
