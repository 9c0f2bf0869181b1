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
    fn mean(self, total: f32, rest: Self) -> Self {
        let (sum, total) =
            if total < 1.0 { (self.plus(rest, 1.0 - total), 1.0) } else { (self, total) };
        Self { rotation: sum.rotation.normalize(), ..sum.times(total.recip()) }
    }

    #[inline(always)]
    fn added(self, delta: Self, weight: f32) -> Self {
        let turn = (delta.rotation * weight.copysign(delta.rotation.w) + Vec4::W * (1.0 - weight))
            .normalize();
        Self {
            translation: self.translation + delta.translation * weight,
            rotation: (Quat::from_vec4(self.rotation) * Quat::from_vec4(turn)).into(),
            scale: self.scale * (delta.scale * weight + (1.0 - weight)),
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
    // Each order of the loops serves where it measured faster.
    if layers.len() <= 2 && layers.iter().all(|layer| layer.mask.is_none()) {
        joint_by_joint(rest, absolute, additive, out);
    } else {
        layer_by_layer(rest, absolute, additive, out);
    }
}

fn joint_by_joint(rest: &[Joint], absolute: &[Layer], additive: &[Layer], out: &mut [Joint]) {
    let total = absolute.iter().map(|layer| layer.weight).sum();
    for (joint, (out, &rest)) in out.iter_mut().zip(rest).enumerate() {
        let mut sum = absolute[0].pose[joint].times(absolute[0].weight);
        for layer in &absolute[1..] {
            sum = sum.plus(layer.pose[joint], layer.weight);
        }
        let mut result = sum.mean(total, rest);
        for layer in additive {
            result = result.added(layer.pose[joint], layer.weight);
        }
        *out = result;
    }
}

fn layer_by_layer(rest: &[Joint], absolute: &[Layer], additive: &[Layer], out: &mut [Joint]) {
    const MOST_JOINTS: usize = 256;
    let (mut shared_total, masked_totals) =
        (absolute[0].weight, &mut [0.0; MOST_JOINTS][..out.len()]);
    for (out, joint) in out.iter_mut().zip(absolute[0].pose) {
        *out = joint.times(absolute[0].weight);
    }
    for &Layer { pose, weight, mask, .. } in &absolute[1..] {
        let joints = out.iter_mut().zip(pose);
        if let Some(mask) = mask {
            for ((out, &joint), (total, share)) in joints.zip(masked_totals.iter_mut().zip(mask)) {
                *out = out.plus(joint, weight * share);
                *total += weight * share;
            }
        } else {
            joints.for_each(|(out, &joint)| *out = out.plus(joint, weight));
            shared_total += weight;
        }
    }
    for ((out, &rest), total) in out.iter_mut().zip(rest).zip(&*masked_totals) {
        *out = out.mean(shared_total + total, rest);
    }
    for &Layer { pose, weight, .. } in additive {
        out.iter_mut().zip(pose).for_each(|(out, &delta)| *out = out.added(delta, weight));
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
