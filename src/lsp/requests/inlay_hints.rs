//! `textDocument/inlayHint`: the values of variables and locals, and the numbers of instances.

use gen_lsp_types::{InlayHint, Label};
use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};

use crate::eval::Reference;
use crate::lsp::analysis::Analysis;
use crate::lsp::position;
use crate::module::config::{Item, Module};
use crate::source::Span;
use crate::syntax::{Expr, ExprKind};

const MOST_CHARACTERS: usize = 60;

/// A place where an item is declared or used.
struct Mention<'a> {
    item: &'a Item,
    /// The hint is given only if the end of this span is on the screen.
    name: Span,
    /// The hint goes at the end of this span.
    hint_after: Span,
}

pub fn answer(analysis: &Analysis, visible: Span) -> Option<Json> {
    let mut mentions = declarations(analysis.module()?);
    mentions.extend(uses(analysis));

    let mut labels_by_item = FxHashMap::default();
    let mut hints = Vec::new();
    for Mention { item, name, hint_after } in mentions {
        if !visible.contains(name.last_bytes(0)) {
            continue;
        }
        let label = labels_by_item.entry(item.header()).or_insert_with(|| label(analysis, item));
        if let Some(label) = label {
            hints.push(hint(analysis, hint_after, label));
        }
    }
    Some(json!(hints))
}

/// The declarations in all the module's files. Those in other files are never visible.
fn declarations(module: &Module) -> Vec<Mention<'_>> {
    let mut mentions = Vec::new();
    for item in &module.items {
        let hint_after = match item {
            Item::Local(local) if !is_literal(&local.value) => local.value.span,
            Item::Variable(_) | Item::Resource(_) | Item::Call(_) => item.header(),
            _ => continue,
        };
        mentions.push(Mention { item, name: item.header(), hint_after });
    }
    mentions
}

/// The arguments in the document that are set to just `var.NAME` or `local.NAME`.
fn uses<'a>(analysis: &'a Analysis) -> Vec<Mention<'a>> {
    let mut mentions = Vec::new();
    for block in &analysis.body.blocks {
        // A local has the hint of its declaration.
        if block.kind.text == "locals" {
            continue;
        }
        for expr in block.body.roots() {
            if let Some(reference) = Reference::of(expr)
                && reference.steps.len() == 1
                && let Some(item @ (Item::Variable(_) | Item::Local(_))) = analysis.item_named_by(reference)
            {
                mentions.push(Mention { item, name: expr.span, hint_after: expr.span });
            }
        }
    }
    mentions
}

/// True if the value is written out, so that it needs no hint.
fn is_literal(expr: &Expr) -> bool {
    use ExprKind::{Bool, Null, Number, Object, String, Tuple};
    expr.walk().all(|part| matches!(part.kind, Null | Bool(_) | Number(_) | String(_) | Tuple(_) | Object(_)))
}

fn label(analysis: &Analysis, item: &Item) -> Option<String> {
    match item {
        Item::Variable(_) | Item::Local(_) => value_on_one_line(analysis, item),
        _ => analysis.describe_instances(item),
    }
}

fn value_on_one_line(analysis: &Analysis, item: &Item) -> Option<String> {
    let mut values = analysis.values_of(item);
    let first = values.next()?.text;
    if values.any(|other| other.text != first) {
        return Some("differs between instances".into());
    }
    let trimmed_lines: Vec<&str> = first.lines().map(str::trim).collect();
    let mut line = trimmed_lines.join(" ");
    if let Some((cut, _)) = line.char_indices().nth(MOST_CHARACTERS) {
        line.replace_range(cut.., "…");
    }
    Some(format!("= {line}"))
}

fn hint(analysis: &Analysis, after: Span, label: &str) -> InlayHint {
    InlayHint {
        position: position::range(&analysis.source, after).end,
        label: Label::String(label.into()),
        kind: None,
        text_edits: None,
        tooltip: None,
        padding_left: Some(true),
        padding_right: None,
        data: None,
    }
}
