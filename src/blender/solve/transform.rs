//! Solving for a transform, whose translation, rotation and scale blend independently.

use super::stack::{Stack, Term};
use super::{number, rotation};
use crate::Mode;
use crate::blender::Parts;
use crate::error::Error;
use crate::pose::Transform;

pub fn solve(stack: &Stack<Transform>, target: Transform) -> Result<Transform, Error> {
    let Term { mut value, parts, .. } = stack.unknown();
    let driving = |part, target: &[f32]| {
        let stack = parts.contains(part).then(|| stack.driving(part));
        stack.map(|stack| stack.check::<f32>(target).map(|()| stack)).transpose()
    };
    let unreachable = |part| Error::Unreachable { part: Some(part) };
    if let Some(stack) = driving(Parts::TRANSLATION, &target.translation)? {
        for axis in 0..3 {
            let along = stack.map::<f32>(|transform| transform.translation[axis]);
            value.translation[axis] = number::solve(&along, target.translation[axis])
                .ok_or(unreachable("translation"))?;
        }
    }
    if let Some(stack) = driving(Parts::SCALE, &target.scale)? {
        for axis in 0..3 {
            value.scale[axis] =
                scale(&stack, axis, target.scale[axis].into()).ok_or(unreachable("scale"))?;
        }
    }
    if let Some(stack) = driving(Parts::ROTATION, &target.rotation)? {
        let rotations = stack.map(|transform| transform.rotation);
        value.rotation =
            rotation::solve(&rotations, target.rotation).ok_or(unreachable("rotation"))?;
    }
    Ok(value)
}

/// The result is a straight line in the unknown's scale. An additive input of negative weight
/// divides instead, and then the result is a straight line in the factor that this amounts to.
fn scale(stack: &Stack<Transform>, axis: usize, target: f64) -> Option<f32> {
    let unknown = stack.unknown();
    let divides = unknown.mode == Mode::Additive && unknown.weight < 0.0;
    let value_of = |x: f64| {
        (if divides { 1.0 + (1.0 - 1.0 / x) / f64::from(unknown.weight) } else { x }) as f32
    };
    let result = |x: f64| {
        let value = Transform { scale: [value_of(x); 3], ..Transform::IDENTITY };
        f64::from(stack.result(value).scale[axis])
    };
    let (at_one, mut x) = (result(1.0), 1.0);
    let slope = result(2.0) - at_one;
    // The slope has the blend's rounding in it, which the later steps remove.
    for _ in 0..4 {
        let miss = target - result(x);
        x += if miss == 0.0 { 0.0 } else { miss / slope };
    }
    let tolerance = 1e-5 * target.abs().max(at_one.abs());
    let reached = tolerance.is_finite() && (target - result(x)).abs() <= tolerance;
    Some(value_of(x)).filter(|value| reached && value.is_finite())
}
