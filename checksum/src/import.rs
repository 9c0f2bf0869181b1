//! The bytes of packs that the importer makes, which no back end affects.

use blendlane_import::{ClipRequest, Hints, MotionFile, Packer, ReadOptions};

/// Its nodes have matrices and rotations of other lengths, and it rests facing off every axis.
const TURNED: &[u8] = include_bytes!("../turned.gltf");
/// Its rest pose is not symmetric.
const LOPSIDED: &[u8] = include_bytes!("../lopsided.bvh");

pub fn packs() -> Result<Vec<u8>, blendlane_import::Error> {
    let (options, mut bytes) = (ReadOptions::new(), Vec::new());
    let read = |bytes| MotionFile::from_bytes("", bytes, &options);
    for file in [MotionFile::builtin("run", &options)?, read(TURNED)?, read(LOPSIDED)?] {
        // The first keeps every float, so that no rounding hides a difference.
        for hints in [Hints::new().with_tolerance(0.0), Hints::new()] {
            let mut packer = Packer::new(&[file.first_take()?], &hints)?;
            let request = ClipRequest::new(file.first_take()?).with_mirror(true).with_footfalls();
            bytes.extend(packer.push(&request.with_looping_if_cycle())?.to_le_bytes());
            bytes.extend(packer.finish().to_bytes());
        }
    }
    Ok(bytes)
}
