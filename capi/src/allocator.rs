//! Where all of the library's memory comes from.
#![cfg_attr(not(feature = "allocator-hook"), allow(dead_code))]

use std::alloc::{GlobalAlloc, Layout, System};
use std::ffi::c_void;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU8, Ordering};

use crate::status::Status;

pub type AllocateFn =
    Option<unsafe extern "C" fn(user: *mut c_void, size: usize, alignment: usize) -> *mut c_void>;

pub type DeallocateFn = Option<
    unsafe extern "C" fn(user: *mut c_void, memory: *mut c_void, size: usize, alignment: usize),
>;

plain_arguments!(AllocateFn, DeallocateFn);

struct Hook {
    allocate: unsafe extern "C" fn(*mut c_void, usize, usize) -> *mut c_void,
    deallocate: unsafe extern "C" fn(*mut c_void, *mut c_void, usize, usize),
    user: *mut c_void,
}

// SAFETY: `user` is never read here, and goes only to the callbacks that came with it.
unsafe impl Send for Hook {}
// SAFETY: as for `Send`.
unsafe impl Sync for Hook {}

static HOOK: OnceLock<Hook> = OnceLock::new();

/// It leaves `OPEN` once, so memory always goes back to where it came from.
static CHOICE: AtomicU8 = AtomicU8::new(OPEN);
const OPEN: u8 = 0;
const SYSTEM: u8 = 1;
const HOOKED: u8 = 2;

/// The choice, which is `wish` if it was still open.
fn choose(wish: u8) -> u8 {
    let close = |choice| (choice == OPEN).then_some(wish);
    CHOICE.fetch_update(Ordering::AcqRel, Ordering::Acquire, close).err().unwrap_or(wish)
}

fn hook() -> Option<&'static Hook> {
    if choose(SYSTEM) == HOOKED { HOOK.get() } else { None }
}

struct Chosen;

// A program has one global allocator, so this one would clash with another Rust library's, or else
// take that library's memory too.
#[cfg_attr(feature = "allocator-hook", global_allocator)]
static ALLOCATOR: Chosen = Chosen;

// SAFETY: `hook` always gives the same answer, so each block is freed by the allocator that made it.
unsafe impl GlobalAlloc for Chosen {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: this trait's contract is passed on whole, to callbacks that were found not null.
        unsafe {
            match hook() {
                Some(hook) => (hook.allocate)(hook.user, layout.size(), layout.align()).cast(),
                None => System.alloc(layout),
            }
        }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        let (size, alignment) = (layout.size(), layout.align());
        // SAFETY: as in `alloc`.
        unsafe {
            match hook() {
                Some(hook) => (hook.deallocate)(hook.user, memory.cast(), size, alignment),
                None => System.dealloc(memory, layout),
            }
        }
    }
}

exports!(
    fn set_allocator(allocate: AllocateFn, deallocate: DeallocateFn, user: *mut c_void) {
        let null = |name| Status::BAD_POINTER.because(format_args!("`{name}` is null"));
        let allocate = allocate.ok_or_else(|| null("allocate"))?;
        let deallocate = deallocate.ok_or_else(|| null("deallocate"))?;
        let refusal = if !cfg!(feature = "allocator-hook") {
            "this build has no allocator hook: turn on BLENDLANE_ALLOCATOR_HOOK in CMake"
        } else if HOOK.set(Hook { allocate, deallocate, user }).is_ok() && choose(HOOKED) == HOOKED
        {
            return Ok(());
        } else {
            "the allocator can be set only once, before any call that allocates"
        };
        Err(Status::UNSUPPORTED.because(refusal))
    }
);
