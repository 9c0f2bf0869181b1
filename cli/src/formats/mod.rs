//! Motion files in and out.

mod builtin;
pub mod bvh;
mod csv_clip;
mod gltf;
mod keys;
pub mod table;
pub mod text;

use std::path::Path;

use anyhow::{Result, bail, ensure};

use crate::motion::Motion;

/// What a user can say about a file that the file itself leaves open.
#[derive(Clone, Default)]
pub struct Choices {
    pub take: Option<String>,
    pub rate: Option<f64>,
}

/// Reads a motion file or a built-in clip. Content decides the format, and failing that the name.
pub fn read(path: &Path, choices: &Choices) -> Result<Motion> {
    let motion = match path.to_str().and_then(|path| path.strip_prefix("builtin:")) {
        Some(name) => builtin::generate(name, choices)?,
        None => parse(&text::read_bytes(path)?, path, choices)?,
    };
    ensure!(
        choices.take.is_none() || !motion.takes.is_empty(),
        "`take=` was given, but this {} file has no takes",
        motion.format
    );
    Ok(motion)
}

fn parse(bytes: &[u8], path: &Path, choices: &Choices) -> Result<Motion> {
    if bytes.starts_with(b"glTF") {
        return gltf::read_binary(bytes, path, choices);
    }
    let extension = extension(path);
    if ["fbx", "c3d", "blend", "dae", "xlsx", "xls", "ods", "zip"].contains(&extension.as_str()) {
        bail!("{} files are not read: export BVH, glTF or CSV", extension.to_uppercase());
    }
    let text = text::decode(bytes, path)?;
    let first_word = text.split_whitespace().next();
    match (first_word, extension.as_str()) {
        (None, _) => bail!("the file is empty"),
        (_, "csv" | "tsv") => csv_clip::read(&text, path, choices),
        (Some(word), _) if word.starts_with('{') => gltf::read_text(&text, path, choices),
        (Some(word), _) if word.eq_ignore_ascii_case("HIERARCHY") => {
            bvh::read(&text, path, choices)
        }
        (_, "bvh") => bvh::read(&text, path, choices),
        (_, "gltf" | "glb") => gltf::read_text(&text, path, choices),
        _ => csv_clip::read(&text, path, choices),
    }
}

/// A path's extension in lower case, or nothing.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
