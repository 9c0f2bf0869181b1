//! Both IK solvers, under uniform, mirrored and stretched scales.

use blendlane::Error;
use blendlane::pose::{Aim, AimIk, Matrix, Pose, Reach, Skeleton, TwoBoneIk};

use crate::{JOINTS, Work};

pub fn run(work: &mut Work) -> Result<(), Error> {
    let parents: Vec<_> = (0..JOINTS).map(|joint| joint.checked_sub(1).map(|n| n / 2)).collect();
    let names = (0..JOINTS).map(|joint| joint.to_string());
    let skeleton = Skeleton::new(names, &parents, &work.many(JOINTS, Work::transform))?;
    let limb = TwoBoneIk::new(&skeleton, [1, 7, 15])?.with_softening(0.1)?;
    let look = AimIk::new(&skeleton, &[2, 5, 23], [0.0, 0.0, 1.0], [0.0, 1.0, 0.0])?;
    let mut matrices = [Matrix::default(); JOINTS];
    for frame in 0..200 {
        let mut joints = work.many(JOINTS, Work::transform);
        if let Some(sign) = [1.0, -1.0].get(frame % 3) {
            joints.iter_mut().for_each(|joint| joint.scale = [sign * joint.scale[0]; 3]);
        }
        let mut pose = Pose::from_transforms(&joints);
        skeleton.model_matrices(&pose, &mut matrices)?;
        let [target, pole, up, normal] = [(); 4].map(|()| [(); 3].map(|()| 2.0 * work.float()));
        let (mut reach, mut aim) = (Reach::to(target), Aim::at(target));
        if work.rng.bool() {
            (reach, aim) = (reach.with_pole(pole).with_tilt(up, normal), aim.with_up(up));
        }
        limb.apply(reach.with_weight(1.0 + work.float()), &mut pose, &mut matrices)?;
        look.apply(aim.with_weight(1.0 + work.float()), &mut pose, &mut matrices)?;
        work.record(pose.as_floats());
        work.record(&matrices);
    }
    Ok(())
}
