//! What a call's `source` and `version`, and a backend, may use. They are needed before the walks, so that is only
//! locals and const variables, or in OpenTofu any variable.

use super::{Config, Item, Key, ROOT_SITE, Space, Target, Variable};
use crate::eval::{Evaluator, Reference, Runtime, Scope};
use crate::module::inputs::Inputs;
use crate::release::feature;
use crate::source::{Fault, Span};
use crate::syntax::Expr;
use crate::value::{Marks, Type, Value};

pub struct EarlyScope<'a> {
    /// The sites that are loaded so far, which include this one and those above it.
    pub config: &'a Config,
    pub inputs: &'a Inputs,
    pub runtime: &'a Runtime<'a>,
    pub site: usize,
}

impl EarlyScope<'_> {
    pub fn evaluate(&self, expr: &Expr) -> Result<Value, Fault> {
        Evaluator::new(self, self.runtime).first_result(expr)
    }

    /// As `evaluate`, for a value that the program shows or saves.
    pub fn evaluate_public(&self, expr: &Expr) -> Result<Value, Fault> {
        let value = self.evaluate(expr)?;
        if value.has_certain(Marks::SENSITIVE) || value.has_certain(Marks::EPHEMERAL) {
            return Err(Fault::new(expr.span, "this cannot be sensitive or ephemeral"));
        }
        Ok(value)
    }

    fn item_value(&self, key: &Key, reference_span: Span) -> Result<Value, Fault> {
        let module = &self.config.sites[self.site].module;
        match module.find(key) {
            Some((_, Item::Local(local))) => self.evaluate(&local.value),
            Some((_, Item::Variable(variable)))
                if variable.is_const || self.runtime.has_needed(feature::ANY_VARIABLE_IN_SOURCE) =>
            {
                self.variable_value(variable)
            }
            None if key.space != Space::Resource && module.is_damaged => Ok(Value::excused(Type::Dynamic)),
            _ => {
                let message = format!("this must be known before planning, so it cannot use {key}");
                let mut fault = Fault::new(reference_span, message);
                if key.space == Space::Variable {
                    fault.help =
                        Some("set const = true in the variable's block; for OpenTofu, set tofu_version".into());
                }
                Err(fault)
            }
        }
    }

    /// A value that is missing or has the wrong type is unknown here, and the walks report it.
    fn variable_value(&self, variable: &Variable) -> Result<Value, Fault> {
        let given = self.given_to(variable)?.filter(|value| variable.nullable || !value.is_null());
        let value = given.or(variable.default.clone());
        let converted = value.and_then(|value| value.convert(&variable.ty).ok());
        Ok(converted.unwrap_or(Value::unseen(Type::Dynamic)).marked(variable.marks))
    }

    fn given_to(&self, variable: &Variable) -> Result<Option<Value>, Fault> {
        let Some(call) = self.config.sites[self.site].call else {
            return Ok(self.inputs.given_to(variable, self.runtime).map(|given| given.value));
        };
        let Some(argument) = self.config.call_of(self.site).and_then(|call| call.argument(&variable.name)) else {
            return Ok(None);
        };
        let caller = EarlyScope { site: call.site, ..*self };
        Ok(Some(caller.evaluate(argument)?))
    }
}

impl Scope for EarlyScope<'_> {
    fn resolve(&self, reference: Reference) -> Result<(Value, usize), Fault> {
        let (target, steps_used) = Target::of(reference)?;
        let value = match &target {
            Target::Item(key) => self.item_value(key, reference.span)?,
            Target::CountIndex | Target::EachKey | Target::EachValue => {
                return Err(Fault::new(reference.span, "this must be known before there are instances"));
            }
            Target::PathModule | Target::PathRoot if self.site == ROOT_SITE => Value::string("."),
            _ => Value::unseen(Type::Dynamic),
        };
        Ok((value, steps_used))
    }
}
