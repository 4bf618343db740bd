//! In a module that was given no values, telling the failures that rest on its defaults from those that do not.

use rustc_hash::FxHashMap;

use super::Ruleset;
use super::judging::{self, Judged};
use crate::address::Address;
use crate::failure::Failure;
use crate::finding::Finding;
use crate::inventory::Change;
use crate::module::inputs::Inputs;
use crate::policy::Verdict;
use crate::rules::Rule;
use crate::secrets::Secrets;
use crate::source::Span;

/// Every failure in such a module starts out as only likely, since a caller may set other values. One that remains
/// with every variable unknown is certain after all.
pub fn restore_certainty(
    judged: &mut Judged,
    change: Change,
    ruleset: &Ruleset,
    secrets: &Secrets,
) -> Result<(), Failure> {
    let Change::Source(source) = change else { return Ok(()) };
    if !source.rests_on_defaults() || failures(judged).next().is_none() {
        return Ok(());
    }
    let all_unknown = Inputs::all_supplied_later(source.config().root());
    let without_defaults = source.run_again_with(&all_unknown);
    if source.runtime().limit_reached().is_some() {
        return Ok(());
    }
    let mut judged_again =
        judging::judge(Change::Source(&without_defaults), ruleset.policies.engine()?, ruleset, secrets)?;
    let remaining: FxHashMap<_, _> = failures(&mut judged_again).map(|finding| (identity(finding), finding)).collect();
    for finding in failures(judged) {
        if let Some(same) = remaining.get(&identity(finding)) {
            finding.level = same.level;
            finding.certainty = same.certainty;
            finding.help = same.help.clone();
        }
    }
    Ok(())
}

fn failures(judged: &mut Judged) -> impl Iterator<Item = &mut Finding> {
    judged.all_mut().filter(|judgement| judgement.verdict == Verdict::Fail).map(|judgement| &mut judgement.finding)
}

fn identity(finding: &Finding) -> (Rule, Option<Address>, Span) {
    (finding.rule.clone(), finding.address.clone(), finding.span)
}
