//! The `from` or `to` of a `moved`, `removed` or `import` block.

use std::iter::Peekable;
use std::slice;

use super::{Key, Space};
use crate::address::Address;
use crate::eval::Reference;
use crate::source::{Fault, Span, Str};
use crate::syntax::{Expr, ExprKind, Step};
use crate::value::PathStep;

/// Some module calls, one inside the other, and perhaps a resource at the end.
///
/// Unlike an `Address` it is still an expression, since the keys in an `import` block may be computed.
pub struct StatementAddress<'a> {
    pub parts: Vec<AddressPart<'a>>,
    pub span: Span,
}

/// One module call or resource, such as `module.a[0]`.
#[derive(Clone)]
pub struct AddressPart<'a> {
    pub key: Key,
    pub instance_key: Option<&'a Expr>,
}

impl<'a> StatementAddress<'a> {
    pub fn of(expr: &'a Expr) -> Result<StatementAddress<'a>, Fault> {
        match Reference::of(expr).and_then(parts_of) {
            Some(parts) => Ok(StatementAddress { parts, span: expr.span }),
            None => {
                let help = "write it without quotes, as in aws_vpc.main or module.network[0]";
                Err(Fault::new(expr.span, "this is not an address").help(help.to_string()))
            }
        }
    }

    /// True if its last part is of this kind.
    pub fn names_a(&self, space: Space) -> bool {
        self.parts.last().is_some_and(|part| part.key.space == space)
    }

    pub fn names_an_instance(&self) -> bool {
        self.parts.last().is_some_and(|part| part.instance_key.is_some())
    }

    /// The address without its last part.
    pub fn parent(&self) -> StatementAddress<'a> {
        let mut parts = self.parts.clone();
        parts.pop();
        StatementAddress { parts, span: self.span }
    }

    /// The address, given a way to write each instance's key, such as `[0]`. `None` if that fails for some key.
    pub fn evaluate(&self, mut write_key: impl FnMut(&Expr) -> Option<String>) -> Option<Address> {
        let mut words = Vec::new();
        for AddressPart { key, instance_key } in &self.parts {
            let brackets = match instance_key {
                Some(expr) => write_key(expr)?,
                None => String::new(),
            };
            words.push(format!("{key}{brackets}"));
        }
        Some(words.join(".").into())
    }

    /// The address, unless one of its keys is computed.
    pub fn literal(&self) -> Option<Address> {
        self.evaluate(|key| match &key.kind {
            ExprKind::Number(index) => Some(format!("[{index}]")),
            ExprKind::String(key) => Some(PathStep::Key(key.clone()).to_string()),
            _ => None,
        })
    }
}

type Steps<'a> = Peekable<slice::Iter<'a, Step>>;

fn parts_of(reference: Reference<'_>) -> Option<Vec<AddressPart<'_>>> {
    let mut steps = reference.steps.iter().peekable();
    let mut parts = Vec::new();
    let mut first_word = reference.name.clone();
    loop {
        let (space, kind) = match first_word.as_str() {
            "module" => (Space::Call, Str::default()),
            "data" => (Space::Data, next_word(&mut steps)?),
            "resource" => (Space::Resource, next_word(&mut steps)?),
            _ => (Space::Resource, first_word),
        };
        let name = next_word(&mut steps)?;
        parts.push(AddressPart { key: Key { space, kind, name }, instance_key: next_index(&mut steps) });
        if steps.peek().is_none() {
            return Some(parts);
        }
        // Only a module has anything inside it.
        if space != Space::Call {
            return None;
        }
        first_word = next_word(&mut steps)?;
    }
}

fn next_word(steps: &mut Steps) -> Option<Str> {
    match steps.next()? {
        Step::Attribute(name) => Some(name.text.clone()),
        _ => None,
    }
}

/// Takes the next step only if it is an index.
fn next_index<'a>(steps: &mut Steps<'a>) -> Option<&'a Expr> {
    let Step::Index(key) = *steps.peek()? else { return None };
    steps.next();
    Some(key)
}
