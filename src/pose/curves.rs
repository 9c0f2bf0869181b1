//! The named curves of a skeleton or a clip.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use crate::error::{check_finite, check_limit};
use crate::sync::hash;
use crate::{Error, MAX_CHANNELS};

/// Curves match by the 64-bit hashes of their names, so that a frame compares no text.
#[derive(Clone, Debug, Default)]
pub(crate) struct Curves {
    pub(super) names: Vec<String>,
    pub(super) rest: Vec<f32>,
    hashes: Vec<u64>,
}

impl Curves {
    /// Appends a curve, and gives its index.
    pub fn push(&mut self, name: &str, rest: f32) -> Result<usize, Error> {
        let index = self.names.len();
        check_limit("curves", index + 1, MAX_CHANNELS)?;
        check_limit("bytes in a name", name.len(), u32::MAX as usize)?;
        check_finite("rest", rest.into())?;
        self.hashes.push(hash(name));
        self.names.push(name.into());
        self.rest.push(rest);
        Ok(index)
    }

    pub fn heap_bytes(&self) -> usize {
        let text: usize = self.names.iter().map(String::len).sum();
        text + size_of::<String>() * self.names.capacity()
            + size_of::<f32>() * self.rest.capacity()
            + size_of::<u64>() * self.hashes.capacity()
    }
}

/// A skeleton's curves, which all have different names.
#[derive(Clone, Debug, Default)]
pub(crate) struct CurveTable {
    pub list: Curves,
    by_hash: BTreeMap<u64, u16>,
}

impl CurveTable {
    /// The index of the curve with this name, which is added if it is new.
    pub fn add(&mut self, name: &str, rest: f32) -> Result<usize, Error> {
        let index = self.find(name).map_or_else(|| self.list.push(name, rest), Ok)?;
        self.by_hash.insert(hash(name), index as u16);
        Ok(index)
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.by_hash.get(&hash(name)).map(|&index| index.into())
    }

    /// For each of `others`, the curve of that name here. Clips mostly list their curves in the
    /// skeleton's order, so each is first looked for just after the one before.
    pub fn matches<'a>(&'a self, others: &'a Curves) -> impl Iterator<Item = Option<u16>> + 'a {
        others.hashes.iter().scan(0, |next: &mut u16, hash| {
            let found = match self.list.hashes.get(usize::from(*next)) {
                Some(guess) if guess == hash => Some(*next),
                _ => self.by_hash.get(hash).copied(),
            };
            *next = found.map_or(*next, |found| found + 1);
            Some(found)
        })
    }
}
