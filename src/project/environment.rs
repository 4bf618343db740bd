//! Environments, and the `environment` blocks that declare them.

use std::collections::BTreeMap;

use super::role::is_automatic;
use super::table::{Table, Text};
use super::{Project, is_module};
use crate::files::{Files, Unread, path};
use crate::host::{HostError, Kind};
use crate::module::config::is_source_file;
use crate::module::inputs::Argument;
use crate::source::{Fault, Span, Str};
use crate::syntax::Block;
use crate::value::Value;

pub const ATTRIBUTES: [&str; 5] = ["module", "var_files", "supplied_later", "workspace", "policy_inputs"];

/// A root module with the inputs for it. Paths are absolute.
#[derive(Clone, Default)]
pub struct Environment {
    /// One that is put together on the command line has none.
    pub name: Option<Str>,
    pub folder: String,
    pub arguments: Vec<Argument>,
    /// The built-in interface to use, whatever is in the folder.
    pub interface: Option<Str>,
    /// The variables that a pipeline sets.
    pub supplied_later: Vec<Str>,
    pub workspace: Option<Str>,
    pub policy_inputs: BTreeMap<Str, Value>,
    /// True to evaluate it without the `supplied_later` and `schemas` of `tfgate.hcl`.
    pub ignores_hints: bool,
}

impl Environment {
    pub fn var_files(&self) -> impl Iterator<Item = &String> {
        self.arguments.iter().filter_map(|argument| if let Argument::File(file) = argument { Some(file) } else { None })
    }

    /// Whether a file is one of its variables files, or one that Terraform reads from its folder. Or whether a
    /// folder holds one of its variables files.
    pub fn reads(&self, file: &str) -> bool {
        let is_found = is_source_file(file) || is_automatic(file);
        is_found && path::join(file, "..") == self.folder || self.var_files().any(|own| path::is_within(own, file))
    }
}

/// In the order of their names. A block with a plain name replaces the environment of that name from a pattern.
pub fn declared(top: Table, project: &Project) -> Result<Vec<Environment>, Fault> {
    let mut by_name = BTreeMap::new();
    for block in top.body.blocks_of("environment") {
        let is_plain = !label(block).contains('*');
        for environment in expanded(top.of(block), block, project)? {
            match by_name.get(&environment.name) {
                Some((true, _)) if !is_plain => {}
                Some((other, _)) if *other == is_plain => {
                    let name = environment.name.unwrap_or_default();
                    return Err(Fault::new(block.header(), format!("there are two environments named \"{name}\"")));
                }
                _ => drop(by_name.insert(environment.name.clone(), (is_plain, environment))),
            }
        }
    }
    Ok(by_name.into_values().map(|(_, environment)| environment).collect())
}

fn label(block: &Block) -> &str {
    block.labels.first().map_or("", |label| &label.text)
}

fn expanded(table: Table, block: &Block, project: &Project) -> Result<Vec<Environment>, Fault> {
    let (files, is_pattern) = (table.runtime.files, label(block).contains('*'));
    let (module, var_files) = paths(Table { key: is_pattern.then_some("key"), ..table }, block)?;
    let patterns: Vec<_> = var_files.iter().chain([&module]).filter(|path| path.text.contains('*')).collect();
    let pattern = match patterns[..] {
        [] if !is_pattern => return Ok(vec![read(table, block, project, "")?]),
        [pattern] if is_pattern => pattern,
        [_, second, ..] => {
            let fault = Fault::new(second.span, "only one path of an environment may have a *");
            return Err(fault.help("here, write ${each.key} for what the first one matched".to_string()));
        }
        _ => {
            let fault =
                Fault::new(block.header(), "an environment needs a * in both its name and a path, or in neither");
            return Err(
                fault.help("each match of the path is an environment, and takes the place of the *".to_string())
            );
        }
    };
    if pattern.text.split('/').any(|part| part.matches('*').count() > 1) {
        return Err(Fault::new(pattern.span, "each part of this path may have only one *"));
    }
    let is_wanted = |found: &String| match module.text.contains('*') {
        true => is_module(files, found),
        false => var_files.iter().all(|shared| path::join(&project.folder, &shared.text) != *found),
    };
    let Matches { mut found, mut searched } = matches(files, &project.folder, &pattern.text);
    if module.text.contains('*') {
        searched.extend(found.iter().map(|(_, folder)| folder.clone()));
    }
    searched.retain(|folder| !project.excludes(folder));
    refuse_unreadable(files, &searched, pattern.span)?;
    found.retain(|(_, found)| !project.excludes(found) && is_wanted(found));
    if found.is_empty() {
        return Err(Fault::new(pattern.span, "nothing in the project matches this path"));
    }
    let each = found.iter().map(|(key, found)| read(Table { key: Some(key), ..table }, block, project, found));
    each.collect::<Vec<_>>().into_iter().collect()
}

