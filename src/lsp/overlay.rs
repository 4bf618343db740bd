//! A host whose files are what the editor shows, saved or not.

use std::collections::BTreeMap;

use async_trait::async_trait;

use super::editor::Document;
use crate::files::path;
use crate::host::{Context, Entry, Host, HostError, Kind, Metadata, Stream};
use crate::project::Role;
use crate::source::decode;

pub struct Overlay<'a> {
    pub host: &'a dyn Host,
    pub documents: &'a BTreeMap<String, Document>,
    pub context: Context,
}

#[async_trait(?Send)]
impl Host for Overlay<'_> {
    fn context(&self) -> &Context {
        &self.context
    }

    async fn read_file(&self, path: &str) -> Result<Vec<u8>, HostError> {
        let saved = self.host.read_file(path).await;
        let Some(Document { text, .. }) = self.documents.get(path) else { return saved };
        Ok(match (saved, text.strip_prefix('\u{feff}')) {
            // The editor hides the encoding, which Terraform may refuse.
            (Ok(saved), _) if decode(&saved) == *text => saved,
            // An editor that keeps a byte order mark counts it as a column, and so does a space.
            (_, Some(rest)) if Role::of(path).is_some() && !path.ends_with(".json") => format!(" {rest}").into(),
            _ => text.clone().into(),
        })
    }

    async fn list_dir(&self, folder: &str) -> Result<Vec<Entry>, HostError> {
        let mut entries = match self.host.list_dir(folder).await {
            Err(HostError::NotFound) if self.holds_document(folder) => Vec::new(),
            entries => entries?,
        };
        for open in self.documents.keys().filter(|open| path::join(open, "..") == folder) {
            let name = path::file_name(open);
            if entries.iter().all(|entry| entry.name != name) {
                entries.push(Entry { name: name.into(), kind: Kind::File });
            }
        }
        Ok(entries)
    }

    async fn inspect(&self, path: &str) -> Result<Metadata, HostError> {
        let found = self.host.inspect(path).await;
        let Some(document) = self.documents.get(path) else {
            let is_unsaved = matches!(found, Err(HostError::NotFound)) && self.holds_document(path);
            return if is_unsaved {
                Ok(Metadata { kind: Kind::Directory, size: 0, real_path: path.into() })
            } else {
                found
            };
        };
        let real_path = found.map_or_else(|_| path.into(), |found| found.real_path);
        Ok(Metadata { kind: Kind::File, size: document.text.len() as u64, real_path })
    }

    // The standard streams carry the protocol.

    async fn read_stdin(&self) -> Result<Vec<u8>, HostError> {
        Err(HostError::PermissionDenied)
    }

    async fn write(&self, _: Stream, _: &[u8]) {}
}

impl Overlay<'_> {
    /// A new file's folder is made only when the file is saved.
    fn holds_document(&self, folder: &str) -> bool {
        self.documents.keys().any(|open| path::is_within(open, folder))
    }
}
