//! Plain structs bound to consecutive channels.

use core::fmt;
use core::hash::{Hash, Hasher};
use core::marker::PhantomData;
use core::ops::{BitOr, Range};

use bytemuck::Pod;

use super::{Blender, Channel, Track};
use crate::error::{check_index, check_limit};
use crate::pose::Transform;
use crate::{Angle, Discrete, Error, Kind, Mode, Rotation, Weights};

const MAX_FIELDS: usize = u64::BITS as usize;

/// A set of a property's fields, counted in memory order: `[f32; 3]` is three fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fields {
    bits: u64,
    /// The fewest fields that a property needs for this set to fit it.
    end: usize,
}

impl Fields {
    /// Every field of any property.
    pub const ALL: Self = Self { bits: u64::MAX, end: 0 };

    /// Field `i` for each set bit `i`.
    pub const fn from_bits(bits: u64) -> Self {
        Self { bits, end: MAX_FIELDS - bits.leading_zeros() as usize }
    }

    /// One field.
    pub const fn only(field: usize) -> Self {
        Self { bits: if field < MAX_FIELDS { 1 << field } else { 0 }, end: field.saturating_add(1) }
    }

    /// Consecutive fields.
    pub const fn range(fields: Range<usize>) -> Self {
        const fn below(end: usize) -> u64 {
            if end < MAX_FIELDS { (1 << end) - 1 } else { u64::MAX }
        }
        Self {
            bits: below(fields.end) & !below(fields.start),
            end: if fields.start < fields.end { fields.end } else { 0 },
        }
    }
}

impl BitOr for Fields {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self { bits: self.bits | other.bits, end: self.end.max(other.end) }
    }
}

/// A type whose every field is a value of kind `K`, so that it can be a [`Property`].
///
/// Such a value is one, and so is an array of them. With the `glam` feature, so are its vectors.
/// For a struct of your own, call [`made_of!`](crate::made_of), which checks its fields.
///
/// A `Transform` is not made of `f32`, since its rotation and scale do not blend float by float:
///
/// ```compile_fail,E0277
/// use blendlane::{Blender, pose::Transform};
///
/// Blender::<f32>::new().allocate_property(Transform::IDENTITY);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not known to be made of `{K}` values",
    note = "for a struct of such values, call `blendlane::made_of!`; other fields need a blender of their own kind"
)]
pub trait MadeOf<K: Kind> {
    /// Compiles only if every field is made of `K`.
    #[doc(hidden)]
    fn check_fields(&self) {}
}

impl<K: Kind, T: MadeOf<K>, const N: usize> MadeOf<K> for [T; N] {}
impl MadeOf<f32> for f32 {}
impl MadeOf<f64> for f64 {}
impl MadeOf<i32> for i32 {}
impl MadeOf<Rotation> for [f32; 4] {}
impl MadeOf<Angle> for f32 {}
impl MadeOf<Discrete> for u32 {}
impl MadeOf<Transform> for Transform {}

#[cfg(feature = "glam")]
mod with_glam {
    impl super::MadeOf<f32> for glam::Vec2 {}
    impl super::MadeOf<f32> for glam::Vec3 {}
    impl super::MadeOf<f32> for glam::Vec4 {}
    impl super::MadeOf<crate::Rotation> for glam::Quat {}
}

/// Lets a `Pod` struct be a [`Property`] in a blender of one kind. Name every field; those of a
/// tuple struct are `0`, `1` and so on.
///
/// ```
/// #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
/// #[repr(C)]
/// struct Light {
///     colour: [f32; 3],
///     intensity: f32,
/// }
/// blendlane::made_of!(f32: Light { colour, intensity });
///
/// blendlane::Blender::<f32>::new().allocate_property(Light { colour: [1.0; 3], intensity: 2.0 })?;
/// # Ok::<(), blendlane::Error>(())
/// ```
///
/// A field of another kind does not compile:
///
/// ```compile_fail,E0277
/// struct Light {
///     intensity: f32,
///     flicker: u32,
/// }
/// blendlane::made_of!(f32: Light { intensity, flicker });
/// ```
///
/// Nor does leaving it out:
///
/// ```compile_fail
/// # struct Light { intensity: f32, flicker: u32 }
/// blendlane::made_of!(f32: Light { intensity });
/// ```
#[macro_export]
macro_rules! made_of {
    ($kind:ty: $name:ty { $($field:tt),+ $(,)? }) => {
        impl $crate::blender::MadeOf<$kind> for $name {
            fn check_fields(&self) {
                let Self { $($field: _),+ } = self;
                $($crate::blender::MadeOf::<$kind>::check_fields(&self.$field);)+
            }
        }
    };
}

/// A plain struct of up to 64 channel values, such as a position or a colour, bound to
/// consecutive channels of a [`Blender`]. Each field blends by itself, so the type must be
/// [`MadeOf`] the blender's kind.
pub struct Property<T> {
    first: Channel,
    fields: u8,
    shape: PhantomData<fn() -> T>,
}

