//! Choosing a back end at run time.

use core::fmt;

use crate::error::Error;
use crate::simd::Kernel;
use crate::simd::entry::Entry;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
use crate::simd::entry::has;
use crate::simd::portable::HAS_VECTORS;

/// An instruction set. All give the same bits; each object starts on [`Backend::best`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// One lane at a time, on any CPU.
    Scalar,
    /// 128-bit vectors chosen at compile time: SSE2, NEON or wasm `simd128`.
    Portable,
    /// 256-bit vectors on x86-64.
    Avx2,
    /// 512-bit vectors on x86-64.
    Avx512,
}

impl Backend {
    /// Every back end, whether or not this CPU has it, slowest first.
    pub const ALL: &[Self] = &[Self::Scalar, Self::Portable, Self::Avx2, Self::Avx512];

    /// The fastest back end of this CPU.
    pub fn best() -> Self {
        Cpu::best().0
    }

    /// The back ends that this CPU has, slowest first.
    pub fn available() -> impl Iterator<Item = Self> + Clone {
        Self::ALL.iter().copied().filter(|backend| backend.is_available())
    }

    /// Whether this CPU has this back end.
    pub fn is_available(self) -> bool {
        Cpu::detect(self).is_some()
    }

    /// `scalar`, `portable`, `avx2` or `avx512`.
    pub fn name(self) -> &'static str {
        ["scalar", "portable", "avx2", "avx512"][self as usize]
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Proof that this CPU runs a back end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cpu(Backend);

impl Cpu {
    /// Every CPU runs the scalar back end.
    pub(crate) const SCALAR: Self = Self(Backend::Scalar);

    /// The token for `backend`, which is refused if this CPU lacks it.
    #[inline]
    pub fn new(backend: Backend) -> Result<Self, Error> {
        Self::detect(backend).ok_or(Error::BackendUnavailable { backend })
    }

    #[inline]
    fn detect(backend: Backend) -> Option<Self> {
        let present = match backend {
            Backend::Scalar | Backend::Portable => true,
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Backend::Avx2 => has::avx2(),
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Backend::Avx512 => has::avx512(),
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

    /// The widest back end of this CPU, up to this one, whose vector `count` floats fill.
    #[inline]
    pub(crate) fn narrowed_to<F>(mut self, count: usize) -> Self {
        while self.width::<F>() > count.max(1) {
            self = match self.0 {
                Backend::Avx512 => Self::detect(Backend::Avx2).unwrap_or(Self(Backend::Portable)),
                Backend::Avx2 => Self(Backend::Portable),
                Backend::Portable | Backend::Scalar => Self::SCALAR,
            };
        }
        self
    }

    /// The back end that this token proves.
    #[inline]
    pub fn backend(self) -> Backend {
        self.0
    }

    /// `run`, for a kernel that shuffles bytes. SSE2 cannot, so x86 uses SSSE3 where it has it.
    #[inline(always)]
    pub(crate) fn run_shuffling<T>(self, kernel: impl Kernel<T>) -> T {
        #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
        if self.0 == Backend::Portable && has::ssse3() {
            // SAFETY: `has::ssse3` has just returned true.
            return unsafe { kernel.on_ssse3() };
        }
        self.run(kernel)
    }

    #[inline(always)]
    pub(crate) fn run<T>(self, kernel: impl Kernel<T>) -> T {
        match self.0 {
            // SAFETY: `detect` made this token only after `has::avx512` returned true.
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Backend::Avx512 => unsafe { kernel.on_avx512() },
            // SAFETY: `detect` made this token only after `has::avx2` returned true.
            #[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
            Backend::Avx2 => unsafe { kernel.on_avx2() },
            Backend::Portable => kernel.on_portable(),
            Backend::Scalar => kernel.on_scalar(),
            #[cfg(not(all(target_arch = "x86_64", target_feature = "sse2")))]
            Backend::Avx2 | Backend::Avx512 => unreachable!("`detect` gives no such token here"),
        }
    }
}
