//! Finding the root modules below a folder, and the environments of each, from the layout alone.
//!
//! 1. `modules.rs` reads the modules, and tells which cannot be roots.
//! 2. `owner.rs` gives a variables file to the module that it lies in or is named after.
//! 3. `sharing.rs` gives each other file to the roots nearby that have use for it.
//! 4. `file_sets.rs` groups a root's files into environments, and `names.rs` names those.
//! 5. `missing_variables.rs` tells which of the values that they lack are left to the pipeline.

mod calls;
mod file_sets;
mod missing_variables;
mod modules;
mod names;
mod owner;
mod parts;
mod pipeline;
mod sharing;
mod template;
mod variables_file;
mod words;

use std::collections::{BTreeMap, BTreeSet};

pub use calls::local_modules;
use file_sets::{FileSet, file_sets};
use missing_variables::{Presumptions, lacked_by};
use modules::{FoundModule, Modules, read_modules};
pub use modules::{is_reusable, is_scaffold, targets_of_links};
use owner::OwnerFinder;
pub(super) use pipeline::is_script;
use variables_file::VariablesFile;
use words::{from_common_folder, has_word_from};

use super::folder_contents::FolderContents;
use super::role::is_loaded_automatically;
use super::{Environment, Project};
use crate::eval::Runtime;
use crate::files::{LoadError, Unread, path};
use crate::module::config::Library;
use crate::module::inputs::Argument;
use crate::source::Str;

/// What `discover` has found.
#[derive(Default)]
pub struct Discovered {
    pub environments: Vec<Environment>,
    /// The folders and the variables files that are in no environment, with the reason.
    pub left_out: BTreeMap<String, LeftOut>,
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

/// A module that Terraform may be run in.
struct Root<'a> {
    found: &'a FoundModule<'a>,
    /// The variables files for it that Terraform does not load by itself.
    files: Vec<&'a VariablesFile>,
    has_automatic_files: bool,
    /// Some of its files lie in it or are named after it.
    has_own_files: bool,
    /// Only the variables that it declares tie it to its files, and they would tie other roots as well.
    has_guessed_files: bool,
    /// The required variables that its automatic files do not set.
    needs: BTreeSet<Str>,
}

pub fn discover(runtime: &Runtime, library: &Library, project: &Project, top: &str) -> Result<Discovered, LoadError> {
    let contents = FolderContents::of(runtime.files, project, top)?;
    if let Some(error) = contents.unreadable {
        return Err(error);
    }
    let modules = read_modules(runtime, library, &contents, &project.folder)?;
    let all_files: Vec<_> =
        contents.variables_files.iter().map(|file| VariablesFile::read(runtime, file, top)).collect();
    let all_files = all_files.into_iter().collect::<Result<Vec<_>, _>>()?;

    let mut discovered = Discovered::default();
    for found in modules.values() {
        discovered.left_out.extend(found.left_out.map(|why| (found.folder.to_string(), why)));
    }
    let link_targets = targets_of_links(runtime.files, &contents.modules);
    let owner_finder = OwnerFinder::new(&modules, top);
    let mut files_by_module = BTreeMap::<&str, Vec<&VariablesFile>>::new();
    let mut loose_files = Vec::new();
    for file in &all_files {
        let owners = owner_finder.owners_of(file);
        let is_linked_to = link_targets.contains(&runtime.files.real_file(&file.path));
        if let Some(why) = reason_to_leave_out(file, &owners, is_linked_to, &modules, &contents) {
            discovered.left_out.insert(file.path.clone(), why);
            continue;
        }
        for owner in &owners {
            files_by_module.entry(owner.folder).or_default().push(file);
        }
        if owners.is_empty() {
            loose_files.push(file);
        }
    }

    let mut roots = Vec::new();
    for found in modules.values() {
        let files = files_by_module.remove(found.folder).unwrap_or_default();
        if found.stands_alone() || !files.is_empty() {
            roots.push(Root::new(found, files));
        }
    }
    // A file that lies in one module's folder is not for a module beside it.
    let is_in_module = |file: &VariablesFile| modules.get(file.folder.as_str()).is_some_and(|it| it.left_out.is_none());
    let files_to_share: Vec<_> =
        loose_files.iter().copied().filter(|file| !is_in_module(file) || file.folder == top).collect();
    sharing::share_out(&files_to_share, &mut roots);

    let backend_files =
        all_files.iter().filter(|file| discovered.left_out.get(&file.path) == Some(&LeftOut::BackendSettings));
    let set_for_backends = backend_files.flat_map(|file| &file.names).collect();
    let presumptions = Presumptions::new(runtime.files, &contents.scripts, &project.folder, set_for_backends);
    discovered.environments = environments_of(&roots, &files_to_share, &presumptions, top);
    if runtime.files.is_waiting() {
        return Err(LoadError::Unread(top.into(), Unread::Pending));
    }
    let used_files: BTreeSet<&String> = discovered.environments.iter().flat_map(Environment::var_files).collect();
    for file in &all_files {
        let is_automatic = is_loaded_automatically(&file.path) && is_in_module(file);
        if !is_automatic && !used_files.contains(&file.path) {
            discovered.left_out.entry(file.path.clone()).or_insert(LeftOut::WithoutModule);
        }
    }
    Ok(discovered)
}

