//! Operators, the conditional among them.

use super::{Evaluator, Runtime, other_releases, ranges};
use crate::limits::Limit;
use crate::release::feature;
use crate::source::{Fault, Span};
use crate::syntax::{Expr, Operator};
use crate::value::{Bounds, Kind, Marks, Number, NumberError, Type, Value, shared_type, unify};

/// An operand, with the faults that count only if it matters.
struct Operand {
    value: Value,
    faults: Vec<Fault>,
    span: Span,
}

impl Operand {
    fn seen_by(self, runtime: &Runtime) -> Operand {
        Operand { value: other_releases::as_seen(self.value, runtime), ..self }
    }
}

impl Evaluator<'_> {
    fn operand(&mut self, expr: &Expr) -> Operand {
        let (value, faults) = self.aside(|this| this.eval(expr));
        Operand { value, faults, span: expr.span }
    }

    pub(super) fn number(&mut self, result: Result<Number, NumberError>, span: Span) -> Value {
        let fault = match result {
            Ok(number) => return number.into(),
            Err(NumberError::TooLarge) => Limit::Number.at(span),
            Err(_) => Fault::new(span, "the result is not a number"),
        };
        Value::unknown(Type::Number).within(&self.fail(fault))
    }

    pub(super) fn not(&mut self, operand: &Expr) -> Value {
        let value = self.eval(operand);
        let negated = |value: Value| Value::from(value.as_bool().map(|truth| !truth)).marked(unary_marks(&value));
        self.require(&value, &Type::Bool, "the operand of !", operand.span).map_or_else(|unknown| unknown, negated)
    }

    pub(super) fn negate(&mut self, operand: &Expr) -> Value {
        let value = self.eval(operand);
        let negated = |value: Value| {
            value.as_number().map_or_else(unknown_number, |n| n.negate().into()).marked(unary_marks(&value))
        };
        self.require(&value, &Type::Number, "the operand of -", operand.span).map_or_else(|unknown| unknown, negated)
    }

    pub(super) fn chain(&mut self, first: &Expr, rest: &[(Operator, Expr)]) -> Value {
        let mut left = self.operand(first).seen_by(self.runtime);
        for (operator, next) in rest.iter().take_while(|_| self.runtime.limit_reached().is_none()) {
            let right = self.operand(next).seen_by(self.runtime);
            let span = first.span.to(next.span);
            let (value, faults) = self.aside(|this| match operator {
                Operator::And | Operator::Or => this.logic(*operator == Operator::Or, left, right),
                _ => {
                    this.faults.extend(left.faults.drain(..).chain(right.faults.iter().cloned()));
                    this.calculate(*operator, &left, &right)
                }
            });
            left = Operand { value, faults, span };
        }
        self.faults.append(&mut left.faults);
        left.value
    }

    /// An operand that decides the result hides the faults of the other, whichever side it is on.
    fn logic(&mut self, decisive: bool, left: Operand, right: Operand) -> Value {
        let marks = left.value.marks | right.value.marks;
        let truth = |operand: &Operand| {
            operand.value.convert(&Type::Bool).map(|v| v.is_known().then(|| v.as_bool() == Some(true)))
        };
        let deciding = match (truth(&left), truth(&right)) {
            (Ok(a), Ok(b)) if a == b && a == Some(decisive) && left.value.marks.contains(Marks::ASSUMED) => {
                Some((b, &right))
            }
            (Ok(a), Ok(_)) if a == Some(decisive) => Some((a, &left)),
            (Ok(_), Ok(b)) if b == Some(decisive) => Some((b, &right)),
            (Ok(None), Ok(b)) if b.is_some() || left.faults.is_empty() => Some((None, &left)),
            (Ok(Some(_)), Ok(None)) => Some((None, &right)),
            _ => None,
        };
        if let Some((result, operand)) = deciding {
            if !self.may_skip_a_side(&left, &right) {
                return self.logic_without_short_circuit(decisive, left, right);
            }
            // Unseen by us is not unknown to Terraform, for which that operand may be the one that decides.
            let may_be_hidden = operand.value.marks != marks && marks.intersects(Marks::UNCERTAIN);
            self.faults.extend(operand.faults.iter().filter(|_| !may_be_hidden).cloned());
            let is_certain = result.is_some() && !operand.value.marks.intersects(Marks::UNCERTAIN);
            let origin =
                if result == Some(true) || result.is_none() || !decisive { operand.value.origin } else { Span::NONE };
            return Value::from(result).marked(if is_certain { marks - Marks::UNCERTAIN } else { marks }).at(origin);
        }
        self.logic_of_both_sides(decisive, left, right)
    }

    /// Older releases never skip a side, but that shows only if one is faulty, null or unknown to them too.
    fn may_skip_a_side(&self, left: &Operand, right: &Operand) -> bool {
        let is_faulty = |side: &Operand| !side.faults.is_empty() || side.value.is_null();
        if is_faulty(left) || is_faulty(right) {
            return self.runtime.has_needed(feature::SHORT_CIRCUIT);
        }
        let is_unknown = |side: &Operand| !side.value.is_known() && !side.value.marks.intersects(Marks::UNCERTAIN);
        self.runtime.has(feature::SHORT_CIRCUIT) || !(is_unknown(left) || is_unknown(right))
    }

    fn logic_without_short_circuit(&mut self, decisive: bool, left: Operand, right: Operand) -> Value {
        let (result, faults) = self.aside(|this| this.logic_of_both_sides(decisive, left, right));
        for fault in faults {
            let release = self.runtime.release();
            let help = format!("{release} evaluates both sides of && and ||; write a conditional, or use try()");
            self.faults.push(fault.help(help));
        }
        result
    }

    fn logic_of_both_sides(&mut self, decisive: bool, left: Operand, right: Operand) -> Value {
        const ROLE: &str = "an operand of && or ||";
        let marks = left.value.marks | right.value.marks;
        self.faults.extend(left.faults.into_iter().chain(right.faults));
        let a = self.require(&left.value, &Type::Bool, ROLE, left.span);
        let b = self.require(&right.value, &Type::Bool, ROLE, right.span);
        match (a, b) {
            (Ok(a), Ok(b)) => {
                let truths = a.as_bool().zip(b.as_bool());
                Value::from(truths.map(|(a, b)| if decisive { a || b } else { a && b })).marked(marks)
            }
            (Err(unknown), _) | (_, Err(unknown)) => unknown,
        }
    }

    fn calculate(&mut self, operator: Operator, left: &Operand, right: &Operand) -> Value {
        let marks = left.value.deep_marks() | right.value.deep_marks();
        let equal = if self.scope.is_policy() { Value::resembles } else { equal };
        let arithmetic = match operator {
            Operator::Equal => return Value::from(equal(&left.value, &right.value)).marked(marks_of_equality(marks)),
            Operator::NotEqual => {
                return Value::from(equal(&left.value, &right.value).map(|same| !same))
                    .marked(marks_of_equality(marks));
            }
            Operator::Add => Some(Number::add as fn(&Number, &Number) -> _),
            Operator::Subtract => Some(Number::subtract as _),
            Operator::Multiply => Some(Number::multiply as _),
            Operator::Divide => Some(Number::divide as _),
            Operator::Remainder => Some(Number::remainder as _),
            _ => None,
        };
        let [a, b] = [left, right].map(|side| self.require(&side.value, &Type::Number, "this operand", side.span));
        let result = match (a, b, arithmetic) {
            (Err(unknown), _, Some(_)) | (_, Err(unknown), Some(_)) => unknown,
            (Err(unknown), _, None) | (_, Err(unknown), None) => Value::unknown(Type::Bool).within(&unknown),
            (Ok(a), Ok(b), None) => compare(operator, &a, &b, self.scope.is_policy()).into(),
            (Ok(a), Ok(b), Some(apply)) => match a.as_number().zip(b.as_number()) {
                Some((a, b)) => self.number(apply(a, b), left.span.to(right.span)),
                None if operator == Operator::Add && self.scope.is_policy() => ranges::of_sum(&a, &b),
                None if operator == Operator::Subtract && self.scope.is_policy() => ranges::of_difference(&a, &b),
                None => unknown_number(),
            },
        };
        result.marked(marks)
    }

    pub(super) fn conditional(&mut self, [condition, if_true, if_false]: &[Expr; 3]) -> Value {
        let (yes, no) = (self.operand(if_true), self.operand(if_false));
        let marks = yes.value.marks | no.value.marks;
        let inconsistent = |this: &mut Self, detail: String| {
            if yes.value.has_uncertain_type() || no.value.has_uncertain_type() {
                return Value::unseen(Type::Dynamic);
            }
            // The keys of a hidden value are part of the secret.
            let detail = Some(detail).filter(|_| [&yes, &no].iter().all(|arm| !has_hidden_keys(&arm.value)));
            this.fail(Fault::new(if_true.span.to(if_false.span), "the two results must have one type").help(detail))
        };
        // A plan's lists are tuples and its nulls have no type, so results that a provider's types would unify may not.
        let is_lenient = self.scope.is_policy();
        let Some(ty) = result_type(&yes.value, &no.value).or(is_lenient.then_some(Type::Dynamic)) else {
            return inconsistent(self, difference(&yes.value.ty(), &no.value.ty()));
        };
        let mut test = self.eval(condition);
        if !test.is_known()
            && let Some(guess) = self.runtime.policy_mode.next_guess()
        {
            test = Value::from(guess).within(&test);
        }
        let mut marks = marks | test.marks;
        let is_unknown_to_terraform = !test.is_known() && !test.marks.intersects(Marks::UNCERTAIN);
        let joins_marks = if is_unknown_to_terraform {
            feature::UNKNOWN_CONDITIONAL_JOINS_MARKS
        } else {
            feature::CONDITIONAL_JOINS_MARKS
        };
        if !self.runtime.has(joins_marks) {
            // The chosen result still has its own.
            marks -= Marks::SENSITIVE;
        }
        if !is_lenient && other_releases::is_unrefined(&test, self.runtime) {
            return Value::unknown(ty).marked(marks);
        }
        if !test.is_known() {
            return either(&yes.value, &no.value, ty).marked(marks);
        }
        let (chosen, other) = match self.require(&test, &Type::Bool, "the condition", condition.span) {
            Ok(test) if test.as_bool() == Some(true) => (&yes, &no),
            Ok(_) => (&no, &yes),
            Err(unknown) => return Value::unknown(ty).within(&unknown),
        };
        if !chosen.faults.is_empty() && test.marks.contains(Marks::INEXACT) {
            return Value::unseen(ty);
        }
        self.faults.extend(chosen.faults.iter().cloned());
        // Terraform converts the result to suit the other, whose type it may know better than we do.
        let may_change = !is_lenient
            && other.value.has_uncertain_type()
            && !matches!(chosen.value.kind, Kind::String(_) | Kind::Null(_));
        let uncertainty = (chosen.value.marks | test.marks) & Marks::UNCERTAIN
            | if may_change { Marks::INEXACT } else { Marks::empty() };
        // Against a list or map of `any`, Terraform omits to bring the elements of a tuple or object to one type.
        let is_open = |ty: &Type| matches!(ty, Type::List(element) | Type::Map(element) if **element == Type::Dynamic);
        if !is_lenient
            && is_open(&ty)
            && is_open(&other.value.ty())
            && shared_type(Type::Dynamic, chosen.value.parts()).is_none()
        {
            return inconsistent(self, "convert the elements of the result to one type first".into());
        }
        match chosen
            .value
            .convert(&ty)
            .or_else(|mismatch| if is_lenient { Ok(chosen.value.clone()) } else { Err(mismatch) })
        {
            Ok(value) => value.marked((marks - Marks::UNCERTAIN) | uncertainty),
            Err(mismatch) => inconsistent(self, mismatch.about("the result")),
        }
    }
}

