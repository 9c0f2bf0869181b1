//! Storage that starts on a cache line and can be viewed as any plain type.

use alloc::vec::Vec;

use bytemuck::{Pod, Zeroable};

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Line([u8; 64]);

// SAFETY: 64 bytes aligned to 64 have no padding, and any bits are valid bytes.
unsafe impl Zeroable for Line {}
// SAFETY: as above.
unsafe impl Pod for Line {}

/// Whole cache lines, zeroed when new.
#[derive(Clone, Default)]
pub(crate) struct Buffer(Vec<Line>);

impl Buffer {
    pub fn new(bytes: usize) -> Self {
        let mut buffer = Self::default();
        buffer.grow_to(bytes);
        buffer
    }

    pub fn grow_to(&mut self, bytes: usize) {
        self.0.resize(bytes.div_ceil(size_of::<Line>()).max(self.0.len()), Line::zeroed());
    }

    #[inline(always)]
    pub fn view<T: Pod>(&self) -> &[T] {
        bytemuck::cast_slice(&self.0)
    }

    #[inline(always)]
    pub fn view_mut<T: Pod>(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}

impl core::fmt::Debug for Buffer {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        write!(f, "{} bytes", size_of_val(self.0.as_slice()))
    }
}
