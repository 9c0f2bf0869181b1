//! The one error type of channels, poses and sync.

use core::fmt;

use blendlane_kernels::Fault;

use crate::axis::Axis;
use crate::backend::Backend;
use crate::mode::Mode;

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
    /// A layer's pose or mask has the wrong number of joints.
    LayerLength {
        /// The layer's place in the list given.
        layer: usize,
        /// `"pose"` or `"mask"`.
        part: &'static str,
        /// The joints in the rest pose.
        expected: usize,
        /// The joints that it has.
        actual: usize,
    },
    /// A column names a channel that does not exist.
    ChannelOutOfRange {
        /// The batch's place in the list given to [`Plan::new`](crate::Plan::new).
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
    },
    /// A handle comes from another blender or group.
    ForeignHandle {
        /// The argument's name.
        argument: &'static str,
    },
    /// One of a slice of handles names something that has been removed or released.
    #[non_exhaustive]
    StaleHandleAt {
        /// The argument's name.
        argument: &'static str,
        /// The handle's place in the slice.
        position: usize,
    },
    /// One of a slice of handles comes from another blender.
    #[non_exhaustive]
    ForeignHandleAt {
        /// The argument's name.
        argument: &'static str,
        /// The handle's place in the slice.
        position: usize,
    },
    /// This CPU cannot run a back end.
    BackendUnavailable {
        /// The back end asked for.
        backend: Backend,
    },
    /// [`Discrete`](crate::Discrete) values cannot be relative or additive.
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
        /// The target given.
        target: f64,
    },
    /// No value of an input gives the target's rotation, or another part of a transform.
    #[non_exhaustive]
    UnreachablePart {
        /// `"translation"`, `"rotation"` or `"scale"`.
        part: &'static str,
    },
    /// A property's type is not made of channel values, going by its size and alignment.
    PropertyLayout {
        /// Bytes in the type.
        size: usize,
        /// The type's alignment in bytes.
        alignment: usize,
        /// Bytes in one channel's value.
        value_size: usize,
    },
    /// A type already has a kind in the registry.
    AlreadyRegistered {
        /// The name that it has there.
        name: &'static str,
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
    /// A clip has no frames yet.
    EmptyClip,
    /// A compact clip cannot hold a key: it is not finite, or is a rotation of no length.
    #[non_exhaustive]
    UnstorableKey {
        /// `"translation"`, `"rotation"`, `"scale"` or `"curve"`.
        part: &'static str,
        /// The joint, or the curve.
        index: usize,
        /// The frame.
        frame: usize,
    },
    /// An [`Animator`](crate::pose::Animator) cannot play a layer.
    #[non_exhaustive]
    BadLayer {
        /// The character's place in the crowd, if the call was for one.
        character: Option<usize>,
        /// The layer's place in the character's list.
        layer: usize,
        /// What is wrong with it.
        fault: LayerFault,
    },
    /// There is no memory for what was to be reserved.
    #[non_exhaustive]
    OutOfMemory {
        /// What was counted.
        what: &'static str,
        /// How many were asked for.
        count: usize,
    },
    /// There must be at least one of something, and there is none.
    #[non_exhaustive]
    Empty {
        /// What was counted.
        what: &'static str,
    },
    /// A number that must be zero or more is negative.
    #[non_exhaustive]
    Negative {
        /// The argument's name.
        argument: &'static str,
        /// The number given.
        value: f64,
    },
    /// A coordinate of a blend space's sample is NaN or infinite.
    #[non_exhaustive]
    SampleNotFinite {
        /// The sample's place in the list given.
        sample: usize,
        /// The coordinate.
        value: f32,
    },
    /// Two samples of a blend space are at one place.
    #[non_exhaustive]
    CoincidentSamples {
        /// The earlier one's place in the list given.
        first: usize,
        /// The later one's.
        second: usize,
    },
    /// A [`Group`](crate::sync::Group) cannot be restored from these bytes.
    #[non_exhaustive]
    CannotRestore {
        /// What is wrong with them.
        fault: RestoreFault,
    },
}

/// What is wrong with the bytes that an [`Error::CannotRestore`] refuses.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum RestoreFault {
    /// They do not start as a saved group does.
    NotAGroup,
    /// A later release wrote them, in a format that this one does not know.
    #[non_exhaustive]
    LaterVersion {
        /// Their format version.
        version: u32,
    },
    /// Their length or checksum is wrong, or they hold what no group can.
    #[non_exhaustive]
    Damaged {
        /// The part that is wrong.
        part: &'static str,
    },
    /// They were saved from a group with another number of clips.
    #[non_exhaustive]
    ClipCount {
        /// The clips in this group.
        expected: usize,
        /// The clips in the bytes.
        actual: usize,
    },
    /// A clip was saved with another duration, other events or the other mirroring.
    #[non_exhaustive]
    OtherTrack {
        /// The clip's place in the order of joining.
        clip: usize,
    },
}

