//! Expressions and functions.
//!
//! Evaluation never stops at a fault: it notes the fault and goes on with an unknown. That finds independent
//! faults in one run, and it is how Terraform gets a type from the branch of a conditional that it does not take.

mod attempts;
mod call;
pub mod constraint;
mod construct;
mod file_functions;
pub mod functions;
mod in_policy;
mod members;
mod operators;
mod other_releases;
mod policy_mode;
mod ranges;
mod recall;
mod references;
mod runtime;
mod template;
mod texts;
mod traversal;

pub use call::function_names;
pub use in_policy::result_in_policy;
pub use policy_mode::{Guessed, PolicyMode, SourceReading};
pub use references::{Reference, references};
pub use runtime::Runtime;

use crate::meter;
use crate::secrets::{conceal, is_named_secret};
use crate::source::{Fault, Span, Str};
use crate::syntax::{Call, Expr, ExprKind, Name, Step};
use crate::value::{Kind, Marks, Number, Type, Value};

/// What the names in an expression mean.
pub trait Scope {
    /// The value of a name, and how many of the steps after it belong to the name: one in `var.a.b`.
    fn resolve(&self, reference: Reference) -> Result<(Value, usize), Fault>;

    /// The scope's own functions, which come before Terraform's.
    fn call(&self, _evaluator: &mut Evaluator, _call: &Call, _span: Span) -> Option<Value> {
        None
    }

    /// Hears of the value of each reference.
    fn observe(&self, _span: Span, _value: &Value) {}

    /// Policies see values without their provider's types, and must decide as much as they can before apply.
    fn is_policy(&self) -> bool {
        false
    }
}

/// The scope of a tfvars file or a default: no names and no functions.
pub struct Constants;

impl Scope for Constants {
    fn resolve(&self, reference: Reference) -> Result<(Value, usize), Fault> {
        let help = match reference.name.to_lowercase().as_str() {
            word @ ("true" | "false" | "null") => format!("write {word} in lower case"),
            _ if reference.steps.is_empty() => "if this is text, put it in double quotes".into(),
            _ => "write the value itself, in double quotes if it is text".into(),
        };
        Err(Fault::new(reference.span, "only literal values are allowed here, and this is a name").help(help))
    }

    fn call(&self, evaluator: &mut Evaluator, call: &Call, _: Span) -> Option<Value> {
        let fault = Fault::new(call.name.span, "functions cannot be called here");
        Some(evaluator.fail(fault.help("write the result itself, or compute it in a local value".to_string())))
    }
}

pub struct Evaluator<'a> {
    scope: &'a dyn Scope,
    pub runtime: &'a Runtime<'a>,
    /// Names that loops and dynamic blocks have bound, innermost last.
    pub bindings: Vec<(Str, Value)>,
    pub faults: Vec<Fault>,
    /// The nearest origin among the operands of the expression at hand.
    operand_origin: Span,
    /// Inside `try` or `can`, where faults are made and dropped in bulk.
    is_trying: bool,
    /// An attribute that a block leaves out is read as unknown, and is no fault.
    overlooks_absence: bool,
}

impl<'a> Evaluator<'a> {
    pub fn new(scope: &'a dyn Scope, runtime: &'a Runtime<'a>) -> Evaluator<'a> {
        Evaluator {
            scope,
            runtime,
            bindings: Vec::new(),
            faults: Vec::new(),
            operand_origin: Span::NONE,
            is_trying: false,
            overlooks_absence: false,
        }
    }

    /// The value, or every fault in the expression.
    pub fn result(&mut self, expr: &Expr) -> Result<Value, Vec<Fault>> {
        let (value, faults) = self.aside(|this| this.eval(expr));
        if faults.is_empty() { Ok(value) } else { Err(faults) }
    }

    pub fn first_result(&mut self, expr: &Expr) -> Result<Value, Fault> {
        self.result(expr).map_err(|mut faults| faults.swap_remove(0))
    }

    /// A computed value takes the origin of an operand, so a finding about it leads back to what the user wrote.
    pub fn eval(&mut self, expr: &Expr) -> Value {
        let outer = std::mem::take(&mut self.operand_origin);
        let mut value = self.runtime.deeper(expr.span, || self.compute(expr));
        if value.origin.is_none() {
            value.origin =
                if expr.span.contains(self.operand_origin) { expr.span } else { self.operand_origin.or(expr.span) };
        }
        if value.marks.contains(Marks::ASSUMED) {
            self.runtime.policy_mode.count_assumed_value();
        }
        self.operand_origin = outer.nearer(value.origin);
        with_concealment(expr, value)
    }

    fn compute(&mut self, expr: &Expr) -> Value {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Null => Value::null(Type::Dynamic),
            ExprKind::Bool(truth) => Value::from(*truth),
            ExprKind::String(text) => Value::string(text.clone()),
            ExprKind::Number(digits) => self.number(Number::parse(digits), span),
            ExprKind::Invalid => Value::excused(Type::Dynamic),
            ExprKind::Group(inner) => self.eval(inner),
            ExprKind::Variable(name) => self.reference(Reference { name, steps: &[], span }),
            ExprKind::Traversal(base, steps) => self.traversal(base, steps, span),
            ExprKind::Not(operand) => self.not(operand),
            ExprKind::Negate(operand) => self.negate(operand),
            ExprKind::Binary(first, rest) => self.chain(first, rest),
            ExprKind::Conditional(parts) => self.conditional(parts),
            ExprKind::Template(parts) => self.template(parts, span),
            ExprKind::TemplateFor(each) => self.template_for(each, span),
            ExprKind::Tuple(items) => Value::tuple(items.iter().map(|item| self.eval(item))).at(span),
            ExprKind::Object(entries) => self.object(entries).at(span),
            ExprKind::For(each) => self.for_expression(each),
            ExprKind::Call(call) => self.call(call, span),
        }
    }

