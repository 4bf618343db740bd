//! The core as WebAssembly, with its allocator. The exports are those of `src/wasm.rs`.

#![cfg(target_arch = "wasm32")]
#![deny(unsafe_code)]

mod allocator;
