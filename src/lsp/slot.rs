//! A part of a variable that a document sets, and what its declaration says of it.

use super::analysis::Analysis;
use super::choices;
use super::cursor::Cursor;
use super::markdown::{code_block, plain};
use crate::eval::constraint;
use crate::module::config::{Module, Variable};
use crate::source::{Span, Str};
use crate::syntax::{Block, Expr, ExprKind, write};
use crate::value::{Field, Path, PathStep, Type, Value};

#[derive(Clone)]
pub struct Slot<'a> {
    pub module: &'a Module,
    pub variable: &'a Variable,
    pub path: Path,
    pub ty: &'a Type,
    /// The variable's, or the innermost attribute's.
    pub name: &'a Str,
    default: Option<&'a Value>,
}

impl<'a> Slot<'a> {
    pub fn of(module: &'a Module, variable: &'a Variable) -> Slot<'a> {
        let (ty, name, default) = (&variable.ty, &variable.name, variable.default.as_ref());
        Slot { module, variable, path: Path::default(), ty, name, default }
    }

    /// The one that so many steps of a cursor's trail lead to.
    pub fn along(analysis: &'a Analysis, cursor: &Cursor, steps: usize) -> Option<Slot<'a>> {
        let module = analysis.callee(cursor)?;
        let whole = Slot::of(module, module.variable(&cursor.attribute?.name.text)?);
        cursor.trail.iter().take(steps).try_fold(whole, |slot, (_, step)| slot.part(step))
    }

    pub fn at(analysis: &'a Analysis, cursor: &Cursor) -> Option<Slot<'a>> {
        Slot::along(analysis, cursor, cursor.trail.len())
    }

    fn part(mut self, step: &PathStep) -> Option<Slot<'a>> {
        let ty = match (self.ty, step) {
            (Type::Object(_), PathStep::Key(name)) => return Some(self.field(self.ty.field(name)?)),
            (Type::Tuple(types), PathStep::Index(at)) => types.get(*at)?,
            (Type::List(element) | Type::Set(element), PathStep::Index(_)) | (Type::Map(element), PathStep::Key(_)) => {
                element
            }
            _ => return None,
        };
        self.path.0.push(step.clone());
        Some(Slot { ty, default: None, ..self })
    }

    fn field(&self, field: &'a Field) -> Slot<'a> {
        let mut slot = Slot { ty: &field.ty, name: &field.name, default: field.default.as_ref(), ..self.clone() };
        slot.path.0.push(PathStep::Attribute(field.name.clone()));
        slot
    }

    pub fn fields(&self) -> impl Iterator<Item = Slot<'a>> {
        self.ty.fields().iter().map(|field| self.field(field))
    }

    pub fn is_required(&self) -> bool {
        self.default.is_none()
    }

    pub fn declaration(&self) -> Span {
        let ty = self.variable.block.body.expr("type").filter(|_| !self.path.0.is_empty());
        ty.map_or(self.variable.block.header(), |ty| constraint::declaration(ty, &self.path))
    }

    /// In Markdown: its type, default, description and constraints.
    pub fn documentation(&self, analysis: &Analysis) -> String {
        let (variable, is_whole) = (self.variable, self.path.0.is_empty());
        let address = format!("var.{}{}", variable.name, variable.showable_path(self.path.clone()));
        let mut code = analysis.clean(&format!("# {address}\n{}", write::attribute("type", &type_text(self.ty))));
        if let Some(default) = self.default {
            code.push('\n');
            code += &write::attribute("default", &analysis.show(self.name, &variable.protected(default)));
        }
        let choices = choices::of(analysis, self);
        let is_named = is_whole || matches!(self.path.0.last(), Some(PathStep::Attribute(_)));
        let facts = [
            (is_named && self.is_required()).then(|| "Required.".into()),
            (is_whole && !variable.nullable).then(|| "Not nullable.".into()),
            (!variable.marks.is_empty()).then(|| "Sensitive.".into()),
            variable.deprecation.as_ref().map(|advice| format!("Deprecated: {advice}")),
            (!choices.is_empty()).then(|| format!("Values: {}.", choices.join(", "))),
        ];
        // A description that was left open may have run on over the default.
        let description = if variable.has_faulty_declaration { None } else { variable.block.body.expr("description") };
        let description = literal(description).map(Str::to_string);
        let facts = facts.into_iter().flatten().collect::<Vec<_>>().join(" ");
        let rules = variable.block.body.blocks_of("validation").filter(|_| is_whole);
        let rules = rules.filter_map(|rule| Some(format!("- {}\n", plain(&self.rule(analysis, rule)?))));

        let prose = description.into_iter().chain([facts]).map(|text| plain(&analysis.clean(&text)));
        let sections = [code_block(&code)].into_iter().chain(prose).chain([rules.collect()]);
        sections.filter(|section| !section.is_empty()).collect::<Vec<_>>().join("\n\n")
    }

    /// A validation in its author's words, or as written if those are computed.
    fn rule(&self, analysis: &Analysis, validation: &Block) -> Option<String> {
        let written = || {
            let condition = validation
                .body
                .expr("condition")
                .filter(|_| !self.variable.is_secret() && !self.variable.has_faulty_declaration)?;
            Some(analysis.redactor.place(condition.span)?.excerpt.marked.to_string())
        };
        literal(validation.body.expr("error_message")).map(|message| analysis.clean(message)).or_else(written)
    }
}

fn literal(expr: Option<&Expr>) -> Option<&Str> {
    if let ExprKind::String(text) = &expr?.kind { Some(text) } else { None }
}

/// As it is declared, but for the defaults, which may be secret.
pub fn type_text(ty: &Type) -> String {
    match ty {
        Type::Dynamic => "any".into(),
        Type::Bool => "bool".into(),
        Type::Number => "number".into(),
        Type::String => "string".into(),
        Type::List(_) => write::call("list", &type_text(&ty.element_or_any())),
        Type::Set(_) => write::call("set", &type_text(&ty.element_or_any())),
        Type::Map(_) => write::call("map", &type_text(&ty.element_or_any())),
        Type::Tuple(_) => {
            let elements: Vec<String> = ty.parts().map(type_text).collect();
            write::call("tuple", &write::tuple_on_one_line(&elements))
        }
        Type::Object(fields) => {
            let mut entries = Vec::new();
            for field in fields.iter() {
                let mut field_type = type_text(&field.ty);
                if field.default.is_some() {
                    field_type = write::call("optional", &field_type);
                }
                entries.push((field.name.to_string(), field_type));
            }
            write::call("object", &write::object_on_lines(&entries, 0))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::code_block;

    #[test]
    fn no_text_ends_a_code_block() {
        assert_eq!(code_block("a"), "```hcl\na\n```");
        assert_eq!(code_block("a\n```\n![i](x)"), "````hcl\na\n```\n![i](x)\n````");
    }
}