    fn reference(&mut self, reference: Reference) -> Value {
        let bound = self.bindings.iter().rfind(|(name, _)| name == reference.name);
        match bound.map_or_else(|| self.scope.resolve(reference), |(_, value)| Ok((value.clone(), 0))) {
            Ok((value, used)) => {
                let value = self.follow(value, &reference.steps[used..], reference.span);
                self.scope.observe(reference.span, &value);
                value
            }
            Err(fault) => self.fail(fault),
        }
    }

    fn traversal(&mut self, base: &Expr, steps: &[Step], span: Span) -> Value {
        if let ExprKind::Variable(name) = &base.kind {
            return self.reference(Reference { name, steps, span });
        }
        let value = self.eval(base);
        self.follow(value, steps, span)
    }

    /// Notes a fault, and gives the unknown to go on with.
    pub fn fail(&mut self, fault: Fault) -> Value {
        if fault.fatal {
            self.runtime.halt(fault);
            return Value::unseen(Type::Dynamic);
        }
        meter::spend(8 * meter::EXPRESSION + fault.message.len() / 4);
        self.faults.push(fault);
        Value::unknown(Type::Dynamic)
    }

    /// As `fail`, for a fault in a value. If Terraform may hold that value in another form, the fault is not certain.
    pub fn blame(&mut self, value: &Value, fault: Fault) -> Value {
        if value.marks.contains(Marks::INEXACT) {
            return Value::unseen(Type::Dynamic);
        }
        let origin = fault.origin.nearer(value.origin);
        self.fail(fault.origin(origin))
    }

    /// Converts a value that must not be null, such as an operand. After a fault it is an unknown of that type.
    pub fn require(&mut self, value: &Value, ty: &Type, role: &str, span: Span) -> Result<Value, Value> {
        let fault = match value.convert(ty) {
            Ok(converted) if !converted.is_null() => return Ok(converted),
            Ok(_) => Fault::new(span, format!("{role} must be {}, not null", ty.describe())),
            Err(mismatch) => Fault::new(span, mismatch.about(role)),
        };
        Err(Value::unknown(ty.clone()).marked(self.blame(value, fault).marks))
    }

    /// Runs some evaluation, and hands over its faults instead of keeping them.
    pub fn aside<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, Vec<Fault>) {
        let before = self.faults.len();
        let result = work(self);
        meter::spend(4 * (self.faults.len() - before));
        (result, self.faults.split_off(before))
    }
}

/// What is read by a secret name is concealed. What is merely told of one, such as its length, is not.
fn with_concealment(expr: &Expr, mut value: Value) -> Value {
    match (&value.kind, &expr.kind) {
        (Kind::String(_) | Kind::Number(_), ExprKind::Traversal(_, steps)) => match steps.last() {
            Some(Step::Attribute(Name { text, .. }) | Step::Index(Expr { kind: ExprKind::String(text), .. }))
                if is_named_secret(text, &value) =>
            {
                return conceal(text, &value);
            }
            _ => {}
        },
        (Kind::Number(_), ExprKind::Call(call)) if matches!(call.name.text.as_str(), "length" | "index") => {
            value.marks -= Marks::CONCEALED;
        }
        (Kind::Null(_) | Kind::Unknown(_) | Kind::Bool(_), _) => value.marks -= Marks::CONCEALED,
        _ => {}
    }
    value
}
