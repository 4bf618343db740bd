//! Which roots use a variables file that belongs to no one module, by the variables that they declare.

use std::collections::{BTreeMap, BTreeSet};

use super::Root;
use super::modules::is_deployable;
use super::variables_file::VariablesFile;
use super::words::{are_different_stages, from_common_folder, stages_in};
use crate::files::path;

/// How many folders up from a file, and then down to a root, the search goes.
const LEVELS_SEARCHED: usize = 4;
/// A root that is more folders away than this must declare all that the file sets.
const NEAR: usize = 5;

/// Gives each file to the nearest roots that have use for it, among those that have no files of their own.
pub fn share_out<'a>(loose_files: &[&'a VariablesFile], roots: &mut [Root<'a>]) {
    let mut roots_below = BTreeMap::<String, Vec<usize>>::new();
    for (position, root) in roots.iter().enumerate() {
        if root.found.stands_alone() {
            for folder in path::ancestors(root.found.folder).skip(1).take(LEVELS_SEARCHED) {
                roots_below.entry(folder).or_default().push(position);
            }
        }
    }
    let mut users_by_file = Vec::new();
    let mut users_by_folder = BTreeMap::<&str, BTreeSet<usize>>::new();
    for file in loose_files {
        let users = nearest_users(file, roots, &roots_below);
        users_by_folder.entry(&file.folder).or_default().extend(&users);
        users_by_file.push(users);
    }
    for (file, mut users) in loose_files.iter().zip(users_by_file) {
        // An empty or encrypted file tells nothing, so it goes where the files beside it go.
        if file.names.is_empty() {
            users.extend(&users_by_folder[file.folder.as_str()]);
        }
        if file.names.is_empty() && users.is_empty() {
            users.extend(only_root_near(file, &roots_below));
        }
        let is_shared = users.len() > 1;
        for position in users {
            let root = &mut roots[position];
            if !root.has_own_files {
                root.files.push(file);
                root.has_guessed_files |= is_shared || !file.fits(&root.found.module);
            }
        }
    }
}

fn nearest_users(file: &VariablesFile, roots: &[Root], roots_below: &BTreeMap<String, Vec<usize>>) -> Vec<usize> {
    for folder in path::ancestors(&file.folder).take(LEVELS_SEARCHED) {
        let mut candidates = Vec::new();
        for &position in roots_below.get(&folder).into_iter().flatten() {
            let found = roots[position].found;
            let (module_path, file_path) = from_common_folder(found.folder, &file.path);
            let declared_count = file.count_declared_by(&found.module);
            let distance = module_path.split('/').count() + file_path.matches('/').count();
            let least_declared = if distance > NEAR { file.names.len().max(1) } else { 1 };
            if declared_count >= least_declared && !are_different_stages(&stages_in(module_path), &stages_in(file_path))
            {
                candidates.push((position, declared_count));
            }
        }
        let users = users_among(file, roots, candidates);
        if !users.is_empty() {
            return users;
        }
    }
    Vec::new()
}

/// Takes the position of each root, with how many of the file's variables it declares.
fn users_among(file: &VariablesFile, roots: &[Root], mut candidates: Vec<(usize, usize)>) -> Vec<usize> {
    candidates.retain(|&(position, _)| {
        let root = &roots[position];
        file.fits(&root.found.module) || (!root.found.is_in_library && supplies_most_needs(file, root))
    });
    if candidates.iter().any(|&(position, _)| !roots[position].found.is_in_library) {
        candidates.retain(|&(position, _)| !roots[position].found.is_in_library);
    }
    let most_declared = candidates.iter().map(|&(_, declared_count)| declared_count).max();
    let mut users = Vec::new();
    for (position, declared_count) in candidates {
        let root = &roots[position];
        let wants_values = !root.needs.is_empty() || !root.has_automatic_files;
        if Some(declared_count) == most_declared
            || (supplies_most_needs(file, root) && !root.found.is_in_library)
            || (is_deployable(&root.found.module) && wants_values)
        {
            users.push(position);
        }
    }
    users
}

fn supplies_most_needs(file: &VariablesFile, root: &Root) -> bool {
    let supplied_count = root.needs.intersection(&file.names).count();
    supplied_count > 0 && supplied_count * 2 >= root.needs.len()
}

fn only_root_near(file: &VariablesFile, roots_below: &BTreeMap<String, Vec<usize>>) -> Option<usize> {
    let near = path::ancestors(&file.folder).take(LEVELS_SEARCHED).find_map(|folder| roots_below.get(&folder))?;
    if near.len() == 1 { near.first().copied() } else { None }
}
