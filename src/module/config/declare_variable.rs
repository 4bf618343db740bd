//! Reading a `variable` block, and applying an override to one.

use super::Variable;
use super::checker::DeclarationChecker;
use crate::finding::Finding;
use crate::module::fixes::MismatchFixes;
use crate::module::lints;
use crate::rules::terraform;
use crate::source::Span;
use crate::syntax::{Block, Body, ExprKind};
use crate::value::{Field, Type, Value};

/// A call could not set a variable with one of these names.
const RESERVED_NAMES: [&str; 10] =
    ["source", "version", "provider", "providers", "count", "for_each", "lifecycle", "depends_on", "locals", "_"];

impl Variable {
    pub(super) fn declare(block: Block, checker: &mut DeclarationChecker) -> Variable {
        let body = &block.body;
        let name = block.labels[0].text.clone();
        if RESERVED_NAMES.contains(&name.as_str()) {
            checker.refuse(block.labels[0].span, format!("the name \"{name}\" is reserved for module blocks"));
        }
        let ty = declared_type(body, checker);
        let marks = checker.marks(body);
        // The description is not kept, but it must be a constant.
        checker.text(body, "description");
        let mut variable = Variable {
            name,
            ty,
            default: None,
            nullable: checker.flag(body, "nullable") != Some(false),
            marks,
            has_faulty_declaration: false,
            is_const: checker.flag(body, "const") == Some(true),
            deprecation: checker.text(body, "deprecated"),
            older_forms: Vec::new(),
            block,
        };
        if variable.is_const && !marks.is_empty() {
            checker.refuse(variable.block.header(), "a const variable cannot be sensitive or ephemeral");
        }
        variable.default = variable.declared_default(checker);
        variable
    }

    /// This variable after an override. `merged_block` is its own block with the override's merged into it.
    ///
    /// Terraform reads each block by itself, so a default is converted to its own block's type before the final one.
    pub(super) fn overridden(
        &self,
        override_block: Block,
        merged_block: Block,
        checker: &mut DeclarationChecker,
    ) -> Variable {
        let overriding = Variable::declare(override_block, checker);
        // The faults of the merged block have been reported for one of its two halves.
        let mut variable =
            Variable::declare(merged_block, &mut DeclarationChecker { findings: &mut Vec::new(), ..*checker });
        variable.ty = with_defaults_of(&variable.ty, &self.ty);
        variable.default = None;
        let Some(default) = overriding.default.or(self.default.clone()) else { return variable };

        let override_header = overriding.block.header();
        let mut findings = Vec::new();
        let default_checker = &mut DeclarationChecker { findings: &mut findings, ..*checker };
        variable.default = Some(variable.converted_default(&default, override_header, default_checker));
        for finding in findings {
            let default_span = finding.span;
            checker.findings.push(Finding { span: override_header, ..finding }.related(default_span, "the default"));
        }
        variable
    }

    fn declared_default(&self, checker: &mut DeclarationChecker) -> Option<Value> {
        let expr = self.block.body.expr("default")?;
        let Some(value) = checker.constant(expr) else { return Some(Value::excused(Type::Dynamic)) };
        checker.findings.extend(lints::silent_changes(self, &format!("var.{}", self.name), &value, Some(expr)));
        Some(self.converted_default(&value, expr.span, checker))
    }

    /// A default in the variable's type. One that does not suit the variable is reported, and becomes an unknown.
    fn converted_default(&self, value: &Value, span: Span, checker: &mut DeclarationChecker) -> Value {
        let address = format!("var.{}", self.name);
        match value.convert_all(&self.ty) {
            Ok(value) if self.nullable || !value.is_null() => return value,
            Ok(_) => {
                let message = format!("{address} is not nullable, so its default cannot be null");
                checker.findings.push(Finding::new(terraform::TYPE, span, message).address(address));
            }
            Err(mismatches) => {
                let mut fixes = MismatchFixes::new(&checker.runtime.files.sources);
                for mismatch in mismatches {
                    checker.findings.push(self.mismatch(&address, mismatch, &mut fixes));
                }
            }
        }
        Value::excused(Type::Dynamic)
    }
}

fn declared_type(body: &Body, checker: &mut DeclarationChecker) -> Type {
    let Some(expr) = body.expr("type") else { return Type::Dynamic };
    match &expr.kind {
        // Only a variable may leave out the type of the elements.
        ExprKind::Variable(word) if word == "list" => Type::list(Type::Dynamic),
        ExprKind::Variable(word) if word == "map" => Type::map(Type::Dynamic),
        _ => checker.type_constraint(expr),
    }
}

/// An override replaces a type, but Terraform keeps the `optional()` defaults of the original, and only those.
fn with_defaults_of(ty: &Type, original: &Type) -> Type {
    if let Some(element) = ty.element() {
        return ty.with_element(with_defaults_of(element, &original.element_or_any()));
    }
    match ty {
        Type::Object(fields) => Type::object(fields.iter().map(|field| field_with_default_of(field, original))),
        Type::Tuple(types) => {
            let mut originals = original.parts();
            Type::tuple(types.iter().map(|ty| with_defaults_of(ty, originals.next().unwrap_or(&Type::Dynamic))))
        }
        _ => ty.clone(),
    }
}

fn field_with_default_of(field: &Field, original_object: &Type) -> Field {
    let original_field = original_object.field(&field.name);
    let original_type = match original_field {
        Some(original) => &original.ty,
        None => original_object.element().unwrap_or(&Type::Dynamic),
    };
    let ty = with_defaults_of(&field.ty, original_type);
    let default = match original_field.and_then(|original| original.default.as_ref()) {
        Some(default) if !default.is_null() => {
            Some(default.convert(&ty).unwrap_or_else(|_| Value::unseen(ty.concrete())))
        }
        // It stays optional, but its own default is dropped.
        _ if field.default.is_some() => Some(Value::null(ty.concrete())),
        _ => None,
    };
    Field { name: field.name.clone(), ty, default }
}
