//! Reading the `environment` blocks of `tfgate.hcl`.
//!
//! A block with a `*` in its name and in one path declares an environment for each match of that path.

use std::collections::{BTreeMap, BTreeSet};

use super::folder_contents::is_module;
use super::path_pattern::{self, PathMatch};
use super::settings_body::{SettingsBody, WrittenText};
use super::{Environment, Project};
use crate::files::{Files, Unread, path};
use crate::host::HostError;
use crate::module::inputs::Argument;
use crate::source::{Fault, Span};
use crate::syntax::Block;

pub const ATTRIBUTES: [&str; 6] = ["module", "var_files", "supplied_later", "workspace", "workspaces", "policy_inputs"];

struct Declared {
    environment: Environment,
    /// It stands for an environment in each of these, if there are any.
    workspaces: Vec<WrittenText>,
    is_from_pattern: bool,
}

/// The environments in the order of their names. A block with a plain name replaces a pattern's match of that name.
pub fn read_all(file: SettingsBody, project: &Project) -> Result<Vec<Environment>, Fault> {
    let mut by_name = BTreeMap::<_, Declared>::new();
    for block in file.body.blocks_of("environment") {
        let reader = BlockReader { settings: file.inside(block), block, project };
        let is_from_pattern = reader.has_pattern_as_name();
        for declared in reader.environments()? {
            let environment = &declared.environment;
            if let Some(earlier) = by_name.get(&environment.name) {
                if earlier.is_from_pattern == is_from_pattern {
                    return Err(repeated_name(environment, block.header()));
                }
                if is_from_pattern {
                    continue;
                }
            }
            by_name.insert(environment.name.clone(), declared);
        }
    }
    one_for_each_workspace(by_name.into_values().collect())
}

fn one_for_each_workspace(all: Vec<Declared>) -> Result<Vec<Environment>, Fault> {
    let mut names: BTreeSet<_> = all.iter().map(|declared| declared.environment.name.clone()).collect();
    let mut environments = Vec::new();
    for Declared { environment, workspaces, .. } in all {
        for workspace in &workspaces {
            let name = format!("{}/{}", environment.name.as_deref().unwrap_or_default(), workspace.text);
            let member =
                Environment { name: Some(name.into()), workspace: Some(workspace.text.clone()), ..environment.clone() };
            if !names.insert(member.name.clone()) {
                return Err(repeated_name(&member, workspace.span));
            }
            environments.push(member);
        }
        if workspaces.is_empty() {
            environments.push(environment);
        }
    }
    Ok(environments)
}

fn repeated_name(environment: &Environment, span: Span) -> Fault {
    let name = environment.name.as_deref().unwrap_or_default();
    Fault::new(span, format!("there are two environments named \"{name}\""))
}

struct BlockReader<'a> {
    settings: SettingsBody<'a>,
    block: &'a Block,
    project: &'a Project,
}

/// A block's paths, as they are written.
struct WrittenPaths {
    module: WrittenText,
    var_files: Vec<WrittenText>,
}

