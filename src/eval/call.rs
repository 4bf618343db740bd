//! Function calls, and the functions that take expressions instead of values.

use super::functions::{self, CallError, Outcome};
use super::{Evaluator, constraint, file_functions};
use crate::source::{Fault, Span};
use crate::suggest::suggestion;
use crate::syntax::{Call, Expr};
use crate::value::{Marks, Type, Unknown, Value};

const SPECIAL_FORMS: [&str; 5] = ["can", "convert", "templatefile", "templatestring", "try"];

impl Evaluator<'_> {
    pub(super) fn call(&mut self, call: &Call, span: Span) -> Value {
        if let Some(result) = self.scope.call(self, call, span) {
            return result;
        }
        match (call.name.text.strip_prefix("core::").unwrap_or(&call.name.text), &call.arguments[..]) {
            ("try", choices) if !call.expands => {
                self.first_that_works(choices, span).map_or_else(|unknown| unknown, settled)
            }
            ("can", [only]) if !call.expands => self.can(only),
            ("convert", [value, ty]) => self.convert(value, ty),
            (name, _) if let Some(function) = functions::find(name) => {
                self.apply(call, span, |_, given| function.call(given))
            }
            ("templatefile", _) => self.apply(call, span, |this, given| this.templatefile(given, span)),
            ("templatestring", _) => self.apply(call, span, |this, given| this.templatestring(call, given, span)),
            (name, _) if file_functions::NAMES.contains(&name) => {
                self.apply(call, span, |this, given| this.file_function(name, given, span))
            }
            (name @ ("try" | "can" | "convert"), _) => self.apply(call, span, |_, given| match (name, given) {
                ("try", [first, ..]) => Ok(settled(first.clone())),
                ("can", [only]) => Ok(only.is_wholly_known().then_some(true).into()),
                _ => Err(CallError::new(format!("it cannot take {} arguments", given.len()))),
            }),
            (name, _) if name.starts_with("provider::") => self.apply(call, span, |_, given| {
                Ok(given.iter().fold(Value::unseen(Type::Dynamic), |result, value| result.marked(value.deep_marks())))
            }),
            (name, _) => {
                let known =
                    functions::all().map(|function| function.name).chain(SPECIAL_FORMS).chain(file_functions::NAMES);
                self.fail(
                    Fault::new(call.name.span, format!("there is no function \"{name}\""))
                        .help(suggestion(name, known)),
                )
            }
        }
    }

    /// Evaluates the arguments, and places the function's error, if any, on the one at fault.
    pub fn apply(&mut self, call: &Call, span: Span, function: impl FnOnce(&mut Self, &[Value]) -> Outcome) -> Value {
        let before = self.faults.len();
        let mut given: Vec<Value> = call.arguments.iter().map(|argument| self.eval(argument)).collect();
        if let Some(last) = given.pop_if(|_| call.expands) {
            match last.as_items() {
                Some(items) => given.extend(items.iter().map(|item| item.clone().within(&last))),
                None if !last.is_known() && (last.is_dynamic() || last.ty().is_sequence()) => {
                    return Value::unknown(Type::Dynamic).marked(last.marks & Marks::DOUBT);
                }
                None => {
                    return self.blame(
                        &last,
                        Fault::new(span, format!("only a list can be expanded with ..., not {}", last.describe())),
                    );
                }
            }
        }
        if self.faults.len() > before {
            return Value::unknown(Type::Dynamic);
        }
        function(self, &given).unwrap_or_else(|error| {
            let suspects = error.argument.and_then(|at| given.get(at..=at)).unwrap_or(&given);
            if !error.fatal
                && (suspects.iter().any(Value::is_doubtful) || given.iter().any(|v| v.marks.contains(Marks::INEXACT)))
            {
                return Value::unseen(Type::Dynamic);
            }
            let place = error.argument.and_then(|at| call.arguments.get(at)).map_or(span, |argument| argument.span);
            let nearest =
                |values: &[Value]| values.iter().fold(Span::NONE, |origin, value| origin.nearer(value.origin));
            // If a literal argument is refused, it is usually the others that made it wrong.
            let origin =
                Some(nearest(suspects)).filter(|origin| !span.contains(*origin)).unwrap_or_else(|| nearest(&given));
            self.fail(Fault {
                fatal: error.fatal,
                ..Fault::new(place, format!("{}(): {}", call.name.text, error.message)).origin(origin)
            })
        })
    }

    /// The value of the first choice that has no fault.
    pub fn first_that_works(&mut self, choices: &[Expr], span: Span) -> Result<Value, Value> {
        let mut last = None;
        for choice in choices {
            match self.result(choice) {
                Ok(value) => return Ok(value),
                Err(faults) => last = faults.into_iter().next(),
            }
        }
        let fault = Fault::new(span, "try(): none of its arguments can be evaluated");
        let origin = last.as_ref().map_or(Span::NONE, |last| last.origin);
        Err(self
            .fail(fault.origin(origin).help(last.map(|last| format!("the last one fails because {}", last.message)))))
    }

    fn can(&mut self, expr: &Expr) -> Value {
        match self.result(expr) {
            Ok(value) if value.is_wholly_known() => Value::from(true).marked(value.marks & Marks::DOUBT),
            Ok(value) => Value::unknown(Type::Bool).marked(value.deep_marks() & Marks::DOUBT),
            Err(faults) => {
                Value::from(false).at(faults.iter().fold(Span::NONE, |origin, fault| origin.nearer(fault.origin)))
            }
        }
    }

    fn convert(&mut self, expr: &Expr, ty: &Expr) -> Value {
        let before = self.faults.len();
        let value = self.eval(expr);
        let convert = |ty: Type| {
            if value.is_known() {
                value.without(Marks::SECRET).convert(&ty)
            } else {
                Ok(value.unrefined(ty.concrete()))
            }
        };
        match constraint::parse(ty, self.runtime).map(convert) {
            Ok(_) if self.faults.len() > before => Value::unknown(Type::Dynamic),
            Ok(Ok(converted)) => converted.marked(value.deep_marks() & Marks::SECRET),
            Ok(Err(_)) if value.is_doubtful() => Value::unseen(Type::Dynamic),
            Ok(Err(mismatch)) => {
                self.fail(Fault::new(expr.span, mismatch.about("convert(): the value")).origin(mismatch.origin))
            }
            Err(fault) => self.fail(fault),
        }
    }
}

/// What `try` makes of a value. One that is partly unknown could yet fail, so nothing of it is kept but its name.
fn settled(value: Value) -> Value {
    if value.is_wholly_known() {
        return value;
    }
    let symbol = value.as_unknown().and_then(|unknown| unknown.symbol.clone());
    Value::from(Unknown { symbol, ..Unknown::of(Type::Dynamic) })
        .marked(value.deep_marks() & Marks::DOUBT)
        .at(value.origin)
}
