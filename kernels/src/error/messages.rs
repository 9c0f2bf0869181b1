//! The message of each error.

use core::fmt;

use super::cause::Error;
use crate::dispatch::Backend;

/// An argument, or one place in it.
struct Element(&'static str, Option<usize>);

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self(argument, None) => write!(f, "`{argument}`"),
            Self(argument, Some(position)) => write!(f, "`{argument}[{position}]`"),
        }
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
            Self::StaleHandle { argument, position } => {
                write!(f, "{} names something that has been removed or released", Element(argument, position))
            }
            Self::ForeignHandle { argument, position } => {
                write!(f, "{} comes from another blender, group or rig", Element(argument, position))
            }
            Self::BackendUnavailable { backend } => {
                write!(f, "this CPU cannot run the {backend} back end; its best is {}", Backend::best())
            }
            Self::UnsupportedMode { mode } => {
                write!(f, "`mode` is {mode:?}, but discrete values can only be Absolute or Override")
            }
            Self::Reordered => f.write_str("a reordered plan takes one flat slice of values, not a slice per batch"),
            Self::NoShare => f.write_str("`input` has no share in its channel's result: its weight is ignored, or a later override or a higher level replaces it"),
            Self::Unreachable { part: None } => {
                f.write_str("with the channel's other inputs as they are, no finite value of `input` that fits its type gives the target")
            }
            Self::Unreachable { part: Some(part) } => {
                write!(f, "with the channel's other inputs as they are, no value of `input` gives the target's {part}")
            }
            Self::AlreadyRegistered { name } => write!(f, "this type is already registered as `{name}`"),
            Self::UnknownKind { id } => write!(f, "`id` is {id}, but the registry has no such kind"),
            Self::ParentOutOfRange { joint, parent, count } => {
                write!(f, "the parent of joint {joint} is {parent}, but there are only {count} joints")
            }
            Self::ParentCycle { joint } => write!(f, "joint {joint} is its own ancestor"),
            Self::TooShort { argument, least, actual } => {
                write!(f, "`{argument}` must span at least {least} items, and spans {actual}")
            }
            Self::WrongSlot { is_additive: true } => f.write_str("the motion is additive, so it needs an additive or relative slot"),
            Self::WrongSlot { is_additive: false } => {
                f.write_str("the slot adds differences, but the motion holds whole poses; pack its clips with `mode=additive`")
            }
            Self::NotBelow { joint, above } => {
                write!(f, "joint {joint} is not below joint {above}, which comes before it in the chain")
            }
            Self::PairedTwice { joint } => write!(f, "joint {joint} is in two different mirror pairs"),
            Self::ZeroScale { argument, joint } => {
                write!(f, "joint {joint} of `{argument}` has a scale of zero, which cannot be undone")
            }
            Self::UpAxisMismatch { argument, expected, actual } => {
                write!(f, "the up axis of `{argument}` is {actual:?}, but must be {expected:?}")
            }
            Self::RootMotionRate { expected, actual } => {
                write!(f, "`root_motion` has {actual} frames a second, but its clip has {expected}")
            }
            Self::EmptyClip => f.write_str("the clip has no frames"),
            Self::AlreadyAdditive => f.write_str("the clip is additive already"),
            Self::KeyOutOfOrder { key } => write!(f, "the time of key {key} goes backward"),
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
            Self::CannotRestore { fault } => write!(f, "the saved state cannot be restored: {fault}"),
            Self::OutOfMemory { what, count } => write!(f, "there is no memory for {count} more {what}"),
        }
    }
}

impl core::error::Error for Error {}
