//! Readying a report for the formats that it is wanted in.

use std::collections::{BTreeMap, BTreeSet};

use super::{Checked, Workspace};
use crate::files::{path, project_folder};
use crate::report::{Explanation, Format, Redacted, Setting};
use crate::rules::description::{self, Description};
use crate::secrets::Clean;

impl Workspace<'_> {
    pub async fn redact(&self, Checked { report, secrets }: &Checked, formats: &[Format]) -> (Redacted, Setting) {
        let top = project_folder(self.host, &self.files.cwd).await;
        let folder = Some(Clean::of_name(&path::relative(&top, &self.files.cwd)));
        let rules = if formats.contains(&Format::Sarif) { self.all_rules().await } else { Vec::new() };
        let explained = |Description { id, summary, why, .. }| {
            let details = secrets.clean(format!("{summary}\n\n{why}").trim_end());
            (id, Explanation { summary: secrets.clean(&summary), details })
        };
        let explanations = rules.into_iter().map(explained).collect::<BTreeMap<_, _>>();
        let report = Redacted::new(report, &self.files.sources, secrets);
        let is_for_ci = formats.iter().any(|format| !matches!(format, Format::Text | Format::Json | Format::Markdown));
        let mut real_paths = BTreeMap::new();
        for file in if is_for_ci { report.files() } else { BTreeSet::new() } {
            let target = self.real_path(&top, file).await;
            real_paths.extend(target.map(|target| (file.to_string(), target)));
        }
        (report, Setting { colour: false, folder, real_paths, explanations })
    }

    /// A pull request shows the lines of a link's target, and has no place for a mark on the link.
    async fn real_path(&self, top: &str, file: &str) -> Option<String> {
        let top = self.host.inspect(top).await.ok()?.real_path;
        let target = self.host.inspect(&self.locate(file)).await.ok()?.real_path;
        path::is_within(&target, &top).then(|| path::relative(&top, &target))
    }

    /// A policy that cannot be described is no reason to withhold a report, which may be about that very fault.
    async fn all_rules(&self) -> Vec<Description> {
        let built_in = description::chapters().into_iter().flat_map(|chapter| chapter.rules);
        built_in.chain(self.policy_rules().await.unwrap_or_default()).collect()
    }
}
