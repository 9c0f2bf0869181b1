//! Another Rust static library, as a studio might already link.

#[cfg(own_allocator)]
#[global_allocator]
static ALLOCATOR: std::alloc::System = std::alloc::System;

/// It allocates and unwinds, so it needs all that two such libraries can clash over.
#[unsafe(no_mangle)]
pub extern "C" fn other_digits(number: u32) -> usize {
    let thrown =
        std::panic::catch_unwind(|| std::panic::resume_unwind(Box::new(number.to_string())));
    thrown.unwrap_err().downcast::<String>().unwrap().len()
}