/// Terraform's `!` and `-` drop the marks of an unknown.
fn unary_marks(operand: &Value) -> Marks {
    if operand.is_known() { operand.marks } else { (operand.marks - Marks::SECRET) | operand.unseen_ephemeral() }
}

fn unknown_number() -> Value {
    Value::unknown(Type::Number).not_null()
}

/// A comparison that an inexact value leaves unknown is one that Terraform can make.
fn marks_of_equality(marks: Marks) -> Marks {
    if marks.contains(Marks::INEXACT) { marks | Marks::UNSEEN } else { marks }
}

fn equal(a: &Value, b: &Value) -> Option<bool> {
    let may_convert = (a.deep_marks() | b.deep_marks()).contains(Marks::INEXACT) && !a.is_null() && !b.is_null();
    if may_convert && a.ty() != b.ty() { None } else { a.equals(b) }
}

/// Terraform leaves it unknown whether a number is at least its own lower bound. A policy does not.
fn compare(operator: Operator, a: &Value, b: &Value, is_policy: bool) -> Option<bool> {
    let less = |a: &Value, b: &Value| match (a.number_bounds(), b.number_bounds()) {
        ((_, Some(most)), (Some(least), _)) if most.compare(least).is_lt() => Some(true),
        ((Some(least), _), (_, Some(most))) if least.compare(most).is_gt() || is_policy && least == most => Some(false),
        _ => (a.is_known() && b.is_known()).then_some(false),
    };
    let (low, high) = if matches!(operator, Operator::Less | Operator::LessOrEqual) { (a, b) } else { (b, a) };
    let strictly = less(low, high);
    if matches!(operator, Operator::Less | Operator::Greater) || strictly == Some(true) {
        return strictly;
    }
    if is_policy {
        return less(high, low).map(|is_past| !is_past);
    }
    a.equals(b).filter(|&same| same || strictly.is_some())
}

