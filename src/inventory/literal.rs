//! Whether a value is written out in the source.

use super::address::planned_block;
use super::place::Setting;
use super::planned::is_constant;
use super::{Entity, Inventory, Wanted};
use crate::eval::references;
use crate::value::{Path, PathStep};

impl Inventory<'_> {
    /// Whether a part is written out, with no reference in it. `None` if we cannot see how it is written.
    pub fn is_literal(&self, entity: &Entity, path: &Path) -> Option<bool> {
        if self.is_mocked {
            return Some(self.attrs(entity, &Wanted::All).along(path).last()?.is_wholly_known());
        }
        if !self.has_source() {
            return self.is_constant_in_plan(entity, path);
        }
        let Setting { expr, origin, .. } = self.setting(entity, path);
        let part = expr.map(|expr| expr.walk().find(|part| part.span == origin).unwrap_or(expr));
        Some(part.is_some_and(|part| references(part).is_empty()))
    }

    fn is_constant_in_plan(&self, entity: &Entity, path: &Path) -> Option<bool> {
        let block = planned_block(self.plan?.plan, &entity.address)?;
        let (mut body, mut steps) = (block.expressions, path.0.iter());
        while let Some(PathStep::Attribute(name)) = steps.next() {
            if let Some(expression) = body.attributes().ok()?.get(name) {
                // A function call on literals leaves no trace, and a collection's references may be for another part.
                return if is_constant(expression) {
                    Some(true)
                } else {
                    (!expression.references.is_empty() && steps.len() == 0).then_some(false)
                };
            }
            let blocks = body.blocks().ok()?.remove(name)?;
            body = *blocks.first().filter(|_| blocks.len() == 1)?;
            if let Some(PathStep::Index(_)) = steps.clone().next() {
                steps.next();
            }
        }
        None
    }
}
