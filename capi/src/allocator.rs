//! Where all of the library's memory comes from.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ffi::c_void;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU8, Ordering};

use crate::args::entry;
use crate::status::BlendlaneStatus;

/// Returns `size` bytes aligned to `alignment`, which is a power of two, or null if there are none.
/// `size` is never zero, and need not be a multiple of `alignment`.
pub type BlendlaneAllocateFn =
    Option<unsafe extern "C" fn(user: *mut c_void, size: usize, alignment: usize) -> *mut c_void>;

/// Takes back `memory`, which was allocated with this `size` and `alignment`.
pub type BlendlaneDeallocateFn = Option<
    unsafe extern "C" fn(user: *mut c_void, memory: *mut c_void, size: usize, alignment: usize),
>;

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

#[global_allocator]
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

/// Makes all of the library's memory come from these callbacks. It is refused a second time, and
/// once any call has allocated. They run on whichever threads call the library, and must not call
/// it, throw or `longjmp`. They and `user` must outlast every object, and every thread that gave
/// `blendlane_pose_blend` over 64 layers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn blendlane_set_allocator(
    allocate: BlendlaneAllocateFn,
    deallocate: BlendlaneDeallocateFn,
    user: *mut c_void,
) -> BlendlaneStatus {
    entry!(|_| {
        let null = |name| BlendlaneStatus::BAD_POINTER.because(format_args!("`{name}` is null"));
        let allocate = allocate.ok_or_else(|| null("allocate"))?;
        let deallocate = deallocate.ok_or_else(|| null("deallocate"))?;
        if HOOK.set(Hook { allocate, deallocate, user }).is_ok() && choose(HOOKED) == HOOKED {
            return Ok(());
        }
        Err(BlendlaneStatus::UNSUPPORTED
            .because("the allocator can be set only once, before any call that allocates"))
    })
}
