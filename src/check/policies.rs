//! Loading the user's policies, and running their tests.

use std::collections::BTreeMap;

use super::subject::refuse_empty;
use super::{Checked, Failure, Workspace};
use crate::eval::{Constants, Evaluator, Runtime};
use crate::files::{Files, Unread};
use crate::finding::Finding;
use crate::inventory::{Kind, Operations};
use crate::module::config::parse_variables_file;
use crate::order::{Gather, Sort};
use crate::packs::Packs;
use crate::policy::testing::{Runner, TEST_ENDING};
use crate::policy::{self, Engine, Given, Library, POLICY_ENDING, Policy, Selection, Surroundings, Unloaded, sound};
use crate::project::{Environment, FILE_NAME, Pattern, Project};
use crate::report::{Report, Tally};
use crate::source::{Fault, Span, Str};
use crate::suggest::suggestion;
use crate::value::Value;

/// The selected policies, with the values for their inputs.
pub struct Policies<'a> {
    pub packs: Packs<'a>,
    selections: Vec<Selection>,
    /// The strongest first. Those of `tfgate.hcl` are last but one.
    given: Vec<Given>,
    /// The names in `--input`.
    named_inputs: Vec<&'a Str>,
    files: &'a Files,
    now: i64,
}

impl Policies<'_> {
    pub fn engine(&self) -> Result<Engine<'_>, Failure> {
        Engine::new(&self.selections, Surroundings { files: self.files, given: &self.given, now: self.now })
            .map_err(|faults| self.failure(&faults))
    }

    /// Takes the inputs that `tfgate.hcl` gives for an environment.
    pub fn enter(&mut self, project: &Project, environment: Option<&Environment>) {
        let own = environment.into_iter().flat_map(|environment| environment.policy_inputs.clone());
        if let [.., declared, _] = &mut self.given[..] {
            *declared = Given::Values(project.policy_inputs.clone().into_iter().chain(own).into_map());
        }
    }

    fn declared_inputs(&self) -> impl Iterator<Item = (&Str, &Value)> {
        let declared = if let [.., Given::Values(declared), _] = &self.given[..] { Some(declared) } else { None };
        declared.into_iter().flatten()
    }

    /// Whether checking the source tries all the rules that a pattern matches. Some policies are only for plans.
    pub fn tries_on_source(&self, rule: &Pattern) -> bool {
        let mut matching = self
            .selections
            .iter()
            .flat_map(Selection::policies)
            .filter(|policy| rule.matches(&format!("policy/{}", policy.name)));
        let lacks_policies = self.selections.is_empty() && rule.may_reach_into("policy/");
        !lacks_policies
            && matching.all(|policy| policy.kind != Kind::Plan && policy.operations.contains(Operations::CREATE))
    }

    /// The policies themselves, whether or not their inputs have values.
    pub fn declared(&self) -> Result<impl Iterator<Item = &Policy>, Failure> {
        sound(&self.selections).map_err(|faults| self.failure(&faults))?;
        Ok(self.selections.iter().flat_map(Selection::policies))
    }

    pub fn are_none(&self) -> bool {
        self.selections.is_empty()
    }

    pub fn failure(&self, faults: &[Fault]) -> Failure {
        Failure::at(faults, &self.files.sources)
    }

    /// A run with no policies at all may just have been given none.
    pub fn stray_levels(&self, project: &Project) -> Vec<Finding> {
        let names = || self.selections.iter().flat_map(Selection::policies).map(|policy| &*policy.name);
        let is_stray = |name: &&str| !self.selections.is_empty() && !names().any(|known| known == *name);
        let warning = |name| {
            let message = format!("{FILE_NAME} gives policy/{name} a level, but there is no such policy");
            Finding::warning(policy::LINT, Span::NONE, message).help(suggestion(name, names()))
        };
        project.levelled_policies().filter(is_stray).map(warning).collect()
    }

    pub fn warnings(&self) -> impl Iterator<Item = Finding> {
        let named = self.named_inputs.iter().map(|name| (*name, "--input"));
        let declared =
            self.declared_inputs().filter(|_| !self.selections.is_empty()).map(|(name, _)| (name, FILE_NAME));
        let strays = named
            .chain(declared)
            .filter(|(name, _)| !self.selections.iter().any(|selection| selection.has_input(name)));
        let strays = strays.map(|(name, giver)| {
            Finding::warning(
                policy::LINT,
                Span::NONE,
                format!("{giver} sets \"{name}\", but no policy has such an input"),
            )
        });
        self.selections.iter().flat_map(Selection::warnings).cloned().chain(strays)
    }
}

