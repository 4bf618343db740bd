//! `textDocument/completion`.

mod in_policy;
mod in_terraform;
mod items;

use serde_json::Value as Json;

use super::DocumentParams;
use crate::host::Host;
use crate::lsp::editor::Editor;
use crate::lsp::position;
use crate::project::Role;

pub async fn answer(editor: &Editor, host: &dyn Host, params: &DocumentParams) -> Json {
    let Some(source) = editor.source(&params.text_document.uri) else { return Json::Null };
    if source.name.ends_with(".json") {
        return Json::Null;
    }
    match Role::of(&source.name) {
        Some(role @ (Role::Policy | Role::Test)) => {
            let index = position::index(&source.text, params.range().start);
            in_policy::answer(editor, host, &source, role, index).await.unwrap_or(Json::Null)
        }
        _ => editor.analyse(host, params, in_terraform::answer).await,
    }
}
