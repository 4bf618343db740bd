//! The one place that decides how the findings of several environments merge, for reports and for the editor.

use rustc_hash::FxHashMap;

use super::CleanFinding;
use crate::finding::{Outcome, Severity, Suppression};
use crate::secrets::{Clean, Place};

/// Findings are merged if they agree on all of this. Their help and their fixes may differ.
#[derive(PartialEq, Eq, Hash)]
struct MergeKey<'a> {
    rule: &'a Clean,
    severity: Severity,
    outcome: Outcome,
    message: &'a Clean,
    address: &'a Option<Clean>,
    place: &'a Option<Place>,
    file: &'a Option<Clean>,
    related: Vec<(&'a Place, &'a Clean)>,
    suppression: &'a Option<Suppression<Clean>>,
}

impl MergeKey<'_> {
    fn of(finding: &CleanFinding) -> MergeKey<'_> {
        MergeKey {
            rule: &finding.rule,
            severity: finding.severity,
            outcome: finding.outcome,
            message: &finding.message,
            address: &finding.address,
            place: &finding.place,
            file: &finding.file,
            related: finding.related.iter().map(|related| (&related.place, &related.label)).collect(),
            suppression: &finding.suppression,
        }
    }
}

/// Each finding once, with all of its environments. The findings must come one environment after another.
pub fn merge_environments(findings: impl Iterator<Item = CleanFinding>) -> Vec<CleanFinding> {
    let mut findings: Vec<CleanFinding> = findings.collect();
    let originals = originals_of(&findings);
    let mut is_repeat = originals.iter().map(Option::is_some);
    let repeats: Vec<CleanFinding> = findings.extract_if(.., |_| is_repeat.next() == Some(true)).collect();
    for (repeat, original) in repeats.into_iter().zip(originals.into_iter().flatten()) {
        findings[original].merge(repeat);
    }
    findings
}

/// For each finding that repeats an earlier one, the index which that one has once the repeats are taken out.
fn originals_of(findings: &[CleanFinding]) -> Vec<Option<usize>> {
    let mut index_by_key = FxHashMap::default();
    let mut originals = Vec::new();
    for finding in findings {
        let next_index = index_by_key.len();
        let index = *index_by_key.entry(MergeKey::of(finding)).or_insert(next_index);
        originals.push(if index == next_index { None } else { Some(index) });
    }
    originals
}

impl CleanFinding {
    fn merge(&mut self, other: CleanFinding) {
        let is_from_same_environment = other.environments.iter().all(|name| self.environments.last() == Some(name));
        if is_from_same_environment {
            return;
        }
        self.environments.extend(other.environments);
        // Help such as "set it in dev.tfvars" would be wrong for the other environments.
        if self.help != other.help {
            self.help = None;
        }
        for fix in other.fixes {
            if !self.fixes.contains(&fix) {
                self.fixes.push(fix);
            }
        }
    }

    /// Such as "in dev, prod". There is no such phrase unless several environments were checked.
    pub fn environments_phrase(&self, environments_checked: usize) -> Option<String> {
        const MOST_NAMED: usize = 10;
        if environments_checked <= 1 || self.environments.is_empty() {
            return None;
        }
        let names: Vec<&str> = self.environments.iter().take(MOST_NAMED).map(|name| &**name).collect();
        let mut phrase = format!("in {}", names.join(", "));
        if self.environments.len() > MOST_NAMED {
            phrase += &format!(" and {} more", self.environments.len() - MOST_NAMED);
        }
        Some(phrase)
    }
}
