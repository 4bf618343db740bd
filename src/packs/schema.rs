//! The schemas that the packs have for resources.

use super::schema_file::SchemaReader;
use crate::eval::Runtime;
use crate::schema::{Block, Subject, UsedType};
use crate::version::Constraint;

/// What a pack says of a type, in these versions of its provider.
pub fn describe(used: &UsedType, admitted_versions: &Constraint, runtime: &Runtime) -> Option<Block> {
    if used.subject != Subject::Resource {
        return None;
    }
    let pack = super::all().iter().find(|pack| pack.resources.contains(&used.name))?;
    SchemaReader { admitted_versions, runtime }.resource(pack, &used.provider, &used.name)
}
