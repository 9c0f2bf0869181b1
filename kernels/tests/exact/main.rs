//! Every kernel on every back end against the scalar one, with buffers of exactly the right size,
//! so that AddressSanitizer sees any access past their ends.

mod channels;
mod poses;

use blendlane_kernels::{Backend, Cpu};
use fastrand::Rng;

fn cpus() -> impl Iterator<Item = Cpu> {
    Backend::available().flat_map(Cpu::new)
}

fn scalar() -> Cpu {
    Cpu::new(Backend::Scalar).unwrap()
}

fn float(rng: &mut Rng) -> f32 {
    rng.f32() * 4.0 - 2.0
}

/// Mostly ordinary, sometimes one that a mask must drop or cap.
fn weight(rng: &mut Rng) -> f32 {
    [0.0, -0.5, 1.0, 1.5, f32::NAN].get(rng.usize(..20)).copied().unwrap_or_else(|| rng.f32())
}

/// A box has no spare capacity.
fn exactly<T>(count: usize, mut item: impl FnMut() -> T) -> Box<[T]> {
    (0..count).map(|_| item()).collect()
}

#[test]
fn the_best_back_end_has_vectors() {
    assert_ne!(Cpu::best().backend(), Backend::Scalar);
    assert_eq!(cpus().last(), Some(Cpu::best()));
}
