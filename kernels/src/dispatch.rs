//! Choosing a back end at run time. Only the entry wrappers here carry `#[target_feature]`;
//! everything that they call is `#[inline(always)]`.

use crate::lanes::{HAS_VECTORS, Isa, Portable, Scalar};

/// An instruction set, which this CPU may lack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backend {
    /// One lane.
    Scalar,
    /// `wide`: SSE2, NEON or wasm SIMD.
    Portable,
    /// x86-64 with AVX2.
    Avx2,
    /// x86-64 with AVX-512.
    Avx512,
}

impl Backend {
    /// Every back end, slowest first.
    pub const ALL: [Self; 4] = [Self::Scalar, Self::Portable, Self::Avx2, Self::Avx512];
}

/// Proof that this CPU runs a back end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cpu(Backend);

/// Work that is written once for every back end.
pub(crate) trait Kernel {
    type Output;

    /// Implementations are `#[inline(always)]`.
    fn run<I: Isa>(self) -> Self::Output;
}

impl Cpu {
    /// The token for `backend`, if this CPU has it.
    #[inline]
    pub fn detect(backend: Backend) -> Option<Self> {
        let present = match backend {
            Backend::Scalar | Backend::Portable => true,
            #[cfg(target_arch = "x86_64")]
            Backend::Avx2 => x86::has_avx2(),
            #[cfg(target_arch = "x86_64")]
            Backend::Avx512 => x86::has_avx512(),
            #[cfg(not(target_arch = "x86_64"))]
            Backend::Avx2 | Backend::Avx512 => false,
        };
        present.then_some(Self(backend))
    }

    /// The fastest back end of this CPU.
    #[inline]
    pub fn best() -> Self {
        let baseline = if HAS_VECTORS { Backend::Portable } else { Backend::Scalar };
        Self::detect(Backend::Avx512)
            .or_else(|| Self::detect(Backend::Avx2))
            .unwrap_or(Self(baseline))
    }

    /// The back end that this token proves.
    #[inline]
    pub fn backend(self) -> Backend {
        self.0
    }

    #[inline(always)]
    pub(crate) fn run<K: Kernel>(self, kernel: K) -> K::Output {
        match self.0 {
            // SAFETY: `detect` found these features before it made this token.
            #[cfg(target_arch = "x86_64")]
            Backend::Avx512 => unsafe { x86::on_avx512(kernel) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Backend::Avx2 => unsafe { x86::on_avx2(kernel) },
            Backend::Portable => on_baseline::<Portable, K>(kernel),
            _ => on_baseline::<Scalar, K>(kernel),
        }
    }
}

#[inline(never)]
fn on_baseline<I: Isa, K: Kernel>(kernel: K) -> K::Output {
    kernel.run::<I>()
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use super::Kernel;
    use crate::lanes::{Avx2, Avx512};

    cpufeatures::new!(avx2, "avx2", "bmi1", "bmi2", "popcnt");
    cpufeatures::new!(
        avx512, "avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl", "bmi1", "bmi2", "popcnt"
    );

    #[inline]
    pub(super) fn has_avx2() -> bool {
        avx2::get()
    }

    #[inline]
    pub(super) fn has_avx512() -> bool {
        avx512::get()
    }

    #[inline(never)]
    #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
    pub(super) fn on_avx2<K: Kernel>(kernel: K) -> K::Output {
        kernel.run::<Avx2>()
    }

    #[inline(never)]
    #[target_feature(enable = "avx512f,avx512bw,avx512cd,avx512dq,avx512vl,bmi1,bmi2,popcnt")]
    pub(super) fn on_avx512<K: Kernel>(kernel: K) -> K::Output {
        kernel.run::<Avx512>()
    }
}
