//! Finding policy files and test files on disk.

use rustc_hash::FxHashSet;

use crate::files::{Files, LoadError, Node, Unread, path};
use crate::host::Kind;
use crate::limits::{self, Limit};

pub const POLICY_ENDING: &str = ".policy.hcl";

/// False for the files and folders that a search passes over.
pub fn is_searched(name: &str) -> bool {
    !name.starts_with('.') && name != "node_modules"
}

/// A path that may be a folder, and how far below the top of the search it is.
struct PendingPath {
    path: String,
    depth: usize,
}

/// The path itself if it is a file, and otherwise the files below it that have this ending, in order.
pub fn find_files(files: &Files, top: &str, ending: &str) -> Result<Vec<String>, LoadError> {
    let mut found = Vec::new();
    let mut first_error = None;
    let mut entered_folders = FxHashSet::default();
    let mut pending = vec![PendingPath { path: top.to_string(), depth: 0 }];
    while let Some(PendingPath { path: current, depth }) = pending.pop() {
        let entries = match files.node(&current) {
            Ok(Node::Folder(entries)) => entries,
            Ok(Node::File(_)) if depth == 0 => return Ok(vec![current]),
            // This is a link to a file with another ending.
            Ok(Node::File(_)) => continue,
            // The search goes on, so that one round of fetching brings every folder that is not loaded yet.
            Err(why) => {
                first_error.get_or_insert(LoadError::Unread(current, why));
                continue;
            }
        };
        if depth > limits::FOLDER_DEPTH {
            return Err(LoadError::Unread(top.into(), Unread::Past(Limit::FolderDepth)));
        }
        // Links can make countless ways to one folder.
        if !entered_folders.insert(files.real_folder(&current)) {
            continue;
        }
        for entry in entries.iter().filter(|entry| is_searched(&entry.name)) {
            let path = path::join(&current, &entry.name);
            match entry.kind {
                Kind::File | Kind::Link if entry.name.ends_with(ending) => found.push(path),
                Kind::Directory | Kind::Link => pending.push(PendingPath { path, depth: depth + 1 }),
                Kind::File | Kind::Other => {}
            }
        }
    }
    if let Some(error) = first_error {
        return Err(error);
    }
    found.sort();
    Ok(found)
}
