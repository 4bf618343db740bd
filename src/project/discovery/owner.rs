//! Which module a variables file is for.

use std::collections::{BTreeMap, BTreeSet};

use super::{ModulesByFolder, VariablesFile};
use crate::files::path;
use crate::module::config::Module;

/// How many of the folders above a variables file are searched for a module that lies directly in them.
const LEVELS_SEARCHED: usize = 3;

pub struct OwnerFinder<'a> {
    modules: &'a ModulesByFolder<'a>,
    /// The modules that no other module calls, by the folder that they lie in.
    uncalled_by_parent: BTreeMap<String, Vec<&'a str>>,
}

impl<'a> OwnerFinder<'a> {
    pub fn new(modules: &'a ModulesByFolder<'a>, called_folders: &BTreeSet<String>) -> OwnerFinder<'a> {
        let mut uncalled_by_parent = BTreeMap::<String, Vec<&str>>::new();
        for &folder in modules.keys() {
            if !called_folders.contains(folder) {
                uncalled_by_parent.entry(path::join(folder, "..")).or_default().push(folder);
            }
        }
        OwnerFinder { modules, uncalled_by_parent }
    }

    /// The folder of the nearest module around the file that fits it, or else of the best module beside it.
    pub fn owner_of(&self, file: &VariablesFile) -> Option<&'a str> {
        for folder in path::ancestors(&file.folder) {
            if let Some((&folder, module)) = self.modules.get_key_value(folder.as_str())
                && fits(module, file)
            {
                return Some(folder);
            }
        }
        // A file that lies in one module's folder is not for a module beside it.
        if self.modules.contains_key(file.folder.as_str()) {
            return None;
        }
        self.best_module_beside(file)
    }

    /// The one that declares the most of the file's variables. There is none if two declare equally many.
    fn best_module_beside(&self, file: &VariablesFile) -> Option<&'a str> {
        let mut candidates = Vec::new();
        for parent in path::ancestors(&file.folder).take(LEVELS_SEARCHED) {
            let Some(folders) = self.uncalled_by_parent.get(&parent) else { continue };
            for &folder in folders {
                let module = &self.modules[folder];
                if fits(module, file) {
                    candidates.push(Candidate { folder, declared_count: declared_count(module, file) });
                }
            }
        }
        let most_declared = candidates.iter().map(|candidate| candidate.declared_count).max()?;
        candidates.retain(|candidate| candidate.declared_count == most_declared);
        match &candidates[..] {
            [best] => Some(best.folder),
            _ => None,
        }
    }
}

struct Candidate<'a> {
    folder: &'a str,
    declared_count: usize,
}

/// True if the module declares at least half of what the file sets. One that did not parse may declare anything.
fn fits(module: &Module, file: &VariablesFile) -> bool {
    module.is_damaged || declared_count(module, file) * 2 >= file.names.len()
}

fn declared_count(module: &Module, file: &VariablesFile) -> usize {
    file.names.iter().filter(|name| module.variable(name).is_some()).count()
}
