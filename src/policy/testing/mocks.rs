//! One mock: the things that it puts in the inventory, and what it expects.

use std::collections::BTreeSet;
use std::ops::Range;

use super::scope::MockScope;
use crate::inventory::{Entity, Home, Kind, Operations, Ready};
use crate::module::config::{ModuleSource, Registry, normal_provider};
use crate::policy::grammar::AllowedNames;
use crate::secrets::Secrets;
use crate::source::{Fault, Str};
use crate::syntax::Block;
use crate::value::{Type, Value};

pub const KINDS: [(&str, Kind); 7] = [
    ("resource", Kind::Resource),
    ("data", Kind::Data),
    ("provider", Kind::Provider),
    ("module", Kind::Module),
    ("variable", Kind::Variable),
    ("output", Kind::Output),
    ("plan", Kind::Plan),
];

pub struct Mock<'a> {
    pub block: &'a Block,
    /// Such as `resource.aws_vpc.main`.
    pub name: String,
    /// Its places in the inventory. A module is there as a call and as an instance.
    pub entities: Range<usize>,
    /// A data mock is only there to be looked up, unless it expects something.
    pub is_test_case: bool,
    /// `None` if it is not to be run.
    pub expectation: Option<Expectation>,
    pub warning: Option<&'static str>,
    states: [Value; 2],
}

pub struct Expectation {
    pub failure: Which,
    pub undecided: Which,
}

/// The policies that are expected to have some result.
pub enum Which {
    Some,
    Exactly(BTreeSet<String>),
}

impl Which {
    pub fn admits(&self, policy: &str) -> bool {
        if let Which::Exactly(names) = self { names.contains(policy) } else { true }
    }

    /// Who was expected, but is not among these.
    pub fn missing<'a>(&'a self, actual: &'a BTreeSet<String>) -> impl Iterator<Item = &'a str> {
        let names = if let Which::Exactly(names) = self { Some(names) } else { None };
        let named = names.into_iter().flat_map(|names| names.difference(actual)).map(String::as_str);
        named.chain((names.is_none() && actual.is_empty()).then_some("a policy"))
    }
}

