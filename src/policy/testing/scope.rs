//! What the names in a test file mean.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::mocks::KINDS;
use crate::address::Address;
use crate::eval::functions::CallError;
use crate::eval::{Evaluator, Reference, Runtime, Scope};
use crate::inventory::Kind;
use crate::policy::scope::Lazy;
use crate::policy::{InputValues, SelectedPolicies, functions};
use crate::source::{Fault, Span, Str};
use crate::syntax::{Attribute, Block, Body, Call, Expr};
use crate::value::{Symbol, Type, Unknown, Value};

pub struct MockScope<'a> {
    pub body: &'a Body,
    /// Each with its `attrs`.
    pub mocks: Vec<(&'a Block, Kind, Lazy)>,
    /// The places of the mocks, by their last label.
    by_name: FxHashMap<Str, Vec<usize>>,
    /// The attributes of the `locals` and `inputs` blocks, each with the root that names it.
    named: Vec<(&'static str, &'a Attribute, Lazy)>,
    selections: &'a [SelectedPolicies],
    outer_inputs: &'a [InputValues],
    runtime: &'a Runtime<'a>,
}

impl<'a> MockScope<'a> {
    pub fn new(
        body: &'a Body,
        selections: &'a [SelectedPolicies],
        outer_inputs: &'a [InputValues],
        runtime: &'a Runtime<'a>,
    ) -> MockScope<'a> {
        let kind = |block: &Block| KINDS.into_iter().find(|(word, _)| *word == block.kind.text).map(|(_, kind)| kind);
        let mocks: Vec<_> =
            body.blocks.iter().filter_map(|block| Some((block, kind(block)?, Lazy::default()))).collect();
        let mut by_name = FxHashMap::<Str, Vec<usize>>::default();
        for (at, (block, ..)) in mocks.iter().enumerate() {
            by_name.entry(block.labels.last().map(|name| name.text.clone()).unwrap_or_default()).or_default().push(at);
        }
        let named = [("local", "locals"), ("input", "inputs")].into_iter().flat_map(|(root, kind)| {
            body.blocks_of(kind)
                .flat_map(|block| &block.body.attributes)
                .map(move |attribute| (root, attribute, Lazy::default()))
        });
        MockScope { body, mocks, by_name, named: named.collect(), selections, outer_inputs, runtime }
    }

    pub fn value(&self, expr: &Expr) -> Result<Value, Fault> {
        Evaluator::new(self, self.runtime).first_result(expr)
    }

    pub fn attrs(&self, mock: usize) -> Result<Option<Value>, Fault> {
        let (block, _, attrs) = &self.mocks[mock];
        block.body.expr("attrs").map(|expr| attrs.get(expr, self, self.runtime)).transpose()
    }

    /// The values in the `inputs` block of the file or of a mock.
    pub fn given(&self, body: &Body) -> Result<InputValues, Fault> {
        let inputs = body.blocks_of("inputs").flat_map(|block| &block.body.attributes);
        inputs
            .map(|input| Ok((input.name.text.clone(), self.value(&input.value)?)))
            .collect::<Result<BTreeMap<_, _>, _>>()
            .map(InputValues::Values)
    }

    fn mock(&self, reference: Reference) -> Result<(Value, usize), Fault> {
        let (kind, ty, used) = match reference.name.as_str() {
            "data" => (Kind::Data, reference.attribute(0), 2),
            _ => (Kind::Resource, Some(reference.name), 1),
        };
        let labels = [ty, reference.attribute(used - 1)];
        let is_named = |block: &Block| block.labels.iter().map(|label| Some(&label.text)).eq(labels);
        let namesakes = labels[1].and_then(|name| self.by_name.get(name)).into_iter().flatten();
        let mut matching = namesakes.filter(|&&at| self.mocks[at].1 == kind && is_named(self.mocks[at].0));
        let attrs = match (matching.next(), matching.next()) {
            (Some(&index), None) => self.attrs(index)?.unwrap_or_else(|| Value::object([])),
            (Some(_), Some(_)) => return Err(Fault::new(reference.span, "several mocks have this name")),
            (None, _) => return Err(Fault::new(reference.span, "there is no such mock in this file")),
        };
        // Older tests write `type.name.attrs.id`.
        let has_detour = reference.attribute(used).is_some_and(|step| step == "attrs") && attrs.get("attrs").is_none();
        Ok((attrs, used + usize::from(has_detour)))
    }
}

impl Scope for MockScope<'_> {
    fn resolve(&self, reference: Reference) -> Result<(Value, usize), Fault> {
        let (root, name) = (reference.name.as_str(), reference.attribute(0).cloned().unwrap_or_default());
        if !matches!(root, "local" | "input") {
            return self.mock(reference);
        }
        let own = self.named.iter().find(|(of, attribute, _)| *of == root && attribute.name.text == name);
        let own = own.map(|(_, attribute, value)| value.get(&attribute.value, self, self.runtime));
        let declared = || {
            self.selections
                .iter()
                .filter(|_| root == "input")
                .find_map(|selection| selection.input(&name, self.outer_inputs, self.runtime))
        };
        let value = own
            .or_else(declared)
            .ok_or_else(|| Fault::new(reference.span, format!("{root}.{name} is not declared")))?;
        Ok((value?, 1))
    }

    fn call(&self, evaluator: &mut Evaluator, call: &Call, span: Span) -> Option<Value> {
        match call.function() {
            "unknown" => Some(evaluator.apply(call, span, |_, given| match given {
                [] => Ok(Value::unknown(Type::Dynamic)),
                [name] if let Some(name) = name.as_str() => Ok(standing_for(name)),
                _ => {
                    Err(CallError::new("it takes nothing, or what the unknown stands for, such as \"aws_vpc.main.id\""))
                }
            })),
            name => functions::find(name).map(|function| evaluator.apply(call, span, |_, given| function.call(given))),
        }
    }
}

fn standing_for(name: &Str) -> Value {
    let address = Address::from(name.as_str());
    let (instance, path) = address.instance_and_path();
    let symbol = Symbol { instance: instance.into(), path: path.into(), is_comparable: true };
    Unknown { symbol: Some(symbol), ..Unknown::of(Type::Dynamic) }.into()
}
