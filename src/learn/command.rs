//! The command: which releases to learn, and what to say of them.

use std::thread;
use std::time::Instant;

use super::installed::{self, Installed, ReleaseId};
use super::progress::say;
use super::shelf::Shelf;
use super::{Tally, interrupt};
use crate::driver::{Options, Workspace};
use crate::failure::Failure;
use crate::host::{DeployHost, path};
use crate::knowledge::{KnowledgeError, KnowledgeFile, Release, built_in};
use crate::project::{LEARNT_FOLDER, Project};
use crate::report::counted;

/// A large provider takes about a gigabyte for each process.
const MOST_DEFAULT_WORKERS: usize = 4;

pub struct Request {
    pub folders: Vec<String>,
    /// Types or source addresses. If there are none, every provider is wanted.
    pub providers: Vec<String>,
    pub out: Option<String>,
    pub force: bool,
    pub jobs: Option<usize>,
    /// For `make providers`: the folder that gets one file for each provider, with all its releases.
    pub bundle: Option<String>,
    /// For work on the learner: only the types whose names start with this.
    pub type_prefix: Option<String>,
    /// For work on the learner: only these steps, unless it is empty.
    pub steps: Vec<String>,
    pub shows_progress: bool,
}

impl Request {
    pub(super) fn workers(&self) -> usize {
        self.jobs.unwrap_or_else(|| thread::available_parallelism().map_or(1, usize::from).min(MOST_DEFAULT_WORKERS))
    }

    pub(super) fn has_step(&self, step: &str) -> bool {
        self.steps.is_empty() || self.steps.iter().any(|wanted| wanted == step)
    }
}

pub async fn run(host: &dyn DeployHost, request: &Request) -> Result<(), Failure> {
    let context = host.context();
    let data_folder = context.env.get("TF_DATA_DIR").map(String::as_str).filter(|folder| !folder.is_empty());
    let installed = only_wanted(installed::find(&request.folders, data_folder)?, &request.providers)?;
    let project = Workspace::open_for(host, Options::default(), &request.folders).await?.project;
    let folder = match (&request.out, project.providers.iter().rfind(|place| !place.ends_with(".provider"))) {
        (Some(out), _) => path::join(&context.cwd, out),
        (None, Some(named_folder)) => named_folder.clone(),
        (None, None) => path::join(&project.folder, LEARNT_FOLDER),
    };
    let shelf = Shelf { host, folder };
    interrupt::watch().map_err(|why| Failure::new(format!("cannot listen for Ctrl-C: {why}")))?;

    let mut failures = Vec::new();
    let mut has_written = false;
    for (id, binary) in &installed {
        if let Some(reason) = reason_to_skip(id, &shelf, request).await {
            say(&format!("{id} is {reason}"));
            continue;
        }
        let outcome = match binary {
            Ok(binary) => learn_and_save(id, binary, &shelf, request).await?,
            Err(why) => Err(why.clone()),
        };
        match outcome {
            Ok(()) => has_written = true,
            Err(why) => failures.push(format!("cannot learn {id}: {why}")),
        }
    }

    if has_written && request.bundle.is_none() {
        say(&advice(&shelf, &project));
    }
    if !failures.is_empty() {
        return Err(Failure::new(failures.join("\nerror: ")));
    }
    if let Some(folder) = &request.bundle {
        let bundles = Shelf { host, folder: path::join(&context.cwd, folder) };
        bundles.save_bundles(&shelf, &installed.keys().collect::<Vec<_>>()).await?;
    }
    Ok(())
}

fn only_wanted(mut installed: Installed, wanted: &[String]) -> Result<Installed, Failure> {
    let is_named = |id: &ReleaseId, written: &str| {
        let written = written.to_lowercase();
        written == id.name() || written == id.provider || written.ends_with(&format!("/{}", id.provider))
    };
    if let Some(missing) = wanted.iter().find(|written| !installed.keys().any(|id| is_named(id, written))) {
        let mut providers: Vec<&str> = installed.keys().map(|id| id.provider.as_str()).collect();
        providers.dedup();
        let failure = Failure::new(format!("the provider {missing} is not installed"));
        return Err(failure.help(format!("these are: {}", providers.join(", "))));
    }
    installed.retain(|id, _| wanted.is_empty() || wanted.iter().any(|written| is_named(id, written)));
    Ok(installed)
}

async fn reason_to_skip(id: &ReleaseId, shelf: &Shelf<'_>, request: &Request) -> Option<&'static str> {
    let is_partial = request.type_prefix.is_some() || !request.steps.is_empty();
    if request.force || is_partial {
        return None;
    }
    match shelf.open(id).await {
        Ok(_) => Some("learnt already; --force learns it again"),
        Err(KnowledgeError::TooNew(_)) => Some("learnt already, by a newer tfgate; --force replaces that file"),
        Err(_) if request.bundle.is_none() && is_built_in(shelf.host, id).await => {
            Some("built in; --force learns it anyway")
        }
        Err(_) => None,
    }
}

async fn is_built_in(host: &dyn DeployHost, id: &ReleaseId) -> bool {
    let Some(file_name) = built_in::file_name(&id.provider) else { return false };
    let Ok(bytes) = host.read_built_in(file_name).await else { return false };
    KnowledgeFile::open(bytes).is_ok_and(|file| file.releases.contains(&id.version))
}

/// The inner error is the provider's fault, and the run goes on to the next.
async fn learn_and_save(
    id: &ReleaseId,
    binary: &std::path::Path,
    shelf: &Shelf<'_>,
    request: &Request,
) -> Result<Result<(), String>, Failure> {
    // A folder that cannot be made should not cost minutes.
    shelf.make_folder().await?;
    say(&format!("learning {id}"));
    let start = Instant::now();
    let learnt = super::learn_release(binary, id.name(), request);
    if interrupt::has_come() {
        return Err(Failure::new(format!("interrupted, so {id} is not learnt")));
    }
    let (types, tally) = match learnt {
        Ok(learnt) => learnt,
        Err(why) => return Ok(Err(why)),
    };
    let summary =
        format!("{}, {}", counted(types.len(), "type", "types"), counted(tally.questions, "question", "questions"));
    let file = shelf.save(id, Release { version: id.version.clone(), types }).await?;
    say(&format!("  wrote {file} ({summary}, {} s)", start.elapsed().as_secs()));
    say_gaps(&tally);
    Ok(Ok(()))
}

fn say_gaps(tally: &Tally) {
    if !tally.given_up.is_empty() {
        let names: Vec<&str> = tally.given_up.iter().map(|id| id.name.as_str()).collect();
        say(&format!("  learnt only in part, since the provider kept crashing: {}", names.join(", ")));
    }
    if tally.unplanned > 0 {
        let types = counted(tally.unplanned, "resource type", "resource types");
        say(&format!("  no defaults for {types}, which the provider does not plan offline"));
    }
}

fn advice(shelf: &Shelf, project: &Project) -> String {
    let setting = format!("providers = [\"{}\"]", path::relative(&project.folder, &shelf.folder));
    let folder = shelf.shown("");
    if project.providers.contains(&shelf.folder) {
        format!("commit {folder}")
    } else if shelf.folder == path::join(&project.folder, LEARNT_FOLDER) {
        format!(
            "commit {folder}, where tfgate check looks; to fail if it is missing, put this in tfgate.hcl:\n  {setting}"
        )
    } else if path::is_within(&shelf.folder, &project.folder) {
        format!("commit {folder}, and put this in tfgate.hcl:\n  {setting}")
    } else {
        format!("to use the files in {folder}, copy them to {LEARNT_FOLDER} in a project")
    }
}
