use blendlane_kernels::pose::{
    self, Blend, Compact, Frames, Hierarchy, KeyField, Layer, Layout, Mask, Matrix, NumberField,
    PLANES, Source, Target, View, ViewMut, WorkingPose, Wrap, float_count,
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

/// Any layout that keeps the rules, in which no field has bits, or a few, or all.
fn random_layout(rng: &mut Rng, joints: usize) -> Layout {
    let [keys, vectors, precise] = [(); 3].map(|()| rng.choice([0.0, 0.0, 0.1, 0.5, 1.0]).unwrap());
    let window = |rng: &mut Rng| {
        let (mut lanes, least) = ([0, 1, 2, 3, 4, 5, 6, 7], rng.u8(1..=16));
        rng.shuffle(&mut lanes);
        let mut fields = lanes.map(|lane| {
            let (width, span) =
                if rng.f32() < keys { (rng.u8(least..=16), rng.u16(..)) } else { (0, 0) };
            KeyField { lane, width, base: rng.i16(..), span }
        });
        fields.sort_by_key(|field| if field.width == 0 { field.lane } else { 8 });
        fields
    };
    let number = |rng: &mut Rng, chance: f32| match rng.u8(1..=32) {
        _ if rng.f32() >= chance => NumberField::constant(float(rng)),
        width @ ..=24 => NumberField { width, offset: float(rng), step: 0.5f32.powi(width.into()) },
        _ => NumberField::FLOAT,
    };
    let precise: Vec<u16> = (0..joints as u16).filter(|_| rng.f32() < precise).collect();
    Layout {
        windows: (0..Layout::window_count(joints)).map(|_| window(rng)).collect(),
        vectors: (0..joints)
            .map(|_| [(); 2].map(|()| [(); 3].map(|()| number(rng, vectors))))
            .collect(),
        precise: precise
            .into_iter()
            .map(|joint| (joint, [(); 4].map(|()| number(rng, 0.9))))
            .collect(),
        curves: (0..joints % 11).map(|_| number(rng, 0.8)).collect(),
    }
}

#[test]
fn decoding_and_mixing_clips() {
    matches_scalar(|cpu, rng, joints| {
        let layout = random_layout(rng, joints);
        // Without bit 6 of any byte, a float is small and finite.
        let rows = exactly(3 * layout.row_bytes().unwrap(), || rng.u8(..) & !0x40);
        let mut compact = Compact::new(&layout, 3, 1.0, rows.to_vec()).unwrap();
        assert_eq!((compact.layout(), compact.rows()), (layout, &*rows));
        let mut frames = Frames::new(joints, 1.0);
        for _ in 0..rng.choice([0, 0, joints]).unwrap() {
            let kind = rng.choice([Target::Translation, Target::Rotation, Target::Scale]).unwrap();
            compact.held.set(kind(rng.usize(..joints)), true);
            frames.held.set(kind(rng.usize(..joints)), true);
        }
        for _ in 0..3 {
            frames.push(cpu, &exactly(joints, || [(); PLANES].map(|()| float(rng)))).unwrap();
        }
        frames.shrink_to_fit();
        if rng.bool() {
            compact.mask = Mask::new(exactly(joints, || weight(rng)));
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
        let curves: Vec<f32> = compact.curves(1, 0.7).chain(compact.curves(2, 0.0)).collect();
        [&decoded, &sampled, &mixed, &local, transforms.as_flattened(), &curves].concat()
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
