//! How to recognise a well-known module: by a call's source, or by its variables.

use super::{ModuleSource, Registry, SourceKind};
use crate::source::Str;

pub struct ModuleSigns {
    /// Its addresses in lower case, with no scheme, registry host, `.git` or query.
    pub sources: Vec<Str>,
    /// The variables that tell it from other modules.
    pub variables: Vec<Str>,
    /// The version constraint that the releases in its interface meet.
    pub releases: Str,
}

impl ModuleSigns {
    /// True if a call's source is this module, however it is spelt.
    pub fn is_source(&self, source: &ModuleSource) -> bool {
        if matches!(source.kind, SourceKind::Local(_) | SourceKind::Unknown) {
            return false;
        }
        let normal = source.normal(Registry::default());
        let address = normal.split('?').next().unwrap_or_default().trim_end_matches('/');
        let address = address.replace(".git", "").replace([':', '@'], "/").to_lowercase();
        self.sources.iter().any(|own| match address.strip_suffix(own.as_str()) {
            Some(start) => start.is_empty() || start.ends_with('/'),
            None => false,
        })
    }

    pub fn has_variables(&self, has: impl Fn(&Str) -> bool) -> bool {
        !self.variables.is_empty() && self.variables.iter().all(has)
    }

    /// True if more than half of its variables are there. That is enough for a variables file, which may lack one.
    pub fn has_most_variables(&self, has: impl Fn(&Str) -> bool) -> bool {
        self.variables.iter().filter(|name| has(name)).count() * 2 > self.variables.len()
    }
}
