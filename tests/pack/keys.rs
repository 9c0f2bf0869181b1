//! A clip's keys, in packs that are written by hand or damaged on purpose.

use blendlane::pack::{Error, Pack};
use blendlane::pose::{
    Animator, Clip, CompactClip, Layer, Matrix, Pose, Skeleton, Target, Transform, Wrap,
};
use blendlane::{Backend, Mode};
use fastrand::Rng;

use crate::damage::{load, reseal};

/// A pack of one clip at a frame a second, for unnamed roots, with these bytes for its keys.
fn by_hand(version: u32, joints: u32, frames: u32, keys: &[u8]) -> Vec<u8> {
    let mut bytes =
        [&blendlane::pack::MAGIC[..], &version.to_le_bytes(), &[0; 8], &joints.to_le_bytes()]
            .concat();
    for _ in 0..joints {
        bytes.extend([0, 0, 0, 0, 0xff, 0xff]);
        bytes.extend(
            bytemuck::cast::<_, [f32; 10]>(Transform::IDENTITY)
                .map(f32::to_le_bytes)
                .as_flattened(),
        );
    }
    // No curves, up axis or skins.
    bytes.extend(vec![0; if version > 1 { 9 } else { 0 }]);
    // One clip with no name, which plays once.
    bytes.extend([1, 0, 0, 0, 0, 0, 0, 0, 0]);
    bytes.extend([1f64.to_le_bytes(); 2].as_flattened());
    bytes.extend([frames.to_le_bytes(), [0; 4]].as_flattened());
    bytes.extend((0..joints).flat_map(|_| 1f32.to_le_bytes()));
    bytes.extend([&[0; 4], keys].concat());
    // No root motion, events or reference, and then the checksum.
    bytes.extend(vec![0; if version > 1 { 10 } else { 9 }]);
    reseal(&mut bytes);
    bytes
}

fn frame(pack: &Pack, frame: usize) -> Pose {
    let mut pose = Pose::new(pack.skeleton().len());
    pack.clips()[0].sample(frame as f64, Wrap::Clamp, &mut pose).unwrap();
    pose
}

#[test]
fn version_1_keeps_every_key_and_float() {
    const JOINTS: usize = 18;
    const FRAMES: usize = 60;
    let mut rng = Rng::with_seed(1);
    // From joints that spin through every key, down to those that move by one.
    let key = |at: usize| {
        let (joint, frame) = (at % JOINTS, (at / JOINTS) as f64);
        let (sine, cosine) =
            (frame * std::f64::consts::FRAC_PI_4 / f64::from(1 << joint)).sin_cos();
        let q = if joint == 0 {
            [sine, 0.0, 0.0, cosine]
        } else {
            [0.6 * sine, 0.28 * cosine, -0.8 * sine, 0.96 * cosine]
        };
        q.map(|part| (32767.0 * part).round() as i16)
    };
    let floats: Vec<[f32; 3]> = (0..JOINTS * (FRAMES + 1))
        .map(|_| [1e4 * rng.f32(), rng.f32(), -1e-9 * rng.f32()])
        .collect();
    let (scales, translations) = floats.split_at(JOINTS);
    let mut keys = vec![1; JOINTS];
    keys.extend((0..JOINTS * FRAMES).flat_map(key).flat_map(i16::to_le_bytes));
    for (moves, values) in [(1, translations), (0, scales)] {
        keys.extend([moves; JOINTS]);
        keys.extend(values.as_flattened().iter().flat_map(|value| value.to_le_bytes()));
    }
    let pack = load(&by_hand(1, JOINTS as u32, FRAMES as u32, &keys)).unwrap();
    let poses = (0..FRAMES).flat_map(|number| frame(&pack, number).iter().collect::<Vec<_>>());
    for (at, own) in poses.enumerate() {
        assert_eq!((own.translation, own.scale), (translations[at], scales[at % JOINTS]));
        let key = key(at).map(f64::from);
        let length = key.iter().map(|part| part * part).sum::<f64>().sqrt();
        assert!(
            (0..4).all(|i| (f64::from(own.rotation[i]) * length - key[i]).abs() < 0.02),
            "key {at}"
        );
    }
}

/// The keys of one joint over two frames. Its `x` has 4 bits, and its translation 3 and a float.
fn two_frames() -> Vec<u8> {
    let mut keys = Vec::new();
    for lane in 0..8 {
        keys.extend(if lane < 4 { [lane, 0, 0] } else { [lane, 0x30, 0x75] });
    }
    keys.extend([4 * 8, 0, 0, 0x80, 0x3e]);
    keys.extend((1..8).flat_map(|lane| [lane, 0, 0]));
    keys.extend([0, 0, 3]);
    keys.extend([10f32, 0.5].map(f32::to_le_bytes).as_flattened());
    keys.extend([32, 64, 65, 65, 65]);
    keys.extend([0x00, 0, 0, 0, 0, 0x5a, 0, 0, 0x20, 0x40]);
    keys.extend([0; 8]);
    keys
}

#[test]
fn version_2_is_read_as_the_manual_says() {
    let joint = frame(&load(&by_hand(2, 1, 2, &two_frames())).unwrap(), 1).get(0).unwrap();
    assert_eq!((joint.translation, joint.scale), ([12.5, 2.5, 0.0], [1.0; 3]));
    // `x` is 10/16 of a span of 16,000, and `w` is 30,000.
    assert!((joint.rotation[0] / joint.rotation[3] - 1.0 / 3.0).abs() < 1e-6);
}

