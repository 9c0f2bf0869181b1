//! Telling one object's handles from another's.

use core::sync::atomic::{AtomicU32, Ordering};

/// Marks the handles of one blender or group. Each default is new: an address would be reused by
/// the next object, which would then accept a dead one's handles. The count affects no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Owner(pub u32);

impl Default for Owner {
    fn default() -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(1);
        #[cfg(target_has_atomic = "32")]
        let owner = NEXT.fetch_add(1, Ordering::Relaxed);
        #[cfg(not(target_has_atomic = "32"))]
        let owner = {
            let owner = NEXT.load(Ordering::Relaxed);
            NEXT.store(owner.wrapping_add(1), Ordering::Relaxed);
            owner
        };
        Self(owner)
    }
}
