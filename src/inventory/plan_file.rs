//! A plan as a check reads it.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::symbols;
use crate::address::Address;
use crate::finding::Finding;
use crate::plan::{self, Plan, PlanError, ResourceChange, StateResource};
use crate::schema::Schemas;
use crate::source::Str;
use crate::value::{Marks, Type, Value};

/// A plan, with the parts that every check needs.
pub struct PlanFile<'a> {
    /// As reports show it.
    pub name: String,
    pub plan: &'a Plan<'a>,
    pub variables: BTreeMap<Str, Value>,
    /// The inputs of the modules that have a built-in interface, by the module's address. The root's is empty.
    pub typed_inputs: BTreeMap<String, TypedInputs>,
    /// The schemas of its types, if it is checked without its source. Ask `Change::schemas`.
    pub schemas: Schemas,
    /// The error of the first value that could not be decoded. With one, no result means anything.
    pub fault: OnceCell<PlanError>,
    /// The data sources that were read while planning.
    pub(super) data_sources: Vec<StateResource<'a>>,
    /// Positions in the plan's `resource_changes`.
    changes_by_address: OnceCell<FxHashMap<Address, usize>>,
    /// Positions in `data_sources`.
    data_sources_by_address: OnceCell<FxHashMap<Address, usize>>,
}

/// A module's inputs, with the types and defaults that a plan leaves out and a built-in interface knows.
pub struct TypedInputs {
    pub inputs: BTreeMap<Str, Value>,
    /// What the interface finds wrong with them. `None` if the module may be a fork, which it cannot judge.
    pub findings: Option<Vec<Finding>>,
}

impl<'a> PlanFile<'a> {
    pub fn new(name: String, plan: &'a Plan<'a>) -> Result<PlanFile<'a>, PlanError> {
        Ok(PlanFile {
            name,
            plan,
            variables: plan.variables()?,
            typed_inputs: BTreeMap::new(),
            schemas: Schemas::default(),
            fault: OnceCell::new(),
            data_sources: plan.data_sources()?,
            changes_by_address: OnceCell::new(),
            data_sources_by_address: OnceCell::new(),
        })
    }

    /// An error goes to `fault`, which ends the check once the rules have run.
    pub(super) fn or_record_error<T>(&self, result: Result<T, PlanError>) -> Option<T> {
        match result {
            Ok(value) => Some(value),
            Err(error) => {
                self.fault.get_or_init(|| error);
                None
            }
        }
    }

    /// As `or_record_error`, with an unknown in place of a value that could not be decoded.
    pub(super) fn or_unknown(&self, result: Result<Value, PlanError>) -> Value {
        self.or_record_error(result).unwrap_or_else(|| Value::excused(Type::Dynamic))
    }

    /// The type of each resource and data source, with repeats.
    pub fn resource_types(&self) -> impl Iterator<Item = &str> {
        let changed = self.plan.resource_changes.iter().map(|change| &*change.ty);
        changed.chain(self.data_sources.iter().map(|data| &*data.ty))
    }

    /// The value of an expression in the plan's configuration, if it is a constant.
    pub(super) fn constant(&self, expression: &plan::Expression) -> Option<Value> {
        is_constant(expression).then(|| self.or_unknown(expression.constant.decode()))
    }

    /// A call's constant arguments as they are written, its other arguments as unknowns, and the defaults of the rest.
    pub fn call_inputs(&self, call: &plan::ModuleCall) -> BTreeMap<Str, Value> {
        let variables = &call.module.variables;
        let mut inputs = BTreeMap::new();
        for (name, variable) in variables {
            inputs.insert(name.clone(), self.or_unknown(variable.default.decode()).marked(variable.marks()));
        }
        for (name, expression) in self.or_record_error(call.expressions.attributes()).unwrap_or_default() {
            let value = self.constant(&expression).unwrap_or_else(|| Value::unknown(Type::Dynamic));
            let marks = variables.get(&name).map_or(Marks::empty(), plan::Variable::marks);
            inputs.insert(name, value.marked(marks));
        }
        inputs
    }

    /// The change to the current object at an address, and not to a deposed one.
    pub fn change(&self, address: &str) -> Option<&'a ResourceChange<'a>> {
        let changes = &self.plan.resource_changes;
        let by_address = self.changes_by_address.get_or_init(|| {
            let current = changes.iter().enumerate().filter(|(_, change)| change.deposed.is_none());
            current.map(|(position, change)| (change.address.clone(), position)).collect()
        });
        Some(&changes[*by_address.get(address)?])
    }

    /// True for a data source that was read while planning.
    pub fn has_read(&self, address: &Address) -> bool {
        self.data_source(address).is_some()
    }

    fn data_source(&self, address: &Address) -> Option<&StateResource<'a>> {
        let by_address = self.data_sources_by_address.get_or_init(|| {
            self.data_sources.iter().enumerate().map(|(position, data)| (data.address.clone(), position)).collect()
        });
        Some(&self.data_sources[*by_address.get(address)?])
    }

    /// All that the plan knows of an instance. `written` is what the source sets in it.
    pub fn value(&self, address: &Address, written: &Value) -> Option<Value> {
        let Some(change) = self.change(address) else {
            return self.or_record_error(self.data_source(address)?.values(None));
        };
        let after = self.or_record_error(change.change.after(None))?;
        if after.is_null() {
            return None;
        }
        Some(symbols::name_unknowns(&after, Some(written), &symbols::of_instance(address)))
    }
}

pub fn is_constant(expression: &plan::Expression) -> bool {
    expression.constant.is_present() && expression.references.is_empty()
}
