//! The host-call interface: the core's only way to files, processes, the clock, the environment and the terminal.
//!
//! Hosts hold no logic. Every path, given or returned, is absolute with forward slashes (`C:/...` on Windows).

mod deploy;
#[cfg(target_arch = "wasm32")]
mod javascript;
mod memory;
#[cfg(not(target_arch = "wasm32"))]
mod native;
pub(crate) mod path;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::io::{self, ErrorKind, Read};
use std::panic::PanicHookInfo;

use async_trait::async_trait;

pub use deploy::{Command, DeployHost, Occurrence, Signal};
#[cfg(target_arch = "wasm32")]
pub use javascript::{HostObject, JavaScriptHost, set_built_in_reader};
pub use memory::MemoryHost;
#[cfg(not(target_arch = "wasm32"))]
pub use native::NativeHost;

use crate::limits::{self, Limit};

/// The outside world. Calls are `async` because some hosts, such as an editor, have no choice.
///
/// It is always used as `dyn Host`, so that the WebAssembly holds one copy of the code that calls it.
#[async_trait(?Send)]
pub trait Host {
    fn context(&self) -> &Context;

    async fn read_file(&self, path: &str) -> Result<Vec<u8>, HostError>;

    /// Reads a file of `providers/`, by a name that `knowledge::built_in` gives.
    ///
    /// These files belong to the program and not to the outside world, so all hosts share this method.
    async fn read_built_in(&self, file_name: &str) -> Result<Cow<'static, [u8]>, HostError> {
        #[cfg(target_arch = "wasm32")]
        let contents = javascript::read_built_in(file_name).await.map(Cow::Owned);
        #[cfg(not(target_arch = "wasm32"))]
        let contents = native::read_built_in(file_name).map(Cow::Borrowed);
        contents
    }

    /// Reads standard input to its end.
    async fn read_stdin(&self) -> Result<Vec<u8>, HostError>;

    /// Waits for some standard input, and gives what has arrived: nothing only at its end.
    async fn read_stdin_part(&self) -> Result<Vec<u8>, HostError> {
        Err(HostError::Other("this host cannot read it in parts".into()))
    }

    /// Lists a folder in no particular order, without following the links in it.
    async fn list_dir(&self, path: &str) -> Result<Vec<Entry>, HostError>;

    /// Describes what a path leads to, following links.
    async fn inspect(&self, path: &str) -> Result<Metadata, HostError>;

    /// The text of a link, which may be a relative path. A host need not know it.
    async fn read_link(&self, _path: &str) -> Result<String, HostError> {
        Err(HostError::NotFound)
    }

    /// Writes all of `bytes`, unless the reader has gone away, which is no fault.
    async fn write(&self, stream: Stream, bytes: &[u8]);
}

/// What stays the same for a whole run.
#[derive(Clone, Debug, Default)]
pub struct Context {
    pub cwd: String,
    pub env: BTreeMap<String, String>,
    pub stdout_is_terminal: bool,
    pub stderr_is_terminal: bool,
    /// Seconds since the Unix epoch.
    pub now: i64,
}

impl Context {
    pub fn wants_progress(&self) -> bool {
        self.stderr_is_terminal && self.env.get("TERM").is_none_or(|name| name != "dumb")
    }

