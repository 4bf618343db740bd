//! A snapshot of the project's files, so that evaluation can be synchronous though host calls are not.
//!
//! Asking for a path that is not loaded gives `Pending`. `Files::settle` then fetches it and runs the work again.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;

pub(crate) use crate::host::path;
use crate::host::{Entry, Host, HostError, Kind};
use crate::limits::{self, Limit};
use crate::meter;
use crate::order::Sort;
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
    /// The files of a pull request are untrusted, so they reach nothing outside the project.
    Outside,
    Past(Limit),
    Failed(HostError),
}

impl std::fmt::Display for Unread {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Unread::Pending => f.write_str("it is not loaded yet"),
            Unread::Outside => f.write_str("it is outside the project; allow it with --allow-read"),
            Unread::Past(limit) => write!(f, "it is {limit}"),
            Unread::Failed(error) => error.fmt(f),
        }
    }
}

/// The repository around a folder, or else the folder itself.
pub async fn project_folder(host: &dyn Host, folder: &str) -> String {
    for above in path::ancestors(folder) {
        if host.inspect(&path::join(&above, ".git")).await.is_ok() {
            return above;
        }
    }
    folder.into()
}

/// Picks, by its kind and path, what to fetch along with a folder.
pub type Foresight = Rc<dyn Fn(Kind, &str) -> bool>;

/// Paths here are absolute.
pub struct Files {
    pub cwd: String,
    pub sources: Sources,
    /// The project, and whatever else the user has allowed, both as named and with links resolved.
    allowed: RefCell<Vec<String>>,
    nodes: RefCell<FxHashMap<String, Result<Node, Unread>>>,
    texts: RefCell<FxHashMap<String, Rc<Source>>>,
    wanted: RefCell<BTreeMap<String, Option<Foresight>>>,
}

impl Files {
    pub fn new(cwd: &str) -> Files {
        let (allowed, nodes, texts, wanted) = Default::default();
        Files { cwd: cwd.into(), sources: Sources::default(), allowed, nodes, texts, wanted }
    }

    /// Lets a file, or everything in a folder, be read.
    pub async fn allow(&self, host: &dyn Host, path: &str) {
        let real_path = host.inspect(path).await.map(|found| found.real_path);
        self.allowed.borrow_mut().extend(real_path.into_iter().chain([path.to_string()]));
    }

    /// Lets the repository around a folder be read, or else just the folder.
    pub async fn allow_project(&self, host: &dyn Host, folder: &str) {
        self.allow(host, &project_folder(host, folder).await).await;
    }

    /// Runs the work until it has had every file that it asks for.
    pub async fn settle<T>(&self, host: &dyn Host, mut work: impl FnMut() -> T) -> T {
        let mut round = 0;
        loop {
            round += 1;
            let result = work();
            let mut wanted = self.wanted.take();
            if wanted.is_empty() {
                return result;
            }
            while let Some((path, foresight)) = wanted.pop_first() {
                let known = self.nodes.borrow().get(&path).cloned();
                let node = match known {
                    Some(node) => node,
                    None if round > limits::FILE_CHAIN => Err(Unread::Past(Limit::FileChain)),
                    None => self.fetch(host, &path).await,
                };
                if let (Ok(Node::Folder(entries)), Some(is_needed)) = (&node, &foresight) {
                    let inside = entries.iter().map(|entry| (entry.kind, path::join(&path, &entry.name)));
                    let needed = inside.filter(|(kind, path)| is_needed(*kind, path));
                    wanted.extend(needed.map(|(_, path)| (path, foresight.clone())));
                }
                self.nodes.borrow_mut().insert(path, node);
            }
        }
    }

    /// Asks for a folder and for things at any depth in it, which would otherwise take a run for each level.
    pub fn request_tree(&self, folder: &str, foresight: Foresight) {
        self.wanted.borrow_mut().insert(folder.into(), Some(foresight));
    }

    /// Whether the work at hand has missed a file, and so will be run again.
    pub fn is_waiting(&self) -> bool {
        !self.wanted.borrow().is_empty()
    }

    async fn fetch(&self, host: &dyn Host, path: &str) -> Result<Node, Unread> {
        let found = match host.inspect(path).await {
            Ok(found) => found,
            Err(error) if self.would_allow(host, path).await => return Err(Unread::Failed(error)),
            Err(_) => return Err(Unread::Outside),
        };
        let node = match found.kind {
            // A pipe has no real path to speak of, and is read only if the user named it.
            Kind::Other if self.allowed.borrow().iter().any(|named| named == path) => {
                host.read_file(path).await.map(|bytes| Node::File(bytes.into()))
            }
            _ if !self.allows(&found.real_path) => return Err(Unread::Outside),
            Kind::File if found.size > limits::FILE_BYTES as u64 => return Err(Unread::Past(Limit::File)),
            _ if meter::is_memory_full() => return Err(Unread::Past(Limit::Memory)),
            Kind::File => host.read_file(path).await.map(|bytes| Node::File(bytes.into())),
            Kind::Directory => host.list_dir(path).await.map(|mut entries| {
                entries.order_by(|a, b| a.name.cmp(&b.name));
                Node::Folder(entries.into())
            }),
            Kind::Link | Kind::Other => Err(HostError::Other("it is not a regular file".into())),
        };
        node.map_err(Unread::Failed)
    }

    fn allows(&self, real_path: &str) -> bool {
        self.allowed.borrow().iter().any(|folder| path::is_within(real_path, folder))
    }

    /// Even that a file is missing is none of our business outside the project.
    async fn would_allow(&self, host: &dyn Host, missing: &str) -> bool {
        for above in path::ancestors(missing).skip(1) {
            if let Ok(found) = host.inspect(&above).await {
                return self.allows(&path::join(&found.real_path, &path::relative(&above, missing)));
            }
        }
        self.allows(missing)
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

    /// A path as reports show it.
    pub fn display(&self, path: &str) -> String {
        path::relative(&self.cwd, path)
    }
}
