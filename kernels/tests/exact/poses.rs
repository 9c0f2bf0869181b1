use blendlane_kernels::pose::{
    self, Blend, ClipLayer, Compact, Frames, Hierarchy, Layer, Matrix, Mixer, PLANES, Source,
    Tracks, View, ViewMut, float_count,
};
use blendlane_kernels::{Cpu, Mode, Threshold};
use bytemuck::cast_slice;
use fastrand::Rng;

use crate::{cpus, exactly, float, scalar, weight};

/// Every size about a vector's end, and some past a tile's.
fn sizes() -> impl Iterator<Item = usize> + Clone {
    (0..=35).chain([64, 67, 129, 256, 257, 530])
}

fn random_pose(rng: &mut Rng, joints: usize) -> Box<[f32]> {
    exactly(float_count(joints), || float(rng))
}

/// `work` gets the same random numbers on each back end, and must give the same floats.
fn matches_scalar(work: impl Fn(Cpu, &mut Rng, usize) -> Vec<f32>) {
    for (seed, joints) in (0..).zip(sizes().cycle().take(200)) {
        let bits =
            |cpu| cast_slice::<f32, u32>(&work(cpu, &mut Rng::with_seed(seed), joints)).to_vec();
        let expected = bits(scalar());
        for cpu in cpus() {
            assert!(bits(cpu) == expected, "{cpu:?}, {joints} joints, seed {seed}");
        }
    }
}

#[test]
fn blending() {
    matches_scalar(|cpu, rng, joints| {
        let inputs =
            exactly(rng.usize(..8), || (random_pose(rng, joints), exactly(joints, || weight(rng))));
        let plain = rng.usize(..6);
        let layers: Box<[Layer]> = (0..)
            .zip(&inputs)
            .map(|(number, (floats, mask))| Layer {
                pose: View::new(floats, joints).unwrap(),
                mask: (number >= plain && rng.bool()).then_some(mask),
                weight: weight(rng),
                mode: if number < plain {
                    Mode::Absolute
                } else {
                    rng.choice(Mode::ALL).copied().unwrap()
                },
            })
            .collect();
        let threshold = Threshold::new(rng.f32() + 0.01).unwrap();
        let settings = Blend { cpu, threshold, signs_from_rest: rng.bool() };
        let (rest, mut out) = (random_pose(rng, joints), random_pose(rng, joints));
        let rest = rng.bool().then(|| View::new(&rest, joints).unwrap());
        pose::blend(settings, rest, &layers, ViewMut::new(&mut out, joints).unwrap()).unwrap();
        out.into()
    });
}

/// Three frames, in which no track moves, or a few, or all.
fn random_tracks<T>(rng: &mut Rng, joints: usize, value: fn(&mut Rng) -> T) -> Tracks<T> {
    let chance = rng.choice([0.0, 0.1, 0.5, 1.0]).unwrap();
    let moving: Vec<bool> = (0..joints).map(|_| rng.f32() < chance).collect();
    let count = moving.iter().filter(|&&moves| moves).count();
    let [constants, keys] = [joints - count, 3 * count].map(|n| exactly(n, || value(rng)).into());
    Tracks { moving, constants, keys }
}

