//! Files to bytes, and bytes to text.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

use crate::error::{Result, ensure};
use crate::limits::{self, FILE_BYTES};
use crate::warning::Warnings;

/// Reads a whole file, or a pipe, within the size limit.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let (file, mut bytes) = (File::open(path)?, Vec::new());
    let size = file.metadata()?.len();
    if size <= FILE_BYTES {
        bytes.try_reserve_exact(size as usize)?;
        file.take(FILE_BYTES + 1).read_to_end(&mut bytes)?;
    }
    limits::check_bytes(size.max(bytes.len() as u64), "the file is", FILE_BYTES)?;
    Ok(bytes)
}

/// Text in the encoding that its byte-order mark states, or else that `chardetng` finds.
pub fn decode<'a>(bytes: &'a [u8], warnings: &mut Warnings) -> Result<Cow<'a, str>> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // The detector is slow, and rows of numbers tell it nothing.
    for line in bytes.split_inclusive(|byte| b"\r\n".contains(byte)).filter(|l| !l.is_ascii()) {
        detector.feed(line, false);
    }
    detector.feed(&[], true);
    // Without a Western domain as a hint, short accented names are taken for other code pages.
    let (text, encoding, damaged) = detector.guess(Some(b"fr"), Utf8Detection::Allow).decode(bytes);
    let name = encoding.name();
    ensure!(
        !unpadded(&text).contains('\0'),
        Unsupported,
        "the file holds binary data, UTF-32, or UTF-16 with no byte-order mark; save it as UTF-8"
    );
    ensure!(!damaged, "the file is damaged or cut-off {name}");
    if !name.starts_with("UTF") {
        let advice = "if names look wrong, save it as UTF-8";
        warnings.doubt(format!("the file is not UTF-8, so it was read as {name}; {advice}"));
    }
    Ok(text)
}

/// Text that its format says is UTF-8. A stray byte is most often in a copyright line.
pub fn decode_utf8<'a>(bytes: &'a [u8], warnings: &mut Warnings) -> Cow<'a, str> {
    let (text, _, damaged) = encoding_rs::UTF_8.decode(bytes);
    if damaged {
        warnings.doubt("some bytes are not UTF-8, so a name may have \u{fffd} in their place");
    }
    text
}

/// Without a second byte-order mark, or the padding that old tools end a file with.
pub fn unpadded(text: &str) -> &str {
    text.trim_start_matches('\u{feff}').trim_end_matches(['\0', '\u{1a}'])
}
