//! The bytes behind a glTF file: its own, or those of files in its folder. Never a URL.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::{Component, Path};

use ::gltf::json::buffer::View;
use ::gltf::json::{Index, Root};
use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use percent_encoding::percent_decode_str;

use super::document::item;
use crate::error::{At, Result, bail, ensure, error};
use crate::formats::text;
use crate::limits;
use crate::message::quoted;

pub struct Buffers<'a> {
    root: &'a Root,
    blob: Option<&'a [u8]>,
    /// A file that came as bytes has none.
    folder: Option<&'a Path>,
    /// Loaded on first use, so that a buffer of meshes or images may be missing.
    loaded: HashMap<Option<&'a str>, Cow<'a, [u8]>>,
    /// How many have been loaded.
    pub bytes: usize,
}

impl<'a> Buffers<'a> {
    pub fn new(root: &'a Root, blob: Option<&'a [u8]>, folder: Option<&'a Path>) -> Self {
        Self { root, blob, folder, loaded: HashMap::new(), bytes: 0 }
    }

    /// A view's bytes from `offset` on, and its stride if it has one.
    pub fn view(&mut self, index: Index<View>, offset: u64) -> Result<(&[u8], Option<usize>)> {
        let view = item(&self.root.buffer_views, index, "buffer view")?;
        let buffer = item(&self.root.buffers, view.buffer, "buffer")?;
        let (uri, number) = (buffer.uri.as_deref(), view.buffer.value());
        // Only buffer 0 is a GLB's own chunk, so what that left here serves no other.
        if !self.loaded.contains_key(&uri) || (uri.is_none() && number > 0) {
            let bytes = self.load(uri, number).at(format_args!("buffer {number}"))?;
            self.bytes += bytes.len();
            limits::check_bytes(self.bytes as u64, "the buffers are", limits::FILE_BYTES)?;
            self.loaded.insert(uri, bytes);
        }
        let size = |bytes: u64| usize::try_from(bytes).unwrap_or(usize::MAX);
        let start = size(view.byte_offset.unwrap_or_default().0);
        let bytes =
            self.loaded[&uri].get(start..).and_then(|bytes| bytes.get(..size(view.byte_length.0)));
        let bytes =
            bytes.ok_or_else(|| error!("buffer view {} runs past its buffer", index.value()))?;
        Ok((bytes.get(size(offset)..).unwrap_or_default(), view.byte_stride.map(|stride| stride.0)))
    }

    fn load(&self, uri: Option<&str>, number: usize) -> Result<Cow<'a, [u8]>> {
        let Some(uri) = uri else {
            if let Some(blob) = self.blob.filter(|_| number == 0) {
                return Ok(blob.into());
            }
            ensure!(
                !self.root.extensions_required.iter().any(|name| name.contains("meshopt")),
                Unsupported,
                "meshopt compression of keys is not read; export the file without it"
            );
            bail!("it has no `uri`, and only buffer 0 of a GLB file can be its binary chunk");
        };
        if let Some(data) = uri.strip_prefix("data:") {
            let (kind, data) = data.split_once(',').ok_or_else(|| error!("its URI has no data"))?;
            let data = Cow::from(percent_decode_str(data));
            if !kind.to_ascii_lowercase().ends_with(";base64") {
                return Ok(data.into_owned().into());
            }
            let unpadded = data.len() - data.iter().rev().take_while(|&&byte| byte == b'=').count();
            let bytes = STANDARD_NO_PAD.decode(&data[..unpadded]);
            return Ok(bytes.map_err(|_| error!("its base64 data is damaged"))?.into());
        }
        self.read_beside(uri).map(Cow::from).at(quoted(uri))
    }

    fn read_beside(&self, uri: &str) -> Result<Vec<u8>> {
        const OUTSIDE: &str = "buffers are read only from the file itself or its folder";
        let name = percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
        let downward = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        let is_inside = !uri.contains(':') && Path::new(&name).components().all(downward);
        ensure!(is_inside, Unsupported, "{OUTSIDE}");
        let folder = self.folder.ok_or_else(|| {
            error!(Unsupported, "a file that is read from bytes must hold its own buffers")
        })?;
        // Some exporters do not escape a `%` in a name.
        let path = folder.join(name).canonicalize();
        let path = path.or_else(|error| folder.join(uri).canonicalize().or(Err(error)))?;
        let is_inside = path.starts_with(folder.canonicalize()?);
        ensure!(is_inside, Unsupported, "it is a link, and {OUTSIDE}");
        ensure!(path.is_file(), "it is not a file");
        text::read_bytes(&path)
    }
}
