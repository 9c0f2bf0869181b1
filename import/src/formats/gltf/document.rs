//! A glTF file's container and JSON.

use ::gltf::json::animation::Target;
use ::gltf::json::{Asset, Index, Root};
use serde_json::{Value, json};

use crate::error::{Result, bail, ensure, error};
use crate::message::{list, quoted};

/// An extension with one of these in its name is read, or is about looks and leaves motion alone.
const HARMLESS: [&str; 12] = [
    "_animation_pointer",
    "_audio",
    "_lights",
    "_materials",
    "_mesh",
    "_node_hoverability",
    "_node_selectability",
    "_node_visibility",
    "_splatting",
    "_techniques",
    "_texture",
    "_xmp",
];

/// The JSON of a GLB file, and its binary chunk. The format says to pass over any other chunk.
pub fn chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let number = |bytes: &[u8], at: usize| {
        Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
    };
    let body = number(bytes, 8).and_then(|length| bytes.get(12..length));
    let mut rest =
        body.ok_or_else(|| error!("the GLB file is cut off, or its header is damaged"))?;
    let version = number(bytes, 4).unwrap_or_default();
    ensure!(version == 2, Unsupported, "GLB version {version} is not read, only 2");
    let (mut json, mut blob) = (None, None);
    while !rest.is_empty() && blob.is_none() {
        let chunk = number(rest, 0).and_then(|length| rest.get(8..)?.split_at_checked(length));
        let (data, after) =
            chunk.ok_or_else(|| error!("the GLB file is damaged: a chunk runs past its end"))?;
        match &rest[4..8] {
            b"JSON" => json = json.or(Some(data)),
            b"BIN\0" => blob = Some(data),
            _ => {}
        }
        rest = after;
    }
    Ok((json.ok_or_else(|| error!("the GLB file is damaged: it has no JSON chunk"))?, blob))
}

/// The document. A channel that is not read has an invalid `path`, and may say in its target's
/// `extras` what it animates.
pub fn parse(text: &str) -> Result<Root> {
    let root = Root::from_str(text).or_else(|error| motion_parts(text).ok_or(error));
    let root = root.map_err(|cause| error!("not valid glTF 2.0: {cause}"))?;
    let Asset { version, min_version, .. } = &root.asset;
    let (is_read, version) = (version.starts_with('2'), quoted(version));
    ensure!(is_read, Unsupported, "glTF version {version} is not read, only 2");
    if let Some(least) = min_version.as_deref().filter(|least| !matches!(*least, "2" | "2.0")) {
        bail!(Unsupported, "its `minVersion` is {}, but only glTF 2.0 is read", quoted(least));
    }
    let is_unknown = |name: &&String| !HARMLESS.iter().any(|word| name.contains(word));
    let unknown = list(root.extensions_required.iter().filter(is_unknown).map(|name| quoted(name)));
    ensure!(
        unknown.is_empty(),
        Unsupported,
        "it requires an extension that is not read and may change its motion: {unknown}"
    );
    Ok(root)
}

/// The document without what the crate may refuse though it is valid, such as an empty scene or a
/// channel with no node.
fn motion_parts(text: &str) -> Option<Root> {
    let mut document: Value = serde_json::from_str(text).ok()?;
    for unused in ["cameras", "extensions", "images", "materials", "samplers", "scenes", "textures"]
    {
        document.as_object_mut()?.remove(unused);
    }
    for take in document.get_mut("animations").and_then(Value::as_array_mut).into_iter().flatten() {
        for channel in take.get_mut("channels")?.as_array_mut()? {
            let target = channel.get_mut("target")?;
            if target["node"].is_null() {
                let pointer = &target["extensions"]["KHR_animation_pointer"]["pointer"];
                *target = pointed_target(pointer.as_str());
            }
        }
    }
    make_integers(&mut document);
    serde_json::from_value(document).ok()
}

/// The ordinary target for a `KHR_animation_pointer` such as `/nodes/0/translation`.
fn pointed_target(pointer: Option<&str>) -> Value {
    let target = pointer.and_then(|pointer| pointer.strip_prefix("/nodes/")?.split_once('/'));
    let (node, path) =
        target.and_then(|(node, path)| Some((node.parse::<u32>().ok()?, path))).unwrap_or((0, ""));
    let path = if weight_index(path).is_some() { "weights" } else { path };
    json!({"node": node, "path": path, "extras": pointer.unwrap_or("no node")})
}

/// The pointer that [`pointed_target`] left in a target.
pub fn pointer(target: &Target) -> Option<&str> {
    target.extras.as_ref().map(|raw| raw.get().trim_matches('"'))
}

/// The morph target that a pointer such as `/nodes/0/weights/1` singles out.
pub fn weight_index(pointer: &str) -> Option<usize> {
    pointer.split_once("weights/")?.1.parse().ok()
}

/// The format lets an index be written as `1.0`.
fn make_integers(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(make_integers),
        Value::Object(fields) => fields.values_mut().for_each(make_integers),
        _ if value.as_f64().is_some_and(|number| f64::from(number as u32) == number) => {
            *value = value.as_f64().map(|whole| whole as u32).into();
        }
        _ => {}
    }
}

pub fn item<'a, T>(items: &'a [T], index: Index<T>, noun: &str) -> Result<&'a T> {
    items.get(index.value()).ok_or_else(|| error!("{noun} {} does not exist", index.value()))
}
