//! Draws every finding of a check under the text that it points at.

use std::collections::BTreeMap;

use libtest_mimic::Failed;

use crate::fixture::{Fixture, OUTPUT_MARK};
use crate::report::{Finding, Place, Report};

pub fn render(fixture: &Fixture) -> Result<String, Failed> {
    let [command] = fixture.commands()[..] else {
        return Err("a caret fixture has one command".into());
    };
    let output = fixture.run(&format!("{command} --format json"))?;
    if output.status == 2 {
        return Err(format!("tfgate could not check it:\n{}", output.stderr).into());
    }
    let report = Report::parse(&output.stdout);
    if report.findings.is_empty() && report.suppressed.is_empty() {
        return Err("tfgate finds nothing, so this fixture shows no place".into());
    }

    let mut drawing = Drawing { fixture, under_lines: BTreeMap::new(), elsewhere: String::new(), numbers_used: 0 };
    for finding in &report.findings {
        drawing.add_finding(finding, &finding.severity);
    }
    for finding in &report.suppressed {
        drawing.add_finding(finding, "suppressed");
    }
    let input = fixture.input_text(|file, line| drawing.under_lines.get(&(file, line)).cloned().unwrap_or_default());
    Ok(format!("{input}{OUTPUT_MARK}exit {}\n{}", output.status, drawing.elsewhere))
}

struct Drawing<'a> {
    fixture: &'a Fixture,
    /// The lines of carets, by the file and the number of the line that they stand under.
    under_lines: BTreeMap<(&'a str, usize), String>,
    /// One line for each span that is not in the fixture's own text.
    elsewhere: String,
    /// A number ties a finding to its second spans.
    numbers_used: usize,
}

impl<'a> Drawing<'a> {
    fn add_finding(&mut self, finding: &'a Finding, level: &str) {
        let mut label = format!("{level} {}", finding.rule);
        if finding.outcome != "fail" {
            label += &format!(", {}", finding.outcome);
        }
        if !finding.related.is_empty() {
            self.numbers_used += 1;
            label += &format!(" [{}]", self.numbers_used);
        }
        if let (None, Some(address)) = (finding.place.line, &finding.address) {
            label += &format!(" for {address}");
        }
        self.add_span(&finding.place, "^", &label);
        for related in &finding.related {
            self.add_span(&related.place, "~", &format!("[{}] {}", self.numbers_used, related.label));
        }
    }

    fn add_span(&mut self, place: &'a Place, mark: &str, label: &str) {
        let file = place.file.as_deref().unwrap_or("no file");
        let (Some(line), Some(column), Some(end_line), Some(end_column)) =
            (place.line, place.column, place.end_line, place.end_column)
        else {
            self.elsewhere += &format!("{file}: {label}\n");
            return;
        };
        let Some(text) = self.fixture.line(file, line) else {
            self.elsewhere += &format!("{file}:{line}:{column}: {label}\n");
            return;
        };

        let (last_column, ending) = if end_line == line {
            (end_column, String::new())
        } else {
            (text.chars().count() + 1, format!("...+{}", end_line - line))
        };
        let indent = " ".repeat(column - 1);
        let marks = mark.repeat(last_column.saturating_sub(column).max(1));
        *self.under_lines.entry((file, line)).or_default() += &format!("{indent}{marks}{ending} {label}\n");
    }
}
