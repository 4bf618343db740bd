//! What is said at the end: each failure with the call behind it, and the counts.

use std::collections::{BTreeMap, BTreeSet};

use super::progress::Progress;
use super::survey::{Callers, Survey};
use crate::driver::Workspace;
use crate::failure::Failure;
use crate::module::config::{FetchRecord, Package};
use crate::report::counted;
use crate::source::{Fault, Sources};

#[derive(Default)]
pub struct Summary {
    fetched_count: usize,
    kept_count: usize,
    /// The names of the packages that are in the cache and come from a branch.
    branches: BTreeSet<String>,
    /// By the package's name.
    failures: BTreeMap<String, FailedPackage>,
}

struct FailedPackage {
    shown: String,
    cause: String,
}

impl Summary {
    pub fn add_fetched(&mut self, package: &Package, record: &FetchRecord) {
        // Another spelling of it may have failed.
        self.failures.remove(&package.name);
        self.fetched_count += 1;
        self.note_branch(package, record);
    }

    pub fn add_kept(&mut self, package: &Package, record: &FetchRecord) {
        self.failures.remove(&package.name);
        self.kept_count += 1;
        self.note_branch(package, record);
    }

    fn note_branch(&mut self, package: &Package, record: &FetchRecord) {
        if record.is_branch {
            self.branches.insert(package.name.clone());
        }
    }

    /// The first cause is kept, since it is about the spelling of the first call.
    pub fn add_failure(&mut self, package: &Package, cause: String) {
        self.failures.entry(package.name.clone()).or_insert(FailedPackage { shown: package.shown.clone(), cause });
    }

    pub async fn tell(
        &self,
        progress: &Progress<'_>,
        survey: &Survey,
        workspace: &Workspace<'_>,
    ) -> Result<(), Failure> {
        let sources = &workspace.files.sources;
        for (place, address) in &survey.unknown_calls {
            let address = address.as_deref().unwrap_or_default();
            let message = format!("the source or version of {address} is not known, so it was not fetched");
            progress.line(&format!("note: {}", at_place(Fault::new(*place, message), sources))).await;
        }
        for place in &survey.syntax_errors {
            let message = "a syntax error may hide calls in this module; tfgate check describes it";
            progress.line(&format!("note: {}", at_place(Fault::new(*place, message), sources))).await;
        }
        let errors = self.errors(survey, workspace);
        for error in &errors {
            progress.line(error.to_string().trim_end()).await;
        }
        if !errors.is_empty() {
            return Err(Failure::new(format!("not everything was fetched: {}", self.counts())));
        }
        progress.line(&self.counts()).await;
        Ok(())
    }

    fn errors(&self, survey: &Survey, workspace: &Workspace) -> Vec<Failure> {
        let mut faults = Vec::new();
        for (package_name, failed) in &self.failures {
            faults.extend(survey.callers.get(package_name).and_then(|callers| failed.fault(callers)));
        }
        for source in &workspace.project.policy_sources {
            if self.branches.contains(&source.package.name) {
                faults.push(source.branch_fault());
            }
        }
        faults.sort_by_key(|fault| fault.span);
        let mut errors = survey.failures.clone();
        for fault in faults {
            errors.push(Failure::at(&[fault], &workspace.files.sources));
        }
        errors
    }

    fn counts(&self) -> String {
        if self.fetched_count + self.kept_count + self.failures.len() == 0 {
            return "no remote modules or policies to fetch".into();
        }
        let fetched = counted(self.fetched_count, "package", "packages");
        let mut text = format!("{fetched} fetched, {} already in the cache", self.kept_count);
        if !self.failures.is_empty() {
            text += &format!(", {} failed", self.failures.len());
        }
        text
    }
}

impl FailedPackage {
    /// At the first of its callers.
    fn fault(&self, callers: &Callers) -> Option<Fault> {
        let (place, address) = callers.first_key_value()?;
        let mut needed_by = address.as_deref().unwrap_or("policies").to_string();
        if callers.len() > 1 {
            needed_by += &format!(" and {}", counted(callers.len() - 1, "other call", "other calls"));
        }
        Some(Fault::new(*place, format!("cannot fetch {} for {needed_by}\n  cause: {}", self.shown, self.cause)))
    }
}

fn at_place(fault: Fault, sources: &Sources) -> String {
    Failure::at(&[fault], sources).message
}
