//! Model matrices alone. ozz-animation-rs is left out: here it is slower than the C++ that it ports.

use blendlane::Backend;
use blendlane::pose::{Matrix, Skeleton};
use fastrand::Rng;
use glam::{Affine3A, Mat4};

use super::referee::Referee;
use super::scene;
use crate::report::Report;
use crate::rivals::glam_loop;

pub fn race(report: &mut Report, joints: usize) {
    let title = format!("poses: {joints} joints, model matrices");
    if !report.wants(&title) {
        return;
    }
    let (parents, local) = (scene::parents(joints), scene::pose(joints, &mut Rng::with_seed(6)));
    let (glam_pose, mut referee) = (glam_loop::joints(&local), Referee::default());
    let mut entries = vec![referee.enter(
        "glam loop",
        vec![Affine3A::IDENTITY; joints],
        |out, _| glam_loop::model_matrices(&parents, &glam_pose, out),
        |out| out.iter().flat_map(|&matrix| Mat4::from(matrix).to_cols_array()).collect(),
    )];
    let names = (0..joints).map(|joint| joint.to_string());
    let skeleton = Skeleton::new(names, &parents, &local).unwrap();
    entries.push(referee.enter(
        &format!("blendlane, {}", Backend::best()),
        vec![Matrix::default(); joints],
        move |out, _| skeleton.model_matrices(skeleton.rest(), out).unwrap(),
        |out| bytemuck::cast_slice(out).to_vec(),
    ));
    report.race(&title, "joint", joints as f64, entries);
}
