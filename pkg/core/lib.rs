//! The exports are those of `src/wasm.rs`.

use tfgate as _;
