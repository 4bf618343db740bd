//! In a module that was given no values, telling the failures that rest on its defaults from those that do not.

use rustc_hash::FxHashMap;

use super::Failure;
use crate::finding::Finding;
use crate::module::inputs::Inputs;
use crate::module::walk::Evaluation;
use crate::policy::{Judgement, Verdict};

/// Gives a failure back its level if it remains with every variable unknown, since no caller can avoid it.
pub fn harden(
    judgements: &mut [Judgement],
    source: &Evaluation,
    judge: impl Fn(&Evaluation) -> Result<Vec<Judgement>, Failure>,
) -> Result<(), Failure> {
    let is_failure = |judgement: &Judgement| judgement.verdict == Verdict::Fail;
    if !source.rests_on_defaults() || !judgements.iter().any(is_failure) {
        return Ok(());
    }
    let inputs = &Inputs::all_supplied_later(source.config().root());
    let unset = source.run_again_with(inputs);
    if source.runtime().limit_reached().is_some() {
        return Ok(());
    }
    let certain = judge(&unset)?.into_iter().filter(is_failure);
    let identity = |finding: &Finding| (finding.rule.clone(), finding.address.clone(), finding.span);
    let certain: FxHashMap<_, _> = certain.map(|Judgement { finding, .. }| (identity(&finding), finding)).collect();
    for Judgement { finding, .. } in judgements.iter_mut().filter(|judgement| is_failure(judgement)) {
        if let Some(same) = certain.get(&identity(finding)) {
            (finding.level, finding.certainty, finding.help) = (same.level, same.certainty, same.help.clone());
        }
    }
    Ok(())
}
