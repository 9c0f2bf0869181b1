//! Closing a loop whose last frame differs from its first.

use alloc::vec::Vec;
use core::array::from_fn;

use super::Clip;
use crate::pose::{Target, Transform, math};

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
        for (joint, travels) in travels.into_iter().enumerate() {
            let (start, end) = (self.pose_at(0).at(joint), self.pose_at(last).at(joint));
            let [keeps_translation, keeps_rotation, keeps_scale] =
                [Target::Translation, Target::Rotation, Target::Scale]
                    .map(|t| self.is_held(t(joint)));
            for frame in (1..=last).filter(|_| start != end) {
                let own = self.pose_at(frame).at(joint);
                let closed = if frame == last {
                    start
                } else {
                    with_share_of_gap(own, start, end, share(frame))
                };
                let choose = |keeps| if keeps { own } else { closed };
                let transform = Transform {
                    translation: choose(keeps_translation || travels).translation,
                    rotation: choose(keeps_rotation).rotation,
                    scale: choose(keeps_scale).scale,
                };
                self.frame_mut(frame).put(joint, transform);
            }
        }
        self.summarise();
        let count = self.curve_count();
        for curve in 0..count {
            if !self.is_held(Target::Curve(curve)) {
                let values = &mut self.curve_values[curve..];
                let gap = values[0] - values[last * count];
                (1..last).for_each(|frame| values[frame * count] += share(frame) as f32 * gap);
                values[last * count] = values[0];
            }
        }
    }

    fn travelling_joints(&self, last: usize) -> Vec<bool> {
        let distance = |joint, frame| {
            let [from, to] =
                [0, frame].map(|at| math::wide(self.pose_at(at).at(joint).translation));
            math::length(math::difference(to, from))
        };
        let joints = 0..self.joint_count();
        let reach = |joint| (1..=last).map(|frame| distance(joint, frame)).fold(0.0, f64::max);
        let farthest = joints.clone().map(reach).fold(0.0, f64::max);
        let has_travel = self.root_motion().is_none();
        joints.map(|joint| has_travel && distance(joint, last) > 0.75 * farthest).collect()
    }
}

/// `own`, changed by `share` of what takes `last` to `first`.
fn with_share_of_gap(own: Transform, first: Transform, last: Transform, share: f64) -> Transform {
    let moved = |part: fn(Transform) -> [f32; 3]| {
        from_fn(|i| part(own)[i] + share as f32 * (part(first)[i] - part(last)[i]))
    };
    let gap = math::product(math::conjugate(math::wide(last.rotation)), math::wide(first.rotation));
    let rotation =
        math::narrow(math::product(math::wide(own.rotation), math::share_of(gap, share)));
    Transform {
        translation: moved(|joint| joint.translation),
        rotation,
        scale: moved(|joint| joint.scale),
    }
}
