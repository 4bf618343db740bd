//! The baseline: findings that a project had when it began to check, and has yet to mend.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::files::{Files, path};
use crate::finding::{Finding, Means, Outcome, Severity, Suppression};
use crate::report::{Exception, ExceptionKind, Report};
use crate::secrets::Secrets;
use crate::source::{Span, Tier, decode};

const FORMAT_VERSION: u64 = 1;

/// For each kind of finding, the environments of its first occurrence, of its second, and so on.
#[derive(Default)]
pub struct Baseline(BTreeMap<Kind, Vec<BTreeSet<String>>>);

/// With the severity and the outcome in it, a doubt that was accepted never hides a failure.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
struct Kind {
    /// From the baseline's folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    address: Option<String>,
    rule: String,
    severity: Severity,
    outcome: Outcome,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    #[serde(flatten)]
    kind: Kind,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    environments: BTreeSet<String>,
}

#[derive(Deserialize)]
struct Document {
    version: u64,
    findings: Vec<Entry>,
}

/// A finding that a baseline could hold.
struct Occurrence {
    index: usize,
    kind: Kind,
    environment: Option<String>,
    /// Among those of its kind in its environment.
    number: usize,
}

/// How an entry may spell a finding. What is a secret changes over time, and a baseline must go on matching.
#[derive(Clone, Copy)]
enum Spelling {
    /// With the secrets in its address hidden. This is what is written.
    Current,
    /// From before anything in its address was known to be a secret.
    NothingHidden,
    /// Release 0.1 hid copies of secrets in paths, environments' names and rules' ids too.
    NamesHidden,
    /// Release 0.1 pointed some findings about a module's argument at the code that uses the value.
    AtUse,
}

impl Baseline {
    /// The error never quotes the file.
    pub fn parse(bytes: &[u8]) -> Result<Baseline, String> {
        let unknown = format!("it is not a baseline of format version {FORMAT_VERSION}");
        let document: Document =
            serde_json::from_str(&decode(bytes)).map_err(|error| format!("{unknown} (line {})", error.line()))?;
        let mut baseline = Baseline::default();
        for Entry { kind, environments } in document.findings {
            baseline.0.entry(kind).or_default().push(environments);
        }
        if document.version == FORMAT_VERSION { Ok(baseline) } else { Err(unknown) }
    }

    /// Of every finding that is not waived and could be hidden, to be kept in `file`.
    pub fn of(report: &Report, secrets: &Secrets, files: &Files, file: &str) -> Baseline {
        let mut baseline = Baseline::default();
        let redactor = report.redactor(&files.sources, secrets);
        for Occurrence { index, kind, environment, number } in
            occurrences(report, redactor.secrets(), files, file, Spelling::Current)
        {
            if !report.findings[index].yields_to(Means::Baseline) {
                continue;
            }
            let known = baseline.0.entry(kind).or_default();
            known.resize_with(known.len().max(number + 1), BTreeSet::new);
            known[number].extend(environment);
        }
        baseline
    }

    /// Marks the findings that it holds. An entry or a finding without an environment matches any.
    pub fn hide(&self, report: &mut Report, secrets: &Secrets, files: &Files, file: &str) {
        let redactor = report.redactor(&files.sources, secrets);
        let mut all = Vec::new();
        for spelling in [Spelling::Current, Spelling::NothingHidden, Spelling::NamesHidden, Spelling::AtUse] {
            all.extend(occurrences(report, redactor.secrets(), files, file, spelling));
        }
        for Occurrence { index, kind, environment, number } in all {
            let applies = |names: &&BTreeSet<String>| {
                names.is_empty() || environment.as_ref().is_none_or(|name| names.contains(name))
            };
            if self.0.get(&kind).is_some_and(|known| known.iter().filter(applies).nth(number).is_some()) {
                hide_one(report, index, files.display(file));
            }
        }
    }

    /// One finding a line, in order, so that a change to it reads well.
    pub fn text(&self) -> String {
        let entries = self.0.iter().flat_map(|(kind, known)| {
            known.iter().map(|environments| Entry { kind: kind.clone(), environments: environments.clone() })
        });
        let lines: Vec<_> =
            entries.map(|entry| format!("\n    {}", serde_json::to_string(&entry).unwrap_or_default())).collect();
        format!("{{\n  \"version\": {FORMAT_VERSION},\n  \"findings\": [{}\n  ]\n}}\n", lines.join(","))
    }
}

fn hide_one(report: &mut Report, index: usize, baseline: String) {
    let finding = &mut report.findings[index];
    if !finding.yields_to(Means::Baseline) {
        return finding.explain_refusal();
    }
    finding.suppression = Some(Suppression::Baseline);
    if finding.mandate.is_some() {
        let exception = Exception::new(&finding.rule, ExceptionKind::Waived, "baseline", Span::NONE);
        report.exceptions.insert(Exception { file: Some(baseline), ..exception });
    }
}

fn occurrences(report: &Report, secrets: &Secrets, files: &Files, file: &str, spelling: Spelling) -> Vec<Occurrence> {
    let folder = path::join(file, "..");
    let mut found: Vec<_> = report.findings.iter().enumerate().collect();
    found.retain(|(_, finding)| !finding.must_be_mended() && finding.suppression.is_none());
    found.sort_by_key(|(_, finding)| finding.span);

    let spelt_name = |name: &str| match spelling {
        Spelling::NamesHidden => secrets.clean_wholly(name).to_string(),
        Spelling::Current | Spelling::NothingHidden | Spelling::AtUse => name.to_string(),
    };
    let spelt_address = |address: &str| match spelling {
        Spelling::Current | Spelling::NamesHidden | Spelling::AtUse => secrets.clean_wholly(address).to_string(),
        Spelling::NothingHidden => address.to_string(),
    };
    let mut seen = FxHashMap::<_, FxHashSet<&Finding>>::default();
    let mut numbered = Vec::new();
    for (index, finding) in found {
        let span = match (spelling, finding.related.first()) {
            (Spelling::AtUse, Some(usage)) if finding.span.is_in(Tier::Module) && usage.span.is_in(Tier::Module) => {
                usage.span
            }
            _ => finding.span,
        };
        let source = files.sources.find(span);
        let file = source.as_ref().map(|source| &source.name).or(finding.file.as_ref());
        let kind = Kind {
            file: file.map(|file| path::relative(&folder, &path::join(&files.cwd, &spelt_name(file)))),
            address: finding.address.as_deref().map(spelt_address),
            rule: spelt_name(finding.rule.id()),
            severity: finding.severity(),
            outcome: finding.outcome(),
        };
        let alike = seen.entry((kind.clone(), &finding.environment)).or_default();
        alike.insert(finding);
        let environment = finding.environment.as_deref().map(spelt_name);
        numbered.push(Occurrence { index, kind, environment, number: alike.len() - 1 });
    }
    numbered
}
