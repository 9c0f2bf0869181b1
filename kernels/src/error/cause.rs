//! Every cause for which a call is refused.
#![allow(missing_docs, reason = "each variant's text covers its fields")]

use super::details::{LayerFault, RestoreFault};
use crate::axis::Axis;
use crate::dispatch::Backend;
use crate::rule::Mode;

/// Why a call was refused. A refused call changes nothing, and its object stays usable.
///
/// `argument` is the name of the argument at fault, and `what` says what was counted.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// A slice, pose or mask has the `actual` length, but must have the `expected` one.
    LengthMismatch { argument: &'static str, expected: usize, actual: usize },
    /// The slice of values at place `batch` in the list given has the wrong length.
    BatchLength { batch: usize, expected: usize, actual: usize },
    /// The `channel` at `position` in a column is not below the `count` of channels. `batch` is the
    /// column's place in the list given to `Plan::new`.
    ChannelOutOfRange { batch: Option<usize>, position: usize, channel: u16, count: usize },
    /// An `index` is not below the `count` of what it names.
    OutOfRange { argument: &'static str, index: usize, count: usize },
    /// A number is NaN or infinite.
    NotFinite { argument: &'static str, value: f64 },
    /// A number that must be positive and finite is not, or a threshold is subnormal.
    NotPositive { argument: &'static str, value: f64 },
    /// The `count` of something passes a stated `limit`.
    TooMany { what: &'static str, count: usize, limit: usize },
    /// A blender has `count` free channels, but not side by side.
    NoRoom { count: usize },
    /// A number is finite, but its size passes the `limit` that can be worked with.
    TooLarge { argument: &'static str, value: f64, limit: f64 },
    /// The event at `index` in the list given lies outside its clip. Both times are in seconds.
    EventOutsideClip { index: usize, time: f64, duration: f64 },
    /// What a handle named has been removed or released. A handle in a slice has a `position`.
    StaleHandle { argument: &'static str, position: Option<usize> },
    /// A handle comes from another blender, group or rig. A handle in a slice has a `position`.
    ForeignHandle { argument: &'static str, position: Option<usize> },
    /// This CPU cannot run a back end.
    BackendUnavailable { backend: Backend },
    /// `Discrete` values cannot be relative or additive.
    UnsupportedMode { mode: Mode },
    /// A reordered plan interleaves its batches, so it cannot take one slice for each.
    Reordered,
    /// No value of an input gives the target, since the input has no share in the result.
    NoShare,
    /// No finite value of an input's type gives the target. If that is a transform or a rotation,
    /// `part` is `"translation"`, `"rotation"` or `"scale"`.
    Unreachable { part: Option<&'static str> },
    /// A type already has a kind in the registry, under this `name`.
    AlreadyRegistered { name: &'static str },
    /// A registry has no kind with an id.
    UnknownKind { id: u8 },
    /// A joint's `parent` is not below the `count` of joints.
    ParentOutOfRange { joint: usize, parent: usize, count: usize },
    /// A joint is its own ancestor.
    ParentCycle { joint: usize },
    /// A buffer, or the stride between its results, is too short for them.
    TooShort { argument: &'static str, least: usize, actual: usize },
    /// A motion of whole poses was given to a slot that adds differences, or the other way round.
    /// `is_additive` says whether the motion holds differences.
    WrongSlot { is_additive: bool },
    /// A `joint` of a chain is not a descendant of `above`, which comes before it.
    NotBelow { joint: usize, above: usize },
    /// A joint stands in two different mirror pairs.
    PairedTwice { joint: usize },
    /// A scale that must be divided by is zero.
    ZeroScale { argument: &'static str, joint: usize },
    /// A root step is about another up axis than what it meets.
    UpAxisMismatch { argument: &'static str, expected: Axis, actual: Axis },
    /// A clip has `expected` frames a second, but its root motion has `actual`.
    RootMotionRate { expected: f64, actual: f64 },
    /// A clip has no frames yet.
    EmptyClip,
    /// The clip's frames are differences from a reference pose already.
    AlreadyAdditive,
    /// The key at place `key` in its track has a time before that of the key before it.
    KeyOutOfOrder { key: usize },
    /// A compact clip cannot hold a key: it is not finite, or is a rotation of no length. `part` is
    /// `"translation"`, `"rotation"`, `"scale"` or `"curve"`, and `index` is the joint or the curve.
    UnstorableKey { part: &'static str, index: usize, frame: usize },
    /// The layer at place `layer` cannot be blended. In a crowd, `character` says whose it is.
    BadLayer { character: Option<usize>, layer: usize, fault: LayerFault },
    /// There is no memory to reserve `count` more of something.
    OutOfMemory { what: &'static str, count: usize },
    /// There must be at least one of something, and there is none.
    Empty { what: &'static str },
    /// A number that must be zero or more is negative.
    Negative { argument: &'static str, value: f64 },
    /// A coordinate of the blend space's sample at place `sample` is NaN or infinite.
    SampleNotFinite { sample: usize, value: f32 },
    /// The samples `first` and `second` of a blend space lie at one point.
    CoincidentSamples { first: usize, second: usize },
    /// A `Group` or a `Player` cannot be restored from these bytes.
    CannotRestore { fault: RestoreFault },
}
