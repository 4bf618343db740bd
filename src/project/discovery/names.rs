//! Making short names for environments from the paths of their modules and files.

use std::collections::{BTreeSet, VecDeque};

use crate::source::Str;

/// The parts of a path between its slashes.
type Parts<'a> = VecDeque<&'a str>;

/// The root's name is empty for the top folder, and the set's name may be empty for a module's only set of files.
pub fn environment_name(root_name: &str, set_name: &str, root_count: usize) -> String {
    if set_name.is_empty() {
        return if root_name.is_empty() { "default".into() } else { root_name.into() };
    }
    if root_name.is_empty() || root_count == 1 { set_name.into() } else { format!("{root_name}/{set_name}") }
}

/// Drops the folders that all the paths start with. Each path keeps at least one part.
pub fn without_common_start(paths: &[String]) -> Vec<String> {
    let mut all: Vec<Parts> = paths.iter().map(|path| path.split('/').collect()).collect();
    drop_common_start(&mut all);
    joined(all)
}

/// As `without_common_start`, but it also drops the parts that all the paths end with.
pub fn without_common_start_and_end(paths: &[&str]) -> Vec<String> {
    let mut all: Vec<Parts> = paths.iter().map(|path| path.split('/').collect()).collect();
    drop_common_start(&mut all);
    drop_common_end(&mut all);
    joined(all)
}

fn drop_common_start(all: &mut [Parts]) {
    while !all.is_empty() && all.iter().all(|parts| parts.len() > 1 && parts.front() == all[0].front()) {
        for parts in all.iter_mut() {
            parts.pop_front();
        }
    }
}

fn drop_common_end(all: &mut [Parts]) {
    while !all.is_empty() && all.iter().all(|parts| parts.len() > 1 && parts.back() == all[0].back()) {
        for parts in all.iter_mut() {
            parts.pop_back();
        }
    }
}

fn joined(all: Vec<Parts>) -> Vec<String> {
    all.into_iter().map(|parts| Vec::from(parts).join("/")).collect()
}

#[derive(Default)]
pub struct UniqueNames {
    taken: BTreeSet<Str>,
}

impl UniqueNames {
    /// The name itself if it is free, or else the first free one of `name-2`, `name-3` and so on.
    pub fn take(&mut self, name: &str) -> Str {
        let mut unique = Str::from(name);
        let mut number = 2;
        while !self.taken.insert(unique.clone()) {
            unique = format!("{name}-{number}").into();
            number += 1;
        }
        unique
    }
}
