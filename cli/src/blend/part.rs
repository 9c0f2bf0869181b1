//! One clip's part in a blend: its frames on the output's skeleton, and its settings.

use anyhow::{Context, Result, ensure};
use blendlane::Mode;
use blendlane::pose::{Clip, Pose, RootMotion, Transform, Wrap};

use super::cast::Cast;
use crate::anatomy::{sides, symmetry};
use crate::clip_spec::ClipSpec;
use crate::motion::{self, Length, Motion};
use crate::progress::Progress;
use crate::{limits, report};

pub struct Part {
    pub spec: ClipSpec,
    pub clip: Clip,
    pub wrap: Wrap,
    /// A weight for each output joint: 0 where the clip is masked or does not animate it.
    pub mask: Vec<f32>,
    /// The output channel of each of the clip's curves.
    pub channels: Vec<u16>,
    /// Where the clip starts in its file, and the rate that the file's frames count in.
    pub first_frame: usize,
    pub file_rate: f64,
    pub file_seconds: f64,
    /// What was taken out of the clip, if it now plays in place.
    pub travel: Option<RootMotion>,
}

/// Which of a file's frames go into a clip: `count` of them, from `first` to `last`.
struct Cut {
    first: f64,
    last: f64,
    count: usize,
    rate: f64,
}

impl Part {
    pub fn new(
        spec: &ClipSpec,
        motion: &Motion,
        cast: &mut Cast,
        fps: f64,
        loops: bool,
    ) -> Result<Self> {
        if spec.mode != Mode::Additive && spec.weight.0.min(spec.weight.1) < 0.0 {
            report::warn(format_args!(
                "{spec}: a negative weight counts as 0 unless `mode=additive`"
            ));
        }
        let joints = cast.match_joints(motion, spec)?;
        let loops = loops && !spec.once;
        let cut = Cut::new(spec, motion, fps, loops)?;
        let mut clip = cut.take_from(motion, &joints, cast)?;
        let mut mask = vec![0.0; cast.rest.len()];
        for (own, joint) in motion.joints.iter().zip(&joints) {
            if let Some(joint) = *joint {
                mask[joint] = f32::from(own.is_animated());
            }
        }
        if spec.mirror && !motion.joints.is_empty() {
            clip = mirrored(&clip, spec, cast)?;
            let partners = sides::partners(mask.len(), &cast.pairs);
            mask = partners.iter().map(|&partner| mask[partner]).collect();
        }
        apply_masks(&mut mask, &spec.masks, cast)?;
        Ok(Self {
            spec: spec.clone(),
            clip,
            wrap: if loops { Wrap::Loop } else { Wrap::Clamp },
            mask,
            channels: cast.add_curves(motion, spec)?,
            first_frame: cut.first as usize,
            file_rate: motion.rate,
            file_seconds: motion.seconds(),
            travel: None,
        })
    }
}

impl Cut {
    fn new(spec: &ClipSpec, motion: &Motion, fps: f64, loops: bool) -> Result<Self> {
        let end = motion.frame_count() - 1;
        let (first, last) = (spec.frames.0.unwrap_or(0), spec.frames.1.unwrap_or(end));
        let asked = first.max(last);
        ensure!(asked <= end, "`frames=` asks for frame {asked}, but the file has frames 0..{end}");
        let Length::Seconds(seconds) = motion.length else {
            return Ok(Self {
                first: first as f64,
                last: last as f64,
                count: last - first + 1,
                rate: motion.rate,
            });
        };
        // Keys are evaluated at the output's own times, so that steps stay sharp and curves exact.
        // A loop must keep its length, so there the rate gives way until whole frames fit.
        let (first, last) =
            (first as f64, (last as f64).min(seconds * motion.rate).max(first as f64));
        let seconds = (last - first) / motion.rate;
        let steps = motion::steps_to_cover(seconds, fps);
        let fits = (steps as f64 - seconds * fps).abs() < 1e-3;
        let rate = if loops && !fits { steps as f64 / seconds } else { fps };
        Ok(Self { first, last, count: steps + 1, rate })
    }

    /// A few keys can stand for a great many frames.
    fn check_room(&self, joints: usize, curves: usize) -> Result<()> {
        // Poses are stored in blocks of 16 joints.
        let frame =
            joints.next_multiple_of(16) * size_of::<Transform>() + curves * size_of::<f32>();
        let (count, bytes, limit) =
            (self.count, self.count.saturating_mul(frame), limits::CLIP_BYTES);
        ensure!(
            bytes <= limit,
            "{count} frames are over the limit of {} MiB; choose fewer with `frames=`",
            limit >> 20
        );
        // A clip that cannot grow aborts the program, so ask first for the most that it may take.
        let mut probe = Vec::<u8>::new();
        let room = std::hint::black_box(&mut probe).try_reserve_exact(bytes.saturating_mul(3));
        ensure!(
            room.is_ok(),
            "there is not enough memory for {count} frames; choose fewer with `frames=`"
        );
        Ok(())
    }

    fn take_from(&self, motion: &Motion, joints: &[Option<usize>], cast: &Cast) -> Result<Clip> {
        self.check_room(cast.rest.len(), motion.curves.len())?;
        let mut own: Vec<_> = match &motion.rig {
            Some(rig) => rig.skeleton.rest().iter().collect(),
            None => cast.rest_for(joints),
        };
        let (mut pose, mut curves) = (cast.rest.clone(), vec![0.0; motion.curves.len()]);
        let mut clip = Clip::new(pose.len(), curves.len(), self.rate)?;
        let mut progress = Progress::new("preparing", self.count as u64, true);
        for index in 0..self.count {
            let frame = self.first + index as f64 * (motion.rate / self.rate);
            motion.frames.write(frame.min(self.last), &mut own, &mut curves);
            for (joint, &transform) in joints.iter().zip(&own) {
                if let Some(joint) = *joint {
                    pose[joint] = transform;
                }
            }
            clip.push_frame(&pose, &curves)?;
            progress.advance(1);
        }
        Ok(clip)
    }
}

fn mirrored(clip: &Clip, spec: &ClipSpec, cast: &Cast) -> Result<Clip> {
    let mirror = symmetry::mirror(&cast.rig("`mirror`")?.skeleton, &cast.pairs, clip)?;
    if cast.pairs.is_empty() {
        report::warn(format_args!(
            "{spec}: no joint names say left or right, so each joint mirrors itself"
        ));
    }
    let mut out = Clip::new(clip.joint_count(), clip.curve_count(), clip.rate())?;
    let (mut pose, mut transforms) = (Pose::new(clip.joint_count()), cast.rest.clone());
    for (frame, curves) in (0..).map_while(|index| clip.frame(index).zip(clip.frame_curves(index)))
    {
        mirror.apply(frame, &mut pose)?;
        pose.copy_to_transforms(&mut transforms)?;
        out.push_frame(&transforms, curves)?;
    }
    Ok(out)
}

fn apply_masks(mask: &mut [f32], tops: &[String], cast: &Cast) -> Result<()> {
    let mut inside = vec![f32::from(tops.is_empty()); mask.len()];
    for top in tops {
        let skeleton = &cast.rig("`mask=`")?.skeleton;
        let below = skeleton.mask(cast.joints.joint(top).context("`mask=`")?)?;
        inside.iter_mut().zip(below).for_each(|(inside, below)| *inside = inside.max(below));
    }
    mask.iter_mut().zip(inside).for_each(|(weight, inside)| *weight *= inside);
    Ok(())
}
