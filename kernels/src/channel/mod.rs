//! Blending columns of inputs into channels. Each of the three tiers has a folder, and `kind` holds
//! their entry points.

pub(crate) mod accumulator;
pub(crate) mod batch;
pub(crate) mod kind;
pub(crate) mod output;
pub(crate) mod plan;
pub(crate) mod store;
