//! A `variable` block.

use super::declarations::Declaring;
use crate::eval::constraint;
use crate::finding::Finding;
use crate::module::fixes::MismatchFixes;
use crate::module::lints;
use crate::rules::terraform;
use crate::secrets::{Declaration, is_secret_name};
use crate::source::{Sources, Span, Str};
use crate::syntax::{Block, ExprKind};
use crate::value::{Field, Marks, Mismatch, Path, PathStep, Type, Value};

const RESERVED: [&str; 10] =
    ["source", "version", "provider", "providers", "count", "for_each", "lifecycle", "depends_on", "locals", "_"];

#[derive(Debug)]
pub struct Variable {
    pub name: Str,
    pub ty: Type,
    /// Converted to the type.
    pub default: Option<Value>,
    pub nullable: bool,
    /// Whether it is sensitive or ephemeral.
    pub marks: Marks,
    /// Its declaration has a fault, and may have been meant to say that it is sensitive.
    pub is_in_doubt: bool,
    /// It may be used in a module's source.
    pub is_const: bool,
    pub deprecation: Option<Str>,
    /// In an interface whose release is open: how older releases declare it, the newest first.
    pub older_forms: Vec<Variable>,
    pub block: Block,
}

impl Variable {
    pub(super) fn declare(block: Block, declaring: &mut Declaring) -> Variable {
        let (body, name) = (&block.body, block.labels[0].text.clone());
        if RESERVED.contains(&name.as_str()) {
            declaring.refuse(block.labels[0].span, format!("the name \"{name}\" is reserved for module blocks"));
        }
        let ty = body.expr("type").map_or(Type::Dynamic, |expr| match &expr.kind {
            ExprKind::Variable(word) if word == "list" => Type::list(Type::Dynamic),
            ExprKind::Variable(word) if word == "map" => Type::map(Type::Dynamic),
            _ => declaring
                .keep(constraint::parse(expr, declaring.runtime).map_err(|fault| vec![fault]))
                .unwrap_or(Type::Dynamic),
        });
        let marks = declaring.marks(body);
        declaring.text(body, "description");
        let mut variable = Variable {
            name,
            ty,
            default: None,
            nullable: declaring.flag(body, "nullable") != Some(false),
            marks,
            is_in_doubt: false,
            is_const: declaring.flag(body, "const") == Some(true),
            deprecation: declaring.text(body, "deprecated"),
            older_forms: Vec::new(),
            block,
        };
        if variable.is_const && !marks.is_empty() {
            declaring.refuse(variable.block.header(), "a const variable cannot be sensitive or ephemeral".into());
        }
        variable.default = variable.declared_default(declaring);
        variable
    }

    /// Terraform reads each block by itself, so a default is converted to its own block's type before the final one.
    pub(super) fn overridden(&self, over: Block, merged: Block, declaring: &mut Declaring) -> Variable {
        let over = Variable::declare(over, declaring);
        let merged = Variable::declare(merged, &mut Declaring { findings: &mut Vec::new(), ..*declaring });
        let variable = Variable { ty: with_defaults_of(&merged.ty, &self.ty), ..merged };
        let (header, mut faults) = (over.block.header(), Vec::new());
        let sources = &declaring.runtime.files.sources;
        let default = over
            .default
            .or(self.default.clone())
            .map(|value| variable.as_default(&value, header, sources, &mut faults));
        let at_override = |fault: Finding| {
            let default = fault.span;
            Finding { span: header, ..fault }.related(default, "the default")
        };
        declaring.findings.extend(faults.into_iter().map(at_override));
        Variable { default, ..variable }
    }

    fn declared_default(&self, declaring: &mut Declaring) -> Option<Value> {
        let expr = self.block.body.expr("default")?;
        let Some(value) = declaring.constant(expr) else { return Some(Value::excused(Type::Dynamic)) };
        declaring.findings.extend(lints::silent_changes(self, &format!("var.{}", self.name), &value, Some(expr)));
        Some(self.as_default(&value, expr.span, &declaring.runtime.files.sources, declaring.findings))
    }

