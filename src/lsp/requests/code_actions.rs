//! `textDocument/codeAction`: the fixes that findings carry, and comments that waive findings.

use gen_lsp_types::{Diagnostic, Range, TextEdit};
use serde_json::{Value as Json, json};

use super::DocumentParams;
use crate::files::path;
use crate::finding::FixEffect;
use crate::lsp::editor::Editor;
use crate::lsp::position;
use crate::lsp::problems::{FixInFile, Problem, Problems};
use crate::project::{Role, waivable_regions};
use crate::rules::{Rule, lint};
use crate::source::Source;
use crate::syntax;

/// A comment cannot waive what is wrong with a waiver.
const RULES_ABOUT_WAIVERS: [Rule; 3] = [lint::EXPIRED_WAIVER, lint::INVALID_WAIVER, lint::UNUSED_WAIVER];

pub fn answer(editor: &Editor, problems: &Problems, params: &DocumentParams) -> Json {
    let Some(document) = editor.source(&params.text_document.uri) else { return Json::Null };
    let mut actions = fix_actions(problems, &document.name, params.range());
    actions.extend(waiver_actions(problems, &document, params.range()));
    actions.iter().map(|action| action.to_json(editor)).collect()
}

struct Action<'a> {
    title: String,
    /// The file that it edits.
    path: &'a str,
    edits: Vec<TextEdit>,
    /// The diagnostics of the document that it puts an end to.
    diagnostics: Vec<&'a Diagnostic>,
    is_preferred: bool,
}

impl Action<'_> {
    /// The typed form of an edit would bring every kind of change to a workspace into the WebAssembly.
    fn to_json(&self, editor: &Editor) -> Json {
        json!({
            "title": self.title,
            "kind": "quickfix",
            "isPreferred": self.is_preferred,
            "diagnostics": self.diagnostics,
            "edit": { "changes": { editor.uri(self.path).to_string(): self.edits } },
        })
    }
}

/// One action for each fix that is on offer at the selection, however many findings share it.
fn fix_actions<'a>(problems: &'a Problems, document: &str, selection: Range) -> Vec<Action<'a>> {
    let mut fixes: Vec<&FixInFile> = Vec::new();
    let mut actions: Vec<Action> = Vec::new();
    for problem_path in problems.paths() {
        for problem in problems.in_file(problem_path) {
            let problem_here = if problem_path == document { Some(problem) } else { None };
            for fix in &problem.fixes {
                if !is_on_offer(fix, problem_here, document, selection) {
                    continue;
                }
                let known = fixes.iter().position(|known| known.path == fix.path && known.fix == fix.fix);
                let index = known.unwrap_or(fixes.len());
                if known.is_none() {
                    fixes.push(fix);
                    actions.push(action_of_fix(fix, document));
                }
                if let Some(problem) = problem_here {
                    actions[index].diagnostics.push(&problem.diagnostic);
                }
            }
        }
    }
    actions.sort_by_key(|action| !action.is_preferred);
    actions
}

/// A fix is offered at its problem, at its edits, and between the two. The problem is `None` if it is in another file.
fn is_on_offer(fix: &FixInFile, problem: Option<&Problem>, document: &str, selection: Range) -> bool {
    if fix.path != document {
        return problem.is_some_and(|problem| overlap(problem_range(problem), selection));
    }
    let edited = position::range(&fix.source, fix.fix.span());
    match problem {
        Some(problem) => overlap(spanning(problem_range(problem), edited), selection),
        // Nothing in a variables file marks the variables that it lacks, so any place in it will do.
        None if fix.fix.effect == FixEffect::AddsPlaceholders => true,
        None => overlap(edited, selection),
    }
}

fn action_of_fix<'a>(FixInFile { fix, path, source }: &'a FixInFile, document: &str) -> Action<'a> {
    let mut title = fix.title.to_string();
    if path != document {
        title += &format!(" in {}", path::relative(&path::join(document, ".."), path));
    }
    let mut edits = Vec::new();
    for edit in &fix.edits {
        edits.push(TextEdit { range: position::range(source, edit.span), new_text: edit.new_text.to_string() });
    }
    Action { title, path, edits, diagnostics: Vec::new(), is_preferred: fix.effect != FixEffect::AddsPlaceholders }
}

/// For each problem at the selection, a comment above the top-level block or attribute that holds it.
fn waiver_actions<'a>(problems: &'a Problems, document: &'a Source, selection: Range) -> Vec<Action<'a>> {
    let is_terraform_file = matches!(Role::of(&document.name), Some(Role::Variables | Role::Module));
    if !is_terraform_file || document.name.ends_with(".json") {
        return Vec::new();
    }
    let (body, _) = syntax::parse_body(&document.text, document.base);
    let regions = waivable_regions(&body);
    let mut actions = Vec::new();
    for problem in problems.in_file(&document.name) {
        let Some(rule) = &problem.waivable_rule else { continue };
        if RULES_ABOUT_WAIVERS.contains(rule) || !overlap(problem_range(problem), selection) {
            continue;
        }
        let span = position::span(document, problem.whole_range);
        let Some(region) = regions.iter().find(|region| region.contains(span)) else { continue };
        let start = document.range(*region).start;
        let comment = document.edit(start..start, &format!("# tfgate:ignore {rule} TODO: say why\n"));
        actions.push(Action {
            title: format!("Waive {rule} here"),
            path: &document.name,
            edits: vec![TextEdit { range: position::range(document, comment.span), new_text: comment.new_text }],
            diagnostics: vec![&problem.diagnostic],
            is_preferred: false,
        });
    }
    actions
}

/// The diagnostic's mark may start before the text that the problem is about.
fn problem_range(problem: &Problem) -> Range {
    spanning(problem.diagnostic.range, problem.whole_range)
}

fn spanning(a: Range, b: Range) -> Range {
    Range { start: a.start.min(b.start), end: a.end.max(b.end) }
}

/// Ranges that only touch count too.
fn overlap(a: Range, b: Range) -> bool {
    a.start <= b.end && b.start <= a.end
}
