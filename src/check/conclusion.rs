//! What can be decided only once every change of a run has been checked.

use super::Ruleset;
use crate::project::WaiverTracker;
use crate::report::Report;

/// Reports on the waivers themselves, and applies the project's `exclude` and `rules`. The baseline comes after this.
///
/// Only a run that covers the whole project can tell that a waiver is unused.
pub fn conclude(report: &mut Report, ruleset: &Ruleset, waivers: &WaiverTracker, covers_project: bool) {
    let Ruleset { project, policies, .. } = ruleset;
    let was_tried = |pattern: &_| covers_project && ruleset.runs_all_matching_on_source(pattern);
    report.findings.extend(waivers.findings(project, policies.now, was_tried));
    report.findings.extend(policies.warnings_on_levels(project));
    report.exceptions.extend(policies.exceptions.iter().cloned());

    let excluded = project.drop_excluded(report, policies.files);
    report.checked.add_gap(excluded, "finding in excluded files", "findings in excluded files");
    project.apply_levels(report);
    report.note_waivers();
    report.checked.strictness = project.strictness;
}
