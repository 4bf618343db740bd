//! Changing the cache. One run at a time does so, and wherever it stops, each entry is whole or absent.

use std::collections::BTreeSet;
use std::time::Duration;

use super::download::Download;
use super::files::{self, KeptFile};
use super::progress::Progress;
use crate::driver::Workspace;
use crate::driver::cache::{CACHE_VARIABLE, Cache, Contents, Index, IndexedFile};
use crate::failure::Failure;
use crate::files::path;
use crate::host::{DeployHost, HostError};
use crate::module::config::{FetchRecord, Package, RECORD_ENDING, sha256_in_hex};

const READABLE_BY_ALL: u32 = 0o644;
const OPEN_TO_ALL: u32 = 0o755;
/// For the scratch folder, where a source's credentials are while it is downloaded.
const PRIVATE_FOLDER: u32 = 0o700;
const BETWEEN_TRIES_TO_LOCK: Duration = Duration::from_millis(200);

/// The cache, locked by this run.
pub struct Store<'a> {
    host: &'a dyn DeployHost,
    cache: Cache,
}

impl<'a> Store<'a> {
    /// Waits for any other run to end, and clears away what earlier ones left.
    pub async fn open(host: &'a dyn DeployHost, progress: &Progress<'_>) -> Result<Store<'a>, Failure> {
        let Some(cache) = Cache::find(host).await else {
            return Err(Failure::new("there is no folder for the cache").help(format!("set {CACHE_VARIABLE} to one")));
        };
        let store = Store { host, cache };
        store.lock(progress).await.map_err(|why| store.unusable(why))?;
        store.remove_unused_files().await;
        Ok(store)
    }

    async fn lock(&self, progress: &Progress<'_>) -> Result<(), HostError> {
        self.host.make_dir(&self.cache.records_folder(), OPEN_TO_ALL).await?;
        self.host.make_dir(&self.cache.packages_folder(), OPEN_TO_ALL).await?;
        let lock_file = path::join(&self.cache.folder, "lock");
        let mut has_waited = false;
        while !self.host.lock(&lock_file).await? {
            if !has_waited {
                progress.line("waiting for another tfgate fetch, which is using the cache").await;
                has_waited = true;
            }
            self.host.wait(BETWEEN_TRIES_TO_LOCK).await?;
        }
        Ok(())
    }

    pub async fn close(self) {
        // What cannot be removed now is tried again by the next run.
        let _ = self.remove_if_present(&self.scratch_folder()).await;
        self.host.unlock().await;
    }

    fn unusable(&self, why: HostError) -> Failure {
        Failure::new(format!("cannot write to the cache in {}: {why}", self.cache.folder))
            .help(format!("to keep it in another folder, set {CACHE_VARIABLE}"))
    }

    fn scratch_folder(&self) -> String {
        path::join(&self.cache.folder, "scratch")
    }

    pub async fn empty_scratch_folder(&self) -> Result<String, Failure> {
        let folder = self.scratch_folder();
        self.remove_if_present(&folder).await.map_err(|why| self.unusable(why))?;
        self.host.make_dir(&folder, PRIVATE_FOLDER).await.map_err(|why| self.unusable(why))?;
        Ok(folder)
    }

    async fn remove_if_present(&self, folder: &str) -> Result<(), HostError> {
        match self.host.remove_folder(folder).await {
            Err(HostError::NotFound) => Ok(()),
            Err(HostError::NotADirectory) => self.host.remove_file(folder).await,
            result => result,
        }
    }

    /// Removes half-written records, and the contents that no record names. Contents that a run replaces stay until
    /// the next, since a check may be reading them. Failing to remove something costs only space.
    async fn remove_unused_files(&self) {
        let Store { host, cache } = self;
        let Ok(records) = host.list_dir(&cache.records_folder()).await else { return };
        let mut used_contents = BTreeSet::new();
        for entry in records {
            let Some(package_name) = entry.name.strip_suffix(RECORD_ENDING) else {
                let _ = host.remove_file(&path::join(&cache.records_folder(), &entry.name)).await;
                continue;
            };
            if let Ok(Some(record)) = cache.record(*host, package_name).await {
                used_contents.insert(record.contents);
            }
        }
        for entry in host.list_dir(&cache.packages_folder()).await.unwrap_or_default() {
            if !used_contents.contains(&entry.name) {
                let _ = self.remove_if_present(&cache.contents_folder(&entry.name)).await;
            }
        }
    }

    /// The record of a package, if it is in the cache and is not damaged.
    pub async fn whole_record(&self, package: &Package) -> Option<FetchRecord> {
        let record = self.cache.record(self.host, &package.name).await.ok()??;
        if self.cache.has_whole_contents(self.host, &record.contents).await { Some(record) } else { None }
    }

    /// Moves a download into the cache. The error is the reason why it could not.
    pub async fn publish(
        &self,
        workspace: &Workspace<'_>,
        package: &Package,
        download: &Download,
    ) -> Result<FetchRecord, String> {
        let is_branch = match package.git_ref() {
            Some(name) => files::has_branch(self.host, &download.folder, &name).await,
            None => false,
        };
        let files = files::to_keep(workspace, &download.folder, &self.cache.folder).await?;
        let cannot_store = |why: HostError| format!("cannot put it in the cache: {why}");
        let record = FetchRecord {
            source: package.shown.clone(),
            version: download.version.clone(),
            subfolder: download.subfolder.clone(),
            is_pinned: package.is_pinned && !is_branch,
            is_branch,
            contents: self.store_contents(files).await.map_err(cannot_store)?,
        };
        self.write_record(package, &record).await.map_err(cannot_store)?;
        // A call that names this very release then needs no download of its own.
        if !package.is_pinned
            && let Some(release) = download.version.as_deref().and_then(|version| package.at_version(version))
            && self.whole_record(&release).await.is_none()
        {
            let pinned = FetchRecord { source: release.shown.clone(), is_pinned: true, ..record.clone() };
            self.write_record(&release, &pinned).await.map_err(cannot_store)?;
        }
        Ok(record)
    }

    async fn write_record(&self, package: &Package, record: &FetchRecord) -> Result<(), HostError> {
        let json = serde_json::to_vec_pretty(record).unwrap_or_default();
        self.host.write_file(&self.cache.record_file(&package.name), &json, READABLE_BY_ALL).await
    }

    /// Gives the digest that the files are stored under.
    async fn store_contents(&self, mut files: Vec<KeptFile>) -> Result<String, HostError> {
        let staging_folder = path::join(&self.scratch_folder(), "staging");
        self.remove_if_present(&staging_folder).await?;
        self.host.make_dir(&staging_folder, OPEN_TO_ALL).await?;
        // The copies come first, since the other files are moved away.
        files.sort_by_key(|file| !file.is_behind_link);
        let mut index = Index::default();
        for file in files {
            let sha256 = if file.is_too_large() { None } else { Some(self.stage(&file, &staging_folder).await?) };
            index.files.insert(file.name, IndexedFile { size: file.size, sha256 });
        }
        let json = serde_json::to_vec(&index).unwrap_or_default();
        let digest = Index::digest_of(&json);
        if !self.cache.has_whole_contents(self.host, &digest).await {
            self.host.write_file(&Contents::index_file(&staging_folder), &json, READABLE_BY_ALL).await?;
            let folder = self.cache.contents_folder(&digest);
            self.remove_if_present(&folder).await?;
            self.host.rename(&staging_folder, &folder).await?;
        }
        Ok(digest)
    }

    /// Gives the file's hash.
    async fn stage(&self, file: &KeptFile, staging_folder: &str) -> Result<String, HostError> {
        let bytes = self.host.read_file(&file.real_path).await?;
        let staged = Contents::stored_file(staging_folder, &file.name);
        self.host.make_dir(&path::join(&staged, ".."), OPEN_TO_ALL).await?;
        if file.is_behind_link {
            self.host.write_file(&staged, &bytes, READABLE_BY_ALL).await?;
        } else {
            self.host.rename(&file.real_path, &staged).await?;
        }
        Ok(sha256_in_hex(&bytes))
    }
}
