//! The bytes behind a glTF file: its own, or those of files in its folder. Never a URL.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::{Component, Path};

use ::gltf::json::buffer::{Buffer, View};
use ::gltf::json::{Index, Root};
use anyhow::{Context, Result, ensure};
use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use percent_encoding::percent_decode_str;

use super::item;
use crate::formats::text;
use crate::limits;
use crate::report::quoted;

pub struct Buffers<'a> {
    root: &'a Root,
    blob: Option<&'a [u8]>,
    folder: &'a Path,
    /// Loaded on first use, so that a buffer of meshes or images may be missing.
    loaded: HashMap<Option<&'a str>, Cow<'a, [u8]>>,
    bytes: usize,
}

impl<'a> Buffers<'a> {
    pub fn new(root: &'a Root, blob: Option<&'a [u8]>, path: &'a Path) -> Self {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        Self {
            root,
            blob,
            folder: folder.unwrap_or(Path::new(".")),
            loaded: HashMap::new(),
            bytes: 0,
        }
    }

    pub fn bytes_loaded(&self) -> usize {
        self.bytes
    }

    /// A view's bytes from `offset` on, and its stride if it has one.
    pub fn view(&mut self, index: Index<View>, offset: u64) -> Result<(&[u8], Option<usize>)> {
        let view = item(&self.root.buffer_views, index, "buffer view")?;
        let buffer = item(&self.root.buffers, view.buffer, "buffer")?;
        let uri = buffer.uri.as_deref();
        if !self.loaded.contains_key(&uri) {
            let bytes =
                self.load(buffer).with_context(|| format!("buffer {}", view.buffer.value()))?;
            self.bytes += bytes.len();
            let limit = limits::FILE_BYTES;
            ensure!(
                self.bytes as u64 <= limit,
                "the buffers are over the limit of {} MiB",
                limit >> 20
            );
            self.loaded.insert(uri, bytes);
        }
        let size = |bytes: u64| usize::try_from(bytes).unwrap_or(usize::MAX);
        let start = size(view.byte_offset.unwrap_or_default().0);
        let bytes =
            self.loaded[&uri].get(start..).and_then(|bytes| bytes.get(..size(view.byte_length.0)));
        let bytes =
            bytes.with_context(|| format!("buffer view {} runs past its buffer", index.value()))?;
        Ok((bytes.get(size(offset)..).unwrap_or_default(), view.byte_stride.map(|stride| stride.0)))
    }

    fn load(&self, buffer: &Buffer) -> Result<Cow<'a, [u8]>> {
        let Some(uri) = &buffer.uri else {
            let compressed =
                self.root.extensions_required.iter().find(|name| name.contains("meshopt"));
            ensure!(
                compressed.is_none(),
                "meshopt compression is not read; export the file without it"
            );
            return self
                .blob
                .map(Cow::from)
                .context("it has no `uri`, and the file has no binary chunk");
        };
        if let Some(data) = uri.strip_prefix("data:") {
            let (_, encoded) = data.split_once(";base64,").context("its data is not base64")?;
            let bytes = STANDARD_NO_PAD.decode(encoded.trim_end_matches('='));
            return Ok(bytes.context("its base64 data is damaged")?.into());
        }
        self.read_beside(uri).map(Cow::from).with_context(|| quoted(uri))
    }

    fn read_beside(&self, uri: &str) -> Result<Vec<u8>> {
        const OUTSIDE: &str = "buffers are read only from the file itself or its folder";
        let name = percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
        let downward = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        ensure!(!uri.contains(':') && Path::new(&name).components().all(downward), OUTSIDE);
        // Some exporters do not escape a `%` in a name.
        let path = self.folder.join(name).canonicalize();
        let path = path.or_else(|error| self.folder.join(uri).canonicalize().or(Err(error)))?;
        ensure!(path.starts_with(self.folder.canonicalize()?), "it is a link, and {OUTSIDE}");
        ensure!(path.is_file(), "it is not a file");
        text::read_bytes(&path)
    }
}