impl BlockReader<'_> {
    fn name(&self) -> &str {
        self.block.labels.first().map_or("", |label| &label.text)
    }

    fn has_pattern_as_name(&self) -> bool {
        self.name().contains('*')
    }

    fn environments(&self) -> Result<Vec<Declared>, Fault> {
        // The keys are not known until the pattern is found, and any text will do for finding it.
        let each_key = if self.has_pattern_as_name() { Some("key") } else { None };
        let paths = self.paths(SettingsBody { each_key, ..self.settings })?;
        let Some(pattern) = self.pattern_among(&paths)? else {
            return Ok(vec![self.environment(None)?]);
        };
        // Every module is asked for before giving up, so that one round of fetching brings them all.
        let mut results = Vec::new();
        for matched in self.matches_of(pattern, &paths)? {
            results.push(self.environment(Some(&matched)));
        }
        results.into_iter().collect()
    }

    fn paths(&self, settings: SettingsBody) -> Result<WrittenPaths, Fault> {
        let module = settings.text("module")?.unwrap_or(WrittenText { text: ".".into(), span: self.block.header() });
        Ok(WrittenPaths { module, var_files: settings.texts("var_files")? })
    }

    /// The one path that has a `*`. There must be one if the name has a `*`, and otherwise none.
    fn pattern_among<'p>(&self, paths: &'p WrittenPaths) -> Result<Option<&'p WrittenText>, Fault> {
        let mut patterns = paths.var_files.iter().chain([&paths.module]).filter(|path| path.text.contains('*'));
        let pattern = patterns.next();
        if let Some(second) = patterns.next() {
            let fault = Fault::new(second.span, "only one path of an environment may have a *");
            return Err(fault.help("here, write ${each.key} for what the first one matched".to_string()));
        }
        if pattern.is_some() != self.has_pattern_as_name() {
            let message = "an environment needs a * in both its name and a path, or in neither";
            let help = "each match of the path is an environment, and takes the place of the *";
            return Err(Fault::new(self.block.header(), message).help(help.to_string()));
        }
        if let Some(pattern) = pattern
            && pattern.text.split('/').any(|part| part.matches('*').count() > 1)
        {
            return Err(Fault::new(pattern.span, "each part of this path may have only one *"));
        }
        Ok(pattern)
    }

    /// The modules or the variables files that the pattern stands for. There is at least one.
    fn matches_of(&self, pattern: &WrittenText, paths: &WrittenPaths) -> Result<Vec<PathMatch>, Fault> {
        let files = self.settings.runtime.files;
        let is_for_modules = paths.module.text.contains('*');
        let search = path_pattern::search(files, &self.project.folder, &pattern.text);

        let mut listed_folders = search.listed_folders;
        if is_for_modules {
            listed_folders.extend(search.matches.iter().map(|matched| matched.path.clone()));
        }
        listed_folders.retain(|folder| !self.project.excludes(folder));
        refuse_unreadable(files, &listed_folders, pattern.span)?;

        let mut matches = search.matches;
        matches.retain(|matched| !self.project.excludes(&matched.path));
        if is_for_modules {
            matches.retain(|matched| is_module(files, &matched.path));
        } else {
            // A file that the block also names, such as common.tfvars, is shared and is no environment.
            let named_files: Vec<String> = paths.var_files.iter().map(|file| self.locate(file, None)).collect();
            matches.retain(|matched| !named_files.contains(&matched.path));
        }
        if matches.is_empty() {
            return Err(Fault::new(pattern.span, "nothing in the project matches this path"));
        }
        Ok(matches)
    }

    /// The block's one environment, or the one for a match of its pattern.
    fn environment(&self, matched: Option<&PathMatch>) -> Result<Declared, Fault> {
        let each_key = matched.map(|matched| matched.key.as_str());
        let settings = SettingsBody { each_key, ..self.settings };
        let paths = self.paths(settings)?;
        let folder = self.locate(&paths.module, matched);
        if let Err(why) = settings.runtime.files.entries(&folder) {
            return Err(Fault::new(paths.module.span, format!("this module cannot be read: {why}")));
        }
        let environment = Environment {
            name: Some(self.name().replace('*', each_key.unwrap_or_default()).into()),
            folder,
            arguments: paths.var_files.iter().map(|file| Argument::File(self.locate(file, matched))).collect(),
            supplied_later: settings.names("supplied_later")?,
            workspace: settings.text("workspace")?.map(|name| name.text),
            policy_inputs: settings.entries("policy_inputs")?,
            ..Environment::default()
        };
        Ok(Declared { environment, workspaces: workspaces(settings)?, is_from_pattern: matched.is_some() })
    }

    /// The absolute path for a written one. The path with a `*` stands for the match.
    fn locate(&self, written: &WrittenText, matched: Option<&PathMatch>) -> String {
        match matched {
            Some(matched) if written.text.contains('*') => matched.path.clone(),
            _ => path::join(&self.project.folder, &written.text),
        }
    }
}

fn workspaces(settings: SettingsBody) -> Result<Vec<WrittenText>, Fault> {
    let Some(list) = settings.body.expr("workspaces") else { return Ok(Vec::new()) };
    if settings.body.expr("workspace").is_some() {
        return Err(Fault::new(list.span, "an environment has either workspace or workspaces, and not both"));
    }
    let workspaces = settings.texts("workspaces")?;
    if workspaces.is_empty() {
        return Err(Fault::new(list.span, "this list names no workspace"));
    }
    Ok(workspaces)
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
    match first_fault {
        Some(fault) => Err(fault),
        None => Ok(()),
    }
}
