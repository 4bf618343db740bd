//! The checks, from paths to a report. Every front end comes through here.

mod change;
mod drift;
mod failure;
mod interface;
mod policies;
mod preview;
mod rendering;
mod views;
mod workspace;

use change::Change;
pub use failure::Failure;
pub use preview::Preview;
pub use workspace::{Environment, Options, Workspace};

use crate::files::path;
use crate::host::{Host, Kind};
use crate::inventory::PlanFile;
use crate::limits;
use crate::module::config::is_source_file;
use crate::module::inputs::Argument;
use crate::plan::{self, Plan};
use crate::report::Report;
use crate::secrets::Secrets;
use policies::Policies;

/// What the checks have found, and the secrets to keep out of it.
#[derive(Default)]
pub struct Checked {
    pub report: Report,
    pub secrets: Secrets,
}

/// What a path on the command line turns out to be.
pub enum Subject {
    Source(Environment),
    /// The path of a plan, or `None` for standard input.
    Plan(Option<String>),
}

impl<H: Host> Workspace<'_, H> {
    pub async fn check(&self, paths: &[String]) -> Result<Checked, Failure> {
        let policies = self.policies().await?;
        let mut all = Checked::default();
        for written in paths {
            let Checked { report, secrets } = match self.subject(written).await? {
                Subject::Source(environment) => {
                    self.evaluate(&environment, None, |source| {
                        Change { source: Some(source), plan: None }.check(&policies)
                    })
                    .await?
                }
                Subject::Plan(path) => self.check_plan_file(path.as_deref(), &policies).await?,
            };
            all.report.absorb(report);
            all.secrets.absorb(secrets);
        }
        Ok(all)
    }

    pub async fn subject(&self, written: &str) -> Result<Subject, Failure> {
        if written == "-" {
            return Ok(Subject::Plan(None));
        }
        let interface = self.named_interface().await;
        if let Some(interface) = interface.filter(|interface| written == "." || written == interface.name) {
            return Ok(Subject::Source(self.environment(self.locate(&interface.name), None).await));
        }
        let path = self.locate(written);
        let found = self.host.inspect(&path).await.map_err(|why| Failure::unreadable(written, why))?;
        let own_folder = path::join(&path, "..");
        let (folder, file) = match found.kind {
            Kind::Directory => (path, None),
            _ if is_source_file(&path) => (own_folder, None),
            _ if path.ends_with(".tfvars") || path.ends_with(".tfvars.json") => {
                self.files.allow(self.host, &path).await;
                (self.named_module().unwrap_or(own_folder), Some(Argument::File(path)))
            }
            _ if found.size > limits::PLAN_BYTES => {
                return Err(Failure::unreadable(
                    written,
                    format!("it is past the limit of {} MiB for a plan", limits::PLAN_BYTES >> 20),
                ));
            }
            _ => return Ok(Subject::Plan(Some(path))),
        };
        Ok(Subject::Source(self.environment(folder, file).await))
    }

    fn named_module(&self) -> Option<String> {
        self.options.module.as_ref().map(|module| self.locate(module))
    }

    async fn check_plan_file(&self, path: Option<&str>, policies: &Policies<'_>) -> Result<Checked, Failure> {
        let (name, bytes) = match path {
            Some(path) => (self.files.display(path), self.host.read_file(path).await),
            None => ("standard input".into(), self.host.read_stdin().await),
        };
        let bytes = bytes.map_err(|why| Failure::unreadable(&name, why))?;
        let mut folder = if self.named_interface().await.is_some() { None } else { self.named_module() };
        if let (None, Some(beside)) = (&self.options.module, path.and_then(path::parent)) {
            let entries = self.host.list_dir(&beside).await.unwrap_or_default();
            folder = entries.iter().any(|entry| is_source_file(&entry.name)).then_some(beside);
        }
        let environment = match folder {
            Some(folder) => Some(self.environment(folder, None).await),
            None => None,
        };
        self.check_plan(name, &bytes, environment.as_ref(), policies).await
    }

    /// Checks a plan, together with its source if that is at hand.
    async fn check_plan(
        &self,
        name: String,
        bytes: &[u8],
        source: Option<&Environment>,
        policies: &Policies<'_>,
    ) -> Result<Checked, Failure> {
        let text = plan::decode_text(bytes);
        let plan = Plan::read(&text).map_err(|error| Failure::of_plan(&name, error))?;
        let mut plan = PlanFile::new(name.clone(), &plan).map_err(|error| Failure::of_plan(&name, error))?;
        plan.conformed = self.conform(&plan).await;
        let plan = &plan;
        match source {
            Some(environment) => {
                self.evaluate(environment, Some(plan), |source| {
                    Change { source: Some(source), plan: Some(plan) }.check(policies)
                })
                .await
            }
            None => {
                self.settle(&self.files.cwd, |_| Change { source: None, plan: Some(plan) }.check(policies).map(Some))
                    .await
            }
        }
    }
}
