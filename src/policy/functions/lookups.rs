//! `getresources`, `getdatasource` and `getinstances`: the functions that read other entities of the inventory.

use crate::eval::functions::{CallError, Outcome};
use crate::inventory::Kind;
use crate::policy::lookup::Matches;
use crate::policy::scope::NamespaceScope;
use crate::source::Str;
use crate::value::{Type, Unknown, Value};

/// Is told each question that the inventory cannot answer, for the message of an undecided policy.
pub type RecordQuestion<'a> = &'a dyn Fn(String);

pub fn getresources(scope: &NamespaceScope, arguments: &[Value], record_question: RecordQuestion) -> Outcome {
    let Some(request) = Request::read(arguments)? else { return Ok(Value::unknown(Type::Dynamic)) };
    Ok(request.find(Kind::Resource, scope, record_question).list)
}

/// The one data source that matches. Where there is none or there are several, it is unknown, or a fault in a test.
pub fn getdatasource(scope: &NamespaceScope, arguments: &[Value], record_question: RecordQuestion) -> Outcome {
    let Some(request) = Request::read(arguments)? else { return Ok(Value::unknown(Type::Dynamic)) };
    let matches = request.find(Kind::Data, scope, record_question);
    let certain = matches.certain.as_items().unwrap_or_default();
    if scope.lookup.inventory.is_mocked() {
        if certain.len() > 1 {
            return Err(CallError::new("several data mocks match"));
        }
        if certain.is_empty() && matches.open_question.is_none() {
            return Err(CallError::new("no data mock matches"));
        }
    }
    match certain {
        [first, others @ ..] if others.iter().all(|other| other == first) => return Ok(with_omitted_unknown(first)),
        [] => record_question(format!("what a data source {} with these arguments holds", request.ty)),
        _ => record_question(format!("which of several data sources {} is meant", request.ty)),
    }
    Ok(Value::unknown(Type::Dynamic))
}

pub fn getinstances(scope: &NamespaceScope, arguments: &[Value]) -> Outcome {
    match arguments {
        [ty] if let Some(ty) = ty.as_str() => Ok(scope.lookup.instances(ty)),
        _ => Err(CallError::new("it takes a resource type")),
    }
}

/// The arguments of `getresources` or `getdatasource`.
struct Request<'a> {
    ty: &'a Str,
    /// The attributes to match.
    filter: &'a [(Str, Value)],
}

impl<'a> Request<'a> {
    /// `None` if an argument is unknown.
    fn read(arguments: &'a [Value]) -> Outcome<Option<Request<'a>>> {
        if !matches!(arguments.len(), 1 | 2) {
            return Err(CallError::new("it takes a type and, if you like, an object of attributes to match"));
        }
        if !arguments.iter().all(Value::is_known) {
            return Ok(None);
        }
        let Some(ty) = arguments[0].as_str() else { return Err(CallError::argument(0, "the type must be a string")) };
        let filter = match arguments.get(1) {
            None => &[],
            Some(filter) if filter.is_null() => &[],
            Some(filter) if let Some(entries) = filter.as_entries() => entries,
            Some(_) => return Err(CallError::argument(1, "the attributes to match must be an object")),
        };
        Ok(Some(Request { ty, filter }))
    }

    fn find(&self, kind: Kind, scope: &NamespaceScope, record_question: RecordQuestion) -> Matches {
        let matches = scope.lookup.find(kind, self.ty, self.filter, scope.runtime.policy_mode.reading());
        if let Some(question) = &matches.open_question {
            record_question(question.clone());
        }
        matches
    }
}

/// When only source is checked, an attribute that the data block does not set is unknown, and not absent.
fn with_omitted_unknown(data: &Value) -> Value {
    if !data.is_open() {
        return data.clone();
    }
    Value::from(Unknown { not_null: true, attributes: Some(data.clone()), ..Unknown::of(Type::Dynamic) }).within(data)
}
