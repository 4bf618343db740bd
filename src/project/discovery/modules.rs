//! The modules below a folder, and which of them Terraform may be run in.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::template::is_template;
use super::words::{self, has_word_from, is_below};
use super::{LeftOut, calls};
use crate::eval::Runtime;
use crate::files::{Files, LoadError, path};
use crate::host::Kind;
use crate::module::config::{Item, Library, Module, is_source_file};
use crate::project::folder_contents::FolderContents;
use crate::project::role::{is_loaded_automatically, is_variables_file};

pub struct FoundModule<'a> {
    pub folder: &'a str,
    pub module: Rc<Module>,
    pub is_called: bool,
    /// It lies below a folder such as `modules`, and has no backend.
    pub is_in_library: bool,
    /// Why it is no root module, whatever else is true of it.
    pub left_out: Option<LeftOut>,
}

pub type Modules<'a> = BTreeMap<&'a str, FoundModule<'a>>;

impl FoundModule<'_> {
    /// True if it is a root even with no variables file.
    pub fn stands_alone(&self) -> bool {
        self.left_out.is_none() && (!self.is_called || self.module.has_backend)
    }
}

/// True if it has a backend or configures a provider.
pub fn is_deployable(module: &Module) -> bool {
    module.has_backend || module.providers().next().is_some()
}

/// True if a module that has been given no values is there to be called, and not to be run by itself.
pub fn is_reusable(module: &Module, top: &str) -> bool {
    let needs_values = module.variables().any(|variable| variable.default.is_none());
    is_in_library(module, top) || (needs_values && !is_deployable(module) && module.folder != top)
}

/// True if the module is a starting point for new ones, and so may be incomplete.
pub fn is_scaffold(module: &Module, top: &str) -> bool {
    is_below(&words::SCAFFOLDS, top, &module.folder)
}

fn is_in_library(module: &Module, top: &str) -> bool {
    let mut is_in_library = false;
    for name in path::relative(top, &module.folder).split('/') {
        if has_word_from(name, &words::LIBRARIES) {
            is_in_library = true;
        } else if words::EXAMPLES.has(name) {
            is_in_library = false;
        }
    }
    is_in_library && !module.has_backend
}

pub fn read_modules<'a>(
    runtime: &Runtime,
    library: &Library,
    contents: &'a FolderContents,
    project_folder: &str,
) -> Result<Modules<'a>, LoadError> {
    // Every file is asked for before giving up, so that one round of fetching brings them all.
    let results: Vec<_> = contents.modules.iter().map(|folder| library.module(runtime, folder)).collect();
    for file in contents.variables_files.iter().chain(&contents.test_files) {
        let _ = runtime.files.node(file);
    }
    let mut modules = Modules::new();
    let mut called_folders = BTreeSet::new();
    for (folder, result) in contents.modules.iter().zip(results) {
        let module = result.map_err(|why| LoadError::Unread(folder.clone(), why))?;
        called_folders.extend(calls::called_folders(runtime.files, &module));
        let is_in_library = is_in_library(&module, project_folder);
        modules.insert(folder, FoundModule { folder, module, is_called: false, is_in_library, left_out: None });
    }

    let test_helpers = calls::folders_run_by_tests(runtime, contents)?;
    let link_targets = targets_of_links(runtime.files, &contents.modules);
    for found in modules.values_mut() {
        found.is_called = called_folders.contains(found.folder);
        let is_helper =
            test_helpers.contains(found.folder) && !is_below(&words::EXAMPLES, project_folder, found.folder);
        let is_fixture = !found.is_called
            && !is_deployable(&found.module)
            && is_below(&words::FIXTURES, contents.top(), found.folder);
        if is_only_linked(runtime.files, &found.module, &link_targets) {
            found.left_out = Some(LeftOut::LinkedFiles);
        } else if !found.is_called && is_template(&runtime.files.sources, &found.module.findings) {
            found.left_out = Some(LeftOut::Template);
        } else if (is_helper || is_fixture) && !found.module.has_backend {
            found.left_out = Some(LeftOut::ForTests);
        }
    }
    Ok(modules)
}

/// The real paths of the files that the links in these folders lead to.
pub fn targets_of_links(files: &Files, folders: &BTreeSet<String>) -> BTreeSet<String> {
    let mut targets = BTreeSet::new();
    for folder in folders {
        for entry in files.entries(folder).unwrap_or_default().iter() {
            if entry.kind == Kind::Link && (is_source_file(&entry.name) || is_loaded_automatically(&entry.name)) {
                targets.insert(files.real_file(&path::join(folder, &entry.name)));
            }
        }
    }
    targets
}

/// A folder may be run too, as when `dev` links to all the files of `prod`. Its name, its values or a lock file show that.
fn is_only_linked(files: &Files, module: &Module, link_targets: &BTreeSet<String>) -> bool {
    let folder = &module.folder;
    if link_targets.is_empty() || has_word_from(path::file_name(folder), &words::STAGES) {
        return false;
    }
    let makes_something = module.items.iter().any(|item| matches!(item, Item::Resource(_) | Item::Call(_)));
    let mut has_linked_file = false;
    for entry in files.entries(folder).unwrap_or_default().iter() {
        let is_own_values = makes_something && is_variables_file(&entry.name) && !is_loaded_automatically(&entry.name);
        if is_own_values || entry.name == ".terraform.lock.hcl" {
            return false;
        }
        if is_source_file(&entry.name) || is_loaded_automatically(&entry.name) {
            if entry.kind == Kind::Link || !link_targets.contains(&files.real_file(&path::join(folder, &entry.name))) {
                return false;
            }
            has_linked_file = true;
        }
    }
    has_linked_file
}
