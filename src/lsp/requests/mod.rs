//! The answers to requests, with a file for each.

pub mod code_actions;
pub mod code_lens;
pub mod commands;
pub mod completion;
pub mod definition;
pub mod hover;
pub mod initialize;
pub mod inlay_hints;

use gen_lsp_types::{Position, Range, TextDocumentIdentifier};
use serde::Deserialize;

/// The parameters that all requests about a document have in common.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DocumentParams {
    pub text_document: TextDocumentIdentifier,
    position: Option<Position>,
    range: Option<Range>,
}

impl DocumentParams {
    /// The part of the document that the request is about. A position is an empty range.
    pub fn range(&self) -> Range {
        match self.position {
            Some(position) => Range { start: position, end: position },
            None => self.range.unwrap_or_default(),
        }
    }
}
