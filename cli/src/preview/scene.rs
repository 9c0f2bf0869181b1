//! The figure as points and bones, and a camera that follows it.

use std::iter::successors;

use anyhow::Result;
use blendlane::pose::{Matrix, Pose};
use blendlane_import::ClipSet;
use glam::{Mat4, Vec2, Vec3};

use super::draw::{LEFT, MIDDLE, RIGHT, Rgb};

/// How far the camera is round from the side toward the front, and how far it looks down.
const AZIMUTH: f32 = 0.5;
const ELEVATION: f32 = 0.3;

/// Indices of points. A joint with no bone is one whose ends are the same.
pub struct Bone {
    pub from: usize,
    pub to: usize,
    pub ink: Rgb,
    /// Whether it stands for the head, and is drawn as a disc.
    pub head: bool,
}

pub struct Scene<'a> {
    set: &'a ClipSet,
    root: usize,
    pub bones: Vec<Bone>,
    /// In model space: the joints, then the tips of those that have one.
    pub frames: Vec<Vec<Vec3>>,
}

/// An orthographic view, the same for all frames but for where it is centred.
pub struct Camera {
    pub up: Vec3,
    pub floor: f32,
    /// The figure's largest extent on the screen, in its own units.
    pub size: f32,
    pub pixels_per_unit: f32,
    /// The point on the ground that each frame is centred on.
    pub centres: Vec<Vec3>,
    /// Where that point is on the screen.
    pub anchor: Vec2,
    right: Vec3,
    screen_up: Vec3,
}

impl<'a> Scene<'a> {
    pub fn new(set: &'a ClipSet, root: usize) -> Self {
        let parents = set.skeleton().parents();
        let mut inks = vec![MIDDLE; parents.len()];
        for &(left, right) in set.mirror_pairs() {
            (inks[left], inks[right]) = (LEFT, RIGHT);
        }
        // What the root hangs from stays behind at the origin, and is no part of the figure.
        // Nor is a root at the origin that holds a rig's controls, whose spokes would bury it.
        let is_hub = set.skeleton().rest().get(root).is_some_and(|own| own.translation == [0.0; 3])
            && parents.iter().filter(|&&parent| parent == Some(root)).count() > 4;
        let first = if is_hub { Some(root) } else { parents[root] };
        let hidden: Vec<_> = successors(first, |&joint| parents[joint]).collect();

        let (mut bones, mut tips) = (Vec::new(), parents.len()..);
        for (joint, parent) in parents.iter().enumerate() {
            if let (Some(parent), MIDDLE) = (*parent, inks[joint]) {
                inks[joint] = inks[parent];
            }
            let tip = set.tips()[joint].and_then(|_| tips.next());
            if !hidden.contains(&joint) {
                let from = parent.filter(|parent| !hidden.contains(parent)).unwrap_or(joint);
                // What joins a limb to the trunk is part of the trunk.
                let ink = if inks[from] == MIDDLE { MIDDLE } else { inks[joint] };
                bones.push(Bone { from, to: joint, ink, head: false });
                let head = set.skeleton().names()[joint].to_lowercase().ends_with("head");
                bones.extend(tip.map(|to| Bone { from: joint, to, ink: inks[joint], head }));
            }
        }
        Self { set, root, bones, frames: Vec::new() }
    }

    pub fn record(&mut self, pose: &Pose) -> Result<()> {
        let mut matrices = vec![Matrix::default(); pose.len()];
        self.set.skeleton().model_matrices(pose, &mut matrices)?;
        let matrices: Vec<_> = matrices.iter().map(Mat4::from_cols_array_2d).collect();
        let joints = matrices.iter().map(|matrix| matrix.w_axis.truncate());
        let tips = matrices.iter().zip(self.set.tips());
        let tips = tips.filter_map(|(matrix, tip)| Some(matrix.transform_point3((*tip)?.into())));
        self.frames.push(joints.chain(tips).collect());
        Ok(())
    }

    fn shown<'b>(&'b self, points: &'b [Vec3]) -> impl Iterator<Item = Vec3> + 'b {
        self.bones.iter().map(|bone| points[bone.to])
    }

    /// Across the hips and shoulders: the pairs that branch from one point, and so do not swing.
    fn leftward(&self, points: &[Vec3]) -> Vec3 {
        let parents = self.set.skeleton().parents();
        let across = self.set.mirror_pairs().iter().filter_map(|&(left, right)| {
            let apart = points[left] - points[right];
            let above = points[parents[left]?].distance(points[parents[right]?]);
            (above < 0.1 * apart.length()).then_some(apart)
        });
        across.sum()
    }

    /// A camera that keeps the figure inside `screen` pixels, facing right and a little toward us.
    pub fn camera(&self, screen: Vec2) -> Camera {
        let up = Vec3::AXES[self.set.up().index()];
        let apart: Vec3 = self.frames.iter().map(|points| self.leftward(points)).sum();
        let left =
            apart.reject_from(up).normalize_or(if up == Vec3::X { Vec3::Y } else { Vec3::X });
        let right = left.cross(up) * libm::cosf(AZIMUTH) + left * libm::sinf(AZIMUTH);
        let screen_up = up * libm::cosf(ELEVATION) - right.cross(up) * libm::sinf(ELEVATION);

        let lowest = |points| self.shown(points).map(|at| at.dot(up)).fold(f32::INFINITY, f32::min);
        let mut lows: Vec<_> = self.frames.iter().map(|points| lowest(points)).collect();
        lows.sort_by(f32::total_cmp);
        let floor = lows[lows.len() / 10];
        let centre = |points: &Vec<Vec3>| points[self.root].reject_from(up) + up * floor;
        let centres: Vec<_> = self.frames.iter().map(centre).collect();

        let (mut least, mut most) = (Vec2::ZERO, Vec2::ZERO);
        for (points, &centre) in self.frames.iter().zip(&centres) {
            for point in self.shown(points) {
                let seen = Vec2::new((point - centre).dot(right), -(point - centre).dot(screen_up));
                (least, most) = (least.min(seen), most.max(seen));
            }
        }
        let extent = most - least;
        let size = Some(extent.max_element()).filter(|size| size.is_normal()).unwrap_or(1.0);
        let room = screen * Vec2::new(0.88, 0.78);
        let pixels_per_unit = (room / extent.max(Vec2::splat(size / 2.0))).min_element();
        let anchor = screen * Vec2::new(0.5, 0.46) - least.midpoint(most) * pixels_per_unit;
        Camera { up, floor, size, pixels_per_unit, centres, anchor, right, screen_up }
    }
}

impl Camera {
    pub fn project(&self, frame: usize, point: Vec3) -> Vec2 {
        let offset = point - self.centres[frame];
        self.anchor
            + Vec2::new(offset.dot(self.right), -offset.dot(self.screen_up)) * self.pixels_per_unit
    }

    /// Greater for what is nearer the camera.
    pub fn nearness(&self, point: Vec3) -> f32 {
        point.dot(self.right.cross(self.screen_up))
    }
}
