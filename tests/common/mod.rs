//! What the channel, blender and pose tests share.
#![allow(dead_code, unused_macros)] // Each test binary uses a part.

pub mod allocations;
#[macro_use]
pub mod kinds;
pub mod quat;
pub mod rule;

use std::fmt::Debug;

use blendlane::Error;
use proptest::strategy::Strategy;
use proptest::test_runner::{Config, RngSeed, TestRunner};

/// Runs `test` on the same `cases` values every time, and shrinks one that fails.
#[track_caller]
pub fn check<S: Strategy>(cases: u32, strategy: S, test: impl Fn(S::Value)) {
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(&strategy, |value| {
        test(value);
        Ok(())
    });
    if let Err(failure) = outcome {
        panic!("{failure}");
    }
}

#[track_caller]
pub fn assert_refused<T: Debug>(result: Result<T, Error>, expected: Error, message: &str) {
    let error = result.expect_err(message);
    // As text, so that a NaN equals itself.
    assert_eq!(format!("{error:?}"), format!("{expected:?}"));
    assert_eq!(error.to_string(), message);
}

#[track_caller]
pub fn assert_wrong_length<T: Debug>(
    result: Result<T, Error>,
    argument: &'static str,
    expected: usize,
    actual: usize,
) {
    let message = format!("`{argument}` has length {actual}, but must have length {expected}");
    assert_refused(result, Error::LengthMismatch { argument, expected, actual }, &message);
}

/// A copy that starts `offset` elements into its allocation, and ends where the allocation does.
pub struct Shifted<T> {
    storage: Box<[T]>,
    offset: usize,
}

impl<T: bytemuck::Pod> Shifted<T> {
    pub fn new(values: &[T], offset: usize) -> Self {
        Self { storage: [&vec![T::zeroed(); offset], values].concat().into(), offset }
    }
}

impl<T> std::ops::Deref for Shifted<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.storage[self.offset..]
    }
}

impl<T> std::ops::DerefMut for Shifted<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.storage[self.offset..]
    }
}
