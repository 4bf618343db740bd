//! The baseline: findings that a project had when it began to check, and has yet to mend.

mod occurrences;

use std::collections::{BTreeMap, BTreeSet};

use occurrences::{FindingKey, KeyMaker, Occurrence, Spelling};
use serde::{Deserialize, Serialize};

use crate::files::{Files, path};
use crate::finding::{Means, Suppression};
use crate::report::{Exception, ExceptionKind, Report};
use crate::secrets::Secrets;
use crate::source::{Span, decode};

const FORMAT_VERSION: u64 = 1;

/// The environments in which one occurrence is accepted. If this is empty, it is accepted in all.
type EnvironmentNames = BTreeSet<String>;

#[derive(Default)]
pub struct Baseline {
    /// For each key, an element for its first occurrence, one for its second, and so on.
    accepted: BTreeMap<FindingKey, Vec<EnvironmentNames>>,
}

#[derive(Deserialize)]
struct BaselineFile {
    version: u64,
    findings: Vec<Entry>,
}

/// One line of the file.
#[derive(Serialize, Deserialize)]
struct Entry {
    #[serde(flatten)]
    key: FindingKey,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    environments: EnvironmentNames,
}

impl Baseline {
    /// The error never quotes the file.
    pub fn parse(bytes: &[u8]) -> Result<Baseline, String> {
        let problem = format!("it is not a baseline of format version {FORMAT_VERSION}");
        let file: BaselineFile = match serde_json::from_str(&decode(bytes)) {
            Ok(file) => file,
            Err(error) => return Err(format!("{problem} (line {})", error.line())),
        };
        if file.version != FORMAT_VERSION {
            return Err(problem);
        }
        let mut baseline = Baseline::default();
        for entry in file.findings {
            baseline.accepted.entry(entry.key).or_default().push(entry.environments);
        }
        Ok(baseline)
    }

    /// A baseline of every finding that is not waived and that a baseline may hide. `file` is where it will be saved.
    pub fn of(report: &Report, secrets: &Secrets, files: &Files, file: &str) -> Baseline {
        let redactor = report.redactor(&files.sources, secrets);
        let baseline_folder = &path::join(file, "..");
        let key_maker = KeyMaker { secrets: redactor.secrets(), files, baseline_folder, spelling: Spelling::Current };
        let mut baseline = Baseline::default();
        for occurrence in key_maker.occurrences(&report.findings) {
            if report.findings[occurrence.finding_index].yields_to(Means::Baseline) {
                baseline.add(occurrence);
            }
        }
        baseline
    }

    fn add(&mut self, occurrence: Occurrence) {
        let accepted = self.accepted.entry(occurrence.key).or_default();
        if accepted.len() <= occurrence.number {
            accepted.resize_with(occurrence.number + 1, EnvironmentNames::new);
        }
        if let Some(environment) = occurrence.environment {
            accepted[occurrence.number].insert(environment);
        }
    }

    /// Suppresses the findings that it holds. `file` is where it was read from.
    pub fn hide(&self, report: &mut Report, secrets: &Secrets, files: &Files, file: &str) {
        let redactor = report.redactor(&files.sources, secrets);
        let baseline_folder = &path::join(file, "..");
        // All are numbered before any is hidden, since a hidden finding no longer counts.
        let mut occurrences = Vec::new();
        for spelling in Spelling::ALL {
            let key_maker = KeyMaker { secrets: redactor.secrets(), files, baseline_folder, spelling };
            occurrences.extend(key_maker.occurrences(&report.findings));
        }
        let baseline_name = files.display(file);
        for occurrence in occurrences {
            if self.holds(&occurrence) {
                hide_finding(report, occurrence.finding_index, &baseline_name);
            }
        }
    }

    /// True if it has enough entries with this key in this environment. A finding with no environment matches any.
    fn holds(&self, occurrence: &Occurrence) -> bool {
        let Some(entries) = self.accepted.get(&occurrence.key) else { return false };
        let applies = |names: &&EnvironmentNames| match &occurrence.environment {
            Some(environment) => names.is_empty() || names.contains(environment),
            None => true,
        };
        entries.iter().filter(applies).nth(occurrence.number).is_some()
    }

    /// The file's text. It has one finding on each line, in order, so that a change to it reads well.
    pub fn text(&self) -> String {
        let mut lines = Vec::new();
        for (key, entries) in &self.accepted {
            for environments in entries {
                let entry = Entry { key: key.clone(), environments: environments.clone() };
                lines.push(format!("\n    {}", serde_json::to_string(&entry).unwrap_or_default()));
            }
        }
        format!("{{\n  \"version\": {FORMAT_VERSION},\n  \"findings\": [{}\n  ]\n}}\n", lines.join(","))
    }
}

fn hide_finding(report: &mut Report, index: usize, baseline_name: &str) {
    let finding = &mut report.findings[index];
    if !finding.yields_to(Means::Baseline) {
        finding.explain_refusal();
        return;
    }
    finding.suppression = Some(Suppression::Baseline);
    if finding.mandate.is_some() {
        let exception = Exception::new(&finding.rule, ExceptionKind::Waived, "baseline", Span::NONE);
        report.exceptions.insert(Exception { file: Some(baseline_name.into()), ..exception });
    }
}
