//! What Terraform accepts silently, but nobody meant.

use rustc_hash::FxHashMap;

use super::config::Variable;
use crate::finding::{Finding, Severity};
use crate::rules::{lint, terraform};
use crate::secrets::may_name_secret;
use crate::source::{Source, Span, Str};
use crate::suggest::Speller;
use crate::syntax::{Body, Expr, ExprKind};
use crate::value::{Field, Path, PathStep, Type, Value};

/// Reports a carriage return within a line. In a file that parses it can only be in a comment, which goes on past it.
pub fn line_ends(source: &Source) -> Option<Finding> {
    if source.name.ends_with(".json") {
        return None;
    }
    let line = source.text.lines().position(|line| line.trim_end().contains('\r'))? + 1;
    let message =
        format!("the comment on line {line} hides what follows it: a carriage return alone does not end a line");
    // No snippet is shown: what the comment hides was never read, so its secrets are not known.
    let finding = Finding::about_file(terraform::SYNTAX, &source.name, message).level(Severity::Warning);
    Some(finding.help("save the file with LF or CRLF line endings".to_string()))
}

/// Reports each key that an object in this body has twice.
pub fn duplicate_keys(body: &Body) -> Vec<Finding> {
    let mut findings = Vec::new();
    for expr in body.expressions() {
        let mut key_spans = FxHashMap::default();
        for entry in literal_entries(expr) {
            if let Some(earlier) = key_spans.insert(entry.key, entry.key_span) {
                let message = "this key is set twice; Terraform keeps only the last value";
                let finding = Finding::new(lint::DUPLICATE_KEY, entry.key_span, message);
                findings.push(finding.related(earlier, "this one is dropped"));
            }
        }
    }
    findings
}

/// An entry of an object.
struct Entry<'a> {
    key: &'a Str,
    key_span: Span,
    /// The expression of its value, if there is one.
    spelling: Option<&'a Expr>,
}

/// The entries whose key is written out. Only an object has any.
fn literal_entries(expr: &Expr) -> impl Iterator<Item = Entry<'_>> {
    let entries = match &expr.kind {
        ExprKind::Object(entries) => &entries[..],
        _ => &[],
    };
    entries.iter().filter_map(|(key, value)| match &key.kind {
        ExprKind::String(text) => Some(Entry { key: text, key_span: key.span, spelling: Some(value) }),
        _ => None,
    })
}

/// Reports what converting a value to a variable's type drops or alters.
///
/// If the value has a spelling, only its literal parts count, since narrowing a computed object is usually meant.
pub fn silent_changes(variable: &Variable, address: &str, value: &Value, spelling: Option<&Expr>) -> Vec<Finding> {
    let mut ty = variable.ty.clone();
    // `any` can hide a conversion, as when a list mixes numbers and strings.
    if ty.has_dynamic()
        && let Ok(converted) = value.convert(&ty)
    {
        ty = with_any_decided(&ty, &converted.ty());
    }
    let mut finder =
        ChangeFinder { variable, address, path: Path::default(), speller: Speller::default(), findings: Vec::new() };
    finder.visit(value, spelling, &ty);
    finder.findings
}

/// A constraint with each `any` replaced by the type that it came to have. Optional attributes stay optional.
fn with_any_decided(constraint: &Type, converted: &Type) -> Type {
    match constraint {
        _ if !constraint.has_dynamic() => constraint.clone(),
        Type::Dynamic => converted.clone(),
        Type::Object(fields) => {
            let mut decided_fields = Vec::new();
            for field in fields.iter() {
                let converted_type = converted.field(&field.name).map_or(&Type::Dynamic, |converted| &converted.ty);
                decided_fields.push(Field { ty: with_any_decided(&field.ty, converted_type), ..field.clone() });
            }
            Type::object(decided_fields)
        }
        Type::Tuple(types) => {
            let mut converted_types = converted.parts();
            Type::tuple(types.iter().map(|ty| with_any_decided(ty, converted_types.next().unwrap_or(&Type::Dynamic))))
        }
        _ => constraint.with_element(with_any_decided(&constraint.element_or_any(), &converted.element_or_any())),
    }
}

/// Walks a value, its spelling and its type side by side.
struct ChangeFinder<'a> {
    variable: &'a Variable,
    address: &'a str,
    /// The path to the part that is being visited.
    path: Path,
    speller: Speller,
    findings: Vec<Finding>,
}

