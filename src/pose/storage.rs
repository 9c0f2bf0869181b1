//! Poses and views of them.

use core::fmt;

use aligned_vec::{AVec, ConstAlign};
use blendlane_kernels::pose::{
    PLANES, Source, View, ViewMut, float_count, from_structs, offset, push_identity, to_structs,
};
use blendlane_kernels::{BLOCK, Cpu};

use super::Transform;
use crate::Error;
use crate::error::check_index;

/// A transform for each joint, stored for SIMD.
///
/// The floats come in blocks of 16 joints, the same on every back end. A block has ten planes of
/// 16 floats: translation `xyz`, rotation `xyzw`, scale `xyz`. The lanes after the last joint are
/// padding, which no call changes and no result depends on.
///
/// ```
/// use blendlane::pose::{Pose, Transform};
///
/// let mut pose = Pose::new(20);
/// pose.set(17, Transform { translation: [1.0, 2.0, 3.0], ..Transform::IDENTITY })?;
/// assert_eq!(pose.as_floats().len(), Pose::float_count(20));
/// assert_eq!(pose.as_floats()[160 + 16 + 1], 2.0); // block 1, plane 1, lane 1
/// # Ok::<(), blendlane::Error>(())
/// ```
///
/// # Errors
/// Each call refuses a joint out of range, and a slice of the wrong length.
pub struct Pose {
    floats: AVec<f32, ConstAlign<64>>,
    joints: usize,
}

impl Pose {
    /// A pose whose joints are all [`Transform::IDENTITY`].
    ///
    /// # Panics
    /// As a `Vec` does, if the size overflows.
    pub fn new(joint_count: usize) -> Self {
        let mut floats = AVec::new(64);
        push_identity(&mut floats, joint_count);
        Self { floats, joints: joint_count }
    }

    /// A pose with these joints.
    pub fn from_transforms(transforms: &[Transform]) -> Self {
        let mut pose = Self::new(transforms.len());
        pose.copy_from_transforms(transforms).expect("the pose was sized to fit");
        pose
    }

    /// The floats that a pose of `joint_count` joints takes: 160 for every 16 joints begun.
    pub const fn float_count(joint_count: usize) -> usize {
        float_count(joint_count)
    }

    /// Every joint in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Transform> + Clone + '_ {
        PoseRef::from(self).iter()
    }

    /// Replaces every joint.
    #[inline]
    pub fn copy_from_transforms(&mut self, transforms: &[Transform]) -> Result<(), Error> {
        from_structs(Cpu::best(), bytemuck::cast_slice(transforms), PoseMut::from(self).0)
    }

    /// Writes every joint to `transforms`.
    #[inline]
    pub fn copy_to_transforms(&self, transforms: &mut [Transform]) -> Result<(), Error> {
        to_structs(Cpu::best(), PoseRef::from(self).0, bytemuck::cast_slice_mut(transforms))
    }

    /// The floats, aligned to 64 bytes.
    pub fn as_floats(&self) -> &[f32] {
        &self.floats
    }

    /// The floats, to write.
    pub fn as_floats_mut(&mut self) -> &mut [f32] {
        &mut self.floats
    }
}

impl Clone for Pose {
    fn clone(&self) -> Self {
        Self { floats: self.floats.clone(), joints: self.joints }
    }

    /// Allocates nothing if this pose has ever had as many joints.
    fn clone_from(&mut self, source: &Self) {
        self.floats.clear();
        self.floats.extend_from_slice(&source.floats);
        self.joints = source.joints;
    }
}

impl AsMut<[f32]> for Pose {
    fn as_mut(&mut self) -> &mut [f32] {
        &mut self.floats
    }
}

impl PartialEq for Pose {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

/// A borrowed [`Pose`], or caller-owned floats of any alignment in its layout.
///
/// ```
/// use blendlane::Mode;
/// use blendlane::pose::{self, Layer, Pose, PoseMut, PoseRef};
///
/// let rest = Pose::new(3);
/// let (theirs, mut result) = (rest.as_floats().to_vec(), vec![0.0; Pose::float_count(3)]);
/// let layer = Layer::new(Mode::Absolute, PoseRef::from_floats(&theirs, 3)?, 1.0);
/// pose::blend(&rest, &[layer], PoseMut::from_floats(&mut result, 3)?)?;
/// assert_eq!(PoseRef::from_floats(&result, 3)?.get(2), rest.get(2));
/// # Ok::<(), blendlane::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct PoseRef<'a>(pub(crate) View<'a>);

impl<'a> PoseRef<'a> {
    /// Views floats as a pose.
    ///
    /// # Errors
    /// There are not exactly [`Pose::float_count`] floats.
    #[inline]
    pub fn from_floats(floats: &'a [f32], joint_count: usize) -> Result<Self, Error> {
        View::new(floats, joint_count).map(Self)
    }

