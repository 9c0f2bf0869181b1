//! The WebAssembly module under the npm package. `../src/wasm.ts` declares its exports.
//!
//! An export that takes a reference or a box relies on the script's `Handle`, which passes only
//! the address of a live object of the right type.

mod bake;
mod calls;
mod channels;
mod facts;
mod gaits;
mod palette;
mod setup;
mod travel;
mod troupe;
mod turns;
