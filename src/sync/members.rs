//! A group's list of clips, which a rollback can copy without allocating.

use alloc::vec::Vec;
use core::fmt;
use core::ops::{Deref, DerefMut};

use super::member::Member;

/// A list that keeps the memory of the members that it loses. A `Vec` would free it, so rolling
/// back across a join or a leave would allocate every time.
#[derive(Default)]
pub(super) struct Members {
    /// The members, and then the spare ones.
    slots: Vec<Member>,
    len: usize,
}

impl Members {
    pub fn push(&mut self, member: Member) {
        self.put(self.len, &member);
        self.len += 1;
    }

    pub fn remove(&mut self, index: usize) {
        self.slots[index..].rotate_left(1);
        self.len -= 1;
    }

    /// Copies `member` into the slot at `index`, which is at most one past the last.
    fn put(&mut self, index: usize, member: &Member) {
        match self.slots.get_mut(index) {
            Some(slot) => slot.clone_from(member),
            None => self.slots.push(member.clone()),
        }
    }
}

impl Clone for Members {
    fn clone(&self) -> Self {
        Self { slots: self.to_vec(), len: self.len }
    }

    fn clone_from(&mut self, source: &Self) {
        for (index, member) in source.iter().enumerate() {
            // The slot that last held this clip is sure to have room for it.
            if let Some(ahead) = self.slots[index..].iter().position(|slot| slot.id == member.id) {
                self.slots.swap(index, index + ahead);
            }
            self.put(index, member);
        }
        self.len = source.len;
    }
}

impl Deref for Members {
    type Target = [Member];

    fn deref(&self) -> &[Member] {
        &self.slots[..self.len]
    }
}

impl DerefMut for Members {
    fn deref_mut(&mut self) -> &mut [Member] {
        &mut self.slots[..self.len]
    }
}

impl fmt::Debug for Members {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.deref().fmt(f)
    }
}
