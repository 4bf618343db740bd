//! The host of the native binary: the operating system, through the standard library.

mod built_in;
mod deploy;
mod process;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::cell::OnceCell;
use std::io::{self, ErrorKind, IsTerminal, Read, Write};
use std::path::{MAIN_SEPARATOR, Path};
use std::time::{Duration, SystemTime};
use std::{env, fs, thread};

use async_trait::async_trait;
pub use built_in::read_built_in;

use super::{Context, Entry, Host, HostError, Kind, Metadata, Stream, path};

#[derive(Debug)]
pub struct NativeHost {
    context: Context,
    write_failure: OnceCell<HostError>,
    deploying: deploy::Deploying,
}

impl NativeHost {
    /// Fails when the working folder cannot be found.
    pub fn new() -> Result<Self, HostError> {
        let context = Context {
            cwd: path::normal(&with_forward_slashes(&env::current_dir()?)),
            env: env::vars_os()
                .map(|(name, value)| (name.display().to_string(), value.display().to_string()))
                .collect(),
            stdout_is_terminal: io::stdout().is_terminal(),
            stderr_is_terminal: io::stderr().is_terminal(),
            now: SystemTime::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_secs().cast_signed()),
        };
        Ok(Self { context, write_failure: OnceCell::new(), deploying: Default::default() })
    }

    /// Why some output was lost, as on a full disk.
    pub fn write_failure(&self) -> Option<&HostError> {
        self.write_failure.get()
    }
}

#[async_trait(?Send)]
impl Host for NativeHost {
    fn context(&self) -> &Context {
        &self.context
    }

    async fn read_file(&self, path: &str) -> Result<Vec<u8>, HostError> {
        let file = fs::File::open(path)?;
        super::read_all(&file, file.metadata()?.len())
    }

    async fn read_stdin(&self) -> Result<Vec<u8>, HostError> {
        super::read_all(Stdin, 0)
    }

    async fn read_stdin_part(&self) -> Result<Vec<u8>, HostError> {
        Ok(super::read_part(&mut Stdin)?)
    }

    async fn list_dir(&self, path: &str) -> Result<Vec<Entry>, HostError> {
        let describe = |entry: io::Result<fs::DirEntry>| {
            let entry = entry?;
            Ok(Entry { name: entry.file_name().display().to_string(), kind: entry.file_type()?.into() })
        };
        fs::read_dir(path)?.map(describe).collect()
    }

    async fn inspect(&self, path: &str) -> Result<Metadata, HostError> {
        let metadata = fs::metadata(path)?;
        let kind = metadata.file_type().into();
        // A pipe such as /dev/fd/63 has no real path.
        let real_path = if kind == Kind::Other { path.into() } else { with_forward_slashes(&fs::canonicalize(path)?) };
        Ok(Metadata { kind, size: metadata.len(), real_path: path::normal(&real_path) })
    }

    async fn read_link(&self, path: &str) -> Result<String, HostError> {
        Ok(with_forward_slashes(&fs::read_link(path)?))
    }

    async fn write(&self, stream: Stream, bytes: &[u8]) {
        let written = match stream {
            Stream::Out => write_all(io::stdout(), bytes),
            Stream::Err => write_all(io::stderr(), bytes),
        };
        if let Err(error) = written
            && error.kind() != ErrorKind::BrokenPipe
        {
            self.write_failure.get_or_init(|| error.into());
        }
    }
}

impl From<fs::FileType> for Kind {
    fn from(file_type: fs::FileType) -> Self {
        if file_type.is_file() {
            Self::File
        } else if file_type.is_dir() {
            Self::Directory
        } else if file_type.is_symlink() {
            Self::Link
        } else {
            Self::Other
        }
    }
}

struct Stdin;

impl Read for Stdin {
    fn read(&mut self, target: &mut [u8]) -> io::Result<usize> {
        when_ready(|| io::stdin().read(target))
    }
}

fn write_all(mut stream: impl Write, mut bytes: &[u8]) -> io::Result<()> {
    while !bytes.is_empty() {
        match when_ready(|| stream.write(bytes))? {
            0 => return Err(ErrorKind::WriteZero.into()),
            written => bytes = &bytes[written..],
        }
    }
    when_ready(|| stream.flush())
}

/// Waits out a pipe that another process has made non-blocking.
fn when_ready<T>(mut attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    loop {
        match attempt() {
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {
                thread::sleep(Duration::from_millis(1));
            }
            result => return result,
        }
    }
}

/// Also drops the `\\?\` that Windows puts before a canonical path.
fn with_forward_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/").replacen("//?/UNC/", "//", 1).replacen("//?/", "", 1)
}
