//! What a mock expects of the policies, and the findings when they do otherwise.

use std::collections::BTreeSet;

use crate::finding::Finding;
use crate::policy::{Judgement, Verdict};
use crate::rules::test;
use crate::source::{Fault, Span};
use crate::value::{Type, Value};

pub struct Expectation {
    pub to_fail: ExpectedPolicies,
    pub to_be_undecided: ExpectedPolicies,
}

/// The policies that are expected to have some verdict.
pub enum ExpectedPolicies {
    AtLeastOne,
    /// Those with these names, and no others.
    Exactly(BTreeSet<String>),
}

impl Expectation {
    /// A finding for each judgement that is not expected. If there is none, a finding for each one that is missing.
    pub fn compare(&self, judgements: &[Judgement], mock_header: Span) -> Vec<Finding> {
        let mut findings: Vec<Finding> =
            judgements.iter().filter_map(|judgement| self.finding_if_unexpected(judgement)).collect();
        if !findings.is_empty() {
            return findings;
        }
        for policy in self.to_fail.missing_from(judgements, Verdict::Fail) {
            let message = format!("expected {policy} to fail, but it did not");
            findings.push(Finding::new(test::EXPECTATION, mock_header, message));
        }
        for policy in self.to_be_undecided.missing_from(judgements, Verdict::Undecided) {
            let message = format!("expected {policy} to be undecided, but it was not");
            findings.push(Finding::new(test::EXPECTATION, mock_header, message));
        }
        findings
    }

    fn finding_if_unexpected(&self, Judgement { verdict, finding }: &Judgement) -> Option<Finding> {
        let policy = finding.rule.name();
        let what_happened = match verdict {
            Verdict::Error => "has an error",
            Verdict::Fail if !self.to_fail.allows(policy) => "fails, which is not expected",
            Verdict::Undecided if !self.to_be_undecided.allows(policy) => "is undecided, which is not expected",
            _ => return None,
        };
        let message = format!("{policy} {what_happened}: {}", finding.message);
        let mut unexpected = Finding::new(test::EXPECTATION, finding.span, message).help(finding.help.clone());
        unexpected.related = finding.related.clone();
        Some(unexpected)
    }
}

impl ExpectedPolicies {
    /// Reads the value of `expect_failure` or `expect_undecided`, if the mock sets it.
    pub fn read(argument: Option<Value>) -> Result<ExpectedPolicies, Fault> {
        let value = argument.unwrap_or(false.into());
        if let Ok(converted) = value.convert(&Type::Bool)
            && let Some(expects_any) = converted.as_bool()
        {
            return Ok(if expects_any {
                ExpectedPolicies::AtLeastOne
            } else {
                ExpectedPolicies::Exactly(BTreeSet::new())
            });
        }
        match as_names(&value) {
            Some(names) => Ok(ExpectedPolicies::Exactly(names)),
            None => Err(Fault::new(value.origin, "this must be true, false, or a list of the names of policies")),
        }
    }

    fn allows(&self, policy: &str) -> bool {
        match self {
            ExpectedPolicies::AtLeastOne => true,
            ExpectedPolicies::Exactly(names) => names.contains(policy),
        }
    }

    /// The names of the expected policies that have no judgement with this verdict. For `AtLeastOne` it is "a policy".
    fn missing_from(&self, judgements: &[Judgement], verdict: Verdict) -> Vec<&str> {
        let with_verdict = judgements.iter().filter(|judgement| judgement.verdict == verdict);
        let actual: BTreeSet<&str> = with_verdict.map(|judgement| judgement.finding.rule.name()).collect();
        match self {
            ExpectedPolicies::AtLeastOne if actual.is_empty() => vec!["a policy"],
            ExpectedPolicies::AtLeastOne => Vec::new(),
            ExpectedPolicies::Exactly(names) => {
                names.iter().map(String::as_str).filter(|name| !actual.contains(name)).collect()
            }
        }
    }
}

/// `None` unless the value is a list of strings.
fn as_names(list: &Value) -> Option<BTreeSet<String>> {
    let mut names = BTreeSet::new();
    for item in list.as_items()? {
        names.insert(item.as_str()?.to_string());
    }
    Some(names)
}
