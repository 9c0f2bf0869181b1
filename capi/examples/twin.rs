//! The frames of `character.cpp`, played straight through with no rollback. The two take the same
//! arguments and print the same checksum. This one also checks that the feet are planted.

use std::error::Error;

use blendlane::pack::Pack;
use blendlane::player::{Rig, Stage};
use blendlane::pose::{Matrix, Pose, Reach, TwoBoneIk};

fn main() -> Result<(), Box<dyn Error>> {
    let given: Vec<_> = std::env::args().skip(1).collect();
    let [pack, walk, run, left, right] = &given[..] else {
        return Err("usage: twin PACK WALK RUN LEFT_ANKLE RIGHT_ANKLE".into());
    };
    let mut rig = Rig::new(Pack::from_bytes(&std::fs::read(pack)?)?);
    let (skeleton, mut legs) = (rig.skeleton().clone(), Vec::new());
    for ankle in [rig.joint(left)?, rig.joint(right)?] {
        let knee = skeleton.parents()[ankle].ok_or("an ankle has no knee")?;
        let hip = skeleton.parents()[knee].ok_or("a knee has no hip")?;
        legs.push((ankle, TwoBoneIk::new(&skeleton, [hip, knee, ankle])?));
    }
    let (body, gaits, speed) = (rig.body(), rig.add_gaits(&[walk, run])?, rig.velocity(run)?[2]);
    let mut model = vec![Matrix::default(); skeleton.len()];
    let mut skin = vec![Matrix::default(); rig.skinning_len()];
    let (mut stage, mut pose) = (Stage::new(rig), skeleton.rest().clone());
    let mut hero = stage.spawn();
    hero.play(body, gaits, 0.2)?;

    let (mut checksum, mut highest, mut worst) = (0u64, 0f32, 0f32);
    for frame in 0..240 {
        hero.steer(body, [0.0, 0.0, speed * frame as f32 / 256.0], 0.1)?;
        let root = stage.step(&mut hero, 1.0 / 60.0)?.root();
        stage.local_poses(&[&hero], pose.as_floats_mut(), Pose::float_count(skeleton.len()))?;
        skeleton.model_matrices(&pose, &mut model)?;
        for (ankle, leg) in &legs {
            let [x, y, z, _] = model[*ankle][3];
            let ground = x.max(0.0) / 4.0;
            leg.apply(Reach::to([x, y + ground, z]), &mut pose, &mut model)?;
            highest = highest.max(ground);
            worst = worst.max((model[*ankle][3][1] - (y + ground)).abs());
        }
        stage.skin(&model, &mut skin)?;
        let matrices = model.iter().chain(&skin).flatten().flatten().flat_map(|x| x.to_ne_bytes());
        for byte in matrices.chain(root.translation().into_iter().flat_map(f64::to_ne_bytes)) {
            checksum = checksum.wrapping_mul(31).wrapping_add(byte.into());
        }
    }
    assert!(worst < highest / 1000.0, "a foot is {worst} off ground that is up to {highest} high");
    println!("checksum {checksum:016x}");
    Ok(())
}
