//! Every cause for which a call is refused.

use super::details::{LayerFault, RestoreFault};
use crate::axis::Axis;
use crate::dispatch::Backend;
use crate::rule::Mode;

/// Why a call was refused. A refused call changes nothing, and its object stays usable.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// A slice, pose or mask has the wrong length.
    LengthMismatch {
        /// The argument's name.
        argument: &'static str,
        /// The length that it must have.
        expected: usize,
        /// The length that it has.
        actual: usize,
    },
    /// One batch's slice of values has the wrong length.
    BatchLength {
        /// The batch's place in the list given.
        batch: usize,
        /// The length that it must have.
        expected: usize,
        /// The length that it has.
        actual: usize,
    },
    /// A column names a channel that does not exist.
    ChannelOutOfRange {
        /// The batch's place in the list given to `Plan::new`.
        batch: Option<usize>,
        /// The place in the column.
        position: usize,
        /// The channel found there.
        channel: u16,
        /// How many channels there are.
        count: usize,
    },
    /// An index names something that does not exist.
    OutOfRange {
        /// The argument's name.
        argument: &'static str,
        /// The index given.
        index: usize,
        /// How many there are.
        count: usize,
    },
    /// A number is NaN or infinite.
    NotFinite {
        /// The argument's name.
        argument: &'static str,
        /// The number given.
        value: f64,
    },
    /// A number that must be positive and finite is not, or a threshold is subnormal.
    NotPositive {
        /// The argument's name.
        argument: &'static str,
        /// The number given.
        value: f64,
    },
    /// A stated limit was passed.
    TooMany {
        /// What was counted.
        what: &'static str,
        /// How many were asked for.
        count: usize,
        /// The most allowed.
        limit: usize,
    },
    /// A blender has enough free channels, but not side by side.
    NoRoom {
        /// How many consecutive channels were asked for.
        count: usize,
    },
    /// A number is finite, but too large to work with.
    TooLarge {
        /// The argument's name.
        argument: &'static str,
        /// The number given.
        value: f64,
        /// The largest size allowed.
        limit: f64,
    },
    /// An event lies outside its clip.
    EventOutsideClip {
        /// The event's place in the list given.
        index: usize,
        /// Its time in seconds.
        time: f64,
        /// The clip's duration in seconds.
        duration: f64,
    },
    /// What a handle named has been removed or released.
    StaleHandle {
        /// The argument's name.
        argument: &'static str,
        /// The handle's place, if the argument is a slice.
        position: Option<usize>,
    },
    /// A handle comes from another blender, group or rig.
    ForeignHandle {
        /// The argument's name.
        argument: &'static str,
        /// The handle's place, if the argument is a slice.
        position: Option<usize>,
    },
    /// This CPU cannot run a back end.
    BackendUnavailable {
        /// The back end asked for.
        backend: Backend,
    },
    /// `Discrete` values cannot be relative or additive.
    UnsupportedMode {
        /// The mode given.
        mode: Mode,
    },
    /// A reordered plan interleaves its batches, so it cannot take one slice for each.
    Reordered,
    /// No value of an input gives the target, since the input has no share in the result.
    NoShare,
    /// No finite value of an input's type gives the target.
    Unreachable {
        /// `"translation"`, `"rotation"` or `"scale"`, if the target is a transform or a rotation.
        part: Option<&'static str>,
    },
    /// A type already has a kind in the registry.
    AlreadyRegistered {
        /// The name that it has there.
        name: &'static str,
    },
    /// A registry has no kind with an id.
    UnknownKind {
        /// The id's number.
        id: u8,
    },
    /// A joint's parent is not a joint.
    ParentOutOfRange {
        /// The joint.
        joint: usize,
        /// Its parent.
        parent: usize,
        /// How many joints there are.
        count: usize,
    },
    /// A joint is its own ancestor.
    ParentCycle {
        /// A joint in the cycle.
        joint: usize,
    },
    /// A buffer, or the stride between its results, is too short for them.
    TooShort {
        /// The argument's name.
        argument: &'static str,
        /// The least that would do.
        least: usize,
        /// What it is.
        actual: usize,
    },
    /// A motion of whole poses was given to a slot that adds differences, or the other way round.
    WrongSlot {
        /// Whether the motion is the one that holds differences.
        is_additive: bool,
    },
    /// A joint of a chain is not a descendant of the one before it.
    NotBelow {
        /// The joint.
        joint: usize,
        /// The joint before it in the chain.
        above: usize,
    },
    /// A joint stands in two different mirror pairs.
    PairedTwice {
        /// The joint.
        joint: usize,
    },
    /// A scale that must be divided by is zero.
    ZeroScale {
        /// The argument's name.
        argument: &'static str,
        /// The joint.
        joint: usize,
    },
    /// A root step is about another up axis than what it meets.
    UpAxisMismatch {
        /// The argument's name.
        argument: &'static str,
        /// The axis that it must have.
        expected: Axis,
        /// The axis that it has.
        actual: Axis,
    },
    /// A clip's root motion is at another rate than its frames.
    RootMotionRate {
        /// The clip's frames a second.
        expected: f64,
        /// The root motion's.
        actual: f64,
    },
    /// A clip has no frames yet.
    EmptyClip,
    /// The clip's frames are differences from a reference pose already.
    AlreadyAdditive,
    /// A key's time is before that of the key before it.
    KeyOutOfOrder {
        /// The key's place in its track.
        key: usize,
    },
    /// A compact clip cannot hold a key: it is not finite, or is a rotation of no length.
    UnstorableKey {
        /// `"translation"`, `"rotation"`, `"scale"` or `"curve"`.
        part: &'static str,
        /// The joint, or the curve.
        index: usize,
        /// The frame.
        frame: usize,
    },
    /// A layer cannot be blended.
    BadLayer {
        /// The character's place in the crowd, if the call was for one.
        character: Option<usize>,
        /// The layer's place in the character's list.
        layer: usize,
        /// What is wrong with it.
        fault: LayerFault,
    },
    /// There is no memory for what was to be reserved.
    OutOfMemory {
        /// What was counted.
        what: &'static str,
        /// How many were asked for.
        count: usize,
    },
    /// There must be at least one of something, and there is none.
    Empty {
        /// What was counted.
        what: &'static str,
    },
    /// A number that must be zero or more is negative.
    Negative {
        /// The argument's name.
        argument: &'static str,
        /// The number given.
        value: f64,
    },
    /// A coordinate of a blend space's sample is NaN or infinite.
    SampleNotFinite {
        /// The sample's place in the list given.
        sample: usize,
        /// The coordinate.
        value: f32,
    },
    /// Two samples of a blend space are at one place.
    CoincidentSamples {
        /// The earlier one's place in the list given.
        first: usize,
        /// The later one's.
        second: usize,
    },
    /// A `Group` or a `Player` cannot be restored from these bytes.
    CannotRestore {
        /// What is wrong with them.
        fault: RestoreFault,
    },
}
