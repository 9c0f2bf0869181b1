//! The readers, and which of them a file goes to.

mod builtin;
mod bvh;
mod gltf;
pub mod pack;
pub mod table;
pub mod text;
mod tree;

use std::path::Path;

use crate::error::{At, Result, bail};
use crate::file::{MotionFile, ReadOptions};
use crate::motion;
use crate::warning::Warnings;

impl MotionFile {
    /// Reads the file at `path`. Content decides the format, and failing that the extension.
    ///
    /// # Errors
    /// The file cannot be read, is damaged or ambiguous, or is over a limit.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, &ReadOptions::new())
    }

    /// Like [`open`](Self::open), with options.
    pub fn open_with(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        let path = path.as_ref();
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        let folder = Some(folder.unwrap_or(Path::new(".")));
        named(path.display().to_string(), options, |warnings| {
            parse(&text::read_bytes(path)?, path, folder, options, warnings)
        })
    }

    /// Reads a file that is in memory. `name` stands for its path. No other file is opened, so a
    /// glTF file must hold its own buffers.
    ///
    /// # Errors
    /// Those of [`open`](Self::open).
    pub fn from_bytes(name: &str, bytes: &[u8], options: &ReadOptions) -> Result<Self> {
        named(name.into(), options, |warnings| {
            parse(bytes, Path::new(name), None, options, warnings)
        })
    }

    /// `"walk"` or `"run"`: one cycle of a 21-joint figure, in centimetres at 60 frames a second.
    ///
    /// # Errors
    /// Any other name.
    pub fn builtin(name: &str, options: &ReadOptions) -> Result<Self> {
        named(format!("builtin:{name}"), options, |_| builtin::generate(name, options))
    }
}

/// Runs a reader, and puts the file's name on all that it says.
fn named(
    name: String,
    options: &ReadOptions,
    read: impl FnOnce(&mut Warnings) -> Result<MotionFile>,
) -> Result<MotionFile> {
    options.rate.map_or(Ok(()), motion::check_rate).at(&name)?;
    let mut warnings = Warnings { about: name.clone(), ..Warnings::default() };
    let file = read(&mut warnings).at(&name)?;
    let (skins, is_rate_given) = (file.skins.at(&name), options.rate.is_some());
    Ok(MotionFile { skins, is_rate_given, name, warnings: warnings.list, ..file })
}

fn parse(
    bytes: &[u8],
    path: &Path,
    folder: Option<&Path>,
    options: &ReadOptions,
    warnings: &mut Warnings,
) -> Result<MotionFile> {
    if bytes.starts_with(b"glTF") {
        let (json, blob) = gltf::chunks(bytes)?;
        return gltf::read(&text::decode_utf8(json, warnings), blob, folder, options);
    }
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if bytes.starts_with(&blendlane::pack::MAGIC[..5]) || extension == "blendlane" {
        return pack::read(bytes, options);
    }
    if ["fbx", "c3d", "blend", "dae", "xlsx", "xls", "ods", "zip"].contains(&extension.as_str()) {
        let extension = extension.to_uppercase();
        bail!(Unsupported, "{extension} files are not read: export BVH, glTF or CSV");
    }
    let is_json = extension == "gltf" || bytes.trim_ascii_start().starts_with(b"{");
    let text =
        if is_json { text::decode_utf8(bytes, warnings) } else { text::decode(bytes, warnings)? };
    let text = text::unpadded(&text);
    let mut words = text.split_whitespace();
    let Some(first) = words.next() else { bail!("the file is empty") };
    // A table's header may start as BVH or glTF does, so its extension gives way only to more.
    let is_table = ["csv", "tsv"].contains(&extension.as_str())
        && !words.next().is_some_and(|second| second.eq_ignore_ascii_case("ROOT"))
        && !(first.starts_with('{') && text.contains("\"asset\""));
    match extension.as_str() {
        _ if is_table => table::read_clip(text, options, warnings),
        _ if first.starts_with('{') => gltf::read(text, None, folder, options),
        _ if first.eq_ignore_ascii_case("HIERARCHY") => bvh::read(text, options, warnings),
        "bvh" => bvh::read(text, options, warnings),
        "gltf" | "glb" => gltf::read(text, None, folder, options),
        _ => table::read_clip(text, options, warnings),
    }
}
