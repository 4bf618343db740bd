//! Reading the arguments of a declaration that must be constants, and reporting what is wrong with a declaration.

use crate::eval::{Constants, Evaluator, Runtime, constraint};
use crate::finding::Finding;
use crate::rules::terraform;
use crate::source::{Fault, Span, Str};
use crate::syntax::{Block, Body, Expr};
use crate::value::{Marks, Type, Value};

/// A method that gives an `Option` gives `None` for an argument that is missing, and for one whose fault it reports.
pub struct DeclarationChecker<'a> {
    pub runtime: &'a Runtime<'a>,
    pub findings: &'a mut Vec<Finding>,
}

impl DeclarationChecker<'_> {
    pub fn refuse(&mut self, span: Span, message: impl Into<String>) {
        self.findings.push(Finding::new(terraform::DECLARATION, span, message));
    }

    /// A release that is newer than we know may have the word.
    pub fn refuse_unknown_word(&mut self, span: Span, message: impl Into<String>) {
        self.findings.push(Finding::new(terraform::DECLARATION, span, message).about_unknown_word());
    }

    pub fn or_report<T>(&mut self, result: Result<T, Fault>) -> Option<T> {
        self.or_report_all(result.map_err(|fault| vec![fault]))
    }

    fn or_report_all<T>(&mut self, result: Result<T, Vec<Fault>>) -> Option<T> {
        match result {
            Ok(value) => Some(value),
            Err(faults) => {
                for fault in faults {
                    self.findings.push(Finding::from_fault(terraform::DECLARATION, fault));
                }
                None
            }
        }
    }

    /// Refuses each of these blocks but the first.
    pub fn at_most_one<'b>(&mut self, blocks: impl Iterator<Item = &'b Block>, what: &str) {
        for extra in blocks.skip(1) {
            self.refuse(extra.header(), format!("there can be only one {what}"));
        }
    }

    pub fn is_in_json(&self, span: Span) -> bool {
        self.runtime.files.sources.find(span).is_some_and(|source| source.name.ends_with(".json"))
    }

    pub fn constant(&mut self, expr: &Expr) -> Option<Value> {
        self.or_report_all(Evaluator::new(&Constants, self.runtime).result(expr))
    }

    fn constant_of_type(&mut self, body: &Body, name: &str, ty: &Type) -> Option<Value> {
        let expr = body.expr(name)?;
        let value = self.constant(expr)?;
        let mut evaluator = Evaluator::new(&Constants, self.runtime);
        let converted = evaluator.require(&value, ty, name, expr.span);
        self.or_report_all(converted.map_err(|_| evaluator.faults))
    }

    pub fn flag(&mut self, body: &Body, name: &str) -> Option<bool> {
        self.constant_of_type(body, name, &Type::Bool)?.as_bool()
    }

    pub fn text(&mut self, body: &Body, name: &str) -> Option<Str> {
        self.constant_of_type(body, name, &Type::String)?.as_str().cloned()
    }

    /// The type that an expression such as `list(string)` stands for. After a fault it is `any`.
    pub fn type_constraint(&mut self, expr: &Expr) -> Type {
        self.or_report(constraint::parse(expr, self.runtime)).unwrap_or(Type::Dynamic)
    }

    /// The marks that `sensitive` and `ephemeral` ask for.
    pub fn marks(&mut self, body: &Body) -> Marks {
        let mut marks = Marks::empty();
        marks.set(Marks::SENSITIVE, self.flag(body, "sensitive") == Some(true));
        marks.set(Marks::EPHEMERAL, self.flag(body, "ephemeral") == Some(true));
        marks
    }
}
