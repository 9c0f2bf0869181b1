//! Whether a clip is a cycle. Closing a loop bends every frame, which shows if its ends are far apart.

use blendlane::pose::{Clip, PoseRef, Skeleton};
use glam::DVec4;

use super::{request::Looping, source::Source, travel::Carrier};
use crate::anatomy::geometry::{self, frames};
use crate::error::Result;
use crate::warning::{WarningKind, Warnings};

/// A joint's move as a share of the figure's size, and the change in its axes, which is about 30°.
const WIDE_MOVE: f32 = 0.15;
const WIDE_TURN: f32 = 0.5;
/// The share of all its motion that a cycle's ends may differ by. A nod or a fade ends farther off,
/// however slight it is.
const WIDE_SHARE: f32 = 0.5;
/// A gap that is under this share of a wide one is rounding.
const UNSEEN: f32 = 0.01;
/// The share of a gap that one more step may leave unexplained. An unrelated step leaves over 1.
const UNEXPLAINED: f64 = 0.6;
/// Quaternions that are nearer than this differ only by rounding.
const SAME_ROTATION: f64 = 1e-4;

/// Whether to close the clip into a loop. Says so if its seam is wide.
pub fn may_close(
    source: &Source,
    clip: &Clip,
    carrier: Option<Carrier>,
    warnings: &mut Warnings,
) -> Result<bool> {
    let (skeleton, looping) = (&source.figure.skeleton, source.request.looping());
    let mut ends = Clip::new(clip.joint_count(), 0, 1.0)?;
    for pose in [0, clip.frame_count() - 1].into_iter().filter_map(|frame| clip.frame(frame)) {
        ends.push_frame(&pose.iter().collect::<Vec<_>>(), &[])?;
    }
    ends.set_mask(clip.mask())?;
    ends.set_wrap(clip.wrap());
    carrier.map(|carrier| carrier.extract(&mut ends, &mut Warnings::default())).transpose()?;
    // Helpers above the joint that carries the clip are left behind, which closing makes up for.
    let helpers = carrier.iter().flat_map(|it| geometry::ancestors(skeleton, it.joint));
    let helpers: Vec<_> = helpers.collect();
    let joint = wide_joint(skeleton, clip, &ends, &helpers).map(|joint| &skeleton.names()[joint]);
    let Some(name) = joint.or_else(|| wide_curve(clip)) else { return Ok(true) };
    let (gap, advice) = ("ends far from where it starts", "`frames=` can choose a whole cycle");
    if looping == Looping::Always {
        let bent = format!("{name} {gap}, and looping spreads that over the clip; {advice}");
        warnings.push(WarningKind::Seam, bent);
    } else {
        warnings.found(format!("{name} {gap}, so it plays once; {advice}, and `loop` forces one"));
    }
    Ok(looping == Looping::Always)
}

/// Whether one more frame would carry the joints' rotations from the last frame to the first.
/// Animators often leave the repeated frame out. Spreading that step over the cycle would move the
/// end of a long chain by several times the gap.
pub fn stops_a_frame_short(clip: &Clip) -> bool {
    let count = clip.frame_count();
    if count < 4 {
        return false;
    }
    let (mut gaps, mut misses) = (0f64, 0f64);
    for joint in 0..clip.joint_count() {
        let [before, last, first, after] = [count - 2, count - 1, 0, 1].map(|frame| {
            let transform = clip.frame(frame).and_then(|pose| pose.get(joint));
            DVec4::from(geometry::rotation(transform.unwrap_or_default()))
        });
        let from_first = |other: DVec4| other * other.dot(first).signum() - first;
        let gap = -from_first(last);
        let step = (from_first(last) - from_first(before) + from_first(after)) / 2.0;
        gaps += gap.length_squared();
        misses += gap.distance_squared(step);
    }
    gaps.sqrt() > SAME_ROTATION && misses.sqrt() < UNEXPLAINED * gaps.sqrt()
}

/// `ends` are the clip's first and last frames, in place.
fn wide_joint(skeleton: &Skeleton, clip: &Clip, ends: &Clip, helpers: &[usize]) -> Option<usize> {
    let size = Some(geometry::size(skeleton)).filter(|&size| size > 0.0).unwrap_or(1.0);
    let matrices = |pose: PoseRef| geometry::model_matrices(skeleton, pose);
    // The widest gap from the first frame, where 1 is wide, and its joint.
    let widest = |clip: &Clip| {
        let first = matrices(clip.frame(0)?);
        let gaps = frames(clip).flat_map(|pose| first.iter().zip(matrices(pose)).enumerate());
        let gaps = gaps.filter(|(joint, _)| !helpers.contains(joint)).map(|(joint, (from, to))| {
            let turn = |axis| {
                let [from, to] = [from, &to].map(|joint| joint.matrix3.col(axis));
                from.distance(to) / from.length().max(to.length()) / WIDE_TURN
            };
            let moved = from.translation.distance(to.translation) / (WIDE_MOVE * size);
            ((0..3).map(turn).fold(moved, f32::max), joint)
        });
        gaps.reduce(|a, b| if b.0 > a.0 { b } else { a })
    };
    let (gap, joint) = widest(ends).filter(|&(gap, _)| gap > UNSEEN)?;
    (gap > 1.0 || gap > WIDE_SHARE * widest(clip)?.0).then_some(joint)
}

fn wide_curve(clip: &Clip) -> Option<&String> {
    let (first, last) = (clip.frame_curves(0)?, clip.frame_curves(clip.frame_count() - 1)?);
    let mut reaches = vec![0f32; first.len()];
    for values in (0..).map_while(|frame| clip.frame_curves(frame)) {
        for ((reach, value), first) in reaches.iter_mut().zip(values).zip(first) {
            *reach = reach.max((value - first).abs());
        }
    }
    let is_wide = |&curve: &usize| {
        (last[curve] - first[curve]).abs() > (WIDE_SHARE * reaches[curve]).max(UNSEEN)
    };
    (0..first.len()).find(is_wide).map(|curve| &clip.curve_names()[curve])
}
