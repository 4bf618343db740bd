//! What the names in a test file mean: its locals, inputs and mocks.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::address::Address;
use crate::eval::functions::{CallError, Outcome};
use crate::eval::{Evaluator, Reference, Runtime, Scope};
use crate::inventory::Kind;
use crate::policy::grammar::kind_mocked_by;
use crate::policy::scope::LazyValue;
use crate::policy::{InputValues, SelectedPolicies, functions, inputs};
use crate::source::{Fault, Span, Str};
use crate::syntax::{Attribute, Block, Body, Call, Expr};
use crate::value::{Symbol, Type, Unknown, Value};

pub struct TestFileScope<'a> {
    pub mock_blocks: Vec<MockBlock<'a>>,
    /// Indexes into `mock_blocks`, by the mock's last label.
    mock_indexes_by_name: FxHashMap<&'a str, Vec<usize>>,
    locals: Vec<LazyAttribute<'a>>,
    /// Those that the file's own `inputs` block sets.
    inputs: Vec<LazyAttribute<'a>>,
    /// The policies that are tested, which may declare more inputs.
    selections: &'a [SelectedPolicies],
    /// The values that the run gives to those inputs.
    input_values_of_run: &'a [InputValues],
    runtime: &'a Runtime<'a>,
}

pub struct MockBlock<'a> {
    pub block: &'a Block,
    pub kind: Kind,
    /// Other mocks may refer to it.
    attrs: LazyValue,
}

struct LazyAttribute<'a> {
    attribute: &'a Attribute,
    value: LazyValue,
}

impl<'a> TestFileScope<'a> {
    pub fn new(
        body: &'a Body,
        selections: &'a [SelectedPolicies],
        input_values_of_run: &'a [InputValues],
        runtime: &'a Runtime<'a>,
    ) -> TestFileScope<'a> {
        let mut mock_blocks = Vec::new();
        let mut mock_indexes_by_name = FxHashMap::<&str, Vec<usize>>::default();
        for block in &body.blocks {
            let Some(kind) = kind_mocked_by(&block.kind.text) else { continue };
            if let Some(name) = block.labels.last() {
                mock_indexes_by_name.entry(&name.text).or_default().push(mock_blocks.len());
            }
            mock_blocks.push(MockBlock { block, kind, attrs: LazyValue::default() });
        }
        TestFileScope {
            mock_blocks,
            mock_indexes_by_name,
            locals: lazy_attributes(body, "locals"),
            inputs: lazy_attributes(body, "inputs"),
            selections,
            input_values_of_run,
            runtime,
        }
    }

    fn evaluate(&self, expr: &Expr) -> Result<Value, Fault> {
        Evaluator::new(self, self.runtime).first_result(expr)
    }

    /// The value of one argument of a block, if it is set.
    pub fn argument(&self, block: &Block, name: &str) -> Result<Option<Value>, Fault> {
        let Some(expr) = block.body.expr(name) else { return Ok(None) };
        Ok(Some(self.evaluate(expr)?))
    }

    /// The value of a mock's `attrs`, if it is set. It is evaluated only once.
    pub fn attrs_of(&self, mock: &MockBlock) -> Result<Option<Value>, Fault> {
        let Some(expr) = mock.block.body.expr("attrs") else { return Ok(None) };
        Ok(Some(mock.attrs.get(expr, self, self.runtime)?))
    }

    /// The values in the `inputs` block of the file or of a mock.
    pub fn input_values_in(&self, body: &Body) -> Result<InputValues, Fault> {
        let mut values = BTreeMap::new();
        for input in attributes_of_blocks(body, "inputs") {
            values.insert(input.name.text.clone(), self.evaluate(&input.value)?);
        }
        Ok(InputValues::Values(values))
    }

    fn local_or_input(&self, reference: Reference) -> Result<Value, Fault> {
        let name = reference.attribute(0).map_or("", Str::as_str);
        let is_input = reference.name == "input";
        let set_in_file = if is_input { &self.inputs } else { &self.locals };
        if let Some(found) = set_in_file.iter().find(|lazy| lazy.attribute.name.text == name) {
            return found.value.get(&found.attribute.value, self, self.runtime);
        }
        if is_input {
            for selected in self.selections {
                if let Some(input) = selected.namespace.inputs.first_named(name) {
                    return inputs::value_of(input, self.input_values_of_run, self.runtime);
                }
            }
        }
        Err(Fault::new(reference.span, format!("{}.{name} is not declared", reference.name)))
    }

    /// Resolves `TYPE.NAME` or `data.TYPE.NAME` to that mock's `attrs`.
    fn resolve_mock(&self, reference: Reference) -> Result<(Value, usize), Fault> {
        let is_data = reference.name == "data";
        let mocks = if is_data {
            self.mocks_labelled(Kind::Data, reference.attribute(0), reference.attribute(1))
        } else {
            self.mocks_labelled(Kind::Resource, Some(reference.name), reference.attribute(0))
        };
        let attrs = match mocks[..] {
            [mock] => self.attrs_of(mock)?.unwrap_or_else(|| Value::object([])),
            [] => return Err(Fault::new(reference.span, "there is no such mock in this file")),
            _ => return Err(Fault::new(reference.span, "several mocks have this name")),
        };
        let mut steps_used = if is_data { 2 } else { 1 };
        // Older tests write `TYPE.NAME.attrs.id`.
        if reference.attribute(steps_used).is_some_and(|step| step == "attrs") && attrs.get("attrs").is_none() {
            steps_used += 1;
        }
        Ok((attrs, steps_used))
    }

    fn mocks_labelled(&self, kind: Kind, ty: Option<&Str>, name: Option<&Str>) -> Vec<&MockBlock<'a>> {
        let (Some(ty), Some(name)) = (ty, name) else { return Vec::new() };
        let Some(indexes) = self.mock_indexes_by_name.get(name.as_str()) else { return Vec::new() };
        let mut mocks = Vec::new();
        for &index in indexes {
            let mock = &self.mock_blocks[index];
            if let [type_label, _] = &mock.block.labels[..]
                && type_label.text == *ty
                && mock.kind == kind
            {
                mocks.push(mock);
            }
        }
        mocks
    }
}

