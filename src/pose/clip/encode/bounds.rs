//! How far each joint may stray, and where that is measured. All of it follows from the size of the
//! joint's figure, so no unit is assumed.

use alloc::vec;
use alloc::vec::Vec;

use super::columns::{Column, Columns, JointColumns, squared_move};
use crate::pose::{Pose, PoseRef, Skeleton, math};

/// The default bound, as a share of a figure's size. A person is about 2.1 m from toe to fingertip.
pub(crate) const DEFAULT_SHARE: f32 = 1e-4;
/// How far from a joint its skin is taken to be, as a share of that size.
const SKIN: f32 = 1.0 / 70.0;
/// What is bounded by its own range errs by no more than this share, whatever the tolerance.
const LARGEST_SHARE: f32 = 0.002;

#[derive(Clone, Copy)]
pub(super) struct JointBound {
    /// In model space, the farthest that its points may stray, and how far they are from it.
    pub error: f32,
    pub reach: f32,
    /// The most that the clip scales the space that it is in, and its own space.
    pub scale_above: f32,
    pub scale: f32,
    /// The first of those, at rest.
    pub rest_scale_above: f32,
}

pub(super) struct Bounds<'a> {
    pub skeleton: &'a Skeleton,
    pub joints: Vec<JointBound>,
    /// The bound of a curve or a scale, as a share of its own size.
    pub share: f32,
    /// If the clip holds differences, the pose on top of which they are measured.
    pub base: Option<&'a Pose>,
}

impl<'a> Bounds<'a> {
    /// `tolerance` is the bound of the largest figure. Smaller ones get less.
    pub fn new(
        clip: &Columns,
        skeleton: &'a Skeleton,
        reference: Option<&'a Pose>,
        tolerance: Option<f32>,
    ) -> Self {
        let ((rest_scales, mut lengths), count) = (rest_measures(skeleton), skeleton.len());
        let first_length =
            |joint: usize| length(clip.joints[joint].translation.each_ref().map(|axis| axis.at(0)));
        let rest_length =
            |joint: usize| length(PoseRef::from(skeleton.rest()).at(joint).translation);
        // A clip of differences need not say so. But a pose keeps its bones' lengths, and a difference
        // has none.
        let bones =
            || skeleton.links().map(|(joint, _)| joint).filter(|&joint| rest_length(joint) > 0.0);
        let collapsed = bones().filter(|&joint| first_length(joint) < rest_length(joint) / 4.0);
        let base = reference.or((2 * collapsed.count() > bones().count()).then(|| skeleton.rest()));

        let scales = down_the_tree(skeleton, |joint| {
            let own = largest(clip.joints[joint].scale.each_ref().map(Column::magnitude));
            own * base.map_or(1.0, |base| largest_scale(base, joint))
        });
        let above = |scales: &[f32], joint: usize| {
            skeleton.parents()[joint].map_or(1.0, |parent| scales[parent])
        };

        let (has_rest, mut is_tip) = (bones().count() > 0, vec![true; count]);
        let mut roots: Vec<usize> = (0..count).collect();
        for (joint, parent) in skeleton.links() {
            if !has_rest {
                lengths[joint] = first_length(joint) * scales[parent];
            }
            (roots[joint], is_tip[parent]) = (roots[parent], false);
        }
        let figures = figure_sizes(skeleton, &lengths);
        let largest_figure = Some(largest(figures.iter().copied())).filter(|&size| size > 0.0);
        let size_of =
            |root: usize| match (figures[root], travel_size(&clip.joints[root], clip.frames)) {
                (figure, _) if figure > 0.0 => figure,
                (_, Some(travel)) => travel.min(largest_figure.unwrap_or(travel)),
                (_, None) => largest_figure.unwrap_or(1.0),
            };
        let sizes: Vec<f32> = (0..count)
            .map(|joint| if roots[joint] == joint { size_of(joint) } else { 0.0 })
            .collect();
        let largest_size = if count > 0 { largest(sizes.iter().copied()) } else { 1.0 };
        let tolerance =
            tolerance.map_or(DEFAULT_SHARE * largest_size, |given| given.min(largest_size));
        let share = (tolerance / largest_size).min(LARGEST_SHARE);

        let bound = |joint: usize| {
            let (size, scale_above) = (sizes[roots[joint]], above(&scales, joint));
            let error = tolerance * (size / largest_size);
            let travel = largest(clip.joints[joint].translation.each_ref().map(Column::range));
            let reach = if figures[roots[joint]] == 0.0
                || is_tip[joint] && travel * scale_above > SKIN * size
            {
                // A prop or a camera. Nothing says how far it reaches, so its angle is bounded.
                error / (2.0 * share)
            } else if is_tip[joint] {
                // Its own bone is taken to be as long as the one that leads to it.
                lengths[joint].min(size / 2.0).max(SKIN * size)
            } else {
                SKIN * size
            };
            let (scale, rest_scale_above) = (scales[joint], above(&rest_scales, joint));
            JointBound { error, reach, scale_above, scale, rest_scale_above }
        };
        Self { skeleton, joints: (0..count).map(bound).collect(), share, base }
    }
}

