//! A small cut scene: a camera moves in and shakes, a light's colour fades in, and a door appears.

use blendlane::blender::Fields;
use blendlane::{Blender, Discrete, Error, Mode, Weights};
use bytemuck::{Pod, Zeroable};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Camera {
    position: [f32; 3],
    pitch_yaw_roll: [f32; 3],
}

const WIDE: Camera = Camera { position: [0.0, 2.0, -10.0], pitch_yaw_roll: [0.0; 3] };
const CLOSE: Camera = Camera { position: [1.0, 1.5, -2.0], pitch_yaw_roll: [5.0, -20.0, 0.0] };
const AMBER: [f32; 3] = [1.0, 0.6, 0.2];
const IMPACT: u8 = 5;

fn main() -> Result<(), Error> {
    let mut numbers = Blender::<f32>::new();
    let camera = numbers.allocate_property(WIDE)?;
    let light = numbers.allocate_property([0.0f32; 3])?;
    let dolly = numbers.add_property_track(Mode::Absolute, camera, CLOSE, 0.0, Fields::ALL)?;
    let glow = numbers.add_property_track(Mode::Absolute, light, AMBER, 0.0, Fields::ALL)?;
    let mut shake = None;

    let mut flags = Blender::<Discrete>::new();
    let door = flags.allocate(false.into())?;

    let mut values = vec![0.0; numbers.channel_count()];
    let mut visible = vec![0; flags.channel_count()];
    for frame in 0..=12 {
        // Below a total weight of 1 the initial value fills in, so a weight alone is a fade.
        let ramp = |frames: f32| Weights::Uniform((f32::from(frame) / frames).min(1.0));
        numbers.set_track_weights(dolly, ramp(10.0))?;
        numbers.set_track_weights(glow, ramp(4.0))?;

        let (still, x_and_y) = (Camera::zeroed(), Fields::range(0..2));
        if frame == IMPACT {
            shake =
                Some(numbers.add_property_track(Mode::Additive, camera, still, 0.2, x_and_y)?);
            flags.add(Mode::Override, door, true.into(), 1.0)?;
        }
        if let Some(track) = shake.take_if(|_| frame == IMPACT + 4) {
            numbers.remove_track(track)?;
        }
        if let Some(track) = shake {
            let (x, y) = (f32::from(frame) * 2.4).sin_cos();
            numbers.set_property_track(track, Camera { position: [x, y, 0.0], ..still })?;
        }

        numbers.evaluate(&mut values)?;
        if flags.has_work() {
            flags.evaluate(&mut visible)?;
        }
        let Camera { position, pitch_yaw_roll } = numbers.read_property(camera, &values)?;
        println!(
            "{frame:2}  camera {position:6.2?} {pitch_yaw_roll:5.1?}  light {:.2?}  door {}",
            numbers.read_property(light, &values)?,
            if visible[door.index()] == 1 { "shown" } else { "hidden" },
        );
    }
    Ok(())
}
