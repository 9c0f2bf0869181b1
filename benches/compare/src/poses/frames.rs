//! The steps around blending.

use blendlane::pose::{Clip, Layer, Matrix, Pose, Settings, Skeleton, Transform, Wrap};
use blendlane::{Backend, Mode};
use fastrand::Rng;
use glam::{Affine3A, Mat4};

use super::{Referee, scene};
use crate::report::Report;
use crate::rivals::{glam_loop, ozz};

const FRAMES: usize = 31;
const RATE: f64 = 30.0;
const WEIGHTS: [f32; 4] = [0.5, 0.25, 0.125, 0.125];

fn skeleton(rest: &[Transform], backend: Backend) -> Skeleton {
    let names = (0..rest.len()).map(|joint| joint.to_string());
    let mut skeleton = Skeleton::new(names, &scene::parents(rest.len()), rest).unwrap();
    skeleton.set_backend(backend).unwrap();
    skeleton
}

fn glam_floats(matrices: &[Affine3A]) -> Vec<f32> {
    matrices.iter().flat_map(|&matrix| Mat4::from(matrix).to_cols_array()).collect()
}

fn our_floats(matrices: &[Matrix]) -> Vec<f32> {
    bytemuck::cast_slice(matrices).to_vec()
}

pub fn model_matrices(report: &mut Report, joints: usize, backend: Backend) {
    let title = format!("poses: {joints} joints, model matrices");
    if !report.wants(&title) {
        return;
    }
    let local = scene::pose(joints, &mut Rng::with_seed(6));
    let skeleton = skeleton(&local, backend);
    let (ozz_skeleton, glam_pose) =
        (ozz::skeleton(skeleton.parents(), &local), glam_loop::joints(&local));
    let mut referee = Referee::default();
    let entries = vec![
        referee.enter(
            "ozz-animation-rs",
            ozz::to_model(&ozz_skeleton, &local),
            |job, _| job.run().unwrap(),
            |job| job.output().unwrap().iter().flat_map(|matrix| matrix.to_cols_array()).collect(),
        ),
        referee.enter(
            "glam loop",
            vec![Affine3A::IDENTITY; joints],
            |out, _| glam_loop::model_matrices(skeleton.parents(), &glam_pose, out),
            |out| glam_floats(out),
        ),
        referee
            .enter(
                "blendlane",
                vec![Matrix::default(); joints],
                |out, _| skeleton.model_matrices(skeleton.rest(), out).unwrap(),
                |out| our_floats(out),
            )
            .aiming((backend == Backend::best()).then_some(1.3)),
    ];
    report.race(&title, "joint", joints as f64, entries);
}

/// Sample four looping clips, blend them, and make model matrices, while time runs on.
pub fn whole_frame(report: &mut Report, joints: usize, backend: Backend) {
    let title = format!("poses: {joints} joints, whole frame");
    if !report.wants(&title) {
        return;
    }
    let mut rng = Rng::with_seed(7);
    let rest = scene::pose(joints, &mut rng);
    let keys =
        WEIGHTS.map(|_| (0..FRAMES).map(|_| scene::pose(joints, &mut rng)).collect::<Vec<_>>());
    let time = |frame: usize, clip: usize| frame as f64 * 0.016_3 + clip as f64 * 0.21;
    let skeleton = skeleton(&rest, backend);
    let mut referee = Referee::default();

    let glam_rest = glam_loop::joints(&rest);
    let glam_clips = keys
        .each_ref()
        .map(|frames| frames.iter().map(|frame| glam_loop::joints(frame)).collect::<Vec<_>>());
    let glam = referee.enter(
        "glam loop",
        (WEIGHTS.map(|_| glam_rest.clone()), glam_rest.clone(), vec![Affine3A::IDENTITY; joints]),
        |(sampled, blended, out), frame| {
            for (clip, sampled) in sampled.iter_mut().enumerate() {
                let loops = time(frame, clip) * RATE / (FRAMES - 1) as f64;
                glam_loop::sample(
                    &glam_clips[clip],
                    (loops - (loops as u64) as f64) * (FRAMES - 1) as f64,
                    sampled,
                );
            }
            let layers = [0, 1, 2, 3].map(|clip| glam_loop::Layer {
                mode: Mode::Absolute,
                pose: &sampled[clip],
                weight: WEIGHTS[clip],
                mask: None,
            });
            glam_loop::blend(&glam_rest, &layers, blended);
            glam_loop::model_matrices(skeleton.parents(), blended, out);
        },
        |(.., out)| glam_floats(out),
    );

    let clips = keys.each_ref().map(|frames| {
        let mut clip = Clip::new(joints, 0, RATE).unwrap();
        clip.set_backend(backend).unwrap();
        frames.iter().for_each(|frame| clip.push_frame(frame, &[]).unwrap());
        clip
    });
    let settings = Settings::new().with_backend(backend).unwrap();
    let ours = referee.enter(
        "blendlane",
        (WEIGHTS.map(|_| Pose::new(joints)), Pose::new(joints), vec![Matrix::default(); joints]),
        |(sampled, blended, out), frame| {
            for (clip, sampled) in sampled.iter_mut().enumerate() {
                clips[clip].sample(time(frame, clip), Wrap::Loop, sampled).unwrap();
            }
            let layers =
                [0, 1, 2, 3].map(|clip| Layer::new(Mode::Absolute, &sampled[clip], WEIGHTS[clip]));
            settings.blend(skeleton.rest(), &layers, &mut *blended).unwrap();
            skeleton.model_matrices(&*blended, out).unwrap();
        },
        |(.., out)| our_floats(out),
    );
    report.race(
        &title,
        "joint",
        joints as f64,
        vec![glam, ours.aiming((backend == Backend::best()).then_some(4.0))],
    );
}
