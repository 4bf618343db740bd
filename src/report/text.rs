//! The report for people.

use annotate_snippets::{Element, Level, Origin, Renderer};

use super::clean_finding::{CleanFinding, CleanRelated};
use super::redacted::Redacted;
use super::repeats::{self, Group};
use super::snippet::{self, Mark};
use super::terminal::{one_line, without_commands};
use super::{exception, printable, wording};
use crate::finding::Severity;

/// Wider than any excerpt, since those are cut already.
const WIDTH: usize = 4096;

pub fn render(report: &Redacted, colour: bool) -> String {
    let mut text: String =
        repeats::groups(&report.findings).iter().map(|each| group(each, report, colour) + "\n").collect();
    text.extend(exception::lines(&report.exceptions).into_iter().map(|line| line + "\n"));
    text.extend(report.checked.changes.map(|counts| wording::changes(&counts) + "\n"));
    text + &wording::summary(report) + "\n"
}

/// Ends with a newline.
pub fn finding(finding: &CleanFinding, report: &Redacted, colour: bool) -> String {
    group(&Group { first: finding, repeats: Vec::new() }, report, colour)
}

fn group(group: &Group, report: &Redacted, colour: bool) -> String {
    let finding = group.first;
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let address = finding.unsaid_address();
    let primary = finding.place.iter().map(|place| Mark { place, label: address.unwrap_or(""), is_primary: true });
    let related =
        finding.related.iter().map(|CleanRelated { place, label, .. }| Mark { place, label, is_primary: false });
    let unplaced_address = address.filter(|_| finding.place.is_none());
    let environments = finding.environments_phrase(report.checked.environments);

    let mut elements: Vec<Element> = Vec::new();
    elements.extend(finding.file.iter().map(|file| Origin::path(one_line(file)).into()));
    elements.extend(snippet::elements(primary.chain(related)));
    elements.extend(unplaced_address.map(|address| Level::NOTE.with_name("address").message(one_line(address)).into()));
    elements.extend(environments.map(|names| Level::NOTE.message(one_line(&names)).into()));
    elements.extend(finding.help.iter().map(|help| Level::HELP.message(printable(help)).into()));
    elements.extend(group.other_places(report.checked.environments).map(|lines| Level::NOTE.message(lines).into()));
    let shown = level.primary_title(printable(&finding.title())).id(one_line(&finding.rule)).elements(elements);

    let rendered = if colour { Renderer::styled() } else { Renderer::plain() }.term_width(WIDTH).render(&[shown]);
    let lines = rendered.lines().filter(|line| !is_empty_heading(line));
    without_commands(&lines.flat_map(|line| [line, "\n"]).collect::<String>())
}

/// What the renderer puts above a snippet that has no path of its own.
fn is_empty_heading(line: &str) -> bool {
    line.trim_end_matches("\u{1b}[0m").ends_with("::: ") && !line.contains('|')
}