fn length(vector: [f32; 3]) -> f32 {
    math::length(math::wide(vector)) as f32
}

pub(super) fn largest(sizes: impl IntoIterator<Item = f32>) -> f32 {
    sizes.into_iter().fold(0.0, f32::max)
}

/// For each joint, the product of its own and its ancestors' factors.
fn down_the_tree(skeleton: &Skeleton, factor: impl Fn(usize) -> f32) -> Vec<f32> {
    let mut products: Vec<f32> = (0..skeleton.len()).map(factor).collect();
    skeleton.links().for_each(|(joint, parent)| products[joint] *= products[parent]);
    products
}

fn largest_scale(pose: &Pose, joint: usize) -> f32 {
    largest(PoseRef::from(pose).at(joint).scale.map(f32::abs))
}

/// Each joint's scale in model space at rest, and the length there of the bone that leads to it.
fn rest_measures(skeleton: &Skeleton) -> (Vec<f32>, Vec<f32>) {
    let scales = down_the_tree(skeleton, |joint| largest_scale(skeleton.rest(), joint));
    let bones = skeleton.rest().iter().zip(skeleton.parents());
    let lengths =
        bones.map(|(own, up)| up.map_or(0.0, |up| length(own.translation) * scales[up])).collect();
    (scales, lengths)
}

/// The size of the largest figure at rest, or 1 if there are no bones.
pub(crate) fn rest_size(skeleton: &Skeleton) -> f32 {
    let size = largest(figure_sizes(skeleton, &rest_measures(skeleton).1));
    if size > 0.0 { size } else { 1.0 }
}

/// For each joint, the longest path along the bones below it, from one tip to another.
fn figure_sizes(skeleton: &Skeleton, lengths: &[f32]) -> Vec<f32> {
    // A link far longer than most is no bone. It only places a figure in its scene.
    let longest = 8.0 * quantile(lengths.iter().copied(), 3, 4).unwrap_or(0.0);
    let [mut depths, mut sizes] = [(); 2].map(|()| vec![0.0f32; lengths.len()]);
    for (joint, parent) in skeleton.links().rev() {
        let depth = depths[joint] + lengths[joint].min(longest);
        sizes[parent] = largest([sizes[parent], sizes[joint], depths[parent] + depth]);
        depths[parent] = depths[parent].max(depth);
    }
    sizes
}

/// The size of a joint with no bones: how far it goes in a few frames, or in all if that is less.
fn travel_size(joint: &JointColumns, frames: usize) -> Option<f32> {
    let moving = joint.translation.iter().filter(|axis| axis.moves());
    let range = moving.map(Column::range).reduce(f32::max)?;
    let moves = (0..frames - 1).map(|frame| squared_move(&joint.translation, frame));
    let usual = quantile(moves, 1, 2)?;
    Some(range.min(8.0 * libm::sqrtf(usual)))
}

/// The value that is `part / whole` of the way through the positive `values`, in order.
fn quantile(values: impl Iterator<Item = f32>, part: usize, whole: usize) -> Option<f32> {
    let bits = math::sorted(values.filter(|&value| value > 0.0).map(|own| own.to_bits().into()));
    Some(f32::from_bits(bits[bits.len().checked_sub(1)? * part / whole] as u32))
}
