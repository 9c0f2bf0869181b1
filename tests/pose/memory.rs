//! A character's whole frame allocates nothing.

use blendlane::pose::{
    Axis, Clip, Layer, Matrix, Mirror, Pose, RootMotion, RootStep, Settings, Wrap,
};
use blendlane::{Backend, Mode};
use fastrand::Rng;

use crate::common::allocations::allocations_in;
use crate::support::*;

#[test]
fn a_whole_frame_allocates_nothing_whatever_the_number_of_layers() {
    const JOINTS: usize = 300;
    let rng = &mut Rng::with_seed(1);
    let skeleton = skeleton(&random_parents(rng, JOINTS), &random_joints(rng, JOINTS, 0.0));
    let mut clip = Clip::new(JOINTS, 2, 30.0).unwrap();
    (0..4).for_each(|_| clip.push_frame(&random_joints(rng, JOINTS, 0.0), &[1.0, 2.0]).unwrap());
    let motion = RootMotion::extract(&mut clip, &skeleton, 0, Axis::Y).unwrap();
    let mirror = Mirror::new(&skeleton, &[(1, 2)], Axis::X).unwrap();
    let (mask, binds) = (skeleton.mask(3).unwrap(), skeleton.inverse_rest_matrices().unwrap());
    let [mut sampled, mut flipped, mut difference, mut out] = [(); 4].map(|()| Pose::new(JOINTS));
    let (mut matrices, mut transforms) = (vec![Matrix::default(); JOINTS], unwritten(JOINTS));

    for backend in Backend::available() {
        let allocations = allocations_in(|| {
            let settings = Settings::new().with_backend(backend).unwrap();
            for count in [0, 1, 2, 7, 100] {
                let time = count as f64 * 0.013;
                clip.sample(time, Wrap::Loop, &mut sampled).unwrap();
                clip.sample_curves(time, Wrap::Loop, &mut [0.0; 2]).unwrap();
                mirror.apply(&sampled, &mut flipped).unwrap();
                settings.make_additive(&flipped, &sampled, &mut difference).unwrap();
                let layers: [Layer; 100] = std::array::from_fn(|i| {
                    let layer = Layer::new(Mode::ALL[i / 2 % 4], &difference, 0.1);
                    if i % 3 == 2 { layer.with_mask(&mask) } else { layer }
                });
                settings.blend(skeleton.rest(), &layers[..count], &mut out).unwrap();
                settings.blend_in_place(&layers[..count], &mut out).unwrap();
                let step = motion.step(0.0, time, Wrap::Loop).unwrap();
                motion.place(RootStep::blend(Axis::Y, [(step, 1.0)]).unwrap(), &mut out).unwrap();
                skeleton.skinning_matrices(&out, &binds, &mut matrices).unwrap();
                skeleton.model_transforms(&out, &mut matrices, &mut transforms).unwrap();
                settings.copy_to_transforms(&out, &mut transforms).unwrap();
                settings.copy_from_transforms(&transforms, &mut out).unwrap();
            }
        });
        assert_eq!(allocations, 0, "{backend}");
    }
}
