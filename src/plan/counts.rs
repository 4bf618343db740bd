//! How much a plan changes.

use serde::Serialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    pub create: usize,
    pub update: usize,
    pub replace: usize,
    pub destroy: usize,
    pub forget: usize,
    pub read: usize,
    pub no_op: usize,
    /// An import or a move comes on top of one of the actions above.
    pub import: usize,
    #[serde(rename = "move")]
    pub moved: usize,
    /// By a destroy or by a replace.
    pub objects_destroyed: usize,
}
