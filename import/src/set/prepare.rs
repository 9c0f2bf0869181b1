//! The steps that make a take into a clip that is ready to play, in their order.

use blendlane::pose::{Clip, Pose, Wrap};

use super::request::{ClipRequest, Looping};
use super::{ClipSet, events, seam, source::Source, travel::Carrier};
use crate::error::{At, Result, error};
use crate::message::{list, quoted};

impl ClipSet {
    pub(super) fn import<'a>(&'a mut self, request: &'a ClipRequest) -> Result<(Clip, Source<'a>)> {
        (self.warnings.about, self.warnings.clip) = (request.to_string(), Some(self.names.0.len()));
        self.prepare(request).at(request)
    }

    fn prepare<'a>(&'a mut self, request: &'a ClipRequest) -> Result<(Clip, Source<'a>)> {
        let (Self { figure, warnings, root, names, .. }, take) = (self, &request.take);
        let unread = list(&take.motion.unread);
        if !unread.is_empty() {
            warnings
                .dropped(format!("left out, as not a node's transform or morph weights: {unread}"));
        }
        let curves = figure.add_curves(take, request.mirror, warnings)?;
        let mut source = Source::new(request, figure, warnings)?;
        figure.compare_up(request, warnings);
        let sample = |is_loop| -> Result<Clip> {
            let mut clip = source.clip(is_loop)?;
            let named = |&curve: &usize| (&figure.curves.names()[curve], figure.curve_rest[curve]);
            clip.set_curves(curves.iter().map(named))?;
            clip.set_source_rate(take.rate())?;
            clip.set_wrap(if is_loop { Wrap::Loop } else { Wrap::Clamp });
            Ok(clip)
        };

        let looping = request.looping();
        let mut clip = sample(looping != Looping::Never)?;
        let carrier = Carrier::find(&source, &clip)?;
        if looping != Looping::Never && request.open_loop {
            repeat_first_frame(&mut clip, carrier)?;
        }
        // A pack has closed its own loops.
        let is_closed = take.wrap() == Some(Wrap::Loop) && request.is_whole();
        let has_seam = looping != Looping::Never && !is_closed;
        if has_seam && !seam::may_close(&source, &clip, carrier, warnings)? {
            clip = sample(false)?;
        } else if looping == Looping::IfCycle
            && !request.open_loop
            // A cut ends where the user says, and only the take's own frames can be one short.
            && request.is_whole()
            && (clip.rate() / take.rate() - 1.0).abs() < 1e-3
            && seam::stops_a_frame_short(&clip)
        {
            repeat_first_frame(&mut clip, carrier)?;
            warnings.found(
                "it stops one frame short of a cycle, so its first frame was added at its end; \
                 `loop` keeps its length",
            );
        }
        if clip.wrap() == Wrap::Loop {
            source.start = source.loop_start();
        }

        let joint = carrier.map(|carrier| carrier.joint);
        *root = root.iter().copied().chain(joint).min();
        clip.set_events(events::find(&source, &clip, joint, warnings)?)?;
        if let Some(carrier) = carrier
            && (clip.wrap() == Wrap::Loop
                || request.root_motion
                || looping == Looping::IfCycle && carrier.travels(&clip))
        {
            carrier.extract(&mut clip, warnings)?;
        }
        if clip.wrap() == Wrap::Loop {
            clip.close_loop();
        }
        if request.restarts {
            clip.restore_root_motion();
        }
        if request.additive {
            make_additive(&mut clip, &source)?;
        }
        clip.set_mask(&mask(&clip, &source)?)?;
        let wanted = request.name.clone().unwrap_or_else(|| take.name());
        clip.set_name(names.claim(wanted.trim(), "clip", names.0.len()));
        Ok((clip, source))
    }
}

fn repeat_first_frame(clip: &mut Clip, carrier: Option<Carrier>) -> Result<()> {
    let transforms: Vec<_> = match carrier {
        Some(carrier) => carrier.after_last_frame(clip)?.iter().collect(),
        None => clip.frame(0).iter().flat_map(|pose| pose.iter()).collect(),
    };
    let curves = clip.frame_curves(0).unwrap_or_default().to_vec();
    Ok(clip.push_frame(&transforms, &curves)?)
}

/// The reference is the clip's first frame, unless a pack has given it one.
fn make_additive(clip: &mut Clip, source: &Source) -> Result<()> {
    let mut pose = Pose::new(clip.joint_count());
    clip.sample(0.0, Wrap::Clamp, &mut pose)?;
    let mut curves = clip.frame_curves(0).unwrap_or_default().to_vec();
    if let Some(packed) = &source.request.take.motion.packed
        && let Some((reference, values)) = packed.clip().reference()
    {
        for (&joint, &own) in source.joints.iter().zip(&*packed.joints) {
            joint.zip(reference.get(own)).map(|(joint, to)| pose.set(joint, to)).transpose()?;
        }
        source.reflect(&mut pose)?;
        curves = values.into();
    }
    clip.make_additive(&pose, &curves).map_err(|cause| match cause {
        blendlane::Error::ZeroScale { joint, .. } => error!(
            Incompatible,
            "its first frame cannot be a reference: joint {} has a scale of zero",
            quoted(&source.figure.skeleton.names()[joint])
        ),
        cause => cause.into(),
    })
}

/// The joints that the clip sets, at a pack's weights, within the request's masks.
fn mask(clip: &Clip, source @ Source { request, figure, .. }: &Source) -> Result<Vec<f32>> {
    let mut mask = clip.mask().to_vec();
    if let Some(packed) = &request.take.motion.packed {
        let matched =
            source.joints.iter().enumerate().filter_map(|(own, joint)| Some((own, (*joint)?)));
        mask.fill(0.0);
        matched.for_each(|(own, joint)| mask[joint] = packed.weight(own));
        let swapped = figure.pairs.iter().filter(|_| request.mirror);
        swapped.for_each(|&(left, right)| mask.swap(left, right));
    }
    let mut inside = vec![f32::from(request.masks.is_empty()); mask.len()];
    for top in &request.masks {
        let below = figure.hierarchy("`mask=`")?.mask(figure.joints.joint(top).at("`mask=`")?)?;
        inside.iter_mut().zip(below).for_each(|(inside, below)| *inside = inside.max(below));
    }
    Ok(mask.iter().zip(inside).map(|(weight, inside)| weight * inside).collect())
}
