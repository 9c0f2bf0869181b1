//! Seeded skeletons, poses and layers.

use blendlane::Mode;
use blendlane::pose::Transform;
use fastrand::Rng;
use glam::Vec4;

/// Limbs of three to six joints, each growing from the newest or an earlier part of the tree, in
/// depth-first order.
pub fn parents(joints: usize) -> Vec<Option<usize>> {
    let mut rng = Rng::with_seed(3);
    let (mut parents, mut path) = (vec![None], vec![0]);
    while parents.len() < joints {
        path.truncate(rng.usize(1..=path.len()));
        for _ in 0..rng.usize(3..=6).min(joints - parents.len()) {
            parents.push(path.last().copied());
            path.push(parents.len() - 1);
        }
    }
    parents
}

/// Rotations have either sign, and stay well short of half a turn apart.
pub fn pose(joints: usize, rng: &mut Rng) -> Vec<Transform> {
    let joint = |_| {
        let sign = if rng.bool() { 1.0 } else { -1.0 };
        let mut near =
            |centre: f32, spread: f32| [(); 3].map(|()| centre + spread * (2.0 * rng.f32() - 1.0));
        let [x, y, z] = near(0.0, 0.5);
        Transform {
            translation: near(0.0, 1.0),
            rotation: (Vec4::new(x, y, z, 1.0).normalize() * sign).into(),
            scale: near(1.0, 0.1),
        }
    };
    (0..joints).map(joint).collect()
}

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Plain,
    /// Every layer but the first has a graded mask, with a quarter of its joints at zero.
    Masked,
    /// The later half of the layers are additive.
    Additive,
}

pub struct Source {
    pub mode: Mode,
    pub pose: Vec<Transform>,
    pub weight: f32,
    pub mask: Option<Vec<f32>>,
}

/// One character's layers. The absolute weights add up to a little over 1.
pub fn sources(joints: usize, layers: usize, style: Style, rng: &mut Rng) -> Vec<Source> {
    let absolute = if style == Style::Additive { layers / 2 } else { layers };
    let source = |layer: usize| Source {
        mode: if layer < absolute { Mode::Absolute } else { Mode::Additive },
        pose: pose(joints, rng),
        weight: if layer < absolute {
            (1.0 + 0.5 * rng.f32()) / absolute as f32
        } else {
            0.1 + 0.8 * rng.f32()
        },
        mask: (style == Style::Masked && layer > 0)
            .then(|| (0..joints).map(|_| if rng.u8(..4) == 0 { 0.0 } else { rng.f32() }).collect()),
    };
    (0..layers).map(source).collect()
}
