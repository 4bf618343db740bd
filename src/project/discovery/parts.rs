//! The parts that environments are put together from: a variables file, or a folder of them.

use std::collections::{BTreeMap, BTreeSet};

use super::variables_file::VariablesFile;
use super::words::{self, Words, are_different_stages, from_common_folder, stages_in, words_in};
use crate::files::path;
use crate::project::role::{is_loaded_automatically, without_tfvars_ending};
use crate::source::Str;

pub struct Part<'a> {
    /// What an environment of it is named after: its folder, or its one file without the ending.
    pub path: &'a str,
    pub files: Vec<&'a VariablesFile>,
    /// The variables that it sets.
    pub names: BTreeSet<&'a Str>,
    /// The words of its path that tell which environments it is for, such as `prod` and `eu`.
    pub label: Words,
    pub stages: Words,
}

impl<'a> Part<'a> {
    pub fn of_file(module: &str, file: &'a VariablesFile) -> Part<'a> {
        let stem_path = without_tfvars_ending(&file.path).unwrap_or_default();
        let mut part = Part::new(module, stem_path, vec![file]);
        for word in words_in(file.stem()) {
            if words::SHARED.has(&word) || words::SAMPLES.has(&word) {
                part.label.remove(&word);
            }
        }
        // In settings/prod/web.tfvars for stacks/web, it is the folder that names the environment.
        let is_named_after_module =
            words_in(file.stem()) == words_in(path::file_name(module)) && stages_in(file.stem()).is_empty();
        if !path::is_within(&file.folder, module) && is_named_after_module && !path::is_within(module, &file.folder) {
            part.path = &file.folder;
        }
        part
    }

    fn new(module: &str, path: &'a str, files: Vec<&'a VariablesFile>) -> Part<'a> {
        let (module_path, own_path) = from_common_folder(module, path);
        let module_words = [words_in(module_path), words_in(path::file_name(module))].concat();
        let mut label = Words::new();
        for word in words_in(own_path) {
            if !words::PLAIN.has(&word) && !module_words.contains(&word) {
                label.insert(word);
            }
        }
        let names = files.iter().flat_map(|file| &file.names).collect();
        Part { path, files, names, label, stages: stages_in(own_path) }
    }

    /// True if its path says that it holds for the other's environments, and maybe for more.
    pub fn covers(&self, other: &Part) -> bool {
        self.label.is_subset(&other.label) && !self.is_for_other_stage_than(other)
    }

    /// For a file with a shared name. One such as `prod-shared`, which `prod` would override in full, is checked apart.
    pub fn adds_to(&self, other: &Part) -> bool {
        let is_overridden = !self.names.is_empty() && self.names.is_subset(&other.names);
        let names_stage = !stages_in(self.files[0].stem()).is_empty();
        self.covers(other) && !(is_overridden && names_stage)
    }

    pub fn is_for_other_stage_than(&self, other: &Part) -> bool {
        are_different_stages(&self.stages, &other.stages)
    }

    /// True if the other sets most of the same variables, and so is used in its place.
    pub fn is_replaced_by(&self, other: &Part) -> bool {
        self.names.intersection(&other.names).count() * 2 > self.names.len()
    }
}

/// Each file is a part, unless the environments have a folder each.
pub fn parts_of<'a>(module: &str, files: &[&'a VariablesFile]) -> Vec<Part<'a>> {
    let mut files_by_folder = BTreeMap::<&str, Vec<&VariablesFile>>::new();
    for file in files {
        files_by_folder.entry(&file.folder).or_default().push(file);
    }
    let has_several_folders = files_by_folder.len() > 1;
    let mut parts = Vec::new();
    for (folder, files) in files_by_folder {
        if has_several_folders && folder != module && are_one_environment(&files) {
            parts.push(Part::new(module, folder, files));
        } else {
            parts.extend(files.into_iter().map(|file| Part::of_file(module, file)));
        }
    }
    parts
}

/// True if the files of a folder make up one environment, which then takes the folder's name.
fn are_one_environment(files: &[&VariablesFile]) -> bool {
    if let [only] = files {
        // A name such as terraform.tfvars says nothing of the environment.
        return is_loaded_automatically(&only.path);
    }
    // Files that set the same variable, or that name different stages, are alternatives.
    let mut names_seen = BTreeSet::new();
    let mut stages_seen = Words::new();
    for file in files {
        let stages = stages_in(file.stem());
        if are_different_stages(&stages, &stages_seen) || !file.names.iter().all(|name| names_seen.insert(name)) {
            return false;
        }
        stages_seen.extend(stages);
    }
    true
}
