//! Checked names for a blender's channels and inputs.

use super::KindId;
use crate::Error;
use crate::owner::Owner;

/// What every handle holds. A blender never issues a serial twice, so a stale handle cannot match
/// whatever reuses its slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Handle {
    /// The serial, above the kind's eight bits.
    stamp: u64,
    owner: u32,
    pub slot: u32,
}

impl Handle {
    #[inline]
    pub fn serial(self) -> u64 {
        self.stamp >> 8
    }

    /// The handle that was issued `serials` later, for `slots` further on.
    pub fn later(self, serials: usize, slots: usize) -> Self {
        Self {
            stamp: self.stamp.wrapping_add((serials as u64) << 8),
            slot: self.slot.wrapping_add(slots as u32),
            ..self
        }
    }
}

/// Issues one blender's handles, and tells them from those of others.
#[derive(Debug)]
pub(super) struct Issuer {
    pub kind: KindId,
    owner: u32,
    next_serial: u64,
}

impl Issuer {
    pub fn new(kind: KindId) -> Self {
        Self { kind, owner: Owner::default().0, next_serial: 1 }
    }

    /// The first of `count` serials. None is zero, which marks a free slot.
    pub fn serials(&mut self, count: usize) -> u64 {
        let first = self.next_serial;
        self.next_serial += count.max(1) as u64;
        first
    }

    pub fn handle(&self, serial: u64, slot: usize) -> Handle {
        Handle {
            stamp: serial << 8 | u64::from(self.kind.get()),
            owner: self.owner,
            slot: slot as u32,
        }
    }

    #[inline]
    pub fn check(&self, argument: &'static str, handle: Handle) -> Result<(), Error> {
        let tagged = handle.stamp as u8 == self.kind.get();
        if handle.owner == self.owner && tagged && handle.serial() != 0 {
            Ok(())
        } else {
            Err(Error::ForeignHandle { argument })
        }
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
            /// only to the blender that issued it, so do not save them.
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
    /// One channel of a [`Blender`](super::Blender).
    Channel,
    /// One input of a [`Blender`](super::Blender), alone or in a [`Track`].
    Input,
    /// Inputs of one mode that were added together, and are written together.
    Track
}

impl Channel {
    /// The channel's place in the slice that [`Blender::evaluate`](super::Blender::evaluate)
    /// writes. It never changes while the channel lives.
    #[inline]
    pub fn index(self) -> usize {
        self.0.slot as usize
    }
}
