//! Finding the root modules below a folder, and the environments of each, from the layout alone.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::role::{is_automatic, stem};
use super::survey::{Survey, is_for_backend};
use super::{Environment, Project};
use crate::eval::Runtime;
use crate::files::{LoadError, path};
use crate::limits;
use crate::module::config::{Item, Library, Module, ModuleSource, parse_variables_file};
use crate::module::inputs::Argument;
use crate::source::Str;
use crate::syntax::ExprKind;

/// The names of variables files that hold what all environments have in common.
const SHARED: [&str; 9] = ["base", "common", "default", "defaults", "global", "globals", "secret", "secrets", "shared"];

struct VariablesFile {
    path: String,
    names: BTreeSet<Str>,
}

/// What is below a folder.
pub struct Layout {
    pub environments: Vec<Environment>,
    /// The variables files that fit no module, or several equally.
    pub strays: Vec<String>,
}

pub fn discover(runtime: &Runtime, library: &Library, project: &Project, top: &str) -> Result<Layout, LoadError> {
    let Survey { modules: folders, variables: paths, unreadable, .. } = Survey::of(runtime.files, project, top)?;
    unreadable.map_or(Ok(()), Err)?;
    let unread = |path: &String, why| LoadError::Unread(path.clone(), why);
    let modules = folders.iter().map(|folder| library.module(runtime, folder).map_err(|why| unread(folder, why)));
    let modules: Vec<_> = modules.collect();
    paths.iter().for_each(|path| drop(runtime.files.node(path)));
    let modules: BTreeMap<&String, Rc<Module>> =
        folders.iter().zip(modules.into_iter().collect::<Result<Vec<_>, _>>()?).collect();
    let called = modules.values().flat_map(|module| local_calls(module)).collect::<BTreeSet<_>>();
    let mut uncalled = BTreeMap::<String, Vec<&String>>::new();
    for folder in folders.iter().filter(|folder| !called.contains(*folder)) {
        uncalled.entry(path::join(folder, "..")).or_default().push(folder);
    }

    let (mut owned, mut strays) = (BTreeMap::<&String, Vec<VariablesFile>>::new(), Vec::new());
    for path in paths {
        let (body, _) = parse_variables_file(runtime, &path).map_err(|why| unread(&path, why))?;
        let file = VariablesFile {
            path,
            names: body.attributes.into_iter().map(|attribute| attribute.name.text).collect::<BTreeSet<_>>(),
        };
        match owner(&file, &modules, &uncalled) {
            Some(owner) => owned.entry(owner).or_default().push(file),
            None if is_for_backend(top, &file.path) => {}
            None => strays.push(file.path),
        }
    }
    let is_root =
        |folder: &&String| !called.contains(*folder) || owned.contains_key(folder) || modules[folder].has_backend;
    let roots: Vec<&String> = folders.iter().filter(is_root).collect();
    let places: Vec<String> = roots.iter().map(|folder| path::relative(top, folder)).collect();
    let root_names = distinctive(&places.iter().map(String::as_str).collect::<Vec<_>>(), false);

    let mut environments = Vec::new();
    for (folder, root_name) in roots.iter().zip(&root_names) {
        let root_name = if *folder == top { "" } else { root_name.as_str() };
        for (key, files) in variants(folder, owned.get(folder).map_or(&[], Vec::as_slice)) {
            let name = match (root_name, key.as_str()) {
                ("", "") => "default".into(),
                (_, "") => root_name.into(),
                _ if root_name.is_empty() || roots.len() == 1 => key,
                _ => format!("{root_name}/{key}"),
            };
            let arguments = files.into_iter().map(|file| Argument::File(file.path.clone())).collect();
            environments.push(Environment {
                name: Some(name.into()),
                folder: folder.to_string(),
                arguments,
                ..Environment::default()
            });
        }
    }
    Ok(Layout { environments: with_unique_names(environments), strays })
}

/// A module's folder, and those of all the modules that it reaches by a plain path.
pub fn local_modules(runtime: &Runtime, library: &Library, root: &str) -> BTreeSet<String> {
    let (mut found, mut queue) = (BTreeSet::new(), vec![root.to_string()]);
    while let Some(folder) = queue.pop() {
        if found.len() < limits::MODULE_CALLS && found.insert(folder.clone()) {
            queue.extend(library.module(runtime, &folder).iter().flat_map(|module| local_calls(module)));
        }
    }
    found
}

fn local_calls(module: &Module) -> impl Iterator<Item = String> {
    module.items.iter().filter_map(|item| {
        let Item::Call(call) = item else { return None };
        let ExprKind::String(source) = &call.block.body.expr("source")?.kind else { return None };
        ModuleSource::parse(source).local_folder(&module.folder).filter(|child| *child != module.folder)
    })
}

