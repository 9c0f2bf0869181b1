//! Counts this thread's heap allocations. Include it with `#[path]`; it installs the allocator.

/// How many times `work` allocates or grows an allocation on this thread.
pub fn allocations_in(work: impl FnOnce()) -> u64 {
    allocation_counter::measure(work).count_total
}
