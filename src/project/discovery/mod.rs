//! Finding the root modules below a folder, and the environments of each, from the layout alone.
//!
//! `owner.rs` gives each variables file to a module, `file_sets.rs` groups a module's files into environments, and
//! `names.rs` names those.

mod calls;
mod file_sets;
mod names;
mod owner;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

pub use calls::local_modules;
use file_sets::file_sets;
use owner::OwnerFinder;

use super::folder_contents::{FolderContents, is_for_backend};
use super::{Environment, Project};
use crate::eval::Runtime;
use crate::files::{LoadError, path};
use crate::module::config::{Library, Module, parse_variables_file};
use crate::module::inputs::Argument;
use crate::source::Str;

/// What `discover` has found.
pub struct Discovered {
    pub environments: Vec<Environment>,
    /// The variables files that fit no module, or several equally well.
    pub files_without_module: Vec<String>,
}

struct VariablesFile {
    path: String,
    folder: String,
    /// The variables that it sets.
    names: BTreeSet<Str>,
}

type ModulesByFolder<'a> = BTreeMap<&'a str, Rc<Module>>;

/// A module that Terraform is run in.
struct RootModule<'a> {
    folder: &'a str,
    files: Vec<VariablesFile>,
}

pub fn discover(runtime: &Runtime, library: &Library, project: &Project, top: &str) -> Result<Discovered, LoadError> {
    let contents = FolderContents::of(runtime.files, project, top)?;
    if let Some(error) = contents.unreadable {
        return Err(error);
    }
    let modules = read_modules(runtime, library, &contents)?;
    let mut called_folders = BTreeSet::new();
    for module in modules.values() {
        called_folders.extend(calls::called_folders(module));
    }

    let owner_finder = OwnerFinder::new(&modules, &called_folders);
    let mut files_by_module = BTreeMap::<&str, Vec<VariablesFile>>::new();
    let mut files_without_module = Vec::new();
    for file_path in &contents.variables_files {
        let file = VariablesFile::read(runtime, file_path)?;
        if let Some(owner) = owner_finder.owner_of(&file) {
            files_by_module.entry(owner).or_default().push(file);
        } else if !is_for_backend(top, file_path) {
            files_without_module.push(file.path);
        }
    }

    let mut roots = Vec::new();
    for (&folder, module) in &modules {
        let files = files_by_module.remove(folder).unwrap_or_default();
        if !called_folders.contains(folder) || !files.is_empty() || module.has_backend {
            roots.push(RootModule { folder, files });
        }
    }
    Ok(Discovered { environments: environments_of(&roots, top), files_without_module })
}

fn read_modules<'a>(
    runtime: &Runtime,
    library: &Library,
    contents: &'a FolderContents,
) -> Result<ModulesByFolder<'a>, LoadError> {
    // Every module and variables file is asked for before giving up, so that one round of fetching brings them all.
    let results: Vec<_> = contents.modules.iter().map(|folder| library.module(runtime, folder)).collect();
    for file in &contents.variables_files {
        let _ = runtime.files.node(file);
    }
    let mut modules = BTreeMap::new();
    for (folder, result) in contents.modules.iter().zip(results) {
        let module = result.map_err(|why| LoadError::Unread(folder.clone(), why))?;
        modules.insert(folder.as_str(), module);
    }
    Ok(modules)
}

impl VariablesFile {
    fn read(runtime: &Runtime, file: &str) -> Result<VariablesFile, LoadError> {
        let (body, _) = parse_variables_file(runtime, file).map_err(|why| LoadError::Unread(file.into(), why))?;
        let names = body.attributes.into_iter().map(|attribute| attribute.name.text).collect();
        Ok(VariablesFile { path: file.into(), folder: path::join(file, ".."), names })
    }
}

fn environments_of(roots: &[RootModule], top: &str) -> Vec<Environment> {
    let relative_folders: Vec<String> = roots.iter().map(|root| path::relative(top, root.folder)).collect();
    let root_names = names::without_common_start(&relative_folders);

    let mut unique_names = names::UniqueNames::default();
    let mut environments = Vec::new();
    for (root, root_name) in roots.iter().zip(&root_names) {
        let root_name = if root.folder == top { "" } else { root_name.as_str() };
        for set in file_sets(root.folder, &root.files) {
            let name = names::environment_name(root_name, &set.name, roots.len());
            environments.push(Environment {
                name: Some(unique_names.take(&name)),
                folder: root.folder.into(),
                arguments: set.files.iter().map(|file| Argument::File(file.path.clone())).collect(),
                ..Environment::default()
            });
        }
    }
    environments
}
