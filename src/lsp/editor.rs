//! What the editor has told us: its folders, its open documents, and the environments that the user chose.

use std::collections::BTreeMap;
use std::rc::Rc;

use gen_lsp_types::{
    DidChangeTextDocumentParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams, Location,
    TextDocumentContentChangeEvent as Change, Uri, WorkspaceFoldersChangeEvent,
};

use super::environments::Environments;
use super::overlay::Overlay;
use super::requests::initialize::Client;
use super::{position, uri};
use crate::driver::Options;
use crate::files::{path, project_folder};
use crate::host::{Context, Host};
use crate::project::{self, is_variables_file};
use crate::source::{Source, Sources, Span};

#[derive(Default)]
pub struct Editor {
    /// By path.
    pub documents: BTreeMap<String, Document>,
    roots: BTreeMap<String, Uri>,
    /// The last document opened, for the scheme of files that are under no root.
    last_opened: Option<Uri>,
    pub environments: Environments,
    pub client: Client,
    /// What may be read outside the project, from the user's own settings.
    pub allowed: Vec<String>,
}

pub struct Document {
    uri: Uri,
    pub version: i32,
    pub text: String,
    is_edited: bool,
}

impl Editor {
    pub fn options(&self) -> Options {
        Options { allowed: self.allowed.clone(), ..Options::default() }
    }

    /// Gives the document's path.
    pub fn open(
        &mut self,
        DidOpenTextDocumentParams { text_document: item }: DidOpenTextDocumentParams,
    ) -> Option<String> {
        let path = uri::to_path(&item.uri)?;
        self.last_opened = Some(item.uri.clone());
        self.documents
            .insert(path.clone(), Document { uri: item.uri, version: item.version, text: item.text, is_edited: false });
        Some(path)
    }

    /// Gives the document's path.
    pub fn change(&mut self, params: DidChangeTextDocumentParams) -> Option<String> {
        let path = uri::to_path(&params.text_document.text_document_identifier.uri)?;
        let Document { version, text, is_edited, .. } = self.documents.get_mut(&path)?;
        (*version, *is_edited) = (params.text_document.version, true);
        for change in params.content_changes {
            match change {
                Change::TextDocumentContentChangeWholeDocument(whole) => *text = whole.text,
                Change::TextDocumentContentChangePartial(part) => {
                    let (start, end) = (position::index(text, part.range.start), position::index(text, part.range.end));
                    text.replace_range(start..end.max(start), &part.text);
                }
            }
        }
        Some(path)
    }

    /// Gives the path of a document that was edited, since the file may not have those edits.
    pub fn close(&mut self, params: &DidCloseTextDocumentParams) -> Option<String> {
        let path = uri::to_path(&params.text_document.uri)?;
        let document = self.documents.remove(&path)?;
        // It may never have been saved, and then its environment goes with it.
        if is_variables_file(&path) {
            self.environments.forget_layout();
        }
        document.is_edited.then_some(path)
    }

    pub fn add_root(&mut self, root: &Uri) {
        self.roots.extend(uri::to_path(root).map(|path| (path, root.clone())));
    }

    pub fn change_roots(&mut self, event: &WorkspaceFoldersChangeEvent) {
        self.environments.forget_layout();
        self.roots.retain(|root, _| event.removed.iter().all(|gone| uri::to_path(&gone.uri).as_ref() != Some(root)));
        event.added.iter().for_each(|added| self.add_root(&added.uri));
    }

    /// An open document's text, named by its path.
    pub fn source(&self, uri: &Uri) -> Option<Rc<Source>> {
        let path = uri::to_path(uri)?;
        Some(Sources::default().add(&path, &self.documents.get(&path)?.text))
    }

    /// The outermost root around a path.
    fn root_of(&self, path: &str) -> Option<(&String, &Uri)> {
        self.roots.iter().find(|(root, _)| path::is_within(path, root))
    }

    pub fn uri(&self, path: &str) -> Uri {
        match self.documents.get(path) {
            Some(document) => document.uri.clone(),
            None => uri::of_path(path, self.root_of(path).map(|(_, uri)| uri).or(self.last_opened.as_ref())),
        }
    }

    pub fn location(&self, path: &str, source: &Source, span: Span) -> Location {
        Location { uri: self.uri(path), range: position::range(source, span) }
    }

    /// The host for checking a file. It works in the folder of the nearest `tfgate.hcl`, or else in the editor's.
    pub async fn host_for<'a>(&'a self, host: &'a dyn Host, file: &str) -> Overlay<'a> {
        let (folder, root) = (path::join(file, ".."), self.root_of(file).map(|(root, _)| root));
        let top = project_folder(host, root.unwrap_or(&folder)).await;
        let mut overlay = Overlay { host, documents: &self.documents, context: host.context().clone() };
        let mut cwd = root.unwrap_or(&top).clone();
        for above in path::ancestors(&folder).take_while(|above| path::is_within(above, &top)) {
            if overlay.inspect(&path::join(&above, project::FILE_NAME)).await.is_ok() {
                cwd = above;
                break;
            }
        }
        overlay.context = Context { cwd, stdout_is_terminal: false, ..overlay.context };
        overlay
    }
}
