//! What the names and functions in a policy's expressions mean.

use std::cell::{Cell, OnceCell, RefCell};

use super::definition::Policy;
use super::doubt::Doubt;
use super::functions;
use super::lookup::Lookup;
use super::namespace::{Meaning, Namespace};
use crate::eval::functions::{CallError, Outcome, timestamp_at};
use crate::eval::{Evaluator, Reference, Runtime, Scope, SourceReading};
use crate::inventory::{Entity, Kind, Operations};
use crate::secrets::conceal_from_policy;
use crate::source::{Fault, Span, Str};
use crate::syntax::{Call, Expr};
use crate::value::{Type, Unknown, Value};

/// A value that is computed when first asked for.
#[derive(Default)]
pub struct Lazy {
    result: OnceCell<Result<Value, Fault>>,
    has_started: Cell<bool>,
}

impl Lazy {
    pub fn get(&self, expr: &Expr, scope: &dyn Scope, runtime: &Runtime) -> Result<Value, Fault> {
        if let Some(result) = self.result.get() {
            return result.clone();
        }
        if self.has_started.replace(true) {
            return Err(Fault::limit(expr.span, "this value depends on itself"));
        }
        let result = Evaluator::new(scope, runtime).first_result(expr);
        self.result.get_or_init(|| result).clone()
    }
}

/// A namespace with values for its inputs.
pub struct Session<'a> {
    pub namespace: &'a Namespace,
    pub runtime: &'a Runtime<'a>,
    pub lookup: &'a Lookup<'a>,
    pub inputs: &'a [Result<Value, Fault>],
    /// Each has a value for each stance, since it may look resources up.
    pub locals: Vec<[Lazy; SourceReading::COUNT]>,
    pub now: i64,
}

/// One policy, applied to one thing.
pub struct Case<'a> {
    pub session: &'a Session<'a>,
    pub policy: &'a Policy,
    pub entity: &'a Entity<'a>,
    pub operation: Operations,
    pub attrs: Value,
    pub prior_attrs: Value,
    pub locals: Vec<Lazy>,
    /// While a result is being explained: the unknowns that were met.
    pub unknowns: Option<RefCell<Vec<Doubt>>>,
}

impl Scope for Session<'_> {
    fn resolve(&self, reference: Reference) -> Result<(Value, usize), Fault> {
        self.named(reference, self.namespace.meanings.get(&reference.span.start))
    }

    fn call(&self, evaluator: &mut Evaluator, call: &Call, span: Span) -> Option<Value> {
        self.function(evaluator, call, span, &|_| ())
    }

    fn is_policy(&self) -> bool {
        true
    }
}

impl Session<'_> {
    /// A fault in a file that was not selected shows only here, and `try` must not hide it.
    fn named(&self, reference: Reference, meaning: Option<&Meaning>) -> Result<(Value, usize), Fault> {
        let value = match meaning {
            Some(&Meaning::Input(at)) => self.inputs[at].clone().map_err(|fault| Fault { fatal: true, ..fault }),
            Some(&Meaning::SharedLocal(at)) => {
                let (policy_mode, expr) = (&self.runtime.policy_mode, &self.namespace.locals.all[at].1);
                policy_mode
                    .without_guesses(|| self.locals[at][policy_mode.reading() as usize].get(expr, self, self.runtime))
            }
            Some(Meaning::OwnLocal(_)) | None => Err(Fault::limit(reference.span, "this name means nothing here")),
        };
        Ok((value?, 1))
    }

    fn function(&self, evaluator: &mut Evaluator, call: &Call, span: Span, note: &dyn Fn(String)) -> Option<Value> {
        Some(match call.function() {
            name if let Some(function) = functions::find(name) => {
                evaluator.apply(call, span, |_, given| functions::call(function, given, &self.runtime.policy_mode))
            }
            "getresources" => evaluator.apply(call, span, |_, given| self.get(Kind::Resource, given, note)),
            "getdatasource" => evaluator.apply(call, span, |_, given| self.get(Kind::Data, given, note)),
            "getinstances" => evaluator.apply(call, span, |_, given| match given {
                [ty] if let Some(ty) = ty.as_str() => Ok(self.lookup.instances(ty)),
                _ => Err(CallError::new("it takes a resource type")),
            }),
            "timestamp" => Value::string(timestamp_at(self.now)),
            "isliteral" => {
                evaluator.fail(Fault::new(span, "isliteral() works only inside a policy, on a part of attrs"))
            }
            // `try` must not turn these into a pass.
            "gethttprequest" => evaluator.fail(
                Fault::limit(span, "tfgate works offline, so a policy cannot make an HTTP request")
                    .help(LOCAL_DATA.to_string()),
            ),
            name if name.starts_with("plugin::") => evaluator.fail(
                Fault::limit(span, "tfgate does not run plugins").help("write it as a function block".to_string()),
            ),
            name => match self.namespace.functions.find(name, span).transpose()? {
                Ok(index) => self.named_function(evaluator, call, span, index),
                Err(fault) => evaluator.fail(fault),
            },
        })
    }

    fn named_function(&self, evaluator: &mut Evaluator, call: &Call, span: Span, index: usize) -> Value {
        let function = &self.namespace.functions.all[index].1;
        evaluator.apply(call, span, |caller, given| {
            if given.len() != function.parameters.len() {
                return Err(CallError::new(format!(
                    "it takes {} arguments, not {}",
                    function.parameters.len(),
                    given.len()
                )));
            }
            let mut body = Evaluator::new(self, self.runtime);
            body.bindings.extend(function.parameters.iter().cloned().zip(given.iter().cloned()));
            let value = body.eval(&function.result);
            caller.faults.append(&mut body.faults);
            Ok(value)
        })
    }

    fn get(&self, kind: Kind, given: &[Value], note: &dyn Fn(String)) -> Outcome {
        let (ty, filter) = match given {
            [ty] => (ty, &Value::null(Type::Dynamic)),
            [ty, filter] => (ty, filter),
            _ => return Err(CallError::new("it takes a type and, if you like, an object of attributes to match")),
        };
        if !ty.is_known() || !filter.is_known() {
            return Ok(Value::unknown(Type::Dynamic));
        }
        let ty = ty.as_str().ok_or_else(|| CallError::argument(0, "the type must be a string"))?;
        let entries: &[(Str, Value)] = if filter.is_null() { Some(&[][..]) } else { filter.as_entries() }
            .ok_or_else(|| CallError::argument(1, "the attributes to match must be an object"))?;
        let found = self.lookup.find(kind, ty, entries, self.runtime.policy_mode.reading());
        let doubt = found.doubt.inspect(|doubt| note(doubt.clone()));
        match (kind, found.certain.as_items().unwrap_or_default(), self.lookup.inventory.is_mocked) {
            (Kind::Resource, ..) => Ok(found.list),
            (_, [_, _, ..], true) => Err(CallError::new("several data mocks match")),
            (_, [first, others @ ..], _) if others.iter().all(|other| other == first) => Ok(once_read(first)),
            (_, [_, ..], _) => {
                note(format!("which of several data sources {ty} is meant"));
                Ok(Value::unknown(Type::Dynamic))
            }
            (_, [], true) if doubt.is_none() => Err(CallError::new("no data mock matches")),
            _ => {
                note(format!("what a data source {ty} with these arguments holds"));
                Ok(Value::unknown(Type::Dynamic))
            }
        }
    }
}

