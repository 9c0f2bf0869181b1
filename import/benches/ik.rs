//! Races the Knight's two feet and a look-at against the pose that they change.

#[path = "../../benches/support/race.rs"]
mod race;

use std::error::Error;
use std::hint::black_box;
use std::path::PathBuf;

use blendlane::pack::Pack;
use blendlane::pose::{Aim, AimIk, Animator, Layer, Matrix, Pose, Reach, TwoBoneIk, Wrap};
use blendlane::{Backend, Mode};
use blendlane_import::{ClipRequest, ClipSet, Hints, MotionFile};
use race::{Frame, VARIANTS, race};

const UP: [f32; 3] = [0.0, 1.0, 0.0];
const SLOPE: [f32; 3] = [-0.2, 1.0, -0.1];

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn place(matrix: &Matrix) -> [f32; 3] {
    [matrix[3][0], matrix[3][1], matrix[3][2]]
}

fn measure(pack: &Pack, backend: Backend) -> Result<()> {
    let skeleton = pack.skeleton();
    let find = |name: &str| skeleton.find(name).unwrap();
    let legs = ["l", "r"]
        .map(|side| ["upperleg", "lowerleg", "foot"].map(|bone| find(&format!("{bone}.{side}"))));
    let [left, right] = [TwoBoneIk::new(skeleton, legs[0])?, TwoBoneIk::new(skeleton, legs[1])?];
    let look = AimIk::new(skeleton, &["spine", "chest", "head"].map(find), [0.0, 0.0, 1.0], UP)?;
    let clips = ["Walking_A", "Running_A"].map(|name| pack.clip(name).unwrap());
    let layers = |frame: usize| {
        let time = (frame % VARIANTS) as f64 * 0.1;
        clips.map(|clip| Layer::new(Mode::Absolute, clip, 0.5).at(time, Wrap::Loop))
    };
    let layers: Vec<_> = (0..VARIANTS).map(layers).collect();
    let mut animator = Animator::new(skeleton);
    animator.set_backend(backend)?;

    let plant = |feet: [[f32; 3]; 2], pose: &mut Pose, matrices: &mut [Matrix]| {
        left.apply(Reach::to(feet[0]).with_tilt(UP, SLOPE), &mut *pose, matrices).unwrap();
        right.apply(Reach::to(feet[1]).with_tilt(UP, SLOPE), pose, matrices).unwrap();
    };
    let seen = [2.0, 2.0, 3.0];
    let mut frames = Vec::new();
    for layers in &layers {
        let (mut pose, mut matrices) =
            (skeleton.rest().clone(), vec![Matrix::default(); skeleton.len()]);
        animator.local_pose(layers, &mut pose)?;
        skeleton.model_matrices(&pose, &mut matrices)?;
        // A fifth of the way to the hip, so that each target is within reach.
        let feet = legs.map(|[hip, _, foot]| {
            std::array::from_fn(|i| 0.8 * matrices[foot][3][i] + 0.2 * matrices[hip][3][i])
        });
        frames.push((feet, pose.clone(), matrices.clone()));

        plant(feet, &mut pose, &mut matrices);
        look.apply(Aim::at(seen), &mut pose, &mut matrices)?;
        let updated = matrices.clone();
        skeleton.model_matrices(&pose, &mut matrices)?;
        let near = |a: &[f32], b: &[f32]| a.iter().zip(b).all(|(a, b)| (a - b).abs() < 1e-3);
        assert!(near(
            updated.as_flattened().as_flattened(),
            matrices.as_flattened().as_flattened()
        ));
        assert!((0..2).all(|side| near(&place(&matrices[legs[side][2]]), &feet[side])));
        let head = &matrices[find("head")];
        let distance = (seen[2] - head[3][2]) / head[2][2];
        assert!(near(&[0, 1, 2].map(|i| head[3][i] + distance * head[2][i]), &seen));
    }
    if !race::is_wanted() {
        return Ok(());
    }

    // IK works in place, so each of its frames first copies a pose and its matrices. The copy is
    // timed alone too, and taken off.
    let solver = |has_feet: bool, has_look: bool| -> Frame {
        let (frames, plant, look) = (&frames, &plant, &look);
        let (_, mut pose, mut matrices) = frames[0].clone();
        Box::new(move |frame| {
            let (feet, animated, placed) = black_box(&frames[frame % VARIANTS]);
            pose.as_floats_mut().copy_from_slice(animated.as_floats());
            matrices.copy_from_slice(placed);
            if has_feet {
                plant(*feet, &mut pose, &mut matrices);
            }
            if has_look {
                look.apply(Aim::at(black_box(seen)), &mut pose, &mut matrices).unwrap();
            }
            black_box((&mut pose, &mut matrices));
        })
    };
    let mut matrices = frames[0].2.clone();
    let mut contenders: [Frame; 5] = [
        Box::new(|frame| {
            animator.model_matrices(&layers[frame % VARIANTS], black_box(&mut matrices)).unwrap();
        }),
        solver(false, false),
        solver(true, false),
        solver(false, true),
        solver(true, true),
    ];
    let times = race(&mut contenders.each_mut());
    let [feet, look, all] = [2, 3, 4].map(|index| (times[index] - times[1]) / times[0]);
    println!(
        "{backend:9}{} joints, pose {:.0} ns; times that: feet {feet:.2}, look-at {look:.2}, all {all:.2}",
        skeleton.len(),
        times[0],
    );
    Ok(())
}

fn main() -> Result<()> {
    let Some(data) = std::env::var_os("BLENDLANE_DATA").map(PathBuf::from) else {
        println!("skipped: BLENDLANE_DATA is not set");
        return Ok(());
    };
    let knight = MotionFile::open(data.join("data/game/Knight.glb"))?;
    let takes = [knight.take("Walking_A")?, knight.take("Running_A")?].map(ClipRequest::new);
    let pack = ClipSet::new(&takes, &Hints::new())?.to_pack()?;
    Backend::available().try_for_each(|backend| measure(&pack, backend))
}
