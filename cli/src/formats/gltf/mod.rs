//! glTF 2.0 and GLB files.
//!
//! The `gltf` crate parses the container and the JSON. Its accessors and validation are not used:
//! they panic on some damaged files, and refuse files for faults in parts that motion never needs.

mod buffers;
mod nodes;
mod numbers;

use std::collections::HashSet;
use std::path::Path;

use ::gltf::json::animation::{self, Animation, Property};
use ::gltf::json::validation::Checked;
use ::gltf::json::{Index, Root};
use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::Value;

use self::{buffers::Buffers, nodes::Nodes, numbers::Numbers};
use super::keys::{Interpolation, Keys, Target, Track};
use super::{Choices, text};
use crate::motion::{self, Joint, Length, Motion, Take};
use crate::report::{self, quoted};
use crate::{limits, names};

pub fn read_binary(bytes: &[u8], path: &Path, choices: &Choices) -> Result<Motion> {
    // The crate subtracts the header's size from the length without a check.
    let length =
        bytes.get(8..).and_then(<[u8]>::first_chunk).map(|&bytes| u32::from_le_bytes(bytes));
    let whole =
        length.filter(|&length| length >= 12).and_then(|length| bytes.get(..length as usize));
    let whole = whole.context("the GLB file is cut off, or its header is damaged")?;
    let glb = ::gltf::Glb::from_slice(whole).context("the GLB file is damaged")?;
    read(&parse_json(&text::decode(&glb.json, path)?)?, glb.bin.as_deref(), path, choices)
}

pub fn read_text(text: &str, path: &Path, choices: &Choices) -> Result<Motion> {
    read(&parse_json(text)?, None, path, choices)
}

fn parse_json(text: &str) -> Result<Root> {
    let root = Root::from_str(text).or_else(|error| motion_parts(text).ok_or(error));
    let root = root.context("not valid glTF 2.0")?;
    let version = &root.asset.version;
    ensure!(version.starts_with('2'), "glTF version {} is not read, only 2", quoted(version));
    Ok(root)
}

/// The document without what the crate may refuse though it is valid, such as an empty scene or a
/// channel that animates a material.
fn motion_parts(text: &str) -> Option<Root> {
    let mut document: Value = serde_json::from_str(text).ok()?;
    for unused in ["cameras", "extensions", "images", "materials", "samplers", "scenes", "textures"]
    {
        document.as_object_mut()?.remove(unused);
    }
    for take in document.get_mut("animations").and_then(Value::as_array_mut).into_iter().flatten() {
        let channels = take.get_mut("channels")?.as_array_mut()?;
        channels.retain(|channel| {
            !channel["target"]["extensions"].is_object() || !channel["target"]["node"].is_null()
        });
    }
    make_integers(&mut document);
    serde_json::from_value(document).ok()
}

/// The format lets an index be written as `1.0`.
fn make_integers(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(make_integers),
        Value::Object(fields) => fields.values_mut().for_each(make_integers),
        _ => {
            if let Some(whole) = value.as_f64().filter(|&number| f64::from(number as u32) == number)
            {
                *value = (whole as u32).into();
            }
        }
    }
}

fn read(root: &Root, blob: Option<&[u8]>, path: &Path, choices: &Choices) -> Result<Motion> {
    let nodes = Nodes::read(root)?;
    let mut numbers = Numbers::new(root, Buffers::new(root, blob, path));
    let mut takes = Vec::new();
    for (index, take) in root.animations.iter().enumerate() {
        let seconds = duration(take, &mut numbers).with_context(|| format!("take {index}"))?;
        takes.push(Take { name: take.name.clone(), seconds });
    }

    let names = nodes.rig.skeleton.names().iter();
    let mut joints: Vec<_> =
        names.map(|name| Joint { name: name.clone(), positioned: false, rotated: false }).collect();
    let (mut tracks, mut seconds) = (Vec::new(), 0.0);
    let mut morphs = Vec::new();
    if let Some(index) = choose(&takes, choices.take.as_deref())? {
        seconds = takes[index].seconds;
        let limit = limits::KEYED_SECONDS;
        ensure!(seconds <= limit, "take {index} lasts {seconds:?} s, over the limit of {limit} s");
        let take = &root.animations[index];
        if takes.len() > 1 && choices.take.is_none() {
            let (path, count) = (path.display(), takes.len());
            report::note(format_args!(
                "{path}: using the first of {count} takes; `take=` chooses another"
            ));
        }
        let mut targets = HashSet::new();
        for (number, channel) in take.channels.iter().enumerate() {
            // Extensions define other targets, none of which is motion.
            let Checked::Valid(property) = channel.target.path else { continue };
            let node = channel.target.node.value();
            ensure!(
                targets.insert((node, property as u8)),
                "take {index}, channel {number}: node {node} already has keys for that property"
            );
            let track = read_track(take, channel, property, &nodes, &mut numbers, &mut morphs);
            tracks.push(track.with_context(|| format!("take {index}, channel {number}"))?);
        }
    }
    for track in &tracks {
        match track.target {
            Target::Translation(joint) => joints[joint].positioned = true,
            Target::Rotation(joint) | Target::Scale(joint) => joints[joint].rotated = true,
            Target::Curves(_) => {}
        }
    }
    let rate = choices.rate.unwrap_or(motion::DEFAULT_RATE);
    Ok(Motion {
        format: "glTF",
        joints,
        rig: Some(nodes.rig),
        curves: names::make_unique(morphs.iter().map(String::as_str).zip(0..), "morph"),
        takes,
        rate,
        length: Length::Seconds(seconds),
        frames: Box::new(Keys { tracks, rate }),
    })
}

