//! `Blender`: editing, handles, levels, snapshots, solving and easing. The rule itself is tested
//! with the other drivers, in `tests/channels`.

#[macro_use]
#[path = "../common/mod.rs"]
mod common;

mod bulk;
mod channels;
mod columns;
mod ease;
mod handles;
mod levels;
mod memory;
mod model;
mod properties;
mod registry;
mod snapshots;
mod solving;
mod solving_kinds;
mod transforms;

use blendlane::{Blender, Error, Kind};

fn results<K: Kind>(blender: &mut Blender<K>) -> Vec<K::Value> {
    let mut out = vec![bytemuck::Zeroable::zeroed(); blender.channel_count()];
    blender.evaluate(&mut out).unwrap();
    out
}

#[track_caller]
fn assert_stale<T: std::fmt::Debug>(result: Result<T, Error>, argument: &'static str) {
    let message = format!("`{argument}` names something that has been removed or released");
    common::assert_refused(result, Error::StaleHandle { argument, position: None }, &message);
}