#[test]
fn each_broken_rule_is_named() {
    let cases: [(usize, &[u8], &str); 10] = [
        (24, &[17 * 8], "a rotation's width"),
        (3, &[0], "the order of a rotation's fields"),
        (13, &[0, 0], "a rotation is"),
        (52, &[25], "a number's width or range"),
        (57, &f32::MAX.to_le_bytes(), "a number's width or range"),
        (57, &[0; 4], "a number's width or range"),
        (61, &[33], "a number's width or range"),
        (72, &f32::NAN.to_le_bytes(), "stored as a float"),
        (76, &[1, 0, 1], "a held track"),
        (50, &[1, 0, 9, 0, 64, 64, 64, 65, 65, 65, 64, 64, 64, 65], "a precise rotation's joint"),
    ];
    for (at, bytes, part) in cases {
        let mut keys = two_frames();
        keys[at..][..bytes.len()].copy_from_slice(bytes);
        let message = load(&by_hand(2, 1, 2, &keys)).unwrap_err().to_string();
        assert!(message.contains(part), "{message}");
    }
}

#[test]
fn frames_that_take_no_bytes_take_no_time() {
    let mut version_1 = vec![0, 0, 0, 0, 0, 0, 0, 0xff, 0x7f];
    version_1.extend([0; 26]);
    let pack = load(&by_hand(1, 1, u32::MAX, &version_1)).unwrap();
    assert_eq!(load(&pack.to_bytes()).unwrap().clips()[0].frame_count(), u32::MAX as usize);
    assert!(load(&by_hand(2, 1, u32::MAX, &two_frames())).is_err());
}

/// A pack of a chain with every kind of field, and where its clip's keys start.
fn with_every_field(rng: &mut Rng) -> (Vec<u8>, usize) {
    let joints: usize = rng.choice([1, 3, 9, 18]).unwrap();
    let parents: Vec<_> = (0..joints).map(|joint| joint.checked_sub(1)).collect();
    let mut pose = vec![Transform { translation: [0.0, 1.0, 0.0], ..Transform::IDENTITY }; joints];
    let skeleton = Skeleton::new(vec![""; joints], &parents, &pose).unwrap();
    let mut clip = Clip::new(joints, 5, 1.0).unwrap();
    for _ in 0..3 {
        pose.iter_mut().for_each(|joint| joint.rotation[rng.usize(..3)] += rng.f32() / 4.0);
        (pose[0].translation[0], pose[joints / 2].scale[1]) = (1e5 * rng.f32(), 1.0 + rng.f32());
        clip.push_frame(&pose, &[0.0, 0.5, rng.f32(), rng.f32(), rng.f32()]).unwrap();
    }
    clip.set_held(if rng.u8(..4) == 0 { Target::Rotation(0) } else { Target::Curve(3) }, true)
        .unwrap();
    let compact =
        CompactClip::with_tolerance(&clip, &skeleton, rng.choice([1e-4, 1e-2, 1e-2]).unwrap())
            .unwrap();
    let mut pack = Pack::new(skeleton).unwrap();
    let start = pack.to_bytes().len();
    pack.push(compact).unwrap();
    (pack.to_bytes(), start)
}

/// Plays the clip in every way, on every back end. Its rotations must be of unit length.
fn play(pack: &Pack, rng: &mut Rng) {
    let (skeleton, clip) = (pack.skeleton(), &pack.clips()[0]);
    let (mut animator, mut pose) = (Animator::new(skeleton), Pose::new(skeleton.len()));
    let mut matrices = vec![Matrix::default(); 2 * skeleton.len()];
    for time in [rng.f64() * clip.duration(), clip.duration()] {
        clip.sample(time, Wrap::Clamp, &mut pose).unwrap();
        for joint in pose.iter() {
            assert!(
                (joint.rotation.iter().map(|part| part * part).sum::<f32>() - 1.0).abs() < 1e-5
            );
        }
        let modes = [Mode::Absolute, Mode::Absolute, Mode::Additive];
        let layers = modes.map(|mode| Layer::new(mode, clip, 0.5).at(time, Wrap::Clamp));
        animator.curves(&layers, &mut vec![0.0; skeleton.curve_names().len()]).unwrap();
        for backend in Backend::available() {
            animator.set_backend(backend).unwrap();
            animator.crowd_matrices(&[layers; 2], &mut matrices).unwrap();
        }
    }
}

/// Set `BLENDLANE_FUZZ_SEEDS` for a longer run, as under AddressSanitizer.
#[test]
fn damaged_keys_are_refused_or_play() {
    let seeds = std::env::var("BLENDLANE_FUZZ_SEEDS").map_or(8, |seeds| seeds.parse().unwrap());
    let mut loaded = 0;
    for seed in 0..seeds {
        let rng = &mut Rng::with_seed(seed);
        let (whole, start) = with_every_field(rng);
        for _ in 0..100 {
            let mut bytes = whole.clone();
            for _ in 0..rng.usize(1..5) {
                let at = rng.usize(start..bytes.len() - 4);
                match rng.u8(..8) {
                    0 => drop(bytes.remove(at)),
                    1 => bytes.insert(at, rng.u8(..)),
                    2 => bytes.swap(at, at - rng.usize(1..20)),
                    3 => bytes[at] = rng.choice([0, 1, 24, 32, 64, 0x7f, 0x80, 0xff]).unwrap(),
                    _ => bytes[at] ^= 1 << rng.u8(..8),
                }
            }
            reseal(&mut bytes);
            match load(&bytes) {
                Ok(pack) => {
                    play(&pack, rng);
                    loaded += 1;
                }
                Err(error) => {
                    assert!(matches!(error, Error::Damaged { .. }), "seed {seed}: {error}")
                }
            }
        }
    }
    assert!(loaded > 5 * seeds && loaded < 95 * seeds, "{loaded} loaded");
}
