//! The entry wrappers, which compile a kernel with a back end's CPU features. They are methods so that
//! each is compiled with its kernel's module, which spreads the kernels over codegen units.

use super::lanes::Kernel;
use super::portable::Portable;
use super::scalar::Scalar;

/// Whether this CPU has every feature that an entry wrapper enables.
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
pub(crate) mod has {
    cpufeatures::new!(for_ssse3, "ssse3");
    cpufeatures::new!(for_avx2, "avx2", "bmi1", "bmi2", "popcnt");
    cpufeatures::new!(
        for_avx512, "avx2", "avx512f", "avx512bw", "avx512dq", "avx512vl", "bmi1", "bmi2", "popcnt"
    );
    pub(crate) use {for_avx2::get as avx2, for_avx512::get as avx512, for_ssse3::get as ssse3};
}

/// Each `unsafe fn` needs the function of its name in `has` to have returned true.
pub(crate) trait Entry<T>: Kernel<T> {
    #[inline(never)]
    fn on_scalar(self) -> T {
        self.run::<Scalar>()
    }

    #[inline(never)]
    fn on_portable(self) -> T {
        self.run::<Portable>()
    }

    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    #[inline(never)]
    #[target_feature(enable = "ssse3")]
    unsafe fn on_ssse3(self) -> T {
        self.run::<Portable<true>>()
    }

    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    #[inline(never)]
    #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
    unsafe fn on_avx2(self) -> T {
        self.run::<super::avx2::Avx2>()
    }

    #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
    #[inline(never)]
    #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,bmi1,bmi2,popcnt")]
    unsafe fn on_avx512(self) -> T {
        self.run::<super::avx512::Avx512>()
    }
}

impl<T, K: Kernel<T>> Entry<T> for K {}
