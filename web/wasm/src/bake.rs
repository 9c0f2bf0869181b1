//! Makes a pack from three.js's nodes and keys, one clip at a time.

use std::mem;

use blendlane::pack::Pack;
use blendlane::pose::{
    Axis, Clip, CompactClip, Interpolation, KeyTrack, Resampler, Skeleton, Target, Transform,
};

use crate::calls::{Outcome, answer, handle};
use crate::setup::Setup;
use crate::{gaits, travel};

/// Joints and curves in all frames of a clip. That is 160 MB before it is compacted.
const MOST_SAMPLES: f64 = 4e6;
/// three.js turns along an arc between two keys, and a clip along the chord. With no more than this
/// many radians in a frame, the two differ by under a thousandth of a radian.
const MOST_TURN: f64 = 0.6;
const MOST_RATE_FOR_TURNS: f64 = 240.0;

// What a clip is for.
const ADDITIVE: u32 = 1;
const GAIT: u32 = 2;
const ROOT_MOTION: u32 = 4;

pub struct Draft {
    pack: Pack,
    tolerance: Option<f32>,
    /// The keys of the clip to come, and the skeleton's index of each of its curves.
    tracks: Vec<KeyTrack>,
    curves: Vec<usize>,
    /// Its fastest turn between two keys, in radians a second.
    spin: f64,
    /// They wait for each other, to be put in step.
    gaits: Vec<Clip>,
}

impl Draft {
    /// The tracks so far, as a clip of `duration`.
    fn resample(&mut self, duration: f64, is_additive: bool) -> Outcome<Clip> {
        let (tracks, curves) = (mem::take(&mut self.tracks), mem::take(&mut self.curves));
        let skeleton = self.pack.skeleton();
        let resampler = Resampler::new(&tracks)?.with_span(0.0, duration)?;
        let mut rate = resampler.rate_within(skeleton, self.tolerance);
        let wanted = mem::take(&mut self.spin) / MOST_TURN;
        while rate < wanted && 2.0 * rate <= MOST_RATE_FOR_TURNS {
            rate *= 2.0;
        }
        if duration * rate * (skeleton.len() + curves.len()) as f64 > MOST_SAMPLES {
            return Err("its frames hold over 4 million joints and curves in all".into());
        }
        let mut clip = match is_additive {
            true => differences(&resampler, skeleton, rate)?,
            false => resampler.clip(skeleton, rate)?,
        };
        let (names, rest) = (skeleton.curve_names(), skeleton.curve_rest());
        clip.set_curves(curves.iter().map(|&curve| (&names[curve], rest[curve])))?;
        Ok(clip)
    }

    fn push(&mut self, clip: &Clip) -> Outcome<()> {
        let compact = match self.tolerance {
            Some(tolerance) => CompactClip::with_tolerance(clip, self.pack.skeleton(), tolerance),
            None => CompactClip::new(clip, self.pack.skeleton()),
        };
        Ok(self.pack.push(compact?)?)
    }
}

fn fastest_turn(times: &[f64], rotations: &[[f32; 4]]) -> f64 {
    let speeds = times.windows(2).zip(rotations.windows(2)).map(|(times, ends)| {
        let cosine: f32 = (0..4).map(|part| ends[0][part] * ends[1][part]).sum();
        2.0 * libm::acos(cosine.abs().min(1.0).into()) / (times[1] - times[0])
    });
    speeds.filter(|speed| speed.is_finite()).fold(0.0, f64::max)
}

/// An additive clip of three.js holds a difference of scales, where ours holds their ratio.
fn differences(resampler: &Resampler, skeleton: &Skeleton, rate: f64) -> Outcome<Clip> {
    let no_change = vec![Transform { scale: [0.0; 3], ..Transform::IDENTITY }; skeleton.len()];
    let still = Skeleton::new(skeleton.names(), skeleton.parents(), &no_change)?;
    let mut clip = resampler.clip(&still, rate)?;
    let mut changes = no_change;
    clip.edit_poses(|pose| {
        pose.copy_to_transforms(&mut changes)?;
        for (change, rest) in changes.iter_mut().zip(skeleton.rest().iter()) {
            for (own, rest) in change.scale.iter_mut().zip(rest.scale) {
                *own = if rest == 0.0 { 1.0 } else { 1.0 + *own / rest };
            }
        }
        pose.copy_from_transforms(&changes)
    })?;
    let identity = blendlane::pose::Pose::new(skeleton.len());
    clip.make_additive(&identity, &vec![0.0; clip.curve_count()])?;
    Ok(clip)
}

