//! `textDocument/codeLens`: a way to run the tests, at the top of a policy or a test.

use gen_lsp_types::{CodeLens, Command};
use serde_json::{Value as Json, json};

use super::{DocumentParams, commands};
use crate::lsp::editor::Editor;
use crate::project::Role;

pub fn answer(editor: &Editor, params: &DocumentParams) -> Json {
    let uri = &params.text_document.uri;
    let Some(source) = editor.source(uri) else { return json!([]) };
    let title = match Role::of(&source.name) {
        Some(Role::Policy) => "Run the tests in this folder",
        Some(Role::Test) => "Run these tests",
        _ => return json!([]),
    };
    let command = Command {
        title: title.into(),
        command: commands::TEST.into(),
        arguments: Some(vec![json!(uri)]),
        tooltip: None,
    };
    json!([CodeLens { command: Some(command), ..CodeLens::default() }])
}