fn duration(take: &Animation, numbers: &mut Numbers) -> Result<f64> {
    take.samplers.iter().try_fold(0.0, |longest: f64, sampler| {
        let times = numbers.times(sampler.input)?;
        Ok(longest.max(times[times.len() - 1]))
    })
}

/// The take with that name, or else that index, or else that name in another letter case.
fn choose(takes: &[Take], wanted: Option<&str>) -> Result<Option<usize>> {
    let Some(wanted) = wanted.filter(|_| !takes.is_empty()) else {
        return Ok((!takes.is_empty()).then_some(0));
    };
    let names = || takes.iter().map(|take| take.name.as_deref().unwrap_or_default());
    let found = names()
        .position(|name| name == wanted)
        .or_else(|| wanted.parse().ok().filter(|&index| index < takes.len()))
        .or_else(|| names().position(|name| name.to_lowercase() == wanted.to_lowercase()));
    let listed =
        names().enumerate().map(|(index, name)| format!("{index} {name}").trim_end().to_owned());
    let missing =
        || anyhow!("there is no take {}; the takes are {}", quoted(wanted), report::list(listed));
    found.map(Some).ok_or_else(missing)
}

/// A channel's keys. Adds to the `morphs` names.
fn read_track(
    take: &Animation,
    channel: &animation::Channel,
    property: Property,
    nodes: &Nodes,
    numbers: &mut Numbers,
    morphs: &mut Vec<String>,
) -> Result<Track> {
    let sampler = item(&take.samplers, channel.sampler, "sampler")?;
    let (interpolation, parts) = match sampler.interpolation {
        Checked::Valid(animation::Interpolation::Step) => (Interpolation::Step, 1),
        Checked::Valid(animation::Interpolation::Linear) => (Interpolation::Linear, 1),
        Checked::Valid(animation::Interpolation::CubicSpline) => (Interpolation::Cubic, 3),
        Checked::Invalid => bail!("the interpolation is not STEP, LINEAR or CUBICSPLINE"),
    };
    let times = numbers.times(sampler.input)?;
    let values = numbers.values(sampler.output)?;
    let joint = nodes.joint(channel.target.node);
    let target = match property {
        Property::Translation => Target::Translation(joint),
        Property::Rotation => Target::Rotation(joint),
        Property::Scale => Target::Scale(joint),
        Property::MorphTargetWeights => {
            let (first, count) = (morphs.len(), (values.len() / (times.len() * parts)).max(1));
            let limit = limits::CURVES;
            ensure!(
                first + count <= limit,
                "there are more morph weights than the limit of {limit}"
            );
            morphs.extend(nodes.morph_names(channel.target.node, count));
            Target::Curves(first..first + count)
        }
    };
    let (keys, found) = (times.len(), values.len());
    let needed = keys * parts * target.width();
    ensure!(
        found == needed,
        "{} need {needed} numbers, but there are {found}",
        report::count(keys, "key")
    );
    Ok(Track { target, interpolation, times, values })
}

fn item<'a, T>(items: &'a [T], index: Index<T>, noun: &str) -> Result<&'a T> {
    items.get(index.value()).with_context(|| format!("{noun} {} does not exist", index.value()))
}
