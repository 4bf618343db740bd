//! The command: which releases to learn, and where their files go.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Instant;
use std::{fs, thread};

use super::installed;
use super::progress::say;
use crate::failure::Failure;
use crate::knowledge::{self, Release};

/// A large provider takes about a gigabyte for each process.
const MOST_DEFAULT_WORKERS: usize = 4;

pub struct Request {
    pub folders: Vec<String>,
    pub out: Option<String>,
    pub jobs: Option<usize>,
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

pub fn run(request: &Request) -> Result<(), Failure> {
    let mut providers: BTreeMap<String, Vec<Release>> = BTreeMap::new();
    for folder in &request.folders {
        for installed in installed::in_plugin_folder(Path::new(folder)) {
            let (start, title) = (Instant::now(), format!("{} {}", installed.provider, installed.version));
            let (types, tally) = super::learn_release(&installed, request)
                .map_err(|why| Failure::new(format!("cannot learn {title}: {why}")))?;
            let seconds = start.elapsed().as_secs();
            say(&format!(
                "{title}: {} types, {} of {} answers, {seconds} s",
                types.len(),
                tally.answers,
                tally.questions
            ));
            providers.entry(installed.provider).or_default().push(Release { version: installed.version, types });
        }
    }
    for (provider, mut releases) in providers {
        releases.sort_by(|left, right| left.version.cmp(&right.version));
        let bytes = knowledge::write(&provider, &releases).map_err(|error| Failure::new(error.to_string()))?;
        let path = format!("{}/{}.provider", request.out.as_deref().unwrap_or("."), provider.replace('/', "."));
        fs::write(&path, bytes).map_err(|error| Failure::new(format!("cannot write {path}: {error}")))?;
    }
    Ok(())
}
