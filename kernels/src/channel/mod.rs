//! Blending columns of inputs into channels. `accumulator` has the one-shot drivers, which a blender
//! uses too, and `plan` the fused one. `kind` holds their entry points.

pub(crate) mod accumulator;
pub(crate) mod batch;
mod fade;
pub(crate) mod kind;
pub(crate) mod output;
pub(crate) mod plan;