fn result_type(a: &Value, b: &Value) -> Option<Type> {
    let is_bare_null =
        |value: &Value| matches!(value.kind, Kind::Null(Type::Dynamic)) && !value.marks.intersects(Marks::SECRET);
    match (a.ty(), b.ty()) {
        (_, ty) if is_bare_null(a) => Some(ty),
        (ty, _) if is_bare_null(b) => Some(ty),
        (Type::Dynamic, _) | (_, Type::Dynamic) => Some(Type::Dynamic),
        (a, b) => unify([&a, &b]),
    }
}

/// What is known of a result that will be one of two values.
fn either(a: &Value, b: &Value, ty: Type) -> Value {
    if a.is_null() && b.is_null() {
        return Value::null(ty);
    }
    let bounds = match (a.ty(), b.ty()) {
        (Type::Number, Type::Number) => {
            let ((a_low, a_high), (b_low, b_high)) = (a.number_bounds(), b.number_bounds());
            let low = a_low.zip(b_low).map(|(a, b)| std::cmp::min_by(a, b, |a, b| a.compare(b)).clone());
            let high = a_high.zip(b_high).map(|(a, b)| std::cmp::max_by(a, b, |a, b| a.compare(b)).clone());
            Bounds::Range(low, high)
        }
        (a_type, b_type) if a_type == b_type && a_type.element().is_some() => {
            let ((a_least, a_most), (b_least, b_most)) = (a.inherited_length(), b.inherited_length());
            Bounds::Length(a_least.min(b_least), a_most.max(b_most))
        }
        _ => Bounds::None,
    };
    let result = Value::unknown(ty).bounded(bounds);
    if a.is_never_null() && b.is_never_null() { result.not_null() } else { result }
}

fn has_hidden_keys(value: &Value) -> bool {
    value.ty().is_mapping() && value.marks.intersects(Marks::HIDDEN) || value.parts().any(has_hidden_keys)
}

/// Where two types that do not unify part ways.
fn difference(a: &Type, b: &Type) -> String {
    let clash =
        a.fields().iter().find_map(|f| b.field(&f.name).filter(|g| unify([&f.ty, &g.ty]).is_none()).map(|g| (f, g)));
    let only_in = |a: &Type, b: &Type| a.fields().iter().find(|f| b.field(&f.name).is_none()).map(|f| f.name.clone());
    match clash {
        Some((f, g)) => format!("in \"{}\", {}", f.name, difference(&f.ty, &g.ty)),
        None if a.describe() != b.describe() => format!("one is {}, and the other is {}", a.describe(), b.describe()),
        None => match only_in(a, b).or_else(|| only_in(b, a)) {
            Some(name) => format!("only one has the attribute \"{name}\", and the attributes are not all of one type"),
            None => "their elements have no type in common".into(),
        },
    }
}
