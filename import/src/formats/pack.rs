//! A pack as a motion file. Each clip is a take, with its travel put back.

use std::collections::HashMap;
use std::sync::Arc;

use blendlane::pack::{self, Pack};
use blendlane::pose::{Pose, Skeleton, Transform, Wrap};

use crate::error::{Error, ErrorKind, Result, ensure};
use crate::file::{Format, MotionFile, ReadOptions, TakeInfo};
use crate::limits::DEPTH;
use crate::motion::{self, DEFAULT_RATE, Frames, Length, Motion, Packed, Target};

pub fn read(bytes: &[u8], options: &ReadOptions) -> Result<MotionFile> {
    let pack = Pack::from_bytes(bytes).map_err(|error| {
        let is_later = matches!(error, pack::Error::LaterVersion { .. });
        Error::new(if is_later { ErrorKind::Unsupported } else { ErrorKind::Invalid }, error)
    })?;
    let (skeleton, order) = depth_first(pack.skeleton())?;
    let (mut curves, mut curves_by_name) = (Vec::new(), HashMap::new());
    let (mut takes, mut motions) = (Vec::new(), Vec::new());
    for clip in pack.clips() {
        let named = clip.curve_names().iter().zip(clip.curve_rest());
        let own_curves = named.map(|(name, &rest)| {
            *curves_by_name.entry(name).or_insert_with(|| {
                curves.push((name.clone(), rest));
                curves.len() - 1
            })
        });
        let rate = options.rate.unwrap_or(clip.source_rate());
        let packed = Packed {
            clip: clip.clone(),
            joints: order.clone(),
            curves: own_curves.collect(),
            rate,
        };
        takes.push(TakeInfo { name: Some(clip.name().into()), seconds: clip.duration() });
        motions.push(into_motion(packed));
    }
    let up = pack.clips().iter().find_map(|clip| Some(clip.root_motion()?.start().up()));
    // A pack of CSV has only roots, and no root motion.
    let has_hierarchy =
        !skeleton.is_empty() && (up.is_some() || skeleton.parents().iter().any(Option::is_some));
    let file = MotionFile::new(Format::Pack, skeleton, super::keys::rest_pose(DEFAULT_RATE));
    let motions = if takes.is_empty() { file.motions } else { motions };
    Ok(MotionFile { has_hierarchy, up, curves, takes, motions, ..file })
}

fn into_motion(packed: Packed) -> Result<Motion> {
    let (rate, seconds) = (packed.rate, packed.clip.duration());
    motion::check_rate(rate).and(motion::check_rate(packed.clip.rate()))?;
    let animated = (0..packed.joints.len()).filter(|&joint| packed.weight(joint) > 0.0);
    let parts = animated.flat_map(|joint| [Target::Translation(joint), Target::Rotation(joint)]);
    let targets =
        parts.chain(packed.curves.iter().map(|&curve| Target::Curves(curve..curve + 1))).collect();
    let most = ((seconds * packed.clip.source_rate()) as usize).saturating_add(1);
    let packed = Arc::new(packed);
    let (length, frames) = (Length::Keys { seconds, most }, packed.clone());
    Ok(Motion { rate, length, frames, targets, unread: Vec::new(), packed: Some(packed) })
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

impl Frames for Packed {
    fn write(&self, frame: f64, transforms: &mut [Transform], curves: &mut [f32]) {
        let (clip, time) = (&self.clip, frame / self.rate);
        let (mut pose, mut values) = (Pose::new(clip.joint_count()), vec![0.0; clip.curve_count()]);
        let mut sample = || {
            clip.sample(time, Wrap::Clamp, &mut pose)?;
            if let Some(motion) = self.clip.root_motion() {
                motion
                    .place(motion.start().then(motion.step(0.0, time, Wrap::Clamp)?)?, &mut pose)?;
            }
            clip.sample_curves(time, Wrap::Clamp, &mut values)
        };
        sample().expect("the time is finite, and the pack has checked its sizes");
        for (transform, &joint) in transforms.iter_mut().zip(&*self.joints) {
            *transform = pose.get(joint).unwrap_or(*transform);
        }
        self.curves.iter().zip(values).for_each(|(&curve, value)| curves[curve] = value);
    }
}
