//! Finding policy files on disk, and parsing each folder of them once.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::SelectedPolicies;
use super::namespace::Namespace;
use crate::files::{Files, LoadError, Node, Unread, path};
use crate::host::Kind;
use crate::limits::{self, Limit};
use crate::source::{Span, Tier};

pub const POLICY_ENDING: &str = ".policy.hcl";

#[derive(Default)]
pub struct PolicyLoader {
    namespaces: RefCell<BTreeMap<String, Rc<Namespace>>>,
}

impl PolicyLoader {
    /// The policies in these files, with the rest of each folder behind them. Paths are absolute.
    pub fn select(&self, files: &Files, paths: &[String]) -> Result<Vec<SelectedPolicies>, LoadError> {
        let mut by_folder = BTreeMap::<String, Vec<&String>>::new();
        paths.iter().for_each(|path| by_folder.entry(path::join(path, "..")).or_default().push(path));
        let selections: Vec<_> =
            by_folder.iter().map(|(folder, chosen)| self.selection(files, folder, chosen)).collect();
        selections.into_iter().collect()
    }

    fn selection(&self, files: &Files, folder: &str, chosen: &[&String]) -> Result<SelectedPolicies, LoadError> {
        let source = |path: &str| files.source(path, Tier::Policy).map_err(|why| LoadError::Unread(path.into(), why));
        let sources: Vec<_> = chosen.iter().map(|path| source(path)).collect();
        // A file with another ending, which the user has named all the same, stands alone.
        let key = chosen.iter().find(|path| !path.ends_with(POLICY_ENDING)).map_or(folder, |path| path.as_str());
        let cached = self.namespaces.borrow().get(key).cloned();
        let namespace = match cached {
            Some(namespace) => namespace,
            None => {
                let entries = files.entries(folder).map_err(|why| LoadError::Unread(folder.into(), why))?;
                let siblings =
                    entries.iter().filter(|entry| is_visible(&entry.name) && entry.name.ends_with(POLICY_ENDING));
                let mut paths: Vec<String> = siblings.map(|entry| path::join(folder, &entry.name)).collect();
                paths.extend(chosen.iter().filter(|path| !path.ends_with(POLICY_ENDING)).map(|path| path.to_string()));
                let texts: Vec<_> = paths.iter().map(|path| source(path)).collect();
                let namespace = Rc::new(Namespace::new(folder, &texts.into_iter().collect::<Result<Vec<_>, _>>()?));
                self.namespaces.borrow_mut().insert(key.into(), namespace.clone());
                namespace
            }
        };
        let spans =
            sources.into_iter().map(|source| source.map(|source| source.span())).collect::<Result<Vec<Span>, _>>()?;
        Ok(SelectedPolicies::new(namespace, spans))
    }
}

fn is_visible(name: &str) -> bool {
    !name.starts_with('.') && name != "node_modules"
}

/// The path itself if it is a file, and otherwise the files below it that have this ending, in order.
pub fn find_files(files: &Files, top: &str, ending: &str) -> Result<Vec<String>, LoadError> {
    let (mut found, mut unread, mut folders) = (Vec::new(), None, vec![(top.to_string(), 0)]);
    let mut entered = FxHashSet::default();
    while let Some((folder, depth)) = folders.pop() {
        match files.node(&folder) {
            Ok(Node::File(_)) => found.extend((depth == 0).then_some(folder)),
            Ok(Node::Folder(_)) if depth > limits::FOLDER_DEPTH => {
                return Err(LoadError::Unread(top.into(), Unread::Past(Limit::FolderDepth)));
            }
            // Links can make countless ways to one folder.
            Ok(Node::Folder(_)) if !entered.insert(files.real_folder(&folder)) => {}
            Ok(Node::Folder(entries)) => {
                for entry in entries.iter().filter(|entry| is_visible(&entry.name)) {
                    let path = path::join(&folder, &entry.name);
                    match entry.kind {
                        Kind::File | Kind::Link if entry.name.ends_with(ending) => found.push(path),
                        Kind::Directory | Kind::Link => folders.push((path, depth + 1)),
                        Kind::File | Kind::Other => {}
                    }
                }
            }
            Err(why) => unread = unread.or(Some(LoadError::Unread(folder, why))),
        }
    }
    found.sort();
    unread.map_or(Ok(found), Err)
}
