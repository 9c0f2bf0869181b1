use blendlane_kernels::pose::{self, Blend, Layer, Matrix, PLANES, View, ViewMut, float_count};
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
                mode: if number < plain { Mode::Absolute } else { rng.choice(Mode::ALL).unwrap() },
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
        pose::local_matrices(cpu, View::new(&floats, joints).unwrap(), &mut matrices).unwrap();
        let locals = matrices.clone();
        let links: Box<_> = (1..joints as u16).map(|joint| [joint, rng.u16(..joint)]).collect();
        pose::multiply_by_parents(cpu, &links, &mut matrices);
        pose::multiply_each(cpu, &mut matrices, &locals);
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
