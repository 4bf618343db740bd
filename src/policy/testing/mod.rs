//! `*.policytest.hcl`: mocks, and what the policies are expected to say of each.
//!
//! `targets` chooses the policies for a test file. Its mocks make one inventory, in which each mock is judged in turn,
//! and `expectation` compares the judgements with what the mock expects.

mod expectation;
mod mock_entities;
mod mocks;
mod scope;
mod targets;

use mocks::Mock;
use scope::TestFileScope;
pub use targets::AvailablePolicies;

use super::grammar::AllowedNames;
use super::lookup::Lookup;
use super::{Engine, EngineContext, InputValues, PolicyLoader, SelectedPolicies, refuse_faulty};
use crate::eval::Runtime;
use crate::files::{LoadError, path};
use crate::finding::Finding;
use crate::inventory::Inventory;
use crate::meter::Budget;
use crate::report::Score;
use crate::rules::lint;
use crate::secrets::Secrets;
use crate::source::{Fault, Span, Tier};
use crate::syntax::{self, Body};

pub const TEST_ENDING: &str = ".policytest.hcl";

/// Runs test files, and adds up their results.
pub struct TestRunner<'a> {
    loader: &'a PolicyLoader,
    context: EngineContext<'a>,
    pub score: Score,
    pub findings: Vec<Finding>,
    pub secrets: Secrets,
}

/// What the mocks of one test file share.
struct TestFile<'a> {
    scope: &'a TestFileScope<'a>,
    selections: &'a [SelectedPolicies],
    lookup: &'a Lookup<'a>,
    /// Those of the file's `inputs` block, and then those of the run.
    input_values: &'a [InputValues],
    /// The engine for the mocks that set no inputs. Its faults matter only if there is such a mock.
    engine: Result<Engine<'a>, Vec<Fault>>,
}

impl<'a> TestRunner<'a> {
    pub fn new(loader: &'a PolicyLoader, context: EngineContext<'a>) -> TestRunner<'a> {
        TestRunner { loader, context, score: Score::default(), findings: Vec::new(), secrets: Secrets::default() }
    }

    /// Runs one test file.
    pub fn run(&mut self, file: &str, available: AvailablePolicies) -> Result<(), LoadError> {
        let files = self.context.files;
        let folder = path::join(file, "..");
        let source = files.source(file, Tier::Policy).map_err(|why| LoadError::Unread(file.into(), why))?;
        let start_of_file = Span { start: source.base, end: source.base };

        let (body, mut faults) = syntax::parse_body(&source.text, source.base);
        AllowedNames::of_test_file().check(&body, &mut faults);
        let policy_files = targets::policy_files_to_test(&body, &folder, available, files, &mut faults)?;
        if policy_files.is_empty() {
            let help = "name them in targets, or with --policy".to_string();
            faults.push(Fault::new(start_of_file, "there are no policies for this test").help(help));
        }
        if !faults.is_empty() {
            return Err(LoadError::Faulty(faults));
        }

        let _budget = Budget::open();
        let selections = self.loader.select(files, &policy_files)?;
        refuse_faulty(&selections).map_err(LoadError::Faulty)?;
        if selections.iter().all(|selected| selected.policies().next().is_none()) {
            return Err(Fault::new(start_of_file, "the policy files for this test hold no policy").into());
        }

        let runtime = Runtime::new(files, &folder);
        let scope = TestFileScope::new(&body, &selections, self.context.input_values, &runtime);
        let result = self.run_mocks(&body, &scope, &selections);
        match runtime.limit_reached() {
            Some(fault) => Err(fault.clone().into()),
            None => result,
        }
    }

    fn run_mocks(
        &mut self,
        body: &Body,
        scope: &TestFileScope,
        selections: &[SelectedPolicies],
    ) -> Result<(), LoadError> {
        let mut faults = Vec::new();
        let mut entities = Vec::new();
        let mut mocks = Vec::new();
        for mock_block in &scope.mock_blocks {
            match Mock::read(mock_block, scope, &mut entities) {
                Ok(mock) => mocks.push(mock),
                Err(faults_of_mock) => faults.extend(faults_of_mock),
            }
        }
        let mut input_values = Vec::new();
        match scope.input_values_in(body) {
            Ok(values_of_file) => input_values.push(values_of_file),
            Err(fault) => faults.push(fault),
        }
        if !faults.is_empty() {
            return Err(LoadError::Faulty(faults));
        }
        input_values.extend_from_slice(self.context.input_values);

        self.findings.extend(selections.iter().flat_map(SelectedPolicies::warnings).cloned());
        self.warn_of_undeclared_inputs(body, selections);

        let inventory = Inventory::mocked(entities);
        let lookup = Lookup::new(&inventory, &|_| false);
        let engine = Engine::new(selections, EngineContext { input_values: &input_values, ..self.context });
        let file = TestFile { scope, selections, lookup: &lookup, input_values: &input_values, engine };
        for mock in &mocks {
            self.run_mock(mock, &file)?;
        }
        Ok(())
    }

    fn run_mock(&mut self, mock: &Mock, file: &TestFile) -> Result<(), LoadError> {
        mock.collect_secrets(&mut self.secrets);
        self.warn_of_undeclared_inputs(&mock.block.body, file.selections);
        if mock.is_empty && !mock.is_skipped {
            let message = "this mock has no attributes, so it is skipped";
            self.findings.push(Finding::new(lint::POLICY, mock.block.header(), message));
        }
        if !mock.is_test_case {
            return Ok(());
        }
        if mock.is_skipped || mock.is_empty {
            self.score.skipped += 1;
            return Ok(());
        }

        let values_of_mock = file.scope.input_values_in(&mock.block.body)?;
        if values_of_mock.names().is_empty() {
            let engine = file.engine.as_ref().map_err(|faults| LoadError::Faulty(faults.clone()))?;
            return self.judge_mock(mock, engine, file.lookup);
        }
        let mut input_values = vec![values_of_mock];
        input_values.extend_from_slice(file.input_values);
        let context = EngineContext { input_values: &input_values, ..self.context };
        let engine = Engine::new(file.selections, context).map_err(LoadError::Faulty)?;
        self.judge_mock(mock, &engine, file.lookup)
    }

    fn judge_mock(&mut self, mock: &Mock, engine: &Engine, lookup: &Lookup) -> Result<(), LoadError> {
        let entities = &lookup.inventory.entities[mock.entity_indexes.clone()];
        let judgements = engine.judge_entities(entities, lookup)?;
        let findings = mock.expectation.compare(&judgements, mock.block.header());
        if findings.is_empty() {
            self.score.passed += 1;
            return Ok(());
        }
        self.score.failed += 1;
        engine.collect_secrets(&mut self.secrets);
        for finding in findings {
            self.findings.push(finding.address(mock.name.as_str()));
        }
        Ok(())
    }

    fn warn_of_undeclared_inputs(&mut self, body: &Body, selections: &[SelectedPolicies]) {
        for input in scope::attributes_of_blocks(body, "inputs") {
            let name = &input.name.text;
            if !selections.iter().any(|selected| selected.has_input(name)) {
                let message = format!("no policy has an input \"{name}\"");
                self.findings.push(Finding::new(lint::POLICY, input.name.span, message));
            }
        }
    }
}
