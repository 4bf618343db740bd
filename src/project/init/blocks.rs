//! The `environment` blocks that declare the environments which were discovered.

use std::collections::{BTreeMap, BTreeSet};

use super::{Proposal, Workspaces, list_of_strings};
use crate::files::{Files, path};
use crate::project::folder_contents::is_module;
use crate::project::path_pattern;
use crate::source::Str;
use crate::syntax::write;

/// It stands for `${each.key}` in a path. No path has this character.
const KEY: &str = "\0";

/// Its paths start from the project's folder.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct EnvironmentBlock {
    name: String,
    module: String,
    var_files: Vec<String>,
    supplied_later: BTreeSet<Str>,
    workspaces: Workspaces,
}

pub struct Blocks {
    /// The text of each block, in the order of their names.
    pub texts: Vec<String>,
    /// The paths that a pattern would match, and that are no environments.
    pub to_exclude: BTreeSet<String>,
}

/// `excludable` has the absolute paths that may be excluded to make a pattern fit.
pub fn environment_blocks(files: &Files, top: &str, proposals: &[Proposal], excludable: &BTreeSet<String>) -> Blocks {
    // One list for each root lets its environments share a block.
    let mut supplied_by_root = BTreeMap::<&str, BTreeSet<Str>>::new();
    for Proposal { environment, .. } in proposals {
        supplied_by_root.entry(&environment.folder).or_default().extend(environment.presumed_supplied.iter().cloned());
    }
    let mut blocks = Vec::new();
    for Proposal { environment, workspaces } in proposals {
        blocks.push(EnvironmentBlock {
            name: environment.name.clone().unwrap_or_default().into(),
            module: path::relative(top, &environment.folder),
            var_files: environment.var_files().map(|file| path::relative(top, file)).collect(),
            supplied_later: supplied_by_root[environment.folder.as_str()].clone(),
            workspaces: workspaces.clone(),
        });
    }
    let excludable = excludable.iter().map(|place| path::relative(top, place)).collect();
    let (mut blocks, to_exclude) = merge_into_patterns(files, top, blocks, &excludable);
    blocks.sort();
    Blocks { texts: blocks.iter().map(EnvironmentBlock::text).collect(), to_exclude }
}

/// Makes one block of several wherever a pattern matches just those, so that the next environment needs no edit.
/// It also gives the paths to exclude.
fn merge_into_patterns(
    files: &Files,
    top: &str,
    blocks: Vec<EnvironmentBlock>,
    excludable: &BTreeSet<String>,
) -> (Vec<EnvironmentBlock>, BTreeSet<String>) {
    let mut plain_blocks = Vec::new();
    let mut members_by_pattern = BTreeMap::<EnvironmentBlock, Vec<EnvironmentBlock>>::new();
    let mut own_paths_by_name = BTreeMap::new();
    for block in blocks {
        own_paths_by_name.insert(block.name.clone(), block.own_path().to_string());
        match block.as_pattern() {
            Some(pattern) => members_by_pattern.entry(pattern).or_default().push(block),
            None => plain_blocks.push(block),
        }
    }
    // Of the patterns with one name, the largest is kept. The members of the others replace its matches by name.
    let mut candidates: Vec<_> = members_by_pattern.into_iter().collect();
    candidates.sort_by_key(|(_, members)| std::cmp::Reverse(members.len()));

    let mut patterns = Vec::new();
    let mut names_taken = BTreeSet::new();
    let mut to_exclude = BTreeSet::new();
    for (pattern, members) in candidates {
        let matches = if members.len() > 1 { pattern.matches(files, top) } else { BTreeMap::new() };
        let mut strays = matches.clone();
        strays.retain(|name, path| own_paths_by_name.get(name) != Some(path));
        let is_exact = members.iter().all(|member| matches.contains_key(&member.name))
            && strays.values().all(|path| excludable.contains(path))
            && matches.keys().all(|name| !names_taken.contains(name));
        if is_exact {
            names_taken.extend(matches.into_keys());
            to_exclude.extend(strays.into_values());
            patterns.push(pattern);
        } else {
            plain_blocks.extend(members);
        }
    }
    ([patterns, plain_blocks].concat(), to_exclude)
}

