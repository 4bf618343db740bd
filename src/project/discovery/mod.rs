//! Finding the root modules below a folder, and the environments of each, from the layout alone.
//!
//! 1. `modules.rs` reads the modules, and tells which cannot be roots.
//! 2. `owner.rs` gives a variables file to the module that it lies in or is named after, unless `other_uses.rs` finds
//!    that it is for no environment.
//! 3. `sharing.rs` gives each other file to the roots nearby that have use for it.
//! 4. `file_sets.rs` groups a root's files into environments, and `names.rs` names those.
//! 5. `missing_variables.rs` tells which of the values that they lack are left to the pipeline.

mod calls;
mod file_sets;
mod loose_files;
mod missing_variables;
mod modules;
mod names;
mod other_uses;
mod owner;
mod parts;
mod pipeline;
mod root;
mod sharing;
mod template;
mod variables_file;
mod words;

use std::collections::{BTreeMap, BTreeSet};

pub use calls::local_modules;
use file_sets::{FileSet, file_sets};
use loose_files::LooseFiles;
use missing_variables::{Presumptions, lacked_by};
use modules::{Modules, read_modules};
pub use modules::{is_reusable, is_scaffold, targets_of_links};
use other_uses::OtherUses;
pub use other_uses::has_no_values_for;
use owner::OwnerFinder;
pub(super) use pipeline::is_script;
use root::Root;
use variables_file::VariablesFile;

use super::folder_contents::FolderContents;
use super::role::is_loaded_automatically;
use super::{Environment, Project};
use crate::eval::Runtime;
use crate::files::{LoadError, Unread, path};
use crate::module::config::Library;
use crate::module::inputs::Argument;

/// What `discover` has found.
#[derive(Default)]
pub struct Discovered {
    /// In the order of their folders.
    pub environments: Vec<Environment>,
    /// The folders and the variables files that are in no environment, with the reason.
    pub left_out: BTreeMap<String, LeftOut>,
    /// The root modules that have required variables, and no variables file.
    pub roots_without_values: BTreeSet<String>,
}

