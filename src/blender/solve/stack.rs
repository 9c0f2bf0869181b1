//! One channel's inputs, of which one is unknown. The solvers learn about the blend by running it,
//! so they cannot drift from the rule.

use alloc::vec::Vec;
use core::cell::RefCell;
use core::ops::Range;

use bytemuck::bytes_of;

use super::number::Number;
use crate::blender::Parts;
use crate::error::check_finite;
use crate::{Accumulator, Error, Kind, Mode, Weights};

/// A power of two, so that it scales a float exactly, and large, so that an `i32` keeps its digits.
const PROBE: f64 = (1 << 30) as f64;
/// A crossfade's weights are meant to sum to 1, but as `f32` they may fall short by a few roundings.
/// A level that lets through less than this hides what lies below it.
const LEAST_PASSED: f64 = 1e-6;

#[derive(Clone, Copy, Debug)]
pub struct Term<V> {
    pub level: i32,
    pub level_weight: f32,
    pub mode: Mode,
    pub value: V,
    pub weight: f32,
    pub parts: Parts,
    pub is_unknown: bool,
}

#[derive(Debug)]
pub struct Stack<K: Kind> {
    pub initial: K::Value,
    /// By level. Those of one mode are in the order of adding.
    pub terms: Vec<Term<K::Value>>,
    accumulator: RefCell<Accumulator<K>>,
}

impl<K: Kind> Stack<K> {
    pub fn new(threshold: f32, initial: K::Value, terms: Vec<Term<K::Value>>) -> Self {
        let mut accumulator = Accumulator::new(1).expect("one channel is within the limit");
        accumulator.set_threshold(threshold).expect("the blender accepted this threshold");
        Self { initial, terms, accumulator: RefCell::new(accumulator) }
    }

    /// The same inputs as another kind, such as one part of a transform.
    pub fn map<P: Kind>(&self, map: impl Fn(K::Value) -> P::Value) -> Stack<P> {
        let term = |term: &Term<_>| {
            let Term { level, level_weight, mode, value, weight, parts, is_unknown } = *term;
            Term { level, level_weight, mode, value: map(value), weight, parts, is_unknown }
        };
        let threshold = self.accumulator.borrow().threshold();
        Stack::new(threshold, map(self.initial), self.terms.iter().map(term).collect())
    }

    /// The inputs that drive `part` of a transform.
    pub fn driving(&self, part: Parts) -> Self {
        let mut stack = self.map::<K>(|value| value);
        stack.terms.retain(|term| term.parts.contains(part));
        stack
    }

    pub fn unknown(&self) -> Term<K::Value> {
        *self.terms.iter().find(|term| term.is_unknown).expect("an input feeds its own channel")
    }

    /// The result of `terms`, which are whole levels, if the unknown holds `value`.
    pub fn blend(&self, terms: &[Term<K::Value>], initial: K::Value, value: K::Value) -> K::Value {
        let mut accumulator = self.accumulator.borrow_mut();
        let mut pass = |inputs: &mut dyn Iterator<Item = (Mode, K::Value, f32)>, initial| {
            for (mode, value, weight) in inputs {
                let added = accumulator.add(mode, &[0], &[value], Weights::Uniform(weight));
                added.expect("the blender accepted this input");
            }
            let mut result = [initial];
            accumulator.combine_in_place(&mut result).expect("there is one channel");
            result[0]
        };
        terms.chunk_by(|a, b| a.level == b.level).fold(initial, |below, level| {
            let input = |term: &Term<_>| {
                (term.mode, if term.is_unknown { value } else { term.value }, term.weight)
            };
            let (result, weight) =
                (pass(&mut level.iter().map(input), below), level[0].level_weight);
            if weight >= 1.0 || bytes_of(&result) == bytes_of(&below) {
                return result;
            }
            pass(&mut core::iter::once((Mode::Override, result, weight)), below)
        })
    }

    /// The channel's result, if the unknown holds `value`.
    pub fn result(&self, value: K::Value) -> K::Value {
        self.blend(&self.terms, self.initial, value)
    }

    /// Where the unknown's level lies in the terms.
    pub fn own_level(&self) -> Range<usize> {
        let level = self.unknown().level;
        self.terms.partition_point(|term| term.level < level)
            ..self.terms.partition_point(|term| term.level <= level)
    }

    /// How much of the unknown reaches its own level's result, were the values plain numbers.
    pub fn own_share(&self) -> f64 {
        let zeros = self.map::<f64>(|_| 0.0);
        zeros.blend(&zeros.terms[self.own_level()], 0.0, 1.0)
    }

    /// Each level above the unknown's, and the share that it lets through of what lies below. That
    /// is what its weights leave over, so it depends on the precision `P` in which they are summed.
    pub fn levels_above<P: Number>(&self) -> Vec<(Range<usize>, f64)> {
        let [zero, probe] = [0.0, PROBE].map(|x| P::narrow(x).expect("every number holds these"));
        let (zeros, mut end) = (self.map::<P>(|_| zero), self.own_level().end);
        let levels = zeros.terms[end..].chunk_by(|a, b| a.level == b.level).map(|level| {
            end += level.len();
            let passed = P::widen(zeros.blend(level, probe, zero)) / PROBE;
            (end - level.len()..end, if passed.abs() < LEAST_PASSED { 0.0 } else { passed })
        });
        levels.collect()
    }

    /// How much of the unknown reaches the channel's result, were the values numbers of kind `P`.
    pub fn share<P: Number>(&self) -> f64 {
        self.levels_above::<P>().iter().fold(self.own_share(), |share, (_, passed)| share * passed)
    }

    /// Refuses a target that is not finite, and an unknown that cannot change the result.
    pub fn check<P: Number>(&self, target: &[impl Copy + Into<f64>]) -> Result<(), Error> {
        target.iter().try_for_each(|&part| check_finite("target", part.into()))?;
        if self.share::<P>() == 0.0 { Err(Error::NoShare) } else { Ok(()) }
    }
}
