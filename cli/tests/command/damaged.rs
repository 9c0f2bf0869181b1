//! Seeded truncations and mutations: every file gets a result or a message, never a panic.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::gltf_file::GltfFile;
use crate::support::*;

/// `BLENDLANE_FUZZ_CASES` asks for a longer run.
fn cases() -> u64 {
    std::env::var("BLENDLANE_FUZZ_CASES").map_or(200, |count| count.parse().unwrap())
}

fn survives(name: &str, others: &str, damage: impl Fn(&mut Rng) -> Vec<u8>) {
    let uses = [
        " --space model",
        ",mirror --sync --seconds 0.3",
        ",mode=additive --root travel -o out.bvh",
    ];
    let folder = Folder::new();
    let mut outcomes = [0; 2];
    for seed in 0..cases() {
        folder.write(name, damage(&mut Rng::with_seed(seed)));
        let run = folder.run(&format!(
            "blend {others} {name},rate=4,frames=..3{}",
            uses[seed as usize % uses.len()]
        ));
        let explained = run.code == Some(1) && run.stderr.contains("error: ");
        assert!(run.code == Some(0) || explained, "seed {seed}: {:?} {}", run.code, run.stderr);
        outcomes[usize::from(explained)] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 0), "results and errors: {outcomes:?}");
}

fn damaged_bytes(clean: &[u8], rng: &mut Rng) -> Vec<u8> {
    const PIECES: [&str; 12] =
        ["{", "}", "\n", " ", ",", "-", "é", "0", "1e38", "1e-45", "nan", "99999999999999999999"];
    let mut bytes = clean.to_vec();
    let at = rng.usize(..bytes.len());
    let span = at..(at + rng.usize(..40)).min(bytes.len());
    match rng.u8(..6) {
        0 => bytes.truncate(at),
        1 => bytes[at] = rng.u8(..),
        2 => bytes[at] ^= 1 << rng.u8(..8),
        3 => drop(bytes.drain(span)),
        4 => drop(bytes.splice(at..at, clean[span].to_vec())),
        _ => drop(bytes.splice(at..at, PIECES[rng.usize(..PIECES.len())].bytes())),
    }
    bytes
}

#[test]
fn bvh() {
    let clean = arm_bvh(&["1 2 3 10 20 30 40 50 60"; 5])
        .replace("Arm", "LeftFoot")
        .replace("Hand", "RightFoot");
    survives("a.bvh", "", |rng| damaged_bytes(clean.as_bytes(), rng));
}

#[test]
fn csv() {
    let clean = Folder::new().ok("blend builtin:run,frames=..4 --time --joints Hips").stdout;
    survives("a.csv", "builtin:run,frames=..4", |rng| damaged_bytes(clean.as_bytes(), rng));
}

#[test]
fn glb() {
    let clean = GltfFile::varied().glb();
    survives("a.glb", "", |rng| damaged_bytes(&clean, rng));
    for length in 0..20 {
        let mut short = clean.clone();
        short[8..12].copy_from_slice(&u32::to_le_bytes(length));
        Folder::with("a.glb", short).fails("info a.glb", 1, "the GLB file is");
    }
}

/// The checksum is made right again, so that the damage reaches the importer and the player.
#[test]
fn pack() {
    let folder = Folder::with("a.gltf", GltfFile::varied().text());
    folder.ok("pack a.gltf,rate=4,frames=..4 -o a.blendlane");
    let clean = std::fs::read(folder.path("a.blendlane")).unwrap();
    let words = [0, 1, 0x7f7f_ffff, 0x7fef_ffff, 0xffef_ffff, u32::MAX].map(u32::to_le_bytes);
    survives("a.blendlane", "", |rng| {
        let mut bytes = clean[..clean.len() - 4].to_vec();
        let at = rng.usize(20..bytes.len() - 4);
        match words.get(rng.usize(..2 * words.len())) {
            Some(word) => bytes[at..at + 4].copy_from_slice(word),
            None => bytes[at] = rng.u8(..),
        }
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    });
}

/// Damage to bytes mostly breaks the JSON. This keeps it whole, and reaches what lies behind it.
#[test]
fn gltf_values() {
    let odd = json!([
        0,
        1,
        2,
        3,
        7,
        -1,
        5120,
        5125,
        1e38,
        4_294_967_295u32,
        u64::MAX,
        null,
        [],
        [0],
        {},
        "",
        "MAT4",
        "weights",
        "CUBICSPLINE"
    ]);
    let odd = odd.as_array().unwrap();
    survives("a.gltf", "", |rng| {
        let mut file = GltfFile::varied();
        let mut place = &mut file.json;
        while rng.u8(..16) > 0 && children(place).next().is_some() {
            let count = children(place).count();
            place = children(place).nth(rng.usize(..count)).unwrap();
        }
        *place = odd[rng.usize(..odd.len())].clone();
        if !file.json.is_object() {
            return file.json.to_string().into();
        }
        let at = rng.usize(..file.buffer.len());
        file.buffer[at] = rng.u8(..);
        file.text().into()
    });
}

fn children(value: &mut Value) -> Box<dyn Iterator<Item = &mut Value> + '_> {
    match value {
        Value::Array(items) => Box::new(items.iter_mut()),
        Value::Object(fields) => Box::new(fields.values_mut()),
        _ => Box::new(std::iter::empty()),
    }
}
