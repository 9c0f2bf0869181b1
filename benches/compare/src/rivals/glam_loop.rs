//! What an engine would write by hand with glam's SIMD types, over arrays of structs.

use blendlane::Mode;
use blendlane::pose::Transform;
use glam::{Affine3A, Mat3A, Quat, Vec3A, Vec4};

#[derive(Clone, Copy, Default)]
pub struct Joint {
    translation: Vec3A,
    rotation: Vec4,
    scale: Vec3A,
}

pub fn joints(transforms: &[Transform]) -> Vec<Joint> {
    let joint = |from: &Transform| Joint {
        translation: from.translation.into(),
        rotation: from.rotation.into(),
        scale: from.scale.into(),
    };
    transforms.iter().map(joint).collect()
}

pub fn transforms(joints: &[Joint]) -> Vec<Transform> {
    let transform = |from: &Joint| Transform {
        translation: from.translation.into(),
        rotation: from.rotation.into(),
        scale: from.scale.into(),
    };
    joints.iter().map(transform).collect()
}

pub struct Layer<'a> {
    pub mode: Mode,
    pub pose: &'a [Joint],
    pub weight: f32,
    pub mask: Option<&'a [f32]>,
}

impl Joint {
    #[inline(always)]
    fn times(self, weight: f32) -> Self {
        Self {
            translation: self.translation * weight,
            rotation: self.rotation * weight,
            scale: self.scale * weight,
        }
    }

    #[inline(always)]
    fn plus(self, other: Self, weight: f32) -> Self {
        Self {
            translation: self.translation + other.translation * weight,
            rotation: self.rotation
                + other.rotation
                    * Vec4::splat(weight).copysign(self.rotation.dot_into_vec(other.rotation)),
            scale: self.scale + other.scale * weight,
        }
    }

    #[inline(always)]
    fn normalised(self) -> Self {
        Self { rotation: self.rotation.normalize(), ..self }
    }
}

/// Absolute layers, of which the first has no mask, and then additive ones.
pub fn blend(rest: &[Joint], layers: &[Layer], out: &mut [Joint]) {
    let (absolute, additive) =
        layers.split_at(layers.partition_point(|layer| layer.mode == Mode::Absolute));
    for (joint, (out, rest)) in out.iter_mut().zip(rest).enumerate() {
        let mut total = absolute[0].weight;
        let mut sum = absolute[0].pose[joint].times(total);
        for layer in &absolute[1..] {
            let weight = layer.mask.map_or(layer.weight, |mask| layer.weight * mask[joint]);
            sum = sum.plus(layer.pose[joint], weight);
            total += weight;
        }
        if total < 1.0 {
            (sum, total) = (sum.plus(*rest, 1.0 - total), 1.0);
        }
        let mut result = Joint { rotation: sum.rotation.normalize(), ..sum.times(total.recip()) };
        for layer in additive {
            let (delta, weight) = (layer.pose[joint], layer.weight);
            let turn = (delta.rotation * weight.copysign(delta.rotation.w)
                + Vec4::W * (1.0 - weight))
                .normalize();
            result.translation += delta.translation * weight;
            result.rotation = (Quat::from_vec4(result.rotation) * Quat::from_vec4(turn)).into();
            result.scale *= delta.scale * weight + (1.0 - weight);
        }
        *out = result;
    }
}

pub fn sample(frames: &[Vec<Joint>], position: f64, out: &mut [Joint]) {
    let frame = position as usize;
    let share = (position - frame as f64) as f32;
    for ((out, from), to) in out.iter_mut().zip(&frames[frame]).zip(&frames[frame + 1]) {
        *out = from.times(1.0 - share).plus(*to, share).normalised();
    }
}

/// Parents come before their children.
pub fn model_matrices(parents: &[Option<usize>], pose: &[Joint], out: &mut [Affine3A]) {
    for (index, (joint, parent)) in pose.iter().zip(parents).enumerate() {
        let turned = Mat3A::from_quat(Quat::from_vec4(joint.rotation));
        let matrix3 = Mat3A::from_cols(
            turned.x_axis * joint.scale.x,
            turned.y_axis * joint.scale.y,
            turned.z_axis * joint.scale.z,
        );
        let local = Affine3A { matrix3, translation: joint.translation };
        out[index] = parent.map_or(local, |parent| out[parent] * local);
    }
}