    /// The number of joints.
    #[inline]
    pub fn len(self) -> usize {
        self.0.joints()
    }

    /// Whether there are no joints.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// One joint, if it exists.
    #[inline]
    pub fn get(self, joint: usize) -> Option<Transform> {
        (joint < self.len()).then(|| self.at(joint))
    }

    /// Every joint in order.
    pub fn iter(self) -> impl ExactSizeIterator<Item = Transform> + Clone + 'a {
        (0..self.len()).map(move |joint| self.at(joint))
    }

    /// The floats.
    pub fn as_floats(self) -> &'a [f32] {
        self.0.floats()
    }

    #[inline]
    pub(crate) fn at(self, joint: usize) -> Transform {
        let floats = &self.0.floats()[offset(joint)..][..=(PLANES - 1) * BLOCK];
        bytemuck::cast::<[f32; PLANES], _>(core::array::from_fn(|plane| floats[plane * BLOCK]))
    }
}

/// A [`PoseRef`] that can be written. Pass `&mut view` to use it more than once.
pub struct PoseMut<'a>(pub(super) ViewMut<'a>);

impl<'a> PoseMut<'a> {
    /// Views floats as a pose.
    ///
    /// # Errors
    /// There are not exactly [`Pose::float_count`] floats.
    #[inline]
    pub fn from_floats(floats: &'a mut [f32], joint_count: usize) -> Result<Self, Error> {
        ViewMut::new(floats, joint_count).map(Self)
    }

    #[inline]
    pub(crate) fn put(&mut self, joint: usize, transform: Transform) {
        let floats = &mut self.0.floats_mut()[offset(joint)..][..=(PLANES - 1) * BLOCK];
        let values: [f32; PLANES] = bytemuck::cast(transform);
        (0..PLANES).for_each(|plane| floats[plane * BLOCK] = values[plane]);
    }
}

/// The calls on single joints that a pose and a view to write both have.
macro_rules! writable_pose {
    ($($pose:ty),+) => {$(
        impl $pose {
            /// The number of joints.
            #[inline]
            pub fn len(&self) -> usize {
                PoseRef::from(self).len()
            }

            /// Whether there are no joints.
            pub fn is_empty(&self) -> bool {
                self.len() == 0
            }

            /// One joint, if it exists.
            #[inline]
            pub fn get(&self, joint: usize) -> Option<Transform> {
                PoseRef::from(self).get(joint)
            }

            /// Replaces one joint.
            ///
            /// # Errors
            /// A joint out of range.
            #[inline]
            pub fn set(&mut self, joint: usize, transform: Transform) -> Result<(), Error> {
                check_index("joint", joint, self.len())?;
                PoseMut::from(self).put(joint, transform);
                Ok(())
            }
        }

        impl fmt::Debug for $pose {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                PoseRef::from(self).fmt(f)
            }
        }
    )+};
}

writable_pose!(Pose, PoseMut<'_>);

/// Implements `From` for each way to borrow a pose.
macro_rules! borrows {
    ($($from:ty => $to:ident: |$pose:ident| $borrowed:expr;)+) => {$(
        impl<'a> From<$from> for $to<'a> {
            #[inline]
            fn from($pose: $from) -> Self {
                $borrowed
            }
        }
    )+};
}

borrows! {
    &'a Pose => PoseRef: |pose| Self::from_floats(&pose.floats, pose.joints).expect("it is whole blocks");
    &'a mut Pose => PoseMut: |pose| Self::from_floats(&mut pose.floats, pose.joints).expect("it is whole blocks");
    &'a mut Pose => PoseRef: |pose| Self::from(&*pose);
    &'a PoseMut<'_> => PoseRef: |pose| Self(pose.0.view());
    &'a mut PoseMut<'_> => PoseMut: |pose| Self(pose.0.reborrow());
    PoseRef<'a> => Source: |pose| pose.0.source();
    &'a Pose => Source: |pose| PoseRef::from(pose).into();
    &'a mut Pose => Source: |pose| PoseRef::from(pose).into();
    &'a PoseMut<'_> => Source: |pose| PoseRef::from(pose).into();
}

impl fmt::Debug for PoseRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
