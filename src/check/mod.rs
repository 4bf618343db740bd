//! The checks, from paths to a report. Every front end comes through here.

mod change;
mod defaults;
mod drift;
mod expressions;
mod failure;
mod inherited_values;
mod interface;
mod left_out;
mod mandates;
mod plan_file;
mod policies;
mod policy_inputs;
mod preview;
mod progress;
mod project;
mod rendering;
mod rules;
mod secrets;
mod selection;
mod settings_file;
mod subject;
mod unchecked;
mod views;
mod workspace;

use change::Change;
pub use failure::Failure;
pub use preview::{Preview, PreviewDocument};
pub use workspace::{Options, Workspace, chosen_workspace};

use crate::inventory::PlanFile;
use crate::meter::RoomForPlan;
pub use crate::project::Environment;
use crate::report::Report;
use crate::secrets::Secrets;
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
        let mut policies = self.policies(paths).await?;
        let mut all = Checked::default();
        let subjects = self.subjects(paths).await?;
        if let [Subject::Source(Environment { interface: Some(name), arguments, .. })] = &subjects[..]
            && arguments.is_empty()
        {
            let failure = Failure::new(format!("there are no values to check against the built-in module {name}"));
            return Err(failure.help("name a variables file as the path"));
        }
        self.refuse_inner_projects(&subjects).await?;
        for (index, subject) in subjects.iter().enumerate() {
            let work = async {
                match subject {
                    Subject::Source(environment) => self.check_source(environment, &mut policies).await,
                    Subject::Plan(path) => self.check_plan_file(path.as_deref(), &mut policies).await,
                }
            };
            all.absorb(self.showing(progress::of_many(index, subjects.len()), work).await?);
        }
        self.judge_left_out(paths, &subjects, &mut policies, &mut all).await?;
        self.note_unchecked(paths, &subjects, &policies, &mut all.report).await?;
        let is_whole = self.covers_project(paths, all.report.checked.environments);
        self.note_outer_settings(&mut all.report.checked).await;
        self.conclude(all, is_whole, &policies).await
    }

    /// As `check`, for environments that are known already.
    pub async fn check_environments(&self, environments: &[Environment]) -> Result<Checked, Failure> {
        let (mut policies, mut all) = (self.policies(&[]).await?, Checked::default());
        for environment in environments {
            all.absorb(self.check_source(environment, &mut policies).await?);
        }
        self.conclude(all, false, &policies).await
    }

    /// Checks one environment, or the named plan that was made from it.
    pub async fn check_environment(
        &self,
        environment: &Environment,
        plan: Option<(&str, &[u8])>,
    ) -> Result<Checked, Failure> {
        let _room = plan.map(|(_, json)| RoomForPlan::new(json));
        let mut policies = self.policies(&[]).await?;
        let checked = match plan {
            Some((name, json)) => self.check_plan(name, json, Some(environment), &mut policies).await?,
            None => self.check_source(environment, &mut policies).await?,
        };
        self.conclude(checked, false, &policies).await
    }

    async fn check_source(&self, environment: &Environment, policies: &mut Policies<'_>) -> Result<Checked, Failure> {
        self.enter(policies, Some(environment)).await;
        let mut checked = self.judge(environment, None, policies).await?;
        self.judge_without_hints(environment, None, policies, &mut checked).await?;
        checked.report.checked.add_gap(
            usize::from(self.misses_inherited_values(environment)),
            "environment checked without the values in TF_CLI_ARGS",
            "environments checked without the values in TF_CLI_ARGS",
        );
        Ok(checked)
    }

    /// Evaluates an environment, and checks it together with the plan that was made from it, if there is one.
    async fn judge(
        &self,
        environment: &Environment,
        plan: Option<&PlanFile<'_>>,
        policies: &Policies<'_>,
    ) -> Result<Checked, Failure> {
        self.evaluate(environment, plan, |source| {
            let mut checked = self.reviewed(Change { source: Some(source), plan }, Some(environment), policies)?;
            if let Some(plan) = plan {
                checked.report.findings.extend(self.overruled_values(source.inputs(), &plan.name));
            }
            Ok(checked)
        })
        .await
    }
}
