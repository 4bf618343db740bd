//! Reading a plan, and finding the source to check it with.

use super::change::Change;
use super::policies::Policies;
use super::{Checked, Environment, Failure, Workspace, progress};
use crate::files::{Unread, is_stream, path};
use crate::inventory::PlanFile;
use crate::meter::RoomForPlan;
use crate::plan::Plan;
use crate::rules::lint;
use crate::source;

impl Workspace<'_> {
    /// With no path, the plan is on standard input.
    pub(super) async fn check_plan_file(
        &self,
        path: Option<&str>,
        policies: &mut Policies<'_>,
    ) -> Result<Checked, Failure> {
        let (name, bytes) = match path {
            Some(path) => (self.files.display(path), self.files.read_named(self.host, path).await),
            None => ("standard input".into(), self.host.read_stdin().await.map_err(Unread::Failed)),
        };
        let bytes = bytes.map_err(|why| Failure::unreadable(&name, why))?;
        let _room = RoomForPlan::new(&bytes);
        let file = path.filter(|path| !is_stream(path));
        let environment = self.environment_of_plan(self.module_of_plan(file).await).await?;
        let is_guess = file.is_none() && self.options.module.is_none() && self.options.environments.is_empty();
        let work = async {
            let checked = self.check_plan(&name, &bytes, environment.as_ref(), policies).await?;
            let is_stale = checked.report.findings.iter().any(|finding| finding.rule == lint::STALE_SOURCE);
            if !(is_guess && is_stale) {
                return Ok(checked);
            }
            // The working folder may be any module, and its faults are then not this plan's.
            let mut alone = self.check_plan(&name, &bytes, None, policies).await?;
            alone.secrets.absorb(checked.secrets);
            let (one, many) = ("plan that the working folder does not match", "plans that it does not match");
            alone.report.checked.add_gap(1, one, many);
            Ok(alone)
        };
        self.showing(progress::of_plan(bytes.len()), work).await
    }

    /// The one that `--module` names; or else the plan's own folder, or for a piped plan the working folder.
    async fn module_of_plan(&self, file: Option<&str>) -> Option<String> {
        if self.options.module.is_some() {
            return if self.named_interface().await.is_some() { None } else { self.named_module() };
        }
        let folder = match file {
            Some(file) => path::parent(file)?,
            None => self.files.cwd.clone(),
        };
        self.is_module(&folder).await.then_some(folder)
    }

    /// Checks a plan, together with its source if that is at hand.
    pub(super) async fn check_plan(
        &self,
        name: &str,
        bytes: &[u8],
        source: Option<&Environment>,
        policies: &mut Policies<'_>,
    ) -> Result<Checked, Failure> {
        self.enter(policies, source).await;
        let text = source::decode(bytes);
        let plan = Plan::read(&text).map_err(|error| Failure::of_plan(name, error))?;
        let mut plan = PlanFile::new(name.into(), &plan).map_err(|error| Failure::of_plan(name, error))?;
        plan.conformed = self.conform(&plan).await;
        let plan = &plan;
        let Some(environment) = source else {
            let alone = Change { source: None, plan: Some(plan) };
            let mut checked = self.settle(&self.files.cwd, |_| self.reviewed(alone, None, policies).map(Some)).await?;
            checked.report.findings.extend(self.ignored_values(name));
            return Ok(checked);
        };
        let mut checked = self.judge(environment, Some(plan), policies).await?;
        self.judge_without_hints(environment, Some(plan), policies, &mut checked).await?;
        Ok(checked)
    }
}
