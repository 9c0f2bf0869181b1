//! Bytes that are cut short, damaged or of a later version.

use blendlane::pack::{Error, Pack};
use fastrand::Rng;

use crate::making::{describe, varied};
use crate::released::BUILTIN;

/// Makes the length and the checksum right again, so that damage reaches what lies behind them.
pub fn reseal(bytes: &mut [u8]) {
    let length = bytes.len();
    bytes[12..20].copy_from_slice(&(length as u64).to_le_bytes());
    let (contents, checksum) = bytes.split_at_mut(length - 4);
    checksum.copy_from_slice(&crc32fast::hash(contents).to_le_bytes());
}

/// Loads `bytes`, which must not take much more memory than their length.
#[track_caller]
pub fn load(bytes: &[u8]) -> Result<Pack, Error> {
    let mut result = Err(Error::NotAPack);
    let peak = allocation_counter::measure(|| result = Pack::from_bytes(bytes)).bytes_max;
    assert!(peak <= 16 * bytes.len() as u64 + 16_384, "{peak} bytes for {}", bytes.len());
    result
}

#[test]
fn every_truncation_is_cut_short() {
    for whole in [BUILTIN, &varied().to_bytes()] {
        for length in 0..whole.len() {
            assert!(
                matches!(load(&whole[..length]), Err(Error::CutShort { actual, .. }) if actual == length)
            );
        }
    }
}

#[test]
fn every_truncation_that_is_sealed_again_is_damaged() {
    for (whole, step) in [(BUILTIN, 37), (&varied().to_bytes(), 1)] {
        for length in (24..whole.len()).step_by(step) {
            let mut bytes = whole[..length].to_vec();
            reseal(&mut bytes);
            assert!(matches!(load(&bytes), Err(Error::Damaged { .. })), "{length}");
        }
    }
}

#[test]
fn every_flipped_bit_is_noticed() {
    let whole = varied().to_bytes();
    for bit in 0..8 * whole.len() {
        let mut bytes = whole.clone();
        bytes[bit / 8] ^= 1 << (bit % 8);
        let error = load(&bytes).unwrap_err();
        assert!(bit / 8 < 20 || matches!(error, Error::Damaged { part: "the checksum", .. }));
    }
}

#[test]
fn the_message_says_what_is_wrong() {
    let with_byte = |at: usize, byte: u8| [&BUILTIN[..at], &[byte], &BUILTIN[at + 1..]].concat();
    let cases = [
        (b"HIERARCHY".to_vec(), "not a blendlane pack"),
        (BUILTIN[..100].to_vec(), "cut short: it has 100 bytes"),
        (with_byte(8, 3), "the later version 3"),
        (with_byte(8, 0), "damaged: the version"),
        ([BUILTIN, b"\n"].concat(), "bytes, but more follow"),
        (with_byte(30, b'!'), "damaged: the checksum"),
    ];
    for (bytes, cause) in cases {
        let message = load(&bytes).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn a_rotation_of_no_length_above_a_root_is_refused() {
    let upright: Vec<u8> = [0.0, 0.0, 0.0, 1.0f64].into_iter().flat_map(f64::to_le_bytes).collect();
    for mut bytes in [BUILTIN.to_vec(), load(BUILTIN).unwrap().to_bytes()] {
        let at = bytes.windows(32).position(|window| window == upright).unwrap();
        bytes[at..at + 32].fill(0);
        reseal(&mut bytes);
        assert!(load(&bytes).unwrap_err().to_string().contains("the space above a root"));
    }
}

#[test]
fn seeded_damage_gives_an_error_or_a_pack_that_plays() {
    const WORDS: [u32; 8] =
        [0, 1, 0xffff, 0x1_0000, 0x7f80_0000, 0x7ff8_0000, 0x7fff_ffff, u32::MAX];
    for (whole, cases) in [(&varied().to_bytes()[..], 8000), (BUILTIN, 500)] {
        let mut loaded = 0;
        for seed in 0..cases {
            let (mut bytes, mut rng) = (whole.to_vec(), Rng::with_seed(seed));
            for _ in 0..rng.usize(1..4) {
                let at = rng.usize(20..bytes.len() - 12);
                match rng.u8(..6) {
                    0 => bytes[at] = rng.u8(..),
                    1 => bytes[at] ^= 1 << rng.u8(..8),
                    2 => drop(bytes.drain(at..at + rng.usize(1..8))),
                    3 => bytes.insert(at, rng.u8(..)),
                    _ => bytes[at..at + 4].copy_from_slice(&WORDS[rng.usize(..8)].to_le_bytes()),
                }
            }
            reseal(&mut bytes);
            match load(&bytes) {
                Ok(pack) => {
                    let again = Pack::from_bytes(&pack.to_bytes()).unwrap();
                    assert_eq!(describe(&again), describe(&pack), "seed {seed}");
                    loaded += 1;
                }
                Err(error) => assert!(matches!(error, Error::Damaged { .. }), "seed {seed}"),
            }
        }
        assert!(loaded > 10 && loaded < cases, "{loaded} of {cases}");
    }
}