impl EnvironmentBlock {
    /// The path that no other environment of its root has: its last variables file, or else its module.
    fn own_path(&self) -> &str {
        self.var_files.last().unwrap_or(&self.module)
    }

    /// The same block, with a `*` for the last part of its name, both there and in its own path.
    fn as_pattern(&self) -> Option<EnvironmentBlock> {
        let key = path::file_name(&self.name);
        let mut pattern = self.clone();
        pattern.name = format!("{}*", self.name.strip_suffix(key)?);
        let mut own_path = with_key_replaced(self.own_path(), key, "*")?;
        // A file such as prod/prod.tfvars gives the name prod/prod, which takes a * for each part.
        if let Some(start) = self.name.strip_suffix(&format!("{key}/{key}"))
            && own_path.contains(&format!("{key}/*"))
            && self.var_files.len() == 1
            && self.workspaces != Workspaces::One(key.into())
        {
            own_path = with_key_replaced(&own_path, key, "*")?;
            pattern.name = format!("{start}*");
        }
        for file in &mut pattern.var_files {
            if let Some(general) = with_key_replaced(file, key, KEY) {
                *file = general;
            }
        }
        match pattern.var_files.last_mut() {
            Some(own_file) => *own_file = own_path,
            None => pattern.module = own_path,
        }
        if self.workspaces == Workspaces::One(key.into()) {
            pattern.workspaces = Workspaces::EachKey;
        }
        Some(pattern)
    }

    /// The name and the path of each environment that a block with a pattern would make.
    fn matches(&self, files: &Files, top: &str) -> BTreeMap<String, String> {
        let is_for_modules = self.var_files.is_empty();
        let mut paths_by_name = BTreeMap::new();
        for matched in path_pattern::search(files, top, self.own_path()).matches {
            let relative = path::relative(top, &matched.path);
            let is_environment =
                if is_for_modules { is_module(files, &matched.path) } else { !self.var_files.contains(&relative) };
            if is_environment {
                paths_by_name.insert(self.name.replace('*', &matched.key), relative);
            }
        }
        paths_by_name
    }

    fn text(&self) -> String {
        let mut attributes = vec![("module", write::string(&self.module))];
        if !self.var_files.is_empty() {
            let files: Vec<String> = self.var_files.iter().map(|file| path_with_key(file)).collect();
            attributes.push(("var_files", write::tuple_on_one_line(&files)));
        }
        if !self.supplied_later.is_empty() {
            attributes.push(("supplied_later", list_of_strings(&self.supplied_later)));
        }
        let mut comment = String::new();
        match &self.workspaces {
            Workspaces::NotRead => {}
            Workspaces::One(name) => attributes.push(("workspace", write::string(name))),
            Workspaces::EachKey => attributes.push(("workspace", "each.key".into())),
            Workspaces::Several(names) => attributes.push(("workspaces", list_of_strings(names))),
            Workspaces::Unknown => comment = "# It reads terraform.workspace. List its workspaces here.\n".into(),
            Workspaces::WithErrors(names) => {
                comment = format!("# It has errors with workspaces = {}.\n", list_of_strings(names));
            }
        }
        comment + &write::block("environment", &self.name, &attributes)
    }
}

/// The path with other text for the last folder or file that is named after the key, if there is one.
fn with_key_replaced(path: &str, key: &str, replacement: &str) -> Option<String> {
    let is_named_after_key =
        |part: &String| part.strip_prefix(key).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
    let mut parts: Vec<String> = path.split('/').map(String::from).collect();
    let index = parts.iter().rposition(is_named_after_key)?;
    parts[index].replace_range(..key.len(), replacement);
    Some(parts.join("/"))
}

fn path_with_key(path: &str) -> String {
    let Some((before, after)) = path.split_once(KEY) else { return write::string(path) };
    let (before, after) = (write::string(before), write::string(after));
    format!("{}${{each.key}}{}", &before[..before.len() - 1], &after[1..])
}
