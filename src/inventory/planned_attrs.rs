//! The attributes of a resource in a plan.

use super::find_block::planned_block;
use super::{Inventory, Wanted, symbols};
use crate::address::Address;
use crate::plan::{PlanError, ResourceChange};
use crate::value::{Symbol, Type, Value};

impl Inventory<'_> {
    /// A value that was decoded from the plan, or an unknown if that failed.
    pub(super) fn decoded(&self, result: Result<Value, PlanError>) -> Value {
        match self.plan() {
            Some(file) => file.or_unknown(result),
            None => Value::excused(Type::Dynamic),
        }
    }

    /// The values after the change, with a symbol for each unknown.
    pub(super) fn planned_attrs(&self, change: &ResourceChange, wanted: &Wanted) -> Value {
        let after = self.decoded(change.change.after(wanted.names().as_deref()));
        if after.is_wholly_known() {
            return after;
        }
        let written = match self.written_attributes(&change.address) {
            Some(attributes) => Some(attributes.clone()),
            None => self.block_with_arn_argument(&change.address, &after),
        };
        let symbol = Symbol { is_comparable: true, ..symbols::of_instance(&change.address) };
        symbols::name_unknowns(&after, written.as_ref(), &symbol)
    }

    /// Stands in for the source, if the plan's configuration shows that an unknown `arn` is an argument and so not the
    /// resource's own. The block sets `arn` and nothing else.
    fn block_with_arn_argument(&self, address: &Address, after: &Value) -> Option<Value> {
        let arn = after.get("arn")?;
        if arn.is_known() {
            return None;
        }
        let arguments = planned_block(self.plan()?.plan, address)?.expressions.attributes().ok()?;
        arguments.contains_key("arn").then(|| Value::block([("arn".into(), arn.clone())]))
    }
}
