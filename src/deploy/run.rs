//! The steps of a run, in order.

use std::collections::BTreeMap;
use std::time::Duration;

use super::changes::{Approval, Changes};
use super::environment::Surroundings;
use super::folder::{APPLYING, AUTOMATIC_INPUTS, Folder, INPUTS, LOCK, OUTPUTS, PLAN, PRIVATE};
use super::gate::Gate;
use super::program::{Evidence, Program, release_by_name};
use super::record::{Deployed, Digests, Record, differences, digest};
use super::settings::Settings;
use super::staging::Bundle;
use super::state::State;
use super::terraform::Terraform;
use super::{End, Goal, Happening, Outcome, Session, Step, remote_runs, rescue};
use crate::driver::{self, Options, Workspace};
use crate::failure::Failure;
use crate::files::{Boundary, path};
use crate::host::Command;
use crate::release::Release;
use crate::report::counted;

pub const UNATTENDED: [&str; 2] = ["-input=false", "-no-color"];

/// A run that holds the lock on its `deploy_path`.
pub struct Deployment<'a> {
    pub session: &'a Session<'a>,
    settings: &'a Settings,
    pub folder: &'a Folder<'a>,
    pub surroundings: &'a Surroundings,
    pub state: State<'a>,
    record: Record,
}

/// What every try of a run works with.
struct Tools<'a> {
    program: Program,
    terraform: Terraform<'a>,
    gate: Gate<'a>,
}

/// How one try came out, if it did not end the run.
pub enum Try {
    Applied,
    Failed(String),
}

impl Session<'_> {
    pub(super) async fn run(&self) -> Result<End, End> {
        let settings = &self.check_settings().await?;
        // A broken policy must not wait for a plan to show, nor hide behind a run that has nothing to do.
        driver::describe_policies(&Workspace::open(self.host, self.request.checks.clone()).await?).await?;
        if self.request.goal == Goal::Destroy && settings.skip_destroy {
            return Ok(End::new(Outcome::Skipped, "skip_destroy is set, so everything is left in place"));
        }
        let boundary = Boundary::new(self.host, &self.request.checks.allowed).await;
        boundary.allow_project(self.host, &path::join(&settings.file, "..")).await;
        boundary.allow(self.host, &settings.file).await;
        let folder = &Folder { host: self.host, path: settings.deploy_path.clone(), boundary };
        folder.make_room_for(LOCK).await?;
        if !self.host.lock(&folder.locate(LOCK)).await.map_err(folder.cannot("lock", LOCK))? {
            let failure = Failure::new(format!("another run is using {}", folder.display(".")));
            return Err(failure.help("wait for it to end; if it was killed, its Terraform is still at work").into());
        }
        let end = async {
            let (record, surroundings) = (Record::load(folder).await?, &self.surroundings(settings, folder).await?);
            let state = State { folder, surroundings };
            Deployment { session: self, settings, folder, surroundings, state, record }.run().await
        };
        let end = end.await;
        self.host.unlock().await;
        end
    }

    pub(super) async fn begin(&self, step: Step, message: &str) {
        self.tell(Happening::Step { step, message: self.clean(message) }).await;
    }
}

impl<'a> Deployment<'a> {
    async fn run(mut self) -> Result<End, End> {
        let Deployment { session, settings, folder, .. } = self;
        // A killed run has not done this.
        self.tidy().await?;
        rescue::refuse_unsaved_state(&self.state).await?;
        let deployed = self.record.deployed_for(&settings.trigger);
        if let (Goal::Deploy, Some(deployed)) = (session.request.goal, deployed) {
            if !self.state.is_file_gone(deployed).await? {
                return Ok(self.unchanged(deployed).await);
            }
            if self.state.may_have_objects().await? {
                self.state.refuse_as_lost().await?;
            }
        }
        let is_still_staged =
            session.request.goal == Goal::Destroy && deployed.is_some_and(|deployed| deployed.is_still_staged);
        if self.record.is_outdated() {
            self.state.upgrade(&mut self.record).await?;
        }
        if self.record.program.is_none() {
            self.record.program = self.state.infer_program(&self.record).await?;
        }
        let made_from = if is_still_staged { Digests::new() } else { self.stage().await? };
        let tools = self.check_inputs().await?;

        let provisioned = self.provision(&tools).await;
        let tidied = self.tidy().await;
        provisioned?;
        tidied?;
        if session.request.goal == Goal::Destroy {
            folder.remove(OUTPUTS).await?;
            return Ok(End::new(Outcome::Destroyed, "destroyed"));
        }
        self.save_outputs(&tools.terraform).await?;
        let state_file = self.state.local_file_in_project().await?;
        self.record.deployed =
            Some(Deployed { trigger: digest(&settings.trigger), made_from, is_still_staged: true, state_file });
        self.record.save(folder).await?;
        Ok(End::new(Outcome::Deployed, "deployed"))
    }

    fn made_from(&self, bundle: &Bundle) -> Digests {
        bundle.digests().into_iter().chain(self.settings.digests.clone()).collect::<BTreeMap<_, _>>()
    }

