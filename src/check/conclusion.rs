//! What can be decided only once every change of a run has been checked.

use std::rc::Rc;

use super::Ruleset;
use crate::files::path;
use crate::module::config::FetchedPackages;
use crate::project::{WaiverTracker, misplaced_waivers};
use crate::report::Report;
use crate::source::Source;

/// Reports on the waivers themselves, and applies the project's `exclude` and `rules`. The baseline comes after this.
///
/// Only a run that covers the whole project can tell that a waiver is unused.
pub fn conclude(report: &mut Report, ruleset: &Ruleset, waivers: &WaiverTracker, covers_project: bool) {
    let Ruleset { project, policies, .. } = ruleset;
    let was_tried = |pattern: &_| covers_project && ruleset.runs_all_matching_on_source(pattern);
    report.findings.extend(waivers.findings(project, policies.now, was_tried));
    for file in settings_and_policy_files(ruleset) {
        report.findings.extend(misplaced_waivers(&file));
    }
    report.findings.extend(policies.warnings_on_levels(project));
    report.exceptions.extend(policies.exceptions.iter().cloned());

    let excluded = project.drop_excluded(report, policies.files);
    report.checked.add_gap(excluded, "finding in excluded files", "findings in excluded files");
    project.apply_levels(report);
    report.note_waivers();
    report.checked.strictness = project.strictness;
}

/// It leaves out the policies from outside the repository, which its authors cannot edit.
fn settings_and_policy_files(Ruleset { project, policies, .. }: &Ruleset) -> Vec<Rc<Source>> {
    let mut files = Vec::new();
    if let Some(settings_file) = &project.file {
        files.extend(policies.files.source_if_read(settings_file));
    }
    let top = &policies.files.boundary.top;
    let fetched = FetchedPackages::in_project(top);
    for selection in &policies.selections {
        if path::is_within(selection.folder(), top) && fetched.path_within(selection.folder()).is_none() {
            files.extend(selection.spans().iter().filter_map(|span| policies.files.sources.find(*span)));
        }
    }
    files
}
