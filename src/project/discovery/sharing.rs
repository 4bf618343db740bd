//! Which roots use a variables file that belongs to no one module, by the variables that they declare.

use std::collections::{BTreeMap, BTreeSet};

use super::modules::is_deployable;
use super::root::Root;
use super::variables_file::VariablesFile;
use super::words::{are_different_stages, from_common_folder, stages_in};
use crate::files::path;

/// How many folders up from a file, and then down to a root, the search goes.
const LEVELS_SEARCHED: usize = 4;
/// A root that is more folders away than this must declare all that the file sets.
const NEAR: usize = 5;

/// Gives each file to the nearest roots that have use for it, among those that have no files of their own.
pub fn share_out<'a>(loose_files: &[&'a VariablesFile], roots: &mut [Root<'a>]) {
    if roots.iter().all(|root| root.has_own_files) {
        return;
    }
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
        let mut users = nearest_users(file, roots, &roots_below);
        let is_shared = users.len() > 1;
        users.retain(|position| !roots[*position].has_own_files);
        users_by_folder.entry(&file.folder).or_default().extend(&users);
        users_by_file.push((users, is_shared));
    }
    for (file, (mut users, is_shared)) in loose_files.iter().zip(users_by_file) {
        // An empty or encrypted file tells nothing, so it goes where the files beside it go.
        if file.names.is_empty() {
            users.extend(&users_by_folder[file.folder.as_str()]);
        }
        if file.names.is_empty() && users.is_empty() {
            users.extend(only_root_near(file, &roots_below));
        }
        let is_shared = is_shared || users.len() > 1;
        for position in users {
            let root = &mut roots[position];
            if !root.has_own_files {
                root.files.push(file);
                root.has_guessed_files |= is_shared || !file.fits(&root.found.module);
            }
        }
    }
}

/// A root that declares some of a file's variables.
struct Candidate<'r, 'a> {
    position: usize,
    root: &'r Root<'a>,
    declared_count: usize,
}

fn nearest_users(file: &VariablesFile, roots: &[Root], roots_below: &BTreeMap<String, Vec<usize>>) -> Vec<usize> {
    for folder in path::ancestors(&file.folder).take(LEVELS_SEARCHED) {
        let mut candidates = Vec::new();
        for &position in roots_below.get(&folder).into_iter().flatten() {
            let root = &roots[position];
            let declared_count = file.count_declared_by(&root.found.module);
            // A root with files of its own takes no more, but keeps this one from a root that suits it less.
            if declared_count > 0 && (root.has_own_files || paths_agree(file, root, declared_count)) {
                candidates.push(Candidate { position, root, declared_count });
            }
        }
        let users = users_among(file, candidates);
        if !users.is_empty() {
            return users;
        }
    }
    Vec::new()
}

fn paths_agree(file: &VariablesFile, root: &Root, declared_count: usize) -> bool {
    let (module_path, file_path) = from_common_folder(root.found.folder, &file.path);
    let distance = module_path.split('/').count() + file_path.matches('/').count();
    (distance <= NEAR || declared_count == file.names.len())
        && !are_different_stages(&stages_in(module_path), &stages_in(file_path))
}

fn users_among(file: &VariablesFile, mut candidates: Vec<Candidate>) -> Vec<usize> {
    let is_needed = |root: &Root| !root.found.is_in_library && supplies_most_needs(file, root);
    candidates.retain(|candidate| file.fits(&candidate.root.found.module) || is_needed(candidate.root));
    if candidates.iter().any(|candidate| !candidate.root.found.is_in_library) {
        candidates.retain(|candidate| !candidate.root.found.is_in_library);
    }
    let most_declared = candidates.iter().map(|candidate| candidate.declared_count).max();
    let mut users = Vec::new();
    for Candidate { position, root, declared_count } in candidates {
        let wants_values = !root.needs.is_empty() || root.automatic_files.is_empty();
        if Some(declared_count) == most_declared
            || is_needed(root)
            || (wants_values && is_deployable(&root.found.module))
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
