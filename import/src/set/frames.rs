//! A take's frames on the set's skeleton: cut, sampled, mirrored and masked.

use blendlane::pose::{Clip, Pose, Transform, Wrap};

use super::{figure::Figure, request::ClipRequest};
use crate::anatomy::{sides, symmetry};
use crate::error::{At, Result, ensure};
use crate::limits::CLIP_BYTES;
use crate::message::list;
use crate::motion::{self, Length};
use crate::take::Take;
use crate::warning::{Warnings, tell};

/// The clip that `request` asks for, before its root motion and events are seen to.
pub fn import(request: &ClipRequest, figure: &mut Figure, warnings: &mut Warnings) -> Result<Clip> {
    let take = &request.take;
    if !take.motion.unread.is_empty() {
        let unread = list(&take.motion.unread);
        tell!(warnings, Dropped, "left out, as not a node's transform or morph weights: {unread}");
    }
    if let Some(time) = take.motion.frames.early_key() {
        tell!(warnings, Dropped, "its keys start at {time:.3} s, and all before 0 s is left out");
    }
    if sample_rate(request).is_none()
        && !take.file.is_rate_given
        && let Some(loss) = take.dropped_keys(take.rate())
    {
        tell!(warnings, Dropped, "{loss}; `rate=` chooses another rate");
    }
    let joints = figure.match_joints(take, warnings)?;
    let mut clip = Sampling::new(request)?.sample(take, &joints, figure)?;
    let mut mask = vec![0.0; figure.skeleton.len()];
    for (own, joint) in joints.iter().enumerate() {
        if let Some(joint) = *joint {
            mask[joint] = take
                .motion
                .packed
                .as_ref()
                .map_or(take.animates(own).into(), |packed| packed.weight(own));
        }
    }
    if request.mirror && !joints.is_empty() {
        mirror(&mut clip, figure, warnings)?;
        let partners = sides::partners(mask.len(), &figure.pairs);
        mask = partners.iter().map(|&partner| mask[partner]).collect();
    }
    apply_masks(&mut mask, &request.masks, figure)?;
    clip.set_mask(&mask)?;
    clip.set_name(request.name.clone().unwrap_or_else(|| take.name()));
    clip.set_wrap(if request.looping { Wrap::Loop } else { Wrap::Clamp });
    clip.set_source_rate(take.rate())?;
    let curves = figure.add_curves(take, request.mirror, warnings)?;
    let named = |curve: usize| (&figure.curves.names()[curve], figure.curve_rest[curve]);
    clip.set_curves(curves.into_iter().map(named))?;
    Ok(clip)
}

/// The caller's sample rate. An open loop ignores it, since the frame that closes the loop must be
/// one of the take's own.
fn sample_rate(request: &ClipRequest) -> Option<f64> {
    request.sample_rate.filter(|_| !(request.looping && request.open_loop))
}

/// Which of a take's frames go into a clip: `count` of them, from `first` to `last`.
struct Sampling {
    first: f64,
    last: f64,
    count: usize,
    rate: f64,
}

impl Sampling {
    fn new(request: &ClipRequest) -> Result<Self> {
        let motion = request.take.motion;
        let end = motion.frame_count() - 1;
        let (first, last) = (request.frames.0, request.frames.1.unwrap_or(end));
        let asked = first.max(last);
        ensure!(
            asked <= end,
            NotFound,
            "`frames=` asks for frame {asked}, but the file has frames 0..{end}"
        );
        ensure!(first <= last, NotFound, "`frames=` holds no frame");
        let Length::Keys { seconds, .. } = motion.length else {
            let count = last - first + 1;
            return Ok(Self { first: first as f64, last: last as f64, count, rate: motion.rate });
        };
        let wanted = sample_rate(request).unwrap_or(motion.rate);
        let wanted = motion.packed.as_ref().map_or(wanted, |packed| packed.clip.rate());
        motion::check_rate(wanted)?;
        // Keys are evaluated at the caller's own times, so that steps stay sharp and curves exact.
        // A loop must keep its length, so there the rate gives way until whole frames fit.
        let (first, last) =
            (first as f64, (last as f64).min(seconds * motion.rate).max(first as f64));
        let seconds = (last - first) / motion.rate;
        let steps = motion::steps_to_cover(seconds, wanted);
        let fits = (steps as f64 - seconds * wanted).abs() < 1e-3;
        let rate = if request.looping && !fits { steps as f64 / seconds } else { wanted };
        Ok(Self { first, last, count: steps + 1, rate })
    }

    /// A few keys can stand for a great many frames.
    fn check_room(&self, joints: usize, curves: usize) -> Result<()> {
        // Poses are stored in blocks of 16 joints.
        let frame =
            joints.next_multiple_of(16) * size_of::<Transform>() + curves * size_of::<f32>();
        let (count, bytes, limit) =
            (self.count, self.count.saturating_mul(frame), CLIP_BYTES >> 20);
        ensure!(
            bytes <= CLIP_BYTES,
            TooLarge,
            "{count} frames are over the limit of {limit} MiB; choose fewer with `frames=`"
        );
        // A clip that cannot grow aborts the program, so first try to reserve the most it may take.
        let mut probe = Vec::<u8>::new();
        let room = std::hint::black_box(&mut probe).try_reserve_exact(bytes.saturating_mul(3));
        ensure!(
            room.is_ok(),
            TooLarge,
            "there is not enough memory for {count} frames; choose fewer with `frames=`"
        );
        Ok(())
    }

    fn sample(&self, take: &Take, joints: &[Option<usize>], figure: &Figure) -> Result<Clip> {
        self.check_room(figure.skeleton.len(), take.curves.len())?;
        let (mut own, mut pose) = (figure.rest_for(take, joints), figure.rest());
        let (mut file_curves, mut curves) = (vec![0.0; take.file.curves.len()], Vec::new());
        let mut clip = Clip::new(pose.len(), take.curves.len(), self.rate)?;
        for index in 0..self.count {
            let frame = self.first + index as f64 * (take.rate() / self.rate);
            take.motion.frames.write(frame.min(self.last), &mut own, &mut file_curves);
            for (joint, &transform) in joints.iter().zip(&own) {
                if let Some(joint) = *joint {
                    pose[joint] = transform;
                }
            }
            curves.clear();
            curves.extend(take.curves.iter().map(|&curve| file_curves[curve]));
            clip.push_frame(&pose, &curves)?;
        }
        Ok(clip)
    }
}

fn mirror(clip: &mut Clip, figure: &Figure, warnings: &mut Warnings) -> Result<()> {
    let mirror = symmetry::mirror(figure.hierarchy("`mirror`")?, &figure.pairs, figure.up, clip)?;
    if figure.pairs.is_empty() {
        tell!(
            warnings,
            Doubt,
            "no joint names say left or right, so each joint mirrors itself; `--pair` can give the pairs"
        );
    }
    let mut out = Pose::new(clip.joint_count());
    Ok(clip.edit_poses(|pose| {
        mirror.apply(&*pose, &mut out)?;
        std::mem::swap(pose, &mut out);
        Ok(())
    })?)
}

fn apply_masks(mask: &mut [f32], tops: &[String], figure: &Figure) -> Result<()> {
    let mut inside = vec![f32::from(tops.is_empty()); mask.len()];
    for top in tops {
        let below = figure.hierarchy("`mask=`")?.mask(figure.joints.joint(top).at("`mask=`")?)?;
        inside.iter_mut().zip(below).for_each(|(inside, below)| *inside = inside.max(below));
    }
    mask.iter_mut().zip(inside).for_each(|(weight, inside)| *weight *= inside);
    Ok(())
}
