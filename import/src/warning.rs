//! What was assumed, left out or doubted while a file was still read.

use std::fmt::{self, Display};

/// Something that the caller should pass on to its user. Its message names the file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    kind: WarningKind,
    clip: Option<usize>,
    message: String,
}

/// What a [`Warning`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WarningKind {
    /// What was assumed or chosen. Nothing seems wrong.
    Note,
    /// What a clip turned out to hold, such as its footfalls or that it is no cycle.
    Found,
    /// Some of the file is left out.
    Dropped,
    /// The result may not be what was meant, as when a unit looks wrong.
    Doubt,
    /// A loop's ends are so far apart that closing it bends the clip.
    Seam,
    /// A clip seems to have another up axis than the skeleton.
    UpAxis,
}

impl Warning {
    /// What it is about.
    pub fn kind(&self) -> WarningKind {
        self.kind
    }

    /// The index of the request that it concerns, if it is from a [`ClipSet`](crate::ClipSet).
    pub fn clip(&self) -> Option<usize> {
        self.clip
    }
}

impl Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

/// Collects warnings, each about the file or clip that is being worked on.
#[derive(Default)]
pub(crate) struct Warnings {
    pub list: Vec<Warning>,
    /// The name that the next warnings start with, if any, and the index of their clip.
    pub about: String,
    pub clip: Option<usize>,
}

impl Warnings {
    pub fn push(&mut self, kind: WarningKind, message: impl Display) {
        let colon = if self.about.is_empty() { "" } else { ": " };
        let message = format!("{}{colon}{message}", self.about);
        self.list.push(Warning { kind, clip: self.clip, message });
    }

    pub fn note(&mut self, message: impl Display) {
        self.push(WarningKind::Note, message);
    }

    pub fn found(&mut self, message: impl Display) {
        self.push(WarningKind::Found, message);
    }

    pub fn dropped(&mut self, message: impl Display) {
        self.push(WarningKind::Dropped, message);
    }

    pub fn doubt(&mut self, message: impl Display) {
        self.push(WarningKind::Doubt, message);
    }
}
