//! Values over time, with those that never change kept once.

use alloc::vec::Vec;

/// One value for each joint or curve in each frame. This form has no padding and no SIMD layout,
/// so it also suits a file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tracks<T> {
    /// Whether each track changes.
    pub moving: Vec<bool>,
    /// The value of each track that does not, in order.
    pub constants: Vec<T>,
    /// Frame after frame, the value of each track that does, in order.
    pub keys: Vec<T>,
}

impl<T: Copy> Tracks<T> {
    /// Collects `count` tracks of one or more `frames`, where `value` takes a frame and a track. A
    /// track is constant if all of its values are the `same` as its first.
    pub fn collect(
        count: usize,
        frames: usize,
        value: impl Fn(usize, usize) -> T,
        same: impl Fn(T, T) -> bool,
    ) -> Self {
        let moves = |track| {
            let first = value(0, track);
            (1..frames).any(|frame| !same(first, value(frame, track)))
        };
        let mut tracks =
            Self { moving: (0..count).map(moves).collect(), constants: [].into(), keys: [].into() };
        tracks.constants = tracks.numbers(false).map(|track| value(0, track)).collect();
        let moving: Vec<usize> = tracks.numbers(true).collect();
        tracks.keys.reserve_exact(frames * moving.len());
        for frame in 0..if moving.is_empty() { 0 } else { frames } {
            tracks.keys.extend(moving.iter().map(|&track| value(frame, track)));
        }
        tracks
    }

    /// The numbers of the tracks that move, or of those that do not.
    pub fn numbers(&self, moving: bool) -> impl Iterator<Item = usize> + use<'_, T> {
        (0..self.moving.len()).filter(move |&track| self.moving[track] == moving)
    }

    /// How many tracks move.
    pub fn moving_count(&self) -> usize {
        self.numbers(true).count()
    }

    /// Each frame's keys, or nothing if no track moves.
    pub fn frames(&self) -> impl Iterator<Item = &[T]> {
        self.keys.chunks_exact(self.moving_count().max(1))
    }
}
