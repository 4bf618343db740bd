//! What a hover or a completion says of a variable or a part of one.

use super::allowed_values::allowed_values;
use super::analysis::Analysis;
use super::markdown::{code_block, escaped};
use super::variable_part::VariablePart;
use crate::module::config::Variable;
use crate::source::Str;
use crate::syntax::{Block, ExprKind, write};
use crate::value::Type;

/// Its type, default, description and constraints, in Markdown.
pub fn documentation(analysis: &Analysis, part: &VariablePart) -> String {
    let mut sections = vec![code_block(&type_and_default(analysis, part))];
    if let Some(description) = description(part.variable) {
        sections.push(escaped(&analysis.clean(description)));
    }
    sections.push(escaped(&analysis.clean(&facts(analysis, part).join(" "))));
    if part.is_whole_variable() {
        sections.push(list_of_validations(analysis, part.variable));
    }
    sections.retain(|section| !section.is_empty());
    sections.join("\n\n")
}

fn type_and_default(analysis: &Analysis, part: &VariablePart) -> String {
    let variable = part.variable;
    let address = format!("var.{}{}", variable.name, variable.showable_path(part.path.clone()));
    let mut code = analysis.clean(&format!("# {address}\n{}", write::attribute("type", &type_text(part.ty))));
    if let Some(default) = part.default {
        code.push('\n');
        code += &write::attribute("default", &analysis.show(part.name, &variable.protected(default)));
    }
    code
}

fn description(variable: &Variable) -> Option<&Str> {
    // A description that was left open may have run on over the default.
    if variable.has_faulty_declaration { None } else { literal_string(&variable.block, "description") }
}

/// Short sentences, such as "Required."
fn facts(analysis: &Analysis, part: &VariablePart) -> Vec<String> {
    let variable = part.variable;
    let mut facts = Vec::new();
    if part.is_required() {
        facts.push("Required.".to_string());
    }
    if part.is_whole_variable() && !variable.nullable {
        facts.push("Not nullable.".to_string());
    }
    if !variable.marks.is_empty() {
        facts.push("Sensitive.".to_string());
    }
    if let Some(advice) = &variable.deprecation {
        facts.push(format!("Deprecated: {advice}"));
    }
    let values = allowed_values(analysis, part);
    if !values.is_empty() {
        facts.push(format!("Values: {}.", values.join(", ")));
    }
    facts
}

fn list_of_validations(analysis: &Analysis, variable: &Variable) -> String {
    let mut list = String::new();
    for validation in variable.block.body.blocks_of("validation") {
        if let Some(text) = validation_text(analysis, variable, validation) {
            list += &format!("- {}\n", escaped(&text));
        }
    }
    list
}

/// A validation's error message. If that is computed, its condition stands in for it.
fn validation_text(analysis: &Analysis, variable: &Variable, validation: &Block) -> Option<String> {
    if let Some(message) = literal_string(validation, "error_message") {
        return Some(analysis.clean(message));
    }
    // The condition may spell out the secret.
    if variable.is_secret() || variable.has_faulty_declaration {
        return None;
    }
    let condition = validation.body.expr("condition")?;
    Some(analysis.redactor.place(condition.span)?.excerpt.marked.to_string())
}

fn literal_string<'a>(block: &'a Block, attribute: &str) -> Option<&'a Str> {
    match &block.body.expr(attribute)?.kind {
        ExprKind::String(text) => Some(text),
        _ => None,
    }
}

/// A type as it is declared, but without the defaults of optional attributes, which may be secret.
fn type_text(ty: &Type) -> String {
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
