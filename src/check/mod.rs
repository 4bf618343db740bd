//! The checks, from paths to a report. Every front end comes through here.

mod change;
mod defaults;
mod drift;
mod expressions;
mod failure;
mod interface;
mod policies;
mod preview;
mod progress;
mod project;
mod rendering;
mod rules;
mod secrets;
mod selection;
mod subject;
mod unchecked;
mod views;
mod workspace;

use change::Change;
pub use failure::Failure;
pub use preview::{Preview, PreviewDocument};
pub use workspace::{Options, Workspace, chosen_workspace};

use crate::files::{Unread, path};
use crate::inventory::PlanFile;
use crate::meter::RoomForPlan;
use crate::plan::Plan;
pub use crate::project::Environment;
use crate::report::Report;
use crate::secrets::Secrets;
use crate::source;
use policies::Policies;
use subject::Subject;

/// What the checks have found, and the secrets to keep out of it.
#[derive(Default)]
pub struct Checked {
    pub report: Report,
    pub secrets: Secrets,
}

impl Checked {
    fn absorb(&mut self, other: Checked) {
        self.report.absorb(other.report);
        self.secrets.absorb(other.secrets);
    }
}

impl Workspace<'_> {
    pub async fn check(&self, paths: &[String]) -> Result<Checked, Failure> {
        let mut policies = self.policies().await?;
        let mut all = Checked::default();
        let subjects = self.subjects(paths).await?;
        if let [Subject::Source(Environment { interface: Some(name), arguments, .. })] = &subjects[..]
            && arguments.is_empty()
        {
            let failure = Failure::new(format!("there are no values to check against the built-in module {name}"));
            return Err(failure.help("name a variables file as the path"));
        }
        for (index, subject) in subjects.iter().enumerate() {
            let work = async {
                match subject {
                    Subject::Source(environment) => self.check_source(environment, &mut policies).await,
                    Subject::Plan(path) => self.check_plan_file(path.as_deref(), &mut policies).await,
                }
            };
            all.absorb(self.showing(progress::of_many(index, subjects.len()), work).await?);
        }
        self.note_unchecked(paths, &subjects, &policies, &mut all.report).await?;
        let is_whole = self.covers_project(paths, all.report.checked.environments);
        self.note_unread_settings(paths, &mut all.report.checked).await;
        self.conclude(all, is_whole, &policies).await
    }

    /// As `check`, for environments that are known already.
    pub async fn check_environments(&self, environments: &[Environment]) -> Result<Checked, Failure> {
        let (mut policies, mut all) = (self.policies().await?, Checked::default());
        for environment in environments {
            all.absorb(self.check_source(environment, &mut policies).await?);
        }
        self.conclude(all, false, &policies).await
    }

    async fn check_plan_file(&self, path: Option<&str>, policies: &mut Policies<'_>) -> Result<Checked, Failure> {
        let (name, bytes) = match path {
            Some(path) => (self.files.display(path), self.files.read_named(self.host, path).await),
            None => ("standard input".into(), self.host.read_stdin().await.map_err(Unread::Failed)),
        };
        let bytes = bytes.map_err(|why| Failure::unreadable(&name, why))?;
        let _room = RoomForPlan::new(&bytes);
        let mut folder = if self.named_interface().await.is_some() { None } else { self.named_module() };
        if let (None, Some(beside)) = (&self.options.module, path.and_then(path::parent)) {
            folder = self.is_module(&beside).await.then_some(beside);
        }
        let environment = self.environment_of_plan(folder).await?;
        self.showing(progress::of_plan(bytes.len()), self.check_plan(name, &bytes, environment.as_ref(), policies))
            .await
    }

    /// Checks one environment, or the named plan that was made from it.
    pub async fn check_environment(
        &self,
        environment: &Environment,
        plan: Option<(&str, &[u8])>,
    ) -> Result<Checked, Failure> {
        let _room = plan.map(|(_, json)| RoomForPlan::new(json));
        let mut policies = self.policies().await?;
        let checked = match plan {
            Some((name, json)) => self.check_plan(name.into(), json, Some(environment), &mut policies).await?,
            None => self.check_source(environment, &mut policies).await?,
        };
        self.conclude(checked, false, &policies).await
    }

    async fn check_source(&self, environment: &Environment, policies: &mut Policies<'_>) -> Result<Checked, Failure> {
        policies.enter(&self.project, Some(environment));
        self.evaluate(environment, None, |source| {
            self.reviewed(Change { source: Some(source), plan: None }, Some(environment), policies)
        })
        .await
    }

    /// Checks a plan, together with its source if that is at hand.
    async fn check_plan(
        &self,
        name: String,
        bytes: &[u8],
        source: Option<&Environment>,
        policies: &mut Policies<'_>,
    ) -> Result<Checked, Failure> {
        policies.enter(&self.project, source);
        let text = source::decode(bytes);
        let plan = Plan::read(&text).map_err(|error| Failure::of_plan(&name, error))?;
        let mut plan = PlanFile::new(name.clone(), &plan).map_err(|error| Failure::of_plan(&name, error))?;
        plan.conformed = self.conform(&plan).await;
        let plan = &plan;
        let Some(environment) = source else {
            let alone = Change { source: None, plan: Some(plan) };
            let mut checked = self.settle(&self.files.cwd, |_| self.reviewed(alone, None, policies).map(Some)).await?;
            checked.report.findings.extend(self.ignored_values(&name));
            return Ok(checked);
        };
        self.evaluate(environment, Some(plan), |source| {
            let both = Change { source: Some(source), plan: Some(plan) };
            let mut checked = self.reviewed(both, Some(environment), policies)?;
            checked.report.findings.extend(self.overruled_values(source.setup.inputs, &name));
            Ok(checked)
        })
        .await
    }
}
