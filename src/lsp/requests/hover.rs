//! `textDocument/hover`: what a variable takes, and what a name evaluates to.

use gen_lsp_types::{Contents, Hover};
use serde_json::{Value as Json, json};

use crate::lsp::analysis::Analysis;
use crate::lsp::cursor::Cursor;
use crate::lsp::markdown::{code_block, markup, plain};
use crate::lsp::position;
use crate::lsp::slot::Slot;
use crate::module::config::Item;
use crate::source::Span;
use crate::syntax::write;

const MOST_INSTANCES: usize = 5;
const MOST_LINES: usize = 60;

pub fn answer(analysis: &Analysis, at: Span) -> Option<Json> {
    let cursor = Cursor::at(&analysis.body, at.start);
    let declared = || analysis.module()?.items.iter().find(|item| item.header().contains(at));
    let (span, value) = match (cursor.reference(), declared()) {
        (Some(reference), _) => (reference.span, about_item(analysis, analysis.item_named_by(reference)?)?),
        (None, Some(item)) => (item.header(), about_item(analysis, item)?),
        (None, None) => (cursor.name?, Slot::at(analysis, &cursor)?.documentation(analysis)),
    };
    let contents = Contents::MarkupContent(markup(value, analysis.editor.client.wants_plain_hover));
    Some(json!(Hover { contents, range: Some(position::range(&analysis.source, span)) }))
}

fn about_item(analysis: &Analysis, item: &Item) -> Option<String> {
    let code = match item {
        Item::Variable(_) | Item::Local(_) | Item::Output(_) => values(analysis, item),
        _ => analysis.clean(&format!("{}: {}", item.key(), analysis.instances(item)?)),
    };
    let mut text = code_block(&code);
    text.extend(analysis.environment.map(|name| format!("\n\nIn {}.", plain(name))));
    if let Item::Variable(variable) = item {
        text += &format!("\n\n---\n\n{}", Slot::of(analysis.module()?, variable).documentation(analysis));
    }
    Some(text)
}

/// One assignment for each instance of the module.
fn values(analysis: &Analysis, item: &Item) -> String {
    let mut values = analysis.values(item);
    let mut lines = Vec::new();
    for (module, value) in values.by_ref().take(MOST_INSTANCES) {
        lines.extend((!module.is_empty()).then(|| format!("# {}", analysis.clean(module))));
        let assignment = write::attribute(&analysis.clean(&item.key().to_string()), &value);
        lines.extend(assignment.lines().take(MOST_LINES).map(String::from));
        lines.extend(assignment.lines().nth(MOST_LINES).map(|_| "…".into()));
    }
    lines.extend(values.next().map(|_| "# and more instances".into()));
    if lines.is_empty() { "# this module has no instances".into() } else { lines.join("\n") }
}
