//! The blend rule for one channel, in `f64`, as `docs/blend-rule.md` states it.

use std::f64::consts::{PI, TAU};

use blendlane::Mode;

use super::quat::{self, Quat};

/// A mode, a value and a weight.
pub type Term<V> = (Mode, V, f32);

/// The inputs of one mode that are not ignored, in order, with their weights.
pub fn live<V: Copy>(terms: &[Term<V>], mode: Mode) -> impl Iterator<Item = (V, f64)> {
    terms
        .iter()
        .filter(move |term| term.0 == mode)
        .filter(move |term| term.2 > 0.0 || (mode == Mode::Additive && term.2 < 0.0))
        .map(|&(_, value, weight)| (value, weight.into()))
}

/// What is averaged: absolute inputs, relative ones, then `initial` with any weight that is lacking.
fn averaged<V: Copy>(
    initial: V,
    terms: &[Term<V>],
    threshold: f64,
    mut on_initial: impl FnMut(V) -> V,
) -> Vec<(V, f64)> {
    let mut all: Vec<_> = live(terms, Mode::Absolute).collect();
    all.extend(live(terms, Mode::Relative).map(|(value, weight)| (on_initial(value), weight)));
    let total: f64 = all.iter().map(|term| term.1).sum();
    if total < threshold {
        all.push((initial, threshold - total));
    }
    all
}

/// The rule for one float. `near(value, target)` is what a value stands for beside another.
fn scalar(
    initial: f64,
    terms: &[Term<f64>],
    threshold: f64,
    mut near: impl FnMut(f64, f64) -> f64,
    add: impl Fn(f64, f64, f64) -> f64,
) -> f64 {
    let (mut sum, mut total) = (0.0, 0.0);
    for (value, weight) in averaged(initial, terms, threshold, |value| add(initial, value, 1.0)) {
        sum += weight * if total == 0.0 { value } else { near(value, sum / total) };
        total += weight;
    }
    let faded = live(terms, Mode::Override).fold(sum / total, |x, (value, weight)| {
        if weight >= 1.0 { value } else { (1.0 - weight) * x + weight * near(value, x) }
    });
    live(terms, Mode::Additive).fold(faded, |x, (value, weight)| add(x, value, weight))
}

pub fn number(initial: f64, terms: &[Term<f64>], threshold: f64) -> f64 {
    scalar(initial, terms, threshold, |value, _| value, |x, value, weight| x + weight * value)
}

pub fn scale(initial: f64, terms: &[Term<f64>], threshold: f64) -> f64 {
    let add = |x: f64, value: f64, weight: f64| {
        let factor = 1.0 + weight.abs() * (value - 1.0);
        if weight < 0.0 { x / factor } else { x * factor }
    };
    scalar(initial, terms, threshold, |value, _| value, add)
}

/// `None` where rounding could decide which way round is shorter.
pub fn angle(initial: f64, terms: &[Term<f64>], threshold: f64) -> Option<f64> {
    let mut doubtful = false;
    let near = |value: f64, target: f64| {
        let apart = (value - target + PI).rem_euclid(TAU) - PI;
        doubtful |= PI - apart.abs() < 1e-4;
        target + apart
    };
    let x = scalar(initial, terms, threshold, near, |x, value, weight| x + weight * value);
    (!doubtful).then_some(x)
}

/// Chooses signs, and notes when rounding could have chosen otherwise.
#[derive(Default)]
struct Sides {
    doubtful: bool,
}

impl Sides {
    fn beside(&mut self, q: Quat, guide: Quat) -> Quat {
        let alignment = quat::dot(q, guide);
        self.doubtful |= alignment.abs() < 1e-4 * quat::length(q) * quat::length(guide);
        q.map(|part| if alignment < 0.0 { -part } else { part })
    }

    /// `sum`, of total weight `weight`, at unit length. What is left after cancelling is noise.
    fn unit(&mut self, sum: Quat, weight: f64) -> Option<Quat> {
        self.doubtful |= quat::length(sum) != 0.0 && quat::length(sum) < 0.02 * weight;
        quat::unit(sum)
    }

    fn add(&mut self, x: Quat, q: Quat, weight: f64) -> Quat {
        let q = self.beside(if weight < 0.0 { quat::conjugate(q) } else { q }, quat::IDENTITY);
        let share = quat::mix(1.0 - weight.abs(), quat::IDENTITY, weight.abs(), q);
        self.unit(share, weight.abs()).map_or(x, |share| quat::product(x, share))
    }
}

/// `None` where rounding could decide a sign. Signs come from the running result, or `from_rest`.
pub fn rotation(
    initial: Quat,
    terms: &[Term<Quat>],
    threshold: f64,
    from_rest: bool,
) -> Option<Quat> {
    let mut sides = Sides::default();
    let (mut sum, mut total) = ([0.0; 4], 0.0);
    for (q, weight) in averaged(initial, terms, threshold, |q| sides.add(initial, q, 1.0)) {
        sum = quat::mix(1.0, sum, weight, sides.beside(q, if from_rest { initial } else { sum }));
        total += weight;
    }
    let mut x = sides.unit(sum, total).unwrap_or(initial);
    for (q, weight) in live(terms, Mode::Override) {
        let guide = if from_rest { initial } else { x };
        let mixed = if weight >= 1.0 {
            q
        } else {
            quat::mix(1.0 - weight, sides.beside(x, guide), weight, sides.beside(q, guide))
        };
        x = sides.unit(mixed, 1.0).unwrap_or(x);
    }
    for (q, weight) in live(terms, Mode::Additive) {
        x = sides.add(x, q, weight);
    }
    (!sides.doubtful).then_some(x)
}

pub fn discrete(initial: u32, terms: &[Term<u32>], threshold: f64) -> u32 {
    let total: f64 = live(terms, Mode::Absolute).map(|term| term.1).sum();
    let heaviest = live(terms, Mode::Absolute).fold((initial, threshold - total), |best, next| {
        if next.1 >= best.1 { next } else { best }
    });
    live(terms, Mode::Override).filter(|term| term.1 >= 0.5).last().unwrap_or(heaviest).0
}
