//! Making the items of a completion list.

use std::ops::Range;

use gen_lsp_types::{CompletionItem, CompletionItemKind, CompletionItemTextEdit, TextEdit};

use crate::lsp::position;
use crate::lsp::typing::{Typing, WordKind};
use crate::source::Source;

/// Makes items that replace the word that is being typed.
pub struct ItemMaker<'a> {
    pub source: &'a Source,
    pub typing: &'a Typing,
}

impl ItemMaker<'_> {
    pub fn word(&self, word: &str, kind: CompletionItemKind) -> CompletionItem {
        self.replacing(self.typing.word.clone(), word, kind, word.into())
    }

    /// An attribute's name, with an `=` after it if there is none yet.
    pub fn name(&self, name: &str) -> CompletionItem {
        let new_text = if self.typing.lacks_equals { format!("{name} = ") } else { name.into() };
        self.replacing(self.typing.word.clone(), name, CompletionItemKind::Property, new_text)
    }

    /// A value in HCL. Inside a string it replaces the whole string, with its quotes.
    pub fn value(&self, value: &str, word_kind: &WordKind) -> CompletionItem {
        let mut bytes = self.typing.word.clone();
        if let WordKind::InString { bytes_before } = word_kind {
            bytes.start -= bytes_before;
            let rest_of_line = self.source.text[bytes.end..].lines().next().unwrap_or_default();
            if let Some(closing_quote) = rest_of_line.find('"') {
                bytes.end += closing_quote + 1;
            }
        }
        self.replacing(bytes, value, CompletionItemKind::Value, value.into())
    }

    fn replacing(
        &self,
        bytes: Range<usize>,
        label: &str,
        kind: CompletionItemKind,
        new_text: String,
    ) -> CompletionItem {
        let edit = TextEdit { range: position::range_of_bytes(self.source, bytes), new_text };
        CompletionItem {
            label: label.into(),
            kind: Some(kind),
            text_edit: Some(CompletionItemTextEdit::TextEdit(edit)),
            ..CompletionItem::default()
        }
    }
}
