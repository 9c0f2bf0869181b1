//! A pack as a motion file. Each clip is a take, as it was before it was prepared.

use std::sync::Arc;

use blendlane::Mode;
use blendlane::pack::{self, Pack};
use blendlane::pose::{
    self, CompactClip, Interpolation, KeyTrack, Layer, Pose, Skeleton, Skin, Target, Wrap,
};

use crate::error::{Error, ErrorKind, Result, ensure};
use crate::file::{Format, MotionFile, ReadOptions, TakeInfo};
use crate::limits::{self, DEPTH};
use crate::motion::{self, Columns, Motion};

pub struct Packed {
    pack: Arc<Pack>,
    index: usize,
    /// Each of the file's joints in the pack.
    pub joints: Arc<[usize]>,
}

pub fn read(bytes: &[u8], options: &ReadOptions) -> Result<MotionFile> {
    let pack = Arc::new(Pack::from_bytes(bytes).map_err(|error| {
        let is_later = matches!(error, pack::Error::LaterVersion { .. });
        Error::new(if is_later { ErrorKind::Unsupported } else { ErrorKind::Invalid }, error)
    })?);
    let (skeleton, order) = depth_first(pack.skeleton())?;
    let (mut takes, mut motions) = (Vec::new(), Vec::new());
    for (index, clip) in pack.clips().iter().enumerate() {
        let (rate, seconds) = (options.rate.unwrap_or(clip.source_rate()), clip.duration());
        let packed = Some(Packed { pack: pack.clone(), index, joints: order.clone() });
        let motion =
            Motion { rate, fixed_rate: Some(clip.rate()), seconds, packed, ..Motion::default() };
        takes.push(TakeInfo { name: Some(clip.name().into()), seconds });
        motions
            .push(motion::check_rate(rate).and(motion::check_rate(clip.rate())).map(|()| motion));
    }
    let mut places = vec![0; order.len()];
    order.iter().enumerate().for_each(|(own, &joint)| places[joint] = own);
    let skins = pack.skins().iter().map(|skin| {
        let joints = skin.joints().iter().map(|&joint| places[joint]).collect();
        Ok(Skin::new(
            skin.name().unwrap_or_default(),
            &skeleton,
            joints,
            skin.inverse_binds().into(),
        )?)
    });
    let (skins, up) = (skins.collect(), pack.up());
    let rest = pack.skeleton().curve_rest().iter().copied();
    let curves = pack.skeleton().curve_names().iter().cloned().zip(rest).collect();
    // A pack of CSV has no up axis, and only roots. A lone joint needs no parents.
    let has_parents = skeleton.len() == 1 || skeleton.parents().iter().any(Option::is_some);
    let has_hierarchy = !skeleton.is_empty() && (up.is_some() || has_parents);
    let file = MotionFile::new(Format::Pack, skeleton, Motion::of_keys(Vec::new(), None)?);
    let motions = if takes.is_empty() { file.motions } else { motions };
    Ok(MotionFile { has_hierarchy, up, curves, takes, motions, skins, ..file })
}

impl Packed {
    pub fn clip(&self) -> &CompactClip {
        &self.pack.clips()[self.index]
    }

    pub fn weight(&self, joint: usize) -> f32 {
        self.clip().mask()[self.joints[joint]].max(0.0)
    }

    /// Each target as the file counts it, and as the clip does.
    fn target_pairs(&self) -> impl Iterator<Item = (Target, Target)> {
        let joints = self.joints.iter().enumerate().filter(|&(own, _)| self.weight(own) > 0.0);
        let parts = [Target::Translation, Target::Rotation, Target::Scale];
        let curves = self.clip().curve_names().iter().enumerate().filter_map(|(curve, name)| {
            Some((Target::Curve(self.pack.skeleton().find_curve(name)?), Target::Curve(curve)))
        });
        joints
            .flat_map(move |(own, &joint)| parts.map(|part| (part(own), part(joint))))
            .chain(curves)
    }

    pub fn targets(&self) -> Vec<Target> {
        self.target_pairs().map(|(in_file, _)| in_file).collect()
    }

    /// The clip's frames, with its reference pose and its travel put back.
    pub fn tracks(&self) -> Result<Vec<KeyTrack>> {
        let clip = self.clip();
        limits::check_room(clip.frame_count(), clip.joint_count(), clip.curve_count())?;
        let mut columns = Columns::new(self.target_pairs().map(|(_, in_clip)| in_clip));
        let (mut pose, mut curves) = (Pose::new(clip.joint_count()), vec![0.0; clip.curve_count()]);
        for time in (0..clip.frame_count()).map(|frame| frame as f64 / clip.rate()) {
            play(clip, time, &mut pose)?;
            clip.sample_curves(time, Wrap::Clamp, &mut curves)?;
            let reference = clip.reference().map_or(&[][..], |(_, curves)| curves);
            curves.iter_mut().zip(reference).for_each(|(value, reference)| *value += reference);
            columns.push(&pose.iter().collect::<Vec<_>>(), &curves)?;
        }
        let columns =
            columns.0.into_iter().zip(self.targets()).map(|((own, mode, values), target)| {
                (target, if clip.is_held(own) { Interpolation::Step } else { mode }, values)
            });
        Ok(Motion::of_frames(clip.rate(), clip.frame_count(), columns)?.keys)
    }
}

/// The pose that `clip` stands for at `time`: on its reference pose, and where its root has got to.
pub fn play(clip: &CompactClip, time: f64, out: &mut Pose) -> Result<()> {
    clip.sample(time, Wrap::Clamp, &mut *out)?;
    if let Some((reference, _)) = clip.reference() {
        pose::blend(reference, &[Layer::new(Mode::Additive, &out.clone(), 1.0)], &mut *out)?;
    }
    if let Some(motion) = clip.root_motion() {
        motion.place(motion.start().then(motion.step(0.0, time, Wrap::Clamp)?)?, out)?;
    }
    Ok(())
}

/// The skeleton in the order that the other formats have, and each joint's index in the pack.
fn depth_first(skeleton: &Skeleton) -> Result<(Skeleton, Arc<[usize]>)> {
    let mut children = vec![Vec::new(); skeleton.len() + 1];
    for (joint, parent) in skeleton.parents().iter().enumerate().rev() {
        children[parent.unwrap_or(skeleton.len())].push(joint);
    }
    let mut waiting: Vec<_> = children[skeleton.len()].iter().map(|&top| (top, None, 1)).collect();
    let (mut order, mut parents) = (Vec::new(), Vec::new());
    while let Some((joint, parent, depth)) = waiting.pop() {
        ensure!(depth <= DEPTH, TooLarge, "joints nest deeper than the limit of {DEPTH}");
        waiting.extend(children[joint].iter().map(|&child| (child, Some(order.len()), depth + 1)));
        order.push(joint);
        parents.push(parent);
    }
    let rest: Vec<_> = order.iter().filter_map(|&joint| skeleton.rest().get(joint)).collect();
    let names = order.iter().map(|&joint| (skeleton.names()[joint].as_str(), joint));
    Ok((Skeleton::new(crate::names::make_unique(names, "joint"), &parents, &rest)?, order.into()))
}
