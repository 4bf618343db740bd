//! `textDocument/inlayHint`: the values of variables and locals, and the numbers of instances.

use gen_lsp_types::{InlayHint, Label};
use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};

use crate::eval::Reference;
use crate::lsp::analysis::Analysis;
use crate::lsp::position;
use crate::module::config::Item;
use crate::source::Span;
use crate::syntax::{Expr, ExprKind};

const MOST_CHARACTERS: usize = 60;

pub fn answer(analysis: &Analysis, visible: Span) -> Option<Json> {
    let is_visible = |after: &Span| visible.contains(Span { start: after.end, ..*after });
    let declarations = analysis.module()?.items.iter().filter_map(|item| match item {
        Item::Local(local) => is_computed(&local.value).then_some((local.name.span, item)),
        Item::Variable(_) | Item::Resource(_) | Item::Call(_) => Some((item.header(), item)),
        _ => None,
    });
    let arguments = analysis.body.blocks.iter().filter(|block| block.kind.text != "locals");
    let uses = arguments.flat_map(|block| block.body.roots()).filter_map(|expr| {
        let item = analysis.item_named_by(Reference::of(expr).filter(|reference| reference.steps.len() == 1)?)?;
        matches!(item, Item::Variable(_) | Item::Local(_)).then_some((expr.span, item))
    });
    let mut labels = FxHashMap::default();
    let mut value = |item: &Item| labels.entry(item.header()).or_insert_with(|| value(analysis, item)).clone();
    let hints = declarations.chain(uses).filter(|(after, _)| is_visible(after)).filter_map(|(after, item)| {
        let (end, label) = match item {
            Item::Local(local) if item.header() == after => (local.value.span, value(item)?),
            Item::Variable(_) | Item::Local(_) => (after, value(item)?),
            _ => (after, analysis.instances(item)?),
        };
        Some(InlayHint {
            position: position::range(&analysis.source, end).end,
            label: Label::String(label),
            kind: None,
            text_edits: None,
            tooltip: None,
            padding_left: Some(true),
            padding_right: None,
            data: None,
        })
    });
    Some(json!(hints.collect::<Vec<_>>()))
}

/// A value that is written out needs no hint.
fn is_computed(expr: &Expr) -> bool {
    use ExprKind::{Bool, Null, Number, Object, String, Tuple};
    !expr.walk().all(|part| matches!(part.kind, Null | Bool(_) | Number(_) | String(_) | Tuple(_) | Object(_)))
}

/// On one short line.
fn value(analysis: &Analysis, item: &Item) -> Option<String> {
    let mut values = analysis.values(item).map(|(_, value)| value);
    let first = values.next()?;
    if values.any(|other| other != first) {
        return Some("differs between instances".into());
    }
    let mut line = first.lines().map(str::trim).collect::<Vec<_>>().join(" ");
    if let Some((cut, _)) = line.char_indices().nth(MOST_CHARACTERS) {
        line.replace_range(cut.., "…");
    }
    Some(format!("= {line}"))
}
