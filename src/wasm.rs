//! What the WebAssembly build exports.

use wasm_bindgen::prelude::*;

use crate::host::{HostObject, JavaScriptHost, panic_place, set_built_in_reader};

/// Says how this instance reads the files of the built-in providers. Call it before anything else.
#[wasm_bindgen(js_name = readBuiltInWith)]
pub fn read_built_in_with(reader: js_sys::Function) {
    set_built_in_reader(reader);
}

/// Runs the command line, and gives its exit status.
///
/// A trap or a panic surfaces as an uncaught exception, and the promise never settles. The instance is then unusable.
#[wasm_bindgen]
pub async fn run(host: HostObject, args: Vec<String>) -> u8 {
    throw_on_panic();
    crate::cli::run(&JavaScriptHost::new(host), args).await
}

/// Answers one request of the JavaScript API. The listener must not throw.
#[wasm_bindgen]
pub async fn call(host: HostObject, request: String, listener: js_sys::Function) -> String {
    throw_on_panic();
    let listener = |event: &str| drop(listener.call1(&JsValue::UNDEFINED, &event.into()));
    crate::api::call(&JavaScriptHost::new(host), &request, listener).await
}

/// The language server, with no transport. After a trap it is as unusable as the instance.
#[wasm_bindgen]
#[derive(Default)]
pub struct LanguageServer(crate::lsp::Server);

#[wasm_bindgen]
impl LanguageServer {
    #[wasm_bindgen(constructor)]
    pub fn new() -> LanguageServer {
        throw_on_panic();
        LanguageServer::default()
    }

    /// Takes the JSON-RPC messages that are waiting, and gives those to send back. Await one call before the next.
    pub async fn receive(&mut self, host: HostObject, messages: Vec<String>) -> Vec<String> {
        self.0.receive(&JavaScriptHost::new(host), &messages).await
    }
}

fn throw_on_panic() {
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic_place(panic))));
}
