//! A snapshot of the project's files, so that evaluation can be synchronous though host calls are not.
//!
//! Asking for a path that is not loaded gives `Pending`. `Files::run_until_loaded` then fetches it and runs the work again.

mod absence;
mod boundary;
mod links;
mod load_error;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

pub use absence::Absence;
pub use boundary::{Boundary, is_in_git_folder, is_stream, project_folder, repository, whole_repository};
pub use load_error::LoadError;
use rustc_hash::FxHashMap;

pub(crate) use crate::host::path;
use crate::host::{Entry, Host, HostError, Kind, Metadata};
use crate::limits::{self, Limit};
use crate::meter;
use crate::source::{Source, Sources, Tier, decode};

#[derive(Clone, Debug)]
pub enum Node {
    File(Rc<[u8]>),
    /// Sorted by name.
    Folder(Rc<[Entry]>),
}

/// Why there is nothing to read at a path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unread {
    Pending,
    /// Beyond the `Boundary`.
    Outside,
    Past(Limit),
    Failed(HostError),
}

impl std::fmt::Display for Unread {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Unread::Pending => f.write_str("it is not loaded yet"),
            Unread::Outside => {
                f.write_str("it is outside the project, or a link to nothing; to reach outside, pass --allow-read")
            }
            Unread::Past(limit) => write!(f, "it is {limit}"),
            Unread::Failed(error) => error.fmt(f),
        }
    }
}

/// Picks, by its kind and path, what to fetch along with a folder.
pub type PrefetchFilter = Rc<dyn Fn(Kind, &str) -> bool>;

/// Paths here are absolute.
pub struct Files {
    pub cwd: String,
    pub sources: Sources,
    pub boundary: Boundary,
    /// Where each folder that is loaded really is.
    real_folders: RefCell<FxHashMap<String, String>>,
    /// Where each file that is loaded really is, if that is somewhere else.
    real_files: RefCell<FxHashMap<String, String>>,
    /// Where each link that could not be followed claims to lead.
    broken_links: RefCell<FxHashMap<String, String>>,
    /// By path, and by whether a folder was wanted there.
    absences: RefCell<FxHashMap<(String, bool), Option<Absence>>>,
    nodes: RefCell<FxHashMap<String, Result<Node, Unread>>>,
    texts: RefCell<FxHashMap<String, Rc<Source>>>,
    wanted: RefCell<BTreeMap<String, Option<PrefetchFilter>>>,
}

impl Files {
    pub fn new(cwd: &str, boundary: Boundary) -> Files {
        let (sources, real_folders, real_files, broken_links, absences, nodes, texts, wanted) = Default::default();
        Files {
            cwd: cwd.into(),
            sources,
            boundary,
            real_folders,
            real_files,
            broken_links,
            absences,
            nodes,
            texts,
            wanted,
        }
    }

    /// Runs the work until it has had every file that it asks for.
    pub async fn run_until_loaded<T>(&self, host: &dyn Host, mut work: impl FnMut() -> T) -> T {
        let mut round = 0;
        loop {
            round += 1;
            let result = work();
            let mut wanted = self.wanted.take();
            if wanted.is_empty() {
                return result;
            }
            while let Some((path, prefetch)) = wanted.pop_first() {
                let known = self.nodes.borrow().get(&path).cloned();
                let node = match known {
                    Some(node) => node,
                    None if round > limits::FILE_CHAIN => Err(Unread::Past(Limit::FileChain)),
                    None => self.fetch(host, &path).await,
                };
                if let (Ok(Node::Folder(entries)), Some(is_needed)) = (&node, &prefetch) {
                    let inside = entries.iter().map(|entry| (entry.kind, path::join(&path, &entry.name)));
                    let needed = inside.filter(|(kind, path)| is_needed(*kind, path));
                    wanted.extend(needed.map(|(_, path)| (path, prefetch.clone())));
                }
                self.nodes.borrow_mut().insert(path, node);
            }
        }
    }

    /// Asks for a folder and for things at any depth in it, which would otherwise take a run for each level.
    pub fn request_tree(&self, folder: &str, prefetch: PrefetchFilter) {
        self.wanted.borrow_mut().insert(folder.into(), Some(prefetch));
    }

    /// Whether the work at hand has missed a file, and so will be run again.
    pub fn is_waiting(&self) -> bool {
        !self.wanted.borrow().is_empty()
    }

