//! The `environment` blocks that declare the environments which were discovered.

use std::collections::{BTreeMap, BTreeSet};

use super::list_of_strings;
use crate::eval::Runtime;
use crate::files::{Files, LoadError, path};
use crate::meter::Budget;
use crate::module::config::{Library, Module};
use crate::module::inputs::Inputs;
use crate::project::folder_contents::is_module;
use crate::project::{Environment, path_pattern};
use crate::source::Str;
use crate::syntax::write;

/// Its paths start from the project's folder.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct EnvironmentBlock {
    name: String,
    module: String,
    var_files: Vec<String>,
    supplied_later: BTreeSet<Str>,
}

/// The text of each block, in the order of their names.
pub fn environment_blocks(
    runtime: &Runtime,
    library: &Library,
    environments: &[Environment],
) -> Result<Vec<String>, LoadError> {
    let top = &runtime.folder;
    let never_set = variables_never_set(runtime.files, library, environments)?;
    let mut blocks = Vec::new();
    for environment in environments {
        blocks.push(EnvironmentBlock {
            name: environment.name.clone().unwrap_or_default().into(),
            module: path::relative(top, &environment.folder),
            var_files: environment.var_files().map(|file| path::relative(top, file)).collect(),
            supplied_later: never_set.get(&environment.folder).cloned().unwrap_or_default(),
        });
    }
    let mut blocks = merge_into_patterns(runtime.files, top, blocks);
    blocks.sort();
    Ok(blocks.iter().map(EnvironmentBlock::text).collect())
}

/// For each module's folder, the required variables that none of its environments sets.
fn variables_never_set(
    files: &Files,
    library: &Library,
    environments: &[Environment],
) -> Result<BTreeMap<String, BTreeSet<Str>>, LoadError> {
    let mut never_set = BTreeMap::new();
    for Environment { folder, arguments, .. } in environments {
        let _budget = Budget::open();
        let runtime = Runtime::new(files, folder);
        let module = library.module(&runtime, folder).map_err(|why| LoadError::Unread(folder.clone(), why))?;
        let inputs = Inputs::read(&runtime, std::iter::empty(), arguments)?;
        let names = never_set.entry(folder.clone()).or_insert_with(|| variables_to_set(&module, &inputs));
        for name in inputs.names_in_files() {
            names.remove(&name.text);
        }
    }
    Ok(never_set)
}

/// A module's required variables. There are none to list if it is a reusable module, or if a file did not parse.
fn variables_to_set(module: &Module, inputs: &Inputs) -> BTreeSet<Str> {
    let is_reusable = !inputs.has_any_for(module) && !module.has_backend;
    if is_reusable || inputs.is_damaged {
        return BTreeSet::new();
    }
    let required = module.variables().filter(|variable| variable.default.is_none());
    required.map(|variable| variable.name.clone()).collect()
}

/// Makes one block of several wherever a pattern matches just those, so that the next environment needs no edit.
fn merge_into_patterns(files: &Files, top: &str, blocks: Vec<EnvironmentBlock>) -> Vec<EnvironmentBlock> {
    let mut merged = Vec::new();
    let mut blocks_by_pattern = BTreeMap::<EnvironmentBlock, Vec<EnvironmentBlock>>::new();
    for block in blocks {
        match block.as_pattern() {
            Some(pattern) => blocks_by_pattern.entry(pattern).or_default().push(block),
            None => merged.push(block),
        }
    }
    for (pattern, members) in blocks_by_pattern {
        let member_paths: BTreeSet<String> = members.iter().map(|member| member.own_path().to_string()).collect();
        if members.len() > 1 && pattern.matched_paths(files, top) == member_paths {
            merged.push(pattern);
        } else {
            merged.extend(members);
        }
    }
    merged
}

impl EnvironmentBlock {
    /// The path that no other environment has: its last variables file, or else its module.
    fn own_path(&self) -> &str {
        self.var_files.last().unwrap_or(&self.module)
    }

    /// The same block, with a `*` for the last part of its name, both there and in its own path.
    fn as_pattern(&self) -> Option<EnvironmentBlock> {
        let key = path::file_name(&self.name);
        let is_named_after_key =
            |part: &String| part.strip_prefix(key).is_some_and(|rest| rest.is_empty() || rest.starts_with(".tfvars"));
        let mut parts: Vec<String> = self.own_path().split('/').map(String::from).collect();
        let index = parts.iter().rposition(is_named_after_key)?;
        parts[index].replace_range(..key.len(), "*");

        let mut pattern = self.clone();
        pattern.name = format!("{}*", self.name.strip_suffix(key)?);
        match pattern.var_files.last_mut() {
            Some(own_file) => *own_file = parts.join("/"),
            None => pattern.module = parts.join("/"),
        }
        Some(pattern)
    }

    /// The paths that a block with a pattern would make environments of.
    fn matched_paths(&self, files: &Files, top: &str) -> BTreeSet<String> {
        let is_for_modules = self.var_files.is_empty();
        let mut paths = BTreeSet::new();
        for matched in path_pattern::search(files, top, self.own_path()).matches {
            let relative = path::relative(top, &matched.path);
            let is_environment =
                if is_for_modules { is_module(files, &matched.path) } else { !self.var_files.contains(&relative) };
            if is_environment {
                paths.insert(relative);
            }
        }
        paths
    }

    fn text(&self) -> String {
        let mut attributes = vec![("module", write::string(&self.module))];
        if !self.var_files.is_empty() {
            attributes.push(("var_files", list_of_strings(&self.var_files)));
        }
        if !self.supplied_later.is_empty() {
            attributes.push(("supplied_later", list_of_strings(&self.supplied_later)));
        }
        write::block("environment", &self.name, &attributes)
    }
}
