//! Which axis points up.

use blendlane::pose::{Axis, Pose, Skeleton};
use glam::Vec3;

use super::{geometry, sides};

/// Y or Z: the way from the feet to the body. With no feet it is the way that the figure is
/// longest, unless it travels that way. `poses` are spread over a clip, and there is at least one.
pub fn guess(skeleton: &Skeleton, poses: &[Pose]) -> Axis {
    let feet = sides::named_feet(skeleton.names(), &sides::pair(skeleton.names()));
    let (mut tall, mut middles) = (Vec3::ZERO, Vec::new());
    for pose in poses {
        let points = geometry::positions(skeleton, pose);
        let middle = points.iter().sum::<Vec3>() / points.len() as f32;
        middles.push(middle);
        tall += if feet.is_empty() {
            points.iter().map(|&point| (point - middle).abs()).sum::<Vec3>()
        } else {
            feet.iter().map(|&(left, right)| middle - points[left].midpoint(points[right])).sum()
        };
    }
    let travel = (middles[middles.len() - 1] - middles[0]).abs();
    let travels_along_z =
        feet.is_empty() && travel.z > travel.y.max(0.5 * geometry::size(skeleton));
    // Y is far more common, so Z must win clearly.
    if tall.z > 1.5 * tall.y.abs() && !travels_along_z { Axis::Z } else { Axis::Y }
}