impl Workspace<'_> {
    pub(super) async fn policies(&self) -> Result<Policies<'_>, Failure> {
        let (library, mut paths) = (Library::default(), self.policy_files(&self.options.policies, true).await?);
        for path in &self.project.policies {
            paths.extend(self.files_at(path, POLICY_ENDING, true).await?);
        }
        paths.order();
        paths.dedup();
        let selections = self.load(|_| library.select(&self.files, &paths)).await?;
        if !paths.is_empty()
            && selections
                .iter()
                .all(|selection| selection.policies().next().is_none() && selection.faults().next().is_none())
        {
            return Err(Failure::new("the policy files hold no policy"));
        }
        let mut given = self.given_inputs().await?;
        given.extend([
            Given::Values(self.project.policy_inputs.clone()),
            Given::environment(&self.host.context().env, ""),
        ]);
        let named_inputs = self.options.inputs.iter().map(|(name, _)| name).collect();
        let packs = Packs::new(&self.files, self.host.context().now);
        Ok(Policies { packs, selections, given, named_inputs, files: &self.files, now: self.host.context().now })
    }

    /// What is wrong with policy files themselves, whatever they are applied to.
    pub async fn lint_policies(&self, paths: &[String]) -> Result<Checked, Failure> {
        let (library, paths) = (Library::default(), self.policy_files(paths, true).await?);
        let selections = self.load(|_| library.select(&self.files, &paths)).await?;
        sound(&selections).map_err(|faults| Failure::at(&faults, &self.files.sources))?;
        let findings = selections.iter().flat_map(Selection::warnings).cloned().collect();
        Ok(Checked { report: Report { findings, ..Report::default() }, ..Checked::default() })
    }

    pub async fn test(&self, paths: &[String]) -> Result<Checked, Failure> {
        let tests = self.find_files(paths, TEST_ENDING, true).await?;
        let has_named_policies = !self.options.policies.is_empty();
        let policies = match has_named_policies {
            true => self.policy_files(&self.options.policies, true).await?,
            false => {
                let folder = |path: &String| if path.ends_with(".hcl") { format!("{path}/..") } else { path.clone() };
                self.policy_files(&paths.iter().map(folder).collect::<Vec<_>>(), false).await?
            }
        };
        let (library, given) = (Library::default(), self.given_inputs().await?);
        let around = Surroundings { files: &self.files, given: &given, now: self.host.context().now };
        // Reading everything first spares running the tests again for each file that they ask for.
        self.files
            .settle(self.host, || tests.iter().chain(&policies).for_each(|path| drop(self.files.node(path))))
            .await;
        self.load(|_| {
            let mut runner = Runner::new(&library, around);
            let outcomes: Vec<_> = tests.iter().map(|test| runner.run(test, &policies, has_named_policies)).collect();
            outcomes.into_iter().collect::<Result<(), _>>()?;
            // A policy in a folder that is tested must load, even if no test runs it.
            if !has_named_policies && !paths.iter().any(|path| path.ends_with(".hcl")) {
                sound(&library.select(&self.files, &policies)?).map_err(Unloaded::Faulty)?;
            }
            if runner.score.passed + runner.score.failed == 0 {
                return Err(Fault::new(Span::NONE, "the test files hold no mock to run").into());
            }
            let checked = Tally { tests: Some(runner.score), ..Tally::default() };
            Ok(Checked { report: Report { findings: runner.findings, checked }, secrets: runner.secrets })
        })
        .await
    }

    async fn policy_files(&self, paths: &[String], must_have_some: bool) -> Result<Vec<String>, Failure> {
        self.find_files(paths, POLICY_ENDING, must_have_some).await
    }

    /// The files at or below paths that the user has named, whose folders may be read.
    async fn find_files(&self, paths: &[String], ending: &str, must_have_some: bool) -> Result<Vec<String>, Failure> {
        let mut all = Vec::new();
        refuse_empty(paths)?;
        for written in paths {
            let path = self.locate(written);
            self.files.boundary.allow(self.host, &path).await;
            let found = self.files_at(&path, ending, must_have_some).await?;
            if found == [path] {
                self.files.boundary.allow(self.host, &self.locate(&format!("{written}/.."))).await;
            }
            all.extend(found);
        }
        all.order();
        all.dedup();
        Ok(all)
    }

    async fn files_at(&self, path: &str, ending: &str, must_have_some: bool) -> Result<Vec<String>, Failure> {
        match self.load(|_| policy::find_files(&self.files, path, ending)).await? {
            none if none.is_empty() && must_have_some => {
                Err(Failure::new(format!("there are no *{ending} files in {}", self.files.display(path)))
                    .help(format!("a file is found only if its name ends so, as in tags{ending}")))
            }
            found => Ok(found),
        }
    }

    pub(super) async fn load<T>(&self, mut work: impl FnMut(&Runtime) -> Result<T, Unloaded>) -> Result<T, Failure> {
        let attempt = |runtime: &Runtime| match work(runtime) {
            Ok(loaded) => Ok(Some(loaded)),
            Err(Unloaded::Unread(_, Unread::Pending)) => Ok(None),
            Err(Unloaded::Unread(path, why)) => Err(Failure::unreadable(&self.files.display(&path), why)),
            Err(Unloaded::Faulty(faults)) => Err(Failure::at(&faults, &self.files.sources)),
        };
        self.settle(&self.files.cwd, attempt).await
    }

    /// From `--input`, the environment and `--input-file`, the strongest first.
    async fn given_inputs(&self) -> Result<Vec<Given>, Failure> {
        let mut values = BTreeMap::new();
        for path in self.options.input_files.iter().map(|written| self.locate(written)) {
            self.files.boundary.allow(self.host, &path).await;
            let read = |runtime: &Runtime| {
                let (body, findings) =
                    parse_variables_file(runtime, &path).map_err(|why| Unloaded::Unread(path.clone(), why))?;
                if let Some(finding) = findings.into_iter().next() {
                    return Err(Fault::new(finding.span, finding.message).help(finding.help).into());
                }
                let value = |expr| Evaluator::new(&Constants, runtime).first_result(expr);
                body.attributes
                    .iter()
                    .map(|input| Ok((input.name.text.clone(), value(&input.value)?)))
                    .collect::<Result<Vec<_>, _>>()
            };
            values.extend(self.load(read).await?);
        }
        let flags = Given::Text(self.options.inputs.iter().cloned().into_map());
        Ok(vec![flags, Given::environment(&self.host.context().env, "TFPOLICY_INPUT_"), Given::Values(values)])
    }
}
