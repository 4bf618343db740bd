//! The variables files that are for something other than an environment.

use std::collections::{BTreeMap, BTreeSet};

use super::LeftOut;
use super::modules::{FoundModule, Modules, targets_of_links};
use super::variables_file::VariablesFile;
use super::words::{self, from_common_folder, has_word_from};
use crate::eval::Runtime;
use crate::files::{Files, LoadError, path};
use crate::module::config::{Library, Module};
use crate::project::folder_contents::FolderContents;
use crate::project::role::is_loaded_automatically;
use crate::source::Str;

pub struct OtherUses<'a> {
    files: &'a Files,
    top: &'a str,
    modules: &'a Modules<'a>,
    link_targets: BTreeSet<String>,
    test_folders: BTreeSet<String>,
    /// Whether some one module declares all of these names. Many files have the same.
    is_declared: BTreeMap<&'a BTreeSet<Str>, bool>,
}

impl<'a> OtherUses<'a> {
    pub fn new(files: &'a Files, contents: &'a FolderContents, modules: &'a Modules<'a>) -> OtherUses<'a> {
        OtherUses {
            files,
            top: contents.top(),
            modules,
            link_targets: targets_of_links(files, &contents.modules),
            test_folders: contents.test_files.iter().map(|test| path::join(test, "..")).collect(),
            is_declared: BTreeMap::new(),
        }
    }

    pub fn of(&mut self, file: &'a VariablesFile, owners: &[&FoundModule]) -> Option<LeftOut> {
        if owners.iter().any(|owner| file.is_loaded_by(owner.folder)) {
            return None;
        }
        if file.is_template {
            return Some(LeftOut::Template);
        }
        let is_for_backend = match owners.first() {
            Some(owner) => is_backend_of(&owner.module, file),
            None => self.is_some_backend(file),
        };
        if is_for_backend {
            return Some(LeftOut::BackendSettings);
        }
        let is_linked_to = self.link_targets.contains(&self.files.real_file(&file.path));
        if is_linked_to && (owners.is_empty() || is_loaded_automatically(&file.path)) {
            return Some(LeftOut::LinkedFiles);
        }
        let nearest_module = path::ancestors(&file.folder).find_map(|folder| self.modules.get(folder.as_str()));
        if let Some(why @ (LeftOut::Template | LeftOut::ForTests)) = nearest_module.and_then(|found| found.left_out) {
            return Some(why);
        }
        (is_loaded_automatically(&file.path) && self.test_folders.contains(&file.folder)).then_some(LeftOut::ForTests)
    }

    /// For a file that belongs to no module.
    fn is_some_backend(&mut self, file: &'a VariablesFile) -> bool {
        let is_called_backend = has_word_from(&path::relative(self.top, &file.path), &words::BACKENDS);
        if is_called_backend && (file.names.is_empty() || file.has_only_backend_arguments()) {
            return true;
        }
        if !is_called_backend && !file.has_only_backend_arguments() {
            return false;
        }
        let declares_all = |found: &FoundModule| file.count_declared_by(&found.module) == file.names.len();
        !*self.is_declared.entry(&file.names).or_insert_with(|| self.modules.values().any(declares_all))
    }
}

/// True if the file holds settings for the module's backend, or is a template, and so has no values for the module.
pub fn has_no_values_for(runtime: &Runtime, library: &Library, module: &str, file: &str) -> Result<bool, LoadError> {
    let file = VariablesFile::read(runtime, file)?;
    let module = library.module(runtime, module).map_err(|why| LoadError::Unread(module.into(), why))?;
    Ok(file.is_template || is_backend_of(&module, &file))
}

/// A module may have variables with the names of a backend's arguments, and may itself be called backend.
fn is_backend_of(module: &Module, file: &VariablesFile) -> bool {
    let (_, own_path) = from_common_folder(&module.folder, &file.path);
    let is_called_backend =
        has_word_from(own_path, &words::BACKENDS) && !has_word_from(path::file_name(&module.folder), &words::BACKENDS);
    if !file.has_only_backend_arguments() {
        return is_called_backend && (file.names.is_empty() || !file.fits(module));
    }
    if is_called_backend {
        return true;
    }
    if has_word_from(own_path, &words::STATES) {
        let sets_all_required =
            module.variables().all(|variable| variable.default.is_some() || file.names.contains(&variable.name));
        if !sets_all_required {
            return true;
        }
    }
    file.names.iter().any(|name| words::BACKEND_PLACES.has(name) && module.variable(name).is_none())
}
