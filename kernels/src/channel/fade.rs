//! Fading a blender's level as a whole: its results override what lay below it.

use bytemuck::bytes_of;

use crate::dispatch::Cpu;
use crate::rule::{Known, Rule, Vector, fixed};
use crate::simd::{Isa, Kernel, Lanes, Value};

/// Replaces each of `results` with `below` overridden by it at `weight`. A result that is the same
/// as what lay below keeps its bits. Panics unless the slices have one length.
pub(super) fn fade<R: Rule>(cpu: Cpu, below: &[R::Value], results: &mut [R::Value], weight: f32) {
    assert!(below.len() == results.len());
    cpu.run(Fade::<R> { below, results, weight });
}

struct Fade<'a, R: Rule> {
    below: &'a [R::Value],
    results: &'a mut [R::Value],
    weight: f32,
}

impl<R: Rule> Kernel for Fade<'_, R> {
    #[inline(always)]
    fn run<I: Isa>(self) {
        let width = Vector::<R, I>::WIDTH;
        for (below, results) in self.below.chunks(width).zip(self.results.chunks_mut(width)) {
            let (count, mut changed) = (below.len().min(results.len()), 0);
            for lane in 0..count {
                changed |= u32::from(bytes_of(&below[lane]) != bytes_of(&results[lane])) << lane;
            }
            let weight =
                Vector::<R, I>::splat(self.weight.into()).keep(Vector::<R, I>::mask(changed));
            // SAFETY: both chunks have `count` values, which is at most the width.
            unsafe {
                let below = R::Value::read::<I>(below.as_ptr(), count);
                let result = R::Value::read::<I>(results.as_ptr(), count);
                let state = R::settle::<I>(Known::default(), R::start::<I>(), below, Lanes::one());
                let state = R::fold::<I, true>(fixed!(Override), state, result, weight, below);
                let faded = R::finish::<I>(R::apply_overrides::<I>(state));
                R::Value::write::<I>(faded, results.as_mut_ptr(), count);
            }
        }
    }
}
