//! A host backed by a JavaScript object. `pkg/src/host.ts` describes that object.

mod deploy;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::{self, ErrorKind, Read};

use async_trait::async_trait;
use js_sys::{Array, Function, Object, Promise, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use super::{Context, Entry, Host, HostError, Kind, Metadata, Stream, path};

#[wasm_bindgen]
extern "C" {
    pub type HostObject;
    #[wasm_bindgen(method, getter)]
    fn cwd(this: &HostObject) -> String;
    #[wasm_bindgen(method, getter)]
    fn env(this: &HostObject) -> Object;
    #[wasm_bindgen(method, getter, js_name = stdoutIsTerminal)]
    fn stdout_is_terminal(this: &HostObject) -> bool;
    #[wasm_bindgen(method, getter, js_name = stderrIsTerminal)]
    fn stderr_is_terminal(this: &HostObject) -> Option<bool>;
    #[wasm_bindgen(method, getter)]
    fn now(this: &HostObject) -> f64;
    #[wasm_bindgen(method, catch, js_name = readFile)]
    fn read_file(this: &HostObject, path: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch, js_name = readStdin)]
    fn read_stdin(this: &HostObject) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch, js_name = listDir)]
    fn list_dir(this: &HostObject, path: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn inspect(this: &HostObject, path: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, getter = readLink)]
    fn read_link_method(this: &HostObject) -> JsValue;
    #[wasm_bindgen(method, catch, js_name = readLink)]
    fn read_link(this: &HostObject, path: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch)]
    fn write(this: &HostObject, stream: &str, bytes: &[u8]) -> Result<JsValue, JsValue>;

    type Reader;
    #[wasm_bindgen(method, getter, js_name = expectedSize)]
    fn expected_size(this: &Reader) -> f64;
    #[wasm_bindgen(method, catch, js_name = read)]
    fn read_into(this: &Reader, target: &mut [u8]) -> Result<usize, JsValue>;

    /// An `Entry` or a `Metadata`.
    type Description;
    #[wasm_bindgen(method, getter)]
    fn name(this: &Description) -> String;
    #[wasm_bindgen(method, getter)]
    fn kind(this: &Description) -> String;
    #[wasm_bindgen(method, getter)]
    fn size(this: &Description) -> f64;
    #[wasm_bindgen(method, getter, js_name = realPath)]
    fn real_path(this: &Description) -> String;

    type Thrown;
    #[wasm_bindgen(method, getter)]
    fn code(this: &Thrown) -> JsValue;
    #[wasm_bindgen(method, getter)]
    fn message(this: &Thrown) -> Option<String>;
}

thread_local! {
    static BUILT_IN_READER: RefCell<Option<Function>> = const { RefCell::new(None) };
}

/// Takes the function that gives the bytes of a file of `providers/`, or a promise of them. It fails as a host does.
///
/// It is no part of the host object, which users write themselves.
pub fn set_built_in_reader(reader: Function) {
    BUILT_IN_READER.set(Some(reader));
}

pub async fn read_built_in(file_name: &str) -> Result<Vec<u8>, HostError> {
    let reader = BUILT_IN_READER.with_borrow(Option::clone).ok_or(HostError::NotFound)?;
    let contents = await_answer(reader.call1(&JsValue::UNDEFINED, &file_name.into())).await?;
    if contents.is_undefined() { Err(HostError::NotShipped) } else { read_contents(contents) }
}

pub struct JavaScriptHost {
    object: HostObject,
    context: Context,
}

impl JavaScriptHost {
    pub fn new(object: HostObject) -> Self {
        let variable = |pair: JsValue| {
            let pair: Array = pair.unchecked_into();
            Some((pair.get(0).as_string()?, pair.get(1).as_string()?))
        };
        let context = Context {
            cwd: path::normal(&object.cwd()),
            env: Object::entries(&object.env()).iter().filter_map(variable).collect::<BTreeMap<_, _>>(),
            stdout_is_terminal: object.stdout_is_terminal(),
            stderr_is_terminal: object.stderr_is_terminal().unwrap_or(false),
            now: object.now() as i64,
        };
        Self { object, context }
    }
}

