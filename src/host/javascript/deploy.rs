//! The methods of `DeployHost` in `pkg/src/host.ts`.

use std::time::Duration;

use async_trait::async_trait;
use js_sys::{JSON, Uint8Array};
use wasm_bindgen::prelude::*;

use super::{JavaScriptHost, await_answer};
use crate::host::{Command, DeployHost, HostError, Occurrence, Signal, Stream};

type Answer = Result<JsValue, JsValue>;

#[wasm_bindgen]
extern "C" {
    type DeployObject;
    #[wasm_bindgen(method, catch, js_name = writeFile)]
    fn write_file(this: &DeployObject, path: &str, bytes: Uint8Array, mode: u32) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch, js_name = makeDir)]
    fn make_dir(this: &DeployObject, path: &str, mode: u32) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch, js_name = removeFile)]
    fn remove_file(this: &DeployObject, path: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch, js_name = removeFolder)]
    fn remove_folder(this: &DeployObject, path: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn rename(this: &DeployObject, from: &str, to: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn mode(this: &DeployObject, path: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch, js_name = setMode)]
    fn set_mode(this: &DeployObject, path: &str, mode: u32) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn lock(this: &DeployObject, path: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn unlock(this: &DeployObject) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn start(this: &DeployObject, command: JsValue) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn signal(this: &DeployObject, signal: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn wait(this: &DeployObject, milliseconds: f64) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method)]
    fn clock(this: &DeployObject) -> f64;
    #[wasm_bindgen(method, catch)]
    fn ask(this: &DeployObject, question: &str) -> Result<JsValue, JsValue>;

    type OccurrenceObject;
    #[wasm_bindgen(method, getter)]
    fn kind(this: &OccurrenceObject) -> String;
    #[wasm_bindgen(method, getter)]
    fn bytes(this: &OccurrenceObject) -> Vec<u8>;
    #[wasm_bindgen(method, getter)]
    fn status(this: &OccurrenceObject) -> Option<i32>;
}

impl JavaScriptHost {
    async fn call(&self, method: impl FnOnce(&DeployObject) -> Answer) -> Result<JsValue, HostError> {
        Ok(await_answer(method(self.object.unchecked_ref())).await?)
    }
}

#[async_trait(?Send)]
impl DeployHost for JavaScriptHost {
    async fn write_file(&self, path: &str, bytes: &[u8], mode: u32) -> Result<(), HostError> {
        self.call(|host| host.write_file(path, bytes.into(), mode)).await.map(drop)
    }

    async fn make_dir(&self, path: &str, mode: u32) -> Result<(), HostError> {
        self.call(|host| host.make_dir(path, mode)).await.map(drop)
    }

    async fn remove_file(&self, path: &str) -> Result<(), HostError> {
        self.call(|host| host.remove_file(path)).await.map(drop)
    }

    async fn remove_folder(&self, path: &str) -> Result<(), HostError> {
        self.call(|host| host.remove_folder(path)).await.map(drop)
    }

    async fn rename(&self, from: &str, to: &str) -> Result<(), HostError> {
        self.call(|host| host.rename(from, to)).await.map(drop)
    }

    async fn mode(&self, path: &str) -> Result<u32, HostError> {
        Ok(self.call(|host| host.mode(path)).await?.unchecked_into_f64() as u32)
    }

    async fn set_mode(&self, path: &str, mode: u32) -> Result<(), HostError> {
        self.call(|host| host.set_mode(path, mode)).await.map(drop)
    }

    async fn lock(&self, path: &str) -> Result<bool, HostError> {
        Ok(self.call(|host| host.lock(path)).await?.is_truthy())
    }

    async fn unlock(&self) {
        let _ = self.call(DeployObject::unlock).await;
    }

    async fn start(&self, command: &Command) -> Result<(), HostError> {
        let json = serde_json::to_string(command).unwrap_or_default();
        self.call(|host| host.start(JSON::parse(&json)?)).await.map(drop)
    }

    async fn signal(&self, signal: Signal) {
        let name = match signal {
            Signal::Interrupt => "SIGINT",
            Signal::Terminate => "SIGTERM",
            Signal::Kill => "SIGKILL",
        };
        let _ = self.call(|host| host.signal(name)).await;
    }

    async fn wait(&self, longest: Duration) -> Result<Option<Occurrence>, HostError> {
        let answer = self.call(|host| host.wait(longest.as_secs_f64() * 1000.0)).await?;
        let occurred = answer.is_object().then(|| answer.unchecked_into::<OccurrenceObject>());
        Ok(occurred.map(|occurred| match occurred.kind().as_str() {
            "out" => Occurrence::Output(Stream::Out, occurred.bytes()),
            "err" => Occurrence::Output(Stream::Err, occurred.bytes()),
            "exit" => Occurrence::Exit(occurred.status()),
            _ => Occurrence::Interrupt,
        }))
    }

    fn clock(&self) -> Duration {
        Duration::try_from_secs_f64(self.object.unchecked_ref::<DeployObject>().clock() / 1000.0).unwrap_or_default()
    }

    async fn ask(&self, question: &str) -> Result<Option<String>, HostError> {
        Ok(self.call(|host| host.ask(question)).await?.as_string())
    }
}
