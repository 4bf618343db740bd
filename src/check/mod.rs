//! From a change to its findings. Nothing here sees the host: `driver` loads the files and calls `check`.

mod conclusion;
mod defaults;
mod descriptions;
pub mod interfaces;
mod judging;
mod mandates;
mod policies;
mod policy_inputs;
mod ruleset;
mod secrets;
mod stale_source;
mod tally;
mod terraform;
mod unseen;

pub use conclusion::conclude;
pub use mandates::Reaches;
pub use policies::Policies;
pub use policy_inputs::{INPUT_PREFIX, InputChannel, InputSource, read_input_file};
pub use ruleset::Ruleset;

use crate::failure::Failure;
use crate::finding::Finding;
use crate::inventory::{Change, Inventory};
use crate::module::place;
use crate::module::walk::Evaluation;
use crate::report::Report;
use crate::secrets::Secrets;
use crate::value::Size;

/// What the checks have found, and the secrets to keep out of it.
#[derive(Default)]
pub struct Checked {
    pub report: Report,
    pub secrets: Secrets,
}

impl Checked {
    pub fn absorb(&mut self, other: Checked) {
        self.report.absorb(other.report);
        self.secrets.absorb(other.secrets);
    }
}

/// Applies every rule to one change. The driver then applies the waivers, `conclude` and the baseline, in that order.
pub fn check(change: Change, ruleset: &Ruleset) -> Result<Checked, Failure> {
    let engine = ruleset.policies.engine()?;

    // 1. What Terraform says or would say. This also shows whether the source still matches the plan.
    let verdict = terraform::verdict(change);
    if let Some(plan) = change.plan()
        && let Some(source) = verdict.source_with_missing_files_unknown()
    {
        // This happens once at most, since the new evaluation no longer relies on the checkout's files.
        return check(Change::PlanWithSource { plan, source: &source }, ruleset);
    }
    let terraform::Verdict { change, mut findings } = verdict;

    // 2. What must never be shown.
    let inventory = Inventory::without_entities(change);
    let mut secrets = inventory.collect_secrets();
    engine.collect_secrets(&mut secrets);

    // 3. The `secrets/*` rules.
    findings.extend(secrets::findings(&inventory, &secrets, ruleset));

    // 4. The packs and the user's policies.
    let mut tally = tally::of(change);
    let mut judged = judging::judge(change, engine, ruleset, &secrets)?;
    defaults::restore_certainty(&mut judged, change, ruleset, &secrets)?;
    judged.add_to(&mut findings, &mut tally);

    // 5. The last touches: a place that the user can open, and who may make an exception.
    place::finish(&mut findings, change.source(), change.plan().map(|plan| &plan.name));
    ruleset.policies.mark_reach(&mut findings);
    findings.extend(ruleset.policies.warnings());

    refuse_undecodable_plan(change)?;
    refuse_oversized_report(&findings)?;
    Ok(Checked { report: Report { findings, checked: tally, ..Report::default() }, secrets })
}

/// Only Terraform's own findings, for the commands that show values and apply no rules.
pub fn check_as_terraform(source: &Evaluation) -> Checked {
    let change = Change::Source(source);
    let mut findings = terraform::verdict(change).findings;
    place::finish(&mut findings, Some(source), None);
    let report = Report { findings, checked: tally::of(change), ..Report::default() };
    Checked { report, secrets: Inventory::without_entities(change).collect_secrets() }
}

/// A plan's values are decoded on demand, so a damaged one shows only after the rules have run.
fn refuse_undecodable_plan(change: Change) -> Result<(), Failure> {
    if let Some(plan) = change.plan()
        && let Some(error) = plan.fault.get()
    {
        return Err(Failure::of_plan(&plan.name, *error));
    }
    Ok(())
}

fn refuse_oversized_report(findings: &[Finding]) -> Result<(), Failure> {
    let size_of = |finding: &Finding| {
        let address = finding.address.as_deref().unwrap_or_default();
        Size::of_text(finding.message.len() + address.len())
    };
    let size: Size = findings.iter().map(size_of).sum();
    size.check().map_err(|limit| Failure::new(format!("the report as a whole is {limit}")))
}
