//! Which of a module's variables files are used together, as one environment.

use std::collections::{BTreeMap, BTreeSet};

use super::{VariablesFile, names};
use crate::files::path;
use crate::project::role::{is_loaded_automatically, without_tfvars_ending};

/// The names of variables files that hold what all environments have in common.
const SHARED_NAMES: [&str; 9] =
    ["base", "common", "default", "defaults", "global", "globals", "secret", "secrets", "shared"];

/// The files that a module is run with in one environment.
pub struct FileSet<'a> {
    /// What tells it from the module's other sets. It may be empty if there are no others.
    pub name: String,
    /// In the order that Terraform is given them.
    pub files: Vec<&'a VariablesFile>,
}

/// The files that only one environment has.
struct OwnFiles<'a> {
    /// Their folder, or the path of the one file without its ending.
    path: &'a str,
    files: Vec<&'a VariablesFile>,
}

/// A module has at least one set, even if it has no files.
pub fn file_sets<'a>(module: &str, files: &'a [VariablesFile]) -> Vec<FileSet<'a>> {
    let mut shared_files = Vec::new();
    let mut own_files = Vec::new();
    for file in files {
        if is_loaded_automatically(&file.path) && file.folder == module {
            continue;
        }
        if has_shared_name(file) {
            shared_files.push(file);
        } else {
            own_files.push(file);
        }
    }
    // A file in a deeper folder comes later, and so overrides those above it.
    shared_files.sort_by_key(|file| file.path.matches('/').count());

    if own_files.is_empty() {
        let are_in_one_folder = shared_files.iter().all(|file| file.folder == shared_files[0].folder);
        if are_in_one_folder {
            return vec![FileSet { name: String::new(), files: shared_files }];
        }
        // Files such as dev/common.tfvars and prod/common.tfvars are not shared after all.
        own_files = std::mem::take(&mut shared_files);
    }

    let groups = group_by_environment(module, own_files);
    let paths: Vec<&str> = groups.iter().map(|group| group.path).collect();
    let mut sets = Vec::new();
    for (group, name) in groups.iter().zip(names::without_common_start_and_end(&paths)) {
        let mut files = shared_files.clone();
        files.retain(|shared| shared.folder == module || path::is_within(group.path, &shared.folder));
        files.extend(&group.files);
        sets.push(FileSet { name, files });
    }
    sets
}

fn has_shared_name(file: &VariablesFile) -> bool {
    without_tfvars_ending(path::file_name(&file.path)).is_some_and(|stem| SHARED_NAMES.contains(&stem))
}

/// Each file is an environment, unless the environments have a folder each.
fn group_by_environment<'a>(module: &str, own_files: Vec<&'a VariablesFile>) -> Vec<OwnFiles<'a>> {
    let mut files_by_folder = BTreeMap::<&str, Vec<&VariablesFile>>::new();
    for file in own_files {
        files_by_folder.entry(&file.folder).or_default().push(file);
    }
    let has_several_folders = files_by_folder.len() > 1;
    let mut groups = Vec::new();
    for (folder, files) in files_by_folder {
        if has_several_folders && folder != module && are_one_environment(&files) {
            groups.push(OwnFiles { path: folder, files });
            continue;
        }
        for file in files {
            groups.push(OwnFiles { path: without_tfvars_ending(&file.path).unwrap_or_default(), files: vec![file] });
        }
    }
    groups
}

/// True if the files of a folder make up one environment, which then takes the folder's name.
fn are_one_environment(files: &[&VariablesFile]) -> bool {
    if let [only] = files {
        // A name such as terraform.tfvars says nothing of the environment.
        return is_loaded_automatically(&only.path);
    }
    // Files that set the same variable are alternatives, and not parts of one whole.
    let mut names_seen = BTreeSet::new();
    for file in files {
        for name in &file.names {
            if !names_seen.insert(name) {
                return false;
            }
        }
    }
    true
}
