//! Channels that a fused driver blends together, and how it reaches their initial values and results.

use alloc::vec::Vec;
use core::marker::PhantomData;

use crate::channel::output::CheckedOutput;
use crate::simd::{BLOCK, Isa, Lanes, LanesOf, Value, prefetch};

/// How many groups ahead the initial values and results are prefetched.
const GROUPS_AHEAD: usize = 4;

/// The channels of a segment or of a ragged block.
#[derive(Clone, Copy, Debug)]
pub(super) struct Group {
    /// The first channel or, if `listed`, the place of the first in `Groups::listed`.
    first: u16,
    listed: bool,
    pub length: u8,
    /// The number of rows of each mode.
    pub depths: [u32; 4],
}

/// Groups in the order in which they run. Their channels are below `channel_count`.
#[derive(Clone, Debug)]
pub(super) struct Groups {
    channel_count: usize,
    groups: Vec<Group>,
    /// The channels of the listed groups, and then a block of zeros for a last vector to read.
    listed: Vec<u16>,
}

impl Groups {
    pub fn new(channel_count: usize) -> Self {
        Self { channel_count, groups: Vec::new(), listed: alloc::vec![0; BLOCK] }
    }

    /// Adds a group. It is listed unless it is at least `shortest_run` consecutive channels.
    pub fn push(&mut self, channels: &[u16], depths: [u32; 4], shortest_run: usize) {
        assert!(channels.iter().all(|&channel| usize::from(channel) < self.channel_count));
        let listed =
            channels.len() < shortest_run || channels.windows(2).any(|pair| pair[0] + 1 != pair[1]);
        let mut first = channels[0];
        if listed {
            let end = self.listed.len() - BLOCK;
            first = end.try_into().expect("a channel is in one group");
            self.listed.truncate(end);
            self.listed.extend_from_slice(channels);
            self.listed.extend_from_slice(&[0; BLOCK]);
        }
        let length = channels.len().try_into().expect("groups are short");
        self.groups.push(Group { first, listed, length, depths });
    }

    pub fn shrink_to_fit(&mut self) {
        self.groups.shrink_to_fit();
        self.listed.shrink_to_fit();
    }

    #[inline(always)]
    pub fn as_slice(&self) -> &[Group] {
        &self.groups
    }

    pub fn channel(&self, group: &Group, lane: usize) -> u16 {
        let place = usize::from(group.first) + lane;
        if group.listed { self.listed[place] } else { place as u16 }
    }

    /// The part of `output` that belongs to group `index`.
    #[inline(always)]
    pub fn output<'a, V>(
        &'a self,
        index: usize,
        output: &'a CheckedOutput<V>,
    ) -> GroupOutput<'a, V> {
        let (initial, out) = output.pointers(self.channel_count);
        let (group, later) = (&self.groups[index], self.groups.get(index + GROUPS_AHEAD));
        let first = usize::from(group.first);
        if group.listed {
            let channels = self.listed[first..].as_ptr();
            return GroupOutput { initial, out, channels, ahead: 0, borrow: PhantomData };
        }
        let later = later.filter(|later| !later.listed).map_or(first, |later| later.first.into());
        let (initial, out) = (initial.wrapping_add(first), out.wrapping_add(first));
        GroupOutput {
            initial,
            out,
            channels: core::ptr::null(),
            ahead: later.wrapping_sub(first),
            borrow: PhantomData,
        }
    }
}

/// The initial values and results of one group.
pub(super) struct GroupOutput<'a, V> {
    initial: *const V,
    out: *mut V,
    /// The group's channels or, if they are consecutive from the two pointers, null.
    channels: *const u16,
    /// From this group's first channel to that of the group to prefetch.
    ahead: usize,
    borrow: PhantomData<&'a Groups>,
}

impl<V: Value> GroupOutput<'_, V> {
    /// Prefetches for the channel at `offset` in a later group.
    #[inline(always)]
    pub fn prefetch(&self, offset: usize) {
        prefetch(self.initial.wrapping_add(self.ahead).wrapping_add(offset));
        prefetch(self.out.wrapping_add(self.ahead).wrapping_add(offset));
    }

    /// The initial values of a vector of channels. Listed ones are read with scalar loads, which
    /// beat a gather instruction on many CPUs.
    ///
    /// # Safety
    /// The group has a vector of channels from `offset`, or is listed and that vector lies within
    /// its first block.
    #[inline(always)]
    pub unsafe fn read<I: Isa>(&self, offset: usize) -> V::Planes<I> {
        let width = LanesOf::<V, I>::WIDTH;
        // SAFETY: `push` found every channel in range, and `output` matched the slices to that
        // range. Past a listed group's end lie other groups' channels, or a block of channel 0.
        unsafe {
            if self.channels.is_null() {
                return V::read::<I>(self.initial.add(offset), width);
            }
            let mut values = [V::zeroed(); BLOCK];
            for lane in 0..width {
                values[lane] = *self.initial.add(usize::from(*self.channels.add(offset + lane)));
            }
            V::read::<I>(values.as_ptr(), width)
        }
    }

    /// Writes the results of `count` channels.
    ///
    /// # Safety
    /// The group has `count <= WIDTH` channels from `offset`. Unless it is listed, they fill a vector.
    #[inline(always)]
    pub unsafe fn write<I: Isa>(&self, results: V::Planes<I>, offset: usize, count: usize) {
        let width = LanesOf::<V, I>::WIDTH;
        // SAFETY: `push` found every channel in range, and `output` matched the slices to that range.
        unsafe {
            if self.channels.is_null() {
                return V::write::<I>(results, self.out.add(offset), width);
            }
            let mut values = [V::zeroed(); BLOCK];
            V::write::<I>(results, values.as_mut_ptr(), width);
            for lane in 0..count {
                *self.out.add(usize::from(*self.channels.add(offset + lane))) = values[lane];
            }
        }
    }
}
