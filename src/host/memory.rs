//! A host with its files in a map and its output captured, for tests and the playground.

use std::cell::RefCell;
use std::collections::BTreeMap;

use async_trait::async_trait;

use super::{Context, Entry, Host, HostError, Kind, Metadata, Stream, path};

/// Folders exist by holding files, and there are no links.
#[derive(Debug, Default)]
pub struct MemoryHost {
    pub context: Context,
    pub stdin: Vec<u8>,
    /// By absolute path.
    pub files: RefCell<BTreeMap<String, Vec<u8>>>,
    stdout: RefCell<Vec<u8>>,
    stderr: RefCell<Vec<u8>>,
}

impl MemoryHost {
    /// A host whose working folder is `cwd`. The paths of `files` are absolute, or relative to it.
    pub fn new(cwd: &str, files: impl IntoIterator<Item = (impl AsRef<str>, impl Into<Vec<u8>>)>) -> Self {
        Self {
            context: Context { cwd: cwd.into(), ..Context::default() },
            files: RefCell::new(
                files
                    .into_iter()
                    .map(|(path, content)| (path::join(cwd, path.as_ref()), content.into()))
                    .collect::<BTreeMap<_, _>>(),
            ),
            ..Self::default()
        }
    }

    /// Everything written to `stream` so far.
    pub fn output(&self, stream: Stream) -> String {
        String::from_utf8_lossy(&self.buffer(stream).borrow()).into_owned()
    }

    fn buffer(&self, stream: Stream) -> &RefCell<Vec<u8>> {
        match stream {
            Stream::Out => &self.stdout,
            Stream::Err => &self.stderr,
        }
    }
}

#[async_trait(?Send)]
impl Host for MemoryHost {
    fn context(&self) -> &Context {
        &self.context
    }

    async fn read_file(&self, path: &str) -> Result<Vec<u8>, HostError> {
        let found = self.inspect(path).await?;
        self.files.borrow().get(&found.real_path).cloned().ok_or(HostError::IsADirectory)
    }

    async fn read_stdin(&self) -> Result<Vec<u8>, HostError> {
        Ok(self.stdin.clone())
    }

    async fn list_dir(&self, path: &str) -> Result<Vec<Entry>, HostError> {
        let found = self.inspect(path).await?;
        if found.kind != Kind::Directory {
            return Err(HostError::NotADirectory);
        }
        Ok(Entry::first_steps(files_under(&self.files.borrow(), &found.real_path)))
    }

    async fn inspect(&self, path: &str) -> Result<Metadata, HostError> {
        let (real_path, files) = (path::normal(path), self.files.borrow());
        if let Some(content) = files.get(&real_path) {
            Ok(Metadata { kind: Kind::File, size: content.len() as u64, real_path })
        } else if real_path == self.context.cwd || files_under(&files, &real_path).next().is_some() {
            Ok(Metadata { kind: Kind::Directory, size: 0, real_path })
        } else if real_path.match_indices('/').any(|(end, _)| files.contains_key(&real_path[..end])) {
            Err(HostError::NotADirectory)
        } else {
            Err(HostError::NotFound)
        }
    }

    async fn write(&self, stream: Stream, bytes: &[u8]) {
        self.buffer(stream).borrow_mut().extend_from_slice(bytes);
    }
}

/// The files at any depth under `folder`, in order and relative to it.
fn files_under<'a>(files: &'a BTreeMap<String, Vec<u8>>, folder: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    path::keys_below(files, format!("{}/", folder.trim_end_matches('/')))
}
