//! Function calls, and the functions that take expressions instead of values.

use std::rc::Rc;

use super::attempts::result_of_try;
use super::functions::{self, CallError, Function, Outcome};
use super::{Evaluator, constraint, file_functions, members, other_releases, result_in_policy};
use crate::meter;
use crate::release::{Release, feature};
use crate::source::{Fault, Span};
use crate::suggest::respelling;
use crate::syntax::{Call, Expr};
use crate::value::{Marks, Type, Value};

const SPECIAL_FORMS: [&str; 5] = ["can", "convert", "templatefile", "templatestring", "try"];

/// For these, one unknown argument leaves as much open as any number of arguments would.
const TAKE_GAPS: [&str; 5] = ["concat", "max", "merge", "min", "setunion"];

/// Those of the default release, which policies have too.
pub fn function_names() -> impl Iterator<Item = &'static str> {
    function_names_in(Rc::default())
}

fn function_names_in(release: Rc<Release>) -> impl Iterator<Item = &'static str> {
    let names = functions::all().map(|function| function.name).chain(SPECIAL_FORMS).chain(file_functions::NAMES);
    names.filter(move |name| feature::of_function(name).is_none_or(|feature| release.has(feature)))
}

impl Evaluator<'_> {
    pub(super) fn call(&mut self, call: &Call, span: Span) -> Value {
        if let Some(result) = self.scope.call(self, call, span) {
            return result;
        }
        if let Some(feature) = feature::of_function(call.function())
            && !self.runtime.has_needed(feature)
        {
            let release = self.runtime.release();
            if release.is_newer_than_known() {
                return self.call_that_may_be_new(call, span);
            }
            return self.fail(release.refusal(feature, call.name.span));
        }
        match (call.function(), &call.arguments[..]) {
            ("try", choices) if !call.expands => self.first_that_works(choices, span),
            ("can", [only]) if !call.expands => self.can(only),
            ("convert", [value, ty]) => self.convert(value, ty),
            (name, _) if let Some(function) = functions::find(name) => {
                self.apply(call, span, |this, given| this.pure_function(function, given, span))
            }
            ("templatefile", _) => self.apply(call, span, |this, given| this.templatefile(given, span)),
            ("templatestring", _) => self.apply(call, span, |this, given| this.templatestring(call, given)),
            (name, _) if file_functions::NAMES.contains(&name) => {
                self.apply(call, span, |this, given| this.file_function(name, given, span))
            }
            (name @ ("try" | "can" | "convert"), _) => self.apply(call, span, |_, given| match (name, given) {
                ("try", [first, ..]) => Ok(result_of_try(first.clone())),
                ("can", [only]) => Ok(only.is_wholly_known().then_some(true).into()),
                _ => Err(CallError::new(format!("it cannot take {} arguments", given.len()))),
            }),
            (name, _) if name.starts_with("provider::") => self.call_that_we_cannot_compute(call, span),
            _ if self.runtime.release().is_newer_than_known() => self.call_that_may_be_new(call, span),
            (name, _) => self.fail(
                Fault::new(call.name.span, format!("there is no function \"{name}\""))
                    .suggest(respelling(name, function_names_in(self.runtime.release()))),
            ),
        }
    }

    fn call_that_may_be_new(&mut self, call: &Call, span: Span) -> Value {
        self.runtime.calls_that_may_be_new.borrow_mut().insert(call.name.span, call.name.text.clone());
        self.call_that_we_cannot_compute(call, span)
    }

    fn call_that_we_cannot_compute(&mut self, call: &Call, span: Span) -> Value {
        self.apply(call, span, |_, given| {
            Ok(given.iter().fold(Value::unseen(Type::Dynamic), |result, value| result.marked(value.deep_marks())))
        })
    }

    fn pure_function(&self, function: &Function, given: &[Value], span: Span) -> Outcome {
        let recalled = |given: &[Value], work: &dyn Fn() -> Outcome| {
            self.runtime.recall.or_compute(span, function.name, given, work)
        };
        if !self.scope.is_policy() {
            if let Some(outcome) = other_releases::outcome(function, given, self.runtime) {
                return outcome;
            }
            let function = other_releases::variant(function, self.runtime);
            return recalled(given, &|| Ok(members::with_certain_members(function, given, function.call(given)?)));
        }
        let in_policy = |given: &[Value]| recalled(given, &|| result_in_policy(function, given, function.call(given)));
        if let ("lookup", [map, key, default]) = (function.name, given)
            && let Some(entry) = self.guessed_entry(map, key)
        {
            return Ok(entry.unwrap_or(default).clone().within(map));
        }
        // These take no list, which tells how an object of a JSON file is meant.
        if matches!(function.name, "keys" | "lookup" | "merge" | "values")
            && given.iter().any(|argument| argument.as_block_or_map().is_some())
        {
            let given: Vec<Value> = given.iter().map(|it| it.as_block_or_map().unwrap_or_else(|| it.clone())).collect();
            return self.pure_function(function, &given, span);
        }
        if !rests_on_absence(function, given) {
            return in_policy(given);
        }
        let given: Vec<Value> = given.iter().map(|argument| self.as_whole(argument)).collect();
        Ok(in_policy(&given)?.marked(Marks::ASSUMED))
    }

    /// A value that is about to be used whole. In a policy, the whole of a block rests on what it leaves out.
    pub(super) fn as_whole(&self, value: &Value) -> Value {
        if !value.is_open() || !self.scope.is_policy() {
            return value.clone();
        }
        let whole =
            if self.runtime.policy_mode.omitted_is_unknown() { value.with_unknown_rest() } else { value.clone() };
        whole.marked(Marks::ASSUMED)
    }

    /// Evaluates the arguments, and places the function's error, if any, on the one at fault.
    pub fn apply(&mut self, call: &Call, span: Span, function: impl FnOnce(&mut Self, &[Value]) -> Outcome) -> Value {
        let before = self.faults.len();
        let mut given: Vec<Value> =
            call.arguments.iter().map(|argument| other_releases::as_seen(self.eval(argument), self.runtime)).collect();
        if let Some(last) = given.pop_if(|_| call.expands) {
            match last.as_items() {
                Some(items) => given.extend(items.iter().map(|item| item.clone().within(&last))),
                None if self.members_of(&last).is_some() && TAKE_GAPS.contains(&call.function()) => {
                    given.extend(members::with_gaps(&last));
                }
                None if !last.is_known() && (last.is_dynamic() || last.ty().is_sequence()) => {
                    return Value::unknown(Type::Dynamic)
                        .marked((last.marks & Marks::UNCERTAIN) | last.unseen_ephemeral());
                }
                None => {
                    return self.blame(
                        &last,
                        Fault::new(span, format!("only a list can be expanded with ..., not {}", last.describe())),
                    );
                }
            }
        }
        if self.faults.len() > before || !self.runtime.affords(2 * meter::EXPRESSION + 8 * given.len(), span) {
            return Value::unknown(Type::Dynamic);
        }
        function(self, &given).unwrap_or_else(|error| {
            let suspects = error.argument.and_then(|at| given.get(at..=at)).unwrap_or(&given);
            if !error.fatal
                && (suspects.iter().any(Value::has_uncertain_type)
                    || given.iter().any(|v| v.marks.contains(Marks::INEXACT)))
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

    fn convert(&mut self, expr: &Expr, ty: &Expr) -> Value {
        let before = self.faults.len();
        let value = self.eval(expr);
        let convert = |ty: Type| {
            if value.is_known() {
                value.without(Marks::SECRET).convert(&ty).map_err(|mismatch| mismatch.within(&value))
            } else {
                Ok(value.unrefined(ty.concrete()))
            }
        };
        match constraint::parse(ty, self.runtime).map(convert) {
            Ok(_) if self.faults.len() > before => Value::unknown(Type::Dynamic),
            Ok(Ok(list)) if value.is_known() && !list.is_known() && list.ty().element() != value.ty().element() => {
                let message = "convert(): Terraform cannot change the elements' type while a set's length is unknown";
                self.blame(&value, Fault::new(expr.span, message))
            }
            Ok(Ok(converted)) => converted.marked(value.deep_marks() & Marks::SECRET),
            Ok(Err(_)) if value.has_uncertain_type() => Value::unseen(Type::Dynamic),
            Ok(Err(mismatch)) => {
                self.fail(Fault::new(expr.span, mismatch.about("convert(): the value")).origin(mismatch.origin))
            }
            Err(fault) => self.fail(fault),
        }
    }
}

/// What a function makes of a block rests on what the block leaves out, unless it only looks up what is there.
fn rests_on_absence(function: &Function, given: &[Value]) -> bool {
    match (function.name, given) {
        ("lookup", [block, key, ..]) => match key.as_str().and_then(|key| block.get(key)) {
            Some(part) => block.has_assumed_default(part),
            None => block.is_open(),
        },
        _ => given.iter().any(Value::is_open),
    }
}
