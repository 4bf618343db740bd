//! The effects that only `deploy`, `destroy` and `fetch` need.

use std::collections::BTreeMap;
use std::time::Duration;

use async_trait::async_trait;
use serde::Serialize;

use super::{Host, HostError, Stream};

/// A host that can also change files and run a process, one at a time. Modes are Unix permission bits.
#[async_trait(?Send)]
pub trait DeployHost: Host {
    /// Replaces a file in one step: whenever the run ends, it holds either all of `bytes` or what it held before.
    async fn write_file(&self, path: &str, bytes: &[u8], mode: u32) -> Result<(), HostError>;

    /// Makes a folder, and those above it, where they are missing.
    async fn make_dir(&self, path: &str, mode: u32) -> Result<(), HostError>;

    async fn remove_file(&self, path: &str) -> Result<(), HostError>;

    /// Removes a folder and all that is in it, without following links.
    async fn remove_folder(&self, path: &str) -> Result<(), HostError>;

    async fn rename(&self, from: &str, to: &str) -> Result<(), HostError>;

    async fn mode(&self, path: &str) -> Result<u32, HostError>;

    async fn set_mode(&self, path: &str, mode: u32) -> Result<(), HostError>;

    /// Locks a file, which it makes if need be, or answers `false` if another run has. The lock lasts until
    /// this process has unlocked or died, and the process that it started has ended.
    ///
    /// Until `unlock`, Ctrl-C does not end the process, and is reported by `wait`.
    async fn lock(&self, path: &str) -> Result<bool, HostError>;

    async fn unlock(&self);

    /// Starts a process in a group of its own, with no shell and no standard input. It must be able to outlive this
    /// one: Terraform would die in mid-change of writing to a broken pipe. Its output must not pass through a disk,
    /// since Terraform prints its state when the disk is full.
    async fn start(&self, command: &Command) -> Result<(), HostError>;

    /// Signals the process that was started last. That it has ended is no fault.
    async fn signal(&self, signal: Signal);

    /// Waits for the next occurrence, or for about `longest`. With no process running, this is a sleep.
    async fn wait(&self, longest: Duration) -> Result<Option<Occurrence>, HostError>;

    /// The time since some fixed moment. It never runs backwards.
    fn clock(&self) -> Duration;

    /// Asks on the terminal, or answers `None` if there is none. Ctrl-C gives an empty line.
    async fn ask(&self, question: &str) -> Result<Option<String>, HostError>;
}

/// Not `Debug`, since the environment holds secrets.
#[derive(Clone, Serialize)]
pub struct Command {
    pub program: String,
    pub args: Vec<String>,
    pub cwd: String,
    /// The whole environment.
    pub env: BTreeMap<String, String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    /// SIGINT, to the process alone.
    Interrupt,
    /// SIGTERM, to the process alone, which then stops its providers in good order.
    Terminate,
    /// SIGKILL, to its whole group, even after the process itself has ended.
    Kill,
}

pub enum Occurrence {
    /// Cut at any byte.
    Output(Stream, Vec<u8>),
    /// It follows the last output. There is no status if a signal ended the process.
    Exit(Option<i32>),
    /// Ctrl-C, or a SIGTERM or SIGHUP for this process.
    Interrupt,
}
