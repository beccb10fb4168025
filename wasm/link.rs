//! The module that `wasm/build` links. Link-time optimisation takes its level from the last crate,
//! so this empty one is built for speed, and the bindings can be built for size.

#![cfg(target_arch = "wasm32")]

pub use interloci_wasm::*;
