//! Choosing a back end at run time.

use crate::simd::Kernel;
use crate::simd::portable::{HAS_VECTORS, OnPortable};
use crate::simd::scalar::OnScalar;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
use crate::simd::{avx2, avx2::OnAvx2, avx512, avx512::OnAvx512};

/// An instruction set, which this CPU may lack. The public `Backend` lists them in the same order.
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

impl Cpu {
    /// Every CPU runs the scalar back end.
    pub(crate) const SCALAR: Self = Self(Backend::Scalar);

    /// The token for `backend`, if this CPU has it.
    #[inline]
    pub fn detect(backend: Backend) -> Option<Self> {
        let present = match backend {
            Backend::Scalar | Backend::Portable => true,
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Backend::Avx2 => avx2::is_detected(),
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Backend::Avx512 => avx512::is_detected(),
            #[cfg(not(all(target_arch = "x86_64", target_feature = "sse2")))]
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

    /// How many `F`s this back end's vector holds.
    #[inline]
    pub(crate) fn width<F>(self) -> usize {
        match self.0 {
            Backend::Scalar => 1,
            Backend::Portable => 16 / size_of::<F>(),
            Backend::Avx2 => 32 / size_of::<F>(),
            Backend::Avx512 => 64 / size_of::<F>(),
        }
    }

    /// The next narrower back end of this CPU, for work that does not fill this one's vectors.
    #[inline]
    pub(crate) fn narrower(self) -> Self {
        match self.0 {
            Backend::Avx512 => Self::detect(Backend::Avx2).unwrap_or(Self(Backend::Portable)),
            Backend::Avx2 => Self(Backend::Portable),
            Backend::Portable | Backend::Scalar => Self::SCALAR,
        }
    }

    /// The back end that this token proves.
    #[inline]
    pub fn backend(self) -> Backend {
        self.0
    }

    #[inline(always)]
    pub(crate) fn run<K: Kernel>(self, kernel: K) -> K::Output {
        match self.0 {
            // SAFETY: `detect` made this token only after `avx512::is_detected` returned true.
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Backend::Avx512 => unsafe { kernel.on_avx512() },
            // SAFETY: `detect` made this token only after `avx2::is_detected` returned true.
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Backend::Avx2 => unsafe { kernel.on_avx2() },
            Backend::Portable => kernel.on_portable(),
            Backend::Scalar => kernel.on_scalar(),
            #[cfg(not(all(target_arch = "x86_64", target_feature = "sse2")))]
            Backend::Avx2 | Backend::Avx512 => unreachable!("`detect` gives no such token here"),
        }
    }
}
