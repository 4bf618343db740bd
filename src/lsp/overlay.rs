//! A host whose files are what the editor shows, saved or not.

use std::collections::BTreeMap;

use async_trait::async_trait;

use super::editor::Document;
use crate::files::path;
use crate::host::{Context, Entry, Host, HostError, Kind, Metadata, Stream};
use crate::project::Role;
use crate::source::decode;

const BYTE_ORDER_MARK: char = '\u{feff}';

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
        let Some(document) = self.documents.get(path) else { return saved };
        // The editor's text does not tell the file's encoding, which Terraform may refuse.
        if let Ok(bytes) = saved
            && decode(&bytes) == document.text
        {
            return Ok(bytes);
        }
        // An editor that keeps a byte order mark counts it as a column. A space keeps the columns the same.
        let is_hcl = Role::of(path).is_some() && !path.ends_with(".json");
        if is_hcl && let Some(rest) = document.text.strip_prefix(BYTE_ORDER_MARK) {
            return Ok(format!(" {rest}").into());
        }
        Ok(document.text.clone().into())
    }

    async fn list_dir(&self, folder: &str) -> Result<Vec<Entry>, HostError> {
        let mut entries = match self.host.list_dir(folder).await {
            Ok(entries) => entries,
            Err(HostError::NotFound) if self.has_document_within(folder) => Vec::new(),
            Err(error) => return Err(error),
        };
        for open_path in self.documents.keys() {
            let name = path::file_name(open_path);
            if path::join(open_path, "..") == folder && entries.iter().all(|entry| entry.name != name) {
                entries.push(Entry { name: name.into(), kind: Kind::File });
            }
        }
        Ok(entries)
    }

    async fn inspect(&self, path: &str) -> Result<Metadata, HostError> {
        let saved = self.host.inspect(path).await;
        if let Some(document) = self.documents.get(path) {
            let real_path = match saved {
                Ok(metadata) => metadata.real_path,
                Err(_) => path.into(),
            };
            return Ok(Metadata { kind: Kind::File, size: document.text.len() as u64, real_path });
        }
        if matches!(saved, Err(HostError::NotFound)) && self.has_document_within(path) {
            return Ok(Metadata { kind: Kind::Directory, size: 0, real_path: path.into() });
        }
        saved
    }

    async fn read_link(&self, path: &str) -> Result<String, HostError> {
        self.host.read_link(path).await
    }

    // The standard streams carry the protocol, so a check may not use them.

    async fn read_stdin(&self) -> Result<Vec<u8>, HostError> {
        Err(HostError::PermissionDenied)
    }

    async fn write(&self, _: Stream, _: &[u8]) {}
}

impl Overlay<'_> {
    /// If so, the folder counts as existing, though it is made on disk only when the document is saved.
    fn has_document_within(&self, folder: &str) -> bool {
        self.documents.keys().any(|open| path::is_within(open, folder))
    }
}
