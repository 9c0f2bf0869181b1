//! The blender itself: its channels, its settings, and copying.

use alloc::vec::Vec;

use blendlane_kernels::{Cpu, Sums, Threshold};
use bytemuck::Zeroable;

use super::handle::{Channel, Issuer};
use super::registry::KindId;
use super::slots::Slots;
use super::store::{Column, Store};
use crate::{Error, Kind};

/// Owns channels, their initial values and their inputs, for hosts that add and remove tracks
/// while they run. Each [level](Self::set_level) gives the bits of an
/// [`Accumulator`](crate::Accumulator) that gets its inputs in the order in which they were added.
/// `docs/timeline.md` has examples.
///
/// Every method that takes a handle refuses one that is stale or from another blender, and then
/// changes nothing. Setting inputs' values and weights never allocates. Evaluating allocates only
/// with several levels, in the first frame after inputs were added or changed their level.
///
/// # Snapshots
///
/// A clone is a snapshot, in which every handle works. `clone_from` takes or restores one, and
/// allocates nothing if the two differ only in values and weights. A handle made after the snapshot
/// is stale once that is restored, and never comes to name anything else.
pub struct Blender<K: Kind> {
    pub(super) issuer: Issuer,
    slots: Slots,
    pub(super) initial: Vec<K::Value>,
    pub(super) store: Store<K::Value>,
    pub(super) cpu: Cpu,
    pub(super) threshold: Threshold,
    /// Whether any level has been given a weight, which needs more working memory.
    pub(super) has_level_weights: bool,
    /// Whether the host's last results may be out of date for a channel that has no inputs.
    pub(super) unsettled: bool,
    // The rest is what a frame works in. It holds nothing between frames, so no snapshot copies it.
    pub(super) sums: Sums<K::Rule>,
    /// What lies below a level that has a weight.
    pub(super) below: Vec<K::Value>,
    /// The results for one part of the transforms.
    pub(super) of_part: Vec<K::Value>,
}

impl<K: Kind> Blender<K> {
    /// An empty blender with threshold 1, on the best back end, tagged with `K`'s own kind.
    pub fn new() -> Self {
        Self::with_kind(KindId::new(K::ID))
    }

    /// As [`new`](Self::new), tagged with a kind from the host's [`Registry`](super::Registry).
    pub fn with_kind(kind: KindId) -> Self {
        Self::with_issuer(Issuer::new(kind))
    }

    fn with_issuer(issuer: Issuer) -> Self {
        Self {
            issuer,
            slots: Slots::default(),
            initial: Vec::new(),
            store: Store::new(),
            cpu: Cpu::best(),
            threshold: Threshold::ONE,
            has_level_weights: false,
            unsettled: false,
            sums: Sums::default(),
            below: Vec::new(),
            of_part: Vec::new(),
        }
    }

    /// The tag that this blender's handles carry.
    pub fn kind(&self) -> KindId {
        self.issuer.kind
    }

    /// Allocates a channel, reusing a released one if there is any.
    ///
    /// # Errors
    /// All [`MAX_CHANNELS`](crate::MAX_CHANNELS) are in use.
    pub fn allocate(&mut self, initial: K::Value) -> Result<Channel, Error> {
        self.allocate_run(&[initial])
    }

    /// Allocates a channel for each initial value, at consecutive places.
    ///
    /// # Errors
    /// Too few free channels lie side by side within [`MAX_CHANNELS`](crate::MAX_CHANNELS).
    pub fn allocate_many(&mut self, initial: &[K::Value]) -> Result<Vec<Channel>, Error> {
        if initial.is_empty() {
            return Ok(Vec::new());
        }
        let first = self.allocate_run(initial)?;
        Ok((0..initial.len()).map(|offset| Channel(first.0.later(offset, offset))).collect())
    }

    pub(super) fn allocate_run(&mut self, initial: &[K::Value]) -> Result<Channel, Error> {
        let serial = self.issuer.serials(initial.len());
        let first = self.slots.allocate(initial.len(), serial)?;
        self.initial.resize(self.slots.len(), K::Value::zeroed());
        self.initial[first..][..initial.len()].copy_from_slice(initial);
        self.fit_workspace();
        self.unsettled = true;
        Ok(Channel(self.issuer.handle(serial, first)))
    }

    /// Releases a channel and removes its inputs. Its place evaluates to zero until it is reused.
    pub fn release(&mut self, channel: Channel) -> Result<(), Error> {
        let index = self.place("channel", channel)?;
        self.store.remove_channel(index as u16);
        self.slots.release(index);
        self.initial[index] = K::Value::zeroed();
        self.unsettled = true;
        Ok(())
    }

    /// A channel's initial value.
    pub fn initial(&self, channel: Channel) -> Result<K::Value, Error> {
        Ok(self.initial[self.place("channel", channel)?])
    }

    /// Changes a channel's initial value.
    pub fn set_initial(&mut self, channel: Channel, initial: K::Value) -> Result<(), Error> {
        let index = self.place("channel", channel)?;
        self.initial[index] = initial;
        self.unsettled = true;
        Ok(())
    }

    /// Whether [`evaluate`](Self::evaluate) could change a result. It is false once there are no
    /// inputs and every initial value has been written. A host that keeps its results can then
    /// skip this blender.
    pub fn has_work(&self) -> bool {
        self.input_count() > 0 || (self.unsettled && self.slots.any_live())
    }

    /// Closes the holes that removed tracks left, drops the released channels after the last live
    /// one, and gives memory back. Live handles, places and results do not change, but
    /// [`channel_count`](Self::channel_count) may shrink. It takes time for every input, so call it
    /// between scenes rather than between frames.
    pub fn compact(&mut self) {
        self.slots.trim();
        self.initial.truncate(self.slots.len());
        self.initial.shrink_to_fit();
        self.store.compact(self.slots.len());
        (self.sums, self.below, self.of_part) = Default::default();
        self.fit_workspace();
    }

    /// The length of the slice that [`evaluate`](Self::evaluate) writes, released places included.
    pub fn channel_count(&self) -> usize {
        self.slots.len()
    }

    /// The number of live inputs.
    pub fn input_count(&self) -> usize {
        self.store.columns.iter().map(Column::input_count).sum()
    }

    threshold_methods!(threshold);
    backend_methods!(cpu);

    pub(super) fn place(&self, argument: &'static str, channel: Channel) -> Result<usize, Error> {
        self.issuer.check(argument, channel.0)?;
        let place = self.slots.holds(channel.0).then_some(channel.index());
        place.ok_or(Error::StaleHandle { argument, position: None })
    }
}

// A copy starts unsettled, because the host's results may have come from another state.
impl<K: Kind> Clone for Blender<K> {
    fn clone(&self) -> Self {
        let mut copy = Self::with_issuer(self.issuer.fork());
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        self.issuer.follow(&source.issuer);
        self.slots.copy_from(&source.slots);
        self.initial.clone_from(&source.initial);
        self.store.copy_from(&source.store);
        (self.cpu, self.threshold) = (source.cpu, source.threshold);
        (self.has_level_weights, self.unsettled) = (source.has_level_weights, true);
        self.fit_workspace();
    }
}

impl<K: Kind> Default for Blender<K> {
    fn default() -> Self {
        Self::new()
    }
}

debug_summary!(Blender<K: Kind>: kind, channel_count, input_count, threshold, backend);
