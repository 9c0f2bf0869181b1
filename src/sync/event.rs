//! What an event is, and how it is hashed.

use alloc::string::String;
use core::fmt;

/// The sync hash of a text: 64-bit FNV-1a of its UTF-8, the same on every platform and release.
pub const fn hash(text: &str) -> u64 {
    const OFFSET_BASIS: u64 = 0xcbf2_9ce4_8422_2325;
    const PRIME: u64 = 0x0100_0000_01b3;

    let mut state = OFFSET_BASIS;
    let mut rest = text.as_bytes();
    while let [byte, tail @ ..] = rest {
        state = (state ^ *byte as u64).wrapping_mul(PRIME);
        rest = tail;
    }
    state
}

/// Something that happens in a clip and that other clips can line up with. Events with the same
/// hash stand for the same moment.
///
/// `==` compares events exactly, and `Display` gives their text.
///
/// A horse has four feet, and mirroring it swaps left and right:
///
/// ```
/// use blendlane::sync::Syncable;
/// use std::fmt;
///
/// #[derive(Clone, Copy, Debug, PartialEq)]
/// enum Hoof {
///     LeftRear = 0,
///     RightRear = 1,
///     LeftFront = 2,
///     RightFront = 3,
/// }
///
/// impl Syncable for Hoof {
///     const TYPE_NAME: &str = "Hoof";
///
///     fn sync_hash(&self, mirrored: bool) -> u64 {
///         *self as u64 ^ u64::from(mirrored)
///     }
/// }
///
/// impl fmt::Display for Hoof {
///     fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
///         write!(f, "{self:?} lands")
///     }
/// }
///
/// assert_eq!(Hoof::LeftFront.sync_hash(true), Hoof::RightFront.sync_hash(false));
/// ```
pub trait Syncable: PartialEq + fmt::Display {
    /// The name that the default hash is made from. It is declared, because the compiler's name
    /// for a type may change between builds.
    const TYPE_NAME: &'static str;

    /// The event's hash. `mirrored` says whether its clip plays mirrored. By default it is the
    /// [`hash`] of [`TYPE_NAME`](Self::TYPE_NAME) either way.
    fn sync_hash(&self, mirrored: bool) -> u64 {
        let _ = mirrored;
        hash(Self::TYPE_NAME)
    }

    /// Compares with `other`, skipping the fields that are empty in `self`. That makes `self` a
    /// search pattern. By default this is `==`.
    fn eq_ignoring_empty(&self, other: &Self) -> bool {
        self == other
    }
}

/// An event with a subject, parameters, and the subject that it has when mirrored.
///
/// Its hash is that of its subject. When mirrored, it uses its mirror subject if it has one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct TwoStringEvent {
    subject: String,
    parameters: String,
    mirror_subject: String,
}

impl TwoStringEvent {
    /// An event with no parameters, which mirroring does not change.
    pub fn new(subject: impl Into<String>) -> Self {
        Self { subject: subject.into(), ..Self::default() }
    }

    /// Sets the parameters, which play no part in the hash.
    #[must_use]
    pub fn with_parameters(self, parameters: impl Into<String>) -> Self {
        Self { parameters: parameters.into(), ..self }
    }

    /// Sets the subject that the event has when its clip is mirrored.
    #[must_use]
    pub fn with_mirror_subject(self, mirror_subject: impl Into<String>) -> Self {
        Self { mirror_subject: mirror_subject.into(), ..self }
    }

    /// What happens.
    pub fn subject(&self) -> &str {
        &self.subject
    }

    /// Free text for the application.
    pub fn parameters(&self) -> &str {
        &self.parameters
    }

    /// What happens when the clip is mirrored. Empty means the same as the subject.
    pub fn mirror_subject(&self) -> &str {
        &self.mirror_subject
    }
}

impl Syncable for TwoStringEvent {
    const TYPE_NAME: &'static str = "TwoStringEvent";

    fn sync_hash(&self, mirrored: bool) -> u64 {
        let swaps = mirrored && !self.mirror_subject.is_empty();
        hash(if swaps { &self.mirror_subject } else { &self.subject })
    }

    fn eq_ignoring_empty(&self, other: &Self) -> bool {
        let agree = |own: &str, other: &str| own.is_empty() || own == other;
        agree(&self.subject, &other.subject)
            && agree(&self.parameters, &other.parameters)
            && agree(&self.mirror_subject, &other.mirror_subject)
    }
}

impl fmt::Display for TwoStringEvent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.subject)?;
        if !self.parameters.is_empty() {
            write!(f, " ({})", self.parameters)?;
        }
        if !self.mirror_subject.is_empty() {
            write!(f, ", mirrored {}", self.mirror_subject)?;
        }
        Ok(())
    }
}

/// An event as a [`Track`](super::Track) holds it: a time and two hashes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Event {
    pub(super) time: f64,
    hash: u64,
    mirrored_hash: u64,
}

impl Event {
    /// Places `event` at `time`, and computes its hashes.
    pub fn new(time: f64, event: &impl Syncable) -> Self {
        Self::from_hashes(time, event.sync_hash(false), event.sync_hash(true))
    }

    /// An event with ready-made hashes.
    pub const fn from_hashes(time: f64, hash: u64, mirrored_hash: u64) -> Self {
        Self { time, hash, mirrored_hash }
    }

    /// Seconds from the start of the clip.
    pub const fn time(&self) -> f64 {
        self.time
    }

    /// The event's hash. `mirrored` says whether its clip plays mirrored.
    pub const fn sync_hash(&self, mirrored: bool) -> u64 {
        if mirrored { self.mirrored_hash } else { self.hash }
    }
}
