//! A folder of learnt files.

use super::installed::ReleaseId;
use crate::failure::Failure;
use crate::host::{DeployHost, path};
use crate::knowledge::{self, KnowledgeError, KnowledgeFile, Release, Subject};

pub struct Shelf<'h> {
    pub host: &'h dyn DeployHost,
    /// An absolute path.
    pub folder: String,
}

impl Shelf<'_> {
    pub async fn make_folder(&self) -> Result<(), Failure> {
        let made = self.host.make_dir(&self.folder, 0o755).await;
        made.map_err(|why| Failure::new(format!("cannot make {}: {why}", self.shown(""))))
    }

    /// The file of one release. One that is missing counts as damaged.
    pub async fn open(&self, release: &ReleaseId) -> Result<KnowledgeFile, KnowledgeError> {
        let bytes = self.host.read_file(&path::join(&self.folder, &file_name(release))).await;
        KnowledgeFile::open(bytes.map_err(|_| KnowledgeError::Damaged)?.into())
    }

    /// Returns the file's path, as it is shown.
    pub async fn save(&self, id: &ReleaseId, release: Release) -> Result<String, Failure> {
        self.write(&file_name(id), &id.provider, &[release]).await
    }

    /// Joins releases from another folder into one file for each provider, as the built-in ones are. They must be sorted.
    pub async fn save_bundles(&self, source: &Shelf<'_>, ids: &[&ReleaseId]) -> Result<(), Failure> {
        for ids in ids.chunk_by(|left, right| left.provider == right.provider) {
            let mut releases = Vec::new();
            for id in ids {
                let release = source.open(id).await.and_then(|file| first_release(&file));
                releases.push(release.map_err(|why| Failure::unreadable(&source.shown(&file_name(id)), why))?);
            }
            let provider = &ids[0].provider;
            self.write(&format!("{}.provider", provider.replace('/', ".")), provider, &releases).await?;
        }
        Ok(())
    }

    async fn write(&self, name: &str, provider: &str, releases: &[Release]) -> Result<String, Failure> {
        let shown = self.shown(name);
        let failure = |why: String| Failure::new(format!("cannot write {shown}: {why}"));
        let bytes = knowledge::write(provider, releases).map_err(|why| failure(why.to_string()))?;
        let written = self.host.write_file(&path::join(&self.folder, name), &bytes, 0o644).await;
        written.map_err(|why| failure(why.to_string()))?;
        Ok(shown)
    }

    pub fn shown(&self, name: &str) -> String {
        path::relative(&self.host.context().cwd, &path::join(&self.folder, name))
    }
}

fn file_name(release: &ReleaseId) -> String {
    format!("{}.{}.provider", release.provider.replace('/', "."), release.version)
}

fn first_release(file: &KnowledgeFile) -> Result<Release, KnowledgeError> {
    let mut release = Release { version: file.releases[0].clone(), types: Default::default() };
    for subject in [Subject::Provider, Subject::Resource, Subject::Data, Subject::Ephemeral, Subject::Action] {
        for name in file.names(subject, &[0])? {
            let root = file.facts(subject, name, &[0])?.pop().flatten().ok_or(KnowledgeError::Damaged)?;
            release.types.insert((subject, name.into()), root);
        }
    }
    Ok(release)
}
