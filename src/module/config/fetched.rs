//! The packages that `tfgate fetch` has put in the cache.
//!
//! Wherever the cache is, a run sees a package at `.tfgate/fetched/NAME` in the project, and its record at
//! `.tfgate/fetched/NAME.json`. So reports and baselines are the same on every machine. Nothing is at
//! those paths on disk: the driver answers for them from the cache.

use std::cell::RefCell;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::Package;
use crate::files::{Files, Unread, path};
use crate::host::{HostError, Kind};
use crate::matcher::Matcher;

const FOLDER_IN_PROJECT: &str = ".tfgate/fetched";
pub const RECORD_ENDING: &str = ".json";

/// What the cache knows of one source and version.
#[derive(Clone, Serialize, Deserialize)]
pub struct FetchRecord {
    /// For people who look into the cache. It has no credentials.
    pub source: String,
    /// The release that a registry gave.
    pub version: Option<String>,
    /// The folder of the download that a registry gave as the module's top.
    pub subfolder: String,
    pub is_pinned: bool,
    /// Its git ref turned out to be a branch, and not a tag or a commit.
    pub is_branch: bool,
    /// The digest of its files, under which they are stored.
    pub contents: String,
}

#[derive(Default)]
pub struct FetchedPackages {
    /// Where they appear. There is none in a library that has no driver.
    folder: Option<String>,
    /// The packages that a module call or `tfgate.hcl` has named. No file can read any other.
    named: RefCell<FxHashSet<String>>,
}

impl FetchedPackages {
    pub fn in_project(top: &str) -> FetchedPackages {
        FetchedPackages { folder: Some(path::join(top, FOLDER_IN_PROJECT)), named: RefCell::default() }
    }

    /// The rest of a path that lies where the packages appear. It starts with a package's name, or is empty.
    pub fn path_within<'p>(&self, place: &'p str) -> Option<&'p str> {
        let folder = self.folder.as_deref()?;
        if path::is_within(place, folder) { Some(place[folder.len()..].trim_start_matches('/')) } else { None }
    }

    pub fn is_named(&self, package_name: &str) -> bool {
        self.named.borrow().contains(package_name)
    }

    /// The record of a package, if it is in the cache. From now on, its files can be read.
    pub fn open(&self, files: &Files, package: &Package) -> Result<FetchedPackage, Unread> {
        let not_found = Unread::Failed(HostError::NotFound);
        let Some(folder) = &self.folder else { return Err(not_found) };
        self.named.borrow_mut().insert(package.name.clone());
        let top = path::join(folder, &package.name);
        match serde_json::from_slice(&files.bytes(&format!("{top}{RECORD_ENDING}"))?) {
            Ok(record) => Ok(FetchedPackage { record, top }),
            Err(_) => Err(not_found),
        }
    }
}

pub struct FetchedPackage {
    pub record: FetchRecord,
    /// Where a run sees the top of the download.
    pub top: String,
}

impl FetchedPackage {
    /// The folder that a source names after `//`. As in Terraform, that may be a pattern with exactly one match.
    pub fn folder(&self, files: &Files, subfolder: &str) -> Result<String, Unread> {
        let mut matches = vec![self.top.clone()];
        for step in path::clean(&format!("./{}/{subfolder}", self.record.subfolder)).split('/') {
            let mut inner_matches = Vec::new();
            for folder in &matches {
                inner_matches.extend(folders_matching(files, folder, step)?);
            }
            matches = inner_matches;
        }
        match &matches[..] {
            [only] if path::is_within(only, &self.top) => Ok(only.clone()),
            _ => Err(Unread::Failed(HostError::NotFound)),
        }
    }
}

fn folders_matching(files: &Files, folder: &str, step: &str) -> Result<Vec<String>, Unread> {
    if !step.contains(['*', '[']) {
        return Ok(vec![path::join(folder, step)]);
    }
    let Some(matcher) = globset::Glob::new(step).ok().as_ref().and_then(Matcher::glob) else { return Ok(Vec::new()) };
    let mut folders = Vec::new();
    for entry in files.entries(folder)?.iter() {
        if entry.kind == Kind::Directory && matcher.is_match(&entry.name) {
            folders.push(path::join(folder, &entry.name));
        }
    }
    Ok(folders)
}
