//! Checking one change: a module's source, a plan, or both.

use std::cell::Cell;

use rustc_hash::FxHashSet;

use super::policies::Policies;
use super::{Checked, Failure, defaults, drift, interface, secrets};
use crate::finding::{Finding, Outcome};
use crate::inventory::{Inventory, PlanFile, find_item};
use crate::module::config::Item;
use crate::module::place;
use crate::module::walk::Evaluation;
use crate::plan::Mode;
use crate::policy::{Engine, Judgement, Verdict};
use crate::report::{Report, Tally};
use crate::rules::{lint, terraform};
use crate::secrets::Secrets;
use crate::source::Span;

#[derive(Clone, Copy)]
pub struct Change<'a> {
    pub source: Option<&'a Evaluation<'a>>,
    pub plan: Option<&'a PlanFile<'a>>,
}

impl Checked {
    /// Terraform's own findings, with every secret whether or not there are any.
    pub fn of_source(source: &Evaluation) -> Checked {
        let change = Change { source: Some(source), plan: None };
        let mut findings = source_findings(source);
        place::finish(&mut findings, Some(source), None);
        Checked {
            report: Report { findings, checked: change.tally(), ..Report::default() },
            secrets: change.secrets(None),
        }
    }
}

impl Change<'_> {
    pub fn check(self, policies: &Policies) -> Result<Checked, Failure> {
        let engine = policies.engine()?;
        let (findings, is_stale) = self.terraform_findings();
        // Where the source contradicts the plan, the cause may be a file that only the planning job had.
        let has_error = findings.iter().any(|finding| finding.is_error());
        if let (Some(source), Some(file)) = (self.source, self.plan)
            && (is_stale || has_error && !file.plan.errored)
            && let Some(source) = drift::in_other_checkout(source)
        {
            return Change { source: Some(&source), plan: Some(file) }.check(policies);
        }
        let checked = Tally { policies: engine.policies().count(), ..self.tally() };
        let mut report = Report { findings, checked, ..Report::default() };

        let mut secrets = self.secrets(Some(&engine));
        report.findings.extend(secrets::findings(self, &mut secrets));
        let holds_secret = &|text: &str| secrets.has_copy_in(text);
        let is_refusal = |finding: &&Finding| [terraform::VALIDATION, terraform::CONDITION].contains(&finding.rule);
        let refused: FxHashSet<Span> = report.findings.iter().filter(is_refusal).map(|finding| finding.span).collect();
        let is_matched = Cell::new(engine.policies().next().is_none());
        let judge = |change: Change| {
            let built_in = policies.packs.judge(change.plan, change.source, is_stale, holds_secret);
            let mut judgements = built_in.map_err(|faults| policies.failure(&faults))?;
            // Where the module's own conditions refuse a value, a pack has nothing to add.
            judgements.retain(|Judgement { finding, .. }| finding.span.is_none() || !refused.contains(&finding.span));
            // A built-in rule's level is only a default, which any project may change.
            for judgement in &mut judgements {
                judgement.finding.mandate = None;
            }
            if engine.policies().next().is_some() {
                let inventory = Inventory::new(change.plan, change.source, is_stale, &|kind| {
                    engine.policies().any(|policy| policy.kind == kind)
                });
                is_matched.set(inventory.entities.iter().any(|it| engine.policies().any(|policy| policy.matches(it))));
                let own = engine.judge(&inventory, holds_secret);
                judgements.extend(own.map_err(|fault| policies.failure(&[fault]))?);
            }
            Ok(judgements)
        };
        let mut judgements = judge(self)?;
        let unmatched = usize::from(!is_matched.get());
        report.checked.add_gap(
            unmatched,
            "change with nothing that a policy names",
            "changes with nothing that a policy names",
        );
        if let (Some(source), None) = (self.source, self.plan) {
            defaults::harden(&mut judgements, source, |other| judge(Change { source: Some(other), plan: None }))?;
        }
        for judgement in judgements {
            match judgement.verdict {
                Verdict::Excused => report.checked.undecided += 1,
                _ => report.findings.push(judgement.finding),
            }
        }
        place::finish(&mut report.findings, self.source, self.plan.map(|plan| &plan.name));
        report.findings.extend(policies.warnings());
        match self.plan.and_then(|file| Some(Failure::of_plan(&file.name, *file.fault.get()?))) {
            Some(failure) => Err(failure),
            None => Ok(Checked { report, secrets }),
        }
    }

    pub fn secrets(self, engine: Option<&Engine>) -> Secrets {
        let mut secrets = Secrets::default();
        self.source.iter().for_each(|source| source.collect_secrets(&mut secrets));
        self.plan.iter().for_each(|file| file.collect_secrets(&mut secrets));
        engine.iter().for_each(|engine| engine.collect_secrets(&mut secrets));
        secrets
    }

    /// What Terraform says or would say, and whether the source has changed since the plan.
    fn terraform_findings(self) -> (Vec<Finding>, bool) {
        let (Some(source), Some(file)) = (self.source, self.plan) else {
            let planned = self.plan.map(interface::plan_findings);
            return (planned.or(self.source.map(source_findings)).unwrap_or_default(), false);
        };
        // The plan overrules the source, except on whether its variables are valid, and on why it failed.
        let is_overruled = |finding: &Finding| {
            finding.rule.is_terraforms_own()
                && ![terraform::TYPE, terraform::VALIDATION, terraform::DEPRECATED].contains(&finding.rule)
        };
        let mut findings = source_findings(source);
        findings.retain(|finding| finding.outcome() == Outcome::Fail);
        let would_stop = |finding: &&Finding| {
            finding.is_error() && (finding.rule != terraform::CONDITION || file.plan.keeps_something())
        };
        let error = findings.iter().filter(would_stop).find(|finding| is_overruled(finding));
        let stale = drift::between(source, file, error.filter(|_| !file.plan.errored));
        findings.retain(|finding| !is_overruled(finding) || file.plan.errored && stale.is_none());

        let config = source.config();
        let item = |finding: &Finding| find_item(config, finding.address.as_ref()?).map(|(node, _)| node);
        let known: Vec<_> = findings.iter().map(|finding| (finding.rule.clone(), item(finding))).collect();
        let planned = file
            .plan
            .findings(&file.name)
            .into_iter()
            .filter(|finding| !known.contains(&(finding.rule.clone(), item(finding))));
        findings.extend(planned.map(|finding| match item(&finding) {
            Some(node) => Finding { span: config.item(node).header(), file: None, ..finding },
            None => finding,
        }));
        let is_stale = stale.is_some();
        findings.extend(stale);
        (findings, is_stale)
    }

    fn tally(self) -> Tally {
        let mut tally = Tally::default();
        tally.add_gap(
            self.source.map_or(0, |source| source.config().missing_modules().len()),
            "module not on disk",
            "modules not on disk",
        );
        match (self.plan, self.source) {
            (Some(PlanFile { plan, variables, conformed, .. }), source) => {
                let validated =
                    if conformed.get("").is_some_and(|root| root.findings.is_some()) { variables.len() } else { 0 };
                tally.add_gap(
                    if source.is_none() { variables.len() - validated } else { 0 },
                    "variable not validated without --module",
                    "variables not validated without --module",
                );
                tally.variables = source.map_or(validated, |source| source.config().root().variables().count());
                tally.resources = plan.resource_changes.iter().filter(|change| change.mode != Mode::Ephemeral).count();
                tally.undecided = plan.undecided();
                tally.changes = Some(plan.counts());
            }
            (None, Some(source)) => {
                let config = source.config();
                let resources =
                    || source.blocks.iter().filter(|block| matches!(config.item(block.node), Item::Resource(_)));
                tally.add_gap(source.unset.len(), "variable with no value", "variables with no value");
                tally.add_gap(
                    resources().filter(|block| block.is_gap).count(),
                    "block with an unknown number of instances",
                    "blocks with an unknown number of instances",
                );
                tally.variables = config.root().variables().count() - source.unset.len();
                tally.resources = resources().count();
                tally.undecided = source.quietly_undecided();
            }
            (None, None) => {}
        }
        tally
    }
}

fn source_findings(source: &Evaluation) -> Vec<Finding> {
    let refused = source.runtime().refused_reads.borrow();
    let notes = refused.iter().map(|span| {
        Finding::new(
            lint::OUTSIDE_PROJECT,
            *span,
            "this is outside the project, so it was not read and its value is unknown",
        )
        .help("to have it read, pass --allow-read with its folder".to_string())
    });
    source.findings().into_iter().chain(notes).collect()
}
