//! Paints one frame of a scene.

use glam::{Vec2, Vec3};
use tiny_skia::{Color, LineCap, Paint, PathBuilder, Pixmap, Stroke, Transform};

use super::scene::{Bone, Camera, Scene};

pub type Rgb = [u8; 3];

pub const PAPER: Rgb = [250, 250, 247];
const GRID: Rgb = [196, 200, 204];
const SHADOW: Rgb = [216, 218, 220];
pub const MIDDLE: Rgb = [52, 58, 70];
/// Blue and orange stay apart in every common kind of colour blindness.
pub const LEFT: Rgb = [24, 112, 200];
pub const RIGHT: Rgb = [235, 120, 20];
pub const INKS: [Rgb; 5] = [GRID, SHADOW, MIDDLE, LEFT, RIGHT];

pub fn frame(scene: &Scene, camera: &Camera, index: usize, canvas: &mut Pixmap) {
    canvas.fill(Color::from_rgba8(PAPER[0], PAPER[1], PAPER[2], 255));
    let points = &scene.frames[index];
    let mut line = |ends: [Vec3; 2], ink, width| {
        stroke(canvas, ends.map(|end| camera.project(index, end)), ink, width)
    };
    for ends in grid(camera, camera.centres[index]) {
        line(ends, GRID, 1.0);
    }
    let ends = |bone: &Bone| [points[bone.from], points[bone.to]];
    for bone in &scene.bones {
        let on_floor = |end: Vec3| end.reject_from(camera.up) + camera.up * camera.floor;
        line(ends(bone).map(on_floor), SHADOW, 5.0);
    }

    let nearness = |bone: &Bone| camera.nearness(points[bone.from] + points[bone.to]);
    let mut bones: Vec<_> = scene.bones.iter().collect();
    bones.sort_by(|a, b| nearness(a).total_cmp(&nearness(b)));
    for bone @ &Bone { ink, .. } in bones {
        // Short bones are thin, or fingers would run together.
        let pixels = points[bone.from].distance(points[bone.to]) * camera.pixels_per_unit;
        let width = if bone.from == bone.to { 5.0 } else { (pixels / 3.0).clamp(1.5, 4.5) };
        if bone.head {
            let across = 0.1 * camera.size * camera.pixels_per_unit;
            let middle = points[bone.from].midpoint(points[bone.to]);
            line([points[bone.from], middle], ink, width);
            line([middle; 2], ink, across);
        } else {
            line(ends(bone), ink, width);
            line([points[bone.to]; 2], ink, 1.6 * width);
        }
    }
}

/// Lines fixed to the ground, cut to a disc about `centre`, so that they slide as the figure goes.
fn grid(camera: &Camera, centre: Vec3) -> impl Iterator<Item = [Vec3; 2]> {
    const LINES_EACH_WAY: i8 = 3;
    let radius = 0.6 * camera.size;
    let spacing = radius / (f32::from(LINES_EACH_WAY) - 0.5);
    let (first, second) = camera.up.any_orthonormal_pair();
    [(first, second), (second, first)].into_iter().flat_map(move |(across, along)| {
        (-LINES_EACH_WAY..=LINES_EACH_WAY).filter_map(move |line| {
            let offset = f32::from(line) * spacing - centre.dot(across).rem_euclid(spacing);
            let half =
                (offset.abs() < radius).then(|| (radius * radius - offset * offset).sqrt())?;
            Some([-half, half].map(|reach| centre + across * offset + along * reach))
        })
    })
}

fn stroke(canvas: &mut Pixmap, [from, to]: [Vec2; 2], [red, green, blue]: Rgb, width: f32) {
    let mut path = PathBuilder::new();
    path.move_to(from.x, from.y);
    path.line_to(to.x, to.y);
    let mut paint = Paint::default();
    paint.set_color_rgba8(red, green, blue, 255);
    if let Some(path) = path.finish() {
        let stroke = Stroke { width, line_cap: LineCap::Round, ..Stroke::default() };
        canvas.stroke_path(&path, &paint, &stroke, Transform::identity(), None);
    }
}
