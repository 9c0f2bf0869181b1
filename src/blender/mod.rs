//! The managed tier: a [`Blender`] owns its channels and inputs, and hands out checked handles.

mod handle;
mod inputs;
mod property;
mod registry;
mod slots;
mod solve;
mod store;

use alloc::vec::Vec;
use core::fmt;

use blendlane_kernels::{Kind as _, Output, Rule, Threshold};
use bytemuck::Zeroable;

use self::handle::Issuer;
pub use self::handle::{Channel, Input, Track};
pub use self::property::{Fields, Property, PropertyTrack};
pub use self::registry::{KindId, KindInfo, Registry};
use self::slots::Slots;
use self::store::Store;
use crate::error::refused;
use crate::input::threshold;
use crate::{Backend, Error, Kind, Mode};

/// Owns channels, their initial values and their inputs, for hosts that add and remove tracks
/// while they run. It gives the same bits as an [`Accumulator`](crate::Accumulator) that is given
/// the same inputs in the order in which they were added.
///
/// ```
/// use blendlane::{Blender, Mode};
///
/// let mut blender = Blender::<f32>::new();
/// let intensity = blender.allocate(2.0)?;
/// let fade_in = blender.add(Mode::Absolute, intensity, 10.0, 0.0)?;
///
/// blender.set_weight(fade_in, 0.25)?;
/// let mut out = vec![0.0; blender.channel_count()];
/// blender.evaluate(&mut out)?;
/// assert_eq!(out[intensity.index()], 4.0);
/// # Ok::<(), blendlane::Error>(())
/// ```
///
/// Every method that takes a handle refuses one that is stale or from another blender, and then
/// changes nothing. Setting values and weights never allocates, and evaluating allocates only
/// now and then after inputs were added or removed.
pub struct Blender<K: Kind> {
    issuer: Issuer,
    slots: Slots,
    initial: Vec<K::Value>,
    store: Store,
    threshold: Threshold,
    /// Whether a channel without inputs may differ from what was last evaluated.
    unsettled: bool,
}

impl<K: Kind> Blender<K> {
    /// An empty blender with threshold 1, on the best back end, tagged with `K`'s own kind.
    pub fn new() -> Self {
        Self::with_kind(KindId::built_in::<K>())
    }

    /// As [`new`](Self::new), tagged with a kind from the host's [`Registry`].
    pub fn with_kind(kind: KindId) -> Self {
        Self {
            issuer: Issuer::new(kind),
            slots: Slots::default(),
            initial: Vec::new(),
            store: Store::new(size_of::<K::Value>()),
            threshold: Threshold::ONE,
            unsettled: false,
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
    /// There is no such run within [`MAX_CHANNELS`](crate::MAX_CHANNELS).
    pub fn allocate_many(&mut self, initial: &[K::Value]) -> Result<Vec<Channel>, Error> {
        if initial.is_empty() {
            return Ok(Vec::new());
        }
        let first = self.allocate_run(initial)?;
        Ok((0..initial.len()).map(|offset| Channel(first.0.later(offset, offset))).collect())
    }

    fn allocate_run(&mut self, initial: &[K::Value]) -> Result<Channel, Error> {
        let serial = self.issuer.serials(initial.len());
        let first = self.slots.allocate(initial.len(), serial)?;
        self.initial.resize(self.slots.len(), K::Value::zeroed());
        self.initial[first..][..initial.len()].copy_from_slice(initial);
        self.store.cover(self.slots.len());
        self.unsettled = true;
        Ok(Channel(self.issuer.handle(serial, first)))
    }

    /// Releases a channel and removes its inputs. Its place evaluates to zero until it is reused.
    pub fn release(&mut self, channel: Channel) -> Result<(), Error> {
        let index = self.place("channel", channel)?;
        self.store.remove_channel(index);
        self.slots.release(index);
        self.initial[index] = K::Value::zeroed();
        self.after_removal();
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

    /// Writes every channel's result to `out[channel.index()]`.
    ///
    /// # Errors
    /// `out` does not hold [`channel_count`](Self::channel_count) values.
    pub fn evaluate(&mut self, out: &mut [K::Value]) -> Result<(), Error> {
        self.store.tidy();
        let output = Output { initial: Some(&self.initial), out };
        K::Kernel::run_store(
            &self.store.tiles,
            self.store.cpu,
            self.threshold,
            self.slots.len(),
            output,
        )
        .map_err(refused)?;
        self.unsettled = false;
        Ok(())
    }

    /// False when there are no inputs and the last [`evaluate`](Self::evaluate) already wrote
    /// every initial value, so that a host that keeps its results can skip this blender.
    pub fn has_work(&self) -> bool {
        self.store.input_count() > 0 || (self.unsettled && self.slots.any_live())
    }

    /// Packs the inputs into their fastest order, drops the released channels after the last live
    /// one, and gives memory back. Live handles, places and results do not change;
    /// [`channel_count`](Self::channel_count) may shrink.
    pub fn compact(&mut self) {
        self.slots.trim();
        self.initial.truncate(self.slots.len());
        self.initial.shrink_to_fit();
        self.store.trim_tracks();
        self.store.replan(self.slots.len());
    }

    /// The length of the slice that [`evaluate`](Self::evaluate) writes, released places included.
    pub fn channel_count(&self) -> usize {
        self.slots.len()
    }

    /// The number of live inputs.
    pub fn input_count(&self) -> usize {
        self.store.input_count()
    }

    /// The total weight below which the initial value fills in.
    pub fn threshold(&self) -> f32 {
        self.threshold.get()
    }

    /// Sets the threshold.
    ///
    /// # Errors
    /// A value that is not positive, finite and normal.
    pub fn set_threshold(&mut self, value: f32) -> Result<(), Error> {
        self.threshold = threshold(value)?;
        Ok(())
    }

    /// The back end in use.
    pub fn backend(&self) -> Backend {
        Backend::of(self.store.cpu)
    }

    /// Chooses the back end.
    ///
    /// # Errors
    /// A back end that this CPU lacks.
    pub fn set_backend(&mut self, backend: Backend) -> Result<(), Error> {
        self.store.cpu = backend.cpu()?;
        Ok(())
    }

    fn place(&self, argument: &'static str, channel: Channel) -> Result<usize, Error> {
        self.issuer.check(argument, channel.0)?;
        if self.slots.holds(channel.0) {
            Ok(channel.index())
        } else {
            Err(Error::StaleHandle { argument })
        }
    }

    fn check_mode(mode: Mode) -> Result<(), Error> {
        if K::Kernel::allows(mode.kernel()) { Ok(()) } else { Err(Error::UnsupportedMode { mode }) }
    }

    fn after_removal(&mut self) {
        self.unsettled = true;
        self.store.bound_waste();
    }
}

impl<K: Kind> Default for Blender<K> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K: Kind> fmt::Debug for Blender<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Blender")
            .field("kind", &self.kind())
            .field("channel_count", &self.channel_count())
            .field("input_count", &self.input_count())
            .field("threshold", &self.threshold())
            .field("backend", &self.backend())
            .finish_non_exhaustive()
    }
}