    async fn unchanged(&self, deployed: &Deployed) -> End {
        match Bundle::gather(self.folder, self.settings).await {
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
        let bundle = Bundle::gather(self.folder, self.settings).await?;
        let files = counted(bundle.digests().len(), "file", "files");
        self.session
            .begin(Step::Stage, &format!("staging {files} and the inputs in {}", self.folder.display(".")))
            .await;
        for note in bundle.stage(self.folder, &mut self.record).await? {
            self.session.note(&note).await;
        }
        Ok(self.made_from(&bundle))
    }

    /// Checks the staged module, and makes ready what it needs.
    async fn check_inputs(&self) -> Result<Tools<'a>, End> {
        let Deployment { session, settings, folder, surroundings, .. } = *self;
        session.begin(Step::CheckInputs, "checking the inputs").await;
        let (asked, recorded) = (session.request.terraform.as_deref(), self.record.program.as_ref());
        let gate_for = |running_release| {
            let checks = Options { running_release, ..session.request.checks.clone() };
            Gate::new(session.host, surroundings.variables.clone(), &checks, settings)
        };
        let presumed = asked.or(recorded.map(|program| program.name.as_str())).and_then(release_by_name);
        let needs = gate_for(presumed.clone()).needs().await?;
        if needs.has_remote_backend
            && let Some(note) = remote_runs::note_on_remote_backend(surroundings)
        {
            session.note(note).await;
        }
        let evidence = Evidence {
            asked,
            recorded,
            opentofu_signs: &needs.opentofu_signs,
            is_deployed: self.state.may_have_objects().await?,
        };
        let (program, location) = match Program::choose(session.host, evidence).await {
            Ok(chosen) => chosen,
            Err(failure) => {
                // Faulty inputs are reported even where there is no program to run.
                session.check_inputs(&gate_for(presumed.filter(Release::is_opentofu))).await?;
                return Err(failure.into());
            }
        };
        let env = surroundings.variables.clone();
        let command = Command { program: location, args: Vec::new(), cwd: settings.deploy_path.clone(), env };
        let terraform = Terraform { command, timeout: settings.timeout, folder };
        let told = if needs.depends_on_release { session.ask_release(&terraform).await? } else { None };
        let gate = gate_for(told.or_else(|| release_by_name(&program.name)));
        session.check_inputs(&gate).await?;
        if let Some(note) = self.state.adopt(needs.has_backend).await? {
            session.note(&note).await;
        }
        Ok(Tools { program, terraform, gate })
    }

    async fn provision(&mut self, tools: &Tools<'_>) -> Result<(), End> {
        let (session, Settings { attempts, interval, init, .. }) = (self.session, self.settings);
        if *init {
            session.begin(Step::Init, &format!("{} init", tools.terraform.name())).await;
            let args = [&["init"], &UNATTENDED[..]].concat();
            if let Some(reason) = session.execute(&tools.terraform, Step::Init, &args).await?.failure {
                return Err(End::new(Outcome::Failed, reason));
            }
        }
        let mut approval = Approval::default();
        let mut attempt = 1;
        while let Try::Failed(reason) = self.try_once(tools, &mut approval).await? {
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

    async fn try_once(&mut self, tools: &Tools<'_>, approval: &mut Approval) -> Result<Try, End> {
        let (session, terraform) = (self.session, &tools.terraform);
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
        let changes = session.read_plan(&shown.stdout)?;
        self.require_state(terraform, &changes).await?;
        session.check_plan(&tools.gate, &shown.stdout, &changes).await?;
        if session.request.goal == Goal::Destroy && changes.is_empty() && self.record.deployed.is_none() {
            let message = format!("nothing is deployed in {}, so nothing was destroyed", self.folder.display("."));
            return Err(End::new(Outcome::Unchanged, message));
        }
        if session.request.dry_run {
            return Err(End::new(Outcome::Checked, "the plan passes; this is a dry run, so nothing was applied"));
        }
        self.seek_approval(&changes, approval).await?;

        // A Ctrl-C during the check must not leave the traces of an apply.
        session.pause(Duration::ZERO).await?;
        self.record.deployed = None;
        self.record.program = Some(tools.program.clone());
        self.record.save(self.folder).await?;
        if self.folder.read(PLAN).await?.map(digest) != checked_plan {
            return Err(Failure::new("the saved plan has changed since it was checked, so it was not applied").into());
        }
        self.apply(terraform, &changes).await
    }

    /// Returns why there is no plan, if there is none.
    async fn plan(&self, terraform: &Terraform<'_>) -> Result<Option<String>, End> {
        let session = self.session;
        let mode: &[&str] = if session.request.goal == Goal::Destroy { &["-destroy"] } else { &[] };
        session.begin(Step::Plan, &[&[terraform.name(), "plan"], mode].concat().join(" ")).await;
        // Terraform keeps the mode of a file that exists.
        self.folder.write(PLAN, b"", PRIVATE).await?;
        let files = [format!("-var-file={INPUTS}"), format!("-out={PLAN}")];
        let mut args = [&["plan"], mode, &UNATTENDED].concat();
        args.extend(self.surroundings.plan_flags.iter().chain(&files).map(String::as_str));
        let planned = session.execute(terraform, Step::Plan, &args).await?;
        if planned.failure.is_some() {
            // Even a plan that failed says what is secret.
            if self.folder.has_content(PLAN).await? {
                let shown = session.execute(terraform, Step::Plan, &["show", "-json", PLAN]).await?;
                let _ = session.read_plan(&shown.stdout);
            }
            session.show_errors(&planned).await;
            remote_runs::refuse_if_plan_cannot_be_saved(&planned)?;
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

    async fn tidy(&self) -> Result<(), Failure> {
        let removed = self.remove_working_files().await;
        self.state.make_private().await?;
        removed
    }

    async fn remove_working_files(&self) -> Result<(), Failure> {
        for name in [PLAN, AUTOMATIC_INPUTS, APPLYING] {
            self.folder.remove(name).await?;
        }
        Ok(())
    }
}
