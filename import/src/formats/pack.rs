//! A pack as a motion file. Each clip is a take, as it was before it was prepared.

use std::sync::Arc;

use blendlane::Mode;
use blendlane::pack::{self, Pack};
use blendlane::pose::{
    self, CompactClip, Interpolation, KeyTrack, Layer, Pose, Skin, Target, Wrap,
};

use super::tree;
use crate::error::{Error, ErrorKind, Result};
use crate::file::{Format, MotionFile, ReadOptions};
use crate::limits;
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
    let (own, count) = (pack.skeleton(), pack.skeleton().len());
    let mut children = vec![Vec::new(); count + 1];
    (0..count).for_each(|joint| children[own.parents()[joint].unwrap_or(count)].push(joint));
    let (skeleton, order) = tree::skeleton(children[count].iter().copied(), "joint", |joint| {
        Ok((
            &own.names()[joint],
            own.rest().get(joint).unwrap_or_default(),
            children[joint].clone(),
        ))
    })?;
    let (order, mut places) = (Arc::<[usize]>::from(order), vec![0; count]);
    order.iter().enumerate().for_each(|(own, &joint)| places[joint] = own);
    let skins = pack.skins().iter().map(|skin| {
        let joints = skin.joints().iter().map(|&joint| places[joint]).collect();
        let name = skin.name().unwrap_or_default();
        Ok(Skin::new(name, &skeleton, joints, skin.inverse_binds().into())?)
    });
    let (skins, up) = (skins.collect(), pack.up());
    let curves = own.curve_names().iter().cloned().zip(own.curve_rest().to_vec()).collect();
    // A pack of CSV has no up axis, and only roots. A lone joint needs no parents.
    let has_hierarchy = count > 0 && (up.is_some() || count == 1 || children[count].len() < count);
    let mut file = MotionFile::new(Format::Pack, skeleton, Motion::of_keys(Vec::new(), None)?);
    for (index, clip) in pack.clips().iter().enumerate() {
        let (rate, seconds) = (options.rate.unwrap_or(clip.source_rate()), clip.duration());
        let packed = Some(Packed { pack: pack.clone(), index, joints: order.clone() });
        let motion =
            Motion { rate, fixed_rate: Some(clip.rate()), seconds, packed, ..Motion::default() };
        let checked = motion::check_rate(rate).and(motion::check_rate(clip.rate()));
        file.push_take(Some(clip.name().into()), checked.map(|()| motion));
    }
    Ok(MotionFile { has_hierarchy, up, curves, skins, ..file })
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
        let parts =
            joints.flat_map(move |(own, &joint)| parts.map(|part| (part(own), part(joint))));
        parts.chain(curves)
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
        for ((own, mode, _), target) in columns.0.iter_mut().zip(self.targets()) {
            (*mode, *own) = (if clip.is_held(*own) { Interpolation::Step } else { *mode }, target);
        }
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
