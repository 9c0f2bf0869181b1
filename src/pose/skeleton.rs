//! The hierarchy, and the step from local to model space.

use alloc::string::String;
use alloc::vec::Vec;

use blendlane_kernels::{Cpu, pose as kernels};

use super::curves::CurveTable;
use super::math;
use super::{Matrix, Pose, PoseRef, Transform};
use crate::Error;
use crate::error::{check_index, check_length, check_limit};

/// The most joints in a [`Skeleton`] or a [`Clip`](super::Clip).
pub const MAX_JOINTS: usize = u16::MAX as usize;

/// Named joints, their parents and the rest pose, and the curves that clips can animate by name.
///
/// ```
/// use blendlane::pose::{Skeleton, Transform};
///
/// let bone = Transform { translation: [0.0, 1.0, 0.0], ..Transform::IDENTITY };
/// let skeleton = Skeleton::new(["hips", "spine", "head"], &[None, Some(0), Some(1)], &[bone; 3])?;
/// assert_eq!(skeleton.mask(1)?, [0.0, 1.0, 1.0]);
///
/// let mut matrices = [[[0.0; 4]; 4]; 3];
/// skeleton.model_matrices(skeleton.rest(), &mut matrices)?;
/// assert_eq!(matrices[2][3], [0.0, 3.0, 0.0, 1.0]);
/// # Ok::<(), blendlane::Error>(())
/// ```
///
/// # Errors
/// Each call refuses a joint out of range, and a pose or slice of the wrong length.
#[derive(Clone, Debug)]
pub struct Skeleton {
    names: Vec<String>,
    parents: Vec<Option<usize>>,
    rest: Pose,
    /// `[joint, parent]` by depth, so that neighbours seldom wait for each other.
    links: Vec<[u16; 2]>,
    pub(crate) hierarchy: kernels::Hierarchy,
    pub(super) curves: CurveTable,
}

impl Skeleton {
    /// Joints may come in any order, with any number of roots.
    ///
    /// # Errors
    /// Lists of different lengths, more than [`MAX_JOINTS`], or a parent that is out of range or
    /// in a cycle.
    pub fn new(
        names: impl IntoIterator<Item: Into<String>>,
        parents: &[Option<usize>],
        rest: &[Transform],
    ) -> Result<Self, Error> {
        check_limit("joints", parents.len(), MAX_JOINTS)?;
        let names: Vec<String> = names.into_iter().take(MAX_JOINTS + 1).map(Into::into).collect();
        check_length("names", parents.len(), names.len())?;
        check_length("rest", parents.len(), rest.len())?;
        let by_depth =
            depths(parents)?.into_iter().zip(0..).map(|(depth, joint)| depth << 16 | joint);
        let link = |key| Some([key as u16, parents[usize::from(key as u16)]? as u16]);
        let links: Vec<_> = math::sorted(by_depth).into_iter().filter_map(link).collect();
        Ok(Self {
            names,
            parents: parents.to_vec(),
            rest: Pose::from_transforms(rest),
            hierarchy: kernels::Hierarchy::new(parents.len() as u16, &links),
            links,
            curves: CurveTable::default(),
        })
    }

    /// The number of joints.
    pub fn len(&self) -> usize {
        self.parents.len()
    }

    /// Whether there are no joints.
    pub fn is_empty(&self) -> bool {
        self.parents.is_empty()
    }

    /// Each joint's name.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Each joint's parent.
    pub fn parents(&self) -> &[Option<usize>] {
        &self.parents
    }

    /// The rest pose, in local space.
    pub fn rest(&self) -> &Pose {
        &self.rest
    }