impl ChangeFinder<'_> {
    fn visit(&mut self, value: &Value, spelling: Option<&Expr>, ty: &Type) {
        let Some(expr) = spelling else {
            self.visit_items(value, None, ty);
            for (key, part) in value.as_entries().unwrap_or_default() {
                let key_span = part.origin.or(self.variable.block.header());
                self.visit_entry(value, Entry { key, key_span, spelling: None }, ty);
            }
            return;
        };
        match &expr.kind {
            ExprKind::Number(digits) if *ty == Type::String => self.check_number_as_string(value, digits, expr.span),
            ExprKind::Tuple(items) => self.visit_items(value, Some(items), ty),
            ExprKind::Object(_) => {
                for entry in literal_entries(expr) {
                    self.visit_entry(value, entry, ty);
                }
            }
            _ => {}
        }
    }

    fn visit_part(&mut self, step: PathStep, value: &Value, spelling: Option<&Expr>, ty: &Type) {
        self.path.0.push(step);
        self.visit(value, spelling, ty);
        self.path.0.pop();
    }

    fn visit_items(&mut self, sequence: &Value, spellings: Option<&[Expr]>, ty: &Type) {
        if !ty.is_sequence() {
            return;
        }
        let mut tuple_types = ty.parts();
        for (index, item) in sequence.as_items().unwrap_or_default().iter().enumerate() {
            let Some(item_type) = ty.element().or_else(|| tuple_types.next()) else { return };
            let spelling = spellings.and_then(|spellings| spellings.get(index));
            self.visit_part(PathStep::Index(index), item, spelling, item_type);
        }
    }

    fn visit_entry(&mut self, object: &Value, entry: Entry, ty: &Type) {
        let Some(part) = object.get(entry.key) else { return };
        match ty {
            Type::Map(element) => self.visit_part(PathStep::Key(entry.key.clone()), part, entry.spelling, element),
            Type::Object(_) if let Some(field) = ty.field(entry.key) => {
                self.visit_part(PathStep::Attribute(entry.key.clone()), part, entry.spelling, &field.ty);
            }
            Type::Object(fields) => self.warn_of_unknown_attribute(object, entry, fields),
            _ => {}
        }
    }

    fn warn_of_unknown_attribute(&mut self, object: &Value, entry: Entry, fields: &[Field]) {
        let absent_fields = fields.iter().filter(|field| object.get(&field.name).is_none());
        let respelling = self.speller.respelling(entry.key, absent_fields.map(|field| field.name.as_str()));
        // A misspelling of a required attribute is reported as that attribute's absence.
        if let Some(respelling) = &respelling
            && fields.iter().any(|field| field.name == respelling.meant && field.default.is_none())
        {
            return;
        }
        let message =
            format!("{} has no attribute \"{}\"; Terraform drops it silently", self.part_address(), entry.key);
        self.warn(Finding::new(lint::UNKNOWN_ATTRIBUTE, entry.key_span, message).suggest(respelling));
    }

    fn check_number_as_string(&mut self, value: &Value, digits: &str, span: Span) {
        let Some(number) = value.as_number() else { return };
        let text = number.to_string();
        if text == digits {
            return;
        }
        let (change, help) = if self.part_may_be_secret() {
            ("this number changes as it becomes one".into(), "put it in quotes".into())
        } else {
            (format!("the number {digits} becomes \"{text}\""), format!("write \"{digits}\", in quotes"))
        };
        let message = format!("{} is a string, and {change}", self.part_address());
        self.warn(Finding::new(lint::NUMBER_AS_STRING, span, message).help(Some(help)));
    }

    fn part_may_be_secret(&self) -> bool {
        let is_secret_step =
            |step: &PathStep| matches!(step, PathStep::Attribute(name) | PathStep::Key(name) if may_name_secret(name));
        self.variable.is_hidden() || may_name_secret(&self.variable.name) || self.path.0.iter().any(is_secret_step)
    }

    fn part_address(&self) -> String {
        format!("{}{}", self.address, self.variable.showable_path(self.path.clone()))
    }

    fn warn(&mut self, finding: Finding) {
        self.findings.push(finding.address(self.part_address()));
    }
}
