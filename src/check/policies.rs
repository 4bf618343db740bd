//! Loading the user's policies, and running their tests.

use std::collections::BTreeSet;

use super::mandates::Reaches;
use super::policy_inputs::{Giver, Supply};
use super::subject::refuse_empty;
use super::{Checked, Failure, Workspace};
use crate::eval::Runtime;
use crate::files::{Files, Unread};
use crate::finding::Finding;
use crate::inventory::{Kind, Operations};
use crate::packs::Packs;
use crate::policy::testing::{Runner, TEST_ENDING};
use crate::policy::{self, Engine, Given, Library, POLICY_ENDING, Policy, Selection, Surroundings, Unloaded, sound};
use crate::project::{Environment, FILE_NAME, Pattern, Project, Repositories};
use crate::report::{Exception, Report, Tally};
use crate::rules::lint;
use crate::source::{Fault, Span};
use crate::suggest::suggestion;

/// The selected policies, with the values for their inputs.
pub struct Policies<'a> {
    pub packs: Packs<'a>,
    pub selections: Vec<Selection>,
    pub repositories: Repositories,
    pub reaches: Reaches,
    /// The strongest first.
    pub supplies: Vec<Supply>,
    /// What the policies take from each supply, in the environment that was entered last.
    pub given: Vec<Given>,
    /// True if that environment had no inputs of its own.
    pub has_common_inputs: bool,
    /// A warning for each value that they do not take.
    pub refused_inputs: Vec<Finding>,
    /// Those that `rules`, `exclude` and inputs make, whether or not there is a finding.
    pub exceptions: BTreeSet<Exception>,
    pub files: &'a Files,
    now: i64,
}

impl Policies<'_> {
    pub fn engine(&self) -> Result<Engine<'_>, Failure> {
        let surroundings = Surroundings { files: self.files, given: &self.given, now: self.now };
        Engine::new(&self.selections, surroundings).map_err(|mut faults| {
            // A value that was refused may be why an input has none.
            faults.extend(self.refused_inputs.iter().map(|refusal| Fault::new(refusal.span, &refusal.message)));
            self.failure(&faults)
        })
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
            Finding::new(lint::POLICY, Span::NONE, message).help(suggestion(name, names()))
        };
        project.levelled_policies().filter(is_stray).map(warning).collect()
    }

    pub fn warnings(&self) -> Vec<Finding> {
        let mut warnings: Vec<Finding> = self.selections.iter().flat_map(Selection::warnings).cloned().collect();
        for supply in &self.supplies {
            let giver = match supply.giver {
                Giver::Flag => "--input",
                Giver::Settings if !self.selections.is_empty() => FILE_NAME,
                _ => continue,
            };
            for name in supply.given.names() {
                if !self.selections.iter().any(|selection| selection.has_input(name)) {
                    let message = format!("{giver} sets \"{name}\", but no policy has such an input");
                    warnings.push(Finding::new(lint::POLICY, Span::NONE, message));
                }
            }
        }
        warnings.extend(self.refused_inputs.iter().cloned());
        warnings
    }
}

impl Workspace<'_> {
    /// The policies of a run that checks these paths.
    pub(super) async fn policies(&self, checked: &[String]) -> Result<Policies<'_>, Failure> {
        let selections = self.selections().await?;
        let folders: Vec<&str> = selections.iter().map(Selection::folder).collect();
        let repositories = self.repositories(checked, &folders).await;
        let reaches = self.reaches(&repositories).await;
        let mut supplies = self.named_supplies(&repositories).await?;
        supplies.push(Supply::of_settings(self.project.policy_inputs.clone(), reaches.settings.clone()));
        supplies.push(Supply::of_plain_variables(&self.host.context().env));
        let now = self.host.context().now;
        Ok(Policies {
            packs: Packs::new(&self.files, now),
            selections,
            repositories,
            reaches,
            supplies,
            given: Vec::new(),
            has_common_inputs: false,
            refused_inputs: Vec::new(),
            exceptions: BTreeSet::new(),
            files: &self.files,
            now,
        })
    }

    async fn selections(&self) -> Result<Vec<Selection>, Failure> {
        let (library, mut paths) = (Library::default(), self.policy_files(&self.options.policies, true).await?);
        for path in &self.project.policies {
            paths.extend(self.files_at(path, POLICY_ENDING, true).await?);
        }
        paths.sort();
        paths.dedup();
        let selections = self.load(|_| library.select(&self.files, &paths)).await?;
        if !paths.is_empty()
            && selections
                .iter()
                .all(|selection| selection.policies().next().is_none() && selection.faults().next().is_none())
        {
            return Err(Failure::new("the policy files hold no policy"));
        }
        Ok(selections)
    }

    /// Readies the policies for one environment, or for a plan with no source.
    pub(super) async fn enter(&self, policies: &mut Policies<'_>, environment: Option<&Environment>) {
        if policies.are_none() {
            return;
        }
        if let Some(environment) = environment {
            let folder = self.staged_from.as_ref().unwrap_or(&environment.folder);
            policies.reaches.comments = policies.repositories.reach_from(self.host, folder).await;
        }
        policies.take_inputs(&self.project, environment);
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
        let library = Library::default();
        let supplies = self.named_supplies(&Repositories::default()).await?;
        let given: Vec<Given> = supplies.into_iter().map(|supply| supply.given).collect();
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
            let report = Report { findings: runner.findings, checked, ..Report::default() };
            Ok(Checked { report, secrets: runner.secrets })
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
        all.sort();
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
}