impl fmt::Display for RestoreFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::NotAGroup => f.write_str("the bytes are not a saved group"),
            Self::LaterVersion { version } => {
                write!(f, "the bytes are of the later version {version}; update blendlane")
            }
            Self::Damaged { part } => write!(f, "the bytes are damaged: {part} is wrong"),
            Self::ClipCount { expected, actual } => {
                write!(f, "the bytes hold {actual} clips, but the group has {expected}")
            }
            Self::OtherTrack { clip } => {
                write!(f, "clip {clip} was saved with another track, or the other mirroring")
            }
        }
    }
}

/// What is wrong with the layer that an [`Error::BadLayer`] names.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum LayerFault {
    /// Its clip or pose has another number of joints than the skeleton.
    #[non_exhaustive]
    ClipLength {
        /// The joints in the skeleton.
        expected: usize,
        /// The joints that it has.
        actual: usize,
    },
    /// Its mask has another length than the skeleton.
    #[non_exhaustive]
    MaskLength {
        /// The joints in the skeleton.
        expected: usize,
        /// The length that it has.
        actual: usize,
    },
    /// Its time is NaN or infinite.
    #[non_exhaustive]
    TimeNotFinite {
        /// The time given.
        time: f64,
    },
    /// Its clip has no frames yet.
    EmptyClip,
}

impl fmt::Display for LayerFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::ClipLength { expected, actual } => {
                write!(f, "its clip or pose has {actual} joints, but the skeleton has {expected}")
            }
            Self::MaskLength { expected, actual } => {
                write!(f, "its mask has length {actual}, but the skeleton has {expected} joints")
            }
            Self::TimeNotFinite { time } => write!(f, "its time is {time}, but must be finite"),
            Self::EmptyClip => f.write_str("its clip has no frames"),
        }
    }
}

// Not `From`, which would put an internal type in the public API.
#[inline]
pub(crate) fn refused(fault: Fault) -> Error {
    match fault {
        Fault::Length { argument, expected, actual } => {
            Error::LengthMismatch { argument, expected, actual }
        }
        Fault::BatchLength { batch, expected, actual } => {
            Error::BatchLength { batch, expected, actual }
        }
        Fault::LayerLength { layer, part, expected, actual } => {
            Error::LayerLength { layer, part, expected, actual }
        }
        Fault::Channel { batch, position, channel, count } => {
            Error::ChannelOutOfRange { batch, position, channel, count }
        }
        Fault::TooMany { what, count, limit } => Error::TooMany { what, count, limit },
        Fault::Mode(mode) => Error::UnsupportedMode { mode: Mode::ALL[mode as usize] },
        Fault::Reordered => Error::Reordered,
    }
}

#[inline]
pub(crate) fn check_length(
    argument: &'static str,
    expected: usize,
    actual: usize,
) -> Result<(), Error> {
    if expected == actual {
        Ok(())
    } else {
        Err(Error::LengthMismatch { argument, expected, actual })
    }
}

#[inline]
pub(crate) fn check_index(argument: &'static str, index: usize, count: usize) -> Result<(), Error> {
    if index < count { Ok(()) } else { Err(Error::OutOfRange { argument, index, count }) }
}

pub(crate) fn check_limit(what: &'static str, count: usize, limit: usize) -> Result<(), Error> {
    if count <= limit { Ok(()) } else { Err(Error::TooMany { what, count, limit }) }
}

#[inline]
pub(crate) fn check_finite(argument: &'static str, value: f64) -> Result<(), Error> {
    if value.is_finite() { Ok(()) } else { Err(Error::NotFinite { argument, value }) }
}

