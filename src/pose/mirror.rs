//! Swapping left and right.
//!
//! A joint takes its partner's change from rest, reflected in model space. With `R` a rest rotation
//! in model space, `M` the reflection, `j` a joint, `p` its partner and `↑` a parent, the rotations
//! above the joint cancel, which leaves constants on either side of the local rotation `L`:
//!
//! ```text
//! L'(j) = [R(↑j)⁻¹ · M(R(↑p))] · M(L(p)) · [M(R(p))⁻¹ · R(j)]
//! ```

use alloc::vec::Vec;
use core::array::from_fn;

use blendlane_kernels::{Cpu, pose as kernels};

use super::math::{self, Quat};
use super::{Axis, Pose, PoseMut, PoseRef, Skeleton, Transform};
use crate::Error;
use crate::error::{check_index, check_length};

/// Mirrors poses of one skeleton. Each joint takes its partner's change from the rest pose,
/// reflected in model space, so bone roll does not matter and mirroring twice gives the pose back.
/// The rest pose should be symmetric, even if by a negative scale.
///
/// ```
/// use blendlane::pose::{Axis, Mirror, Pose, Skeleton, Transform};
///
/// let at = |x, y| Transform { translation: [x, y, 0.0], ..Transform::IDENTITY };
/// let rest = [at(0.0, 0.0), at(1.0, 0.0), at(-1.0, 0.0)];
/// let skeleton = Skeleton::new(["hips", "left", "right"], &[None, Some(0), Some(0)], &rest)?;
/// let mirror = Mirror::new(&skeleton, &[(1, 2)], Axis::X)?;
///
/// let left_raised = Pose::from_transforms(&[at(0.0, 0.0), at(1.0, 0.5), at(-1.0, 0.0)]);
/// let mut out = Pose::new(3);
/// mirror.apply(&left_raised, &mut out)?;
/// assert_eq!(out.get(2), Some(at(-1.0, 0.5)));
/// # Ok::<(), blendlane::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Mirror {
    sources: Vec<Source>,
    /// The partner's rest translation and scale, and the rotation that goes after `M(L)`.
    from: Pose,
    /// The joint's own rest translation and scale, and the rotation that goes before `M(L)`.
    to: Pose,
    across: Axis,
}

/// Where a joint takes its change from.
#[derive(Clone, Copy, Debug)]
struct Source {
    partner: u16,
    /// The partner's axis that matches each of its own.
    axes: [u8; 3],
    /// A unit of the partner's translation in its own units. The scales above them may differ.
    units: f32,
}

impl Mirror {
    /// `pairs` lists the joints that swap; any other joint is its own partner. `across` is the
    /// model axis that runs from side to side in the rest pose.
    ///
    /// # Errors
    /// A joint that is out of range, or in two different pairs.
    pub fn new(skeleton: &Skeleton, pairs: &[(usize, usize)], across: Axis) -> Result<Self, Error> {
        let mut partners = alloc::vec![None; skeleton.len()];
        for (joint, partner) in
            pairs.iter().flat_map(|&(left, right)| [(left, right), (right, left)])
        {
            check_index("pairs", joint, skeleton.len())?;
            if *partners[joint].get_or_insert(partner) != partner {
                return Err(Error::PairedTwice { joint });
            }
        }
        let bearings = skeleton.rest_bearings();
        let reflected =
            |q: Quat| from_fn(|i| if i == 3 || i == across.index() { q[i] } else { -q[i] });
        let rest = PoseRef::from(skeleton.rest());
        // A rest scale of zero has no ratio to keep, so such a scale passes through as it is.
        let divisible = |scale: [f32; 3]| scale.map(|scale| if scale == 0.0 { 1.0 } else { scale });

        let (mut sources, mut from, mut to) = (Vec::new(), Vec::new(), Vec::new());
        for (joint, partner) in partners.iter().enumerate() {
            let partner = partner.unwrap_or(joint);
            let (here, there) = (bearings[joint], bearings[partner]);
            let before = math::product(math::conjugate(here.above), reflected(there.above));
            let after = math::product(math::conjugate(reflected(there.rotation)), here.rotation);
            let units = Some((there.size_above / here.size_above) as f32)
                .filter(|units| units.is_normal())
                .unwrap_or(1.0);
            let axes = match sources.get(partner) {
                Some(&Source { axes, .. }) => inverse(axes),
                None => nearest_axes(after, joint == partner),
            };
            sources.push(Source { partner: partner as u16, axes, units });
            let (own, theirs) = (rest.at(joint), rest.at(partner));
            let scale = divisible(axes.map(|axis| theirs.scale[usize::from(axis)]));
            let translation = math::scaled(theirs.translation, units);
            from.push(Transform { translation, rotation: math::narrow(after), scale });
            let scale = divisible(own.scale);
            to.push(Transform { rotation: math::narrow(before), scale, ..own });
        }
        let [from, to] = [from, to].map(|joints| Pose::from_transforms(&joints));
        Ok(Self { sources, from, to, across })
    }

    /// Writes the mirror image of `pose`.
    ///
    /// # Errors
    /// A pose whose size is not the skeleton's.
    pub fn apply<'a>(
        &self,
        pose: impl Into<PoseRef<'a>>,
        out: impl Into<PoseMut<'a>>,
    ) -> Result<(), Error> {
        let (pose, mut out) = (pose.into(), out.into());
        check_length("pose", self.sources.len(), pose.len())?;
        check_length("out", self.sources.len(), out.len())?;
        for (joint, &Source { partner, axes, units }) in self.sources.iter().enumerate() {
            let theirs = pose.at(partner.into());
            let translation = theirs.translation.map(|part| units * part);
            let scale = axes.map(|axis| theirs.scale[usize::from(axis)]);
            out.put(joint, Transform { translation, scale, ..theirs });
        }
        let (from, to) = (PoseRef::from(&self.from), PoseRef::from(&self.to));
        kernels::mirror(Cpu::best(), from.0, to.0, self.across.index(), out.0)
    }
}

/// The order of axes nearest to where `rotation` takes them. A joint that is its own partner
/// needs an order that undoes itself.
fn nearest_axes(rotation: Quat, undoes_itself: bool) -> [u8; 3] {
    const ORDERS: [[u8; 3]; 6] = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [2, 1, 0], [1, 2, 0], [2, 0, 1]];
    let basis = math::basis(rotation);
    let fit = |order: [u8; 3]| {
        (0..3).map(|axis| basis[axis][usize::from(order[axis])].abs()).sum::<f64>()
    };
    let allowed = ORDERS.into_iter().filter(|&order| !undoes_itself || inverse(order) == order);
    allowed.fold(ORDERS[0], |best, order| if fit(order) > fit(best) { order } else { best })
}

fn inverse(order: [u8; 3]) -> [u8; 3] {
    let mut inverse = [0; 3];
    (0..3).for_each(|axis| inverse[usize::from(order[usize::from(axis)])] = axis);
    inverse
}
