//! The races on poses.

mod blends;
mod frames;
mod scene;

use std::hint::black_box;

use blendlane::Backend;
use blendlane::pose::Transform;

use self::scene::Style;
use crate::report::{Entry, Report};

pub fn race_all(report: &mut Report, backend: Backend) {
    for joints in [31, 67, 256] {
        for (style, name) in
            [(Style::Plain, "plain"), (Style::Masked, "masked"), (Style::Additive, "additive")]
        {
            for layers in [2, 4, 8] {
                let aims = |candidate| match candidate {
                    _ if joints == 31 => None,
                    Backend::Avx512 => Some(if style == Style::Plain { 3.5 } else { 3.0 }),
                    Backend::Avx2 => Some(1.7),
                    Backend::Portable => Some(0.85),
                    _ => None,
                };
                blends::race(
                    report,
                    &format!("poses: {joints} joints, {layers} layers, {name}"),
                    [joints, layers, 1],
                    style,
                    aims,
                );
            }
        }
        blends::through_structs(report, joints, backend);
        frames::model_matrices(report, joints, backend);
        frames::whole_frame(report, joints, backend);
    }
    let aims = |candidate| (candidate == Backend::best()).then_some(1.3);
    blends::race(
        report,
        "poses: 67 joints, 4 layers, a crowd of 1000",
        [67, 4, 1_000],
        Style::Plain,
        aims,
    );
}

/// Floats to compare, with each rotation's sign fixed.
fn comparable(transforms: impl IntoIterator<Item = Transform>) -> Vec<f32> {
    let fixed = |joint: Transform| Transform {
        rotation: joint.rotation.map(|part| part * joint.rotation[3].signum()),
        ..joint
    };
    transforms.into_iter().flat_map(|joint| bytemuck::cast::<_, [f32; 10]>(fixed(joint))).collect()
}

/// Makes entries, checking that each gives the first one's answer.
#[derive(Default)]
struct Referee {
    answer: Option<Vec<f32>>,
}

impl Referee {
    fn enter<'a, S: 'a>(
        &mut self,
        name: &str,
        mut state: S,
        mut step: impl FnMut(&mut S, usize) + 'a,
        result: impl Fn(&S) -> Vec<f32>,
    ) -> Entry<'a> {
        step(&mut state, 1);
        let result = result(&state);
        let answer = self.answer.get_or_insert_with(|| result.clone());
        assert_eq!(answer.len(), result.len(), "{name} gives another number of floats");
        for (at, (got, wanted)) in result.iter().zip(answer).enumerate() {
            assert!(
                (got - *wanted).abs() <= 1e-4 * wanted.abs().max(1.0),
                "{name} gives {got} for float {at}, not {wanted}"
            );
        }
        Entry::new(name, Box::new(move |frame| step(black_box(&mut state), frame)))
    }
}
