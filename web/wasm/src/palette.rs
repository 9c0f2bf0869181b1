//! The matrices that a mesh is drawn with.

use std::array::from_fn;

use blendlane::pose::{Matrix, RootStep};
use wide::f32x4;

use crate::calls::{answer, handle};

pub const IDENTITY: Matrix =
    [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0], [0.0, 0.0, 0.0, 1.0]];

/// Joints and their inverse bind matrices. They come from the model that is drawn and not from the
/// rig, so that one rig serves every model with its bones.
pub struct Palette {
    /// One that is out of range stands for the model's own space.
    joints: Vec<u32>,
    /// Each number fills a vector, which spares a shuffle for each in every frame.
    inverse_binds: Vec<[[f32x4; 3]; 4]>,
}

impl Palette {
    pub fn len(&self) -> usize {
        self.joints.len()
    }

    /// Each of its joints' `model` matrices, times its inverse bind matrix.
    #[inline]
    pub fn skin(&self, model: &[Matrix], out: &mut [Matrix]) {
        for ((out, &joint), inverse) in out.iter_mut().zip(&self.joints).zip(&self.inverse_binds) {
            *out = affine_product(model.get(joint as usize).unwrap_or(&IDENTITY), inverse);
        }
    }
}

/// `a` times `b`, whose last row is taken to be 0, 0, 0, 1.
#[inline]
pub fn product(a: &Matrix, b: &Matrix) -> Matrix {
    affine_product(a, &splats(b))
}

#[inline(always)]
fn splats(matrix: &Matrix) -> [[f32x4; 3]; 4] {
    from_fn(|column| from_fn(|row| f32x4::splat(matrix[column][row])))
}

#[inline(always)]
fn affine_product(a: &Matrix, b: &[[f32x4; 3]; 4]) -> Matrix {
    let [x, y, z, origin] = [a[0], a[1], a[2], a[3]].map(f32x4::from);
    let column = |[along_x, along_y, along_z]: [f32x4; 3]| x * along_x + y * along_y + z * along_z;
    [column(b[0]), column(b[1]), column(b[2]), column(b[3]) + origin].map(f32x4::to_array)
}

pub fn matrix_of(step: RootStep) -> Matrix {
    let (sine, cosine) = libm::sincos(step.turn());
    let (mut matrix, [a, b]) = (IDENTITY, [1, 2].map(|axis| (step.up().index() + axis) % 3));
    [matrix[a][a], matrix[a][b], matrix[b][a], matrix[b][b]] =
        [cosine, sine, -sine, cosine].map(|part| part as f32);
    matrix[3][..3].copy_from_slice(&step.translation().map(|part| part as f32));
    matrix
}

/// Slot 0 has the joints, and slot 1 their inverse bind matrices.
#[unsafe(no_mangle)]
extern "C" fn palette_new() -> usize {
    answer(|[joints, inverse_binds, ..]| {
        let inverse_binds = inverse_binds.items().iter().map(splats).collect();
        Ok(handle(Palette { joints: joints.items().into(), inverse_binds }))
    })
}

#[unsafe(no_mangle)]
extern "C" fn palette_free(_: Box<Palette>) {}
