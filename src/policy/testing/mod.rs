//! `*.policytest.hcl`: mocks, and what the policies are expected to say of each.

mod mocks;
mod scope;

pub(super) use mocks::KINDS as MOCK_KINDS;
use std::collections::BTreeSet;

use mocks::{Expectation, Mock};
use scope::MockScope;

use super::definition::words;
use super::grammar::AllowedNames;
use super::library::{self, POLICY_ENDING};
use super::lookup::Lookup;
use super::{Engine, EngineContext, InputValues, Judgement, PolicyLoader, SelectedPolicies, Verdict};
use crate::eval::Runtime;
use crate::files::{LoadError, Unread, path};
use crate::finding::Finding;
use crate::inventory::Inventory;
use crate::meter::Budget;
use crate::report::Score;
use crate::rules::{lint, test};
use crate::secrets::Secrets;
use crate::source::{Fault, Span, Tier};
use crate::syntax::{self, Body};

pub const TEST_ENDING: &str = ".policytest.hcl";

/// Runs test files, and adds up what they give.
pub struct TestRunner<'a> {
    library: &'a PolicyLoader,
    around: EngineContext<'a>,
    pub score: Score,
    pub findings: Vec<Finding>,
    pub secrets: Secrets,
}

impl<'a> TestRunner<'a> {
    pub fn new(library: &'a PolicyLoader, around: EngineContext<'a>) -> TestRunner<'a> {
        TestRunner { library, around, score: Score::default(), findings: Vec::new(), secrets: Secrets::default() }
    }

    /// Runs one file. Without targets of its own, it tests the policies beside it, or failing those the given ones.
    pub fn run(&mut self, file: &str, policies: &[String], prefers_given: bool) -> Result<(), LoadError> {
        let (files, folder) = (self.around.files, path::join(file, ".."));
        let source = files.source(file, Tier::Policy).map_err(|why| LoadError::Unread(file.into(), why))?;
        let (body, mut faults) = syntax::parse_body(&source.text, source.base);
        AllowedNames::of_test_file().check(&body, &mut faults);
        let mut chosen = self.targets(&body, &folder, policies, &mut faults)?;
        if chosen.is_empty() {
            let beside: Vec<String> = policies
                .iter()
                .filter(|policy| !prefers_given && path::join(policy, "..") == folder)
                .cloned()
                .collect();
            chosen = if beside.is_empty() { policies.to_vec() } else { beside };
        }
        let start = Span { end: source.base, ..source.span() };
        if chosen.is_empty() {
            faults.push(
                Fault::new(start, "there are no policies for this test")
                    .help("name them in targets, or with --policy".to_string()),
            );
        }
        if !faults.is_empty() {
            return Err(LoadError::Faulty(faults));
        }
        let _budget = Budget::open();
        let (selections, runtime) = (self.library.select(files, &chosen)?, Runtime::new(files, &folder));
        super::refuse_faulty(&selections).map_err(LoadError::Faulty)?;
        if selections.iter().all(|selection| selection.policies().next().is_none()) {
            return Err(Fault::new(start, "the policy files for this test hold no policy").into());
        }
        let scope = MockScope::new(&body, &selections, self.around.given, &runtime);
        let outcome = self.run_mocks(&scope, &selections);
        runtime.limit_reached().map_or(outcome, |fault| Err(fault.clone().into()))
    }

    fn targets(
        &self,
        body: &Body,
        folder: &str,
        policies: &[String],
        faults: &mut Vec<Fault>,
    ) -> Result<Vec<String>, LoadError> {
        let mut chosen = Vec::new();
        for settings in body.blocks_of("policytest") {
            AllowedNames::of_block("policytest").check(&settings.body, faults);
            for (target, span) in words(settings.body.expr("targets"), faults) {
                let find = |target: &str| match library::find_files(
                    self.around.files,
                    &path::join(folder, target),
                    POLICY_ENDING,
                ) {
                    Err(LoadError::Unread(_, Unread::Failed(_))) => Ok(Vec::new()),
                    found => found,
                };
                let mut found = find(&target)?;
                if found.is_empty() {
                    found = find(&format!("{target}{POLICY_ENDING}"))?;
                }
                if found.is_empty() {
                    found.extend(policies.iter().filter(|policy| path::file_name(policy) == target).cloned());
                }
                faults.extend(found.is_empty().then(|| Fault::new(span, "there is no policy file at this target")));
                chosen.append(&mut found);
            }
        }
        Ok(chosen)
    }

    fn run_mocks(&mut self, scope: &MockScope, selections: &[SelectedPolicies]) -> Result<(), LoadError> {
        let mut faults = Vec::new();
        let (mut entities, mut mocks) = (Vec::new(), Vec::new());
        for index in 0..scope.mocks.len() {
            mocks.extend(Mock::read(scope, index, &mut entities).map_err(|mut more| faults.append(&mut more)));
        }
        let file_inputs = scope.given(scope.body).map_err(|fault| faults.push(fault));
        let (Ok(file_inputs), true) = (file_inputs, faults.is_empty()) else { return Err(LoadError::Faulty(faults)) };
        let inventory = Inventory::mocked(entities);
        let lookup = Lookup::new(&inventory, &|_| false);
        self.findings.extend(selections.iter().flat_map(SelectedPolicies::warnings).cloned());
        self.warn_of_strays(scope.body, selections);

        let usual: Vec<InputValues> = [file_inputs].into_iter().chain(self.around.given.iter().cloned()).collect();
        let shared = Engine::new(selections, EngineContext { given: &usual, ..self.around });
        for mock in &mocks {
            mock.collect_secrets(&mut self.secrets);
            self.warn_of_strays(&mock.block.body, selections);
            let Some(expectation) = &mock.expectation else {
                self.score.skipped += usize::from(mock.is_test_case);
                self.findings
                    .extend(mock.warning.map(|warning| Finding::new(lint::POLICY, mock.block.header(), warning)));
                continue;
            };
            let given: Vec<InputValues> =
                [scope.given(&mock.block.body)?].into_iter().chain(usual.iter().cloned()).collect();
            let own = (!given[0].names().is_empty())
                .then(|| Engine::new(selections, EngineContext { given: &given, ..self.around }));
            let engine =
                own.as_ref().unwrap_or(&shared).as_ref().map_err(|faults| LoadError::Faulty(faults.clone()))?;
            let judgements = engine.judge_in(&lookup, &inventory.entities[mock.entities.clone()])?;
            let unmet = unmet(mock, expectation, judgements);
            *if unmet.is_empty() { &mut self.score.passed } else { &mut self.score.failed } += 1;
            if !unmet.is_empty() {
                engine.collect_secrets(&mut self.secrets);
            }
            self.findings.extend(unmet);
        }
        Ok(())
    }

    fn warn_of_strays(&mut self, body: &Body, selections: &[SelectedPolicies]) {
        let names = body.blocks_of("inputs").flat_map(|block| &block.body.attributes).map(|input| &input.name);
        let strays = names.filter(|name| !selections.iter().any(|selection| selection.has_input(&name.text)));
        self.findings
            .extend(strays.map(|name| {
                Finding::new(lint::POLICY, name.span, format!("no policy has an input \"{}\"", name.text))
            }));
    }
}

