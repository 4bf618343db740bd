//! Running the packs and the user's policies: one engine, on one inventory.

use rustc_hash::FxHashSet;

use super::Ruleset;
use crate::failure::Failure;
use crate::finding::Finding;
use crate::inventory::{Change, Inventory};
use crate::packs;
use crate::policy::{Engine, Judgement, Verdict};
use crate::report::Tally;
use crate::rules::{lint, terraform};
use crate::secrets::Secrets;
use crate::source::Span;

/// What the policies have to say of one change.
pub struct Judged {
    pub of_packs: Vec<Judgement>,
    pub of_users_policies: Vec<Judgement>,
    users_policy_count: usize,
    /// The user has policies, but the change has nothing that one of them is for.
    users_policies_match_nothing: bool,
}

/// The engine comes with the user's policies, and the packs that the change needs are added to it.
pub fn judge(change: Change, mut engine: Engine, ruleset: &Ruleset, secrets: &Secrets) -> Result<Judged, Failure> {
    let policies = &ruleset.policies;
    engine.skip(|selection, policy| !ruleset.runs_policy(selection, policy));
    let built_in = ruleset.packs.select(change, |rule| ruleset.runs_built_in(rule));
    engine.add(&built_in, &[]).map_err(|faults| policies.failure(&faults))?;

    let users_policy_count = policies.all().count();
    let mut judged = Judged {
        of_packs: Vec::new(),
        of_users_policies: Vec::new(),
        users_policy_count,
        users_policies_match_nothing: false,
    };
    if engine.policies().next().is_none() {
        return Ok(judged);
    }
    let mut inventory = Inventory::new(change, &|kind| engine.policies().any(|policy| policy.kind == kind));
    if !built_in.is_empty() {
        packs::label_known_modules(&mut inventory);
    }
    judged.users_policies_match_nothing = users_policy_count > 0
        && !inventory.entities.iter().any(|entity| policies.all().any(|policy| policy.matches(entity)));

    let judgements = engine.judge(&inventory, &|text| secrets.has_copy_in(text));
    for judgement in judgements.map_err(|fault| policies.failure(&[fault]))? {
        judged.classify(judgement, ruleset)?;
    }
    packs::reword_for_users(&mut judged.of_packs, change);
    Ok(judged)
}

impl Judged {
    fn classify(&mut self, judgement: Judgement, ruleset: &Ruleset) -> Result<(), Failure> {
        let finding = &judgement.finding;
        // Any policy gives this warning if one of its messages cannot be evaluated.
        let is_about_message = finding.rule == lint::POLICY;
        let is_from_pack =
            if is_about_message { ruleset.packs.contains(finding.span) } else { finding.rule.is_built_in() };
        if !is_from_pack {
            self.of_users_policies.push(judgement);
        } else if ruleset.is_strict && (is_about_message || judgement.verdict == Verdict::Error) {
            let Finding { rule, message, .. } = finding;
            return Err(Failure::new(format!("internal fault: a built-in rule is broken ({rule}): {message}")));
        } else if !is_about_message {
            self.of_packs.push(judgement);
        }
        Ok(())
    }

    pub fn all_mut(&mut self) -> impl Iterator<Item = &mut Judgement> {
        self.of_packs.iter_mut().chain(&mut self.of_users_policies)
    }

    /// Adds the judgements to the findings so far. Those whose cause has a finding already are only counted.
    pub fn add_to(mut self, findings: &mut Vec<Finding>, tally: &mut Tally) {
        // Where the module's own conditions or the provider refuse a value, a pack has nothing to add.
        let refused = refused_places(findings);
        self.of_packs.retain(|judgement| !refused.contains(&judgement.finding.span));
        // Where a provider's refusal only warns, a pack's own words on the same fault take its place.
        let explained = self.places_that_packs_find_incorrect();
        findings.retain(|finding| finding.rule != terraform::VALUE || !explained.contains(&finding.span));

        for judgement in self.of_packs.into_iter().chain(self.of_users_policies) {
            match judgement.verdict {
                Verdict::Excused => tally.undecided += 1,
                _ => findings.push(judgement.finding),
            }
        }
        tally.policies = self.users_policy_count;
        tally.add_gap(
            usize::from(self.users_policies_match_nothing),
            "change with nothing that a policy names",
            "changes with nothing that a policy names",
        );
    }

    fn places_that_packs_find_incorrect(&self) -> FxHashSet<Span> {
        let mut places = FxHashSet::default();
        for Judgement { verdict, finding, .. } in &self.of_packs {
            if *verdict == Verdict::Fail && finding.rule.built_in().is_some_and(|rule| rule.tier == "correctness") {
                places.insert(finding.span);
            }
        }
        places
    }
}

fn refused_places(findings: &[Finding]) -> FxHashSet<Span> {
    let mut places = FxHashSet::default();
    for finding in findings {
        let is_by_condition = [terraform::VALIDATION, terraform::CONDITION].contains(&finding.rule);
        let is_by_provider = finding.rule == terraform::VALUE && finding.is_error();
        if (is_by_condition || is_by_provider) && !finding.span.is_none() {
            places.insert(finding.span);
        }
    }
    places
}
