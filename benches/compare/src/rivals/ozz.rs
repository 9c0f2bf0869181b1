//! ozz-animation-rs, with its jobs set up once and its buffers free of locks and counts.

use blendlane::Mode;
use blendlane::pose::Transform;
use ozz_animation_rs::{
    Archive, BlendingJob, BlendingLayer, Skeleton, SoaQuat, SoaTransform, SoaVec3,
};
use ozz_glam::Vec4;

pub type Blend<'a> = BlendingJob<&'a Skeleton, Vec<SoaTransform>, Vec<SoaTransform>>;

/// Each group of four joints as ten planes.
fn planes(transforms: &[Transform]) -> impl Iterator<Item = [[f32; 4]; 10]> {
    transforms.chunks(4).map(|four| {
        let joint = |lane: usize| {
            bytemuck::cast::<_, [f32; 10]>(four.get(lane).copied().unwrap_or_default())
        };
        std::array::from_fn(|plane| std::array::from_fn(|lane| joint(lane)[plane]))
    })
}

fn pose(transforms: &[Transform]) -> Vec<SoaTransform> {
    let group = |[tx, ty, tz, x, y, z, w, sx, sy, sz]: [[f32; 4]; 10]| SoaTransform {
        translation: SoaVec3::new(tx, ty, tz),
        rotation: SoaQuat::new(x, y, z, w),
        scale: SoaVec3::new(sx, sy, sz),
    };
    planes(transforms).map(group).collect()
}

pub fn transforms(pose: &[SoaTransform], joints: usize) -> Vec<Transform> {
    let joint = |joint: usize| {
        let SoaTransform { translation: t, rotation: q, scale: s } = pose[joint / 4];
        bytemuck::cast(
            [t.x, t.y, t.z, q.x, q.y, q.z, q.w, s.x, s.y, s.z].map(|plane| plane[joint % 4]),
        )
    };
    (0..joints).map(joint).collect()
}

/// A skeleton comes only from an archive, so this writes one.
pub fn skeleton(parents: &[Option<usize>], rest: &[Transform]) -> Skeleton {
    let names: String = (0..parents.len()).map(|joint| format!("{joint}\0")).collect();
    let mut bytes = b"\x01ozz-skeleton\0".to_vec();
    bytes
        .extend([2, parents.len() as u32, names.len() as u32].map(u32::to_le_bytes).as_flattened());
    bytes.extend(names.bytes());
    bytes.extend(
        parents.iter().flat_map(|parent| parent.map_or(-1, |parent| parent as i16).to_le_bytes()),
    );
    bytes.extend(planes(rest).flatten().flatten().flat_map(f32::to_le_bytes));
    Skeleton::from_archive(&mut Archive::from_vec(bytes).unwrap()).unwrap()
}

pub fn blend<'a, 'b>(
    skeleton: &'a Skeleton,
    layers: impl Iterator<Item = (Mode, &'b [Transform], f32, Option<&'b [f32]>)>,
) -> Blend<'a> {
    let mut job = Blend::default();
    job.set_skeleton(skeleton);
    job.set_threshold(1.0);
    job.set_output(skeleton.joint_rest_poses().to_vec());
    for (mode, transforms, weight, mask) in layers {
        let four = |four: &[f32]| {
            Vec4::from_array(std::array::from_fn(|lane| four.get(lane).copied().unwrap_or(0.0)))
        };
        let layer = BlendingLayer {
            transform: pose(transforms),
            weight,
            joint_weights: mask.unwrap_or_default().chunks(4).map(four).collect(),
        };
        if mode == Mode::Additive { job.additive_layers_mut() } else { job.layers_mut() }
            .push(layer);
    }
    job
}