    async fn fetch(&self, host: &dyn Host, path: &str) -> Result<Node, Unread> {
        let found = self.boundary.inspect(host, path).await;
        if found == Err(Unread::Outside) {
            self.note_broken_link(host, path).await;
        }
        let found = found?;
        if meter::is_memory_full() {
            return Err(Unread::Past(Limit::Memory));
        }
        if found.kind != Kind::Directory {
            if found.real_path != path {
                self.real_files.borrow_mut().insert(path.into(), found.real_path.clone());
            }
            return Ok(Node::File(self.read(host, path, &found, (limits::FILE_BYTES, Limit::File)).await?.into()));
        }
        let is_same = |above: &String| self.real_folder(above).is_some_and(|real| real == found.real_path);
        if path::ancestors(path).filter(is_same).count() >= limits::LINK_TURNS {
            return Err(Unread::Past(Limit::LinkTurns));
        }
        self.real_folders.borrow_mut().insert(path.into(), found.real_path);
        let mut entries = host.list_dir(path).await.map_err(Unread::Failed)?;
        entries.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(Node::Folder(entries.into()))
    }

    async fn note_broken_link(&self, host: &dyn Host, link: &str) {
        let folder = path::join(link, "..");
        if let Ok(found) = self.boundary.inspect(host, &folder).await
            && let Ok(text) = host.read_link(link).await
        {
            // A link's text starts from where its folder really is.
            let start = self.boundary.as_named(&folder, found.real_path);
            self.broken_links.borrow_mut().insert(link.into(), path::join(&start, &text));
        }
    }

    /// A plan, or another large file that the user has named. It is not kept.
    pub async fn read_named(&self, host: &dyn Host, path: &str) -> Result<Vec<u8>, Unread> {
        let found = self.inspect_named(host, path).await?;
        self.read(host, path, &found, (limits::PLAN_BYTES, Limit::Plan)).await
    }

    pub async fn inspect_named(&self, host: &dyn Host, path: &str) -> Result<Metadata, Unread> {
        self.boundary.allow(host, path).await;
        self.boundary.inspect(host, path).await
    }

    async fn read(
        &self,
        host: &dyn Host,
        path: &str,
        found: &Metadata,
        (most, limit): (usize, Limit),
    ) -> Result<Vec<u8>, Unread> {
        // Opening a pipe may wait for ever.
        if found.kind == Kind::Other && !self.boundary.is_granted(path) {
            return Err(Unread::Failed(HostError::Other("it is not a regular file".into())));
        }
        match if found.size > most as u64 { Err(HostError::TooLarge) } else { host.read_file(path).await } {
            Ok(bytes) if bytes.len() <= most => Ok(bytes),
            Ok(_) | Err(HostError::TooLarge) => Err(Unread::Past(limit)),
            Err(error) => Err(Unread::Failed(error)),
        }
    }

    /// With links resolved, once the folder is loaded.
    pub fn real_folder(&self, path: &str) -> Option<String> {
        self.real_folders.borrow().get(path).cloned()
    }

    /// With links resolved, once the file is loaded.
    pub fn real_file(&self, path: &str) -> String {
        let _ = self.node(path);
        self.real_files.borrow().get(path).cloned().unwrap_or_else(|| path.into())
    }

    pub fn node(&self, path: &str) -> Result<Node, Unread> {
        self.nodes.borrow().get(path).cloned().unwrap_or_else(|| {
            self.wanted.borrow_mut().entry(path.into()).or_default();
            Err(Unread::Pending)
        })
    }

    pub fn bytes(&self, path: &str) -> Result<Rc<[u8]>, Unread> {
        match self.node(path)? {
            Node::File(bytes) => Ok(bytes),
            Node::Folder(_) => Err(Unread::Failed(HostError::IsADirectory)),
        }
    }

    pub fn entries(&self, path: &str) -> Result<Rc<[Entry]>, Unread> {
        match self.node(path)? {
            Node::Folder(entries) => Ok(entries),
            Node::File(_) => Err(Unread::Failed(HostError::NotADirectory)),
        }
    }

    /// A file as text that findings can point into.
    pub fn source(&self, path: &str, tier: Tier) -> Result<Rc<Source>, Unread> {
        if let Some(source) = self.texts.borrow().get(path) {
            return Ok(source.clone());
        }
        let source = self.sources.add_to(tier, self.display(path), decode(&self.bytes(path)?));
        self.texts.borrow_mut().insert(path.into(), source.clone());
        Ok(source)
    }

    /// As `source`, but only for a file that has been read as text already.
    pub fn source_if_read(&self, path: &str) -> Option<Rc<Source>> {
        self.texts.borrow().get(path).cloned()
    }

    /// A path as reports show it.
    pub fn display(&self, path: &str) -> String {
        path::relative(&self.cwd, path)
    }
}
