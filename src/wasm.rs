//! What the WebAssembly build exports.

mod allocator;

use wasm_bindgen::prelude::*;

use crate::host::{HostObject, JavaScriptHost, panic_place};

/// Runs the command line, and gives its exit status.
///
/// A trap or a panic surfaces as an uncaught exception, and the promise never settles. The instance is then unusable.
#[wasm_bindgen]
pub async fn run(host: HostObject, args: Vec<String>) -> u8 {
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic_place(panic))));
    crate::cli::run(&JavaScriptHost::new(host), args).await
}
