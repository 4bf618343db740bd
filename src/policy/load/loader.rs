//! Reading the user's policy files, and parsing each folder of them once.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use super::search::is_searched;
use super::{Namespace, POLICY_ENDING};
use crate::files::{Files, LoadError, path};
use crate::policy::SelectedPolicies;
use crate::source::{Source, Tier};

#[derive(Default)]
pub struct PolicyLoader {
    /// By folder. A namespace that includes a file with another ending is kept by that file's path instead.
    namespaces: RefCell<BTreeMap<String, Rc<Namespace>>>,
}

impl PolicyLoader {
    /// The policies in these files, by folder. The folder's other policy files are loaded too, since they may declare
    /// inputs, locals and functions. Paths are absolute.
    pub fn select(&self, files: &Files, paths: &[String]) -> Result<Vec<SelectedPolicies>, LoadError> {
        let mut paths_by_folder = BTreeMap::<String, Vec<String>>::new();
        for file in paths {
            paths_by_folder.entry(path::join(file, "..")).or_default().push(file.clone());
        }
        // Every folder is tried before an error is returned, so that one round of fetching brings all their files.
        let mut results = Vec::new();
        for (folder, selected_paths) in &paths_by_folder {
            results.push(self.select_in_folder(files, folder, selected_paths));
        }
        results.into_iter().collect()
    }

    fn select_in_folder(&self, files: &Files, folder: &str, paths: &[String]) -> Result<SelectedPolicies, LoadError> {
        // The selected files are asked for even if the folder is not loaded yet.
        let selected_sources = read_all(files, paths);
        let namespace = self.namespace(files, folder, paths)?;
        let selected_spans = selected_sources?.iter().map(|source| source.span()).collect();
        Ok(SelectedPolicies::new(namespace, selected_spans))
    }

    fn namespace(&self, files: &Files, folder: &str, selected_paths: &[String]) -> Result<Rc<Namespace>, LoadError> {
        // The user may name a file that has another ending. It is no part of the folder's own namespace.
        let with_other_ending: Vec<&String> =
            selected_paths.iter().filter(|path| !path.ends_with(POLICY_ENDING)).collect();
        let key = with_other_ending.first().map_or(folder, |path| path.as_str());
        if let Some(namespace) = self.namespaces.borrow().get(key) {
            return Ok(namespace.clone());
        }
        let mut paths = policy_files_in(files, folder)?;
        paths.extend(with_other_ending.into_iter().cloned());
        let namespace = Rc::new(Namespace::parse(folder, &read_all(files, &paths)?));
        self.namespaces.borrow_mut().insert(key.into(), namespace.clone());
        Ok(namespace)
    }
}

fn policy_files_in(files: &Files, folder: &str) -> Result<Vec<String>, LoadError> {
    let entries = files.entries(folder).map_err(|why| LoadError::Unread(folder.into(), why))?;
    let mut paths = Vec::new();
    for entry in entries.iter() {
        if is_searched(&entry.name) && entry.name.ends_with(POLICY_ENDING) {
            paths.push(path::join(folder, &entry.name));
        }
    }
    Ok(paths)
}

/// Asks for every file before it returns an error, so that one round of fetching brings them all.
fn read_all(files: &Files, paths: &[String]) -> Result<Vec<Rc<Source>>, LoadError> {
    let mut results = Vec::new();
    for path in paths {
        results.push(files.source(path, Tier::Policy).map_err(|why| LoadError::Unread(path.clone(), why)));
    }
    results.into_iter().collect()
}
