//! What Terraform says of a change, or would say.

use super::{interfaces, stale_source, unseen};
use crate::address::Addressed;
use crate::finding::{Finding, Outcome};
use crate::inventory::{Change, PlanFile, find_item};
use crate::module::config::Node;
use crate::module::walk::{Evaluation, Stage};
use crate::plan::Action;
use crate::rules::{lint, terraform};

pub struct Verdict<'a> {
    /// The change that was asked about, with its source marked as stale if that does not match the plan.
    pub change: Change<'a>,
    pub findings: Vec<Finding>,
}

pub fn verdict(change: Change) -> Verdict {
    match change {
        Change::Source(source) => Verdict { change, findings: [of_source(source), unseen::notes(source)].concat() },
        Change::Plan(plan) => Verdict { change, findings: interfaces::findings_without_source(plan) },
        Change::PlanWithSource { plan, source } | Change::PlanWithStaleSource { plan, source } => {
            of_plan_with_source(plan, source)
        }
    }
}

impl<'a> Verdict<'a> {
    /// Where the source contradicts the plan, the cause may be a file that only the planning job had, such as a build
    /// product. This evaluates the source again with such files unknown, if that could make a difference.
    pub fn source_with_missing_files_unknown(&self) -> Option<Evaluation<'a>> {
        let (plan, source) = (self.change.plan()?, self.change.source()?);
        let has_error_that_plan_lacks = self.findings.iter().any(Finding::is_error) && !plan.plan.errored;
        if !self.change.has_stale_source() && !has_error_that_plan_lacks {
            return None;
        }
        let runtime = source.runtime();
        if !runtime.has_relied_on_checkout.get() || runtime.is_other_checkout.get() {
            return None;
        }
        runtime.is_other_checkout.set(true);
        let evaluation = source.run_again_with(source.inputs());
        runtime.limit_reached().is_none().then_some(evaluation)
    }
}

fn of_source(source: &Evaluation) -> Vec<Finding> {
    let mut findings = source.findings();
    for span in source.runtime().refused_reads.borrow().iter() {
        let message = "this is outside the project, so it was not read and its value is unknown";
        let help = "to have it read, pass --allow-read with its folder";
        findings.push(Finding::new(lint::OUTSIDE_PROJECT, *span, message).help(help.to_string()));
    }
    for (span, name) in source.runtime().calls_that_may_be_new.borrow().iter() {
        let finding = Finding::new(terraform::EXPRESSION, *span, format!("there is no function \"{name}\""));
        findings.push(finding.doubted(&source.runtime().release().reason_for_doubt()));
    }
    findings
}

fn of_plan_with_source<'a>(plan: &'a PlanFile<'a>, source: &'a Evaluation<'a>) -> Verdict<'a> {
    let mut findings = of_source(source);
    findings.retain(|finding| finding.outcome() == Outcome::Fail);

    let contradiction = findings.iter().find(|finding| {
        contradicts_plan(finding, plan) && validation_in_plan(finding, plan, source) == Validation::Made
    });
    let staleness = stale_source::warning(source, plan, contradiction);
    // Only the source can tell why a plan failed, as long as it is the source of that plan.
    let source_explains_failure = plan.plan.errored && staleness.is_none();
    if !source_explains_failure {
        let overruled: Vec<Finding> = findings.extract_if(.., |finding| is_overruled_by_plan(finding)).collect();
        if staleness.is_none() {
            findings.extend(overruled.into_iter().filter_map(|finding| still_to_be_refused(finding, plan, source)));
        }
    }
    add_plans_own_findings(&mut findings, plan, source);

    let change = match staleness {
        Some(_) => Change::PlanWithStaleSource { plan, source },
        None => Change::PlanWithSource { plan, source },
    };
    findings.extend(staleness);
    Verdict { change, findings }
}

/// What has become of the provider's own check behind a finding, by the time that a plan is made.
#[derive(PartialEq)]
enum Validation {
    Made,
    /// The value lies beside an unknown, or in a data source that is read at apply.
    LeftForApply,
    /// The plan does not cover the instance, as with `-target` or `-refresh-only`.
    LeftForAnotherPlan,
    /// The plan destroys the instance.
    Needless,
}

fn validation_in_plan(finding: &Finding, file: &PlanFile, source: &Evaluation) -> Validation {
    let (Some(stage @ (Stage::Plan | Stage::Apply)), Some(address)) = (source.stage_of(finding), &finding.address)
    else {
        return Validation::Made;
    };
    // A plan does not record its provider blocks or its ephemeral resources.
    if !matches!(address.addressed(), Addressed::Resource { .. } | Addressed::Data { .. }) {
        return Validation::Made;
    }
    match file.change(address).map(|resource| resource.change.action) {
        Some(Action::Delete) => Validation::Needless,
        Some(Action::Read) => Validation::LeftForApply,
        Some(_) if stage == Stage::Apply => Validation::LeftForApply,
        Some(_) => Validation::Made,
        None if file.has_read(address) => Validation::Made,
        None => Validation::LeftForAnotherPlan,
    }
}

/// A provider's refusal that the plan does not disprove, since the provider has not yet seen the value.
fn still_to_be_refused(finding: Finding, file: &PlanFile, source: &Evaluation) -> Option<Finding> {
    match validation_in_plan(&finding, file, source) {
        Validation::Made | Validation::Needless => None,
        _ if !finding.is_error() => Some(finding),
        Validation::LeftForApply => Some(finding.only_likely("the provider refuses this when the plan is applied")),
        Validation::LeftForAnotherPlan => {
            Some(finding.only_likely("the provider refuses this in a plan that covers it"))
        }
    }
}

/// The plan overrules the source on all that Terraform says, except on whether the variables are valid.
fn is_overruled_by_plan(finding: &Finding) -> bool {
    finding.rule.is_terraforms_own()
        && ![terraform::TYPE, terraform::VALIDATION, terraform::DEPRECATED].contains(&finding.rule)
}

/// True for an error in the source that would have kept Terraform from making this plan.
fn contradicts_plan(finding: &Finding, file: &PlanFile) -> bool {
    // Conditions do not stop a plan that only destroys.
    let would_stop_planning =
        finding.is_error() && (finding.rule != terraform::CONDITION || file.plan.keeps_something());
    would_stop_planning && is_overruled_by_plan(finding) && !file.plan.errored
}

/// Adds those that the source has not given already, each at the block that it is about.
fn add_plans_own_findings(findings: &mut Vec<Finding>, file: &PlanFile, source: &Evaluation) {
    let config = source.config();
    let block_of = |finding: &Finding| -> Option<Node> {
        let node = find_item(config, finding.address.as_ref()?)?.node();
        Some(node)
    };
    let known: Vec<_> = findings.iter().map(|finding| (finding.rule.clone(), block_of(finding))).collect();
    for finding in file.plan.findings(&file.name) {
        let block = block_of(&finding);
        if known.contains(&(finding.rule.clone(), block)) {
            continue;
        }
        findings.push(match block {
            Some(node) => Finding { span: config.item(node).header(), file: None, ..finding },
            None => finding,
        });
    }
}
