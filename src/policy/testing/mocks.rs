//! Reading one mock: its values, and what it expects.

use std::ops::Range;

use super::expectation::{Expectation, ExpectedPolicies};
use super::mock_entities::{MockValues, entities_of};
use super::scope::{MockBlock, TestFileScope};
use crate::inventory::{Entity, Kind, Operations};
use crate::policy::grammar::{AllowedNames, UNKNOWN_OPERATION_MESSAGE};
use crate::secrets::Secrets;
use crate::source::Fault;
use crate::syntax::Block;
use crate::value::Value;

pub struct Mock<'a> {
    pub block: &'a Block,
    /// Such as `resource.aws_vpc.main`.
    pub name: String,
    /// Where its entities are in the inventory.
    pub entity_indexes: Range<usize>,
    /// False for a data mock that expects nothing, which is only there to be looked up.
    pub is_test_case: bool,
    /// It sets `skip`.
    pub is_skipped: bool,
    /// It is a resource with no attributes, and so has no entity.
    pub is_empty: bool,
    pub expectation: Expectation,
    values: MockValues,
}

impl<'a> Mock<'a> {
    /// Reads a mock, and adds its entities to those of the file.
    pub fn read(
        mock_block: &MockBlock<'a>,
        scope: &TestFileScope,
        entities: &mut Vec<Entity>,
    ) -> Result<Mock<'a>, Vec<Fault>> {
        let block = mock_block.block;
        let mut faults = Vec::new();
        AllowedNames::of_block(&block.kind.text).check(&block.body, &mut faults);
        let expected_label_count = if mock_block.kind == Kind::Plan { 1 } else { 2 };
        if block.labels.len() != expected_label_count {
            faults.push(Fault::new(block.header(), "a mock takes a type and a name, and a plan mock just a name"));
        }
        if !faults.is_empty() {
            return Err(faults);
        }
        Mock::evaluate(mock_block, scope, entities).map_err(|fault| vec![fault])
    }

    fn evaluate(
        mock_block: &MockBlock<'a>,
        scope: &TestFileScope,
        entities: &mut Vec<Entity>,
    ) -> Result<Mock<'a>, Fault> {
        let MockBlock { block, kind, .. } = *mock_block;
        let values = read_values(mock_block, scope)?;
        let is_empty = kind == Kind::Resource && is_empty_object(&values.attrs) && is_empty_object(&values.prior_attrs);
        let first_index = entities.len();
        if !is_empty {
            entities.extend(entities_of(block, kind, &values));
        }

        let skip = scope.argument(block, "skip")?;
        let expectation = Expectation {
            to_fail: ExpectedPolicies::read(scope.argument(block, "expect_failure")?)?,
            to_be_undecided: ExpectedPolicies::read(scope.argument(block, "expect_undecided")?)?,
        };
        let expects_something =
            block.body.attribute("expect_failure").is_some() || block.body.attribute("expect_undecided").is_some();
        let labels: Vec<&str> = block.labels.iter().map(|label| label.text.as_str()).collect();
        Ok(Mock {
            block,
            name: format!("{}.{}", block.kind.text, labels.join(".")),
            entity_indexes: first_index..entities.len(),
            is_test_case: kind != Kind::Data || expects_something,
            is_skipped: skip.is_some_and(|skip| skip.as_bool() == Some(true)),
            is_empty,
            expectation,
            values,
        })
    }

    pub fn collect_secrets(&self, secrets: &mut Secrets) {
        secrets.add("", &self.values.attrs);
        secrets.add("", &self.values.prior_attrs);
    }
}

fn read_values(mock_block: &MockBlock, scope: &TestFileScope) -> Result<MockValues, Fault> {
    let block = mock_block.block;
    let attrs = as_object(scope.attrs_of(mock_block)?, block, "attrs")?;
    let prior_attrs = as_object(scope.argument(block, "prior_attrs")?, block, "prior_attrs")?;
    let meta = as_object(scope.argument(block, "meta")?, block, "meta")?;
    let operation = match meta.get("operation") {
        Some(name) if mock_block.kind == Kind::Resource => operation_named(name)?,
        _ if is_empty_object(&prior_attrs) => Operations::CREATE,
        _ if is_empty_object(&attrs) => Operations::DELETE,
        _ => Operations::UPDATE,
    };
    Ok(MockValues { attrs, prior_attrs, meta, operation })
}

/// The value of an argument that must be an object. It is empty if the argument is null or is not set.
fn as_object(value: Option<Value>, block: &Block, argument: &str) -> Result<Value, Fault> {
    let (Some(value), Some(expr)) = (value, block.body.expr(argument)) else { return Ok(Value::object([])) };
    if value.is_null() {
        return Ok(Value::object([]));
    }
    if value.as_entries().is_none() {
        return Err(Fault::new(expr.span, format!("{argument} must be an object")));
    }
    Ok(value)
}

fn is_empty_object(object: &Value) -> bool {
    object.parts().next().is_none()
}

fn operation_named(name: &Value) -> Result<Operations, Fault> {
    let operation = name.as_str().and_then(|name| Operations::named(name));
    operation.ok_or_else(|| Fault::new(name.origin, UNKNOWN_OPERATION_MESSAGE))
}
