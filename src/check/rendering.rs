//! Readying a report for the formats that it is wanted in.

use super::{Checked, Workspace};
use crate::files::{path, project_folder};
use crate::order::Gather;
use crate::packs::catalogue::{self, Rule};
use crate::report::{Explanation, Format, Redacted, Setting};

impl Workspace<'_> {
    pub async fn redact(&self, Checked { report, secrets }: &Checked, formats: &[Format]) -> (Redacted, Setting) {
        let top = project_folder(self.host, &self.files.cwd).await;
        let folder = Some(secrets.clean(&path::relative(&top, &self.files.cwd)));
        let rules = if formats.contains(&Format::Sarif) { self.all_rules().await } else { Vec::new() };
        let explained = |Rule { id, summary, why, .. }| {
            let details = secrets.clean(format!("{summary}\n\n{why}").trim_end());
            (id, Explanation { summary: secrets.clean(&summary), details })
        };
        let explanations = rules.into_iter().map(explained).into_map();
        (Redacted::new(report, &self.files.sources, secrets), Setting { colour: false, folder, explanations })
    }

    /// A policy that cannot be described is no reason to withhold a report, which may be about that very fault.
    async fn all_rules(&self) -> Vec<Rule> {
        let built_in = catalogue::chapters().into_iter().flat_map(|chapter| chapter.rules);
        built_in.chain(self.policy_rules().await.unwrap_or_default()).collect()
    }
}