pub(crate) fn check_positive(argument: &'static str, value: f64) -> Result<(), Error> {
    if value.is_finite() && value > 0.0 {
        Ok(())
    } else {
        Err(Error::NotPositive { argument, value })
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::LengthMismatch { argument, expected, actual } => {
                write!(f, "`{argument}` has length {actual}, but must have length {expected}")
            }
            Self::BatchLength { batch, expected, actual } => {
                write!(f, "batch {batch} has {actual} values, but must have {expected}")
            }
            Self::LayerLength { layer, part, expected, actual } => {
                write!(f, "the {part} of layer {layer} has {actual} joints, but the rest pose has {expected}")
            }
            Self::ChannelOutOfRange { batch, position, channel, count } => {
                write!(f, "`channels[{position}]`")?;
                if let Some(batch) = batch {
                    write!(f, " of batch {batch}")?;
                }
                write!(f, " is {channel}, but there are only {count} channels")
            }
            Self::OutOfRange { argument, index, count } => {
                write!(f, "`{argument}` is {index}, but must be below {count}")
            }
            Self::NotFinite { argument, value } => {
                write!(f, "`{argument}` is {value}, but must be finite")
            }
            Self::NotPositive { argument, value } => {
                let subnormal = value > 0.0 && value.is_finite();
                let rule = if subnormal { "at least 1.2e-38" } else { "positive and finite" };
                // A widened `f32` would print with digits that its caller never wrote.
                let narrow = value as f32;
                let value: &dyn fmt::Debug = if f64::from(narrow) == value { &narrow } else { &value };
                write!(f, "`{argument}` is {value:?}, but must be {rule}")
            }
            Self::TooLarge { argument, value, limit } => {
                write!(f, "`{argument}` is {value:?}, but its size must be at most {limit:?}")
            }
            Self::TooMany { what, count, limit } => {
                write!(f, "{count} {what} are too many: the limit is {limit}")
            }
            Self::NoRoom { count } => {
                write!(f, "the blender's free channels include no {count} that lie side by side")
            }
            Self::EventOutsideClip { index, time, duration } => {
                write!(f, "event {index} is at {time} s, outside its clip of {duration} s")
            }
            Self::StaleHandle { argument } => {
                write!(f, "`{argument}` names something that has been removed or released")
            }
            Self::ForeignHandle { argument } => write!(f, "`{argument}` comes from another blender or group"),
            Self::StaleHandleAt { argument, position } => {
                write!(f, "`{argument}[{position}]` names something that has been removed or released")
            }
            Self::ForeignHandleAt { argument, position } => {
                write!(f, "`{argument}[{position}]` comes from another blender")
            }
            Self::BackendUnavailable { backend } => {
                write!(f, "this CPU cannot run the {backend} back end; its best is {}", Backend::best())
            }
            Self::UnsupportedMode { mode } => {
                write!(f, "`mode` is {mode:?}, but discrete values can only be Absolute or Override")
            }
            Self::Reordered => f.write_str("a reordered plan takes one flat slice of values, not a slice per batch"),
            Self::NoShare => f.write_str("`input` has no share in its channel's result: its weight is ignored, or a later override replaces it"),
            Self::Unreachable { target } => {
                write!(f, "with the channel's other inputs as they are, no finite value of `input` that fits its type gives the target {target}")
            }
            Self::UnreachablePart { part } => {
                write!(f, "with the channel's other inputs as they are, no value of `input` gives the target's {part}")
            }
            Self::PropertyLayout { size, alignment, value_size } => {
                write!(f, "a property of {size} bytes, aligned to {alignment}, is not made of this blender's {value_size}-byte values")
            }
            Self::AlreadyRegistered { name } => write!(f, "this type is already registered as `{name}`"),
            Self::ParentOutOfRange { joint, parent, count } => {
                write!(f, "the parent of joint {joint} is {parent}, but there are only {count} joints")
            }
            Self::ParentCycle { joint } => write!(f, "joint {joint} is its own ancestor"),
            Self::PairedTwice { joint } => write!(f, "joint {joint} is in two different mirror pairs"),
            Self::ZeroScale { argument, joint } => {
                write!(f, "joint {joint} of `{argument}` has a scale of zero, which cannot be undone")
            }
            Self::UpAxisMismatch { argument, expected, actual } => {
                write!(f, "the up axis of `{argument}` is {actual:?}, but must be {expected:?}")
            }
            Self::EmptyClip => f.write_str("the clip has no frames"),
            Self::UnstorableKey { part: "curve", index, frame } => {
                write!(f, "curve {index} in frame {frame} cannot be stored: it is not finite")
            }
            Self::UnstorableKey { part, index, frame } => {
                let cause = if part == "rotation" { "not a valid rotation" } else { "not finite" };
                write!(f, "the {part} of joint {index} in frame {frame} cannot be stored: it is {cause}")
            }
            Self::BadLayer { character: Some(character), layer, fault } => {
                write!(f, "layer {layer} of character {character}: {fault}")
            }
            Self::BadLayer { character: None, layer, fault } => write!(f, "layer {layer}: {fault}"),
            Self::Empty { what } => write!(f, "there are no {what}, but there must be at least one"),
            Self::Negative { argument, value } => write!(f, "`{argument}` is {value:?}, but must not be negative"),
            Self::SampleNotFinite { sample, value } => {
                write!(f, "a coordinate of sample {sample} is {value}, but must be finite")
            }
            Self::CoincidentSamples { first, second } => write!(f, "samples {first} and {second} are at the same place"),
            Self::CannotRestore { fault } => write!(f, "the group cannot be restored: {fault}"),
            Self::OutOfMemory { what, count } => write!(f, "there is no memory for {count} more {what}"),
        }
    }
}

impl core::error::Error for Error {}
