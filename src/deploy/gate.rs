//! The checks: of the settings, of the staged source, and of each plan.

use std::collections::BTreeMap;

use async_trait::async_trait;

use super::changes::Changes;
use super::folder::INPUTS;
use super::program::opentofu_signs;
use super::settings::Settings;
use super::{End, Goal, Happening, Outcome, Session, Step};
use crate::check::{Checked, check_as_terraform};
use crate::driver::{self, Options, Workspace};
use crate::failure::Failure;
use crate::files::path;
use crate::host::{Context, Entry, Host, HostError, Metadata, Stream};
use crate::module::inputs::Argument;
use crate::plan::{Plan, without_wrapper};
use crate::project::Environment;
use crate::report::{Format, Redacted, Setting, nested};
use crate::source;

/// The built-in interface that describes the settings.
const INTERFACE: &str = "deploy";
const FOR_MODULE: [&str; 2] = ["inputs", "environment_variables"];
const PLAN_NAME: &str = "the plan";

/// A host as it looks with another environment.
pub struct WithEnvironment<'h> {
    host: &'h dyn Host,
    context: Context,
}

impl<'h> WithEnvironment<'h> {
    pub fn new(host: &'h dyn Host, env: BTreeMap<String, String>) -> Self {
        WithEnvironment { host, context: Context { env, ..host.context().clone() } }
    }
}

#[async_trait(?Send)]
impl Host for WithEnvironment<'_> {
    fn context(&self) -> &Context {
        &self.context
    }

    async fn read_file(&self, path: &str) -> Result<Vec<u8>, HostError> {
        self.host.read_file(path).await
    }

    async fn read_stdin(&self) -> Result<Vec<u8>, HostError> {
        self.host.read_stdin().await
    }

    async fn list_dir(&self, path: &str) -> Result<Vec<Entry>, HostError> {
        self.host.list_dir(path).await
    }

    async fn inspect(&self, path: &str) -> Result<Metadata, HostError> {
        self.host.inspect(path).await
    }

    async fn read_link(&self, path: &str) -> Result<String, HostError> {
        self.host.read_link(path).await
    }

    async fn write(&self, stream: Stream, bytes: &[u8]) {
        self.host.write(stream, bytes).await;
    }
}

/// What the staged module says about how to run Terraform on it.
pub struct Needs {
    pub has_backend: bool,
    pub has_remote_backend: bool,
    pub opentofu_signs: Vec<String>,
    /// The verdict on it may differ from one version of the program to the next.
    pub depends_on_release: bool,
}

/// The staged module, seen with the environment that Terraform gets.
pub struct Gate<'h> {
    host: WithEnvironment<'h>,
    options: Options,
    settings: &'h Settings,
}

impl<'h> Gate<'h> {
    pub fn new(host: &'h dyn Host, env: BTreeMap<String, String>, checks: &Options, settings: &'h Settings) -> Self {
        let options = Options { module: Some(settings.deploy_path.clone()), variables: Vec::new(), ..checks.clone() };
        Gate { host: WithEnvironment::new(host, env), options, settings }
    }

    /// Each check reads the files afresh, since `init` brings modules.
    pub async fn open(&self) -> Result<(Workspace<'_>, Environment), Failure> {
        let Settings { file, deploy_path, .. } = self.settings;
        let mut workspace = Workspace::open(&self.host, self.options.clone()).await?;
        driver::refuse_other_project(&workspace, &path::join(file, "..")).await?;
        workspace.staged_from = Some(path::join(file, ".."));
        workspace.project.drop_exclusions_and_baseline();
        let inputs = Argument::File(path::join(deploy_path, INPUTS));
        let environment = driver::environment_in(&workspace, deploy_path.clone(), Some(inputs)).await;
        Ok((workspace, environment))
    }

    pub async fn needs(&self) -> Result<Needs, Failure> {
        let (workspace, environment) = self.open().await?;
        driver::evaluate(&workspace, &environment, None, |source| {
            Ok(Needs {
                has_backend: source.config().root().has_backend,
                has_remote_backend: source.config().root().has_remote_backend,
                opentofu_signs: opentofu_signs(source, &self.host),
                depends_on_release: source.depends_on_release(),
            })
        })
        .await
    }
}

