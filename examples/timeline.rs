//! A small cut scene: a shot eases in over its sequence, then a key is set on a layer and undone.

use blendlane::blender::Parts;
use blendlane::ease::{Ease, Section};
use blendlane::pose::Transform;
use blendlane::{Blender, Error, Mode};

/// A camera at `position`, turned about the vertical.
fn camera_at(position: [f32; 3], yaw_degrees: f32) -> Transform {
    let (sin, cos) = (yaw_degrees.to_radians() / 2.0).sin_cos();
    Transform { translation: position, rotation: [0.0, sin, 0.0, cos], ..Transform::IDENTITY }
}

/// Evaluates, prints and returns the scene's only channel.
fn show(label: &str, scene: &mut Blender<Transform>) -> Result<Transform, Error> {
    let mut out = [Transform::IDENTITY];
    scene.evaluate(&mut out)?;
    let [camera] = out;
    let yaw = 2.0 * camera.rotation[1].atan2(camera.rotation[3]).to_degrees();
    println!("{label:10} position {:6.2?}  yaw {yaw:5.1}°", camera.translation);
    Ok(camera)
}

fn main() -> Result<(), Error> {
    let mut scene = Blender::<Transform>::new();
    let camera = scene.allocate(Transform::IDENTITY)?;

    // The sequence moves the camera sideways throughout.
    let dolly = scene.add(Mode::Absolute, camera, Transform::IDENTITY, 1.0)?;

    // The shot is on a higher level, so it hides the sequence as the level's weight rises to 1.
    let close_up = scene.add(Mode::Absolute, camera, camera_at([1.0, 1.5, -2.0], -20.0), 1.0)?;
    let layer = scene.add(Mode::Additive, camera, Transform::IDENTITY, 1.0)?;
    scene.set_parts(layer, Parts::ROTATION)?;
    scene.set_level(close_up, 100)?;
    scene.set_level(layer, 100)?;
    let shot = Section::new(2.0, 8.0)?.with_fade_in(6.0, Ease::SineInOut)?.with_hold();

    for frame in 0..=8u8 {
        scene.set_value(dolly, camera_at([0.5 * f32::from(frame), 2.0, -10.0], 0.0))?;
        scene.set_level_weight(100, shot.weight(frame.into()))?;
        show(&format!("frame {frame}"), &mut scene)?;
    }

    // The user turns the camera to 15°. The key goes on the layer, which must add 35°.
    let undo = scene.clone();
    let before = show("before", &mut scene)?;
    let key = scene.solve(layer, camera_at(before.translation, 15.0))?;
    scene.set_value(layer, key)?;
    show("keyed", &mut scene)?;

    scene.clone_from(&undo);
    assert_eq!(show("undone", &mut scene)?, before);
    assert_eq!(scene.value(layer)?, Transform::IDENTITY, "handles outlive an undo");
    Ok(())
}
