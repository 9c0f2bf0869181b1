//! What a back end's own instructions must have in common with the reference.

use core::hint::black_box;

use super::{BLOCK, Isa, Kernel, Lanes};
use crate::{Backend, Cpu};

/// `at_least` of a value and a floor, as `f32` and as `f64`.
struct AtLeast(f64, f64);

impl AtLeast {
    #[inline(always)]
    fn first_lane<L: Lanes>(&self) -> L::Float {
        let mut lanes = [bytemuck::Zeroable::zeroed(); BLOCK];
        // SAFETY: a block has room for a vector of any back end.
        unsafe { L::splat(self.0).at_least(L::splat(self.1)).store(lanes.as_mut_ptr()) };
        lanes[0]
    }
}

impl Kernel<[f64; 2]> for AtLeast {
    #[inline(always)]
    fn run<I: Isa>(self) -> [f64; 2] {
        [self.first_lane::<I::F32>().into(), self.first_lane::<I::F64>()]
    }
}

#[test]
fn at_least_keeps_its_own_value_for_zeros_and_nan() {
    let numbers = [0.0, -0.0, 1.0, -1.0, f64::NAN, f64::INFINITY];
    for backend in Backend::available() {
        for (value, floor) in numbers.iter().flat_map(|&a| numbers.map(|b| (a, b))) {
            let expected = if value < floor { floor } else { value };
            for got in Cpu::new(backend).unwrap().run(black_box(AtLeast(value, floor))) {
                let is_same = got.to_bits() == expected.to_bits() || got.is_nan() && value.is_nan();
                assert!(is_same, "{value:?} at least {floor:?} is {got:?} on {backend}");
            }
        }
    }
}
