//! A variable that a document sets, or a part of one such as `servers[0].name`, with its declared type.

use super::analysis::Analysis;
use super::cursor::{Cursor, EnclosingCollection};
use crate::eval::constraint;
use crate::module::config::{Module, Variable};
use crate::source::{Span, Str};
use crate::value::{Field, Path, PathStep, Type, Value};

#[derive(Clone)]
pub struct VariablePart<'a> {
    pub module: &'a Module,
    pub variable: &'a Variable,
    /// The way from the variable to the part.
    pub path: Path,
    pub ty: &'a Type,
    /// The name of the innermost attribute on the path, or else that of the variable.
    pub name: &'a Str,
    pub default: Option<&'a Value>,
}

impl<'a> VariablePart<'a> {
    pub fn whole(module: &'a Module, variable: &'a Variable) -> VariablePart<'a> {
        VariablePart {
            module,
            variable,
            path: Path::default(),
            ty: &variable.ty,
            name: &variable.name,
            default: variable.default.as_ref(),
        }
    }

    /// The part whose name or value the cursor is on.
    pub fn at(analysis: &'a Analysis, cursor: &Cursor) -> Option<VariablePart<'a>> {
        VariablePart::inside(analysis, cursor, &cursor.collections)
    }

    /// The variables or the attributes that the name at the cursor could be.
    pub fn candidates_for_name(analysis: &'a Analysis, cursor: &Cursor) -> Option<Vec<VariablePart<'a>>> {
        let Some((_, around_object)) = cursor.collections.split_last() else {
            let module = analysis.module_set_at(cursor)?;
            return Some(module.variables().map(|variable| VariablePart::whole(module, variable)).collect());
        };
        let object = VariablePart::inside(analysis, cursor, around_object)?;
        Some(object.ty.fields().iter().map(|field| object.attribute(field)).collect())
    }

    /// Starts at the variable that the cursor's attribute sets, and takes the step of each collection.
    fn inside(
        analysis: &'a Analysis,
        cursor: &Cursor,
        collections: &[EnclosingCollection],
    ) -> Option<VariablePart<'a>> {
        let module = analysis.module_set_at(cursor)?;
        let variable = module.variable(&cursor.attribute?.name.text)?;
        let mut part = VariablePart::whole(module, variable);
        for collection in collections {
            part = part.take_step(&collection.step)?;
        }
        Some(part)
    }

    fn take_step(mut self, step: &PathStep) -> Option<VariablePart<'a>> {
        let ty = match (self.ty, step) {
            (Type::Object(_), PathStep::Key(name)) => return Some(self.attribute(self.ty.field(name)?)),
            (Type::Tuple(types), PathStep::Index(index)) => types.get(*index)?,
            (Type::List(element) | Type::Set(element), PathStep::Index(_)) => element,
            (Type::Map(element), PathStep::Key(_)) => element,
            _ => return None,
        };
        self.path.0.push(step.clone());
        Some(VariablePart { ty, default: None, ..self })
    }

    fn attribute(&self, field: &'a Field) -> VariablePart<'a> {
        let mut part =
            VariablePart { ty: &field.ty, name: &field.name, default: field.default.as_ref(), ..self.clone() };
        part.path.0.push(PathStep::Attribute(field.name.clone()));
        part
    }

    pub fn is_whole_variable(&self) -> bool {
        self.path.0.is_empty()
    }

    /// True for a variable or an attribute with no default. An element of a collection is never required.
    pub fn is_required(&self) -> bool {
        let has_name = matches!(self.path.0.last(), None | Some(PathStep::Attribute(_)));
        has_name && self.default.is_none()
    }

    /// The names of the attributes on its path, without the indexes and keys between them.
    pub fn attribute_names(&self) -> Vec<&Str> {
        let mut names = Vec::new();
        for step in &self.path.0 {
            if let PathStep::Attribute(name) = step {
                names.push(name);
            }
        }
        names
    }

    /// Where its type is declared. For a whole variable, that is the block's header.
    pub fn declaration(&self) -> Span {
        match self.variable.block.body.expr("type") {
            Some(type_expr) if !self.is_whole_variable() => constraint::declaration(type_expr, &self.path),
            _ => self.variable.block.header(),
        }
    }
}
