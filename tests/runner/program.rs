//! Runs tfgate's command line on some files: in this process, or with `WASM=1` in the built WebAssembly.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::{env, thread};

use serde::{Deserialize, Serialize};
use tfgate::deploy::simulation::{Script, SimulatedHost};
use tfgate::host::{MemoryHost, Stream};

/// The working folder, as it appears in any output.
const FOLDER: &str = "/project";
/// The time of every run: 2026-01-01.
const NOW: i64 = 1_767_225_600;
/// As much as the native binary has.
const STACK_BYTES: usize = 256 << 20;

/// Text by path.
pub type Files = BTreeMap<String, String>;
pub type Environment = BTreeMap<String, String>;

#[derive(Serialize)]
pub struct Run<'a> {
    pub args: Vec<String>,
    pub files: &'a Files,
    pub env: &'a Environment,
}

#[derive(Deserialize)]
pub struct Output {
    pub status: u8,
    pub stdout: String,
    pub stderr: String,
}

fn is_wasm() -> bool {
    env::var_os("WASM").is_some_and(|value| !value.is_empty())
}

/// Panics if the WebAssembly is wanted and cannot run, as when it is out of date. That is said once, not by each test.
pub fn assert_it_starts() {
    if is_wasm() {
        Run { args: vec!["--version".into()], files: &Files::new(), env: &Environment::new() }.output();
    }
}

thread_local! {
    /// The process of `tests/runner/wasm-worker.js`, which ends when its input closes.
    static WORKER: RefCell<Option<Child>> = const { RefCell::new(None) };
}

impl Run<'_> {
    pub fn output(&self) -> Output {
        if is_wasm() {
            return self.in_wasm();
        }
        thread::scope(|scope| {
            let builder = thread::Builder::new().stack_size(STACK_BYTES);
            builder.spawn_scoped(scope, || self.natively()).unwrap().join().expect("tfgate panicked")
        })
    }

    fn natively(&self) -> Output {
        let mut memory = MemoryHost::new(FOLDER, self.files.clone());
        memory.context.env = self.env.clone();
        memory.context.now = NOW;
        let host = SimulatedHost::new(memory, Script::default());
        let status = pollster::block_on(tfgate::cli::run(&host, self.args.clone()));
        Output { status, stdout: host.memory.output(Stream::Out), stderr: host.memory.output(Stream::Err) }
    }

    fn in_wasm(&self) -> Output {
        let mut worker = WORKER.take().unwrap_or_else(start_worker);
        let request = serde_json::json!({ "run": self, "folder": FOLDER, "now": NOW });
        writeln!(worker.stdin.as_mut().unwrap(), "{request}").expect("the worker takes a request");

        // The worker writes one line for each request, so this reader cannot read too far.
        let mut reply = String::new();
        BufReader::new(worker.stdout.as_mut().unwrap()).read_line(&mut reply).unwrap();
        if reply.is_empty() {
            panic!("the WebAssembly's worker ended with {}", worker.wait().unwrap());
        }
        WORKER.set(Some(worker));
        match serde_json::from_str::<Result<Output, String>>(&reply).unwrap() {
            Ok(output) => output,
            Err(reason) => panic!("{reason}"),
        }
    }
}

fn start_worker() -> Child {
    let mut node = Command::new("node");
    node.arg("tests/runner/wasm-worker.js").env_remove("NATIVE").stdin(Stdio::piped()).stdout(Stdio::piped());
    node.spawn().expect("WASM=1 needs node on PATH")
}
