//! Which modules a module calls, as far as that can be told without evaluating it.

use std::collections::BTreeSet;

use crate::eval::Runtime;
use crate::files::{Files, LoadError, path};
use crate::limits;
use crate::module::config::{Item, Library, Module, ModuleSource};
use crate::project::FolderContents;
use crate::source::Tier;
use crate::syntax::{self, Body, Expr, ExprKind};

/// A module's folder, and those of all the modules that it reaches by paths that are written out.
pub fn local_modules(runtime: &Runtime, library: &Library, root: &str) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    let mut folders_to_read = vec![root.to_string()];
    while let Some(folder) = folders_to_read.pop() {
        if found.len() >= limits::MODULE_CALLS {
            break;
        }
        if found.insert(folder.clone())
            && let Ok(module) = library.module(runtime, &folder)
        {
            folders_to_read.extend(called_folders(runtime.files, &module));
        }
    }
    found
}

/// The other folders that a module calls by a path that is written out, with links resolved.
pub fn called_folders(files: &Files, module: &Module) -> Vec<String> {
    let mut folders = Vec::new();
    for item in &module.items {
        if let Item::Call(call) = item {
            folders.extend(other_folder_named(files, &call.block.body, &module.folder));
        }
    }
    folders
}

/// The modules that the `run` blocks of `terraform test` put in place of the tested one.
pub fn folders_run_by_tests(runtime: &Runtime, contents: &FolderContents) -> Result<BTreeSet<String>, LoadError> {
    let mut folders = BTreeSet::new();
    for file in &contents.test_files {
        let Some(tested) = path::ancestors(file).find(|folder| contents.modules.contains(folder)) else { continue };
        let source = runtime.files.source(file, Tier::Module).map_err(|why| LoadError::Unread(file.clone(), why))?;
        let (body, _) = syntax::parse_body(&source.text, source.base);
        for run in body.blocks_of("run") {
            for module in run.body.blocks_of("module") {
                // A module outside the tested one is there for more than this test.
                let folder = other_folder_named(runtime.files, &module.body, &tested);
                folders.extend(folder.filter(|folder| path::is_within(folder, &tested)));
            }
        }
    }
    Ok(folders)
}

fn other_folder_named(files: &Files, call: &Body, caller_folder: &str) -> Option<String> {
    let Some(Expr { kind: ExprKind::String(source), .. }) = call.expr("source") else { return None };
    let folder = files.resolved_folder(&files.locate_from(caller_folder, ModuleSource::parse(source).local_path()?));
    if folder == caller_folder { None } else { Some(folder) }
}
