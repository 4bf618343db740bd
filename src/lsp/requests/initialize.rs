//! `initialize`: what each side can do.
//!
//! Both lists are plain JSON, since the typed forms of the whole protocol would add much to the WebAssembly.

use serde_json::{Value as Json, json};

use super::commands;
use crate::files::path;
use crate::lsp::editor::{ClientAbilities, Editor};
use crate::lsp::rpc::Outbox;

/// The protocol's number for changes that are sent as edits, and not as whole texts.
const INCREMENTAL_SYNC: u8 = 2;

pub fn answer(editor: &mut Editor, params: &Json) -> Json {
    editor.client = client_abilities(&params["capabilities"]);
    add_roots(editor, params);
    read_options(editor, &params["initializationOptions"]);
    json!({
        "serverInfo": { "name": "tfgate", "version": env!("CARGO_PKG_VERSION") },
        "capabilities": server_capabilities(&params["capabilities"]),
    })
}

fn client_abilities(capabilities: &Json) -> ClientAbilities {
    let workspace = &capabilities["workspace"];
    let documents = &capabilities["textDocument"];
    // The first format in a list is the one that the editor prefers.
    ClientAbilities {
        refreshes_hints: workspace["inlayHint"]["refreshSupport"] == true,
        watches_files: workspace["didChangeWatchedFiles"]["dynamicRegistration"] == true,
        wants_plain_hover: documents["hover"]["contentFormat"][0] == "plaintext",
        wants_plain_completion: documents["completion"]["completionItem"]["documentationFormat"][0] == "plaintext",
    }
}

fn add_roots(editor: &mut Editor, params: &Json) {
    for folder in items(&params["workspaceFolders"]) {
        if let Some(uri) = folder["uri"].as_str() {
            editor.add_root(&uri.into());
        }
    }
    if let Some(uri) = params["rootUri"].as_str() {
        editor.add_root(&uri.into());
    }
}

fn read_options(editor: &mut Editor, options: &Json) {
    for name in items(&options["environments"]).iter().filter_map(Json::as_str) {
        editor.chosen_environments.push(name.into());
    }
    for allowed in items(&options["allowRead"]).iter().filter_map(Json::as_str) {
        // A relative path would start in the project, which could put a link there.
        if path::is_absolute(&allowed.replace('\\', "/")) {
            editor.allowed_paths.push(allowed.into());
        }
    }
}

/// The items of an array. Anything else has none.
fn items(json: &Json) -> &[Json] {
    json.as_array().map_or(&[], Vec::as_slice)
}

fn server_capabilities(client_capabilities: &Json) -> Json {
    let knows_action_kinds = client_capabilities["textDocument"]["codeAction"]["codeActionLiteralSupport"].is_object();
    let code_actions = if knows_action_kinds { json!({ "codeActionKinds": ["quickfix"] }) } else { json!(true) };
    json!({
        "textDocumentSync": { "openClose": true, "change": INCREMENTAL_SYNC, "save": true },
        "completionProvider": { "triggerCharacters": [".", "\""] },
        "hoverProvider": true,
        "definitionProvider": true,
        "inlayHintProvider": true,
        "codeActionProvider": code_actions,
        "codeLensProvider": {},
        "executeCommandProvider": { "commands": commands::ALL },
        "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
    })
}

/// Asks the editor to tell us of changes on disk. Any file can matter, since a module may read it with `file()`.
pub fn watch_files(editor: &Editor, outbox: &mut Outbox) {
    if editor.client.watches_files {
        let options = json!({ "watchers": [{ "globPattern": "**/*" }] });
        let watch = json!({ "id": "files", "method": "workspace/didChangeWatchedFiles", "registerOptions": options });
        outbox.request("client/registerCapability", Some(json!({ "registrations": [watch] })));
    }
}
