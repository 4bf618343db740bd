//! Evaluating an `output` block.

use super::ephemeral::holds_ephemeral_as;
use super::visit::Visit;
use crate::module::config::Output;
use crate::release::feature;
use crate::rules::terraform;
use crate::secrets::Declaration;
use crate::source::{Fault, Span};
use crate::value::{Marks, Type, Unknown, Value};

impl Visit<'_> {
    pub fn evaluate_output(&self, output: &Output) -> Value {
        let body = &output.block.body;
        if !self.enforce(body.blocks_of("precondition"), &terraform::CONDITION) {
            return Value::excused(Type::Dynamic);
        }
        let Some(expr) = body.expr("value") else { return Value::excused(Type::Dynamic) };
        let value = self.eval(expr);
        self.check_what_output_exposes(output, &value, expr.span);
        // That has been reported, and should not be again wherever the caller uses it.
        if !self.is_in_root() && !output.marks.contains(Marks::EPHEMERAL) && holds_ephemeral_as(&value, &output.ty) {
            return Value::excused(Type::Dynamic);
        }
        let converted = self.convert_output(output, &value, expr.span);
        if output.has_faulty_declaration {
            return Declaration { name: &output.name, marks: output.marks, has_fault: true }.conceal(&converted);
        }
        if output.marks.contains(Marks::SENSITIVE)
            && !self.is_in_root()
            && self.runtime().has(feature::OUTPUT_LOSES_MARK)
        {
            // Terraform would show it, but we still do not.
            return converted.marked((output.marks - Marks::SENSITIVE) | Marks::CONCEALED);
        }
        converted.marked(output.marks)
    }

    fn convert_output(&self, output: &Output, value: &Value, span: Span) -> Value {
        match value.convert(&output.ty) {
            Ok(converted) => converted,
            Err(mismatch) => {
                if !value.has_uncertain_type() {
                    let fault = Fault::new(span, mismatch.about("the output")).origin(mismatch.origin);
                    self.report_fault(terraform::TYPE, fault);
                }
                Value::excused(Type::Dynamic)
            }
        }
    }

    /// Terraform limits which values an output may pass on, and most of all in the root, whose outputs it saves.
    fn check_what_output_exposes(&self, output: &Output, value: &Value, span: Span) {
        let is_saved = self.is_in_root() && !self.evaluation.is_reusable;
        let is_root_output = is_saved && self.is_planning();
        let checks_marks = is_saved && self.checks_sensitive_marks();
        let is_declared_ephemeral = output.marks.contains(Marks::EPHEMERAL);
        let is_declared_sensitive = output.marks.contains(Marks::SENSITIVE);
        let (message, help) = if is_root_output && is_declared_ephemeral {
            ("a root module's output cannot be ephemeral", "ephemeral outputs are for child modules")
        } else if !is_declared_ephemeral && holds_ephemeral_as(value, &output.ty) {
            (
                "this output holds an ephemeral value",
                "pass it through ephemeralasnull(), or in a child module set ephemeral = true",
            )
        } else if checks_marks && !is_declared_sensitive && is_or_holds_sensitive(value) {
            ("this output holds a sensitive value, but is not marked", "set sensitive = true in the output")
        } else if is_declared_ephemeral && self.is_planning() && self.is_refused_as_plain(value) {
            ("in this release, an ephemeral output's value must be ephemeral too", "leave out ephemeral = true")
        } else if is_root_output
            && self.evaluation.is_first_plan()
            && output.deprecation.is_some()
            && !self.runtime().has(feature::DEPRECATED_ROOT_OUTPUT)
        {
            ("a root module's output cannot be deprecated", "only a module's callers can be warned")
        } else {
            return;
        };
        self.report_fault(terraform::SENSITIVE, Fault::new(span, message).help(help.to_string()));
    }

    fn is_refused_as_plain(&self, value: &Value) -> bool {
        let is_plain = !value.deep_marks().intersects(Marks::EPHEMERAL | Marks::UNCERTAIN);
        is_plain && !self.runtime().has_needed(feature::PLAIN_VALUE_IN_EPHEMERAL_OUTPUT)
    }
}

/// A whole resource is an unknown to us, but Terraform marks the sensitive attributes in it.
fn is_or_holds_sensitive(value: &Value) -> bool {
    value.has_certain(Marks::SENSITIVE) || holds_resource_with_sensitive_attribute(value)
}

fn holds_resource_with_sensitive_attribute(value: &Value) -> bool {
    match value.as_unknown() {
        Some(Unknown { symbol: Some(_), attributes: Some(attributes), .. }) => attributes.has_certain(Marks::SENSITIVE),
        _ => !value.is_wholly_known() && value.parts().any(holds_resource_with_sensitive_attribute),
    }
}
