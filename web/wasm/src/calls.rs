//! How arrays, text and errors cross to and from the script.
//!
//! The script copies each array into a numbered slot before a call, so no export trusts an address
//! or a length. A call that can fail answers [`FAILED`], and leaves its message in the first slot.

use std::cell::RefCell;
use std::fmt::Display;

use bytemuck::{Pod, cast_slice, cast_slice_mut};

pub type Outcome<T> = Result<T, Message>;

/// Why a call failed. A boxed error would bring every error's `Debug` into the module.
pub struct Message(String);

impl<E: Display> From<E> for Message {
    #[cold]
    #[inline(never)]
    fn from(error: E) -> Self {
        Self(error.to_string())
    }
}

const FAILED: usize = usize::MAX;

/// Bytes that are aligned for any number.
#[derive(Default)]
pub struct Slot {
    words: Vec<u64>,
    bytes: usize,
}

impl Slot {
    pub fn items<T: Pod>(&self) -> &[T] {
        let whole = self.bytes - self.bytes % size_of::<T>();
        cast_slice(&cast_slice::<_, u8>(&self.words)[..whole])
    }

    /// Room for `count` items. Those that were there stay.
    pub fn room<T: Pod>(&mut self, count: usize) -> Outcome<&mut [T]> {
        let bytes = count.saturating_mul(size_of::<T>());
        grow(&mut self.words, bytes.div_ceil(8), 0)?;
        self.bytes = bytes;
        Ok(cast_slice_mut(&mut cast_slice_mut::<_, u8>(&mut self.words)[..bytes]))
    }

    /// Holds `items` for the script to read, and gives their address.
    pub fn reply<T: Pod>(&mut self, items: &[T]) -> Outcome<usize> {
        let room = self.room(items.len())?;
        room.copy_from_slice(items);
        Ok(address(room))
    }

    pub fn text(&self) -> Outcome<&str> {
        Ok(str::from_utf8(self.items())?)
    }

    /// Names that each end in a NUL.
    pub fn names(&self) -> Outcome<Vec<&str>> {
        Ok(self.text()?.split_terminator('\0').collect())
    }
}

thread_local! {
    static SLOTS: RefCell<[Slot; 4]> = RefCell::default();
}

/// Runs an export's work on the slots.
pub fn answer(work: impl FnOnce(&mut [Slot; 4]) -> Outcome<usize>) -> usize {
    SLOTS.with_borrow_mut(|slots| work(slots).unwrap_or_else(|error| fail(&mut slots[0], error)))
}

#[cold]
fn fail(slot: &mut Slot, Message(text): Message) -> usize {
    slot.bytes = 0;
    // With no memory even for the message, the script still learns of the failure.
    slot.reply(text.as_bytes()).ok();
    FAILED
}

/// Makes `items` at least `len` long. Running out of memory is an error, where `resize` would trap.
pub fn grow<T: Clone>(items: &mut Vec<T>, len: usize, filler: T) -> Outcome<()> {
    if let Some(more) = len.checked_sub(items.len()) {
        items.try_reserve(more).map_err(|_| "the module is out of memory")?;
        items.resize(len, filler);
    }
    Ok(())
}

pub fn address<T>(items: &[T]) -> usize {
    items.as_ptr().expose_provenance()
}

/// Hands `object` to the script, which owns it until it passes it to an export that takes a box.
pub fn handle<T>(object: T) -> usize {
    Box::into_raw(Box::new(object)).expose_provenance()
}

#[unsafe(no_mangle)]
extern "C" fn slot_resize(slot: usize, bytes: usize) -> usize {
    answer(|slots| Ok(address(slots[slot].room::<u8>(bytes)?)))
}

#[unsafe(no_mangle)]
extern "C" fn slot_address(slot: usize) -> usize {
    answer(|slots| Ok(address(&slots[slot].words)))
}

#[unsafe(no_mangle)]
extern "C" fn slot_bytes(slot: usize) -> usize {
    answer(|slots| Ok(slots[slot].bytes))
}

/// Gives back the room that a large argument took.
#[unsafe(no_mangle)]
extern "C" fn slots_release() {
    SLOTS.take();
}
