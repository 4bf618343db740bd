//! The inputs, the locals or the functions of a namespace, by name.

use rustc_hash::FxHashMap;

use crate::source::{Fault, Span, Str};
use crate::syntax::Name;

#[derive(Clone)]
pub struct Declaration<T> {
    pub name: Name,
    /// The span of the whole file that declares it.
    pub file: Span,
    pub definition: T,
}

/// Two files may declare one name. In each of those files, the name then means the file's own declaration.
#[derive(Clone)]
pub struct Declarations<T> {
    pub all: Vec<Declaration<T>>,
    indexes_by_name: FxHashMap<Str, Vec<usize>>,
}

impl<T> Default for Declarations<T> {
    fn default() -> Self {
        Declarations { all: Vec::new(), indexes_by_name: FxHashMap::default() }
    }
}

impl<T> Declarations<T> {
    /// Adds a declaration, and returns the place of the last one that had the same name.
    pub(super) fn add(&mut self, declaration: Declaration<T>) -> Option<Span> {
        let indexes = self.indexes_by_name.entry(declaration.name.text.clone()).or_default();
        let earlier = indexes.last().map(|&index| self.all[index].name.span);
        indexes.push(self.all.len());
        self.all.push(declaration);
        earlier
    }

    /// The index in `all` of what a name means where it is used. Fails if the name is ambiguous there.
    pub fn find(&self, name: &str, used_at: Span) -> Result<Option<usize>, Fault> {
        let Some(indexes) = self.indexes_by_name.get(name) else { return Ok(None) };
        if let [only] = indexes[..] {
            return Ok(Some(only));
        }
        for &index in indexes {
            if self.all[index].file.contains(used_at) {
                return Ok(Some(index));
            }
        }
        Err(Fault::new(used_at, format!("several other files declare \"{name}\", so it is ambiguous here")))
    }

    /// The first declaration of a name, in whichever file.
    pub fn first_named(&self, name: &str) -> Option<&Declaration<T>> {
        let &index = self.indexes_by_name.get(name)?.first()?;
        Some(&self.all[index])
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.all.iter().map(|declaration| declaration.name.text.as_str())
    }
}
