//! `textDocument/codeAction`: quick fixes.

use std::ops::Range;

use gen_lsp_types::{Diagnostic, TextEdit, Uri};
use rustc_hash::FxHashSet;
use serde_json::{Value as Json, json};

use crate::host::Host;
use crate::lsp::analysis::{Analysis, Query};
use crate::lsp::cursor::{Cursor, is_word_character, keys};
use crate::lsp::slot::{Slot, blank};
use crate::lsp::{Server, position};
use crate::project::Role;
use crate::report::counted;
use crate::rules::terraform;
use crate::source::{Source, Span};
use crate::suggest::Respelling;
use crate::syntax::{self, Body, ExprKind};

pub async fn answer(server: &mut Server, host: &dyn Host, query: &Query) -> Json {
    server.refresh(host).await;
    let (uri, asked) = (&query.text_document.uri, query.range());
    let Some(source) = server.editor.source(uri) else { return Json::Null };
    let (body, _) = syntax::parse_body(&source.text, source.base);
    let (mut fixes, mut waivers) = (Vec::new(), Vec::new());
    for problem in server.shown.in_file(&source.name) {
        let (diagnostic, extent) = (&problem.diagnostic, problem.extent);
        if diagnostic.range.start <= asked.end && asked.start <= diagnostic.range.end.max(extent.end) {
            let span = position::span(&source, extent);
            let respelt = problem.respelling.as_ref().and_then(|respelling| respell(&source, &body, span, respelling));
            fixes.extend(respelt.map(|fix| fix.action(uri, Some(diagnostic), true)));
            let waiver = problem.waivable.as_ref().and_then(|rule| waive(&source, &body, span, rule));
            waivers.extend(waiver.map(|fix| fix.action(uri, Some(diagnostic), false)));
        }
    }
    if !source.name.ends_with(".json")
        && let Json::Array(additions) = server.editor.analyse(host, query, additions).await
    {
        fixes.extend(additions);
    }
    fixes.extend(waivers);
    fixes.into()
}

struct Fix {
    title: String,
    edits: Vec<TextEdit>,
}

impl Fix {
    /// The typed form of an edit would bring every kind of change to a workspace into the WebAssembly.
    fn action(self, uri: &Uri, cures: Option<&Diagnostic>, is_preferred: bool) -> Json {
        json!({
            "title": self.title,
            "kind": "quickfix",
            "isPreferred": is_preferred,
            "diagnostics": cures.as_slice(),
            "edit": { "changes": { uri.to_string(): self.edits } },
        })
    }
}

fn edit(source: &Source, indexes: Range<usize>, text: &str) -> TextEdit {
    let new_text = if source.text.contains("\r\n") { text.replace('\n', "\r\n") } else { text.into() };
    TextEdit { range: position::between(source, indexes), new_text }
}

fn line_start(text: &str, index: usize) -> usize {
    text[..index].rfind('\n').map_or(0, |newline| newline + 1)
}

fn respell(source: &Source, body: &Body, span: Span, Respelling { written, meant }: &Respelling) -> Option<Fix> {
    // A finding on a whole object is about one of its own keys.
    let object = body.expressions().find(|expr| expr.span == span);
    let key = object.and_then(|object| keys(object).find(|(name, ..)| *name == written));
    let within = source.range(key.map_or(span, |(_, key, _)| key));
    let text = &source.text[within.clone()];
    let (at, _) = text.match_indices(written.as_str()).find(|(at, _)| {
        !text[..*at].ends_with(is_word_character) && !text[at + written.len()..].starts_with(is_word_character)
    })?;
    let start = within.start + at;
    Some(Fix {
        title: format!("Change to \"{meant}\""),
        edits: vec![edit(source, start..start + written.len(), meant)],
    })
}

/// A comment above the block or the variable that holds the finding.
fn waive(source: &Source, body: &Body, span: Span, rule: &str) -> Option<Fix> {
    let takes_comments =
        matches!(Role::of(&source.name)?, Role::Variables | Role::Module) && !source.name.ends_with(".json");
    let attributes = body.attributes.iter().map(|attribute| attribute.name.span.to(attribute.value.span));
    let mut regions = body.blocks.iter().map(|block| block.span).chain(attributes);
    let region = regions.find(|region| takes_comments && region.contains(span) && !rule.ends_with("-waiver"))?;
    let start = source.range(region).start;
    let comment = format!("# tfgate:ignore {rule} TODO: say why\n");
    Some(Fix { title: format!("Waive {rule} here"), edits: vec![edit(source, start..start, &comment)] })
}

