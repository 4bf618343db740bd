//! The cache of remote modules and policies, as it lies on disk. `fetch` writes it, and `view.rs` shows it to a run.
//!
//! ```text
//! fetched-v1/sources/NAME.json              the record of one source and version, which names its contents
//! fetched-v1/packages/DIGEST/index.json     the size and hash of each file; DIGEST is the hash of this index
//! fetched-v1/packages/DIGEST/files/
//! ```
//!
//! Contents are put in place first and never changed, and then a record is replaced in one step. So a reader needs no
//! lock. Nothing in the cache is a link or says where the cache is, so it can be moved.

mod view;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
pub(super) use view::{CacheView, OpenedEntries};

use crate::files::path;
use crate::host::{Host, Kind};
use crate::limits;
use crate::module::config::{FetchRecord, RECORD_ENDING, sha256_in_hex};

pub const CACHE_VARIABLE: &str = "TFGATE_CACHE";

/// A later layout gets a folder of its own, so that releases can share a cache.
const LAYOUT_FOLDER: &str = "fetched-v1";
const DIGEST_DIGITS: usize = 32;

pub struct Cache {
    pub folder: String,
}

/// Some part of an entry is missing, or is not as it was written.
pub struct Damaged;

/// The files of a package, by their paths from its top.
#[derive(Default, Serialize, Deserialize)]
pub struct Index {
    pub files: BTreeMap<String, IndexedFile>,
}

#[derive(Serialize, Deserialize)]
pub struct IndexedFile {
    pub size: u64,
    /// A file that is too large for any run to read has none, and is not kept.
    pub sha256: Option<String>,
}

/// The stored files of a package.
pub struct Contents {
    pub index: Index,
    folder: String,
}

pub struct CacheEntry {
    pub record: FetchRecord,
    pub contents: Contents,
}

impl Cache {
    /// In `$TFGATE_CACHE`, or else in the user's cache folder. There is none if the environment names neither.
    pub async fn find(host: &dyn Host) -> Option<Cache> {
        let top = match folder_in_variable(host, CACHE_VARIABLE) {
            Some(named) => named,
            None => path::join(&users_cache_folder(host).await?, "tfgate"),
        };
        Some(Cache { folder: path::join(&top, LAYOUT_FOLDER) })
    }

    pub fn records_folder(&self) -> String {
        path::join(&self.folder, "sources")
    }

    pub fn record_file(&self, package_name: &str) -> String {
        format!("{}/{package_name}{RECORD_ENDING}", self.records_folder())
    }

    pub fn packages_folder(&self) -> String {
        path::join(&self.folder, "packages")
    }

    pub fn contents_folder(&self, digest: &str) -> String {
        path::join(&self.packages_folder(), digest)
    }

    /// A cache that this user cannot look into counts as empty.
    pub async fn record(&self, host: &dyn Host, package_name: &str) -> Result<Option<FetchRecord>, Damaged> {
        let file = self.record_file(package_name);
        if host.inspect(&file).await.is_err() {
            return Ok(None);
        }
        let record: FetchRecord = serde_json::from_slice(&read(host, &file).await?).map_err(|_| Damaged)?;
        if !record.contents.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Err(Damaged);
        }
        Ok(Some(record))
    }

    pub async fn contents(&self, host: &dyn Host, digest: &str) -> Result<Contents, Damaged> {
        let folder = self.contents_folder(digest);
        let bytes = read(host, &Contents::index_file(&folder)).await?;
        if Index::digest_of(&bytes) != digest {
            return Err(Damaged);
        }
        Ok(Contents { index: serde_json::from_slice(&bytes).map_err(|_| Damaged)?, folder })
    }

    pub async fn entry(&self, host: &dyn Host, package_name: &str) -> Result<Option<CacheEntry>, Damaged> {
        let Some(record) = self.record(host, package_name).await? else { return Ok(None) };
        let contents = self.contents(host, &record.contents).await?;
        Ok(Some(CacheEntry { record, contents }))
    }

    /// True if every file is there, and is as it was fetched.
    pub async fn has_whole_contents(&self, host: &dyn Host, digest: &str) -> bool {
        let Ok(contents) = self.contents(host, digest).await else { return false };
        for (name, file) in &contents.index.files {
            if file.sha256.is_some() && contents.read(host, name).await.is_err() {
                return false;
            }
        }
        true
    }
}

impl Index {
    pub fn digest_of(json: &[u8]) -> String {
        sha256_in_hex(json)[..DIGEST_DIGITS].into()
    }
}

impl Contents {
    pub fn index_file(contents_folder: &str) -> String {
        format!("{contents_folder}/index.json")
    }

    /// Where one of a package's files is stored. The name cannot lead out of the folder.
    pub fn stored_file(contents_folder: &str, name: &str) -> String {
        format!("{contents_folder}/files{}", path::clean(&format!("/{name}")))
    }

    async fn read(&self, host: &dyn Host, name: &str) -> Result<Vec<u8>, Damaged> {
        let expected = self.index.files.get(name).ok_or(Damaged)?;
        let bytes = read(host, &Contents::stored_file(&self.folder, name)).await?;
        if expected.sha256 == Some(sha256_in_hex(&bytes)) { Ok(bytes) } else { Err(Damaged) }
    }
}

/// It looks first, since opening a pipe may wait for ever.
async fn read(host: &dyn Host, file: &str) -> Result<Vec<u8>, Damaged> {
    match host.inspect(file).await {
        Ok(found) if found.kind == Kind::File && found.size <= limits::FILE_BYTES as u64 => {
            host.read_file(file).await.map_err(|_| Damaged)
        }
        _ => Err(Damaged),
    }
}

async fn users_cache_folder(host: &dyn Host) -> Option<String> {
    if let Some(folder) = folder_in_variable(host, "XDG_CACHE_HOME") {
        return Some(folder);
    }
    let is_on_windows = path::is_on_windows(&host.context().cwd);
    if is_on_windows && let Some(folder) = folder_in_variable(host, "LOCALAPPDATA") {
        return Some(folder);
    }
    let home = folder_in_variable(host, "HOME")?;
    // The WebAssembly cannot tell which system it runs on, but only macOS has this folder.
    let on_macos = path::join(&home, "Library/Caches");
    if host.inspect(&on_macos).await.is_ok() { Some(on_macos) } else { Some(path::join(&home, ".cache")) }
}

/// An empty variable counts as unset.
fn folder_in_variable(host: &dyn Host, name: &str) -> Option<String> {
    let context = host.context();
    let written = context.env.get(name)?;
    if written.is_empty() { None } else { Some(path::join(&context.cwd, written)) }
}
