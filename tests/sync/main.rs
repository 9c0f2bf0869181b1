//! Sync: events, tracks, groups, and their snapshots.

#[path = "../common/allocations.rs"]
mod allocations;

mod known_answers;
mod memory;
mod o3de;
mod once;
mod properties;
mod saved;
mod sets;
mod support;
