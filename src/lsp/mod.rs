//! The language server: messages in, messages out. `cli/lsp.rs` and `wasm.rs` carry them.
//!
//! Every answer comes from a fresh run of the code behind `tfgate check`.

mod analysis;
mod checking;
mod choices;
mod cursor;
mod diagnostics;
mod editor;
mod environments;
mod markdown;
mod overlay;
mod position;
mod problems;
mod requests;
mod rpc;
mod slot;
mod uri;

use std::collections::BTreeSet;

use gen_lsp_types::{DidChangeWorkspaceFoldersParams, ErrorCodes, PublishDiagnosticsParams};
use serde_json::{Value as Json, json};

use crate::host::Host;
use editor::Editor;
use problems::Problems;
use requests::{code_actions, code_lens, commands, completion, definition, hover, initialize, inlay_hints};
use rpc::{Incoming, Outbox, REQUEST_CANCELLED, Refusal};

#[derive(Default)]
pub struct Server {
    stage: Stage,
    editor: Editor,
    /// What the editor is showing.
    shown: Problems,
    /// What the last command found, in a plan or by running tests. An edit ends that for its file.
    commanded: Problems,
    is_stale: bool,
    /// The documents whose new version the editor awaits a verdict on, even an unchanged one.
    edited: BTreeSet<String>,
    outbox: Outbox,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Stage {
    #[default]
    New,
    Running,
    ShutDown,
    Exited {
        was_shut_down: bool,
    },
}

impl Server {
    /// Takes the JSON-RPC messages that are waiting, and gives those to send back.
    ///
    /// Files are checked after the last, so a change that another supersedes costs nothing, like a cancelled request.
    pub async fn receive(&mut self, host: &dyn Host, messages: &[String]) -> Vec<String> {
        let messages: Vec<_> = messages.iter().map(|text| Incoming::parse(text)).collect();
        let cancelled: Vec<_> = messages.iter().flatten().filter_map(Incoming::cancels).collect();
        for message in messages {
            match message {
                Err(refusal) => self.outbox.reply(&Json::Null, Err(refusal)),
                Ok(reply) if reply.method.is_empty() => {}
                Ok(Incoming { id: Some(id), method, .. })
                    if method.starts_with("textDocument/") && cancelled.contains(&id) =>
                {
                    self.outbox.reply(&id, Err(Refusal::new(REQUEST_CANCELLED, "the request was cancelled")));
                }
                Ok(ref request @ Incoming { id: Some(ref id), .. }) => {
                    let answer = self.answer(host, request).await;
                    self.outbox.reply(id, answer);
                }
                // The protocol has no way to refuse a notification.
                Ok(notification) => drop(self.note(&notification)),
            }
        }
        self.refresh(host).await;
        self.outbox.take()
    }

    pub fn stage(&self) -> Stage {
        self.stage
    }

    async fn answer(&mut self, host: &dyn Host, request: &Incoming<'_>) -> Result<Json, Refusal> {
        let feature: analysis::Feature = match (self.stage, request.method.as_str()) {
            (Stage::New, "initialize") => return Ok(initialize::answer(self, &request.params()?)),
            (Stage::New, _) => return Err(Refusal::new(ErrorCodes::ServerNotInitialized, "send initialize first")),
            (Stage::ShutDown | Stage::Exited { .. }, _) => {
                return Err(Refusal::new(ErrorCodes::InvalidRequest, "the server has shut down"));
            }
            (_, "initialize") => {
                return Err(Refusal::new(ErrorCodes::InvalidRequest, "initialize may be sent only once"));
            }
            (_, "shutdown") => {
                self.stage = Stage::ShutDown;
                return Ok(Json::Null);
            }
            (_, "workspace/executeCommand") => return commands::answer(self, host, request.params()?).await,
            (_, "textDocument/codeLens") => return Ok(code_lens::answer(&self.editor, &request.params()?)),
            (_, "textDocument/codeAction") => {
                let params = request.params()?;
                self.refresh(host).await;
                return Ok(code_actions::answer(&self.editor, &self.shown, &params));
            }
            (_, "textDocument/completion") => {
                return Ok(completion::answer(&self.editor, host, &request.params()?).await);
            }
            (_, "textDocument/definition") => definition::answer,
            (_, "textDocument/hover") => hover::answer,
            (_, "textDocument/inlayHint") => inlay_hints::answer,
            _ => return Err(Refusal::new(ErrorCodes::MethodNotFound, "there is no such request")),
        };
        Ok(self.editor.analyse(host, &request.params()?, feature).await)
    }

    fn note(&mut self, notification: &Incoming) -> Result<(), Refusal> {
        match (self.stage, notification.method.as_str()) {
            (Stage::Exited { .. }, _) => {}
            (stage, "exit") => self.stage = Stage::Exited { was_shut_down: stage == Stage::ShutDown },
            (Stage::New | Stage::ShutDown, _) => {}
            (_, "initialized") => initialize::watch_files(self),
            (_, "textDocument/didOpen") => self.edited.extend(self.editor.open(notification.params()?)),
            (_, "textDocument/didChange") => {
                if let Some(path) = self.editor.change(notification.params()?) {
                    self.commanded.forget_file(&path);
                    self.edited.insert(path);
                }
            }
            (_, "textDocument/didClose") => {
                if let Some(path) = self.editor.close(&notification.params()?) {
                    self.commanded.forget_file(&path);
                }
            }
            (_, "workspace/didChangeWorkspaceFolders") => {
                self.editor.change_roots(&notification.params::<DidChangeWorkspaceFoldersParams>()?.event);
            }
            (_, "textDocument/didSave" | "workspace/didChangeWatchedFiles") => self.editor.environments.forget_layout(),
            _ => return Ok(()),
        }
        self.is_stale = true;
        Ok(())
    }

    /// Checks the open documents if anything has changed, and tells the editor what is new.
    async fn refresh(&mut self, host: &dyn Host) {
        if !std::mem::take(&mut self.is_stale) || self.stage != Stage::Running {
            return;
        }
        let mut problems = checking::check_open_documents(&self.editor, host).await;
        problems.add_all(&self.commanded);
        let edited = std::mem::take(&mut self.edited);
        for path in problems.paths().chain(self.shown.paths()).chain(&edited).collect::<BTreeSet<_>>() {
            if edited.contains(path) || problems.diagnostics(path) != self.shown.diagnostics(path) {
                let params = PublishDiagnosticsParams {
                    uri: self.editor.uri(path),
                    version: self.editor.documents.get(path).map(|document| document.version),
                    diagnostics: problems.in_file(path).iter().map(|problem| problem.diagnostic.clone()).collect(),
                };
                self.outbox.notify("textDocument/publishDiagnostics", json!(params));
            }
        }
        self.shown = problems;
        if self.editor.client.refreshes_hints {
            self.outbox.request("workspace/inlayHint/refresh", None);
        }
    }
}