impl Scope for TestFileScope<'_> {
    fn resolve(&self, reference: Reference) -> Result<(Value, usize), Fault> {
        match reference.name.as_str() {
            "local" | "input" => Ok((self.local_or_input(reference)?, 1)),
            _ => self.resolve_mock(reference),
        }
    }

    fn call(&self, evaluator: &mut Evaluator, call: &Call, span: Span) -> Option<Value> {
        if call.function() == "unknown" {
            return Some(evaluator.apply(call, span, |_, arguments| unknown(arguments)));
        }
        let function = functions::find_pure(call.function())?;
        Some(evaluator.apply(call, span, |_, arguments| function.call(arguments)))
    }
}

/// The attributes of all the blocks of one kind, such as `locals`.
pub fn attributes_of_blocks<'a>(body: &'a Body, block_kind: &'a str) -> impl Iterator<Item = &'a Attribute> {
    body.blocks_of(block_kind).flat_map(|block| &block.body.attributes)
}

fn lazy_attributes<'a>(body: &'a Body, block_kind: &'a str) -> Vec<LazyAttribute<'a>> {
    let attributes = attributes_of_blocks(body, block_kind);
    attributes.map(|attribute| LazyAttribute { attribute, value: LazyValue::default() }).collect()
}

/// The function `unknown`, which only tests have. Its argument, if any, is what the unknown stands for.
fn unknown(arguments: &[Value]) -> Outcome {
    let address = match arguments {
        [] => return Ok(Value::unknown(Type::Dynamic)),
        [argument] if let Some(text) = argument.as_str() => Address::from(text.as_str()),
        _ => {
            return Err(CallError::new(
                "it takes nothing, or what the unknown stands for, such as \"aws_vpc.main.id\"",
            ));
        }
    };
    let (instance, path) = address.instance_and_path();
    let symbol = Symbol { instance: instance.into(), path: path.into(), is_comparable: true };
    Ok(Unknown { symbol: Some(symbol), ..Unknown::of(Type::Dynamic) }.into())
}
