//! A `variable` block.

use crate::eval::constraint;
use crate::finding::Finding;
use crate::module::fixes::MismatchFixes;
use crate::rules::terraform;
use crate::secrets::{Declaration, is_secret_name};
use crate::source::{Span, Str};
use crate::syntax::{Block, ExprKind};
use crate::value::{Marks, Mismatch, Path, PathStep, Type, Value};

#[derive(Debug)]
pub struct Variable {
    pub name: Str,
    pub ty: Type,
    /// It is converted to the type already.
    pub default: Option<Value>,
    pub nullable: bool,
    /// Whether it is sensitive or ephemeral.
    pub marks: Marks,
    /// Its declaration has a fault, and may have been meant to say that it is sensitive.
    pub has_faulty_declaration: bool,
    /// It may be used in a module's source.
    pub is_const: bool,
    /// The advice in its `deprecated` argument.
    pub deprecation: Option<Str>,
    /// In a built-in interface, how the older releases that may be in use declare it. The newest comes first.
    pub older_forms: Vec<Variable>,
    pub block: Block,
}

impl Variable {
    /// True if the default is null or empty, which often stands for "set this if you need it".
    pub fn has_placeholder(&self) -> bool {
        let Some(default) = self.block.body.expr("default") else { return false };
        match &default.kind {
            ExprKind::Null => true,
            ExprKind::String(text) => text.is_empty(),
            ExprKind::Tuple(items) => items.is_empty(),
            ExprKind::Object(entries) => entries.is_empty(),
            _ => false,
        }
    }

    /// This declaration, and then its older forms.
    pub fn forms(&self) -> impl Iterator<Item = &Variable> {
        std::iter::once(self).chain(&self.older_forms)
    }

    /// True if its marks or its name say that it is a secret. Pipelines supply those, so a file may leave one out.
    pub fn is_secret(&self) -> bool {
        !self.marks.is_empty() || is_secret_name(&self.name)
    }

    /// True if all of its value is hidden, whatever its name.
    pub fn is_hidden(&self) -> bool {
        !self.marks.is_empty() || self.has_faulty_declaration
    }

    /// A value for this variable with its marks, and with what must stay hidden concealed.
    pub fn protected(&self, value: &Value) -> Value {
        Declaration { name: &self.name, marks: self.marks, has_fault: self.has_faulty_declaration }.conceal(value)
    }

    /// True if text from the command line or the environment is taken as it is, and not as an expression.
    pub fn takes_plain_text(&self) -> bool {
        self.ty.is_primitive() || self.block.body.attribute("type").is_none()
    }

    /// As much of a path into its value as may be shown. The keys of a hidden value are part of the secret.
    pub fn showable_path(&self, mut path: Path) -> Path {
        if self.is_hidden()
            && let Some(first_key) = path.0.iter().position(|step| matches!(step, PathStep::Key(_)))
        {
            path.0.truncate(first_key);
        }
        path
    }

    /// The finding for a part of a value that does not have its type.
    pub(in crate::module) fn mismatch(&self, address: &str, mismatch: Mismatch, fixes: &mut MismatchFixes) -> Finding {
        let fix = fixes.fix_for(&mismatch);
        let part_address = format!("{address}{}", self.showable_path(mismatch.shown));
        let part_type = match self.block.body.expr("type") {
            Some(ty) => constraint::declaration(ty, &mismatch.path),
            None => Span::NONE,
        };
        let finding = Finding::new(terraform::TYPE, mismatch.origin, format!("{part_address} {}", mismatch.problem));
        finding.help(mismatch.help).fix(fix).address(part_address).related(part_type, "declared here")
    }
}