    fn as_default(&self, value: &Value, span: Span, sources: &Sources, findings: &mut Vec<Finding>) -> Value {
        let address = format!("var.{}", self.name);
        let faults = match value.convert_all(&self.ty) {
            Ok(value) if self.nullable || !value.is_null() => return value,
            Ok(_) => vec![
                Finding::new(
                    terraform::TYPE,
                    span,
                    format!("{address} is not nullable, so its default cannot be null"),
                )
                .address(address.as_str()),
            ],
            Err(mismatches) => {
                let mut fixes = MismatchFixes::new(sources);
                mismatches.into_iter().map(|mismatch| self.mismatch(&address, mismatch, &mut fixes)).collect()
            }
        };
        findings.extend(faults);
        Value::excused(Type::Dynamic)
    }

    /// Whether the default is null or empty, which often stands for "set this if you need it".
    pub fn has_placeholder(&self) -> bool {
        self.block.body.expr("default").is_some_and(|default| match &default.kind {
            ExprKind::String(text) => text.is_empty(),
            ExprKind::Tuple(items) => items.is_empty(),
            ExprKind::Object(entries) => entries.is_empty(),
            other => *other == ExprKind::Null,
        })
    }

    pub fn forms(&self) -> impl Iterator<Item = &Variable> {
        std::iter::once(self).chain(&self.older_forms)
    }

    /// Pipelines supply these themselves, so it is normal for a file to leave one out.
    pub fn is_secret(&self) -> bool {
        !self.marks.is_empty() || is_secret_name(&self.name)
    }

    /// Whether all of its value is hidden, whatever its name.
    pub fn is_hidden(&self) -> bool {
        !self.marks.is_empty() || self.is_in_doubt
    }

    /// A value for this variable with its marks, and with what must stay hidden concealed.
    pub fn protected(&self, value: &Value) -> Value {
        Declaration { name: &self.name, marks: self.marks, has_fault: self.is_in_doubt }.conceal(value)
    }

    /// Whether text from the command line or the environment is taken as it is, and not as an expression.
    pub fn takes_plain_text(&self) -> bool {
        self.ty.is_primitive() || self.block.body.attribute("type").is_none()
    }

    /// A path that may be shown: the keys of a sensitive value are part of the secret.
    pub fn discreet(&self, path: Path) -> Path {
        Path(path.0.into_iter().take_while(|step| !self.is_hidden() || !matches!(step, PathStep::Key(_))).collect())
    }

    /// The finding for a part of a value that does not have its type.
    pub(in crate::module) fn mismatch(&self, address: &str, mismatch: Mismatch, fixes: &mut MismatchFixes) -> Finding {
        let fix = fixes.fix_for(&mismatch);
        let part = format!("{address}{}", self.discreet(mismatch.shown));
        let declared =
            self.block.body.expr("type").map_or(Span::NONE, |ty| constraint::declaration(ty, &mismatch.path));
        let finding = Finding::new(terraform::TYPE, mismatch.origin, format!("{part} {}", mismatch.problem));
        finding.help(mismatch.help).fix(fix).address(part).related(declared, "declared here")
    }
}

/// An override replaces a type, but Terraform keeps the `optional()` defaults of the original, and only those.
fn with_defaults_of(ty: &Type, original: &Type) -> Type {
    let field = |field: &Field| {
        let old = original.field(&field.name);
        let ty = with_defaults_of(&field.ty, old.map(|old| &old.ty).or(original.element()).unwrap_or(&Type::Dynamic));
        let default = match old.and_then(|old| old.default.as_ref()).filter(|default| !default.is_null()) {
            Some(default) => Some(default.convert(&ty).unwrap_or_else(|_| Value::unseen(ty.concrete()))),
            None => field.default.as_ref().map(|_| Value::null(ty.concrete())),
        };
        Field { name: field.name.clone(), ty, default }
    };
    match (ty, ty.element()) {
        (_, Some(element)) => ty.with_element(with_defaults_of(element, &original.element_or_any())),
        (Type::Object(fields), _) => Type::object(fields.iter().map(field)),
        (Type::Tuple(types), _) => {
            let originals = original.parts().chain(std::iter::repeat(&Type::Dynamic));
            Type::tuple(types.iter().zip(originals).map(|(ty, original)| with_defaults_of(ty, original)))
        }
        _ => ty.clone(),
    }
}
