//! Puts gaits that have no footfalls in step.
//!
//! Each gets one mark in its cycle, where it best matches the gait that moves most. The match is the
//! correlation of the joints' rotations about their means, so it needs no names of feet.

use blendlane::pose::{Clip, Pose, Wrap};
use blendlane::sync::{Event, hash};

use crate::calls::Outcome;

const PHASES: usize = 48;
/// No listener can ask for it, since the script ends names at a NUL.
const MARK: u64 = hash("\0cycle");

pub fn mark(gaits: &mut [Clip]) -> Outcome<()> {
    let swings = gaits.iter().map(swings).collect::<Outcome<Vec<_>>>()?;
    let energy = |own: &&Vec<f32>| likeness(own, own, 0);
    let Some(leader) = swings.iter().max_by(|a, b| energy(a).total_cmp(&energy(b))) else {
        return Ok(());
    };
    for (clip, own) in gaits.iter_mut().zip(&swings) {
        let matches = (0..PHASES).rev().map(|phase| (likeness(leader, own, phase), phase));
        let phase = matches.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |best| best.1);
        let time = clip.duration() * phase as f64 / PHASES as f64;
        clip.set_events([Event::from_hashes(time, MARK, MARK)])?;
    }
    Ok(())
}

/// The parts of every rotation at each phase in turn, less their means over the cycle.
fn swings(clip: &Clip) -> Outcome<Vec<f32>> {
    let (mut pose, mut parts) = (Pose::new(clip.joint_count()), Vec::new());
    for phase in 0..PHASES {
        clip.sample(clip.duration() * phase as f64 / PHASES as f64, Wrap::Clamp, &mut pose)?;
        for joint in pose.iter() {
            // Products of parts are the same for `q` and `−q`.
            let [x, y, z, w] = joint.rotation;
            parts.extend([x * w, y * w, z * w, x * y, y * z, z * x]);
        }
    }
    let width = parts.len() / PHASES;
    for first in 0..width {
        let mean = parts[first..].iter().step_by(width).sum::<f32>() / PHASES as f32;
        parts[first..].iter_mut().step_by(width).for_each(|part| *part -= mean);
    }
    Ok(parts)
}

/// How well `own`, from `phase` on, follows `leader` from its start.
fn likeness(leader: &[f32], own: &[f32], phase: usize) -> f32 {
    let (before, after) = own.split_at(own.len() / PHASES * phase);
    leader.iter().zip(after.iter().chain(before)).map(|(a, b)| a * b).sum()
}
