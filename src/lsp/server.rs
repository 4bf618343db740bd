//! The server's life cycle, and which code handles which message.

use std::collections::BTreeSet;

use gen_lsp_types::{DidChangeWorkspaceFoldersParams, ErrorCodes, PublishDiagnosticsParams};
use serde_json::{Value as Json, json};

use super::checking::check_open_documents;
use super::editor::Editor;
use super::problems::Problems;
use super::requests::{code_actions, code_lens, commands, completion, definition, hover, initialize, inlay_hints};
use super::rpc::{Message, Outbox, REQUEST_CANCELLED, RpcError};
use crate::host::Host;

#[derive(Default)]
pub struct Server {
    stage: Stage,
    pub(super) editor: Editor,
    pub(super) outbox: Outbox,
    /// The problems that the editor is showing.
    published_problems: Problems,
    /// What the last command found, in a plan or by running tests. A file's problems go when it is edited.
    pub(super) command_problems: Problems,
    /// True if something has changed since the open documents were last checked.
    pub(super) needs_check: bool,
    /// The documents with a new version. The editor waits for their diagnostics, even if those have not changed.
    edited_paths: BTreeSet<String>,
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
    /// Files are checked after the last message, so a change that another supersedes costs nothing.
    pub async fn receive(&mut self, host: &dyn Host, texts: &[String]) -> Vec<String> {
        let messages: Vec<_> = texts.iter().map(|text| Message::parse(text)).collect();
        let cancelled_ids: Vec<Json> = messages.iter().flatten().filter_map(Message::cancelled_id).collect();
        for message in messages {
            match message {
                Ok(message) => self.handle(host, &message, &cancelled_ids).await,
                Err(error) => self.outbox.reply(&Json::Null, Err(error)),
            }
        }
        self.check_and_publish(host).await;
        self.outbox.take()
    }

    pub fn stage(&self) -> Stage {
        self.stage
    }

    async fn handle(&mut self, host: &dyn Host, message: &Message<'_>, cancelled_ids: &[Json]) {
        if message.is_reply() {
            return;
        }
        let Some(id) = &message.id else {
            // The protocol has no way to say that a notification is wrong.
            let _ = self.handle_notification(message);
            return;
        };
        // Only requests about a document can be dropped, since the others change the server's state.
        let answer = if message.method.starts_with("textDocument/") && cancelled_ids.contains(id) {
            Err(RpcError::new(REQUEST_CANCELLED, "the request was cancelled"))
        } else {
            self.answer(host, message).await
        };
        self.outbox.reply(id, answer);
    }

    async fn answer(&mut self, host: &dyn Host, request: &Message<'_>) -> Result<Json, RpcError> {
        match self.stage {
            Stage::New if request.method == "initialize" => {
                let params = request.params()?;
                self.stage = Stage::Running;
                Ok(initialize::answer(&mut self.editor, &params))
            }
            Stage::New => Err(RpcError::new(ErrorCodes::ServerNotInitialized, "send initialize first")),
            Stage::Running => self.answer_while_running(host, request).await,
            Stage::ShutDown | Stage::Exited { .. } => {
                Err(RpcError::new(ErrorCodes::InvalidRequest, "the server has shut down"))
            }
        }
    }

    async fn answer_while_running(&mut self, host: &dyn Host, request: &Message<'_>) -> Result<Json, RpcError> {
        match request.method.as_str() {
            "initialize" => Err(RpcError::new(ErrorCodes::InvalidRequest, "initialize may be sent only once")),
            "shutdown" => {
                self.stage = Stage::ShutDown;
                Ok(Json::Null)
            }
            "workspace/executeCommand" => commands::answer(self, host, request.params()?).await,
            "textDocument/codeAction" => {
                let params = request.params()?;
                self.check_and_publish(host).await;
                Ok(code_actions::answer(&self.editor, &self.published_problems, &params))
            }
            "textDocument/codeLens" => Ok(code_lens::answer(&self.editor, &request.params()?)),
            "textDocument/completion" => Ok(completion::answer(&self.editor, host, &request.params()?).await),
            "textDocument/definition" => Ok(self.editor.analyse(host, &request.params()?, definition::answer).await),
            "textDocument/hover" => Ok(self.editor.analyse(host, &request.params()?, hover::answer).await),
            "textDocument/inlayHint" => Ok(self.editor.analyse(host, &request.params()?, inlay_hints::answer).await),
            _ => Err(RpcError::new(ErrorCodes::MethodNotFound, "there is no such request")),
        }
    }

    fn handle_notification(&mut self, notification: &Message) -> Result<(), RpcError> {
        if notification.method == "exit" && !matches!(self.stage, Stage::Exited { .. }) {
            self.stage = Stage::Exited { was_shut_down: self.stage == Stage::ShutDown };
        }
        if self.stage != Stage::Running {
            return Ok(());
        }
        match notification.method.as_str() {
            "initialized" => initialize::watch_files(&self.editor, &mut self.outbox),
            "textDocument/didOpen" => {
                if let Some(path) = self.editor.open(notification.params()?) {
                    self.edited_paths.insert(path);
                }
            }
            "textDocument/didChange" => {
                if let Some(path) = self.editor.change(notification.params()?) {
                    self.command_problems.forget_file(&path);
                    self.edited_paths.insert(path);
                }
            }
            "textDocument/didClose" => {
                if let Some(edited_path) = self.editor.close(&notification.params()?) {
                    self.command_problems.forget_file(&edited_path);
                }
            }
            "workspace/didChangeWorkspaceFolders" => {
                let params: DidChangeWorkspaceFoldersParams = notification.params()?;
                self.editor.change_roots(&params.event);
            }
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => self.editor.discovered.forget(),
            _ => return Ok(()),
        }
        self.needs_check = true;
        Ok(())
    }

    /// Checks the open documents if anything has changed, and tells the editor what is new.
    async fn check_and_publish(&mut self, host: &dyn Host) {
        if !self.needs_check || self.stage != Stage::Running {
            return;
        }
        self.needs_check = false;
        let mut problems = check_open_documents(&self.editor, host).await;
        problems.add_all(&self.command_problems);
        self.publish(problems);
        if self.editor.client.refreshes_hints {
            self.outbox.request("workspace/inlayHint/refresh", None);
        }
    }

    /// Sends the diagnostics of each file that was edited, or whose diagnostics have changed.
    fn publish(&mut self, problems: Problems) {
        let mut paths = std::mem::take(&mut self.edited_paths);
        for path in problems.paths().chain(self.published_problems.paths()) {
            if problems.diagnostics(path) != self.published_problems.diagnostics(path) {
                paths.insert(path.clone());
            }
        }
        for path in &paths {
            let params = PublishDiagnosticsParams {
                uri: self.editor.uri(path),
                version: self.editor.documents.get(path).map(|document| document.version),
                diagnostics: problems.diagnostics(path).into_iter().cloned().collect(),
            };
            self.outbox.notify("textDocument/publishDiagnostics", json!(params));
        }
        self.published_problems = problems;
    }
}
