//! Finding a channel's places in a column.
//!
//! A lasting index would make a blender a quarter larger, and scanning takes only a few hundredths
//! of a frame. So an index is made only when many channels are released between two frames.

use alloc::vec::Vec;
use core::iter::successors;

/// Making the index takes about as long as this many scans.
const SCANS_BEFORE_INDEX: u8 = 32;

/// The places that name `channel`, in order.
pub fn scan(channels: &[u16], channel: u16) -> impl Iterator<Item = usize> {
    const CHUNK: usize = 256;
    // `contains` compiles to vectors.
    let chunks =
        channels.chunks(CHUNK).enumerate().filter(move |(_, chunk)| chunk.contains(&channel));
    let places = chunks.flat_map(|(number, chunk)| (number * CHUNK..).zip(chunk));
    places.filter_map(move |(place, &found)| (found == channel).then_some(place))
}

/// A linked list of places for each channel. It holds only while the column is just added to.
#[derive(Debug, Default)]
pub struct ByChannel {
    scans: u8,
    /// For each channel, its last place. A link is one more than a place, or zero for none.
    last: Vec<u32>,
    /// For each place, the one before it with the same channel.
    earlier: Vec<u32>,
}

impl ByChannel {
    /// The places that name `channel`. Those that an earlier call gave may be left out.
    pub fn take(&mut self, channels: &[u16], channel: u16) -> Vec<usize> {
        if self.scans < SCANS_BEFORE_INDEX {
            self.scans += 1;
            return scan(channels, channel).collect();
        }
        for &channel in &channels[self.earlier.len()..] {
            self.last.resize(self.last.len().max(usize::from(channel) + 1), 0);
            self.earlier.push(self.last[usize::from(channel)]);
            self.last[usize::from(channel)] = self.earlier.len() as u32;
        }
        let place = |link: u32| (link as usize).checked_sub(1);
        let last = self.last.get_mut(usize::from(channel)).map_or(0, core::mem::take);
        successors(place(last), |&later| place(self.earlier[later])).collect()
    }
}
