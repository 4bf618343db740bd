//! Running `terraform get` on a made-up module that calls one package.
//!
//! The call names a folder that the package does not have. Terraform downloads the package and misses the folder. So it
//! never reads a module: it does not ask for required arguments, refuse another release's syntax, or download the
//! modules that this one calls, which the cache may have already.
//!
//! Each package has a run of its own. If two calls of one run lead to the same address, Terraform copies the first
//! download, and leaves out the files whose names start with a dot.

use std::collections::BTreeMap;
use std::time::Duration;

use super::interrupted;
use super::progress::Progress;
use super::transcript::{ABSENT_FOLDER, CALL_NAME, FILE_NAME, Transcript};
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

pub struct Order<'a> {
    pub package: &'a Package,
    /// The release of it that the cache has, which need not be downloaded again.
    pub newer_than: Option<&'a str>,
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
    /// The registry has no release that meets the constraint.
    NoSuchRelease(String),
    Failed(String),
}

impl Downloader<'_> {
    pub async fn get(&self, scratch_folder: &str, order: &Order<'_>) -> Result<Outcome, Failure> {
        let file = path::join(scratch_folder, FILE_NAME);
        let written = self.host.write_file(&file, module_block(order).as_bytes(), PRIVATE).await;
        written.map_err(|why| Failure::new(format!("cannot write {file}: {why}")))?;
        self.progress.download_started(order.package).await;
        let transcript = self.run_to_end(scratch_folder).await?;
        Ok(transcript.outcome(order.package, scratch_folder))
    }

    async fn run_to_end(&self, scratch_folder: &str) -> Result<Transcript, Failure> {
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
        let start = host.clock();
        loop {
            match host.wait(Duration::from_secs(1)).await {
                Ok(Some(Occurrence::Exit(_))) => break,
                Ok(Some(Occurrence::Output(stream, bytes))) => transcript.add(stream, &bytes),
                Ok(Some(Occurrence::Interrupt)) => {
                    was_interrupted = true;
                    // It has no state to save, and only this signal reaches git as well.
                    host.signal(Signal::Kill).await;
                }
                Ok(None) if host.clock().saturating_sub(start) >= self.timeout => {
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

fn module_block(Order { package, newer_than }: &Order) -> String {
    let mut conditions = Vec::from_iter(package.version_constraint().map(String::from));
    conditions.extend(newer_than.map(|version| format!("> {version}")));
    let mut attributes = vec![("source", write::string(&package.source_of(ABSENT_FOLDER)))];
    if !conditions.is_empty() {
        attributes.push(("version", write::string(&conditions.join(", "))));
    }
    write::block("module", CALL_NAME, &attributes)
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