/// A finding for each way in which the policies did not do as a mock expects.
fn unmet(mock: &Mock, expectation: &Expectation, judgements: Vec<Judgement>) -> Vec<Finding> {
    let policy = |judgement: &Judgement| judgement.finding.rule.name().to_string();
    let with = |verdict| {
        judgements.iter().filter(|judgement| judgement.verdict == verdict).map(policy).collect::<BTreeSet<_>>()
    };
    let (failed, undecided) = (with(Verdict::Fail), with(Verdict::Undecided));
    let mut missing: Vec<String> =
        expectation.failure.missing(&failed).map(|which| format!("{which} to fail")).collect();
    missing.extend(expectation.undecided.missing(&undecided).map(|which| format!("{which} to be undecided")));

    let surprises = judgements.iter().filter_map(|judgement| {
        let what = match judgement.verdict {
            Verdict::Error => "has an error",
            Verdict::Fail if !expectation.failure.admits(&policy(judgement)) => "fails, which is not expected",
            Verdict::Undecided if !expectation.undecided.admits(&policy(judgement)) => {
                "is undecided, which is not expected"
            }
            _ => return None,
        };
        let message = format!("{} {what}: {}", policy(judgement), judgement.finding.message);
        let Finding { span, related, help, .. } = judgement.finding.clone();
        Some(Finding { related, help, ..Finding::new(test::EXPECTATION, span, message) })
    });
    let mut findings: Vec<Finding> = surprises.collect();
    if findings.is_empty() {
        findings.extend(missing.iter().map(|what| {
            Finding::new(test::EXPECTATION, mock.block.header(), format!("expected {what}, but it did not"))
        }));
    }
    findings.into_iter().map(|finding| finding.address(mock.name.as_str())).collect()
}
