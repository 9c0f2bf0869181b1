//! Checking that the contenders in a race on poses give the same answer.

use std::hint::black_box;

use blendlane::pose::Transform;

use crate::report::Entry;

/// Floats to compare, with each rotation's sign fixed.
pub fn comparable(transforms: impl IntoIterator<Item = Transform>) -> Vec<f32> {
    let fixed = |joint: Transform| Transform {
        rotation: joint.rotation.map(|part| part * joint.rotation[3].signum()),
        ..joint
    };
    transforms.into_iter().flat_map(|joint| bytemuck::cast::<_, [f32; 10]>(fixed(joint))).collect()
}

/// Makes entries, checking that each gives the first one's answer.
pub struct Referee {
    answer: Option<Vec<f32>>,
    tolerance: f32,
}

impl Default for Referee {
    /// Allows for rounding alone.
    fn default() -> Self {
        Self::within(1e-4)
    }
}

impl Referee {
    pub fn within(tolerance: f32) -> Self {
        Self { answer: None, tolerance }
    }

    pub fn enter<'a, S: 'a>(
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
                (got - *wanted).abs() <= self.tolerance * wanted.abs().max(1.0),
                "{name} gives {got} for float {at}, not {wanted}"
            );
        }
        Entry::new(name, Box::new(move |frame| step(black_box(&mut state), frame)))
    }
}
