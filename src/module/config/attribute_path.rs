//! Checking a path into a resource, such as `disk[0].size`, against its schema.
//!
//! Terraform does this before it evaluates anything, so `try` does not hide a fault in such a path.

use crate::schema::Doubt;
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
}

pub enum PathFault {
    Refused(Fault),
    /// It has a name that no learnt release has, and that a newer one may.
    MayBeNew,
}

impl AttributePath<'_> {
    /// Takes the type of one instance.
    pub fn check(&self, instance: &Type, doubt: Option<&Doubt>, speller: &Speller) -> Result<(), PathFault> {
        let mut owner = self.resource_type;
        let mut ty = self.attribute(instance, owner, self.first, doubt, speller)?;
        owner = &self.first.text;
        for step in self.steps {
            match step {
                Step::Attribute(name) => {
                    ty = self.attribute(ty, owner, name, doubt, speller)?;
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
    fn attribute<'t>(
        &self,
        ty: &'t Type,
        owner: &str,
        Name { text: name, span }: &Name,
        doubt: Option<&Doubt>,
        speller: &Speller,
    ) -> Result<&'t Type, PathFault> {
        let fault = match ty {
            Type::Dynamic => return Ok(ty),
            Type::Map(element) => return Ok(element),
            Type::Object(fields) => {
                if let Some(field) = ty.field(name) {
                    return Ok(&field.ty);
                }
                let respelling = speller.respelling(name, fields.iter().map(|field| field.name.as_str()));
                if respelling.is_none() && doubt.is_some_and(|doubt| doubt.may_have_other_names) {
                    return Err(PathFault::MayBeNew);
                }
                Fault::new(self.span, format!("{owner} has no attribute \"{name}\"")).suggest_at(*span, respelling)
            }
            _ => {
                let message = format!("{owner} is {}, so it has no attribute \"{name}\"", ty.describe());
                let help = match ty {
                    Type::List(_) => {
                        Some(format!("take it from one element with [0].{name}, or from all with [*].{name}"))
                    }
                    Type::Set(_) => Some(format!("take it from all elements with [*].{name}")),
                    _ => None,
                };
                Fault::new(self.span, message).help(help)
            }
        };
        Err(PathFault::Refused(fault))
    }
}
