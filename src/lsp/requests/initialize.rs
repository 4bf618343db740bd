//! `initialize`: what each side can do.
//!
//! Both lists are plain JSON, since the typed forms of the whole protocol would add much to the WebAssembly.

use serde_json::{Value as Json, json};

use super::commands;
use crate::files::path;
use crate::lsp::{Server, Stage};

#[derive(Default)]
pub struct Client {
    pub refreshes_hints: bool,
    watches_files: bool,
    pub wants_plain_hover: bool,
    pub wants_plain_completion: bool,
}

pub fn answer(server: &mut Server, params: &Json) -> Json {
    let (can, shows) = (&params["capabilities"]["workspace"], &params["capabilities"]["textDocument"]);
    let prefers_plain = |formats: &Json| formats[0] == "plaintext";
    server.stage = Stage::Running;
    server.editor.client = Client {
        refreshes_hints: can["inlayHint"]["refreshSupport"] == true,
        watches_files: can["didChangeWatchedFiles"]["dynamicRegistration"] == true,
        wants_plain_hover: prefers_plain(&shows["hover"]["contentFormat"]),
        wants_plain_completion: prefers_plain(&shows["completion"]["completionItem"]["documentationFormat"]),
    };
    let folders = params["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
    for root in folders.chain([&params["rootUri"]]).filter_map(Json::as_str) {
        server.editor.add_root(&root.into());
    }
    let choices = params["initializationOptions"]["environments"].as_array().into_iter().flatten();
    server.editor.environments.choices = choices.filter_map(Json::as_str).map(Into::into).collect();
    let allowed = params["initializationOptions"]["allowRead"].as_array().into_iter().flatten();
    // A relative path would start in the project, which could put a link there.
    let is_absolute = |written: &&str| path::is_absolute(&written.replace('\\', "/"));
    server.editor.allowed = allowed.filter_map(Json::as_str).filter(is_absolute).map(Into::into).collect();

    let knows_action_kinds = shows["codeAction"]["codeActionLiteralSupport"].is_object();
    const INCREMENTAL: u8 = 2;
    json!({
        "serverInfo": { "name": "tfgate", "version": env!("CARGO_PKG_VERSION") },
        "capabilities": {
            "textDocumentSync": { "openClose": true, "change": INCREMENTAL, "save": true },
            "completionProvider": { "triggerCharacters": [".", "\""] },
            "hoverProvider": true,
            "definitionProvider": true,
            "inlayHintProvider": true,
            "codeActionProvider": if knows_action_kinds { json!({ "codeActionKinds": ["quickfix"] }) } else { json!(true) },
            "codeLensProvider": {},
            "executeCommandProvider": { "commands": commands::ALL },
            "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
        },
    })
}

/// Any file can matter, since a module may read it with `file()`.
pub fn watch_files(server: &mut Server) {
    if server.editor.client.watches_files {
        let options = json!({ "watchers": [{ "globPattern": "**/*" }] });
        let watch = json!({ "id": "files", "method": "workspace/didChangeWatchedFiles", "registerOptions": options });
        server.outbox.request("client/registerCapability", Some(json!({ "registrations": [watch] })));
    }
}