/// The slots have the joints' names and then the curves', the parents, the rest pose and the curves'
/// rest values. A tolerance that is NaN asks for the default.
#[unsafe(no_mangle)]
extern "C" fn draft_new(tolerance: f32) -> usize {
    answer(|[names, parents, rest, curve_rest]| {
        let parents: Vec<_> = parents.items::<i32>().iter().map(|&at| at.try_into().ok()).collect();
        let names = names.names()?;
        let (joints, curves) = names.split_at_checked(parents.len()).ok_or("too few names")?;
        let mut skeleton = Skeleton::new(joints.iter().copied(), &parents, rest.items())?;
        for (name, &rest) in curves.iter().zip(curve_rest.items()) {
            skeleton.add_curve(name, rest)?;
        }
        let mut pack = Pack::new(skeleton)?;
        pack.set_up(Axis::Y);
        let tolerance = Some(tolerance).filter(|tolerance| !tolerance.is_nan());
        let (tracks, curves, spin, gaits) = Default::default();
        Ok(handle(Draft { pack, tolerance, tracks, curves, spin, gaits }))
    })
}

#[unsafe(no_mangle)]
extern "C" fn draft_free(_: Box<Draft>) {}

/// Slot 0 has the times, and slot 1 the values. `part` is a translation, a rotation, a scale, or
/// the curves from `index` on.
#[unsafe(no_mangle)]
extern "C" fn draft_add_track(draft: &mut Draft, part: u32, index: usize, shape: usize) -> usize {
    answer(|[times, values, ..]| {
        let target = match part {
            0 => Target::Translation(index),
            1 => Target::Rotation(index),
            2 => Target::Scale(index),
            _ => Target::Curve(draft.curves.len()),
        };
        let shape = [Interpolation::Step, Interpolation::Linear, Interpolation::Cubic][shape];
        // The resampler would find this too, but could no longer name the track.
        if let Some(at) = values.items::<f32>().iter().position(|value| !value.is_finite()) {
            return Err(format!("value {at} is not finite").into());
        }
        let track = KeyTrack::new(target, shape, times.items(), values.items())?;
        if let Target::Curve(_) = target {
            if index + track.width() > draft.pack.skeleton().curve_names().len() {
                return Err("it has more values than its property".into());
            }
            draft.curves.extend(index..index + track.width());
        }
        if let (Target::Rotation(_), Interpolation::Linear) = (target, shape) {
            draft.spin = draft.spin.max(fastest_turn(times.items(), values.items()));
        }
        draft.tracks.push(track);
        Ok(0)
    })
}

/// Makes a clip of the tracks so far. Slot 0 has its name.
#[unsafe(no_mangle)]
extern "C" fn draft_add_clip(draft: &mut Draft, duration: f64, uses: u32) -> usize {
    answer(|[name, ..]| {
        let is = |flag: u32| uses & flag != 0;
        let mut clip = draft.resample(duration, is(ADDITIVE))?;
        clip.set_name(name.text()?);
        if is(GAIT | ROOT_MOTION) && !is(ADDITIVE) {
            travel::extract(&mut clip, draft.pack.skeleton(), is(GAIT))?;
        }
        match is(GAIT) {
            true => draft.gaits.push(clip),
            false => draft.push(&clip)?,
        }
        Ok(0)
    })
}

#[unsafe(no_mangle)]
extern "C" fn draft_finish(mut draft: Box<Draft>) -> usize {
    answer(|_| {
        let mut gaits = mem::take(&mut draft.gaits);
        gaits::mark(&mut gaits)?;
        gaits.iter().try_for_each(|clip| draft.push(clip))?;
        Ok(handle(Setup::new(draft.pack)))
    })
}
