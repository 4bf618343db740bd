//! Which modules a module calls, as far as that can be told without evaluating it.

use std::collections::BTreeSet;

use crate::eval::Runtime;
use crate::limits;
use crate::module::config::{Item, Library, Module, ModuleSource};
use crate::syntax::{Expr, ExprKind};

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
            folders_to_read.extend(called_folders(&module));
        }
    }
    found
}

/// The other folders that a module calls by a path that is written out.
pub fn called_folders(module: &Module) -> Vec<String> {
    let mut folders = Vec::new();
    for item in &module.items {
        if let Item::Call(call) = item
            && let Some(Expr { kind: ExprKind::String(source), .. }) = call.block.body.expr("source")
            && let Some(folder) = ModuleSource::parse(source).local_folder(&module.folder)
            && folder != module.folder
        {
            folders.push(folder);
        }
    }
    folders
}
