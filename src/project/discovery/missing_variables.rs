//! Which of the variables that a discovered environment lacks are presumed to come from the pipeline.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use super::file_sets::FileSet;
use super::{Root, pipeline};
use crate::files::Files;
use crate::source::Str;

pub struct Presumptions<'a> {
    files: &'a Files,
    scripts: &'a [String],
    project_folder: &'a str,
    /// A pipeline may pass a backend's settings with `-var-file` too.
    set_for_backends: BTreeSet<&'a Str>,
    /// Scripts are read only if some variable has no real value.
    set_by_scripts: OnceCell<BTreeSet<Str>>,
}

impl<'a> Presumptions<'a> {
    pub fn new(
        files: &'a Files,
        scripts: &'a [String],
        project_folder: &'a str,
        set_for_backends: BTreeSet<&'a Str>,
    ) -> Presumptions<'a> {
        Presumptions { files, scripts, project_folder, set_for_backends, set_by_scripts: OnceCell::new() }
    }

    /// The variables for each of a root's sets, in their order.
    pub fn for_each_set(&self, root: &Root, sets: &[FileSet]) -> Vec<Vec<Str>> {
        let lacked_by_set: Vec<BTreeSet<&Str>> = sets.iter().map(|set| lacked_by(root, set)).collect();
        let mut lacked_by_all: BTreeSet<&Str> = root.needs.iter().collect();
        for lacked in &lacked_by_set {
            lacked_by_all.retain(|name| lacked.contains(name));
        }
        // One environment has no sibling to tell by, unless its files are only our guess.
        if sets.len() == 1 && !root.has_guessed_files {
            lacked_by_all.clear();
        }
        let mut all = Vec::new();
        for (set, lacked) in sets.iter().zip(lacked_by_set) {
            let has_values = root.has_automatic_files || !set.files.is_empty();
            // Common files alone do not show that this root is deployed in their environment.
            let is_doubtful = root.has_guessed_files && set.files.iter().all(|file| file.has_shared_name());
            let mut presumed = Vec::new();
            for name in lacked {
                let is_presumed = is_doubtful || lacked_by_all.contains(name) || self.set_for_backends.contains(name);
                if has_values && (is_presumed || self.is_set_by_script(name)) {
                    presumed.push(name.clone());
                }
            }
            // A default that is null or empty often awaits the pipeline's value.
            for variable in root.found.module.variables().filter(|variable| variable.has_placeholder()) {
                let is_set = set.files.iter().any(|file| file.names.contains(&variable.name));
                if has_values && !is_set && self.is_set_by_script(&variable.name) {
                    presumed.push(variable.name.clone());
                }
            }
            all.push(presumed);
        }
        all
    }

    fn is_set_by_script(&self, name: &Str) -> bool {
        let read_scripts = || pipeline::variables_set_by(self.files, self.scripts, self.project_folder);
        self.set_by_scripts.get_or_init(read_scripts).contains(name)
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
