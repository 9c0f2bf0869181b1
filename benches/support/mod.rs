//! Workloads, baselines and timing, shared by the benchmarks and the comparison.

// Each benchmark uses its own part.
#![allow(dead_code)]

pub mod columns;
pub mod race;
pub mod slices;
pub mod tiers;
pub mod workload;
