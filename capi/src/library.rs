//! The version and the back ends.

use std::ffi::c_char;

use blendlane::Backend;

use crate::args::unknown;
use crate::status::Outcome;

/// The release of the library that is running, to compare with `BLENDLANE_VERSION`.
#[unsafe(no_mangle)]
pub extern "C" fn blendlane_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// An instruction set. All give the same bits, and every object starts on the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct BlendlaneBackend(u32);

impl BlendlaneBackend {
    /// The fastest one of this CPU.
    pub const BEST: Self = Self(0);
    /// One lane at a time, on any CPU.
    pub const SCALAR: Self = Self(1);
    /// SSE2, NEON or wasm `simd128`, on any CPU.
    pub const PORTABLE: Self = Self(2);
    /// 256-bit vectors on x86-64.
    pub const AVX2: Self = Self(3);
    /// 512-bit vectors on x86-64.
    pub const AVX512: Self = Self(4);

    fn known(self) -> Option<Backend> {
        match self {
            Self::BEST => Some(Backend::best()),
            Self::SCALAR => Some(Backend::Scalar),
            Self::PORTABLE => Some(Backend::Portable),
            Self::AVX2 => Some(Backend::Avx2),
            Self::AVX512 => Some(Backend::Avx512),
            _ => None,
        }
    }

    pub(crate) fn get(self) -> Outcome<Backend> {
        self.known().ok_or_else(|| unknown("backend", self.0, "BlendlaneBackend"))
    }
}

/// Whether this CPU can run a back end. It is false for an unknown one.
#[unsafe(no_mangle)]
pub extern "C" fn blendlane_backend_is_available(backend: BlendlaneBackend) -> bool {
    backend.known().is_some_and(Backend::is_available)
}

/// `scalar`, `portable`, `avx2`, `avx512` or `unknown`, as a static string.
/// `BLENDLANE_BACKEND_BEST` gives the name of the one that it stands for.
#[unsafe(no_mangle)]
pub extern "C" fn blendlane_backend_name(backend: BlendlaneBackend) -> *const c_char {
    let name = match backend.known() {
        Some(Backend::Scalar) => c"scalar",
        Some(Backend::Portable) => c"portable",
        Some(Backend::Avx2) => c"avx2",
        Some(Backend::Avx512) => c"avx512",
        _ => c"unknown",
    };
    name.as_ptr()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_back_end_has_a_constant() {
        let known: Vec<_> = (1..).map_while(|number| BlendlaneBackend(number).known()).collect();
        assert_eq!(known, Backend::ALL);
    }
}
