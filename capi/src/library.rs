//! The version and the back ends.

use std::ffi::c_char;

use blendlane::Backend::{Avx2, Avx512, Portable, Scalar};

use crate::enums::{Backend, Enum};

#[unsafe(no_mangle)]
pub extern "C" fn blendlane_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

#[unsafe(no_mangle)]
pub extern "C" fn blendlane_backend_is_available(backend: Enum<Backend>) -> bool {
    backend.known().is_some_and(|backend| backend.get().is_available())
}

#[unsafe(no_mangle)]
pub extern "C" fn blendlane_backend_name(backend: Enum<Backend>) -> *const c_char {
    let name = match backend.known().map(Backend::get) {
        Some(Scalar) => c"scalar",
        Some(Portable) => c"portable",
        Some(Avx2) => c"avx2",
        Some(Avx512) => c"avx512",
        _ => c"unknown",
    };
    name.as_ptr()
}
