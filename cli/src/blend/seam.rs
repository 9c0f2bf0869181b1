//! Closing a loop bends every frame, which shows if the clip's ends are far apart.

use blendlane::pose::Clip;
use glam::Quat;

use super::{cast::Cast, part::Part};
use crate::report::{self, printable};

const WIDE_DEGREES: f32 = 60.0;
/// Of the span of a curve's values.
const WIDE_SHARE: f32 = 0.5;

pub fn warn_if_wide(part: &Part, cast: &Cast) {
    if part.spec.weight != (0.0, 0.0)
        && let Some(gap) = wide_joint(part, cast).or_else(|| wide_curve(part, cast))
    {
        report::warn(format_args!(
            "{}: {gap} from where it starts, and looping spreads that over the clip; `frames=` \
             can choose a whole cycle, and `once` plays the clip as it is",
            part.spec
        ));
    }
}

fn wide_joint(part: &Part, cast: &Cast) -> Option<String> {
    let (first, last) = (part.clip.frame(0)?, part.clip.frame(part.clip.frame_count() - 1)?);
    let gaps = first.iter().zip(last.iter()).zip(&part.mask).map(|((first, last), weight)| {
        let [first, last] = [first, last].map(|joint| Quat::from_array(joint.rotation));
        weight * first.angle_between(last).to_degrees()
    });
    let (degrees, joint) = gaps.zip(cast.joints.names()).max_by(|a, b| a.0.total_cmp(&b.0))?;
    (degrees > WIDE_DEGREES).then(|| format!("{} ends {degrees:.0} degrees", printable(joint)))
}

fn wide_curve(part: &Part, cast: &Cast) -> Option<String> {
    let clip = &part.clip;
    let (first, last) = (clip.frame_curves(0)?, clip.frame_curves(clip.frame_count() - 1)?);
    let gaps = first.iter().zip(last).map(|(first, last)| (first - last).abs());
    let ((gap, _), &channel) = (gaps.zip(curve_spans(clip)).zip(&part.channels))
        .find(|&((gap, span), _)| gap > WIDE_SHARE * span)?;
    Some(format!("{} ends {gap}", printable(&cast.curves.names()[usize::from(channel)])))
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
