//! Completion in a variables file or a module: variables, attributes, allowed values and references.

use gen_lsp_types::{CompletionItem, CompletionItemKind, Documentation};
use rustc_hash::FxHashSet;
use serde_json::{Value as Json, json};

use super::items::ItemMaker;
use crate::lsp::allowed_values::allowed_values;
use crate::lsp::analysis::Analysis;
use crate::lsp::cursor::Cursor;
use crate::lsp::documentation::documentation;
use crate::lsp::markdown::markup;
use crate::lsp::typing::{Typing, WordKind};
use crate::lsp::variable_part::VariablePart;
use crate::module::config::Space;
use crate::source::Span;
use crate::value::Type;

pub fn answer(analysis: &Analysis, at: Span) -> Option<Json> {
    let source = &analysis.source;
    let typing = Typing::at(&source.text, source.range(at).start)?;
    let maker = ItemMaker { source, typing: &typing };
    let items = match typing.word_kind()? {
        WordKind::Name => unset_names(analysis, &maker, &typing.cursor())?,
        WordKind::Member { root } => members(analysis, &maker, root)?,
        word_kind => values(analysis, &maker, &typing.cursor(), &word_kind)?,
    };
    Some(json!(items))
}

/// The variables or the attributes that can still be set at the cursor.
fn unset_names(analysis: &Analysis, maker: &ItemMaker, cursor: &Cursor) -> Option<Vec<CompletionItem>> {
    let already_set = FxHashSet::from_iter(cursor.sibling_names());
    let mut items = Vec::new();
    for part in VariablePart::candidates_for_name(analysis, cursor)? {
        if !already_set.contains(part.name) {
            items.push(documented_name(analysis, maker, &part));
        }
    }
    Some(items)
}

fn documented_name(analysis: &Analysis, maker: &ItemMaker, part: &VariablePart) -> CompletionItem {
    let mut detail = part.ty.describe().to_string();
    if part.is_required() {
        detail += ", required";
    }
    // The required names are listed first.
    let rank = if part.is_required() { 0 } else { 1 };
    let content = markup(documentation(analysis, part), analysis.editor.client.wants_plain_completion);
    CompletionItem {
        detail: Some(detail),
        documentation: Some(Documentation::MarkupContent(content)),
        sort_text: Some(format!("{rank}{}", part.name)),
        ..maker.name(part.name)
    }
}

/// The names that can follow `var.`, `local.` or `module.`.
fn members(analysis: &Analysis, maker: &ItemMaker, root: &str) -> Option<Vec<CompletionItem>> {
    let space = match root {
        "var" => Space::Variable,
        "local" => Space::Local,
        "module" => Space::Call,
        _ => return None,
    };
    let mut items = Vec::new();
    for declared in &analysis.module()?.items {
        let key = declared.key();
        if key.space == space {
            items.push(maker.word(&key.name, CompletionItemKind::Variable));
        }
    }
    Some(items)
}

fn values(
    analysis: &Analysis,
    maker: &ItemMaker,
    cursor: &Cursor,
    word_kind: &WordKind,
) -> Option<Vec<CompletionItem>> {
    // Within a larger expression, such as a function call, the word need not be the value itself.
    if !cursor.value?.children().is_empty() {
        return None;
    }
    let part = VariablePart::at(analysis, cursor)?;
    let mut values = allowed_values(analysis, &part);
    if *part.ty == Type::Bool {
        values.extend(["true".to_string(), "false".to_string()]);
    }
    Some(values.iter().map(|value| maker.value(value, word_kind)).collect())
}
