//! Knowing a finding again in a later run. No value, message or line takes part.

use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};

use super::clean_finding::CleanFinding;
use crate::secrets::Clean;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Identity {
    rule: Clean,
    file: Option<Clean>,
    address: Option<Clean>,
}

impl Identity {
    fn of(finding: &CleanFinding) -> Identity {
        let file = finding.place.as_ref().map(|place| &place.file).or(finding.file.as_ref());
        Identity { rule: finding.rule.clone(), file: file.cloned(), address: finding.address.clone() }
    }

    fn fingerprint(&self, occurrence: usize) -> String {
        let digest = Sha256::digest(serde_json::json!([self.rule, self.file, self.address, occurrence]).to_string());
        format!("{:032x}", u128::from_be_bytes(std::array::from_fn(|at| digest[at])))
    }
}

/// Findings with one identity are numbered in the order given.
pub fn add_fingerprints(findings: &mut [CleanFinding]) {
    let mut occurrences = FxHashMap::default();
    for finding in findings {
        let identity = Identity::of(finding);
        let occurrence = occurrences.entry(identity.clone()).or_default();
        *occurrence += 1;
        finding.fingerprint = identity.fingerprint(*occurrence);
    }
}
