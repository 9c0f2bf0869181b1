//! Checked names for a blender's channels and inputs.

use super::registry::KindId;
use crate::error::Error;
use crate::owner::Owner;

/// Serials come in ranges of this many. One range holds the longest track.
const RANGE: u64 = 1 << 24;

/// What every handle holds. A blender and its copies never issue the same serial twice, so a stale
/// handle cannot match whatever reuses its slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Handle {
    /// The serial in the high 56 bits, and the kind in the low 8.
    stamp: u64,
    owner: u32,
    pub slot: u32,
}

impl Handle {
    #[inline]
    pub fn serial(self) -> u64 {
        self.stamp >> 8
    }

    /// This handle with `serials` added to its serial, and `slots` to its slot.
    pub fn later(self, serials: usize, slots: usize) -> Self {
        let stamp = self.stamp.wrapping_add((serials as u64) << 8);
        Self { stamp, slot: self.slot.wrapping_add(slots as u32), ..self }
    }
}

/// Issues one blender's handles, and tells them from those of others.
#[derive(Debug)]
pub(super) struct Issuer {
    pub kind: KindId,
    owner: u32,
    /// The serials from `next_serial` up to `end` belong to this blender, and to none of its copies.
    next_serial: u64,
    end: u64,
}

impl Issuer {
    pub fn new(kind: KindId) -> Self {
        Self { kind, owner: Owner::default().0, next_serial: 1, end: RANGE }
    }

    /// The issuer for a copy. It accepts the same handles, and has no serials of its own yet.
    pub fn fork(&self) -> Self {
        Self { end: self.next_serial, ..*self }
    }

    /// Becomes a fork of `source`, but keeps its own serials if they come after the source's.
    pub fn follow(&mut self, source: &Self) {
        if self.owner != source.owner || self.next_serial < source.next_serial {
            *self = source.fork();
        }
    }

    /// The first of `count` serials, which are higher than any before. None is zero, which marks a
    /// free slot.
    pub fn serials(&mut self, count: usize) -> u64 {
        let count = count.max(1) as u64;
        if self.next_serial + count > self.end {
            // The counter of owners never repeats and only rises, so it also numbers the ranges.
            self.next_serial = (u64::from(Owner::default().0) * RANGE).max(self.end);
            self.end = self.next_serial + RANGE;
        }
        self.next_serial += count;
        self.next_serial - count
    }

    pub fn handle(&self, serial: u64, slot: usize) -> Handle {
        let stamp = serial << 8 | u64::from(self.kind.get());
        Handle { stamp, owner: self.owner, slot: slot as u32 }
    }

    /// Whether this blender, or a copy of it, could have issued `handle`.
    #[inline]
    fn owns(&self, handle: Handle) -> bool {
        handle.owner == self.owner && handle.stamp as u8 == self.kind.get() && handle.serial() != 0
    }

    /// The error for a `handle` that names nothing, at `position` in a slice.
    pub fn refusal(&self, argument: &'static str, position: usize, handle: Handle) -> Error {
        if self.owns(handle) {
            Error::StaleHandle { argument, position: Some(position) }
        } else {
            Error::ForeignHandle { argument, position: Some(position) }
        }
    }

    #[inline]
    pub fn check(&self, argument: &'static str, handle: Handle) -> Result<(), Error> {
        self.owns(handle).then_some(()).ok_or(Error::ForeignHandle { argument, position: None })
    }
}

macro_rules! handles {
    ($($(#[$doc:meta])+ $name:ident),+) => {$(
        $(#[$doc])+
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $name(pub(super) Handle);

        impl $name {
            /// The kind of the blender that issued this.
            pub fn kind(self) -> KindId {
                KindId::new(self.0.stamp as u8)
            }

            /// The handle as plain numbers, for a script or another language. They mean something
            /// only to the blender that issued it and to its copies, so do not save them.
            pub fn to_bits(self) -> [u64; 2] {
                [self.0.stamp, u64::from(self.0.owner) << 32 | u64::from(self.0.slot)]
            }

            /// The inverse of [`to_bits`](Self::to_bits). Any bits are safe: they are checked on use.
            pub fn from_bits([stamp, place]: [u64; 2]) -> Self {
                Self(Handle { stamp, owner: (place >> 32) as u32, slot: place as u32 })
            }
        }
    )+};
}

handles! {
    /// One channel of a [`Blender`](crate::Blender).
    Channel,
    /// One input of a [`Blender`](crate::Blender), alone or in a [`Track`].
    Input,
    /// Inputs of one mode that were added together, and are written together.
    Track
}

impl Channel {
    /// The channel's place in the slice that [`Blender::evaluate`](crate::Blender::evaluate)
    /// writes. It never changes while the channel lives.
    #[inline]
    pub fn index(self) -> usize {
        self.0.slot as usize
    }
}
