//! Solving for a transform, whose translation, rotation and scale blend independently.

use super::stack::{Stack, Term};
use super::{number, rotation};
use crate::blender::Parts;
use crate::pose::Transform;
use crate::{Error, Mode};

/// How far rounding may take a result from its target, as a share of their size.
const TOLERANCE: f64 = 1e-5;

pub fn solve(stack: &Stack<Transform>, target: Transform) -> Result<Transform, Error> {
    let Term { mut value, parts, .. } = stack.unknown();
    let mut has_share = false;
    // The inputs of a part that must be solved. Others may hide just that part, as a shot that drives
    // only a position does, and that is no obstacle if they already give its target.
    let mut driving = |part, floats: fn(&Transform) -> &[f32]| {
        if !parts.contains(part) {
            return Ok(None);
        }
        let (stack, target) = (stack.driving(part), floats(&target));
        match stack.check::<f32>(target) {
            Ok(()) => {
                has_share = true;
                Ok(Some(stack))
            }
            Err(Error::NoShare)
                if is_at(part, floats(&stack.result(stack.unknown().value)), target) =>
            {
                Ok(None)
            }
            Err(error) => Err(error),
        }
    };
    let unreachable = |part| Error::Unreachable { part: Some(part) };
    if let Some(stack) = driving(Parts::TRANSLATION, |it| &it.translation)? {
        for axis in 0..3 {
            let along = stack.map::<f32>(|transform| transform.translation[axis]);
            value.translation[axis] = number::solve(&along, target.translation[axis])
                .ok_or(unreachable("translation"))?;
        }
    }
    if let Some(stack) = driving(Parts::SCALE, |it| &it.scale)? {
        for axis in 0..3 {
            value.scale[axis] =
                scale(&stack, axis, target.scale[axis].into()).ok_or(unreachable("scale"))?;
        }
    }
    if let Some(stack) = driving(Parts::ROTATION, |it| &it.rotation)? {
        let rotations = stack.map(|transform| transform.rotation);
        value.rotation =
            rotation::solve(&rotations, target.rotation).ok_or(unreachable("rotation"))?;
    }
    if has_share { Ok(value) } else { Err(Error::NoShare) }
}

/// Whether the floats of a `part` are at `target` but for rounding. A rotation may be at `−target`.
fn is_at(part: Parts, result: &[f32], target: &[f32]) -> bool {
    let size = f64::from(target.iter().fold(1.0, |size, float| float.abs().max(size)));
    let is_near = |sign: f32| {
        result.iter().zip(target).all(|(a, b)| f64::from(a - sign * b).abs() <= TOLERANCE * size)
    };
    is_near(1.0) || part == Parts::ROTATION && is_near(-1.0)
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
    let tolerance = TOLERANCE * target.abs().max(at_one.abs());
    let reached = tolerance.is_finite() && (target - result(x)).abs() <= tolerance;
    Some(value_of(x)).filter(|value| reached && value.is_finite())
}
