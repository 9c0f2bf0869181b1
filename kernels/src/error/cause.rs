//! Every cause for which a call is refused, and its message.

use core::fmt;

use crate::{Axis, Backend, Mode};

errors! {
    /// Why a call was refused. A refused call changes nothing, and its object stays usable.
    ///
    /// `argument` is the name of the argument at fault, and `what` says what was counted.
    #[derive(Clone, Copy, Debug, PartialEq)]
    Error {
        /// A slice, pose or mask has the `actual` length, but must have the `expected` one.
        LengthMismatch { argument: &'static str, expected: usize, actual: usize }
            => "`{argument}` has length {actual}, but must have length {expected}";
        /// The slice of values at place `batch` in the list given has the wrong length.
        BatchLength { batch: usize, expected: usize, actual: usize }
            => "batch {batch} has {actual} values, but must have {expected}";
        /// The `channel` at `position` in a column is not below the `count` of channels. `batch` is the
        /// column's place in the list given to `Plan::new`.
        ChannelOutOfRange { batch: Option<usize>, position: usize, channel: u16, count: usize }
            => "`channels[{position}]`{} is {channel}, but there are only {count} channels", Given(" of batch ", batch, "");
        /// An `index` is not below the `count` of what it names.
        OutOfRange { argument: &'static str, index: usize, count: usize }
            => "`{argument}` is {index}, but must be below {count}";
        /// A number is NaN or infinite.
        NotFinite { argument: &'static str, value: f64 }
            => "`{argument}` is {value}, but must be finite";
        /// A number that must be positive and finite is not, or a threshold is subnormal.
        NotPositive { argument: &'static str, value: f64 }
            => "`{argument}` is {:?}, but must be {}", AsWritten(*value),
                if *value > 0.0 && value.is_finite() { "at least 1.2e-38" } else { "positive and finite" };
        /// The `count` of something passes a stated `limit`.
        TooMany { what: &'static str, count: usize, limit: usize }
            => "{count} {what} are too many: the limit is {limit}";
        /// A blender has `count` free channels, but not side by side.
        NoRoom { count: usize }
            => "the blender's free channels include no {count} that lie side by side";
        /// A number is finite, but its size passes the `limit` that can be worked with.
        TooLarge { argument: &'static str, value: f64, limit: f64 }
            => "`{argument}` is {value:?}, but its size must be at most {limit:?}";
        /// The event at `index` in the list given lies outside its clip. Both times are in seconds.
        EventOutsideClip { index: usize, time: f64, duration: f64 }
            => "event {index} is at {time} s, outside its clip of {duration} s";
        /// What a handle named has been removed or released. A handle in a slice has a `position`.
        StaleHandle { argument: &'static str, position: Option<usize> }
            => "`{argument}{}` names something that has been removed or released", Given("[", position, "]");
        /// A handle comes from another blender, group or rig. A handle in a slice has a `position`.
        ForeignHandle { argument: &'static str, position: Option<usize> }
            => "`{argument}{}` comes from another blender, group or rig", Given("[", position, "]");
        /// This CPU cannot run a back end.
        BackendUnavailable { backend: Backend }
            => "this CPU cannot run the {backend} back end; its best is {}", Backend::best();
        /// `Discrete` values cannot be relative or additive.
        UnsupportedMode { mode: Mode }
            => "`mode` is {mode:?}, but discrete values can only be Absolute or Override";
        /// A reordered plan interleaves its batches, so it cannot take one slice for each.
        Reordered => "a reordered plan takes one flat slice of values, not a slice per batch";
        /// No value of an input gives the target, since the input has no share in the result.
        NoShare
            => "`input` has no share in its channel's result: its weight is ignored, or a later override or a higher level replaces it";
        /// No finite value of an input's type gives the target. If that is a transform or a rotation,
        /// `part` is `"translation"`, `"rotation"` or `"scale"`.
        Unreachable { part: Option<&'static str> }
            => "with the channel's other inputs as they are, no {} gives the target{}",
                if part.is_some() { "value of `input`" } else { "finite value of `input` that fits its type" },
                Given("'s ", part, "");
        /// A type already has a kind in the registry, under this `name`.
        AlreadyRegistered { name: &'static str } => "this type is already registered as `{name}`";
        /// A registry has no kind with an id.
        UnknownKind { id: u8 } => "`id` is {id}, but the registry has no such kind";
        /// A joint's `parent` is not below the `count` of joints.
        ParentOutOfRange { joint: usize, parent: usize, count: usize }
            => "the parent of joint {joint} is {parent}, but there are only {count} joints";
        /// A joint is its own ancestor.
        ParentCycle { joint: usize } => "joint {joint} is its own ancestor";
        /// A buffer, or the stride between its results, is too short for them.
        TooShort { argument: &'static str, least: usize, actual: usize }
            => "`{argument}` must span at least {least} items, and spans {actual}";
        /// A motion of whole poses was given to a slot that adds differences, or the other way round.
        /// `is_additive` says whether the motion holds differences.
        WrongSlot { is_additive: bool }
            => "{}", match is_additive {
                true => "the motion is additive, so it needs an additive or relative slot",
                false => "the slot adds differences, but the motion holds whole poses; pack its clips with `mode=additive`",
            };
        /// A `joint` of a chain is not a descendant of `above`, which comes before it.
        NotBelow { joint: usize, above: usize }
            => "joint {joint} is not below joint {above}, which comes before it in the chain";
        /// A joint stands in two different mirror pairs.
        PairedTwice { joint: usize } => "joint {joint} is in two different mirror pairs";
        /// A scale that must be divided by is zero.
        ZeroScale { argument: &'static str, joint: usize }
            => "joint {joint} of `{argument}` has a scale of zero, which cannot be undone";
        /// A root step is about another up axis than what it meets.
        UpAxisMismatch { argument: &'static str, expected: Axis, actual: Axis }
            => "the up axis of `{argument}` is {actual:?}, but must be {expected:?}";
        /// A clip has `expected` frames a second, but its root motion has `actual`.
        RootMotionRate { expected: f64, actual: f64 }
            => "`root_motion` has {actual} frames a second, but its clip has {expected}";
        /// A clip has no frames yet.
        EmptyClip => "the clip has no frames";
        /// The clip's frames are differences from a reference pose already.
        AlreadyAdditive => "the clip is additive already";
        /// The key at place `key` in its track has a time before that of the key before it.
        KeyOutOfOrder { key: usize } => "the time of key {key} goes backward";
        /// A compact clip cannot hold a key: it is not finite, or is a rotation of no length. `part` is
        /// `"translation"`, `"rotation"`, `"scale"` or `"curve"`, and `index` is the joint or the curve.
        UnstorableKey { part: &'static str, index: usize, frame: usize }
            => "{}{} {index} in frame {frame} cannot be stored: it is {}",
                Given("the ", &(*part != "curve").then_some(part), " of "),
                if *part == "curve" { part } else { "joint" },
                if *part == "rotation" { "not a valid rotation" } else { "not finite" };
        /// The layer at place `layer` cannot be blended. In a crowd, `character` says whose it is.
        BadLayer { character: Option<usize>, layer: usize, fault: LayerFault }
            => "layer {layer}{}: {fault}", Given(" of character ", character, "");
        /// There is no memory to reserve `count` more of something.
        OutOfMemory { what: &'static str, count: usize }
            => "there is no memory for {count} more {what}";
        /// There must be at least one of something, and there is none.
        Empty { what: &'static str } => "there are no {what}, but there must be at least one";
        /// A number that must be zero or more is negative.
        Negative { argument: &'static str, value: f64 }
            => "`{argument}` is {value:?}, but must not be negative";
        /// A coordinate of the blend space's sample at place `sample` is NaN or infinite.
        SampleNotFinite { sample: usize, value: f32 }
            => "a coordinate of sample {sample} is {value}, but must be finite";
        /// The samples `first` and `second` of a blend space lie at one point.
        CoincidentSamples { first: usize, second: usize }
            => "samples {first} and {second} are at the same place";
        /// A `Group` or a `Player` cannot be restored from these bytes.
        CannotRestore { fault: RestoreFault } => "the saved state cannot be restored: {fault}";
    }
}

impl core::error::Error for Error {}

errors! {
    /// What is wrong with the bytes that an [`Error::CannotRestore`] refuses.
    #[derive(Clone, Copy, Debug, PartialEq)]
    RestoreFault {
        /// They do not start as a saved group or player does, whichever was asked for.
        WrongKind => "the bytes are of something else";
        /// They are of a player with another pack, or with other slots, blend spaces or events.
        OtherRig
            => "the bytes were saved with another pack, or with other slots, blend spaces or events";
        /// A later release wrote them, in a format `version` that this one does not know.
        LaterVersion { version: u32 }
            => "the bytes are of the later version {version}; update blendlane";
        /// Their length or checksum is wrong, or a `part` holds what no group or player can.
        Damaged { part: &'static str } => "the bytes are damaged: {part} is wrong";
        /// They hold `actual` clips, but this group has `expected`.
        ClipCount { expected: usize, actual: usize }
            => "the bytes hold {actual} clips, but the group has {expected}";
        /// A clip was saved with another duration, other events or the other mirroring. `clip` is its
        /// place in the order of joining.
        OtherTrack { clip: usize }
            => "clip {clip} was saved with another track, or the other mirroring";
    }
}

errors! {
    /// What is wrong with the layer that an [`Error::BadLayer`] names.
    #[derive(Clone, Copy, Debug, PartialEq)]
    LayerFault {
        /// Its clip or pose has `actual` joints, but the skeleton has `expected`.
        ClipLength { expected: usize, actual: usize }
            => "its clip or pose has {actual} joints, but the skeleton has {expected}";
        /// Its mask has the `actual` length, but the skeleton has `expected` joints.
        MaskLength { expected: usize, actual: usize }
            => "its mask has length {actual}, but the skeleton has {expected} joints";
        /// Its time is NaN or infinite.
        TimeNotFinite { time: f64 } => "its time is {time}, but must be finite";
        /// Its clip has no frames yet.
        EmptyClip => "its clip has no frames";
    }
}

/// A value between two pieces of text, or nothing if there is no value.
struct Given<'a, T>(&'static str, &'a Option<T>, &'static str);

impl<T: fmt::Display> fmt::Display for Given<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.1.iter().try_for_each(|value| write!(f, "{}{value}{}", self.0, self.2))
    }
}

/// A number that may be a widened `f32`, without the digits that its caller never wrote.
struct AsWritten(f64);

impl fmt::Debug for AsWritten {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let narrow = self.0 as f32;
        if f64::from(narrow) == self.0 { narrow.fmt(f) } else { self.0.fmt(f) }
    }
}
