//! What the editor has told us: its folders, its open documents, and the user's settings and choices.

use std::collections::BTreeMap;
use std::rc::Rc;

use gen_lsp_types::{
    DidChangeTextDocumentParams, DidCloseTextDocumentParams, DidOpenTextDocumentParams, Location,
    TextDocumentContentChangeEvent as Change, Uri, WorkspaceFoldersChangeEvent,
};

use super::environments::DiscoveredEnvironments;
use super::overlay::Overlay;
use super::{position, uri};
use crate::driver::Options;
use crate::files::{path, project_folder};
use crate::host::Host;
use crate::project::{self, is_variables_file};
use crate::source::{Source, Sources, Span, Str};

#[derive(Default)]
pub struct Editor {
    /// The open documents, by path.
    pub documents: BTreeMap<String, Document>,
    /// The folders of the editor's workspace, by path.
    roots: BTreeMap<String, Uri>,
    /// A file that is under no root gets the URI scheme of the last document opened.
    last_opened: Option<Uri>,
    /// The names of the environments that the user chose, the latest first. A file takes the first that it has.
    pub chosen_environments: Vec<Str>,
    pub discovered: DiscoveredEnvironments,
    pub client: ClientAbilities,
    /// The paths outside the project that the user's own settings allow us to read.
    pub allowed_paths: Vec<String>,
}

/// What the editor said in `initialize` that it can do.
#[derive(Default)]
pub struct ClientAbilities {
    pub refreshes_hints: bool,
    pub watches_files: bool,
    pub wants_plain_hover: bool,
    pub wants_plain_completion: bool,
}

pub struct Document {
    uri: Uri,
    pub version: i32,
    pub text: String,
    is_edited: bool,
}

impl Document {
    fn apply(&mut self, change: Change) {
        match change {
            Change::TextDocumentContentChangeWholeDocument(whole) => self.text = whole.text,
            Change::TextDocumentContentChangePartial(part) => {
                let start = position::index(&self.text, part.range.start);
                let end = position::index(&self.text, part.range.end);
                self.text.replace_range(start..end.max(start), &part.text);
            }
        }
    }
}

impl Editor {
    pub fn options(&self) -> Options {
        Options { allowed: self.allowed_paths.clone(), ..Options::default() }
    }

    /// Returns the document's path.
    pub fn open(&mut self, params: DidOpenTextDocumentParams) -> Option<String> {
        let opened = params.text_document;
        let path = uri::to_path(&opened.uri)?;
        self.last_opened = Some(opened.uri.clone());
        let document = Document { uri: opened.uri, version: opened.version, text: opened.text, is_edited: false };
        self.documents.insert(path.clone(), document);
        Some(path)
    }

    /// Returns the document's path.
    pub fn change(&mut self, params: DidChangeTextDocumentParams) -> Option<String> {
        let path = uri::to_path(&params.text_document.text_document_identifier.uri)?;
        let document = self.documents.get_mut(&path)?;
        document.version = params.text_document.version;
        document.is_edited = true;
        for change in params.content_changes {
            document.apply(change);
        }
        Some(path)
    }

    /// Returns the document's path if it was edited, since the file on disk may then differ from it.
    pub fn close(&mut self, params: &DidCloseTextDocumentParams) -> Option<String> {
        let path = uri::to_path(&params.text_document.uri)?;
        let document = self.documents.remove(&path)?;
        // It may never have been saved, and then its environment goes with it.
        if is_variables_file(&path) {
            self.discovered.forget();
        }
        if document.is_edited { Some(path) } else { None }
    }

    pub fn add_root(&mut self, root: &Uri) {
        if let Some(path) = uri::to_path(root) {
            self.roots.insert(path, root.clone());
        }
    }

    pub fn change_roots(&mut self, event: &WorkspaceFoldersChangeEvent) {
        self.discovered.forget();
        for removed in &event.removed {
            if let Some(path) = uri::to_path(&removed.uri) {
                self.roots.remove(&path);
            }
        }
        for added in &event.added {
            self.add_root(&added.uri);
        }
    }

    /// An open document's text. The source's name is the document's absolute path.
    pub fn source(&self, uri: &Uri) -> Option<Rc<Source>> {
        let path = uri::to_path(uri)?;
        let document = self.documents.get(&path)?;
        Some(Sources::default().add(&path, &document.text))
    }

    /// The path of the outermost root around a path.
    fn root_of(&self, path: &str) -> Option<&String> {
        self.roots.keys().find(|root| path::is_within(path, root))
    }

    pub fn uri(&self, path: &str) -> Uri {
        if let Some(document) = self.documents.get(path) {
            return document.uri.clone();
        }
        let example = match self.root_of(path) {
            Some(root) => self.roots.get(root),
            None => self.last_opened.as_ref(),
        };
        uri::of_path(path, example)
    }

    pub fn location(&self, path: &str, source: &Source, span: Span) -> Location {
        Location { uri: self.uri(path), range: position::range(source, span) }
    }

    /// The host to check a file with. It shows the open documents in place of the files on disk.
    pub async fn host_for<'a>(&'a self, host: &'a dyn Host, file: &str) -> Overlay<'a> {
        let mut overlay = Overlay { host, documents: &self.documents, context: host.context().clone() };
        overlay.context.cwd = self.working_folder(&overlay, file).await;
        overlay.context.stdout_is_terminal = false;
        overlay
    }

    /// The folder of the nearest `tfgate.hcl`, or else the editor's root, or else the top of the project.
    async fn working_folder(&self, overlay: &Overlay<'_>, file: &str) -> String {
        let folder = path::join(file, "..");
        let root = self.root_of(file);
        let top = project_folder(overlay.host, root.unwrap_or(&folder)).await;
        for above in path::ancestors(&folder) {
            if !path::is_within(&above, &top) {
                break;
            }
            if overlay.inspect(&path::join(&above, project::FILE_NAME)).await.is_ok() {
                return above;
            }
        }
        root.cloned().unwrap_or(top)
    }
}
