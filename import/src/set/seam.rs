//! Closing a loop bends every frame, which shows if the clip's ends are far apart.

use blendlane::pose::{Clip, Transform};
use glam::{Quat, Vec3};

use super::figure::Figure;
use crate::anatomy::geometry;
use crate::warning::{Warnings, tell};

const WIDE_DEGREES: f32 = 60.0;
/// Of the span of a curve's values.
const WIDE_CURVE_SHARE: f32 = 0.5;
/// Of a joint's scale, and for its position of the figure's size.
const WIDE_JOINT_SHARE: f32 = 0.25;

pub fn warn_if_wide(clip: &Clip, figure: &Figure, warnings: &mut Warnings) {
    if let Some(gap) = wide_joint(clip, figure).or_else(|| wide_curve(clip)) {
        tell!(
            warnings,
            Seam,
            "{gap} from where it starts, and looping spreads that over the clip; `frames=` can \
             choose a whole cycle, and `once` plays the clip as it is"
        );
    }
}

fn wide_joint(clip: &Clip, figure: &Figure) -> Option<String> {
    let (first, last) = (clip.frame(0)?, clip.frame(clip.frame_count() - 1)?);
    let widest = |gap: &dyn Fn(Transform, Transform) -> f32, limit: f32| {
        let gaps = first
            .iter()
            .zip(last.iter())
            .zip(clip.mask())
            .map(|((a, b), weight)| weight * gap(a, b));
        gaps.zip(figure.joints.names())
            .filter(|&(gap, _)| gap > limit)
            .max_by(|a, b| a.0.total_cmp(&b.0))
    };
    let degrees = |a: Transform, b: Transform| {
        Quat::from_array(a.rotation).angle_between(Quat::from_array(b.rotation)).to_degrees()
    };
    if let Some((degrees, joint)) = widest(&degrees, WIDE_DEGREES) {
        return Some(format!("{joint} ends {degrees:.0} degrees"));
    }
    let stretch = |a: Transform, b: Transform| {
        let [a, b] = [a.scale, b.scale].map(Vec3::from);
        (a - b).abs().max_element() / a.abs().max(b.abs()).max_element()
    };
    if let Some((share, joint)) = widest(&stretch, WIDE_JOINT_SHARE) {
        return Some(format!("the scale of {joint} ends {:.0}%", 100.0 * share));
    }
    // With no hierarchy, the root's travel is still in the positions.
    let distance =
        |a: Transform, b: Transform| Vec3::from(a.translation).distance(b.translation.into());
    let limit = (WIDE_JOINT_SHARE * local_size(figure)).max(1e-3);
    let (distance, joint) = widest(&distance, limit).filter(|_| figure.has_hierarchy)?;
    Some(format!("{joint} ends {distance} units"))
}

/// The figure's size in the units of its joints, which a scale above them can make large.
fn local_size(figure: &Figure) -> f32 {
    let bones = figure.skeleton.rest().iter().map(|joint| Vec3::from(joint.translation).length());
    bones.fold(geometry::size(&figure.skeleton), f32::max)
}

fn wide_curve(clip: &Clip) -> Option<String> {
    let (first, last) = (clip.frame_curves(0)?, clip.frame_curves(clip.frame_count() - 1)?);
    let gaps = first.iter().zip(last).map(|(first, last)| (first - last).abs());
    let ((gap, _), name) = (gaps.zip(curve_spans(clip)).zip(clip.curve_names()))
        .find(|&((gap, span), _)| gap > WIDE_CURVE_SHARE * span)?;
    Some(format!("{name} ends {gap}"))
}

fn curve_spans(clip: &Clip) -> impl Iterator<Item = f32> {
    let mut bounds = vec![(f32::INFINITY, f32::NEG_INFINITY); clip.curve_count()];
    for values in (0..).map_while(|frame| clip.frame_curves(frame)) {
        for ((low, high), &value) in bounds.iter_mut().zip(values) {
            (*low, *high) = (low.min(value), high.max(value));
        }
    }
    bounds.into_iter().map(|(low, high)| high - low)
}
