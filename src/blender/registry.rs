//! The host's list of blender kinds.

use alloc::vec::Vec;
use core::any::TypeId;
use core::cmp::Reverse;

use crate::error::check_limit;
use crate::pose::Transform;
use crate::{Angle, Discrete, Error, Kind, Rotation};

/// The ids below this are for built-in kinds, so that a new one moves no id of a host.
const FIRST_HOST_ID: usize = 32;

/// A kind's small id in a [`Registry`], and the tag on the handles of its blenders.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct KindId(u8);

impl KindId {
    /// The id with this number.
    pub const fn new(number: u8) -> Self {
        Self(number)
    }

    /// The number.
    pub const fn get(self) -> u8 {
        self.0
    }
}

/// What a [`Registry`] knows of one kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KindInfo {
    id: KindId,
    type_id: TypeId,
    name: &'static str,
    priority: i32,
}

impl KindInfo {
    /// Its id.
    pub fn id(&self) -> KindId {
        self.id
    }

    /// The type that it was registered for.
    pub fn type_id(&self) -> TypeId {
        self.type_id
    }

    /// Its name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Its priority in [`Registry::select`].
    pub fn priority(&self) -> i32 {
        self.priority
    }
}

/// Blender kinds, for a host that must decide which blender serves a property. It is plain data:
/// any type can name a kind.
///
/// Every registry starts with `f32`, `f64`, `i32`, [`Rotation`], [`Angle`], [`Discrete`] and
/// [`Transform`] as ids 0 to 6, as in C. The ids up to 31 are kept for later built-in kinds, and
/// the kinds that a host registers count up from 32.
///
/// ```
/// use blendlane::Blender;
/// use blendlane::blender::Registry;
///
/// struct CameraRig;
///
/// let mut registry = Registry::new();
/// let rig = registry.register::<CameraRig>("camera rig")?;
/// registry.set_priority(rig, 10)?;
/// let candidates = [registry.id_of::<f32>(), registry.id_of::<CameraRig>()];
/// assert_eq!(registry.select(candidates.into_iter().flatten()), Some(rig));
///
/// let mut blender = Blender::<f32>::with_kind(rig);
/// assert_eq!(blender.allocate(0.0)?.kind(), rig);
/// # Ok::<(), blendlane::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Registry {
    kinds: Vec<KindInfo>,
}

impl Registry {
    /// A registry of the built-in kinds, each with priority 0.
    pub fn new() -> Self {
        fn info<K: Kind>(name: &'static str) -> KindInfo {
            KindInfo { id: KindId(K::ID), type_id: TypeId::of::<K>(), name, priority: 0 }
        }
        let kinds = alloc::vec![
            info::<f32>("f32"),
            info::<f64>("f64"),
            info::<i32>("i32"),
            info::<Rotation>("rotation"),
            info::<Angle>("angle"),
            info::<Discrete>("discrete"),
            info::<Transform>("transform"),
        ];
        Self { kinds }
    }

    /// Adds a kind for `T`, with priority 0.
    ///
    /// # Errors
    /// `T` already has a kind, or the host has registered 224.
    pub fn register<T: ?Sized + 'static>(&mut self, name: &'static str) -> Result<KindId, Error> {
        if let Some(known) = self.id_of::<T>().and_then(|id| self.get(id)) {
            return Err(Error::AlreadyRegistered { name: known.name });
        }
        let registered =
            self.kinds.iter().filter(|kind| usize::from(kind.id.0) >= FIRST_HOST_ID).count();
        check_limit("registered kinds", registered + 1, (1 << u8::BITS) - FIRST_HOST_ID)?;
        let id = KindId((FIRST_HOST_ID + registered) as u8);
        self.kinds.push(KindInfo { id, type_id: TypeId::of::<T>(), name, priority: 0 });
        Ok(id)
    }

    /// Sets a kind's priority, which may be negative.
    ///
    /// # Errors
    /// An id that is not in this registry.
    pub fn set_priority(&mut self, id: KindId, priority: i32) -> Result<(), Error> {
        let kind = self.kinds.iter_mut().find(|kind| kind.id == id);
        kind.ok_or(Error::UnknownKind { id: id.0 })?.priority = priority;
        Ok(())
    }

    /// The id of `T`'s kind, if it has one.
    pub fn id_of<T: ?Sized + 'static>(&self) -> Option<KindId> {
        self.kinds.iter().find(|kind| kind.type_id == TypeId::of::<T>()).map(KindInfo::id)
    }

    /// The kind with this id, if there is one.
    pub fn get(&self, id: KindId) -> Option<&KindInfo> {
        self.kinds.iter().find(|kind| kind.id == id)
    }

    /// Every kind, in the order of their ids.
    pub fn kinds(&self) -> &[KindInfo] {
        &self.kinds
    }

    /// The candidate with the highest priority. A tie goes to the lowest id, whatever the order of
    /// the candidates. Ids that are not in this registry are ignored.
    pub fn select(&self, candidates: impl IntoIterator<Item = KindId>) -> Option<KindId> {
        let known = candidates.into_iter().filter_map(|id| self.get(id));
        known.max_by_key(|kind| (kind.priority, Reverse(kind.id))).map(KindInfo::id)
    }
}

impl Default for Registry {
    fn default() -> Self {
        Self::new()
    }
}
