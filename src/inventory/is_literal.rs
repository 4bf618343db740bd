//! Whether a value is written out in the source.

use super::find_block::planned_block;
use super::{Entity, Inventory, Wanted, is_constant};
use crate::eval::references;
use crate::value::{Path, PathStep};

impl Inventory<'_> {
    /// Whether a part is written out, with no reference in it. `None` if we cannot see how it is written.
    pub fn is_literal(&self, entity: &Entity, path: &Path) -> Option<bool> {
        if self.is_mocked() {
            return Some(self.attrs(entity, &Wanted::All).along(path).last()?.is_wholly_known());
        }
        if !self.has_source() {
            return self.is_constant_in_plan(entity, path);
        }
        let argument = self.argument_of(entity, path);
        let Some(attribute) = argument.attribute else { return Some(false) };
        // The part may be written out in a collection whose other parts are not.
        let own_expression = attribute.value.walk().find(|expr| expr.span == argument.origin);
        Some(references(own_expression.unwrap_or(&attribute.value)).is_empty())
    }

    fn is_constant_in_plan(&self, entity: &Entity, path: &Path) -> Option<bool> {
        let mut body = planned_block(self.plan()?.plan, &entity.address)?.expressions;
        let mut steps = &path.0[..];
        while let [PathStep::Attribute(name), rest @ ..] = steps {
            if let Some(expression) = body.attributes().ok()?.get(name) {
                if is_constant(expression) {
                    return Some(true);
                }
                // A function call on literals leaves no trace, and a collection's references may be for another part.
                let is_known_to_be_computed = !expression.references.is_empty() && rest.is_empty();
                return if is_known_to_be_computed { Some(false) } else { None };
            }
            let [only_block] = body.blocks().ok()?.remove(name)?[..] else { return None };
            body = only_block;
            steps = match rest {
                [PathStep::Index(_), after_index @ ..] => after_index,
                _ => rest,
            };
        }
        None
    }
}
