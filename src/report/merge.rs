//! The one place that decides how the findings of several environments merge, for reports and for the editor.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::CleanFinding;
use crate::finding::{Outcome, Severity, Suppression};
use crate::secrets::{Clean, Place};

/// Findings are merged if they agree on all of this. Their help and their fixes may differ.
#[derive(PartialEq, Eq, Hash)]
struct MergeKey {
    rule: Clean,
    severity: Severity,
    outcome: Outcome,
    message: Clean,
    address: Option<Clean>,
    place: Option<Place>,
    file: Option<Clean>,
    related: Vec<(Place, Clean)>,
    suppression: Option<Suppression<Clean>>,
}

impl MergeKey {
    fn of(finding: &CleanFinding) -> MergeKey {
        MergeKey {
            rule: finding.rule.clone(),
            severity: finding.severity,
            outcome: finding.outcome,
            message: finding.message.clone(),
            address: finding.address.clone(),
            place: finding.place.clone(),
            file: finding.file.clone(),
            related: finding.related.iter().map(|related| (related.place.clone(), related.label.clone())).collect(),
            suppression: finding.suppression.clone(),
        }
    }
}

/// Each finding once, with all of its environments. The findings must come one environment after another.
pub fn merge_environments(findings: impl Iterator<Item = CleanFinding>) -> Vec<CleanFinding> {
    let mut merged: Vec<CleanFinding> = Vec::new();
    let mut index_by_key = FxHashMap::default();
    for finding in findings {
        match index_by_key.entry(MergeKey::of(&finding)) {
            Entry::Vacant(entry) => {
                entry.insert(merged.len());
                merged.push(finding);
            }
            Entry::Occupied(entry) => merged[*entry.get()].merge(finding),
        }
    }
    merged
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
