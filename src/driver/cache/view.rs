//! The files as a run sees them: with the fetched packages that it has named, and without the cache itself.
//!
//! A package's folders are listed from its index, and each file is held to its hash. So whatever else has come to be
//! in the cache, such as a link, is never seen.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use async_trait::async_trait;
use rustc_hash::FxHashMap;

use super::{Cache, CacheEntry, Contents, Damaged, LAYOUT_FOLDER};
use crate::failure::Failure;
use crate::files::path;
use crate::host::{Context, Entry, Host, HostError, Kind, Metadata, Stream};
use crate::module::config::{FetchedPackages, RECORD_ENDING};

/// What a run has read of the cache. A `fetch` that runs meanwhile does not change it.
#[derive(Default)]
pub struct OpenedEntries {
    by_name: RefCell<FxHashMap<String, Rc<CacheEntry>>>,
    /// The first package that was found damaged.
    damaged: OnceCell<String>,
}

impl OpenedEntries {
    /// Going on would give findings about files that are not the module's.
    pub fn refuse_damaged(&self) -> Result<(), Failure> {
        match self.damaged.get() {
            Some(package) => Err(Failure::new(format!("the cached copy of {package} is damaged"))
                .help("run tfgate fetch, which gets it again")),
            None => Ok(()),
        }
    }

    /// Where a file is stored, given a path that starts with its package's name.
    pub fn stored_file(&self, path_in_packages: &str) -> Option<String> {
        let (package_name, name) = path_in_packages.split_once('/')?;
        Some(Contents::stored_file(&self.by_name.borrow().get(package_name)?.contents.folder, name))
    }

    fn note_damage(&self, package: &str) -> HostError {
        self.damaged.get_or_init(|| package.into());
        HostError::Other("the cached copy is damaged".into())
    }
}

pub struct CacheView<'a> {
    pub host: &'a dyn Host,
    pub packages: &'a FetchedPackages,
    pub opened: &'a OpenedEntries,
}

/// What a path among the fetched packages stands for.
enum Fetched<'p> {
    Record(Rc<CacheEntry>),
    /// The path is from the package's top, and empty for the top itself.
    InPackage(Rc<CacheEntry>, &'p str),
}

impl CacheView<'_> {
    async fn fetched<'p>(&self, path_in_packages: &'p str) -> Result<Fetched<'p>, HostError> {
        if let Some((package_name, name)) = path_in_packages.split_once('/') {
            return Ok(Fetched::InPackage(self.entry(package_name).await?, name));
        }
        match path_in_packages.strip_suffix(RECORD_ENDING) {
            Some(package_name) => Ok(Fetched::Record(self.entry(package_name).await?)),
            None => Ok(Fetched::InPackage(self.entry(path_in_packages).await?, "")),
        }
    }

    async fn entry(&self, package_name: &str) -> Result<Rc<CacheEntry>, HostError> {
        if let Some(entry) = self.opened.by_name.borrow().get(package_name) {
            return Ok(entry.clone());
        }
        if !self.packages.is_named(package_name) {
            return Err(HostError::NotFound);
        }
        let cache = Cache::find(self.host).await.ok_or(HostError::NotFound)?;
        let entry = match cache.entry(self.host, package_name).await {
            Ok(Some(entry)) => Rc::new(entry),
            Ok(None) => return Err(HostError::NotFound),
            Err(Damaged) => return Err(self.opened.note_damage(package_name)),
        };
        self.opened.by_name.borrow_mut().insert(package_name.into(), entry.clone());
        Ok(entry)
    }

    /// The cache may lie inside the project, as GitLab requires, and is still no part of it.
    async fn is_in_cache(&self, found: &Metadata) -> bool {
        if !found.real_path.contains(LAYOUT_FOLDER) {
            return false;
        }
        let Some(cache) = Cache::find(self.host).await else { return false };
        let Ok(cache_folder) = self.host.inspect(&cache.folder).await else { return false };
        path::is_within(&found.real_path, &cache_folder.real_path)
    }
}

#[async_trait(?Send)]
impl Host for CacheView<'_> {
    fn context(&self) -> &Context {
        self.host.context()
    }

    async fn read_file(&self, place: &str) -> Result<Vec<u8>, HostError> {
        let Some(path_in_packages) = self.packages.path_within(place) else { return self.host.read_file(place).await };
        match self.fetched(path_in_packages).await? {
            Fetched::Record(entry) => Ok(serde_json::to_vec(&entry.record).unwrap_or_default()),
            Fetched::InPackage(entry, name) => {
                entry.contents.read(self.host, name).await.map_err(|_| self.opened.note_damage(&entry.record.source))
            }
        }
    }

    async fn list_dir(&self, place: &str) -> Result<Vec<Entry>, HostError> {
        if let Some(path_in_packages) = self.packages.path_within(place) {
            return match self.fetched(path_in_packages).await? {
                Fetched::Record(_) => Err(HostError::NotADirectory),
                Fetched::InPackage(entry, name) => Ok(entries_in(&entry.contents, name)),
            };
        }
        let mut entries = self.host.list_dir(place).await?;
        if let Some(position) = entries.iter().position(|entry| entry.name == LAYOUT_FOLDER)
            && let Ok(found) = self.host.inspect(&path::join(place, LAYOUT_FOLDER)).await
            && self.is_in_cache(&found).await
        {
            entries.remove(position);
        }
        Ok(entries)
    }

    async fn inspect(&self, place: &str) -> Result<Metadata, HostError> {
        let Some(path_in_packages) = self.packages.path_within(place) else {
            let found = self.host.inspect(place).await?;
            return if self.is_in_cache(&found).await { Err(HostError::NotFound) } else { Ok(found) };
        };
        let (kind, size) = match self.fetched(path_in_packages).await? {
            Fetched::Record(_) => (Kind::File, 0),
            Fetched::InPackage(entry, name) => match entry.contents.index.files.get(name) {
                Some(file) => (Kind::File, file.size),
                None if name.is_empty() || files_below(&entry.contents, name).next().is_some() => (Kind::Directory, 0),
                None => return Err(HostError::NotFound),
            },
        };
        Ok(Metadata { kind, size, real_path: place.into() })
    }

    async fn read_link(&self, place: &str) -> Result<String, HostError> {
        if self.packages.path_within(place).is_some() {
            return Err(HostError::NotFound);
        }
        self.host.read_link(place).await
    }

    async fn read_stdin(&self) -> Result<Vec<u8>, HostError> {
        self.host.read_stdin().await
    }

    async fn write(&self, stream: Stream, bytes: &[u8]) {
        self.host.write(stream, bytes).await;
    }
}

fn files_below<'c>(contents: &'c Contents, folder: &str) -> impl Iterator<Item = &'c str> + use<'c> {
    path::keys_below(&contents.index.files, if folder.is_empty() { String::new() } else { format!("{folder}/") })
}

fn entries_in(contents: &Contents, folder: &str) -> Vec<Entry> {
    Entry::first_steps(files_below(contents, folder))
}
