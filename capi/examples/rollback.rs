//! The frames that `rollback.cpp` confirms, played straight through in Rust. The two print the same
//! checksum. The argument is a pack with clips named `walk` and `run`, with root motion.

use std::error::Error;

use blendlane::pack::Pack;
use blendlane::pose::{Animator, Axis, Layer, Matrix, RootStep};
use blendlane::sync::Group;
use blendlane::{BlendSpace, Mode};

const CROWD_SIZE: usize = 50;
const FRAMES: usize = 240;

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: rollback PACK")?;
    let pack = Pack::from_bytes(&std::fs::read(path)?)?;
    let clips = [pack.clip("walk").ok_or("no walk")?, pack.clip("run").ok_or("no run")?];
    let speeds = BlendSpace::new(&[[1.2], [3.2]])?;
    let mut animator = Animator::new(pack.skeleton());
    let mut matrices = vec![Matrix::default(); CROWD_SIZE * pack.skeleton().len()];

    let mut feet = Group::new();
    let mut join = |gait: usize| feet.join(&clips[gait].track()?, false, 1.0);
    let ids = [join(0)?, join(1)?];
    let mut crowd = vec![(feet, RootStep::new(Axis::Y, [0.0; 3], 0.0)); CROWD_SIZE];

    let mut hash = 0xcbf2_9ce4_8422_2325_u64;
    for frame in 0..FRAMES {
        let mut characters = Vec::new();
        for (character, (feet, placement)) in crowd.iter_mut().enumerate() {
            let mut weights = [0.0; 2];
            speeds.weights([1.0 + ((frame + 7 * character) % 80) as f32 / 32.0], &mut weights)?;
            for (id, weight) in ids.into_iter().zip(weights) {
                feet.set_weight(id, weight)?;
            }
            feet.step(1.0 / 60.0)?;

            let (mut strides, mut layers) = (Vec::new(), Vec::new());
            for ((clip, id), weight) in clips.into_iter().zip(ids).zip(weights) {
                let (step, wrap) = (feet.last_step(id)?, clip.wrap());
                let motion = clip.root_motion().ok_or("no root motion")?;
                let stride = motion.step(step.start(), step.start() + step.seconds(), wrap)?;
                strides.push((stride, weight));
                layers.push(Layer::new(Mode::Absolute, clip, weight).at(step.end(), wrap));
            }
            *placement = placement.then(RootStep::blend(Axis::Y, strides)?)?;
            characters.push(layers);
        }
        animator.crowd_matrices(&characters, &mut matrices)?;

        let joints = matrices.as_flattened().as_flattened().iter().flat_map(|x| x.to_ne_bytes());
        let places = crowd.iter().flat_map(|(_, at)| at.translation()).flat_map(f64::to_ne_bytes);
        for byte in joints.chain(places) {
            hash = (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        }
    }
    println!("checksum {hash:016x}");
    Ok(())
}
