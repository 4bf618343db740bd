//! Which of the variables that a discovered environment lacks are presumed to come from the pipeline.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use super::file_sets::FileSet;
use super::pipeline;
use super::root::Root;
use super::variables_file::VariablesFile;
use crate::files::{Files, path};
use crate::project::folder_contents::FolderContents;
use crate::source::Str;

pub struct Presumptions<'a> {
    files: &'a Files,
    contents: &'a FolderContents,
    project_folder: &'a str,
    /// A pipeline may pass a backend's settings with `-var-file` too.
    backend_files: &'a [&'a VariablesFile],
    /// Scripts are read only if some variable has no real value.
    scripts_by_variable: OnceCell<BTreeMap<Str, BTreeSet<String>>>,
}

impl<'a> Presumptions<'a> {
    pub fn new(
        files: &'a Files,
        contents: &'a FolderContents,
        project_folder: &'a str,
        backend_files: &'a [&'a VariablesFile],
    ) -> Presumptions<'a> {
        Presumptions { files, contents, project_folder, backend_files, scripts_by_variable: OnceCell::new() }
    }

    /// The variables for each of a root's sets, in their order.
    pub fn for_each_set(&self, root: &Root, sets: &[FileSet]) -> Vec<Vec<Str>> {
        let mut set_by_some = BTreeSet::new();
        for file in sets.iter().flat_map(|set| &set.files) {
            set_by_some.extend(&file.names);
        }
        // One environment has no sibling to tell by, unless its files are only our guess.
        let has_siblings = sets.len() > 1 || root.has_guessed_files;

        let mut all = Vec::new();
        for set in sets {
            let files = [&root.automatic_files[..], &set.files].concat();
            // With no values, or with a file that may set anything, what is missing is unknown in any case.
            if files.is_empty() || files.iter().any(|file| file.is_unseen) {
                all.push(Vec::new());
                continue;
            }
            // Common files alone do not show that this root is deployed in their environment.
            let is_doubtful = root.has_guessed_files && set.files.iter().all(|file| file.has_shared_name());
            let mut presumed = Vec::new();
            for name in lacked_by(root, set) {
                let is_set_by_none = !set_by_some.contains(name) && (has_siblings || self.is_hinted_at(root, name));
                if is_doubtful || is_set_by_none || self.is_set_by_script(root, name) {
                    presumed.push(name.clone());
                }
            }
            // A default that is null or empty often awaits the pipeline's value.
            for variable in root.found.module.variables().filter(|variable| variable.has_placeholder()) {
                let is_set = files.iter().any(|file| file.names.contains(&variable.name));
                if !is_set && self.is_set_by_script(root, &variable.name) {
                    presumed.push(variable.name.clone());
                }
            }
            all.push(presumed);
        }
        all
    }

    fn is_set_by_script(&self, root: &Root, name: &Str) -> bool {
        self.scripts_that_set(name).any(|script| !pipeline::is_prose(script) && self.may_be_for(root, script))
    }

    /// These signs are too weak to count against a sibling that sets the variable.
    fn is_hinted_at(&self, root: &Root, name: &Str) -> bool {
        self.backend_files.iter().any(|file| file.names.contains(name) && self.may_be_for(root, &file.path))
            || self.scripts_that_set(name).any(|script| self.may_be_for(root, script))
    }

    fn scripts_that_set(&self, name: &Str) -> impl Iterator<Item = &String> {
        let read_scripts = || pipeline::scripts_by_variable(self.files, &self.contents.scripts, self.project_folder);
        self.scripts_by_variable.get_or_init(read_scripts).get(name).into_iter().flatten()
    }

    /// True unless the file lies in some other module.
    fn may_be_for(&self, root: &Root, file: &str) -> bool {
        let nearest_module = path::ancestors(file).find(|folder| self.contents.modules.contains(folder));
        nearest_module.is_none_or(|module| path::is_within(root.found.folder, &module))
    }
}

/// A secret is left to the pipeline in any case.
pub fn lacked_by<'r>(root: &'r Root, set: &FileSet) -> BTreeSet<&'r Str> {
    let mut lacked = BTreeSet::new();
    for name in &root.needs {
        let is_secret = root.found.module.variable(name).is_some_and(|variable| variable.is_secret());
        if !is_secret && set.files.iter().all(|file| !file.names.contains(name)) {
            lacked.insert(name);
        }
    }
    lacked
}
