//! What Terraform accepts silently, but nobody meant.

use rustc_hash::FxHashMap;

use super::config::Variable;
use crate::finding::{Finding, Severity};
use crate::rules::{lint, terraform};
use crate::secrets::may_name_secret;
use crate::source::{Source, Span, Str};
use crate::suggest::Speller;
use crate::syntax::{Body, Expr, ExprKind};
use crate::value::{Path, PathStep, Type, Value};

/// In a file that parses, a carriage return within a line is in a comment, which goes on past it.
pub fn line_ends(source: &Source) -> Option<Finding> {
    let line = source.text.lines().position(|line| line.trim_end().contains('\r'))? + 1;
    let message =
        format!("the comment on line {line} hides what follows it: a carriage return alone does not end a line");
    // No snippet: what the comment hides was never read, so its secrets are not known.
    let finding = Finding::about_file(terraform::SYNTAX, &source.name, message).level(Severity::Warning);
    (!source.name.ends_with(".json")).then(|| finding.help("save the file with LF or CRLF line endings".to_string()))
}

pub fn duplicate_keys(body: &Body, findings: &mut Vec<Finding>) {
    for expr in body.expressions() {
        let mut seen = FxHashMap::default();
        for (name, key, _) in literal_entries(expr) {
            if let Some(earlier) = seen.insert(name, key) {
                let finding = Finding::new(
                    lint::DUPLICATE_KEY,
                    key,
                    "this key is set twice; Terraform keeps only the last value",
                );
                findings.push(finding.related(earlier, "this one is dropped"));
            }
        }
    }
}

fn literal_entries(expr: &Expr) -> impl Iterator<Item = (&Str, Span, &Expr)> {
    let entries = if let ExprKind::Object(entries) = &expr.kind { &entries[..] } else { &[] };
    entries.iter().filter_map(
        |(key, value)| if let ExprKind::String(name) = &key.kind { Some((name, key.span, value)) } else { None },
    )
}

/// Reports what converting a value to a variable's type drops or alters.
/// Where there is an expression, only its literal parts count: narrowing a computed object is usually meant.
pub fn silent_changes(
    variable: &Variable,
    address: &str,
    value: &Value,
    expr: Option<&Expr>,
    findings: &mut Vec<Finding>,
) {
    // `any` can hide a conversion, as when a list mixes numbers and strings.
    let settled = variable.ty.has_dynamic().then(|| value.convert(&variable.ty).ok()).flatten().map(|value| value.ty());
    Changes { variable, address, path: Path::default(), speller: Speller::default(), findings }.visit(
        value,
        expr,
        settled.as_ref().unwrap_or(&variable.ty),
    );
}

struct Changes<'a> {
    variable: &'a Variable,
    address: &'a str,
    path: Path,
    speller: Speller,
    findings: &'a mut Vec<Finding>,
}

impl Changes<'_> {
    fn visit(&mut self, value: &Value, expr: Option<&Expr>, ty: &Type) {
        match expr.map(|expr| (expr, &expr.kind)) {
            Some((expr, ExprKind::Number(digits))) if *ty == Type::String => self.number(value, digits, expr.span),
            Some((_, ExprKind::Tuple(items))) => self.items(value, items.iter().map(Some), ty),
            Some((expr, ExprKind::Object(_))) => {
                literal_entries(expr).for_each(|(name, key, part)| self.entry(value, name, key, Some(part), ty));
            }
            Some(_) => {}
            None => {
                self.items(value, std::iter::repeat(None), ty);
                for (name, _) in value.as_entries().unwrap_or_default() {
                    self.entry(value, name, self.variable.block.header(), None, ty);
                }
            }
        }
    }

    fn part(&mut self, step: PathStep, value: &Value, expr: Option<&Expr>, ty: &Type) {
        self.path.0.push(step);
        self.visit(value, expr, ty);
        self.path.0.pop();
    }

    fn items<'e>(&mut self, value: &Value, exprs: impl Iterator<Item = Option<&'e Expr>>, ty: &Type) {
        let types = ty.parts().chain(ty.element().into_iter().cycle()).take_while(|_| ty.is_sequence());
        for (at, ((item, expr), ty)) in value.as_items().unwrap_or_default().iter().zip(exprs).zip(types).enumerate() {
            self.part(PathStep::Index(at), item, expr, ty);
        }
    }

    fn entry(&mut self, value: &Value, name: &Str, key: Span, expr: Option<&Expr>, ty: &Type) {
        match (value.get(name), ty) {
            (Some(part), Type::Map(element)) => self.part(PathStep::Key(name.clone()), part, expr, element),
            (Some(part), Type::Object(_)) if let Some(field) = ty.field(name) => {
                self.part(PathStep::Attribute(name.clone()), part, expr, &field.ty);
            }
            (Some(_), Type::Object(fields)) => {
                let absent = fields.iter().filter(|field| value.get(&field.name).is_none());
                let meant = self.speller.respelling(name, absent.map(|field| field.name.as_str()));
                // A slip for a required attribute is reported as that attribute's absence.
                if meant.as_ref().and_then(|slip| ty.field(&slip.meant)).is_none_or(|field| field.default.is_some()) {
                    let message = format!("{} has no attribute \"{name}\"; Terraform drops it silently", self.place());
                    self.warn(Finding::new(lint::UNKNOWN_ATTRIBUTE, key, message).suggest(meant));
                }
            }
            _ => {}
        }
    }

    fn number(&mut self, value: &Value, digits: &str, span: Span) {
        let Some(text) = value.as_number().map(ToString::to_string).filter(|text| text != digits) else { return };
        let under_secret_name =
            |step: &PathStep| matches!(step, PathStep::Attribute(name) | PathStep::Key(name) if may_name_secret(name));
        let (change, cure) = match self.variable.is_hidden()
            || may_name_secret(&self.variable.name)
            || self.path.0.iter().any(under_secret_name)
        {
            true => ("this number changes as it becomes one".into(), "put it in quotes".into()),
            false => (format!("the number {digits} becomes \"{text}\""), format!("write \"{digits}\", in quotes")),
        };
        let message = format!("{} is a string, and {change}", self.place());
        self.warn(Finding::new(lint::NUMBER_AS_STRING, span, message).help(Some(cure)));
    }

    fn place(&self) -> String {
        format!("{}{}", self.address, self.variable.discreet(self.path.clone()))
    }

    fn warn(&mut self, finding: Finding) {
        self.findings.push(finding.address(self.place()));
    }
}