impl<T> Property<T> {
    /// Each field's channel, in order.
    pub fn channels(self) -> impl ExactSizeIterator<Item = Channel> + Clone {
        let first = self.first.0;
        (0..usize::from(self.fields)).map(move |field| Channel(first.later(field, field)))
    }
}

/// A [`Track`] that drives a [`Property`] of type `T`. Any method that takes a track takes it.
pub struct PropertyTrack<T> {
    track: Track,
    shape: PhantomData<fn() -> T>,
}

impl<T> From<PropertyTrack<T>> for Track {
    fn from(typed: PropertyTrack<T>) -> Self {
        typed.track
    }
}

// Derived implementations would need `T` to have these traits too.
macro_rules! typed_handles {
    ($($name:ident by $handle:ident),+) => {$(
        impl<T> Clone for $name<T> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T> Copy for $name<T> {}

        impl<T> PartialEq for $name<T> {
            fn eq(&self, other: &Self) -> bool {
                self.$handle == other.$handle
            }
        }

        impl<T> Eq for $name<T> {}

        impl<T> Hash for $name<T> {
            fn hash<H: Hasher>(&self, state: &mut H) {
                self.$handle.hash(state);
            }
        }

        impl<T> fmt::Debug for $name<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_tuple(stringify!($name)).field(&self.$handle).finish()
            }
        }
    )+};
}

typed_handles!(Property by first, PropertyTrack by track);

fn fields_of<T: Pod, V: Pod>(value: &T) -> &[V] {
    const {
        let fits =
            size_of::<T>().is_multiple_of(size_of::<V>()) && align_of::<T>() >= align_of::<V>();
        assert!(fits && size_of::<T>() > 0, "a property is one or more aligned channel values");
    }
    bytemuck::cast_slice(core::slice::from_ref(value))
}

impl<K: Kind> Blender<K> {
    /// Allocates a channel for each field of `initial`.
    ///
    /// # Errors
    /// More than 64 fields, or too few channels left.
    pub fn allocate_property<T: Pod + MadeOf<K>>(
        &mut self,
        initial: T,
    ) -> Result<Property<T>, Error> {
        let fields = fields_of(&initial);
        check_limit("fields", fields.len(), MAX_FIELDS)?;
        let first = self.allocate_run(fields)?;
        Ok(Property { first, fields: fields.len() as u8, shape: PhantomData })
    }

    /// Releases a property's channels and removes their inputs. Once one of its channels has been
    /// released alone, a property is stale: release the others through [`Property::channels`].
    pub fn release_property<T>(&mut self, property: Property<T>) -> Result<(), Error> {
        self.places(property)?;
        property.channels().try_for_each(|channel| self.release(channel))
    }

    /// Changes a property's initial value.
    pub fn set_property_initial<T: Pod>(
        &mut self,
        property: Property<T>,
        initial: T,
    ) -> Result<(), Error> {
        let places = self.places(property)?;
        self.initial[places].copy_from_slice(fields_of(&initial));
        self.unsettled = true;
        Ok(())
    }

    /// Adds a track that drives `fields` of a property and leaves its other fields alone. The
    /// track's slices have a place for every field.
    ///
    /// # Errors
    /// A field that the property lacks, or a mode that the kind lacks.
    pub fn add_property_track<T: Pod>(
        &mut self,
        mode: Mode,
        property: Property<T>,
        value: T,
        weight: f32,
        fields: Fields,
    ) -> Result<PropertyTrack<T>, Error> {
        let places = self.places(property)?;
        check_index("fields", fields.end.saturating_sub(1), places.len())?;
        let members =
            places.enumerate().map(|(field, channel)| (channel, fields.bits >> field & 1 == 1));
        let track = self.add_members(mode, members, fields_of(&value), Weights::Uniform(weight))?;
        Ok(PropertyTrack { track, shape: PhantomData })
    }

    /// [`set_track_values`](Self::set_track_values) from a struct.
    #[inline]
    pub fn set_property_track<T: Pod>(
        &mut self,
        track: PropertyTrack<T>,
        value: T,
    ) -> Result<(), Error> {
        self.set_track_values(track, fields_of(&value))
    }

    /// A property's result, from the slice that [`evaluate`](Self::evaluate) wrote.
    ///
    /// # Errors
    /// A slice that ends before the property does.
    pub fn read_property<T: Pod>(
        &self,
        property: Property<T>,
        results: &[K::Value],
    ) -> Result<T, Error> {
        let (expected, actual) = (self.channel_count(), results.len());
        let too_short = Error::LengthMismatch { argument: "results", expected, actual };
        let fields = results.get(self.places(property)?).ok_or(too_short)?;
        Ok(bytemuck::pod_read_unaligned(bytemuck::cast_slice(fields)))
    }

    fn places<T>(&self, property: Property<T>) -> Result<Range<usize>, Error> {
        property.channels().try_for_each(|channel| self.place("property", channel).map(drop))?;
        Ok(property.first.index()..property.first.index() + usize::from(property.fields))
    }
}