    /// The first joint with exactly this name, by a linear search.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|known| known == name)
    }

    /// Adds a curve, such as a morph target's weight, with the value that it has when no clip sets
    /// it. Gives its index. If there is a curve of that name, it stays as it is.
    ///
    /// # Errors
    /// A value that is not finite, or more than 65,535 curves.
    pub fn add_curve(&mut self, name: &str, rest: f32) -> Result<usize, Error> {
        self.curves.add(name, rest)
    }

    /// Each curve's name.
    pub fn curve_names(&self) -> &[String] {
        &self.curves.list.names
    }

    /// Each curve's value when no clip sets it.
    pub fn curve_rest(&self) -> &[f32] {
        &self.curves.list.rest
    }

    /// The curve with exactly this name.
    pub fn find_curve(&self, name: &str) -> Option<usize> {
        self.curves.find(name)
    }

    /// A mask that is 1 for `joint` and all below it, and 0 elsewhere. Edit it to grade it.
    pub fn mask(&self, joint: usize) -> Result<Vec<f32>, Error> {
        check_index("joint", joint, self.len())?;
        let mut mask = alloc::vec![0.0; self.len()];
        mask[joint] = 1.0;
        for (joint, parent) in self.links() {
            mask[joint] += mask[parent];
        }
        Ok(mask)
    }

    /// Each joint's matrix in model space. These are exact under any scale.
    #[inline]
    pub fn model_matrices<'a>(
        &self,
        pose: impl Into<PoseRef<'a>>,
        matrices: &mut [Matrix],
    ) -> Result<(), Error> {
        self.hierarchy.model_matrices(Cpu::best(), pose.into().0, matrices, &[])
    }

    /// Each joint's model matrix times its inverse bind matrix, ready for skinning.
    pub fn skinning_matrices<'a>(
        &self,
        pose: impl Into<PoseRef<'a>>,
        inverse_binds: &[Matrix],
        matrices: &mut [Matrix],
    ) -> Result<(), Error> {
        check_length("inverse_binds", self.len(), inverse_binds.len())?;
        self.model_matrices(pose, matrices)?;
        kernels::multiply_each(Cpu::best(), matrices, inverse_binds);
        Ok(())
    }

    /// The inverse bind matrices of a mesh that was bound in the rest pose.
    ///
    /// # Errors
    /// A scale of zero in the rest pose.
    pub fn inverse_rest_matrices(&self) -> Result<Vec<Matrix>, Error> {
        // The matrices would not show which joint is at fault, and rounding can hide it.
        if let Some(joint) = self.rest.iter().position(|joint| joint.scale.contains(&0.0)) {
            return Err(Error::ZeroScale { argument: "rest", joint });
        }
        let invert = |(joint, matrix)| {
            let inverse = math::inverse(math::affine(matrix));
            let inverse = inverse.ok_or(Error::ZeroScale { argument: "rest", joint })?;
            Ok(math::matrix(inverse.map(math::narrow)))
        };
        self.matrices_of((&self.rest).into()).iter().enumerate().map(invert).collect()
    }

    /// Each joint's transform in model space. `matrices` is filled too, since exact positions
    /// need them.
    ///
    /// Positions are exact under any scale, and a rotation is the product of those above it. A
    /// non-uniform scale above a turned joint can shear it, which no transform can hold: its scale
    /// is then how far the matrix stretches along each of the joint's own axes.
    pub fn model_transforms<'a>(
        &self,
        pose: impl Into<PoseRef<'a>>,
        matrices: &mut [Matrix],
        transforms: &mut [Transform],
    ) -> Result<(), Error> {
        let pose = pose.into();
        check_length("transforms", self.len(), transforms.len())?;
        self.model_matrices(pose, matrices)?;
        kernels::to_structs(Cpu::best(), pose.0, bytemuck::cast_slice_mut(transforms))?;
        for (joint, parent) in self.links() {
            let (above, own) = (transforms[parent], transforms[joint]);
            // Seen through a negative scale, a joint turns about a reflected axis.
            let flip = math::turn_of_signs(above.scale);
            let seen =
                math::product(flip, math::product(math::wide(own.rotation), math::conjugate(flip)));
            let rotation = math::product(math::wide(above.rotation), seen);
            let [x, y, z, translation] = matrices[joint].map(math::xyz);
            // Under a uniform scale the product is exact, where the matrix would add its rounding.
            let scale = if above.scale == [above.scale[0]; 3] {
                own.scale.map(|scale| scale * above.scale[0])
            } else {
                let (axes, columns) = (math::basis(rotation), [x, y, z].map(math::wide));
                math::narrow(core::array::from_fn(|axis| math::dot(axes[axis], columns[axis])))
            };
            transforms[joint] = Transform { translation, rotation: math::narrow(rotation), scale };
        }
        Ok(())
    }

    /// Each joint that has a parent, with that parent. Parents come before their children.
    pub(crate) fn links(&self) -> impl DoubleEndedIterator<Item = (usize, usize)> {
        self.links.iter().map(|&[joint, parent]| (joint.into(), parent.into()))
    }

    /// Each joint's matrix in model space, for a pose of the right size.
    pub(crate) fn matrices_of(&self, pose: PoseRef<'_>) -> Vec<Matrix> {
        let mut matrices = alloc::vec![Matrix::default(); self.len()];
        self.model_matrices(pose, &mut matrices).expect("both were sized to fit");
        matrices
    }

    /// How each joint stands in model space, at rest.
    pub(super) fn rest_bearings(&self) -> Vec<Bearing> {
        let as_root = |joint: Transform| Bearing {
            above: math::IDENTITY,
            size_above: 1.0,
            rotation: math::normalised(math::wide(joint.rotation)),
        };
        let mut bearings: Vec<_> = self.rest.iter().map(as_root).collect();
        for (joint, parent) in self.links() {
            let (scale, parent) = (PoseRef::from(&self.rest).at(parent).scale, bearings[parent]);
            let above = math::product(parent.rotation, math::turn_of_signs(scale));
            bearings[joint] = Bearing {
                above,
                size_above: parent.size_above * libm::cbrt(math::wide(scale).iter().product()),
                rotation: math::product(above, bearings[joint].rotation),
            };
        }
        bearings
    }
}

/// A joint in model space, leaving out its own scale and any stretch above it.
#[derive(Clone, Copy)]
pub(super) struct Bearing {
    /// The rotation of the space that its local transform is in.
    pub above: math::Quat,
    /// The scale of that space, negative if it is mirrored.
    pub size_above: f64,
    pub rotation: math::Quat,
}

/// Each joint's depth, from 1 at a root, in linear time and without recursion.
fn depths(parents: &[Option<usize>]) -> Result<Vec<u64>, Error> {
    const UNKNOWN: u64 = 0;
    const ON_PATH: u64 = u64::MAX;
    let count = parents.len();
    let mut depths = alloc::vec![UNKNOWN; count];
    let mut path = Vec::new();
    for start in 0..count {
        let mut next = Some(start);
        while let Some(joint) = next.filter(|&joint| depths[joint] == UNKNOWN) {
            depths[joint] = ON_PATH;
            path.push(joint);
            next = parents[joint];
            if let Some(parent) = next.filter(|&parent| parent >= count) {
                return Err(Error::ParentOutOfRange { joint, parent, count });
            }
        }
        let known = match next {
            Some(joint) if depths[joint] == ON_PATH => return Err(Error::ParentCycle { joint }),
            Some(joint) => depths[joint],
            None => 0,
        };
        for (depth, joint) in (known + 1..).zip(path.drain(..).rev()) {
            depths[joint] = depth;
        }
    }
    Ok(depths)
}