impl<'a> Mock<'a> {
    pub fn read(scope: &MockScope<'a>, index: usize, entities: &mut Vec<Entity>) -> Result<Mock<'a>, Vec<Fault>> {
        let (block, kind, _) = scope.mocks[index];
        let mut faults = Vec::new();
        AllowedNames::of_block(&block.kind.text).check(&block.body, &mut faults);
        if block.labels.len() != if kind == Kind::Plan { 1 } else { 2 } {
            faults.push(Fault::new(block.header(), "a mock takes a type and a name, and a plan mock just a name"));
        }
        if faults.is_empty() {
            Mock::evaluate(scope, index, entities).map_err(|fault| vec![fault])
        } else {
            Err(faults)
        }
    }

    fn evaluate(scope: &MockScope<'a>, index: usize, entities: &mut Vec<Entity>) -> Result<Mock<'a>, Fault> {
        let (block, kind, _) = scope.mocks[index];
        let argument = |name: &str| block.body.expr(name).map(|expr| scope.value(expr)).transpose();
        let object = |name: &str, value: Option<Value>| match value.zip(block.body.expr(name)) {
            Some((value, expr)) if value.as_entries().is_none() && !value.is_null() => {
                Err(Fault::new(expr.span, format!("{name} must be an object")))
            }
            given => {
                Ok(given.map(|(value, _)| value).filter(|value| !value.is_null()).unwrap_or_else(|| Value::object([])))
            }
        };
        let (attrs, prior_attrs) =
            (object("attrs", scope.attrs(index)?)?, object("prior_attrs", argument("prior_attrs")?)?);
        let meta = object("meta", argument("meta")?)?;
        let [has_attrs, has_prior] = [&attrs, &prior_attrs].map(|state| state.parts().next().is_some());
        let operation = match (meta.get("operation").filter(|_| kind == Kind::Resource), has_attrs, has_prior) {
            (Some(given), ..) => given.as_str().and_then(|word| Operations::named(word)).ok_or_else(|| {
                Fault::new(given.origin, "an operation is one of \"create\", \"update\", \"no-op\" and \"delete\"")
            })?,
            (None, true, true) => Operations::UPDATE,
            (None, false, true) => Operations::DELETE,
            (None, ..) => Operations::CREATE,
        };

        let labels: Vec<&str> = block.labels.iter().map(|label| label.text.as_str()).collect();
        let is_empty = kind == Kind::Resource && !has_attrs && !has_prior;
        let first = entities.len();
        for kind in
            [Some(kind), (kind == Kind::Module).then_some(Kind::Call)].into_iter().flatten().filter(|_| !is_empty)
        {
            let meta = usual_meta(kind, &labels, operation)
                .into_iter()
                .chain(meta.as_entries().unwrap_or_default().iter().cloned())
                .collect();
            let ready =
                Ready { attrs: attrs.clone(), prior_attrs: prior_attrs.clone(), meta, home: Home::At(block.header()) };
            let mut entity = if matches!(kind, Kind::Module | Kind::Call) {
                let source = ModuleSource::parse(labels[0]);
                Entity::module(kind, &source, Registry::default(), format!("module.{}", labels[1]), ready)
            } else {
                Entity::ready(kind, labels[0], labels.join("."), ready)
            };
            entity.operations = operation;
            entities.push(entity);
        }

        let is_test_case = kind != Kind::Data
            || block.body.attributes.iter().any(|attribute| attribute.name.text.starts_with("expect_"));
        let is_skipped = argument("skip")?.and_then(|skip| skip.as_bool()) == Some(true);
        let expectation = Expectation {
            failure: which(argument("expect_failure")?)?,
            undecided: which(argument("expect_undecided")?)?,
        };
        Ok(Mock {
            block,
            name: format!("{}.{}", block.kind.text, labels.join(".")),
            entities: first..entities.len(),
            is_test_case,
            expectation: Some(expectation).filter(|_| is_test_case && !is_skipped && !is_empty),
            warning: (is_empty && !is_skipped).then_some("this mock has no attributes, so it is skipped"),
            states: [attrs, prior_attrs],
        })
    }

    pub fn collect_secrets(&self, secrets: &mut Secrets) {
        self.states.iter().for_each(|state| secrets.add("", state));
    }
}

fn which(value: Option<Value>) -> Result<Which, Fault> {
    let value = value.unwrap_or(false.into());
    let names =
        value.as_items().and_then(|items| items.iter().map(|name| name.as_str().map(ToString::to_string)).collect());
    match (value.convert(&Type::Bool).ok().and_then(|flag| flag.as_bool()), names) {
        (Some(true), _) => Ok(Which::Some),
        (Some(false), _) => Ok(Which::Exactly(BTreeSet::new())),
        (None, Some(names)) => Ok(Which::Exactly(names)),
        (None, None) => Err(Fault::new(value.origin, "this must be true, false, or a list of the names of policies")),
    }
}

/// What the labels say, for the keys that a mock's `meta` leaves out.
fn usual_meta(kind: Kind, labels: &[&str], operation: Operations) -> Vec<(Str, Value)> {
    let (first, last) = (labels[0], labels[labels.len() - 1]);
    let provider = first.split('_').next().unwrap_or(first);
    let source = Registry::default().provider(&normal_provider(provider));
    let module = ModuleSource::parse(first).normal(Registry::default());
    let (texts, nulls): (Vec<(&str, &str)>, &[&str]) = match kind {
        Kind::Resource | Kind::Data => (
            vec![
                ("type", first),
                ("name", last),
                ("module_path", ""),
                ("provider_type", provider),
                ("provider_source", &source),
            ],
            &["provider_version", "provider_version_constraint"],
        ),
        Kind::Provider => (
            vec![("name", first), ("type", first), ("namespace", "hashicorp"), ("source", &source)],
            &["alias", "version", "version_constraint"],
        ),
        Kind::Module | Kind::Call => {
            (vec![("source", &module), ("source_as_written", first)], &["version", "version_constraint"])
        }
        Kind::Variable | Kind::Output | Kind::Plan => (Vec::new(), &[]),
    };
    let texts = texts.into_iter().map(|(name, text)| (name.into(), Value::string(text)));
    let actions =
        (kind == Kind::Resource).then(|| ("actions".into(), Value::tuple(operation.names().map(Value::string))));
    texts.chain(actions).chain(nulls.iter().map(|name| (Str::from(*name), Value::null(Type::String)))).collect()
}
