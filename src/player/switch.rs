//! A switch in one slot. The old and the new motion are each evaluated now and a moment later, and
//! their difference becomes an offset that fades out. So a player keeps no history of its poses, and
//! a switch is the same whether or not it was posed, or the frame took any time.

use blendlane_kernels::pose::Motion;

use super::commands::{Player, TRAVEL};
use super::events::end_spans;
use super::handles::Cue;
use super::posing::{gather_layers, reused};
use super::rig::Rig;
use super::slot::{Setting, SlotState, advance, begin};
use super::stage::{Work, root_step};
use crate::Error;
use crate::pose::{Pose, Transform, math};

/// The seconds over which velocities are measured.
const MOMENT: f64 = 1.0 / 120.0;
const ROUNDING: f32 = 2e-6;

impl Work {
    /// Puts `setting` in the slot at `index`. `is_at_end` says that the old motion has run out, and
    /// so has its velocity only behind it.
    #[cold]
    pub(super) fn switch(
        &mut self,
        rig: &Rig,
        player: &mut Player,
        index: usize,
        setting: Setting,
        fade: f64,
        is_at_end: bool,
    ) -> Result<(), Error> {
        let Player { slots, open, poses, numbers, has_stepped, .. } = player;
        if setting.voice().is_some_and(|voice| voice.cue != Cue::Begun) {
            end_spans(rig, open, &mut self.fired, |span| span.slot == index);
        }
        if !*has_stepped {
            return begin(rig, slots, index, setting);
        }
        let moment = if is_at_end { -MOMENT } else { MOMENT };
        let [old, old_nearby, new, new_nearby, changed] = &mut self.numbers;
        let mut measure = |slots: &[SlotState], poses: [&mut Pose; 2], numbers: [&mut [f32]; 2]| {
            self.nearby.clone_from_slice(slots);
            advance(rig, &mut self.nearby, moment)?;
            let step = root_step(rig, &self.nearby, moment)?;
            let ([x, y, z], turn) = (step.translation(), step.turn());
            let travel: [f32; TRAVEL] = math::narrow([x, y, z, turn].map(|part| part / moment));
            let mut layers = reused(core::mem::take(&mut self.layers[0]));
            for ((slots, pose), numbers) in [slots, &self.nearby].iter().zip(poses).zip(numbers) {
                gather_layers(rig, slots, &mut layers);
                numbers[..TRAVEL].copy_from_slice(&travel);
                self.poser.animator.curves(&layers, &mut numbers[TRAVEL..])?;
                self.poser.pose(rig, slots, &mut layers, pose.into())?;
            }
            self.layers[0] = reused(layers);
            Ok::<(), Error>(())
        };
        measure(slots, self.old_poses.each_mut(), [old, old_nearby])?;
        begin(rig, slots, index, setting)?;
        measure(slots, self.poses.each_mut(), [new, new_nearby])?;

        // What the switch leaves alone keeps any fade that it has. It can reach a steadied joint
        // from above, since that joint turns against its parents.
        let ([at_switch, nearby], [before, before_nearby]) = (&self.poses, &self.old_poses);
        self.moved_joints.copy_from_slice(&rig.slots[index].reach);
        for top in rig.slots.iter().filter_map(|slot| slot.steady) {
            self.moved_joints[top] = 1.0;
        }
        let both = before.iter().zip(at_switch.iter()).zip(before_nearby.iter().zip(nearby.iter()));
        for (moved, (now, later)) in self.moved_joints.iter_mut().zip(both) {
            *moved *= f32::from(joints_differ(now) || joints_differ(later));
        }
        let (cpu, rate) = (self.poser.animator.settings.cpu, (1.0 / moment) as f32);
        let motion = |now, nearby| Motion { now, nearby, rate };
        let motions =
            [&self.old_poses, &self.poses].map(|[a, b]| motion(a.as_floats(), b.as_floats()));
        poses.switch(cpu, motions, fade, Some(&self.moved_joints))?;
        for (at, changed) in changed.iter_mut().enumerate() {
            *changed =
                f32::from(differ(old[at], new[at]) || differ(old_nearby[at], new_nearby[at]));
        }
        numbers.switch(cpu, [motion(old, old_nearby), motion(new, new_nearby)], fade, Some(changed))
    }
}

/// Whether two numbers are further apart than another order of blending could round them.
fn differ(a: f32, b: f32) -> bool {
    (a - b).abs() > ROUNDING * a.abs()
}

fn joints_differ((a, b): (Transform, Transform)) -> bool {
    let numbers = |own: Transform| own.translation.into_iter().chain(own.scale);
    let turns =
        |sign: f32| a.rotation.iter().zip(b.rotation).any(|(a, b)| (a - sign * b).abs() > ROUNDING);
    numbers(a).zip(numbers(b)).any(|(a, b)| differ(a, b)) || (turns(1.0) && turns(-1.0))
}
