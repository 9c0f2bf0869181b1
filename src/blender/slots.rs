//! Which channels are allocated. Channels never move, so a host can keep their places.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;

use super::handle::Handle;
use crate::MAX_CHANNELS;
use crate::error::{Error, check_limit};

#[derive(Debug, Default)]
pub(super) struct Slots {
    /// Each channel's serial, or zero once released.
    serials: Vec<u64>,
    /// The length of each gap, by its start. A gap is as many released channels as lie side by side.
    gaps: BTreeMap<usize, usize>,
    /// The same gaps as `(length, start)`, to find the smallest that fits.
    gaps_by_length: BTreeSet<(usize, usize)>,
}

impl Slots {
    pub fn copy_from(&mut self, source: &Self) {
        self.serials.clone_from(&source.serials);
        if self.gaps != source.gaps {
            self.gaps.clone_from(&source.gaps);
            self.gaps_by_length.clone_from(&source.gaps_by_length);
        }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.serials.len()
    }

    #[inline]
    pub fn holds(&self, handle: Handle) -> bool {
        self.serials.get(handle.slot as usize) == Some(&handle.serial())
    }

    pub fn any_live(&self) -> bool {
        self.end_of_live() > 0
    }

    /// Allocates one or more channels in the smallest gap that fits, or else at the end.
    pub fn allocate(&mut self, count: usize, first_serial: u64) -> Result<usize, Error> {
        let gap = self.gaps_by_length.range((count, 0)..).next().map(|&(_, start)| start);
        let start = gap.unwrap_or_else(|| self.end_of_live());
        let end = start.saturating_add(count);
        if end > MAX_CHANNELS {
            let live = self.len() - self.gaps.values().sum::<usize>();
            check_limit("channels", live.saturating_add(count), MAX_CHANNELS)?;
            return Err(Error::NoRoom { count });
        }
        let gap_length = self.take_gap(start);
        if gap_length > count {
            self.put_gap(end, gap_length - count);
        }
        self.serials.resize(self.len().max(end), 0);
        for (slot, serial) in self.serials[start..end].iter_mut().zip(first_serial..) {
            *slot = serial;
        }
        Ok(start)
    }

    pub fn release(&mut self, channel: usize) {
        self.serials[channel] = 0;
        let start = self.gap_ending_at(channel).unwrap_or(channel);
        let length = self.take_gap(start) + 1 + self.take_gap(channel + 1);
        self.put_gap(start, length);
    }

    /// Drops the released channels after the last live one.
    pub fn trim(&mut self) {
        let end = self.end_of_live();
        self.take_gap(end);
        self.serials.truncate(end);
        self.serials.shrink_to_fit();
    }

    fn end_of_live(&self) -> usize {
        self.gap_ending_at(self.len()).unwrap_or(self.len())
    }

    fn gap_ending_at(&self, end: usize) -> Option<usize> {
        let (&start, &length) = self.gaps.range(..end).next_back()?;
        (start + length == end).then_some(start)
    }

    /// Forgets the gap at `start`, if there is one, and gives its length.
    fn take_gap(&mut self, start: usize) -> usize {
        let length = self.gaps.remove(&start).unwrap_or(0);
        self.gaps_by_length.remove(&(length, start));
        length
    }

    fn put_gap(&mut self, start: usize, length: usize) {
        self.gaps.insert(start, length);
        self.gaps_by_length.insert((length, start));
    }
}