fn additions(analysis: &Analysis, at: Span) -> Option<Json> {
    let cursor = Cursor::at(&analysis.body, at.start);
    let uri = analysis.location(at)?.uri;
    let fixes = add_attributes(analysis, &cursor).into_iter().chain(add_variables(analysis, &cursor));
    Some(fixes.map(|fix| fix.action(&uri, None, false)).collect())
}

/// For the innermost object that lacks some.
fn add_attributes(analysis: &Analysis, cursor: &Cursor) -> Option<Fix> {
    let around: Vec<_> = cursor.trail.iter().map(|(expr, _)| *expr).chain(cursor.value).collect();
    around.iter().enumerate().rev().find_map(|(depth, object)| {
        let ExprKind::Object(entries) = &object.kind else { return None };
        // A computed key, or one that did not parse, may be any of them.
        let slot = Slot::along(analysis, cursor, depth).filter(|_| keys(object).count() == entries.len())?;
        let lacks = |field: &Slot| field.is_required() && keys(object).all(|(name, ..)| name != field.name);
        let missing: Vec<_> = slot.fields().filter(lacks).collect();
        add(analysis, &missing, ["attribute", "attributes"], Some(analysis.source.range(object.span)))
    })
}

/// Another file or a pipeline may supply a root module's variable, so for those the findings decide.
fn add_variables(analysis: &Analysis, cursor: &Cursor) -> Option<Fix> {
    let (module, source) = (analysis.callee(cursor)?, &analysis.source);
    let findings = analysis.findings.iter().filter(|finding| finding.rule == terraform::REQUIRED_VARIABLE);
    let reported: FxHashSet<&str> = findings.filter_map(|it| it.address.as_ref()?.strip_prefix("var.")).collect();
    let lacks = |slot: &Slot| match analysis.role {
        Role::Variables => reported.contains(slot.name.as_str()),
        _ => slot.is_required() && cursor.body.attribute(slot.name).is_none(),
    };
    let missing: Vec<_> = module.variables().map(|variable| Slot::of(module, variable)).filter(lacks).collect();
    let braces = match cursor.blocks.first() {
        Some(call) => {
            let after_header = source.range(Span { start: call.header().end, ..call.span });
            Some(after_header.start + source.text[after_header.clone()].find('{')?..after_header.end)
        }
        None => None,
    };
    add(analysis, &missing, ["variable", "variables"], braces)
}

/// Writes a line for each, before the closing brace or else at the end of the file.
fn add(analysis: &Analysis, missing: &[Slot], [one, many]: [&str; 2], braces: Option<Range<usize>>) -> Option<Fix> {
    let (source, text) = (&analysis.source, analysis.source.text.as_str());
    let width = missing.iter().map(|slot| slot.name.chars().count()).max()?.min(u16::MAX.into());
    let lines = |margin: &str| {
        let line = |slot: &Slot| format!("{margin}{:width$} = {}\n", slot.name.as_str(), blank(slot.ty));
        missing.iter().map(line).collect::<String>()
    };
    let edits = match braces {
        None => {
            let newline = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
            vec![edit(source, text.len()..text.len(), &format!("{newline}{}", lines("")))]
        }
        Some(braces) => {
            let inside = text[braces.clone()].strip_prefix('{')?.strip_suffix('}')?;
            let first_line = &text[line_start(text, braces.start)..];
            let margin = &first_line[..first_line.len() - first_line.trim_start().len()];
            let (start, inner) = (braces.start + 1, format!("{margin}  "));
            let last = start + inside.trim_end().len();
            let mut edits = vec![edit(source, last..braces.end - 1, &format!("\n{}{margin}", lines(&inner)))];
            if !inside.contains('\n') && last > start {
                let first = braces.end - 1 - inside.trim_start().len();
                edits.insert(0, edit(source, start..first, &format!("\n{inner}")));
            }
            edits
        }
    };
    let title = match missing {
        [only] => format!("Add the required {one} \"{}\"", only.name),
        _ => format!("Add the {}", counted(missing.len(), one, &format!("required {many}"))),
    };
    Some(Fix { title, edits })
}
