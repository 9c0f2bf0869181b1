//! A column for a setting that most inputs leave alone, such as their level.

use alloc::vec::Vec;
use core::ops::Range;

/// It ends after the last place that was set, so a blender that never sets any pays nothing.
#[derive(Debug, Default)]
pub struct Setting<T>(Vec<T>);

impl<T: Copy + Default + PartialEq> Setting<T> {
    pub fn is_in_use(&self) -> bool {
        !self.0.is_empty()
    }

    #[inline]
    pub fn get(&self, place: usize) -> T {
        self.0.get(place).copied().unwrap_or_default()
    }

    pub fn set(&mut self, places: Range<usize>, value: T) {
        if value != T::default() && self.0.len() < places.end {
            self.0.resize(places.end, T::default());
        }
        let places = self.held(places);
        self.0[places].fill(value);
    }

    /// The part of `places` that the column reaches.
    fn held(&self, places: Range<usize>) -> Range<usize> {
        places.start.min(self.0.len())..places.end.min(self.0.len())
    }

    /// The first of `places` and the later ones up to a change, with their value.
    pub fn first_stretch(&self, places: Range<usize>) -> (Range<usize>, T) {
        let (value, held) = (self.get(places.start), &self.0[self.held(places.clone())]);
        // A test with no early exit compiles to vectors.
        let is_alike =
            |chunk: &&[T; 16]| chunk.iter().fold(true, |all, &each| all & (each == value));
        let mut length = 16 * held.as_chunks().0.iter().take_while(is_alike).count();
        length += held[length..].iter().take_while(|&&each| each == value).count();
        let reaches_end = length == held.len() && value == T::default();
        (places.start..if reaches_end { places.end } else { places.start + length }, value)
    }

    /// Copies `places` down to those from `to`.
    pub fn copy_down(&mut self, places: Range<usize>, to: usize) {
        let held = self.held(places.clone());
        if to < self.0.len() {
            self.0.copy_within(held.clone(), to);
            self.set(to + held.len()..to + places.len(), T::default());
        }
    }

    pub fn truncate(&mut self, length: usize) {
        self.0.truncate(length);
    }

    pub fn shrink_to_fit(&mut self) {
        let last = self.0.iter().rposition(|&value| value != T::default());
        self.0.truncate(last.map_or(0, |last| last + 1));
        self.0.shrink_to_fit();
    }

    pub fn copy_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }
}
