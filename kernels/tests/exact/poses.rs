use blendlane_kernels::pose::{
    self, Blend, Compact, Frames, Hierarchy, Layer, Mask, Matrix, PLANES, Source, Tracks, View,
    ViewMut, WorkingPose, Wrap, float_count,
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

/// A plain layer is absolute and has no mask.
fn random_layer<'a>(
    rng: &mut Rng,
    source: Source<'a>,
    mask: &'a [f32],
    is_plain: bool,
) -> Layer<'a> {
    let mode = if is_plain { Mode::Absolute } else { *rng.choice(Mode::ALL).unwrap() };
    let time = rng.choice([0.0, 0.001, 1.4, 2.0]).unwrap();
    let layer = Layer::new(mode, source, weight(rng)).at(time, Wrap::Clamp);
    if !is_plain && rng.bool() { layer.with_mask(mask) } else { layer }
}

#[test]
fn blending() {
    matches_scalar(|cpu, rng, joints| {
        let inputs =
            exactly(rng.usize(..8), || (random_pose(rng, joints), exactly(joints, || weight(rng))));
        let plain = rng.usize(..6);
        let layers: Box<[Layer]> = (0..)
            .zip(&inputs)
            .map(|(number, (floats, mask))| {
                random_layer(rng, View::new(floats, joints).unwrap().source(), mask, number < plain)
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
        let (mut compact, mut frames) =
            (Compact::new(3, 1.0, &rotations, vectors.each_ref()), Frames::new(joints, 1.0));
        assert_eq!((compact.rotations(), compact.translations_and_scales()), (rotations, vectors));
        for _ in 0..3 {
            frames.push(cpu, &exactly(joints, || [(); PLANES].map(|()| float(rng)))).unwrap();
        }
        frames.shrink_to_fit();
        if rng.bool() {
            compact.set_mask(Mask::new(exactly(joints, || weight(rng)))).unwrap();
        }
        let [rest, ready, mut decoded, mut sampled, mut mixed, mut local] =
            [(); 6].map(|()| random_pose(rng, joints));
        let [rest, ready] = [&rest, &ready].map(|floats| View::new(floats, joints).unwrap());
        let sources = [compact.source(&()), frames.source(&()), ready.source()];
        let (mask, plain) = (exactly(joints, || weight(rng)), rng.usize(..6));
        let layer = |number| {
            let source = rng.choice(sources).unwrap();
            random_layer(rng, source, &mask, number < plain)
        };
        let layers: Box<[Layer]> = (0..joints % 8).map(layer).collect();
        let settings = Blend { cpu, threshold: Threshold::ONE, signs_from_rest: rng.u8(..4) == 0 };
        pose::prefetch_frames(&layers);
        let mut working = WorkingPose::new(rest);
        let mut transforms = exactly(joints, || [0.0; PLANES]);
        pose::to_structs(cpu, working.blend(settings, &layers).unwrap(), &mut transforms).unwrap();
        let [to_decoded, to_sampled, to_mixed, to_local] =
            [&mut decoded, &mut sampled, &mut mixed, &mut local]
                .map(|floats| ViewMut::new(floats, joints).unwrap());
        working.blend_into(settings, &layers, to_local).unwrap();
        pose::blend(settings, Some(rest), &layers, to_mixed).unwrap();
        pose::sample(cpu, sources[0], 1, 0.7, to_decoded).unwrap();
        pose::sample(cpu, sources[1], 1, 0.7, to_sampled).unwrap();
        [&decoded, &sampled, &mixed, &local, transforms.as_flattened()].concat()
    });
}

#[test]
fn subtracting_and_mirroring() {
    matches_scalar(|cpu, rng, joints| {
        let [a, b, mut mirrored, mut change] = [(); 4].map(|()| random_pose(rng, joints));
        let [a, b] = [&a, &b].map(|floats| View::new(floats, joints).unwrap());
        let out = ViewMut::new(&mut mirrored, joints).unwrap();
        pose::mirror(cpu, a, b, rng.usize(..3), out).unwrap();
        pose::difference(cpu, a, b, ViewMut::new(&mut change, joints).unwrap()).unwrap();
        [mirrored, change].concat()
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
fn transposing_puts_each_float_in_its_plane_and_back() {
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
        pose::from_structs(cpu, &transforms, ViewMut::new(&mut floats, joints).unwrap()).unwrap();
        assert_eq!(floats, expected, "{cpu:?}, {joints} joints");

        let mut back = exactly(joints, || [0.0; PLANES]);
        pose::to_structs(cpu, View::new(&floats, joints).unwrap(), &mut back).unwrap();
        assert_eq!(back, transforms, "{cpu:?}, {joints} joints");
    }
}