/// An environment may lie in a folder that cannot be listed, and would then pass unseen.
fn refuse_unreadable(files: &Files, folders: &[String], pattern: Span) -> Result<(), Fault> {
    let mut first_fault = None;
    // Every folder is asked for before giving up, so that one round of fetching brings them all.
    for folder in folders {
        match files.entries(folder) {
            Ok(_) | Err(Unread::Pending | Unread::Failed(HostError::NotFound | HostError::NotADirectory)) => {}
            Err(why) => {
                let message = format!("this path matches {}, which cannot be read: {why}", files.display(folder));
                first_fault.get_or_insert(Fault::new(pattern, message));
            }
        }
    }
    first_fault.map_or(Ok(()), Err)
}

fn paths(table: Table, block: &Block) -> Result<(Text, Vec<Text>), Fault> {
    Ok((table.text("module")?.unwrap_or(Text { text: ".".into(), span: block.header() }), table.texts("var_files")?))
}

/// One environment, with `found` in the place of the path that has a `*`.
fn read(table: Table, block: &Block, project: &Project, found: &str) -> Result<Environment, Fault> {
    let locate =
        |path: &Text| if path.text.contains('*') { found.into() } else { path::join(&project.folder, &path.text) };
    let (module, var_files) = paths(table, block)?;
    let folder = locate(&module);
    if let Err(why) = table.runtime.files.entries(&folder) {
        return Err(Fault::new(module.span, format!("this module cannot be read: {why}")));
    }
    Ok(Environment {
        name: Some(label(block).replace('*', table.key.unwrap_or_default()).into()),
        folder,
        arguments: var_files.iter().map(|file| Argument::File(locate(file))).collect(),
        interface: None,
        supplied_later: table.names("supplied_later")?,
        workspace: table.text("workspace")?.map(|name| name.text),
        policy_inputs: table.entries("policy_inputs")?,
        ignores_hints: false,
    })
}

pub struct Matches {
    /// Each path after its key: what the stars stood for, joined by `/`.
    pub found: Vec<(String, String)>,
    /// The folders on the way to them, whether or not they could be listed.
    pub searched: Vec<String>,
}

/// The paths that a pattern matches.
pub fn matches(files: &Files, folder: &str, pattern: &str) -> Matches {
    let mut searched = Vec::new();
    let (fixed, rest) =
        pattern.split_at(pattern.split('*').next().and_then(|head| head.rfind('/')).map_or(0, |at| at + 1));
    let (mut found, parts) = (vec![(Vec::new(), path::join(folder, fixed))], path::join(".", rest));
    let mut parts = parts.split('/').peekable();
    while let Some(part) = parts.next() {
        let mut deeper = Vec::new();
        for (keys, folder) in found {
            searched.push(folder.clone());
            for entry in files.entries(&folder).unwrap_or_default().iter() {
                let key = match part.split_once('*') {
                    _ if parts.peek().is_some() && entry.kind == Kind::File => continue,
                    None if entry.name == part => None,
                    Some((before, after))
                        if !entry.name.starts_with('.')
                            && let Some(key) =
                                entry.name.strip_prefix(before).and_then(|rest| rest.strip_suffix(after)) =>
                    {
                        Some(key.to_string())
                    }
                    _ => continue,
                };
                deeper
                    .push((keys.iter().cloned().chain(key).collect::<Vec<String>>(), path::join(&folder, &entry.name)));
            }
        }
        found = deeper;
    }
    Matches { found: found.into_iter().map(|(keys, found)| (keys.join("/"), found)).collect(), searched }
}
