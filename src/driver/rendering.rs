//! Readying a report for the formats that it is wanted in.

use std::collections::BTreeMap;

use super::{Workspace, describe_policies};
use crate::check::Checked;
use crate::files::{path, project_folder};
use crate::report::{Explanation, Format, Redacted, Setting};
use crate::rules::description::{self, Description};
use crate::secrets::{Clean, Secrets};

/// The report without its secrets, and what these formats need beside it.
pub async fn redact(workspace: &Workspace<'_>, checked: &Checked, formats: &[Format]) -> (Redacted, Setting) {
    let top = project_folder(workspace.host, &workspace.files.cwd).await;
    let folder = Clean::of_name(&path::relative(&top, &workspace.files.cwd));
    let mut setting = Setting { folder: Some(folder), ..Setting::default() };
    if formats.contains(&Format::Sarif) {
        setting.explanations = explanations(workspace, &checked.secrets).await;
    }
    let report = Redacted::new(&checked.report, &workspace.files.sources, &checked.secrets);
    let is_for_ci = formats.iter().any(|format| !matches!(format, Format::Text | Format::Json | Format::Markdown));
    if is_for_ci {
        for file in report.files() {
            if let Some(target) = real_path_from(workspace, &top, file).await {
                setting.real_paths.insert(file.to_string(), target);
            }
        }
    }
    (report, setting)
}

/// A pull request shows the lines of a link's target, and has no place for a mark on the link.
async fn real_path_from(workspace: &Workspace<'_>, top: &str, file: &str) -> Option<String> {
    let top = workspace.host.inspect(top).await.ok()?.real_path;
    let target = workspace.host.inspect(&workspace.locate(file)).await.ok()?.real_path;
    path::is_within(&target, &top).then(|| path::relative(&top, &target))
}

/// By the rule's id.
async fn explanations(workspace: &Workspace<'_>, secrets: &Secrets) -> BTreeMap<String, Explanation> {
    let built_in = description::chapters().into_iter().flat_map(|chapter| chapter.rules);
    // A policy that cannot be described is no reason to withhold a report, which may be about that very fault.
    let policies = describe_policies(workspace).await.unwrap_or_default();
    let mut explanations = BTreeMap::new();
    for Description { id, summary, why, .. } in built_in.chain(policies) {
        let details = secrets.clean(format!("{summary}\n\n{why}").trim_end());
        explanations.insert(id, Explanation { summary: secrets.clean(&summary), details });
    }
    explanations
}
