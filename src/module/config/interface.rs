//! Built-in interfaces: the variables of a well-known module, which stand in for it when it is not on disk.
//!
//! A pack's `interface/` folder holds `variables.tf` for the first release, and for each release
//! that adds or changes variables a file such as `3.8.0.tf`.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::rc::Rc;

use super::{Item, Module, ModuleSigns, ModuleSource, Variable};
use crate::eval::Runtime;
use crate::source::{Source, Str, Tier};
use crate::syntax;
use crate::version::{Constraint, Version};

pub struct Interface {
    pub name: Str,
    pub signs: &'static ModuleSigns,
    /// The oldest comes first.
    files: Vec<ReleaseFile>,
}

/// The variables that one release adds or declares anew.
struct ReleaseFile {
    since: Version,
    /// Its path, as a report shows it.
    name: String,
    text: &'static str,
    source: OnceCell<Rc<Source>>,
}

/// The releases that may be in use, as positions among an interface's files.
pub type Releases = RangeInclusive<usize>;

impl Interface {
    /// It takes the path and the text of each of a pack's files. `None` if the pack has no interface.
    pub fn new(name: &str, signs: &'static ModuleSigns, pack_files: &[(&str, &'static str)]) -> Option<Interface> {
        let mut files = Vec::new();
        for &(path, text) in pack_files {
            if let Some(file_name) = path.strip_prefix("interface/")
                && let Some(stem) = file_name.strip_suffix(".tf")
            {
                let since = Version::parse(stem).unwrap_or(Version::new(0, 0, 0));
                files.push(ReleaseFile { since, name: format!("rules/{name}/{path}"), text, source: OnceCell::new() });
            }
        }
        if files.is_empty() {
            return None;
        }
        files.sort_by(|a, b| a.since.cmp(&b.since));
        Some(Interface { name: name.into(), signs, files })
    }

    pub fn all_releases(&self) -> Releases {
        0..=self.files.len() - 1
    }

    /// The releases that a call admits, by its `version` or its source's `ref`. `None` if none is described here.
    pub fn admitted(&self, source: &ModuleSource, version: Option<&str>) -> Option<Releases> {
        // A ref without a dot is a branch or a commit, which may be any release.
        let tag = source.git_ref().filter(|git_ref| git_ref.contains('.'));
        let wanted = version.or(tag).and_then(Constraint::parse).unwrap_or_default();
        let mut admitted = Vec::new();
        for position in self.all_releases() {
            if self.versions_described_by(position).is_some_and(|versions| versions.overlaps(&wanted)) {
                admitted.push(position);
            }
        }
        first_to_last(&admitted)
    }

    /// The versions from one file's release up to the next one's.
    fn versions_described_by(&self, position: usize) -> Option<Constraint> {
        let mut versions = format!("{}, >= {}", self.signs.releases, self.files[position].since);
        if let Some(next) = self.files.get(position + 1) {
            versions += &format!(", < {}", next.since);
        }
        Constraint::parse(&versions)
    }

    /// The releases whose variables are exactly the keys of this map. `None` for a fork that has its own.
    pub fn declaring_exactly<T>(&self, names: &BTreeMap<Str, T>, runtime: &Runtime) -> Option<Releases> {
        let mut declared_so_far = BTreeSet::new();
        let mut matching = Vec::new();
        for (position, file) in self.files.iter().enumerate() {
            declared_so_far.extend(file.variables(runtime).into_iter().map(|variable| variable.name));
            if declared_so_far.iter().eq(names.keys()) {
                matching.push(position);
            }
        }
        first_to_last(&matching)
    }

    /// A module with the variables of these releases, and nothing else.
    pub fn module(&self, releases: Releases, runtime: &Runtime) -> Module {
        let empty = Module { folder: runtime.folder.clone(), has_files: true, is_interface: true, ..Module::default() };
        self.added_to(empty, releases, runtime)
    }

    /// Adds each variable as the newest of these releases declares it, with the forms that the older ones give it.
    pub fn added_to(&self, mut module: Module, releases: Releases, runtime: &Runtime) -> Module {
        let mut variables: Vec<Variable> = Vec::new();
        for (position, file) in self.files[..=*releases.end()].iter().enumerate() {
            let older_release_may_be_in_use = position > *releases.start();
            for variable in file.variables(runtime) {
                let Some(known) = variables.iter_mut().find(|known| known.name == variable.name) else {
                    variables.push(variable);
                    continue;
                };
                let mut older = std::mem::replace(known, variable);
                if older_release_may_be_in_use {
                    known.older_forms = std::mem::take(&mut older.older_forms);
                    known.older_forms.insert(0, older);
                }
            }
        }
        for variable in variables {
            module.push(Item::Variable(variable));
        }
        module
    }
}

fn first_to_last(positions: &[usize]) -> Option<Releases> {
    Some(*positions.first()?..=*positions.last()?)
}

impl ReleaseFile {
    fn variables(&self, runtime: &Runtime) -> Vec<Variable> {
        let source = self.source.get_or_init(|| runtime.files.sources.add_to(Tier::Policy, &self.name, self.text));
        let (body, faults) = syntax::parse_body(&source.text, source.base);
        debug_assert!(faults.is_empty(), "{}: {faults:?}", self.name);
        let mut module = Module::default();
        module.declare_all(body.blocks, Vec::new(), runtime);
        let mut variables = Vec::new();
        for item in module.items {
            if let Item::Variable(variable) = item {
                variables.push(variable);
            }
        }
        variables
    }
}
