//! Checking a path into a resource, such as `disk[0].size`, against its schema.
//!
//! Terraform does this before it evaluates anything, so `try` does not hide a fault in such a path.

use crate::schema::{Block, Doubt};
use crate::source::{Fault, Span};
use crate::suggest::Speller;
use crate::syntax::{ExprKind, Name, Step};
use crate::value::Type;

pub struct AttributePath<'a> {
    pub resource_type: &'a str,
    pub first: &'a Name,
    /// Only those up to the first splat or computed index are checked.
    pub steps: &'a [Step],
    /// The whole reference.
    pub span: Span,
    pub doubt: Option<&'a Doubt>,
    pub speller: &'a Speller,
}

pub enum PathFault {
    Refused(Fault),
    /// It has a name that no learnt release has, and that a newer one may.
    MayBeNew,
}

impl AttributePath<'_> {
    pub fn check(&self, schema: &Block) -> Result<(), PathFault> {
        if schema.lacks(&self.first.text) {
            return Err(self.missing_attribute(self.resource_type, self.first, schema.names()));
        }
        let Some(field) = schema.ty().field(&self.first.text) else { return Ok(()) };
        let mut ty = &field.ty;
        let mut owner = &self.first.text;
        for step in self.steps {
            match step {
                Step::Attribute(name) => {
                    ty = self.attribute(ty, owner, name)?;
                    owner = &name.text;
                }
                Step::Index(key) if step.is_literal_index() => match ty {
                    Type::List(element) if matches!(key.kind, ExprKind::Number(_)) => ty = element,
                    Type::Map(element) => ty = element,
                    Type::Set(_) => {
                        let fault = Fault::new(self.span, format!("{owner} is a set, so it cannot be indexed"));
                        let help = "a set has no order; use one(), tolist(), or a for expression";
                        return Err(PathFault::Refused(fault.help(help.to_string())));
                    }
                    _ if ty.is_primitive() => {
                        let message = format!("{owner} is {}, so it cannot be indexed", ty.describe());
                        return Err(PathFault::Refused(Fault::new(self.span, message)));
                    }
                    _ => break,
                },
                _ => break,
            }
        }
        Ok(())
    }

    /// The type of an attribute of `owner`, which has the type `ty`.
    fn attribute<'t>(&self, ty: &'t Type, owner: &str, name: &Name) -> Result<&'t Type, PathFault> {
        let text = &name.text;
        let help = match ty {
            Type::Dynamic => return Ok(ty),
            Type::Map(element) => return Ok(element),
            Type::Object(fields) => {
                return match ty.field(text) {
                    Some(field) => Ok(&field.ty),
                    None => Err(self.missing_attribute(owner, name, fields.iter().map(|field| field.name.as_str()))),
                };
            }
            Type::List(_) => Some(format!("take it from one element with [0].{text}, or from all with [*].{text}")),
            Type::Set(_) => Some(format!("take it from all elements with [*].{text}")),
            _ => None,
        };
        let message = format!("{owner} is {}, so it has no attribute \"{text}\"", ty.describe());
        Err(PathFault::Refused(Fault::new(self.span, message).help(help)))
    }

    fn missing_attribute<'n>(&self, owner: &str, name: &Name, names: impl Iterator<Item = &'n str>) -> PathFault {
        let respelling = self.speller.respelling(&name.text, names);
        if self.doubt.is_some_and(|doubt| doubt.excuses_name(respelling.as_ref())) {
            return PathFault::MayBeNew;
        }
        let fault = Fault::new(self.span, format!("{owner} has no attribute \"{}\"", name.text));
        PathFault::Refused(fault.suggest_at(name.span, respelling))
    }
}
