//! A blender's inputs: a column for each mode, in the order of adding, as an accumulator takes them.

pub mod bits;
pub mod by_channel;
mod column;
mod setting;
mod tracks;

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::ops::Range;

use bytemuck::Pod;

pub use self::column::{Column, Fill};
pub use self::tracks::Placement;
use self::tracks::Tracks;
use crate::Mode;

const MODES: usize = Mode::ALL.len();
/// Enough that a blender with one level never needs more.
const SPARE_STRETCHES: usize = 3;

#[derive(Debug)]
pub struct Level {
    pub weight: f32,
    /// For each mode, the stretches of its column that have this level.
    pub stretches: [Vec<Range<u32>>; MODES],
}

impl Default for Level {
    fn default() -> Self {
        Self { weight: 1.0, stretches: Default::default() }
    }
}

#[derive(Debug)]
pub struct Store<V> {
    pub columns: [Column<V>; MODES],
    pub tracks: Tracks,
    /// Level 0, and each other that has inputs or was given a weight. `begin_frame` brings their
    /// stretches up to date.
    pub levels: BTreeMap<i32, Box<Level>>,
    /// Whether the levels' stretches must be found again.
    pub is_rearranged: bool,
}

impl<V: Pod + Default> Store<V> {
    pub fn new() -> Self {
        let stretches = core::array::from_fn(|_| Vec::with_capacity(SPARE_STRETCHES));
        Self {
            columns: core::array::from_fn(Column::new),
            tracks: Tracks::default(),
            levels: BTreeMap::from([(0, Box::new(Level { stretches, ..Level::default() }))]),
            is_rearranged: false,
        }
    }

    #[inline]
    pub fn column(&self, mode: Mode) -> &Column<V> {
        &self.columns[mode as usize]
    }

    #[inline]
    pub fn column_mut(&mut self, mode: Mode) -> &mut Column<V> {
        &mut self.columns[mode as usize]
    }

    pub fn remove_channel(&mut self, channel: u16) {
        self.columns.iter_mut().for_each(|column| column.remove_channel(&mut self.tracks, channel));
    }

    /// Closes a few holes, and finds where each level's inputs then lie.
    pub fn begin_frame(&mut self) {
        let is_edited = core::mem::take(&mut self.is_rearranged);
        for (mode, column) in self.columns.iter_mut().enumerate() {
            if !(column.tidy(&mut self.tracks) || is_edited) {
                continue;
            }
            self.levels.values_mut().for_each(|level| level.stretches[mode].clear());
            for mut places in column.halves() {
                while !places.is_empty() {
                    let (stretch, level) = column.levels.first_stretch(places.clone());
                    places.start = stretch.end;
                    let stretches = &mut self.levels.entry(level).or_default().stretches[mode];
                    stretches.push(stretch.start as u32..stretch.end as u32);
                }
            }
        }
        if is_edited {
            self.levels.retain(|&number, level| {
                number == 0
                    || level.weight != 1.0
                    || level.stretches.iter().any(|of_mode| !of_mode.is_empty())
            });
            self.leave_room_for_gaps();
        }
    }

    /// A later sweep may cut a stretch in two, in a frame that must not allocate.
    fn leave_room_for_gaps(&mut self) {
        let lists = self.levels.values_mut().flat_map(|level| &mut level.stretches);
        lists.filter(|stretches| !stretches.is_empty()).for_each(|stretches| stretches.reserve(1));
    }

    /// Closes every hole that can be closed, and frees spare memory.
    pub fn compact(&mut self, channel_count: usize) {
        self.columns.iter_mut().for_each(|column| column.compact(&mut self.tracks, channel_count));
        self.tracks.compact();
        self.is_rearranged = true;
        self.begin_frame();
        let lists = self.levels.values_mut().flat_map(|level| &mut level.stretches);
        lists.for_each(|stretches| stretches.shrink_to(stretches.len() + SPARE_STRETCHES));
    }

    /// Becomes a copy of `source`, in the memory that it already has.
    pub fn copy_from(&mut self, source: &Self) {
        self.columns.iter_mut().zip(&source.columns).for_each(|(own, other)| own.copy_from(other));
        self.tracks.copy_from(&source.tracks);
        self.levels.retain(|number, _| source.levels.contains_key(number));
        for (&number, level) in &source.levels {
            let own = self.levels.entry(number).or_default();
            own.weight = level.weight;
            own.stretches.clone_from(&level.stretches);
        }
        self.leave_room_for_gaps();
        self.is_rearranged = source.is_rearranged;
    }
}
