//! The modules, variables files and policy files below a folder, told apart by their names.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::discovery::is_script;
use super::role::{is_loaded_automatically, is_variables_file};
use super::{DEPLOY_RECORD, Project};
use crate::files::{Files, LoadError, Unread, path};
use crate::host::{Entry, Kind};
use crate::module::config::is_source_file;
use crate::policy::POLICY_ENDING;

#[derive(Default)]
pub struct FolderContents {
    top: String,
    /// The folders that have Terraform files.
    pub modules: BTreeSet<String>,
    pub variables_files: BTreeSet<String>,
    /// The files of `terraform test`.
    pub test_files: Vec<String>,
    /// The files that may run Terraform.
    pub scripts: Vec<String>,
    pub policy_file_count: usize,
    /// The folders that `tfgate deploy` copied a module to. Their contents are left out.
    pub deployed_copy_count: usize,
    /// The error for a folder that could not be listed, if there was one.
    pub unreadable: Option<LoadError>,
}

impl FolderContents {
    /// It leaves out hidden and excluded paths and `node_modules`, and does not follow links to folders.
    pub fn of(files: &Files, project: &Project, top: &str) -> Result<FolderContents, LoadError> {
        let mut contents = FolderContents { top: top.into(), ..FolderContents::default() };
        let mut folders_to_list = vec![top.to_string()];
        while let Some(folder) = folders_to_list.pop() {
            match files.entries(&folder) {
                Err(why) => contents.unreadable = Some(LoadError::Unread(folder, why)),
                Ok(entries) if folder != top && is_deployed_copy(files, &folder, &entries) => {
                    contents.deployed_copy_count += 1;
                }
                Ok(entries) => folders_to_list.extend(contents.add_folder(project, folder, &entries)),
            }
        }
        if files.is_waiting() {
            return Err(LoadError::Unread(top.into(), Unread::Pending));
        }
        Ok(contents)
    }

    /// Notes the files of one folder, and returns its subfolders.
    fn add_folder(&mut self, project: &Project, folder: String, entries: &[Entry]) -> Vec<String> {
        let mut subfolders = Vec::new();
        for entry in entries {
            if entry.name.starts_with('.') || entry.name == "node_modules" {
                continue;
            }
            let entry_path = path::join(&folder, &entry.name);
            if project.excludes(&entry_path) {
                continue;
            }
            if entry.kind == Kind::Directory {
                subfolders.push(entry_path);
            } else if is_variables_file(&entry_path) {
                self.variables_files.insert(entry_path);
            } else if entry_path.ends_with(POLICY_ENDING) {
                self.policy_file_count += 1;
            } else if entry_path.ends_with(".tftest.hcl") || entry_path.ends_with(".tofutest.hcl") {
                self.test_files.push(entry_path);
            } else if is_script(&entry_path[self.top.len()..]) {
                self.scripts.push(entry_path);
            }
        }
        if has_source(entries) {
            self.modules.insert(folder);
        }
        subfolders
    }

    /// The folder that was searched.
    pub fn top(&self) -> &str {
        &self.top
    }

    /// True unless the file lies in another module, or the module loads it by itself.
    pub fn may_be_passed_to(&self, module: &str, file: &str) -> bool {
        if is_loaded_automatically(file) && path::join(file, "..") == module {
            return false;
        }
        path::ancestors(file).find(|folder| self.modules.contains(folder)).is_none_or(|nearest| nearest == module)
    }
}

/// The part of `DEPLOY_RECORD` that lists the files which `tfgate deploy` copied.
#[derive(Deserialize)]
struct DeployRecord {
    staged: BTreeMap<String, String>,
}

/// True if `tfgate deploy` copied all of a folder's Terraform files there. A template deployed in place is no copy.
fn is_deployed_copy(files: &Files, folder: &str, entries: &[Entry]) -> bool {
    let record_folder = path::join(DEPLOY_RECORD, "..");
    if entries.iter().all(|entry| entry.name != record_folder) {
        return false;
    }
    let Ok(bytes) = files.bytes(&path::join(folder, DEPLOY_RECORD)) else { return false };
    let Ok(record) = serde_json::from_slice::<DeployRecord>(&bytes) else { return false };
    entries.iter().all(|entry| !is_source_file(&entry.name) || record.staged.contains_key(&entry.name))
}

pub fn is_module(files: &Files, folder: &str) -> bool {
    has_source(&files.entries(folder).unwrap_or_default())
}

/// True if a folder's entries include a file that Terraform reads as part of a module.
pub fn has_source(entries: &[Entry]) -> bool {
    entries
        .iter()
        .any(|entry| entry.kind != Kind::Directory && !entry.name.starts_with('.') && is_source_file(&entry.name))
}