/// What the source leaves out of a data source is not absent: it is what reading it will tell.
fn once_read(data: &Value) -> Value {
    if !data.is_open() {
        return data.clone();
    }
    Value::from(Unknown { not_null: true, attributes: Some(data.clone()), ..Unknown::of(Type::Dynamic) }).within(data)
}

const LOCAL_DATA: &str = "save the data beside the policy, and read it with jsondecode(file(\"data.json\"))";

impl<'a> Case<'a> {
    /// The same case, with nothing evaluated yet, which notes the unknowns that it meets.
    pub fn afresh(&self) -> Case<'a> {
        Case {
            attrs: self.attrs.clone(),
            prior_attrs: self.prior_attrs.clone(),
            locals: self.policy.locals.iter().map(|_| Lazy::default()).collect(),
            unknowns: Some(RefCell::default()),
            ..*self
        }
    }

    pub fn evaluator(&self) -> Evaluator<'_> {
        Evaluator::new(self, self.session.runtime)
    }

    fn note(&self, doubt: impl FnOnce() -> Doubt) {
        const MOST: usize = 50;
        if let Some(unknowns) = self.unknowns.as_ref().filter(|unknowns| unknowns.borrow().len() < MOST) {
            unknowns.borrow_mut().push(doubt());
        }
    }

    /// An address may hold a secret as its key, which matters only once there is a message to write.
    fn disguised(&self, value: Value) -> Value {
        if self.unknowns.is_some() { conceal_from_policy(&value, self.session.lookup.holds_secret) } else { value }
    }

    fn is_literal(&self, given: &[Value]) -> Outcome {
        let path = given.first().filter(|_| given.len() == 1).and_then(|part| self.attrs.path_to(part.origin));
        let path = path.ok_or_else(|| CallError::new("it takes one part of attrs"))?;
        let answer = self.session.lookup.inventory.is_literal(self.entity, &path);
        if answer.is_none() {
            self.note(|| Doubt::Lookup(format!("how attrs{path} is written")));
        }
        Ok(answer.into())
    }
}

impl Scope for Case<'_> {
    fn resolve(&self, reference: Reference) -> Result<(Value, usize), Fault> {
        let Case { session, entity, operation, .. } = *self;
        let inventory = session.lookup.inventory;
        match reference.name.as_str() {
            "attrs" => Ok((self.attrs.clone(), 0)),
            "prior_attrs" => Ok((self.prior_attrs.clone(), 0)),
            "meta" => Ok(match reference.attribute(0).and_then(|key| inventory.meta_entry(entity, operation, key)) {
                Some(entry) => (self.disguised(entry), 1),
                None => (self.disguised(inventory.meta(entity, operation)), 0),
            }),
            _ => match session.namespace.meanings.get(&reference.span.start) {
                Some(&Meaning::OwnLocal(at)) => {
                    Ok((self.locals[at].get(&self.policy.locals[at].value, self, session.runtime)?, 1))
                }
                meaning => session.named(reference, meaning),
            },
        }
    }

    fn call(&self, evaluator: &mut Evaluator, call: &Call, span: Span) -> Option<Value> {
        if self.policy.needs_paths && call.function() == "isliteral" {
            return Some(evaluator.apply(call, span, |_, given| self.is_literal(given)));
        }
        self.session.function(evaluator, call, span, &|doubt| self.note(|| Doubt::Lookup(doubt)))
    }

    fn observe(&self, span: Span, value: &Value) {
        if self.unknowns.is_some() && !value.is_wholly_known() {
            self.note(|| Doubt::Read(span, value.clone()));
        }
    }

    fn is_policy(&self) -> bool {
        true
    }
}
