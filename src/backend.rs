//! The instruction sets that blending can run on.

use core::fmt;

use blendlane_kernels::{self as kernels, Cpu};

/// An instruction set. All give the same bits; each object starts on [`Backend::best`].
///
/// ```
/// use blendlane::{Accumulator, Backend};
///
/// let mut acc = Accumulator::<f32>::new(8)?;
/// for backend in Backend::available() {
///     acc.set_backend(backend)?;
/// }
/// assert_eq!(acc.backend(), Backend::best());
/// # Ok::<(), blendlane::Error>(())
/// ```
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
        Self::of(Cpu::best())
    }

    /// The back ends that this CPU has, slowest first.
    pub fn available() -> impl Iterator<Item = Self> + Clone {
        Self::ALL.iter().copied().filter(|backend| backend.is_available())
    }

    /// Whether this CPU has this back end.
    pub fn is_available(self) -> bool {
        self.detect().is_some()
    }

    /// `scalar`, `portable`, `avx2` or `avx512`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Scalar => "scalar",
            Self::Portable => "portable",
            Self::Avx2 => "avx2",
            Self::Avx512 => "avx512",
        }
    }

    pub(crate) fn detect(self) -> Option<Cpu> {
        Cpu::detect(kernels::Backend::ALL[self as usize])
    }

    pub(crate) fn of(cpu: Cpu) -> Self {
        Self::ALL[cpu.backend() as usize]
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