impl Session<'_> {
    pub(super) async fn check_settings(&self) -> Result<Settings, End> {
        let file = &self.request.file;
        // A TF_VAR_timeout, say, is meant for the module.
        let host = WithEnvironment::new(self.host, BTreeMap::new());
        let (variables, allowed) = (vec![Argument::File(file.clone())], self.request.checks.allowed.clone());
        let options = Options { variables, allowed, ..Options::default() };
        let workspace = Workspace::without_settings(&host, options).await;
        let mut environment = driver::environment_in(&workspace, workspace.locate("."), None).await;
        environment.interface = Some(INTERFACE.into());
        let mut checked = driver::check_environment(&workspace, &environment, None).await?;
        let read = driver::evaluate(&workspace, &environment, None, |source| {
            // Only the module, which is not staged yet, could tell which of its values are secret.
            let names = source.inputs().names_in_files().map(|name| &name.text);
            let (own, strays): (Vec<_>, Vec<_>) =
                names.partition(|name| source.config().root().variable(name).is_some());
            if own.is_empty() && !strays.is_empty() {
                return Err(Failure::new(format!("{file} holds no deploy settings")).help(
                    "name a file that sets template_path, deploy_path and deploy_trigger; a module's own values go in its inputs",
                ));
            }
            strays
                .into_iter()
                .map(|name| name.as_str())
                .chain(FOR_MODULE)
                .for_each(|name| checked.secrets.hide_variable(name));
            Ok(Settings::read(&workspace.locate(file), source))
        });
        let settings = read.await?;
        settings.iter().for_each(|settings| self.secrets.borrow_mut().absorb(settings.secrets.clone()));
        if !checked.report.findings.is_empty() {
            self.enforce(Step::CheckSettings, &workspace, checked, "the deploy settings are faulty").await?;
        }
        Ok(settings?)
    }

    pub(super) async fn check_inputs(&self, gate: &Gate<'_>) -> Result<(), End> {
        let (workspace, environment) = gate.open().await?;
        // The source tells what would be made. A policy against that must not keep it from being destroyed.
        let checked = match self.request.goal {
            Goal::Deploy => driver::check_environment(&workspace, &environment, None).await?,
            Goal::Destroy => driver::evaluate(&workspace, &environment, None, |it| Ok(check_as_terraform(it))).await?,
        };
        self.enforce(Step::CheckInputs, &workspace, checked, "the inputs are blocked; Terraform was not run").await
    }

    /// Learns a plan's secrets, and returns what it does.
    pub(super) fn read_plan(&self, json: &[u8]) -> Result<Changes, Failure> {
        let text = source::decode(json);
        let changes = Plan::read(&text).and_then(|plan| {
            plan.collect_secrets(&mut self.secrets.borrow_mut())?;
            Changes::of(&plan)
        });
        changes.map_err(|error| Failure::of_plan(PLAN_NAME, error))
    }

    /// Learns the secrets of a state that `show -json` has printed, and returns whether it has any object.
    pub(super) fn read_state(&self, json: &[u8]) -> Result<bool, Failure> {
        // That is the very form of a plan's prior state.
        let empty_plan = r#""format_version":"1.2","planned_values":{},"configuration":{}"#;
        let plan = format!(r#"{{{empty_plan},"prior_state":{}}}"#, without_wrapper(&source::decode(json)));
        Ok(self.read_plan(plan.as_bytes())?.has_prior_objects)
    }

    pub(super) async fn check_plan(&self, gate: &Gate<'_>, json: &[u8], changes: &Changes) -> Result<(), End> {
        let (workspace, environment) = gate.open().await?;
        let Checked { report, secrets } =
            driver::check_environment(&workspace, &environment, Some((PLAN_NAME, json))).await?;
        self.secrets.borrow_mut().absorb(secrets);
        let cleaned = changes.cleaned(&self.secrets.borrow());
        self.tell(Happening::Changes { changes: cleaned }).await;
        let checked = Checked { report, ..Checked::default() };
        self.enforce(Step::CheckPlan, &workspace, checked, "the plan is blocked, and was not applied").await
    }

    /// Shows a report, and ends the run if it blocks.
    async fn enforce(
        &self,
        step: Step,
        workspace: &Workspace<'_>,
        Checked { report, secrets }: Checked,
        refusal: &str,
    ) -> Result<(), End> {
        self.secrets.borrow_mut().absorb(secrets);
        let redacted = Redacted::new(&report, &workspace.files.sources, &self.secrets.borrow());
        self.secrets.borrow_mut().forget_places();
        let setting = Setting { colour: self.request.colour, ..Setting::default() };
        let [json, text] = [Format::Json, Format::Text].map(|format| redacted.render(format, &setting));
        self.tell(Happening::Report { step, report: nested(json), text }).await;
        if redacted.blocks { Err(End::new(Outcome::Blocked, refusal)) } else { Ok(()) }
    }
}
