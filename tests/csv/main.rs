//! Pose CSV. One test program, because each would link separately.
#![cfg(feature = "csv")]

#[path = "../common/allocations.rs"]
mod allocations;
mod memory;
mod reading;
mod writing;
