//! `textDocument/definition`: from a value to its variable's declaration, and from a reference to what it names.

use serde_json::{Value as Json, json};

use crate::lsp::analysis::Analysis;
use crate::lsp::cursor::Cursor;
use crate::lsp::variable_part::VariablePart;
use crate::source::Span;

pub fn answer(analysis: &Analysis, at: Span) -> Option<Json> {
    let cursor = Cursor::at(&analysis.body, at.start);
    let declaration = match cursor.reference() {
        Some(reference) => analysis.item_named_by(reference)?.header(),
        None => VariablePart::at(analysis, &cursor)?.declaration(),
    };
    Some(json!(analysis.location(declaration)?))
}
