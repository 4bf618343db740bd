//! The variables that a repository's scripts and CI files give to Terraform. The files are only read, as text.

use std::collections::{BTreeMap, BTreeSet};

use super::words::{self, has_word_from};
use crate::files::{Files, path};
use crate::host::Kind;
use crate::source::{Str, decode};

/// What stands just before a variable's name, apart from spaces, quotes and an `=`.
const MARKS: [&str; 2] = ["TF_VAR_", "-var"];

/// True for a file that is not hidden and may run Terraform. The path is from the top of the search.
pub fn is_script(relative_path: &str) -> bool {
    let name = path::file_name(relative_path);
    let (start, ending) = name.rsplit_once('.').unwrap_or((name, ""));
    let is_yaml = matches!(ending, "yml" | "yaml");
    words::SCRIPTS.has(start)
        || words::SCRIPTS.has(ending)
        || (is_yaml && has_word_from(relative_path, &words::PIPELINES))
}

/// The files that name each variable after `TF_VAR_` or `-var`, among these scripts and the hidden CI files at the top
/// of the project.
pub fn scripts_by_variable(files: &Files, scripts: &[String], project_folder: &str) -> BTreeMap<Str, BTreeSet<String>> {
    let mut found = BTreeMap::<Str, BTreeSet<String>>::new();
    for script in scripts.iter().chain(&hidden_pipeline_files(files, project_folder)) {
        // A script that cannot be read only leaves its variables unexplained.
        let Ok(bytes) = files.bytes(script) else { continue };
        let text = decode(&bytes);
        for mark in MARKS {
            for start in memchr::memmem::find_iter(text.as_bytes(), mark) {
                let line_start = text[..start].rfind('\n').map_or(0, |end| end + 1);
                if !text[line_start..].trim_start().starts_with('#')
                    && let Some(name) = name_at_start(&text[start + mark.len()..])
                {
                    found.entry(name).or_default().insert(script.clone());
                }
            }
        }
    }
    found
}

/// True for a README, which shows what a person may do, and not what always happens.
pub fn is_prose(script: &str) -> bool {
    words::words_in(path::file_name(script)).first().is_some_and(|word| word == "readme")
}

fn name_at_start(text: &str) -> Option<Str> {
    let text = text.trim_start_matches([' ', '=', '"', '\'', '\\']);
    let end = text.find(|character: char| !character.is_alphanumeric() && !matches!(character, '_' | '-'))?;
    let is_assigned = text[end..].trim_start_matches([' ', '"', '\'']).starts_with(['=', ':', '?']);
    is_assigned.then(|| text[..end].into())
}

fn hidden_pipeline_files(files: &Files, project_folder: &str) -> Vec<String> {
    let mut found = Vec::new();
    let mut folders_to_list = vec![project_folder.to_string()];
    while let Some(folder) = folders_to_list.pop() {
        for entry in files.entries(&folder).unwrap_or_default().iter() {
            let is_wanted = if folder == project_folder {
                words::HIDDEN_PIPELINES.has(&entry.name)
            } else {
                entry.name != "node_modules"
            };
            match entry.kind {
                Kind::Directory if is_wanted => folders_to_list.push(path::join(&folder, &entry.name)),
                Kind::File if is_wanted => found.push(path::join(&folder, &entry.name)),
                _ => {}
            }
        }
    }
    found
}
