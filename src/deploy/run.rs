//! The steps of a run, in order.

use std::collections::BTreeMap;

use super::changes::{Approval, Changes};
use super::folder::{ERRORED_STATE, Folder, INPUTS, LOCK, MODULE_STATE, OUTPUTS, PLAN, PRIVATE, RECORD, STATE};
use super::gate::{Gate, Needs};
use super::record::{Deployed, Digests, Record, differences, digest};
use super::settings::Settings;
use super::staging::Bundle;
use super::terraform::Terraform;
use super::{End, Goal, Happening, Outcome, Session, Step};
use crate::check::{Failure, Workspace, chosen_workspace};
use crate::files::{Boundary, path};
use crate::order::Gather;
use crate::plan::without_wrapper;
use crate::report::nested;
use crate::report::{counted, result_json, result_text};
use crate::source::decode;
use crate::value::{Marks, Value, json};

const UNATTENDED: [&str; 2] = ["-input=false", "-no-color"];

/// A run that holds the lock on its `deploy_path`.
struct Deployment<'a> {
    session: &'a Session<'a>,
    settings: &'a Settings,
    folder: Folder<'a>,
    record: Record,
    env: BTreeMap<String, String>,
    needs: Needs,
}

/// How one try came out, if it did not end the run.
enum Try {
    Applied,
    Failed(String),
}

impl Session<'_> {
    pub(super) async fn run(&self) -> Result<End, End> {
        let settings = &self.check_settings().await?;
        // A broken policy must not wait for a plan to show, nor hide behind a run that has nothing to do.
        Workspace::open(self.host, self.request.checks.clone()).await?.policy_rules().await?;
        if self.request.goal == Goal::Destroy && settings.skip_destroy {
            return Ok(End::new(Outcome::Skipped, "skip_destroy is set, so everything is left in place"));
        }
        let boundary = Boundary::new(self.host, &self.request.checks.allowed).await;
        boundary.allow_project(self.host, &path::join(&settings.file, "..")).await;
        boundary.allow(self.host, &settings.file).await;
        let folder = Folder { host: self.host, path: settings.deploy_path.clone(), boundary };
        folder.make_room_for(LOCK).await?;
        if !self.host.lock(&folder.locate(LOCK)).await.map_err(folder.cannot("lock", LOCK))? {
            let failure = Failure::new(format!("another run is using {}", folder.display(".")));
            return Err(failure.help("wait for it to end").into());
        }
        let end = async {
            let (record, env) = (Record::load(&folder).await?, self.environment(settings, &folder).await?);
            Deployment { session: self, settings, folder, record, env, needs: Needs::default() }.run().await
        };
        let end = end.await;
        self.host.unlock().await;
        end
    }

    /// What Terraform gets. Extra arguments would change its commands behind the gate's back.
    async fn environment(&self, settings: &Settings, folder: &Folder<'_>) -> Result<BTreeMap<String, String>, End> {
        let mut env = self.host.context().env.clone();
        env.retain(|name, _| !name.to_uppercase().starts_with("TF_CLI_ARGS"));
        for (name, value) in &settings.environment {
            let steers = ["TF_CLI_ARGS", "TFPOLICY_INPUT_"].iter().any(|start| name.to_uppercase().starts_with(start));
            if steers && name != "TF_CLI_ARGS_init" {
                self.note(&format!("{name} is ignored, since it could get round the checks")).await;
            } else {
                env.insert(name.clone(), value.clone());
            }
        }
        env.iter().for_each(|(name, value)| self.secrets.borrow_mut().add(name, &Value::string(value)));
        // Terraform keeps a backend's settings in the data folder, under the very name that a local state has.
        let data_path = match &settings.data_path {
            Some(path) if folder.real_path(path).await? != folder.real_path(".").await? => path.clone(),
            _ => folder.reach(".terraform").await?,
        };
        env.extend([("TF_DATA_DIR".into(), data_path), ("TF_IN_AUTOMATION".into(), "1".into())]);
        Ok(env)
    }

    async fn begin(&self, step: Step, message: &str) {
        self.tell(Happening::Step { step, message: self.clean(message) }).await;
    }
}

