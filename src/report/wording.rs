//! The phrases that several formats share.

use super::clean_finding::CleanFinding;
use super::redacted::Redacted;
use super::terminal::one_line;
use super::{Score, counted};
use crate::finding::{Outcome, Severity};
use crate::plan::Counts;

impl CleanFinding {
    /// The message, which never hides that it is undecided.
    pub(super) fn title(&self) -> String {
        let undecided = if self.outcome == Outcome::Undecided { "(undecided) " } else { "" };
        format!("{undecided}{}", self.message.trim_end())
    }

    /// The address, unless the message starts with it. It may do so as a tfvars file does, without `var.`.
    pub(super) fn unsaid_address(&self) -> Option<&str> {
        self.address.as_deref().filter(|address| {
            let rest =
                self.message.strip_prefix(address).or_else(|| self.message.strip_prefix(address.strip_prefix("var.")?));
            rest.is_none_or(|rest| rest.starts_with(|c: char| c.is_alphanumeric() || c == '_' || c == '-'))
        })
    }

    /// All that there is to say, for formats that show no source.
    pub(super) fn description(&self, report: &Redacted) -> String {
        let environments = self.environments_phrase(report.checked.environments);
        let about: Vec<&str> = self.unsaid_address().into_iter().chain(environments.as_deref()).collect();
        let about = if about.is_empty() { String::new() } else { format!(" ({})", about.join(" ")) };
        let help = self.help.as_deref().map(|help| format!("\nhelp: {help}"));
        self.title() + &about + &help.unwrap_or_default()
    }
}

pub fn severity(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "note",
    }
}

/// What a plan does, and to how many resources.
pub fn actions(counts: &Counts) -> Vec<(usize, &'static str)> {
    let all = [
        (counts.create, "create"),
        (counts.update, "update"),
        (counts.replace, "replace"),
        (counts.destroy, "destroy"),
        (counts.forget, "forget"),
        (counts.read, "read"),
        (counts.import, "import"),
        (counts.moved, "move"),
    ];
    all.into_iter().filter(|(count, _)| *count > 0).collect()
}

pub fn changes(counts: &Counts) -> String {
    let planned: Vec<_> = actions(counts).iter().map(|(count, verb)| format!("{count} to {verb}")).collect();
    let planned = if planned.is_empty() { "no changes to resources".into() } else { planned.join(", ") };
    match counts.objects_destroyed {
        0 => format!("plan: {planned}"),
        count => format!("plan: {planned}; {} destroyed", counted(count, "object", "objects")),
    }
}

/// What was found, what was checked and what could not be.
pub fn summary(report: &Redacted) -> String {
    let tally = &report.checked;
    if let Some(Score { passed, failed, skipped }) = tally.tests {
        return format!("{passed} passed, {failed} failed, {skipped} skipped");
    }
    let some = |count, one, many| (count > 0).then(|| counted(count, one, many));
    let undecided = if tally.changes.is_some() { "undecided until apply" } else { "undecided until plan" };
    let without_errors = if tally.incomplete { "incomplete check, 0 errors" } else { "no errors" };
    let found = [
        some(report.count(Severity::Error), "error", "errors").or_else(|| Some(without_errors.into())),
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
    if !tally.releases.is_empty() {
        let releases: Vec<String> = tally.releases.iter().map(|release| one_line(release)).collect();
        parts.push(format!("judged as {}", releases.join(", ")));
    }
    let strict = [
        (tally.strictness.warnings_block, "warnings block"),
        (tally.strictness.undecided_blocks, "undecided findings block"),
    ];
    parts.extend(strict.iter().filter(|(is_set, _)| *is_set && report.blocks).map(|(_, phrase)| phrase.to_string()));
    parts.extend(tally.gaps.iter().map(|gap| one_line(gap)));
    parts.join("; ")
}
