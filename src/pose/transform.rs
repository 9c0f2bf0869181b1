//! The plain data that poses are made of.

use bytemuck::{Pod, Zeroable};

/// One joint's place in its parent: scale, then rotation, then translation. Ten `f32`s, `Pod`.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Transform {
    /// `xyz`.
    pub translation: [f32; 3],
    /// A unit quaternion, `xyzw`.
    pub rotation: [f32; 4],
    /// `xyz`.
    pub scale: [f32; 3],
}

impl Transform {
    /// No translation, no rotation and a scale of one. As an additive input it changes nothing.
    pub const IDENTITY: Self =
        Self { translation: [0.0; 3], rotation: [0.0, 0.0, 0.0, 1.0], scale: [1.0; 3] };
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// A 4×4 matrix as four columns; the last holds the translation.
pub type Matrix = [[f32; 4]; 4];