impl Deployment<'_> {
    async fn run(mut self) -> Result<End, End> {
        let Deployment { session, settings, .. } = self;
        // A killed run may have left one.
        self.folder.remove(PLAN).await?;
        let made_from = match (session.request.goal, self.record.deployed_for(&settings.trigger)) {
            (Goal::Deploy, Some(deployed)) => return Ok(self.unchanged(deployed).await),
            (Goal::Destroy, Some(deployed)) if deployed.is_still_staged => Digests::new(),
            _ => self.stage().await?,
        };

        session.begin(Step::CheckInputs, "checking the inputs").await;
        let gate = Gate::new(session.host, self.env.clone(), &session.request.checks, settings);
        self.needs = session.check_inputs(&gate).await?;
        let named = session.request.terraform.as_deref();
        let terraform = Terraform::find(session.host, named, settings, self.env.clone()).await?;
        self.adopt_state().await?;
        self.require_state().await?;

        let provisioned = self.provision(&terraform, &gate).await;
        let tidied = self.tidy().await;
        provisioned?;
        tidied?;
        if session.request.goal == Goal::Destroy {
            self.folder.remove(OUTPUTS).await?;
            return Ok(End::new(Outcome::Destroyed, "destroyed"));
        }
        self.save_outputs(&terraform).await?;
        self.record.deployed = Some(Deployed { trigger: digest(&settings.trigger), made_from, is_still_staged: true });
        self.record.save(&self.folder).await?;
        Ok(End::new(Outcome::Deployed, "deployed"))
    }

    fn made_from(&self, bundle: &Bundle) -> Digests {
        bundle.digests().into_iter().chain(self.settings.digests.clone()).into_map()
    }

    async fn unchanged(&self, deployed: &Deployed) -> End {
        match Bundle::gather(&self.folder, self.settings).await {
            Ok(bundle) => {
                let names = differences(&deployed.made_from, &self.made_from(&bundle)).join(", ");
                if !names.is_empty() {
                    let note =
                        format!("these differ from what is deployed, and wait for a new deploy_trigger: {names}");
                    self.session.note(&note).await;
                }
            }
            Err(failure) => self.session.note(&failure.message).await,
        }
        End::new(Outcome::Unchanged, "deploy_trigger is unchanged since the last success, so nothing was run")
    }

    async fn stage(&mut self) -> Result<Digests, End> {
        let bundle = Bundle::gather(&self.folder, self.settings).await?;
        let files = counted(bundle.digests().len(), "file", "files");
        self.session
            .begin(Step::Stage, &format!("staging {files} and the inputs in {}", self.folder.display(".")))
            .await;
        for note in bundle.stage(&self.folder, &mut self.record).await? {
            self.session.note(&note).await;
        }
        Ok(self.made_from(&bundle))
    }

    fn data_path(&self) -> &str {
        self.env.get("TF_DATA_DIR").map_or(".", String::as_str)
    }

    async fn local_state(&self) -> Result<String, Failure> {
        let selected = self.folder.read(&format!("{}/environment", self.data_path())).await?;
        Ok(match chosen_workspace(self.env.get("TF_WORKSPACE"), selected.as_deref()) {
            Some(workspace) if workspace != "default" => format!("{STATE}.d/{workspace}/{STATE}"),
            _ => STATE.into(),
        })
    }

    /// Moves the Terraform module's state to where Terraform looks by itself.
    async fn adopt_state(&self) -> Result<(), Failure> {
        if !self.folder.has_content(MODULE_STATE).await? {
            return Ok(());
        }
        let (state, old) = (self.local_state().await?, self.folder.display(MODULE_STATE));
        if self.needs.has_backend {
            let failure = Failure::new(format!("{old} holds a state, but the module has a backend of its own"));
            return Err(failure.help("bring it there with `terraform state push`, then move the file away"));
        }
        if self.folder.has_content(&state).await? {
            let failure = Failure::new(format!("both {old} and {} hold a state", self.folder.display(&state)));
            return Err(failure.help("move away the one that is out of date"));
        }
        self.folder.rename(MODULE_STATE, &state).await?;
        self.session.note(&format!("the state in {old} is adopted, and is now {state}")).await;
        Ok(())
    }

    /// Without the state, Terraform would make everything a second time, or destroy nothing and call that a success.
    async fn require_state(&self) -> Result<(), Failure> {
        let (folder, state) = (&self.folder, self.local_state().await?);
        if self.record.deployed.is_none() || self.needs.has_backend || folder.has_content(&state).await? {
            return Ok(());
        }
        let [state, record] = [state.as_str(), RECORD].map(|name| folder.display(name));
        Err(Failure::new(format!("{state} is missing, though the last deployment succeeded"))
            .help(format!("put it back, or choose the workspace that it had; to start from nothing, remove {record}")))
    }

    async fn provision(&mut self, terraform: &Terraform, gate: &Gate<'_>) -> Result<(), End> {
        let (session, Settings { attempts, interval, init, .. }) = (self.session, self.settings);
        if *init {
            session.begin(Step::Init, &format!("{} init", terraform.name())).await;
            let finished = session.execute(terraform, Step::Init, &[&["init"], &UNATTENDED[..]].concat()).await?;
            finished.failure.map_or(Ok(()), |failure| Err(End::new(Outcome::Failed, failure)))?;
        }
        let mut approval = Approval::default();
        let mut attempt = 1;
        while let Try::Failed(reason) = self.try_once(terraform, gate, &mut approval).await? {
            if attempt >= *attempts {
                let tries = counted(attempt as usize, "try", "tries");
                return Err(End::new(Outcome::Failed, format!("{reason}; giving up after {tries}")));
            }
            self.tidy().await?;
            let reason = session.clean(&reason);
            session
                .tell(Happening::Retry { attempt, attempts: *attempts, interval: interval.as_secs_f64(), reason })
                .await;
            session.pause(*interval).await?;
            attempt += 1;
        }
        Ok(())
    }

    async fn try_once(&mut self, terraform: &Terraform, gate: &Gate<'_>, approval: &mut Approval) -> Result<Try, End> {
        let session = self.session;
        if let Some(reason) = self.plan(terraform).await? {
            return Ok(Try::Failed(reason));
        }

        session.begin(Step::CheckPlan, "checking the plan").await;
        let checked_plan = self.folder.read(PLAN).await?.map(digest);
        let shown = session.execute(terraform, Step::CheckPlan, &["show", "-json", PLAN]).await?;
        if let Some(reason) = &shown.failure {
            session.show_errors(&shown).await;
            return Ok(Try::Failed(reason.clone()));
        }
        let changes = session.check_plan(gate, &shown.stdout).await?;
        if session.request.goal == Goal::Destroy && changes.is_empty() && self.record.deployed.is_none() {
            let message = format!("nothing is deployed in {}, so nothing was destroyed", self.folder.display("."));
            return Err(End::new(Outcome::Unchanged, message));
        }
        if session.request.dry_run {
            return Err(End::new(Outcome::Checked, "the plan passes; this is a dry run, so nothing was applied"));
        }
        self.seek_approval(&changes, approval).await?;

        if self.record.deployed.take().is_some() {
            self.record.save(&self.folder).await?;
        }
        if self.folder.read(PLAN).await?.map(digest) != checked_plan {
            return Err(Failure::new("the saved plan has changed since it was checked, so it was not applied").into());
        }
        session.begin(Step::Apply, &format!("{} apply", terraform.name())).await;
        // A plan does not keep ephemeral values. Releases that have none refuse variables beside a saved plan.
        let inputs = self.needs.has_ephemeral_input.then(|| format!("-var-file={INPUTS}"));
        let args = [&["apply"], &UNATTENDED[..], inputs.as_deref().as_slice(), &[PLAN]].concat();
        let applied = session.execute(terraform, Step::Apply, &args).await?;
        Ok(applied.failure.map_or(Try::Applied, Try::Failed))
    }

    /// Returns why there is no plan, if there is none.
    async fn plan(&self, terraform: &Terraform) -> Result<Option<String>, End> {
        let session = self.session;
        if self.folder.has_content(ERRORED_STATE).await? {
            let file = self.folder.display(ERRORED_STATE);
            let failure = Failure::new(format!("{file} holds a state that Terraform could not save"));
            return Err(failure.help("save it with `terraform state push`, then move the file away").into());
        }
        let mode: &[&str] = if session.request.goal == Goal::Destroy { &["-destroy"] } else { &[] };
        session.begin(Step::Plan, &[&[terraform.name(), "plan"], mode].concat().join(" ")).await;
        // Terraform keeps the mode of a file that exists.
        self.folder.write(PLAN, b"", PRIVATE).await?;
        let files = [format!("-var-file={INPUTS}"), format!("-out={PLAN}")];
        let args = [&["plan"], mode, &UNATTENDED, &[&files[0], &files[1]]].concat();
        let planned = session.execute(terraform, Step::Plan, &args).await?;
        if planned.failure.is_some() {
            // Even a plan that failed says what is secret.
            if self.folder.has_content(PLAN).await? {
                let shown = session.execute(terraform, Step::Plan, &["show", "-json", PLAN]).await?;
                let _ = session.read_plan(&shown.stdout);
            }
            session.show_errors(&planned).await;
        }
        Ok(planned.failure)
    }

    async fn seek_approval(&self, changes: &Changes, approval: &mut Approval) -> Result<(), End> {
        let Session { host, request, .. } = self.session;
        if request.auto_approve || approval.covers(changes) {
            return Ok(());
        }
        let question = match request.goal {
            _ if !approval.is_empty() => "This plan does more than you approved. Apply it?",
            Goal::Deploy => "Apply this plan?",
            Goal::Destroy => "Destroy all this?",
        };
        let answer = host.ask(&format!("\n{question} Type yes to go on: ")).await;
        match answer.map_err(|why| Failure::unreadable("the answer", why))? {
            Some(answer) if answer.trim() == "yes" => *approval = Approval::of(changes),
            Some(_) => return Err(End::new(Outcome::Declined, "the plan was not approved, and was not applied")),
            None => {
                let failure = Failure::new("the plan needs approval, and there is no terminal to ask on");
                return Err(failure.help("pass --auto-approve to apply it, or --dry-run to stop here").into());
            }
        }
        Ok(())
    }

    /// Terraform leaves its files readable by everyone.
    async fn tidy(&self) -> Result<(), Failure> {
        self.folder.remove(PLAN).await?;
        let (state, data_path) = (self.local_state().await?, self.data_path());
        for name in [format!("{state}.backup"), state, ERRORED_STATE.into(), format!("{data_path}/{STATE}")] {
            self.folder.make_private(&name).await?;
        }
        Ok(())
    }

    async fn save_outputs(&self, terraform: &Terraform) -> Result<(), End> {
        let session = self.session;
        session.begin(Step::SaveOutputs, &format!("saving the outputs in {}", self.folder.display(OUTPUTS))).await;
        let listed = session.execute(terraform, Step::SaveOutputs, &["output", "-json"]).await?;
        if let Some(reason) = &listed.failure {
            session.show_errors(&listed).await;
            return Err(End::new(Outcome::Failed, format!("the plan was applied, but {reason}")));
        }
        let listed = decode(&listed.stdout);
        let listed = without_wrapper(&listed);
        let outputs = json::decode(listed).map_err(|_| Failure::unreadable("the outputs", "they are not JSON"))?;
        self.folder.write(OUTPUTS, listed.as_bytes(), PRIVATE).await?;

        let outputs = outputs.as_entries().unwrap_or_default().iter();
        let values: Vec<_> = outputs.filter_map(|(name, output)| Some((name, marked_value(output)?))).collect();
        values.iter().for_each(|(name, value)| session.secrets.borrow_mut().add(name, value));
        for (name, value) in values {
            let [json, text] = [result_json, result_text].map(|show| show(name, &value, &session.secrets.borrow()));
            session.tell(Happening::Output { name: session.clean(name), result: nested(json), text }).await;
        }
        Ok(())
    }
}

fn marked_value(output: &Value) -> Option<Value> {
    let is_public = output.get("sensitive").and_then(Value::as_bool) == Some(false);
    Some(output.get("value")?.clone().marked(if is_public { Marks::empty() } else { Marks::SENSITIVE }))
}
