//! Running `terraform get` on a made-up module that calls some packages.
//!
//! Each call names a folder that its package does not have. Terraform downloads the package, misses the folder, and
//! goes on to the next call. So it never reads a module: it does not ask for required arguments, refuse another
//! release's syntax, or download the modules that this one calls, which the cache may have already.

use std::collections::BTreeMap;
use std::time::Duration;

use super::interrupted;
use super::progress::Progress;
use super::transcript::{MadeUpCall, Transcript};
use crate::failure::Failure;
use crate::files::path;
use crate::host::{Command, DeployHost, HostError, Occurrence, Signal};
use crate::module::config::Package;
use crate::syntax::write;

const PRIVATE: u32 = 0o600;

/// Variables that start so are meant for the user's own configuration, or would fill the output with a log.
const DROPPED_PREFIXES: [&str; 5] = ["TF_CLI_ARGS", "TF_DATA_DIR", "TF_LOG", "TF_VAR_", "TF_WORKSPACE"];

/// Git sets these for its hooks. A clone would obey them, and write into the user's repository.
const DROPPED_VARIABLES: [&str; 6] =
    ["GIT_COMMON_DIR", "GIT_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX", "GIT_WORK_TREE"];

/// Nobody could answer a question, since the process is not in the terminal's foreground.
const SET_VARIABLES: [(&str, &str); 4] =
    [("CHECKPOINT_DISABLE", "1"), ("GCM_INTERACTIVE", "never"), ("GIT_TERMINAL_PROMPT", "0"), ("TF_INPUT", "0")];

pub struct Downloader<'a> {
    pub host: &'a dyn DeployHost,
    pub progress: &'a Progress<'a>,
    /// The path of Terraform or OpenTofu.
    pub program: String,
    pub timeout: Duration,
}

pub struct Download {
    /// For a folder on this machine, it is a link to that.
    pub folder: String,
    /// The release that a registry gave.
    pub version: Option<String>,
    /// The folder of the download that a registry gave as the module's top.
    pub subfolder: String,
}

/// A cause has no credentials in it.
pub enum Outcome {
    Downloaded(Download),
    Failed(String),
    /// Terraform ended without a word on this package, so the cause may lie with another.
    Unexplained(String),
}

impl Downloader<'_> {
    /// Gives an outcome for each package, in order.
    pub async fn get(&self, scratch_folder: &str, packages: &[&Package]) -> Result<Vec<Outcome>, Failure> {
        let mut calls = Vec::new();
        for (number, package) in packages.iter().enumerate() {
            let call = MadeUpCall::new(number, package);
            let file = path::join(scratch_folder, &call.file_name());
            let written = self.host.write_file(&file, module_block(&call).as_bytes(), PRIVATE).await;
            written.map_err(|why| Failure::new(format!("cannot write {file}: {why}")))?;
            calls.push(call);
        }
        let transcript = self.run_to_end(scratch_folder, &calls).await?;
        Ok(calls.iter().map(|call| transcript.outcome_of(call, scratch_folder)).collect())
    }

    async fn run_to_end(&self, scratch_folder: &str, calls: &[MadeUpCall<'_>]) -> Result<Transcript, Failure> {
        let host = self.host;
        let command = Command {
            program: self.program.clone(),
            args: vec![format!("-chdir={scratch_folder}"), "get".into(), "-no-color".into()],
            // A version manager chooses the release by the folder that it is started in.
            cwd: host.context().cwd.clone(),
            env: environment(&host.context().env),
        };
        let cannot_run = |why: HostError| Failure::new(format!("cannot run {}: {why}", self.program));
        host.start(&command).await.map_err(cannot_run)?;

        let mut transcript = Transcript::default();
        let mut was_interrupted = false;
        // Terraform prints a line as each download starts.
        let mut last_output = host.clock();
        loop {
            match host.wait(Duration::from_secs(1)).await {
                Ok(Some(Occurrence::Exit(_))) => break,
                Ok(Some(Occurrence::Output(stream, bytes))) => {
                    last_output = host.clock();
                    transcript.add(stream, &bytes);
                    for call in calls.iter().filter(|call| transcript.has_started(call)) {
                        self.progress.download_started(call.package).await;
                    }
                }
                Ok(Some(Occurrence::Interrupt)) => {
                    was_interrupted = true;
                    // It has no state to save, and only this signal reaches git as well.
                    host.signal(Signal::Kill).await;
                }
                Ok(None) if host.clock().saturating_sub(last_output) >= self.timeout => {
                    transcript.timed_out_after = Some(self.timeout);
                    host.signal(Signal::Kill).await;
                }
                Ok(None) => {}
                Err(why) => {
                    host.signal(Signal::Kill).await;
                    return Err(cannot_run(why));
                }
            }
        }
        if was_interrupted { Err(interrupted()) } else { Ok(transcript) }
    }
}

fn module_block(call: &MadeUpCall) -> String {
    let mut attributes = vec![("source", write::string(&call.package.source_of(&call.absent_folder())))];
    if let Some(constraint) = call.package.version_constraint() {
        attributes.push(("version", write::string(constraint)));
    }
    write::block("module", &call.name, &attributes)
}

/// The user's own, so that credentials, proxies and mirrors work as they do for `terraform init`.
fn environment(inherited: &BTreeMap<String, String>) -> BTreeMap<String, String> {
    let mut variables = BTreeMap::new();
    for (name, value) in inherited {
        // Windows ignores the case of a variable's name.
        let capitals = name.to_uppercase();
        let has_dropped_prefix = DROPPED_PREFIXES.iter().any(|prefix| capitals.starts_with(prefix));
        if !has_dropped_prefix && !DROPPED_VARIABLES.contains(&capitals.as_str()) {
            variables.insert(name.clone(), value.clone());
        }
    }
    for (name, value) in SET_VARIABLES {
        variables.insert(name.into(), value.into());
    }
    // SSH then puts its questions to a program that declines, unless the user has one that answers them.
    if !variables.contains_key("SSH_ASKPASS_REQUIRE") {
        variables.insert("SSH_ASKPASS_REQUIRE".into(), "force".into());
        variables.insert("SSH_ASKPASS".into(), "false".into());
    }
    variables
}
