//! A frame's public calls raise no invalid, divide-by-zero or overflow flag on ordinary inputs, so a
//! program can trap those. The compiler may move a division past its guard, so run it with
//! `--release` too.
#![cfg(target_arch = "x86_64")]

mod channels;
mod characters;
mod poses;

use core::arch::asm;
use core::hint::black_box;
use std::collections::BTreeSet;

use blendlane::Backend;
use blendlane::pose::Transform;
use fastrand::Rng;

/// Their bits in the MXCSR register.
const FLAGS: [(u32, &str); 3] = [(1, "invalid"), (4, "divide-by-zero"), (8, "overflow")];

/// The flags raised since the last call.
fn take_flags() -> u32 {
    let mut status = 0u32;
    // SAFETY: `status` is four writable bytes. Only the sticky flags change, and no control bit.
    unsafe {
        asm!("stmxcsr [{}]", in(reg) &raw mut status);
        asm!("ldmxcsr [{}]", in(reg) &(status & !0x3f));
    }
    status
}

/// Ordinary inputs for one back end, and the flags that calls have raised on them.
struct Watch {
    backend: Backend,
    rng: Rng,
    raised: BTreeSet<String>,
}

impl Watch {
    #[track_caller]
    fn call<T>(&mut self, call: impl FnOnce() -> Result<T, blendlane::Error>) -> T {
        take_flags();
        let result = black_box(black_box(call)());
        let (status, place) = (take_flags(), core::panic::Location::caller());
        for (_, flag) in FLAGS.iter().filter(|(bit, _)| status & bit != 0) {
            self.raised.insert(format!("{place}: {flag} on {}", self.backend));
        }
        result.unwrap()
    }

    /// Often a round number, so that values coincide and cancel.
    fn float(&mut self) -> f32 {
        let any = self.rng.f32() * 4.0 - 2.0;
        self.pick([0.0, 1.0, -1.0, any, any])
    }

    fn weight(&mut self) -> f32 {
        let any = self.rng.f32();
        self.pick([0.0, 0.0, 1.0, 0.5, -1.0, 1.5, any, any])
    }

    fn rotation(&mut self) -> [f32; 4] {
        let parts = [(); 4].map(|()| self.float());
        let length = parts.iter().map(|part| part * part).sum::<f32>().sqrt();
        if length > 0.0 { parts.map(|part| part / length) } else { [0.0, 0.0, 0.0, 1.0] }
    }

    fn transform(&mut self) -> Transform {
        let (translation, rotation) = ([(); 3].map(|()| self.float()), self.rotation());
        Transform { translation, rotation, scale: [1.0 + self.float() / 8.0; 3] }
    }

    fn pick<T, const N: usize>(&mut self, choices: [T; N]) -> T {
        self.rng.choice(choices).unwrap()
    }

    fn many<T>(&mut self, count: usize, item: impl Fn(&mut Self) -> T) -> Vec<T> {
        (0..count).map(|_| item(self)).collect()
    }
}

fn raised_by(rounds: usize, round: impl Fn(&mut Watch)) -> BTreeSet<String> {
    let on = |backend| {
        let mut watch = Watch { backend, rng: Rng::with_seed(1), raised: BTreeSet::new() };
        (0..rounds).for_each(|_| round(&mut watch));
        watch.raised
    };
    Backend::available().flat_map(on).collect()
}

fn raises_nothing(rounds: usize, round: impl Fn(&mut Watch)) {
    let raised = raised_by(rounds, round);
    assert!(raised.is_empty(), "{raised:#?}");
}

#[test]
fn each_flag_is_seen() {
    for (over, under, flag) in [(0.0, 0.0, 0), (1.0, 0.0, 1), (f32::MAX, 0.5, 2)] {
        let raised =
            raised_by(1, |watch| _ = watch.call(|| Ok(black_box(over) / black_box(under))));
        assert_eq!(raised.len(), Backend::available().count());
        assert!(raised.iter().all(|line| line.contains(FLAGS[flag].1)));
    }
}