/// The module that declares most of what a file sets: the nearest around it, or else the best of those beside it.
/// `uncalled` has the modules that no other calls, by the folder above each.
fn owner<'a>(
    file: &VariablesFile,
    modules: &BTreeMap<&'a String, Rc<Module>>,
    uncalled: &BTreeMap<String, Vec<&'a String>>,
) -> Option<&'a String> {
    let declared = |module: &Module| file.names.iter().filter(|name| module.variable(name).is_some()).count();
    let fits = |module: &Module| module.is_damaged || declared(module) * 2 >= file.names.len();
    let above: Vec<String> = path::ancestors(&file.path).skip(1).collect();
    if let Some((folder, _)) =
        above.iter().filter_map(|folder| modules.get_key_value(folder)).find(|(_, module)| fits(module))
    {
        return Some(folder);
    }
    if above.first().is_some_and(|folder| modules.contains_key(folder)) {
        return None;
    }
    let beside = above.iter().take(3).filter_map(|near| uncalled.get(near)).flatten();
    let beside = beside.map(|folder| (&modules[folder], *folder)).filter(|(module, _)| fits(module));
    let mut scored: Vec<_> = beside.map(|(module, folder)| (declared(module), folder)).collect();
    scored.sort();
    match scored[..] {
        [.., (second, _), (best, _)] if second == best => None,
        _ => scored.last().map(|(_, folder)| *folder),
    }
}

/// Each set of files that a module is run with, after a key that tells it from the others.
fn variants<'a>(module: &str, files: &'a [VariablesFile]) -> Vec<(String, Vec<&'a VariablesFile>)> {
    let folder_of = |file: &VariablesFile| path::join(&file.path, "..");
    let is_shared =
        |file: &&VariablesFile| stem(path::file_name(&file.path)).is_some_and(|stem| SHARED.contains(&stem));
    let named = files.iter().filter(|file| !is_automatic(&file.path) || folder_of(file) != module);
    let (mut shared, own): (Vec<_>, Vec<_>) = named.partition(is_shared);
    shared.sort_by_key(|file| file.path.matches('/').count());
    if own.is_empty() && shared.iter().all(|file| Some(folder_of(file)) == shared.first().map(|first| folder_of(first)))
    {
        return vec![(String::new(), shared)];
    }
    let (shared, own) = if own.is_empty() { (own, shared) } else { (shared, own) };

    let mut by_folder = BTreeMap::<String, Vec<&VariablesFile>>::new();
    own.into_iter().for_each(|file| by_folder.entry(folder_of(file)).or_default().push(file));
    let is_spread = by_folder.len() > 1;
    let mut sets = Vec::new();
    for (folder, files) in &by_folder {
        // Files that never set the same variable are the parts of one environment, if each has a folder.
        let mut names = BTreeSet::new();
        let are_parts =
            is_spread && folder != module && files.iter().flat_map(|file| &file.names).all(|name| names.insert(name));
        match are_parts && (files.len() > 1 || files.iter().all(|file| is_automatic(&file.path))) {
            true => sets.push((folder.as_str(), files.clone())),
            false => sets.extend(files.iter().map(|file| (stem(&file.path).unwrap_or_default(), vec![*file]))),
        }
    }
    let keys = distinctive(&sets.iter().map(|(place, _)| *place).collect::<Vec<_>>(), true);
    let with_shared = sets.into_iter().map(|(place, own)| {
        let applies = |file: &&&VariablesFile| folder_of(file) == module || path::is_within(place, &folder_of(file));
        shared.iter().filter(applies).copied().chain(own).collect()
    });
    keys.into_iter().zip(with_shared).collect()
}

/// Paths without the folders that they all start with and, if asked, without the parts that they all end with.
fn distinctive(paths: &[&str], trims_end: bool) -> Vec<String> {
    let split: Vec<Vec<&str>> = paths.iter().map(|path| path.split('/').collect()).collect();
    let mut parts: Vec<&[&str]> = split.iter().map(Vec::as_slice).collect();
    while parts.iter().all(|own| own.len() > 1 && own.first() == parts[0].first()) && !parts.is_empty() {
        parts.iter_mut().for_each(|own| *own = &own[1..]);
    }
    while trims_end && parts.iter().all(|own| own.len() > 1 && own.last() == parts[0].last()) && !parts.is_empty() {
        parts.iter_mut().for_each(|own| *own = &own[..own.len() - 1]);
    }
    parts.iter().map(|own| own.join("/")).collect()
}

fn with_unique_names(mut environments: Vec<Environment>) -> Vec<Environment> {
    let mut taken = BTreeSet::new();
    for name in environments.iter_mut().filter_map(|environment| environment.name.as_mut()) {
        let numbered = (2..).map(|number: usize| Str::from(format!("{name}-{number}")));
        *name = [name.clone()].into_iter().chain(numbered).find(|name| taken.insert(name.clone())).unwrap_or_default();
    }
    environments
}
