//! `textDocument/hover`: what a variable takes, and what a name evaluates to.

use gen_lsp_types::{Contents, Hover};
use serde_json::{Value as Json, json};

use crate::lsp::analysis::Analysis;
use crate::lsp::cursor::Cursor;
use crate::lsp::documentation::documentation;
use crate::lsp::markdown::{code_block, escaped, markup};
use crate::lsp::position;
use crate::lsp::variable_part::VariablePart;
use crate::module::config::Item;
use crate::source::Span;
use crate::syntax::write;

const MOST_INSTANCES: usize = 5;
const MOST_LINES_OF_VALUE: usize = 60;

pub fn answer(analysis: &Analysis, at: Span) -> Option<Json> {
    let cursor = Cursor::at(&analysis.body, at.start);
    if let Some(reference) = cursor.reference() {
        let item = analysis.item_named_by(reference)?;
        return Some(hover(analysis, reference.span, about_item(analysis, item)?));
    }
    if let Some(module) = analysis.module()
        && let Some(item) = module.items.iter().find(|item| item.header().contains(at))
    {
        return Some(hover(analysis, item.header(), about_item(analysis, item)?));
    }
    let name = cursor.name?;
    let part = VariablePart::at(analysis, &cursor)?;
    Some(hover(analysis, name, documentation(analysis, &part)))
}

fn hover(analysis: &Analysis, span: Span, markdown: String) -> Json {
    let contents = Contents::MarkupContent(markup(markdown, analysis.editor.client.wants_plain_hover));
    json!(Hover { contents, range: Some(position::range(&analysis.source, span)) })
}

/// An item's values or its number of instances, in Markdown.
fn about_item(analysis: &Analysis, item: &Item) -> Option<String> {
    let code = match item {
        Item::Variable(_) | Item::Local(_) | Item::Output(_) => assignments(analysis, item),
        _ => analysis.clean(&format!("{}: {}", item.key(), analysis.describe_instances(item)?)),
    };
    let mut markdown = code_block(&code);
    if let Some(name) = analysis.environment_name {
        markdown += &format!("\n\nIn {}.", escaped(name));
    }
    if let Item::Variable(variable) = item {
        let whole = VariablePart::whole(analysis.module()?, variable);
        markdown += &format!("\n\n---\n\n{}", documentation(analysis, &whole));
    }
    Some(markdown)
}

/// `name = value`, for each instance of the module.
fn assignments(analysis: &Analysis, item: &Item) -> String {
    let name = analysis.clean(&item.key().to_string());
    let mut lines = Vec::new();
    for (index, value) in analysis.values_of(item).enumerate() {
        if index == MOST_INSTANCES {
            lines.push("# and more instances".to_string());
            break;
        }
        if !value.module_address.is_empty() {
            lines.push(format!("# {}", analysis.clean(value.module_address)));
        }
        let assignment = write::attribute(&name, &value.text);
        lines.extend(assignment.lines().take(MOST_LINES_OF_VALUE).map(String::from));
        if assignment.lines().count() > MOST_LINES_OF_VALUE {
            lines.push("…".to_string());
        }
    }
    if lines.is_empty() { "# this module has no instances".into() } else { lines.join("\n") }
}
