//! Which attributes a rule reads, so that no others need be decoded.

use crate::source::Str;

/// The top-level attributes that are needed. More may be given.
#[derive(Clone, Debug)]
pub enum Wanted {
    All,
    Only(Vec<Str>),
}

impl Wanted {
    /// Those that either of the two wants.
    pub fn and(self, other: &Wanted) -> Wanted {
        let (Wanted::Only(mut names), Wanted::Only(more)) = (self, other) else { return Wanted::All };
        names.extend_from_slice(more);
        names.sort();
        names.dedup();
        Wanted::Only(names)
    }

    /// `None` stands for all.
    pub(super) fn names(&self) -> Option<Vec<&str>> {
        match self {
            Wanted::All => None,
            Wanted::Only(names) => Some(names.iter().map(Str::as_str).collect()),
        }
    }

    pub(super) fn includes(&self, name: &Str) -> bool {
        match self {
            Wanted::All => true,
            Wanted::Only(names) => names.contains(name),
        }
    }
}