#[test]
fn decoding_and_mixing_clips() {
    matches_scalar(|cpu, rng, joints| {
        let rotations = random_tracks(rng, joints, |rng| [(); 4].map(|()| rng.i16(..)));
        let vectors =
            [(); 2].map(|()| random_tracks(rng, joints, |rng| [(); 3].map(|()| float(rng))));
        let (compact, mut frames) =
            (Compact::new(3, 1.0, &rotations, vectors.each_ref()), Frames::new(joints, 1.0));
        assert_eq!((compact.rotations(), compact.translations_and_scales()), (rotations, vectors));
        for _ in 0..3 {
            frames.push(cpu, &exactly(joints, || [(); PLANES].map(|()| float(rng)))).unwrap();
        }
        frames.shrink_to_fit();
        let [rest, ready, mut decoded, mut mixed] = [(); 4].map(|()| random_pose(rng, joints));
        let [rest, ready] = [&rest, &ready].map(|floats| View::new(floats, joints).unwrap());
        let sources = [Source::Compact(&compact), Source::Frames(&frames), Source::Pose(ready)];
        let (mask, plain) = (exactly(joints, || weight(rng)), rng.usize(..6));
        let layer = |number| {
            let (frame, share) = rng.choice([(0, 0.0), (0, 0.001), (1, 0.4), (2, 0.0)]).unwrap();
            ClipLayer {
                source: rng.choice(sources).unwrap(),
                mask: (number >= plain && rng.bool()).then_some(&mask),
                frame,
                share,
                weight: weight(rng),
                mode: if number < plain {
                    Mode::Absolute
                } else {
                    rng.choice(Mode::ALL).copied().unwrap()
                },
            }
        };
        let layers: Box<[ClipLayer]> = (0..joints % 8).map(layer).collect();
        let settings = Blend { cpu, threshold: Threshold::ONE, signs_from_rest: rng.u8(..4) == 0 };
        let mut mixer = Mixer::new(rest);
        pose::prefetch_frames(&layers);
        mixer.blend(&settings, &layers).unwrap();
        let pose = mixer.pose();
        pose::interpolate(cpu, pose, pose, 0.0, ViewMut::new(&mut mixed, joints).unwrap()).unwrap();
        pose::decode(cpu, &compact, 1, 0.7, ViewMut::new(&mut decoded, joints).unwrap()).unwrap();
        [mixed, decoded].concat()
    });
}

#[test]
fn interpolating_subtracting_and_mirroring() {
    matches_scalar(|cpu, rng, joints| {
        let [a, b, mut between, mut change] = [(); 4].map(|()| random_pose(rng, joints));
        let [a, b] = [&a, &b].map(|floats| View::new(floats, joints).unwrap());
        let mut out = ViewMut::new(&mut between, joints).unwrap();
        pose::interpolate(cpu, a, b, rng.f32(), out.reborrow()).unwrap();
        pose::mirror(cpu, a, b, rng.usize(..3), out).unwrap();
        pose::difference(cpu, a, b, ViewMut::new(&mut change, joints).unwrap()).unwrap();
        [between, change].concat()
    });
}

#[test]
fn matrices() {
    matches_scalar(|cpu, rng, joints| {
        let floats = random_pose(rng, joints);
        let mut matrices = exactly(joints, Matrix::default);
        // Each joint's parent is anywhere in the skeleton, even in a later tile.
        let mut order: Vec<u16> = (0..joints as u16).collect();
        rng.shuffle(&mut order);
        let links: Box<_> = (1..joints).map(|at| [order[at], order[rng.usize(..at)]]).collect();
        let (hierarchy, pose) = (Hierarchy::new(joints as u16, &links), View::new(&floats, joints));
        hierarchy.model_matrices(cpu, pose.unwrap(), &mut matrices, &[]).unwrap();
        let right = matrices.clone();
        pose::multiply_each(cpu, &mut matrices, &right);
        cast_slice(&matrices).to_vec()
    });
}

#[test]
fn packing_puts_each_float_in_its_plane_and_back() {
    for (cpu, joints) in cpus().flat_map(|cpu| sizes().map(move |joints| (cpu, joints))) {
        let rng = &mut Rng::with_seed(1);
        let transforms = exactly(joints, || [(); PLANES].map(|()| float(rng)));
        let mut floats = exactly(float_count(joints), || 9.0);
        let mut expected = floats.clone();
        for (joint, transform) in transforms.iter().enumerate() {
            for (plane, &value) in transform.iter().enumerate() {
                expected[joint / 16 * 160 + plane * 16 + joint % 16] = value;
            }
        }
        pose::pack(cpu, &transforms, ViewMut::new(&mut floats, joints).unwrap()).unwrap();
        assert_eq!(floats, expected, "{cpu:?}, {joints} joints");

        let mut back = exactly(joints, || [0.0; PLANES]);
        pose::unpack(cpu, View::new(&floats, joints).unwrap(), &mut back).unwrap();
        assert_eq!(back, transforms, "{cpu:?}, {joints} joints");
    }
}
