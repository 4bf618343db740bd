//! Keeping ephemeral values out of the arguments that Terraform saves in a plan or a state.

use super::body::NOT_MADE_YET;
use super::visit::Visit;
use crate::module::config::{Item, Space};
use crate::rules::terraform;
use crate::schema;
use crate::source::Fault;
use crate::syntax::{Attribute, Expr};
use crate::value::{Marks, Type, Value};

/// The mark counts even on what we cannot see, since Terraform passes it on from a known value as from an unknown.
pub fn holds_ephemeral(value: &Value) -> bool {
    value.deep_marks().contains(Marks::EPHEMERAL)
}

/// The same for what is left of a value in this type, which may drop some of an object's attributes.
pub fn holds_ephemeral_as(value: &Value, ty: &Type) -> bool {
    holds_ephemeral(value) && value.convert(ty).is_ok_and(|converted| holds_ephemeral(&converted))
}

impl Visit<'_> {
    /// With no schema, any argument of a managed resource or of an action may be write-only.
    pub fn check_ephemeral_argument(&self, argument: &Attribute, value: &Value, schema: Option<&schema::Block>) {
        // A dynamic block around it has been reported, if its `for_each` is ephemeral.
        if !holds_ephemeral(value) || self.iterators.iter().any(|(_, each)| each.marks.contains(Marks::EPHEMERAL)) {
            return;
        }
        let name = &argument.name.text;
        let message = format!("\"{name}\" is kept in the plan or the state, so it cannot take an ephemeral value");
        let fault = Fault::new(argument.value.span, message).origin(value.origin);
        let declared = schema.and_then(|schema| schema.attributes.get(name));
        match self.space_of_resource() {
            // In JSON this may be a nested block, whose own arguments are checked in turn.
            _ if schema.is_some_and(|schema| schema.blocks.contains_key(name)) => {}
            Some(Space::Data) => self.report_fault(terraform::SCHEMA, fault),
            Some(Space::Resource | Space::Action) if declared.is_some_and(|declared| !may_be_write_only(declared)) => {
                self.report_schema_fault(fault);
            }
            _ => {}
        }
    }

    /// A block cannot be write-only, so this needs no schema.
    pub fn check_ephemeral_dynamic_block(&self, for_each: &Expr, collection: &Value) {
        let is_saved = matches!(self.space_of_resource(), Some(Space::Resource | Space::Data | Space::Action));
        if !is_saved || !self.is_planning() || !collection.marks.contains(Marks::EPHEMERAL) {
            return;
        }
        let (fewest, most) = collection.length_bounds();
        if most > 0 {
            let makes_a_block = fewest > 0 && !collection.marks.contains(Marks::INEXACT);
            let visit = self.clone().with_caveat(if makes_a_block { None } else { NOT_MADE_YET });
            let fault = Fault::new(for_each.span, "an ephemeral value cannot decide which blocks there are");
            visit.report_fault(terraform::REPETITION, fault.origin(collection.origin));
        }
    }

    /// `None` in a provider's block or in a call.
    fn space_of_resource(&self) -> Option<Space> {
        if let Item::Resource(resource) = self.visited_item() { Some(resource.key.space) } else { None }
    }
}

/// True if the attribute takes ephemeral values, or if some member of it may.
fn may_be_write_only(attribute: &schema::Attribute) -> bool {
    let mut members = attribute.members.iter().flat_map(|members| members.block.attributes.values());
    attribute.write_only || members.any(|member| member.write_only || member.members.is_some())
}
