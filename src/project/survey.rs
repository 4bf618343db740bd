//! The modules, variables files and policy files below a folder, by their names alone.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::role::{is_automatic, is_variables_file};
use super::{DEPLOY_RECORD, Project};
use crate::eval::Runtime;
use crate::files::{Files, LoadError, Unread, path};
use crate::host::{Entry, Kind};
use crate::module::config::{Library, is_source_file, parse_variables_file};
use crate::policy::POLICY_ENDING;

#[derive(Default)]
pub struct Survey {
    top: String,
    pub modules: BTreeSet<String>,
    pub variables: BTreeSet<String>,
    pub policies: usize,
    /// The copies that `tfgate deploy` made, which are passed over.
    pub staged: usize,
    /// A folder that could not be listed.
    pub unreadable: Option<LoadError>,
}

impl Survey {
    /// Links to folders are not followed.
    pub fn of(files: &Files, project: &Project, top: &str) -> Result<Survey, LoadError> {
        let (mut survey, mut queue) = (Survey { top: top.into(), ..Survey::default() }, vec![top.to_string()]);
        while let Some(folder) = queue.pop() {
            let entries = match files.entries(&folder) {
                Ok(entries) if folder != top && is_staged(files, &folder, &entries) => {
                    survey.staged += 1;
                    continue;
                }
                Ok(entries) => entries,
                Err(why) => {
                    survey.unreadable = Some(LoadError::Unread(folder, why));
                    continue;
                }
            };
            for entry in entries.iter().filter(|entry| !entry.name.starts_with('.') && entry.name != "node_modules") {
                match path::join(&folder, &entry.name) {
                    found if project.excludes(&found) => {}
                    found if entry.kind == Kind::Directory => queue.push(found),
                    found if is_variables_file(&found) => drop(survey.variables.insert(found)),
                    found => survey.policies += usize::from(found.ends_with(POLICY_ENDING)),
                }
            }
            survey.modules.extend(has_source(&entries).then_some(folder));
        }
        if files.is_waiting() { Err(LoadError::Unread(top.into(), Unread::Pending)) } else { Ok(survey) }
    }

    /// The variables files that checking a module by itself leaves unread. With no module, all of them.
    pub fn files_for(&self, module: Option<&str>, runtime: &Runtime, library: &Library) -> Vec<String> {
        let mut files = Vec::new();
        for file in &self.variables {
            if let Some(module) = module {
                let around = path::ancestors(file).find(|folder| self.modules.contains(folder));
                let is_read = is_automatic(file) && path::join(file, "..") == module;
                if is_read || around.is_some_and(|around| around != module) {
                    continue;
                }
            }
            // A service may be called backend too, and then its file sets the module's variables.
            if !is_for_backend(&self.top, file) || module.is_some_and(|it| is_for_module(file, it, runtime, library)) {
                files.push(file.clone());
            }
        }
        files
    }
}

/// True if the module declares most of what the file sets.
fn is_for_module(file: &str, module: &str, runtime: &Runtime, library: &Library) -> bool {
    let (Ok((body, _)), Ok(module)) = (parse_variables_file(runtime, file), library.module(runtime, module)) else {
        return false;
    };
    let declared = body.attributes.iter().filter(|attribute| module.variable(&attribute.name.text).is_some());
    declared.count() * 2 > body.attributes.len()
}

/// Whether the module here is a copy that `tfgate deploy` made. A template that is deployed in place is not.
fn is_staged(files: &Files, folder: &str, entries: &[Entry]) -> bool {
    #[derive(Deserialize)]
    struct Record {
        staged: BTreeMap<String, String>,
    }
    let read = || serde_json::from_slice(&files.bytes(&path::join(folder, DEPLOY_RECORD)).ok()?).ok();
    let own_folder = path::join(DEPLOY_RECORD, "..");
    let record = entries.iter().any(|entry| entry.name == own_folder).then(read).flatten();
    record.is_some_and(|Record { staged }| {
        entries.iter().all(|entry| !is_source_file(&entry.name) || staged.contains_key(&entry.name))
    })
}

/// Such a file is for `init -backend-config`.
pub fn is_for_backend(top: &str, file: &str) -> bool {
    path::relative(top, file).contains("backend")
}

pub fn is_module(files: &Files, folder: &str) -> bool {
    has_source(&files.entries(folder).unwrap_or_default())
}

pub fn has_source(entries: &[Entry]) -> bool {
    entries
        .iter()
        .any(|entry| entry.kind != Kind::Directory && !entry.name.starts_with('.') && is_source_file(&entry.name))
}
