//! How a baseline knows a finding again: by a key with no line or message in it, and by a count.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::files::{Files, path};
use crate::finding::{Finding, Outcome, Severity};
use crate::secrets::Secrets;
use crate::source::{Span, Tier};

/// The severity and the outcome are part of it, so accepting a warning or an undecided finding never hides an error.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FindingKey {
    /// The path from the baseline's folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    address: Option<String>,
    rule: String,
    severity: Severity,
    outcome: Outcome,
}

/// A finding that a baseline could hold.
pub struct Occurrence {
    /// Its index among the report's findings.
    pub finding_index: usize,
    pub key: FindingKey,
    pub environment: Option<String>,
    /// How many different findings with the same key come before it in its environment.
    pub number: usize,
}

/// How an entry may spell a finding. What is a secret changes over time, and a baseline must go on matching.
#[derive(Clone, Copy, PartialEq)]
pub enum Spelling {
    /// With the secrets in its address hidden. This is what is written.
    Current,
    /// From before anything in its address was known to be a secret.
    NothingHidden,
    /// Release 0.1 hid copies of secrets in paths, environments' names and rules' ids too.
    NamesHidden,
    /// Release 0.1 pointed some findings about a module's argument at the code that uses the value.
    AtUse,
}

impl Spelling {
    pub const ALL: [Spelling; 4] = [Spelling::Current, Spelling::NothingHidden, Spelling::NamesHidden, Spelling::AtUse];
}

/// Makes the keys of findings, in one spelling.
pub struct KeyMaker<'a> {
    pub secrets: &'a Secrets,
    pub files: &'a Files,
    pub baseline_folder: &'a str,
    pub spelling: Spelling,
}

impl KeyMaker<'_> {
    /// The findings that are not suppressed and could be, in the order of their places.
    pub fn occurrences(&self, findings: &[Finding]) -> Vec<Occurrence> {
        let mut indexes: Vec<usize> = (0..findings.len()).collect();
        indexes.retain(|&index| !findings[index].must_be_mended() && findings[index].suppression.is_none());
        indexes.sort_by_key(|&index| findings[index].span);

        // A finding that is repeated exactly is reported once, so it counts once.
        let mut seen_by_key_and_environment = FxHashMap::<_, FxHashSet<&Finding>>::default();
        let mut paths_by_name = FxHashMap::default();
        let mut occurrences = Vec::new();
        for finding_index in indexes {
            let finding = &findings[finding_index];
            let key = self.key(finding, &mut paths_by_name);
            let seen = seen_by_key_and_environment.entry((key.clone(), &finding.environment)).or_default();
            seen.insert(finding);
            let environment = finding.environment.as_deref().map(|name| self.spell_name(name));
            occurrences.push(Occurrence { finding_index, key, environment, number: seen.len() - 1 });
        }
        occurrences
    }

    /// Most findings share their file with others, so each file's path is worked out once.
    fn key(&self, finding: &Finding, paths_by_name: &mut FxHashMap<String, String>) -> FindingKey {
        let path_of = |name| paths_by_name.entry(name).or_insert_with_key(|name| self.path_of(name)).clone();
        FindingKey {
            file: self.file_name_of(finding).map(path_of),
            address: finding.address.as_deref().map(|address| self.spell_address(address)),
            rule: self.spell_name(finding.rule.id()),
            severity: finding.severity(),
            outcome: finding.outcome(),
        }
    }

    fn file_name_of(&self, finding: &Finding) -> Option<String> {
        match self.files.sources.find(self.span_of(finding)) {
            Some(source) => Some(source.name.clone()),
            None => finding.file.clone(),
        }
    }

    fn path_of(&self, name: &str) -> String {
        path::relative(self.baseline_folder, &path::join(&self.files.cwd, &self.spell_name(name)))
    }

    fn span_of(&self, finding: &Finding) -> Span {
        if self.spelling == Spelling::AtUse
            && let Some(usage) = finding.related.first()
            && finding.span.is_in(Tier::Module)
            && usage.span.is_in(Tier::Module)
        {
            return usage.span;
        }
        finding.span
    }

    fn spell_name(&self, name: &str) -> String {
        if self.spelling == Spelling::NamesHidden { self.secrets.clean_wholly(name).to_string() } else { name.into() }
    }

    fn spell_address(&self, address: &str) -> String {
        if self.spelling == Spelling::NothingHidden {
            address.into()
        } else {
            self.secrets.clean_wholly(address).to_string()
        }
    }
}
