//! The report for people.

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};

use super::redacted::{CleanFinding, Redacted};
use super::{Score, counted, printable};
use crate::finding::{Outcome, Severity};
use crate::plan::Counts;
use crate::secrets::{Excerpt, Place};

/// Wider than any excerpt, since those are cut already.
const WIDTH: usize = 4096;

pub fn render(report: &Redacted, colour: bool) -> String {
    let renderer = if colour { Renderer::styled() } else { Renderer::plain() }.term_width(WIDTH);
    let mut text = String::new();
    for finding in &report.findings {
        let rendered = renderer.render(&[group(finding, report.checked.environments)]);
        text.extend(rendered.lines().filter(|line| !is_empty_heading(line)).flat_map(|line| [line, "\n"]));
        text.push('\n');
    }
    text.extend(report.checked.changes.map(|counts| changes(&counts) + "\n"));
    text + &summary(report) + "\n"
}

fn group(finding: &CleanFinding, environments: usize) -> Group<'_> {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let mut elements: Vec<Element> = Vec::new();
    elements.extend(finding.file.iter().map(|file| Origin::path(one_line(file)).into()));
    elements.extend(finding.place.iter().flat_map(|place| located(place, AnnotationKind::Primary, "")));
    elements.extend(finding.related.iter().flat_map(|(place, label)| located(place, AnnotationKind::Context, label)));
    elements.extend(finding.environments_among(environments).map(|names| Level::NOTE.message(one_line(&names)).into()));
    elements.extend(finding.help.iter().map(|help| Level::HELP.message(printable(help)).into()));
    level.primary_title(title(finding)).id(one_line(&finding.rule)).elements(elements)
}

fn title(finding: &CleanFinding) -> String {
    let undecided = if finding.outcome == Outcome::Undecided { "undecided: " } else { "" };
    let message = printable(finding.message.trim_end());
    match &finding.address {
        Some(address) if !starts_with_address(&finding.message, address) => {
            format!("{undecided}{}: {message}", one_line(address))
        }
        _ => format!("{undecided}{message}"),
    }
}

/// A message may name a variable as a tfvars file does, without `var.`.
fn starts_with_address(message: &str, address: &str) -> bool {
    let rest = message.strip_prefix(address).or_else(|| message.strip_prefix(address.strip_prefix("var.")?));
    rest.is_some_and(|rest| !rest.starts_with(|c: char| c.is_alphanumeric() || c == '_' || c == '-'))
}

/// The position is given apart from the snippet, whose own columns have moved with the blanks and cuts.
fn located<'a>(place: &Place, kind: AnnotationKind, label: &str) -> [Element<'a>; 2] {
    let Excerpt { before, marked, after } = &place.excerpt;
    let [before, marked, after] = [before, marked, after].map(|part| printable(part));
    let label = Some(one_line(label)).filter(|label| !label.is_empty());
    let annotation = kind.span(before.len()..before.len() + marked.len()).label(label);
    [
        Origin::path(one_line(&place.file)).line(place.line).char_column(place.column).into(),
        Snippet::source(before + &marked + &after).line_start(place.line).fold(false).annotation(annotation).into(),
    ]
}

/// What the renderer puts above a snippet that has no path of its own.
fn is_empty_heading(line: &str) -> bool {
    line.trim_end_matches("\u{1b}[0m").ends_with("::: ") && !line.contains('|')
}

fn one_line(text: &str) -> String {
    printable(text).replace('\n', "\\n")
}

fn changes(counts: &Counts) -> String {
    let actions = [
        (counts.create, "create"),
        (counts.update, "update"),
        (counts.replace, "replace"),
        (counts.destroy, "destroy"),
        (counts.forget, "forget"),
        (counts.read, "read"),
        (counts.import, "import"),
        (counts.moved, "move"),
    ];
    let planned: Vec<_> = actions.iter().filter(|(n, _)| *n > 0).map(|(n, verb)| format!("{n} to {verb}")).collect();
    let planned = if planned.is_empty() { "no changes to resources".into() } else { planned.join(", ") };
    match counts.objects_destroyed {
        0 => format!("plan: {planned}"),
        count => format!("plan: {planned}; {} destroyed", counted(count, "object", "objects")),
    }
}

fn summary(report: &Redacted) -> String {
    let tally = &report.checked;
    if let Some(Score { passed, failed, skipped }) = tally.tests {
        return format!("{passed} passed, {failed} failed, {skipped} skipped");
    }
    let some = |count, one, many| (count > 0).then(|| counted(count, one, many));
    let undecided = if tally.changes.is_some() { "undecided until apply" } else { "undecided until plan" };
    let found = [
        some(report.count(Severity::Error), "error", "errors").or_else(|| Some("no errors".into())),
        some(report.count(Severity::Warning), "warning", "warnings"),
        some(report.count(Severity::Note), "note", "notes"),
        some(tally.undecided, undecided, undecided),
        some(report.waived(), "waived", "waived"),
        some(report.baselined(), "in the baseline", "in the baseline"),
    ];
    let (variables, resources) =
        (counted(tally.variables, "variable", "variables"), counted(tally.resources, "resource", "resources"));
    let within = some(tally.environments, "environment", "environments").map(|counted| format!(" in {counted}"));
    let against = some(tally.policies, "policy", "policies").map(|policies| format!(" against {policies}"));

    let mut parts = vec![found.into_iter().flatten().collect::<Vec<_>>().join(", ")];
    parts.push(format!(
        "{variables} and {resources} checked{}{}",
        within.unwrap_or_default(),
        against.unwrap_or_default()
    ));
    let strict = [
        (tally.strictness.warnings_block, "warnings block"),
        (tally.strictness.undecided_blocks, "undecided findings block"),
    ];
    parts.extend(strict.iter().filter(|(is_set, _)| *is_set && report.blocks).map(|(_, phrase)| phrase.to_string()));
    parts.extend(tally.gaps.iter().map(|gap| one_line(gap)));
    parts.join("; ")
}
