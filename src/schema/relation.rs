//! What a provider demands of a block's arguments together. `terraform providers schema` leaves this out.

use crate::source::Str;

#[derive(Clone, Debug, PartialEq)]
pub struct Relation {
    pub demand: Demand,
    /// Of arguments or blocks. In a path such as `disk.size`, `disk` is a block of which there is at most one.
    pub names: Vec<Str>,
    /// The demand holds only if this path is set.
    pub when: Option<Str>,
    /// The versions that make this demand, if the configuration admits others too.
    pub only_in: Option<Str>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Demand {
    AtMostOne,
    AtLeastOne,
    /// They still work, but this has taken their place.
    ReplacedBy(Str),
}
