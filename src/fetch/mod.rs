//! `tfgate fetch`: puts the remote modules and policies of every environment into the cache.
//!
//! It works in rounds, since a fetched module may call others.
//!
//! 1. `survey.rs` follows the calls of each environment, and lists the packages that they need.
//! 2. `download.rs` has Terraform get those that the cache lacks or that are not pinned, and
//!    `transcript.rs` reads what it says.
//! 3. `files.rs` chooses which files of a download to keep, and `store.rs` puts them in the cache.

mod download;
mod files;
mod progress;
mod store;
mod summary;
mod survey;
mod transcript;

use std::collections::BTreeSet;
use std::time::Duration;

use download::{Download, Downloader, Order, Outcome};
use progress::Progress;
use store::Store;
use summary::Summary;
use survey::{Need, Survey};

use crate::deploy::program::{Evidence, Program, release_by_name};
use crate::driver::{self, Options, Workspace};
use crate::failure::Failure;
use crate::host::{DeployHost, Occurrence};
use crate::module::config::{FetchRecord, Package};
use crate::project::Environment;

pub struct Request {
    pub paths: Vec<String>,
    /// The options of `tfgate check` that choose environments and give them values.
    pub selection: Options,
    /// A name to find on PATH, or a path. Otherwise the one that the modules are for.
    pub terraform: Option<String>,
    /// For each download.
    pub timeout: Duration,
}

/// It fails at the end if anything could not be fetched.
pub async fn run(host: &dyn DeployHost, request: &Request) -> Result<(), Failure> {
    let running_release = request.terraform.as_deref().and_then(release_by_name);
    let options = Options { running_release, ..request.selection.clone() };
    let workspace = Workspace::open_for(host, options, &request.paths).await?;
    let environments = driver::environments_to_check(&workspace, &request.paths).await?;
    let progress = Progress::new(host);
    let mut run = Run {
        host,
        request,
        workspace: &workspace,
        progress: &progress,
        survey: Survey::of_policies(&workspace),
        ready: BTreeSet::new(),
        summary: Summary::default(),
    };
    let result = run.fetch_all(environments).await;
    progress.erase().await;
    result?;
    run.summary.tell(&progress, &run.survey, &workspace).await
}

struct Run<'a> {
    host: &'a dyn DeployHost,
    request: &'a Request,
    workspace: &'a Workspace<'a>,
    progress: &'a Progress<'a>,
    survey: Survey,
    /// The names of the packages that are whole in the cache, and will not change during this run.
    ready: BTreeSet<String>,
    summary: Summary,
}

impl Run<'_> {
    async fn fetch_all(&mut self, environments: Vec<Environment>) -> Result<(), Failure> {
        let unfinished = self.survey_environments(environments).await?;
        // With nothing to fetch, no cache is made.
        if self.survey.needs.is_empty() {
            return Ok(());
        }
        let store = Store::open(self.host, self.progress).await?;
        let result = self.fetch_in_rounds(&store, unfinished).await;
        store.close().await;
        result
    }

    async fn fetch_in_rounds(&mut self, store: &Store<'_>, mut unfinished: Vec<Environment>) -> Result<(), Failure> {
        loop {
            let needs = self.survey.take_new_needs();
            if needs.is_empty() {
                return Ok(());
            }
            // A range of versions goes first, since the release that it brings may be one that another call names.
            let is_range = |need: &Need| need.package().is_in_registry() && !need.package().is_pinned;
            let (ranges, others) = needs.into_iter().partition(is_range);
            self.obtain(store, ranges).await?;
            self.obtain(store, others).await?;
            unfinished = self.survey_environments(unfinished).await?;
        }
    }

    /// Gives back the environments that call a package which is new in this round.
    async fn survey_environments(&mut self, environments: Vec<Environment>) -> Result<Vec<Environment>, Failure> {
        let count = environments.len();
        let mut unfinished = Vec::new();
        for (index, environment) in environments.into_iter().enumerate() {
            refuse_if_interrupted(self.host).await?;
            self.progress.on_terminal(&format!("reading environment {} of {count}", index + 1)).await;
            if self.survey.add_environment(self.workspace, &environment, &self.ready).await {
                unfinished.push(environment);
            }
        }
        Ok(unfinished)
    }

    async fn obtain(&mut self, store: &Store<'_>, needs: Vec<Need>) -> Result<(), Failure> {
        let mut lacking = Vec::new();
        for need in needs {
            refuse_if_interrupted(self.host).await?;
            let package = need.package();
            let record = store.whole_record(package).await;
            if record.is_some() {
                // If it is not pinned and cannot be fetched again, the modules that it calls are still worth having.
                self.ready.insert(package.name.clone());
            }
            match record {
                Some(record) if record.is_pinned => self.summary.add_kept(package, &record),
                _ if !package.is_well_formed() => {
                    let cause = "the URL is not valid; in a password, write /, ? and # as %2F, %3F and %23";
                    self.summary.add_failure(package, cause.into());
                }
                old_record => lacking.push((need, old_record)),
            }
        }
        if lacking.is_empty() { Ok(()) } else { self.download_all(store, lacking).await }
    }

    /// Each need comes with the record of the copy that it would replace.
    async fn download_all(
        &mut self,
        store: &Store<'_>,
        lacking: Vec<(Need, Option<FetchRecord>)>,
    ) -> Result<(), Failure> {
        let evidence = Evidence {
            asked: self.request.terraform.as_deref(),
            recorded: None,
            opentofu_signs: &self.survey.opentofu_signs,
            is_deployed: false,
        };
        let (_, program) = Program::choose(self.host, evidence).await?;
        let downloader =
            Downloader { host: self.host, progress: self.progress, program, timeout: self.request.timeout };
        self.progress.expect_downloads(lacking.len());

        for (need, old_record) in lacking {
            let newer_than = old_record.as_ref().and_then(|record| record.version.as_deref());
            // Another call may reach the same package with credentials that work.
            for package in &need.spellings {
                let order = Order { package, newer_than };
                match (downloader.get(&store.empty_scratch_folder().await?, &order).await?, &old_record) {
                    (Outcome::Downloaded(download), _) => self.keep(store, package, &download).await,
                    (Outcome::NoSuchRelease(_), Some(record)) => self.summary.add_kept(package, record),
                    (Outcome::NoSuchRelease(cause) | Outcome::Failed(cause), _) => {
                        self.summary.add_failure(package, cause);
                        continue;
                    }
                }
                break;
            }
        }
        Ok(())
    }

    async fn keep(&mut self, store: &Store<'_>, package: &Package, download: &Download) {
        match store.publish(self.workspace, package, download).await {
            Ok(record) => {
                self.ready.insert(package.name.clone());
                self.summary.add_fetched(package, &record);
            }
            Err(cause) => self.summary.add_failure(package, cause),
        }
    }
}

/// While the cache is locked, Ctrl-C does not end the process, and has to be asked for.
async fn refuse_if_interrupted(host: &dyn DeployHost) -> Result<(), Failure> {
    match host.wait(Duration::ZERO).await {
        Ok(Some(Occurrence::Interrupt)) => Err(interrupted()),
        _ => Ok(()),
    }
}

fn interrupted() -> Failure {
    Failure::new("interrupted").help("run tfgate fetch again to go on")
}