#[async_trait(?Send)]
impl Host for JavaScriptHost {
    fn context(&self) -> &Context {
        &self.context
    }

    async fn read_file(&self, path: &str) -> Result<Vec<u8>, HostError> {
        read_contents(await_answer(self.object.read_file(path)).await?)
    }

    async fn read_stdin(&self) -> Result<Vec<u8>, HostError> {
        read_contents(await_answer(self.object.read_stdin()).await?)
    }

    async fn read_stdin_part(&self) -> Result<Vec<u8>, HostError> {
        Ok(super::read_part(&mut await_answer(self.object.read_stdin()).await?.unchecked_into::<Reader>())?)
    }

    async fn list_dir(&self, path: &str) -> Result<Vec<Entry>, HostError> {
        let entries: Array = await_answer(self.object.list_dir(path)).await?.unchecked_into();
        let entries = entries.iter().map(JsValue::unchecked_into::<Description>);
        Ok(entries.map(|entry| Entry { name: entry.name(), kind: kind_of(&entry) }).collect())
    }

    async fn inspect(&self, path: &str) -> Result<Metadata, HostError> {
        let found: Description = await_answer(self.object.inspect(path)).await?.unchecked_into();
        Ok(Metadata { kind: kind_of(&found), size: found.size() as u64, real_path: path::normal(&found.real_path()) })
    }

    async fn read_link(&self, path: &str) -> Result<String, HostError> {
        if self.object.read_link_method().is_undefined() {
            return Err(HostError::NotFound);
        }
        await_answer(self.object.read_link(path)).await?.as_string().ok_or(HostError::NotFound)
    }

    async fn write(&self, stream: Stream, bytes: &[u8]) {
        let stream = match stream {
            Stream::Out => "out",
            Stream::Err => "err",
        };
        if let Err(error) = await_answer(self.object.write(stream, bytes)).await {
            wasm_bindgen::throw_str(&error.to_string());
        }
    }
}

impl Read for Reader {
    fn read(&mut self, target: &mut [u8]) -> io::Result<usize> {
        self.read_into(target).map_err(to_io_error)
    }
}

/// Waits for a method's answer, if that is a promise.
async fn await_answer(answer: Result<JsValue, JsValue>) -> io::Result<JsValue> {
    match answer.map_err(to_io_error)?.dyn_into::<Promise>() {
        Ok(promise) => JsFuture::from(promise).await.map_err(to_io_error),
        Err(value) => Ok(value),
    }
}

fn read_contents(contents: JsValue) -> Result<Vec<u8>, HostError> {
    if let Some(bytes) = contents.dyn_ref::<Uint8Array>() {
        return Ok(bytes.to_vec());
    }
    let reader: Reader = contents.unchecked_into();
    let expected = reader.expected_size() as u64;
    super::read_all(reader, expected)
}

fn kind_of(description: &Description) -> Kind {
    match description.kind().as_str() {
        "file" => Kind::File,
        "directory" => Kind::Directory,
        "link" => Kind::Link,
        _ => Kind::Other,
    }
}

/// An exception with no `code` is a bug or a stack overflow. It is thrown on, so that it cannot pass for a missing file.
fn to_io_error(thrown: JsValue) -> io::Error {
    let thrown: Thrown = thrown.unchecked_into();
    let Some(code) = thrown.code().as_string() else { wasm_bindgen::throw_val(thrown.into()) };
    match code.as_str() {
        "ENOENT" => ErrorKind::NotFound.into(),
        "EACCES" | "EPERM" => ErrorKind::PermissionDenied.into(),
        "EISDIR" => ErrorKind::IsADirectory.into(),
        "ENOTDIR" => ErrorKind::NotADirectory.into(),
        _ if let Some((.., words)) = super::CAUSES.iter().find(|(name, ..)| *name == code) => io::Error::other(*words),
        _ => io::Error::other(thrown.message().unwrap_or(code)),
    }
}
