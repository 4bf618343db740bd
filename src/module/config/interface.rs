//! Built-in interfaces: the variables of a well-known module, which stand in for it when it is not on disk.
//!
//! A pack's `interface/` folder holds `variables.tf` for the first release, and for each release
//! that adds or changes variables a file such as `3.8.0.tf`.

use std::cell::OnceCell;
use std::collections::BTreeMap;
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
    /// The oldest first.
    changes: Vec<Change>,
}

/// The variables that a release adds or declares anew.
struct Change {
    since: Version,
    name: String,
    text: &'static str,
    source: OnceCell<Rc<Source>>,
}

/// A run of an interface's changes: the releases that may be in use.
pub type Releases = RangeInclusive<usize>;

impl Interface {
    /// From the paths and texts of a pack's files.
    pub fn new(name: &str, signs: &'static ModuleSigns, files: &[(&str, &'static str)]) -> Option<Interface> {
        let change = |&(path, text): &(&str, &'static str)| {
            let stem = path.strip_prefix("interface/")?.strip_suffix(".tf")?;
            let since = Version::parse(stem).unwrap_or(Version::new(0, 0, 0));
            Some(Change { since, name: format!("rules/{name}/{path}"), text, source: OnceCell::new() })
        };
        let mut changes: Vec<Change> = files.iter().filter_map(change).collect();
        changes.sort_by(|a, b| a.since.cmp(&b.since));
        (!changes.is_empty()).then(|| Interface { name: name.into(), signs, changes })
    }

    pub fn all_releases(&self) -> Releases {
        0..=self.changes.len() - 1
    }

    /// The releases that a call admits, by its `version` or its source's `ref`. `None` if none is described here.
    pub fn admitted(&self, source: &ModuleSource, version: Option<&str>) -> Option<Releases> {
        let tag = source.git_ref().filter(|tag| tag.contains('.'));
        let wanted = version.or(tag).and_then(Constraint::parse).unwrap_or_default();
        let mut admitted = (0..self.changes.len()).filter(|&at| {
            let until = self.changes.get(at + 1).map(|next| format!(", < {}", next.since)).unwrap_or_default();
            let range = format!("{}, >= {}{until}", self.signs.releases, self.changes[at].since);
            Constraint::parse(&range).is_some_and(|range| range.overlaps(&wanted))
        });
        let first = admitted.next()?;
        Some(first..=admitted.next_back().unwrap_or(first))
    }

    /// The releases whose variables are exactly these. `None` for a fork that has its own.
    pub fn declaring_exactly<T>(&self, names: &BTreeMap<Str, T>, runtime: &Runtime) -> Option<Releases> {
        let mut declared = BTreeMap::new();
        let mut alike = self.all_releases().filter(|&at| {
            declared.extend(self.changes[at].variables(runtime).map(|variable| (variable.name, ())));
            declared.keys().eq(names.keys())
        });
        let first = alike.next()?;
        Some(first..=alike.last().unwrap_or(first))
    }

    /// A module with these variables and nothing else.
    pub fn module(&self, releases: Releases, runtime: &Runtime) -> Module {
        let empty = Module { folder: runtime.folder.clone(), has_files: true, is_interface: true, ..Module::default() };
        self.added_to(empty, releases, runtime)
    }

    /// Declares each variable as the newest release has it, with the forms that the older ones give it.
    pub fn added_to(&self, mut module: Module, releases: Releases, runtime: &Runtime) -> Module {
        let mut variables: Vec<Variable> = Vec::new();
        for (at, change) in self.changes.iter().enumerate().take(releases.end() + 1) {
            for variable in change.variables(runtime) {
                let Some(known) = variables.iter_mut().find(|known| known.name == variable.name) else {
                    variables.push(variable);
                    continue;
                };
                let mut older = std::mem::replace(known, variable);
                if at > *releases.start() {
                    known.older_forms = std::mem::take(&mut older.older_forms);
                    known.older_forms.insert(0, older);
                }
            }
        }
        for item in variables.into_iter().map(Item::Variable) {
            module.index.insert(item.key(), module.items.len());
            module.items.push(item);
        }
        module
    }
}

impl Change {
    fn variables(&self, runtime: &Runtime) -> impl Iterator<Item = Variable> + use<> {
        let source = self.source.get_or_init(|| runtime.files.sources.add_to(Tier::Policy, &self.name, self.text));
        let (body, faults) = syntax::parse_body(&source.text, source.base);
        debug_assert!(faults.is_empty(), "{}: {faults:?}", self.name);
        let items = Module::default().declaring(body.blocks, Vec::new(), runtime).items.into_iter();
        items.filter_map(|item| if let Item::Variable(variable) = item { Some(variable) } else { None })
    }
}