/// True if a file that is no template sets more than a backend would, and the module declares most of it.
pub fn has_values_for(runtime: &Runtime, library: &Library, module: &str, file: &str) -> Result<bool, LoadError> {
    let file = VariablesFile::read(runtime, file, module)?;
    let module = library.module(runtime, module).map_err(|why| LoadError::Unread(module.into(), why))?;
    let is_mostly_declared = file.count_declared_by(&module) * 2 > file.names.len();
    Ok(is_mostly_declared && !file.is_template && !file.has_only_backend_arguments())
}

fn reason_to_leave_out(
    file: &VariablesFile,
    owners: &[&FoundModule],
    is_linked_to: bool,
    modules: &Modules,
    contents: &FolderContents,
) -> Option<LeftOut> {
    if owners.iter().any(|owner| file.is_loaded_by(owner.folder)) {
        return None;
    }
    if file.is_template {
        return Some(LeftOut::Template);
    }
    if is_for_backend(file, owners, modules, contents.top()) {
        return Some(LeftOut::BackendSettings);
    }
    if is_linked_to && (owners.is_empty() || is_loaded_automatically(&file.path)) {
        return Some(LeftOut::LinkedFiles);
    }
    let nearest_module = path::ancestors(&file.folder).find_map(|folder| modules.get(folder.as_str()));
    if let Some(why @ (LeftOut::Template | LeftOut::ForTests)) = nearest_module.and_then(|found| found.left_out) {
        return Some(why);
    }
    let is_beside_test = || contents.test_files.iter().any(|test| path::join(test, "..") == file.folder);
    (is_loaded_automatically(&file.path) && is_beside_test()).then_some(LeftOut::ForTests)
}

/// A service may be called backend too, and a module may have variables with the names of a backend's arguments.
fn is_for_backend(file: &VariablesFile, owners: &[&FoundModule], modules: &Modules, top: &str) -> bool {
    let own_path = match owners.first() {
        Some(owner) => from_common_folder(owner.folder, &file.path).1.to_string(),
        None => path::relative(top, &file.path),
    };
    let is_called_so = has_word_from(&own_path, &words::BACKEND_PATHS);
    let is_declared = || modules.values().any(|found| file.count_declared_by(&found.module) == file.names.len());
    if file.has_only_backend_arguments() {
        let is_owned = owners.iter().any(|owner| file.count_declared_by(&owner.module) == file.names.len());
        let names_owner =
            owners.iter().any(|owner| has_word_from(path::file_name(owner.folder), &words::BACKEND_PATHS));
        return if is_called_so { !(is_owned && names_owner) } else { !is_owned && !is_declared() };
    }
    is_called_so && own_path.contains("backend") && (file.names.is_empty() || owners.is_empty() && !is_declared())
}

impl<'a> Root<'a> {
    fn new(found: &'a FoundModule<'a>, all_files: Vec<&'a VariablesFile>) -> Root<'a> {
        let (automatic_files, files): (Vec<_>, Vec<_>) =
            all_files.into_iter().partition(|file| file.is_loaded_by(found.folder));
        let mut needs = BTreeSet::new();
        for variable in found.module.variables() {
            if variable.default.is_none() && automatic_files.iter().all(|file| !file.names.contains(&variable.name)) {
                needs.insert(variable.name.clone());
            }
        }
        Root {
            found,
            has_own_files: files.iter().any(|file| !file.has_shared_name() && !file.is_sample),
            files,
            has_automatic_files: !automatic_files.is_empty(),
            has_guessed_files: false,
            needs,
        }
    }
}

fn environments_of(
    roots: &[Root],
    loose_files: &[&VariablesFile],
    presumptions: &Presumptions,
    top: &str,
) -> Vec<Environment> {
    let relative_folders: Vec<String> = roots.iter().map(|root| path::relative(top, root.found.folder)).collect();
    let root_names = names::without_common_start(&relative_folders);
    let loose_files: Vec<_> = loose_files.iter().copied().filter(|file| !file.is_sample).collect();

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
        let (sample_files, real_files): (Vec<_>, Vec<_>) = root.files.iter().copied().partition(|file| file.is_sample);
        let mut sets = file_sets(root, &real_files, &loose_files);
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
