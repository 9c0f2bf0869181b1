//! Closing a loop whose last frame differs from its first.

use alloc::vec::Vec;

use super::Clip;
use crate::pose::math::{self, difference, product, wide};
use crate::pose::{PoseRef, Target, Transform};

impl Clip {
    /// Makes the last frame equal the first by spreading their difference evenly over the clip, so
    /// that it loops without a pop. Held tracks have no pop to hide, and stay as they are.
    ///
    /// Travel is kept too. If the clip has no [`root_motion`](Self::root_motion) yet, that is the
    /// translation of the joints that go farthest and do not come back.
    pub fn close_loop(&mut self) {
        let Some(last) = self.frame_count().checked_sub(1).filter(|&last| last > 0) else { return };
        let share = |frame: usize| frame as f64 / last as f64;
        let travels = self.travelling_joints(last);
        let [first, end] = [0, last].map(|at| self.pose_at(at).iter().collect::<Vec<_>>());
        let held = self.poses.held.clone();
        self.edit_frames(|frame, pose| {
            for joint in (0..first.len()).filter(|&joint| frame > 0 && first[joint] != end[joint]) {
                let (own, first) = (PoseRef::from(&*pose).at(joint), first[joint]);
                let closed = if frame == last {
                    first
                } else {
                    nearer(own, first, end[joint], share(frame))
                };
                let choose = |target| if held.contains(target) { own } else { closed };
                let moved = if travels[joint] { own } else { choose(Target::Translation(joint)) };
                let rotation = choose(Target::Rotation(joint)).rotation;
                pose.put(
                    joint,
                    Transform { rotation, scale: choose(Target::Scale(joint)).scale, ..moved },
                );
            }
        });
        let count = self.curve_count();
        for curve in (0..count).filter(|&curve| !held.contains(Target::Curve(curve))) {
            let values = &mut self.curve_values[curve..];
            let gap = values[0] - values[last * count];
            (1..last).for_each(|frame| values[frame * count] += share(frame) as f32 * gap);
            values[last * count] = values[0];
        }
    }

    fn travelling_joints(&self, last: usize) -> Vec<bool> {
        let place = |joint, frame| wide(self.pose_at(frame).at(joint).translation);
        let distance =
            |joint, frame| math::length(difference(place(joint, frame), place(joint, 0)));
        let joints = 0..self.joint_count();
        let reach = |joint| (1..=last).map(|frame| distance(joint, frame)).fold(0.0, f64::max);
        let farthest = joints.clone().map(reach).fold(0.0, f64::max);
        let has_travel = self.root_motion().is_none();
        joints.map(|joint| has_travel && distance(joint, last) > 0.75 * farthest).collect()
    }
}

/// `own`, changed by `share` of what takes `last` to `first`.
fn nearer(own: Transform, first: Transform, last: Transform, share: f64) -> Transform {
    let moved = |own, first, last| math::plus_scaled(own, difference(first, last), share as f32);
    let gap = product(math::conjugate(wide(last.rotation)), wide(first.rotation));
    Transform {
        translation: moved(own.translation, first.translation, last.translation),
        rotation: math::narrow(product(wide(own.rotation), math::share_of(gap, share))),
        scale: moved(own.scale, first.scale, last.scale),
    }
}
