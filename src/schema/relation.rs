//! What a provider demands of a block's arguments together. `terraform providers schema` leaves this out.

use crate::source::Str;

#[derive(Debug)]
pub struct Relation {
    pub demand: Demand,
    /// Of arguments or blocks.
    pub names: Vec<Str>,
    /// The versions that make this demand, if the configuration admits others too.
    pub only_in: Option<Str>,
}

#[derive(Debug)]
pub enum Demand {
    AtMostOne,
    AtLeastOne,
    /// They still work, but this has taken their place.
    ReplacedBy(Str),
}
