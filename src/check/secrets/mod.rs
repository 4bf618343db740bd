//! The `secrets/*` rules, for any provider: secrets that are written into source, or left where anyone can read them.
//!
//! A value that is marked sensitive, or has a `PRIVATE KEY` heading, is an error. A suspicious name is a warning.
//! The rules only report. `Inventory::collect_secrets` hides what they point at, whether or not they run.

mod copies;
mod literals;
mod unset_copies;
mod user_data;
mod variables;

use rustc_hash::FxHashSet;

use super::Ruleset;
use crate::address::Address;
use crate::finding::Finding;
use crate::inventory::Inventory;
use crate::rules::secrets as rule;
use crate::secrets::Secrets;

pub fn findings(inventory: &Inventory, secrets: &Secrets, ruleset: &Ruleset) -> Vec<Finding> {
    // One pass over the literals serves three rules.
    let mut findings = literals::findings(inventory);
    findings.retain(|finding| ruleset.runs_built_in(&finding.rule));
    if ruleset.runs_built_in(&rule::UNMARKED_VARIABLE) {
        findings.extend(variables::findings(inventory));
    }
    if ruleset.runs_built_in(&rule::UNMARKED_COPY) {
        findings.extend(copies::findings(inventory, secrets));
        findings.extend(unset_copies::findings(inventory));
    }
    if ruleset.runs_built_in(&rule::USER_DATA) {
        findings.extend(user_data::findings(inventory));
    }
    without_repeats(findings)
}

/// Keeps the gravest finding at each place, and for each rule the gravest at each address.
fn without_repeats(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort_by_key(|finding| finding.severity());
    let mut spans = FxHashSet::default();
    let mut addresses = FxHashSet::default();
    findings.retain(|finding| {
        let has_span = !finding.span.is_none();
        let address = finding.address.as_ref().map(Address::without_keys);
        let is_new_place = !has_span || spans.insert(finding.span);
        let is_new_address = addresses.insert((finding.rule.clone(), address));
        // Each literal in a list is one more to edit.
        let is_literal_of_its_own = finding.rule == rule::HARD_CODED && has_span;
        is_new_place && (is_new_address || is_literal_of_its_own)
    });
    findings
}
