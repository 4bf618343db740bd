//! Finding the paths that match a pattern such as `envs/*/vars-*.tfvars`. Each part of it has at most one `*`.

use crate::files::{Files, path};
use crate::host::Kind;

pub struct PathMatch {
    pub path: String,
    /// What the stars stood for, joined by `/`.
    pub key: String,
}

pub struct PatternSearch {
    pub matches: Vec<PathMatch>,
    /// The folders on the way to the matches, whether or not listing them succeeded.
    pub listed_folders: Vec<String>,
}

/// A path that matches the first parts of the pattern.
struct PartialMatch {
    path: String,
    keys: Vec<String>,
}

/// A `*` does not match a name that starts with a dot.
pub fn search(files: &Files, folder: &str, pattern: &str) -> PatternSearch {
    // The folders before the first `*` need not be listed.
    let before_star = pattern.split('*').next().unwrap_or_default();
    let (fixed_start, rest) = pattern.split_at(before_star.rfind('/').map_or(0, |slash| slash + 1));
    let rest = path::join(".", rest);
    let parts: Vec<&str> = rest.split('/').collect();

    let mut partial_matches = vec![PartialMatch { path: path::join(folder, fixed_start), keys: Vec::new() }];
    let mut listed_folders = Vec::new();
    for (index, part) in parts.iter().enumerate() {
        let is_last_part = index + 1 == parts.len();
        let mut deeper = Vec::new();
        for partial in partial_matches {
            for entry in files.entries(&partial.path).unwrap_or_default().iter() {
                if is_last_part || entry.kind != Kind::File {
                    deeper.extend(partial.extended(part, &entry.name));
                }
            }
            listed_folders.push(partial.path);
        }
        partial_matches = deeper;
    }
    let matches = partial_matches.into_iter().map(|whole| PathMatch { path: whole.path, key: whole.keys.join("/") });
    PatternSearch { matches: matches.collect(), listed_folders }
}

impl PartialMatch {
    /// The match for an entry of this folder, if its name matches the next part of the pattern.
    fn extended(&self, part: &str, name: &str) -> Option<PartialMatch> {
        let key = match part.split_once('*') {
            None if name == part => None,
            Some((before, after)) if !name.starts_with('.') => Some(name.strip_prefix(before)?.strip_suffix(after)?),
            _ => return None,
        };
        let mut keys = self.keys.clone();
        keys.extend(key.map(String::from));
        Some(PartialMatch { path: path::join(&self.path, name), keys })
    }
}
