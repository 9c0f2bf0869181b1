//! A transition between real motion capture clips shows no pop. It is here because the library's
//! own tests cannot read BVH.
#![allow(clippy::disallowed_types, reason = "nothing here reaches a pack")]

use blendlane::pose::{Clip, Matrix, Pose, Skeleton, Transition, Wrap};
use blendlane_import::{ClipRequest, ClipSet, Hints, MotionFile};
use glam::{Quat, Vec3};

const FRAME: f64 = 1.0 / 120.0;
/// From a switch to the punch until the switch back.
const PUNCH_FRAMES: usize = 12;

fn sampled(clip: &Clip, frame: usize) -> Pose {
    let mut pose = Pose::new(clip.joint_count());
    clip.sample(frame as f64 * FRAME, Wrap::Clamp, &mut pose).unwrap();
    pose
}

/// Each joint's largest second difference of position, relative to the hips.
fn second_differences(skeleton: &Skeleton, poses: impl Iterator<Item = Pose>) -> Vec<f32> {
    let positions = |pose: Pose| -> Vec<Vec3> {
        let mut matrices = vec![Matrix::default(); skeleton.len()];
        skeleton.model_matrices(&pose, &mut matrices).unwrap();
        let hips = Vec3::from_slice(&matrices[0][3]);
        matrices.iter().map(|matrix| Vec3::from_slice(&matrix[3]) - hips).collect()
    };
    let frames: Vec<_> = poses.map(positions).collect();
    let largest = |joint: usize| {
        let differences = frames.windows(3).map(|w| w[0][joint] - 2.0 * w[1][joint] + w[2][joint]);
        differences.map(Vec3::length).fold(0.0, f32::max)
    };
    (0..skeleton.len()).map(largest).collect()
}

/// The walk from the frame `first`, the punch from the frame `punch_first`, and the walk again.
fn switched(
    [walk, punch]: [&Clip; 2],
    [first, punch_first]: [usize; 2],
    duration: f64,
) -> impl Iterator<Item = Pose> {
    let mut transition = Transition::new(walk.joint_count());
    let (mut clip, mut frame) = (walk, first);
    (0..60).map(move |shown| {
        if shown == 3 || shown == 3 + PUNCH_FRAMES {
            (clip, frame) = if shown == 3 { (punch, punch_first) } else { (walk, first + shown) };
            let [at_switch, next] = [frame, frame + 1].map(|frame| sampled(clip, frame));
            transition.start(&at_switch, &next, FRAME, duration).unwrap();
        }
        frame += 1;
        let mut pose = sampled(clip, frame);
        transition.apply(FRAME, &mut pose).unwrap();
        pose
    })
}

#[test]
#[ignore = "needs BLENDLANE_DATA"]
fn a_punch_that_interrupts_a_walk_and_is_interrupted_shows_no_pop() {
    let folder = std::env::var("BLENDLANE_DATA").expect("BLENDLANE_DATA names the data folder");
    let files = ["02_01_walk", "02_05_punch_first451"]
        .map(|name| MotionFile::open(format!("{folder}/data/cmu/{name}.bvh")).unwrap());
    // Frame 0 is an added T-pose.
    let requests = files.each_ref().map(|file| {
        ClipRequest::new(file.first_take().unwrap()).with_frames(1..).with_root_motion(true)
    });
    let set = ClipSet::new(&requests, &Hints::new()).unwrap();
    let (skeleton, clips) = (set.skeleton(), [0, 1].map(|index| &set.clips()[index]));
    let [walk_own, punch_own] = clips.map(|clip| {
        second_differences(skeleton, (0..clip.frame_count()).map(|frame| sampled(clip, frame)))
    });

    let worst_ratio = |firsts, duration| {
        let shown = second_differences(skeleton, switched(clips, firsts, duration));
        // A joint that sits at the hips has no motion of its own to compare with.
        let own = |joint: usize| walk_own[joint].max(punch_own[joint]).max(1e-4);
        (0..shown.len()).map(|joint| shown[joint] / own(joint)).fold(0.0, f32::max)
    };
    let (mut worst, mut mildest_cut) = (0.0f32, f32::INFINITY);
    for first in (0..280).step_by(20) {
        for punch_first in (0..420).step_by(60) {
            worst = worst.max(worst_ratio([first, punch_first], 0.3));
            mildest_cut = mildest_cut.min(worst_ratio([first, punch_first], 0.0));
        }
    }
    println!("with a transition at most {worst:.2}, with a cut at least {mildest_cut:.2}");
    assert!(worst <= 2.0 && mildest_cut > 2.0);
}

#[test]
#[ignore = "needs BLENDLANE_DATA"]
fn a_knee_stops_within_five_degrees_of_straight_at_any_switch_to_an_idle() {
    let folder = std::env::var("BLENDLANE_DATA").expect("BLENDLANE_DATA names the data folder");
    let open = |name| MotionFile::open(format!("{folder}/data/{name}")).unwrap();
    let [walk, run, punch, knight] = [
        "cmu/02_01_walk.bvh",
        "cmu/02_03_run.bvh",
        "cmu/02_05_punch_first451.bvh",
        "game/Knight.glb",
    ]
    .map(open);
    // The punch begins with standing still.
    let captures = [&punch, &walk, &run]
        .map(|file| ClipRequest::new(file.first_take().unwrap()).with_frames(1..));
    let keyed = ["Idle", "Running_A", "Unarmed_Melee_Attack_Kick"]
        .map(|name| ClipRequest::new(knight.take(name).unwrap()));
    for (requests, knees) in
        [(captures, ["LeftLeg", "RightLeg"]), (keyed, ["lowerleg.l", "lowerleg.r"])]
    {
        let set = ClipSet::new(&requests, &Hints::new()).unwrap();
        let [idle, moving @ ..] = [0, 1, 2].map(|index| &set.clips()[index]);
        for (clip, knee) in moving.into_iter().flat_map(|clip| knees.map(|knee| (clip, knee))) {
            let knee = set.skeleton().find(knee).unwrap();
            let turn = |pose: &Pose| Quat::from_array(pose.get(knee).unwrap().rotation);
            let frames = 0..(clip.duration() / FRAME) as usize;
            let hinge = turn(&sampled(idle, 0)).to_scaled_axis().normalize();
            let bend = |pose: &Pose| {
                2.0 * (turn(pose).xyz().dot(hinge) / turn(pose).w).atan().to_degrees()
            };
            let mut least = f32::INFINITY;
            for frame in frames {
                let mut transition = Transition::new(idle.joint_count());
                transition.apply(FRAME, &mut sampled(clip, frame)).unwrap();
                transition.apply(FRAME, &mut sampled(clip, frame + 1)).unwrap();
                transition.start(&sampled(idle, 0), &sampled(idle, 1), FRAME, 0.3).unwrap();
                for frame in 1..=36 {
                    let mut pose = sampled(idle, frame);
                    transition.apply(FRAME, &mut pose).unwrap();
                    least = least.min(bend(&pose));
                }
            }
            println!("joint {knee} bends at least {least:.1}°");
            assert!(least > -5.0);
        }
    }
}
