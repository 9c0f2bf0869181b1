//! Prints the checksum of one seeded workload for each back end of this CPU. `.ci/targets` runs it
//! on several platforms, and every line must agree.

mod animator;
mod channels;
mod driving;
mod ik;
mod import;
mod pack;
mod poses;

use blendlane::pose::{Pose, Skeleton, Transform};
use blendlane::{Backend, Error};
use bytemuck::Pod;
use fastrand::Rng;

const JOINTS: usize = 67;

/// The workload's random numbers, and the hash of its results so far.
struct Work {
    backend: Backend,
    rng: Rng,
    hash: u64,
}

impl Work {
    /// Drawn as a `u32`, since a `usize` has another width on wasm.
    fn below(&mut self, end: usize) -> usize {
        self.rng.u32(..end as u32) as usize
    }

    fn float(&mut self) -> f32 {
        self.rng.f32() * 4.0 - 2.0
    }

    fn weight(&mut self) -> f32 {
        let unusual = [0.0, -0.5, 1.0, 1.5, f32::NAN];
        unusual.get(self.below(20)).copied().unwrap_or_else(|| self.rng.f32())
    }

    fn floats<const N: usize>(&mut self) -> [f32; N] {
        [(); N].map(|()| self.float())
    }

    fn rotation(&mut self) -> [f32; 4] {
        unit(self.floats())
    }

    fn transform(&mut self) -> Transform {
        let scale = self.floats().map(|part| 1.0 + part / 8.0);
        Transform { translation: self.floats(), rotation: self.rotation(), scale }
    }

    fn unscaled(&mut self) -> Transform {
        Transform { scale: [1.0; 3], ..self.transform() }
    }

    fn pose(&mut self) -> Pose {
        Pose::from_transforms(&self.many(JOINTS, Self::transform))
    }

    fn skeleton(&mut self, rest: fn(&mut Self) -> Transform) -> Result<Skeleton, Error> {
        let parents = Vec::from_iter((0..JOINTS).map(|at| (at > 0).then(|| self.below(at))));
        Skeleton::new((0..JOINTS).map(|at| at.to_string()), &parents, &self.many(JOINTS, rest))
    }

    fn many<T>(&mut self, count: usize, item: impl Fn(&mut Self) -> T) -> Vec<T> {
        (0..count).map(|_| item(self)).collect()
    }

    /// FNV-1a.
    fn record<T: Pod>(&mut self, results: &[T]) {
        for &byte in bytemuck::cast_slice::<T, u8>(results) {
            self.hash = (self.hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        }
    }
}

fn unit(parts: [f32; 4]) -> [f32; 4] {
    let length = libm::sqrtf(parts.iter().map(|part| part * part).sum());
    parts.map(|part| part / length)
}

fn main() -> Result<(), Box<dyn core::error::Error>> {
    let (mut report, imported) = (String::new(), import::packs()?);
    for backend in Backend::available() {
        let mut work = Work { backend, rng: Rng::with_seed(1), hash: 0xcbf2_9ce4_8422_2325 };
        work.record(&imported);
        channels::run(&mut work)?;
        poses::run(&mut work)?;
        animator::run(&mut work)?;
        pack::run(&mut work)?;
        driving::blend_spaces(&mut work)?;
        driving::group(&mut work)?;
        ik::run(&mut work)?;
        let default = if backend == Backend::best() { " (default)" } else { "" };
        report += &format!("checksum {:016x} on {backend}{default}\n", work.hash);
    }
    // Bare wasm has nowhere to print, so its runner finds the report in memory.
    print!("{}", report.leak());
    Ok(())
}
