//! Files to bytes, bytes to text, and text to lines, however an editor saved them.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::{limits, report};

/// Reads a whole file, or a pipe, within the size limit.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let too_large = || anyhow!("the file is over the limit of {} MiB", limits::FILE_BYTES >> 20);
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    ensure!(size <= limits::FILE_BYTES, too_large());
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size as usize)?;
    file.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= limits::FILE_BYTES, too_large());
    Ok(bytes)
}

/// Decodes UTF-8, UTF-16 or UTF-32, and anything else as Windows-1252 with a warning that names
/// `path`. Byte-order marks and end-of-file padding are dropped; line ends are left as they are.
pub fn decode<'a>(bytes: &'a [u8], path: &Path) -> Result<Cow<'a, str>> {
    let text = match bytes {
        [0xFF, 0xFE, 0, 0, ..] => utf32(bytes, u32::from_le_bytes)?.into(),
        [0, 0, 0xFE, 0xFF, ..] => utf32(bytes, u32::from_be_bytes)?.into(),
        _ => match Encoding::for_bom(bytes).map(|(found, _)| found).or(unmarked_utf16(bytes)) {
            Some(encoding) if encoding != UTF_8 => encoding
                .decode_without_bom_handling_and_without_replacement(bytes)
                .ok_or_else(|| anyhow!("the file is damaged or cut-off {}", encoding.name()))?,
            _ => eight_bit(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes), path)?,
        },
    };
    let text = match text {
        Cow::Borrowed(text) => Cow::Borrowed(unpadded(text)),
        Cow::Owned(text) if unpadded(&text).len() == text.len() => Cow::Owned(text),
        Cow::Owned(text) => Cow::Owned(unpadded(&text).to_owned()),
    };
    ensure!(!text.contains('\0'), "the file holds binary data, not text");
    Ok(text)
}

fn unpadded(text: &str) -> &str {
    text.trim_start_matches('\u{feff}').trim_end_matches(['\0', '\u{1a}'])
}

/// Motion files are mostly ASCII, so in UTF-16 every other byte is zero.
fn unmarked_utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    let (units, _) = bytes[..bytes.len().min(4096)].as_chunks::<2>();
    let mostly_ascii = |high: usize| {
        let ascii = units.iter().filter(|unit| unit[high] == 0 && unit[1 - high] != 0);
        ascii.count() * 2 > units.len()
    };
    [(1, UTF_16LE), (0, UTF_16BE)].into_iter().find(|&(high, _)| mostly_ascii(high)).map(|e| e.1)
}

fn utf32(bytes: &[u8], unit: fn([u8; 4]) -> u32) -> Result<String> {
    let (units, left_over) = bytes.as_chunks::<4>();
    let text: Option<String> = units.iter().map(|&bytes| char::from_u32(unit(bytes))).collect();
    text.filter(|_| left_over.is_empty())
        .ok_or_else(|| anyhow!("the file is damaged or cut-off UTF-32"))
}

fn eight_bit<'a>(bytes: &'a [u8], path: &Path) -> Result<Cow<'a, str>> {
    let valid = match str::from_utf8(bytes) {
        Ok(text) => return Ok(text.into()),
        Err(error) => error.valid_up_to(),
    };
    let text = WINDOWS_1252.decode_without_bom_handling(bytes).0;
    ensure!(!unpadded(&text).contains('\0'), "the file holds binary data, not text");
    let line = lines(&String::from_utf8_lossy(&bytes[..=valid])).count();
    report::warn(format_args!(
        "{}: line {line} is not UTF-8, so the file was read as Windows-1252; \
         if names look wrong, save it as UTF-8",
        path.display()
    ));
    Ok(text)
}

/// Each line with its number from 1, whether it ends in LF, CRLF or CR. A line over the length
/// limit is an error.
pub fn lines(text: &str) -> impl Iterator<Item = Result<(usize, &str)>> {
    let pieces = text.split_terminator('\n');
    let lines = pieces.flat_map(|piece| piece.trim_end_matches('\r').split('\r'));
    (1..).zip(lines).map(|(number, line)| {
        let limit = limits::LINE_BYTES;
        ensure!(line.len() <= limit, "line {number} is over the limit of {} MiB", limit >> 20);
        Ok((number, line))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_gives_the_same_text() {
        let text = "Épaule 1.5\n";
        let marked = format!("\u{feff}{text}");
        let files: [Vec<u8>; 8] = [
            marked.clone().into(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            marked.chars().flat_map(|letter| u32::from(letter).to_le_bytes()).collect(),
            b"\xC9paule 1.5\n".into(),
            format!("{text}\u{1a}").into(),
        ];
        for file in files {
            assert_eq!(decode(&file, Path::new("test")).unwrap(), text);
        }
    }

    #[test]
    fn lines_end_in_any_way() {
        let found: Vec<_> = lines("a\r\nb\rc\n\nd\r\r\ne").map(Result::unwrap).collect();
        assert_eq!(found, [(1, "a"), (2, "b"), (3, "c"), (4, ""), (5, "d"), (6, "e")]);
    }
}
