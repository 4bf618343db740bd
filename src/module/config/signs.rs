//! How to tell a well-known module: by a call's source, or by its variables.

use super::{ModuleSource, Registry};
use crate::source::Str;

pub struct ModuleSigns {
    /// In lower case, with no scheme, registry host, `.git` or query.
    pub sources: Vec<Str>,
    pub variables: Vec<Str>,
    /// The constraint that the releases in its interface meet.
    pub releases: Str,
}

impl ModuleSigns {
    /// Whether a call's source is this module, however it is spelt.
    pub fn is_source(&self, source: &str) -> bool {
        let source = &ModuleSource::new(source, Registry::default()).normal;
        let ends_in = |own: &Str| {
            let address = source.split('?').next().unwrap_or(source).trim_end_matches('/');
            let address = address.replace(".git", "").replace([':', '@'], "/").to_lowercase();
            address.strip_suffix(own.as_str()).is_some_and(|start| start.is_empty() || start.ends_with('/'))
        };
        !source.starts_with('.') && self.sources.iter().any(ends_in)
    }

    pub fn has_variables(&self, has: impl Fn(&Str) -> bool) -> bool {
        !self.variables.is_empty() && self.variables.iter().all(has)
    }

    /// Enough for a variables file, which may have forgotten one.
    pub fn has_most_variables(&self, has: impl Fn(&Str) -> bool) -> bool {
        self.variables.iter().filter(|name| has(name)).count() * 2 > self.variables.len()
    }
}