    pub fn wants_colour(&self) -> bool {
        self.stdout_is_terminal && self.env.get("NO_COLOR").is_none_or(String::is_empty)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub name: String,
    pub kind: Kind,
}

impl Entry {
    /// The entries of a folder, given the paths from it to all the files below it, in order.
    pub(crate) fn first_steps<'a>(files: impl Iterator<Item = &'a str>) -> Vec<Entry> {
        let mut entries = Vec::new();
        for file in files {
            entries.push(match file.split_once('/') {
                Some((folder, _)) => Entry { name: folder.into(), kind: Kind::Directory },
                None => Entry { name: file.into(), kind: Kind::File },
            });
        }
        entries.dedup();
        entries
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Metadata {
    /// Never [`Kind::Link`].
    pub kind: Kind,
    pub size: u64,
    /// The path with every link resolved.
    pub real_path: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    File,
    Directory,
    Link,
    /// A pipe, a socket or a device.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum Stream {
    Out,
    Err,
}

/// Why a call failed. The common causes read the same on every host.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HostError {
    NotFound,
    PermissionDenied,
    IsADirectory,
    NotADirectory,
    /// It is larger than a plan may be, or has no end.
    TooLarge,
    /// It is a built-in provider's file, and the program that embeds tfgate was shipped without those.
    NotShipped,
    Other(String),
}

impl fmt::Display for HostError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::NotFound => "no such file or folder",
            Self::PermissionDenied => "permission denied",
            Self::IsADirectory => "it is a folder, not a file",
            Self::NotADirectory => "a file stands where a folder is expected",
            Self::TooLarge => return write!(formatter, "it is {}", Limit::Plan),
            Self::NotShipped => "this program was shipped without it",
            Self::Other(cause) => cause,
        })
    }
}

impl std::error::Error for HostError {}

/// The rarer causes: Node's code, Rust's name for the kind (not all are stable), and our words.
const CAUSES: [(&str, &str, &str); 9] = [
    ("ELOOP", "FilesystemLoop", "symbolic links lead round in a circle"),
    ("ENAMETOOLONG", "InvalidFilename", "the name is too long"),
    ("ERR_INVALID_ARG_VALUE", "InvalidInput", "the system cannot use that name"),
    ("EEXIST", "AlreadyExists", "it exists already"),
    ("ENOTEMPTY", "DirectoryNotEmpty", "the folder is not empty"),
    ("ENOSPC", "StorageFull", "the disk is full"),
    ("EROFS", "ReadOnlyFilesystem", "the disk is read-only"),
    ("EXDEV", "CrossesDevices", "it is on another disk"),
    ("EBUSY", "ResourceBusy", "it is in use"),
];

impl From<io::Error> for HostError {
    fn from(error: io::Error) -> Self {
        let kind = format!("{:?}", error.kind());
        match error.kind() {
            ErrorKind::NotFound => Self::NotFound,
            ErrorKind::PermissionDenied => Self::PermissionDenied,
            ErrorKind::IsADirectory => Self::IsADirectory,
            ErrorKind::NotADirectory => Self::NotADirectory,
            _ if let Some((.., words)) = CAUSES.iter().find(|(_, name, _)| *name == kind) => {
                Self::Other((*words).into())
            }
            _ => Self::Other(error.to_string()),
        }
    }
}

/// Reads to the end, unless that is further than any plan may go. `expected` is zero if the size is not known.
fn read_all(mut reader: impl Read, expected: u64) -> Result<Vec<u8>, HostError> {
    let (mut bytes, mut wanted) = (Vec::new(), expected.max(1 << 12));
    loop {
        // Left to itself, a vector would double to more than WebAssembly allows.
        let room = wanted.min((limits::PLAN_BYTES - bytes.len()) as u64) as usize + 1;
        bytes.try_reserve_exact(room).map_err(io::Error::from)?;
        if reader.by_ref().take(room as u64).read_to_end(&mut bytes)? < room {
            bytes.shrink_to_fit();
            return Ok(bytes);
        }
        if bytes.len() > limits::PLAN_BYTES {
            return Err(HostError::TooLarge);
        }
        wanted = 3 * bytes.len() as u64;
    }
}

/// What one read gives, which is enough to take all that a pipe holds.
fn read_part(reader: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut part = vec![0; 256 << 10];
    let length = reader.read(&mut part)?;
    part.truncate(length);
    Ok(part)
}

/// All that may be shown of a panic: its message can quote the input, and so a secret.
pub fn panic_place(panic: &PanicHookInfo<'_>) -> String {
    panic.location().map_or_else(|| "panic".into(), |place| format!("panic at {place}"))
}
