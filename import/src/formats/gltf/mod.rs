//! glTF 2.0 and GLB files.
//!
//! The `gltf` crate parses the JSON. Its container, accessors and validation are not used: they
//! panic on some damaged files, and refuse files for parts that motion never needs.

mod buffers;
mod document;
mod nodes;
mod numbers;

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::Path;

use ::gltf::json::animation::{self, Animation, Property};
use ::gltf::json::validation::Checked;
use ::gltf::json::{Index, Node};
use blendlane::pose::{Axis, Interpolation, KeyTrack, Skin, Target};
use glam::DMat4;

pub use self::document::chunks;
use self::{buffers::Buffers, document::item, nodes::Nodes, numbers::Numbers};
use crate::error::{At, Result, bail, ensure};
use crate::file::{Format, MotionFile, ReadOptions};
use crate::limits::{self, CURVES};
use crate::message::{count, quoted};
use crate::motion::Motion;
use crate::names;

/// `folder` is where buffers may be, beside the file.
pub fn read(
    text: &str,
    blob: Option<&[u8]>,
    folder: Option<&Path>,
    options: &ReadOptions,
) -> Result<MotionFile> {
    let root = &document::parse(text)?;
    let mut reader = Reader {
        nodes: Nodes::read(root)?,
        numbers: Numbers::new(root, Buffers::new(root, blob, folder)),
        morphs: Vec::new(),
        morphs_of_node: HashMap::new(),
    };
    let still = Motion::of_keys(Vec::new(), options.rate)?;
    let mut file = MotionFile::new(Format::Gltf, reader.nodes.skeleton.clone(), still);
    for (index, take) in root.animations.iter().enumerate() {
        file.push_take(take.name.clone(), reader.motion(take, index, options.rate));
    }
    let skin = |(index, skin)| reader.skin(skin).at(format_args!("skin {index}"));
    let skins = root.skins.iter().enumerate().map(skin).collect();
    let (names, weights): (Vec<_>, Vec<_>) = reader.morphs.into_iter().unzip();
    let names = names::make_unique(names.iter().map(String::as_str).zip(0..), "morph");
    let curves = names.into_iter().zip(weights).collect();
    Ok(MotionFile { up: Some(Axis::Y), curves, skins, ..file })
}

struct Reader<'a> {
    nodes: Nodes<'a>,
    numbers: Numbers<'a>,
    /// The names and default weights of the morph targets that some take animates.
    morphs: Vec<(String, f32)>,
    morphs_of_node: HashMap<usize, Range<usize>>,
}

impl Reader<'_> {
    fn motion(&mut self, take: &Animation, index: usize, rate: Option<f64>) -> Result<Motion> {
        let (mut tracks, mut unread, mut targets) = (Vec::new(), Vec::new(), HashSet::new());
        for (number, channel) in take.channels.iter().enumerate() {
            let pointer = document::pointer(&channel.target);
            let Checked::Valid(property) = channel.target.path else {
                let what = quoted(pointer.unwrap_or("an extension"));
                unread.push(format!("channel {number} ({what})"));
                continue;
            };
            let (node, place) =
                (channel.target.node.value(), format!("take {index}, channel {number}"));
            let morph = pointer.and_then(document::weight_index);
            let is_new = targets.insert((node, property as u8, morph));
            ensure!(is_new, "{place}: node {node} already has keys for that property");
            tracks.push(self.track(take, channel, property, morph).at(place)?);
        }
        Ok(Motion { unread, ..Motion::of_keys(tracks, rate).at(format_args!("take {index}"))? })
    }

    fn track(
        &mut self,
        take: &Animation,
        channel: &animation::Channel,
        property: Property,
        morph: Option<usize>,
    ) -> Result<KeyTrack> {
        let node = channel.target.node;
        item(&self.nodes.root.nodes, node, "node")?;
        let sampler = item(&take.samplers, channel.sampler, "sampler")?;
        let (interpolation, parts) = match sampler.interpolation {
            Checked::Valid(animation::Interpolation::Step) => (Interpolation::Step, 1),
            Checked::Valid(animation::Interpolation::Linear) => (Interpolation::Linear, 1),
            Checked::Valid(animation::Interpolation::CubicSpline) => (Interpolation::Cubic, 3),
            Checked::Invalid => bail!("the interpolation is not STEP, LINEAR or CUBICSPLINE"),
        };
        let times = self.numbers.times(sampler.input)?;
        let values = self.numbers.values(sampler.output)?;
        let (keys, found, joint) = (times.len(), values.len(), self.nodes.joint(node));
        let (target, width) = match property {
            Property::Translation => (Target::Translation(joint), 3),
            Property::Rotation => (Target::Rotation(joint), 4),
            Property::Scale => (Target::Scale(joint), 3),
            Property::MorphTargetWeights => {
                let count =
                    morph.map_or((found / (keys * parts)).max(1), |_| self.nodes.morph_count(node));
                let all = self.curves_of(node, count)?;
                let first = morph.unwrap_or(0);
                ensure!(
                    morph.is_none() || first < all.len(),
                    "node {node} has no morph target {first}"
                );
                (Target::Curve(all.start + first), morph.map_or(all.len(), |_| 1))
            }
        };
        let (needed, keys) = (keys * parts * width, count(keys, "key"));
        ensure!(found == needed, "{keys} need {needed} numbers, but there are {found}");
        Ok(KeyTrack::new(target, interpolation, times, values)?)
    }

    /// The curves of a node's morph weights, which are added when a take first animates them.
    fn curves_of(&mut self, node: Index<Node>, count: usize) -> Result<Range<usize>> {
        if let Some(known) = self.morphs_of_node.get(&node.value()) {
            return Ok(known.clone());
        }
        let curves = self.morphs.len()..self.morphs.len() + count;
        limits::check(curves.end, "morph weights", CURVES)?;
        self.morphs.extend(self.nodes.morphs(node, count));
        self.morphs_of_node.insert(node.value(), curves.clone());
        Ok(curves)
    }

    fn skin(&mut self, skin: &::gltf::json::Skin) -> Result<Skin> {
        let joints: Vec<_> = skin.joints.iter().map(|&node| self.nodes.joint(node)).collect();
        let mut inverse_binds = vec![DMat4::IDENTITY.as_mat4().to_cols_array_2d(); joints.len()];
        if let Some(accessor) = skin.inverse_bind_matrices {
            let values = self.numbers.values(accessor)?;
            let slots = inverse_binds.as_flattened_mut().as_flattened_mut();
            let (has, found) = (count(joints.len(), "joint"), values.len() / 16);
            ensure!(found >= joints.len(), "it has {has}, but {found} inverse bind matrices");
            slots.copy_from_slice(&values[..slots.len()]);
        }
        let name = skin.name.as_deref().unwrap_or_default();
        Ok(Skin::new(name, &self.nodes.skeleton, joints, inverse_binds)?)
    }
}