impl Discovered {
    /// True if the variables file only shows what a real one looks like.
    pub fn is_sample(&self, file: &str) -> bool {
        self.environments.iter().any(|environment| environment.is_sample && environment.reads(file))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LeftOut {
    /// It is a variables file that no module has use for.
    WithoutModule,
    BackendSettings,
    /// It is checked wherever it is linked.
    LinkedFiles,
    /// Only `terraform test` uses it.
    ForTests,
    Template,
}

/// The variables files, by where their paths say that they belong.
#[derive(Default)]
struct SortedFiles<'a> {
    by_module: BTreeMap<&'a str, Vec<&'a VariablesFile>>,
    /// Those that belong to no one module.
    loose: Vec<&'a VariablesFile>,
    for_backends: Vec<&'a VariablesFile>,
    left_out: BTreeMap<String, LeftOut>,
}

pub fn discover(runtime: &Runtime, library: &Library, project: &Project, top: &str) -> Result<Discovered, LoadError> {
    let contents = FolderContents::of(runtime.files, project, top)?;
    if let Some(error) = contents.unreadable {
        return Err(error);
    }
    let modules = read_modules(runtime, library, &contents, &project.folder)?;
    let all_files: Vec<_> = contents.variables_files.iter().map(|file| VariablesFile::read(runtime, file)).collect();
    let all_files = all_files.into_iter().collect::<Result<Vec<_>, _>>()?;
    let mut sorted = sort_files(runtime, &contents, &modules, &all_files);

    let mut roots = Vec::new();
    for found in modules.values() {
        let files = sorted.by_module.remove(found.folder).unwrap_or_default();
        if found.stands_alone() || !files.is_empty() {
            roots.push(Root::new(found, files));
        }
    }
    sharing::share_out(&sorted.loose, &mut roots);
    let presumptions = Presumptions::new(runtime.files, &contents, &project.folder, &sorted.for_backends);
    let environments = environments_of(&roots, &LooseFiles::new(&sorted.loose, top), &presumptions, top);
    if runtime.files.is_waiting() {
        return Err(LoadError::Unread(top.into(), Unread::Pending));
    }

    let mut left_out = sorted.left_out;
    for found in modules.values() {
        left_out.extend(found.left_out.map(|why| (found.folder.to_string(), why)));
    }
    let used_files: BTreeSet<&String> = environments.iter().flat_map(Environment::var_files).collect();
    for file in &all_files {
        let is_automatic = is_loaded_automatically(&file.path) && is_in_module(file, &modules);
        if !is_automatic && !used_files.contains(&file.path) {
            left_out.entry(file.path.clone()).or_insert(LeftOut::WithoutModule);
        }
    }
    let roots_without_values =
        roots.iter().filter(|root| root.lacks_all_values()).map(|root| root.found.folder.into()).collect();
    Ok(Discovered { environments, left_out, roots_without_values })
}

fn sort_files<'a>(
    runtime: &Runtime,
    contents: &FolderContents,
    modules: &'a Modules<'a>,
    files: &'a [VariablesFile],
) -> SortedFiles<'a> {
    let owner_finder = OwnerFinder::new(modules, contents.top());
    let mut other_uses = OtherUses::new(runtime.files, contents, modules);
    let mut sorted = SortedFiles::default();
    for file in files {
        let owners = owner_finder.owners_of(file);
        if let Some(why) = other_uses.of(file, &owners) {
            sorted.left_out.insert(file.path.clone(), why);
            if why == LeftOut::BackendSettings {
                sorted.for_backends.push(file);
            }
            continue;
        }
        for owner in &owners {
            sorted.by_module.entry(owner.folder).or_default().push(file);
        }
        // A file that lies in one module's folder is not for a module beside it.
        if owners.is_empty() && (!is_in_module(file, modules) || file.folder == contents.top()) {
            sorted.loose.push(file);
        }
    }
    sorted
}

fn is_in_module(file: &VariablesFile, modules: &Modules) -> bool {
    modules.get(file.folder.as_str()).is_some_and(|found| found.left_out.is_none())
}

fn environments_of(
    roots: &[Root],
    loose_files: &LooseFiles,
    presumptions: &Presumptions,
    top: &str,
) -> Vec<Environment> {
    let relative_folders: Vec<String> = roots.iter().map(|root| path::relative(top, root.found.folder)).collect();
    let root_names = names::without_common_start(&relative_folders);

    let mut unique_names = names::UniqueNames::default();
    let mut environments = Vec::new();
    for (root, root_name) in roots.iter().zip(&root_names) {
        let root_name = if root.found.folder == top { "" } else { root_name.as_str() };
        let mut environment_of = |set: &FileSet| Environment {
            name: Some(unique_names.take(&names::environment_name(root_name, &set.name, roots.len()))),
            folder: root.found.folder.into(),
            arguments: set.files.iter().map(|file| Argument::File(file.path.clone())).collect(),
            ..Environment::default()
        };
        let (sample_files, real_files): (Vec<_>, Vec<_>) =
            root.files.iter().copied().partition(|file| file.is_sample_for(root.found.folder));
        let mut sets = file_sets(root, &real_files, &loose_files.that_may_add_to(root));
        if sets.is_empty() {
            sets.push(FileSet { name: String::new(), files: Vec::new() });
        }
        for (set, presumed_supplied) in sets.iter().zip(presumptions.for_each_set(root, &sets)) {
            environments.push(Environment { presumed_supplied, ..environment_of(set) });
        }
        for set in file_sets(root, &sample_files, &[]) {
            let supplied_later = lacked_by(root, &set).into_iter().cloned().collect();
            environments.push(Environment { is_sample: true, supplied_later, ..environment_of(&set) });
        }
    }
    environments
}
