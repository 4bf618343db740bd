//! The inventory of a plan.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::address::planned_block;
use super::meta::{module_meta, root_module_meta, totals};
use super::{Backing, Entity, Home, Inventory, Kind, Operations, Ready, Wanted, find_item, record, symbols};
use crate::address::Address;
use crate::finding::Finding;
use crate::module::config::ModuleSource;
use crate::plan::{self, Action, Mode, Plan, PlanError, ResourceChange, StateResource};
use crate::secrets::Secrets;
use crate::source::Str;
use crate::value::{Marks, Symbol, Type, Value};

/// A plan, with the parts that every check needs.
pub struct PlanFile<'a> {
    /// As reports show it.
    pub name: String,
    pub plan: &'a Plan<'a>,
    pub variables: BTreeMap<Str, Value>,
    /// By address, the modules that have a built-in interface. The root's is empty.
    pub conformed: BTreeMap<String, Conformed>,
    /// The first value that could not be decoded. With one, no result means anything.
    pub fault: OnceCell<PlanError>,
    /// Those that were read while planning.
    data_sources: Vec<StateResource<'a>>,
    changes: OnceCell<FxHashMap<Address, usize>>,
    data_index: OnceCell<FxHashMap<Address, usize>>,
}

/// A module's inputs with the types and defaults that a plan leaves out.
pub struct Conformed {
    pub inputs: BTreeMap<Str, Value>,
    /// What the interface says against them. `None` for a fork, which it cannot judge.
    pub findings: Option<Vec<Finding>>,
}

impl<'a> PlanFile<'a> {
    pub fn new(name: String, plan: &'a Plan<'a>) -> Result<PlanFile<'a>, PlanError> {
        let (fault, changes, data_index) = Default::default();
        Ok(PlanFile {
            name,
            plan,
            variables: plan.variables()?,
            conformed: BTreeMap::new(),
            fault,
            data_sources: plan.data_sources()?,
            changes,
            data_index,
        })
    }

    /// Remembers a fault, to fail on it later.
    pub fn kept<T>(&self, result: Result<T, PlanError>) -> Option<T> {
        result.map_err(|error| self.fault.get_or_init(|| error)).ok()
    }

    /// The type of each resource and data source, with repeats.
    pub fn resource_types(&self) -> impl Iterator<Item = &str> {
        let changed = self.plan.resource_changes.iter().map(|change| &*change.ty);
        changed.chain(self.data_sources.iter().map(|data| &*data.ty))
    }

    pub fn collect_secrets(&self, secrets: &mut Secrets) {
        self.kept(self.plan.collect_secrets(secrets));
    }

    /// A call's constant arguments as they are written, its other arguments as unknowns, and the defaults of the rest.
    pub fn call_inputs(&self, call: &plan::ModuleCall) -> BTreeMap<Str, Value> {
        let decoded = |json: plan::Lazy| self.kept(json.decode()).unwrap_or_else(|| Value::excused(Type::Dynamic));
        let declared = &call.module.variables;
        let defaults = declared.iter().map(|(name, variable)| (name.clone(), decoded(variable.default)));
        let arguments = self.kept(call.expressions.attributes()).into_iter().flatten().map(|(name, expression)| {
            (name, if is_constant(&expression) { decoded(expression.constant) } else { Value::unknown(Type::Dynamic) })
        });
        let marks = |name: &Str| declared.get(name).map_or(Marks::empty(), plan::Variable::marks);
        defaults
            .chain(arguments)
            .map(|(name, value)| (name.clone(), value.marked(marks(&name))))
            .collect::<BTreeMap<_, _>>()
    }

    /// A module's inputs: typed by a built-in interface if it has one, and otherwise as they were given.
    fn inputs_of(&self, module: &str, given: impl FnOnce() -> BTreeMap<Str, Value>) -> Value {
        match self.conformed.get(module) {
            Some(conformed) => Value::object(conformed.inputs.clone()),
            None => Value::object(given()).unconverted(),
        }
    }

    /// The change to the current object at an address.
    pub fn change(&self, address: &str) -> Option<&'a ResourceChange<'a>> {
        let current = || self.plan.resource_changes.iter().zip(0..).filter(|(change, _)| change.deposed.is_none());
        let index = self.changes.get_or_init(|| current().map(|(change, at)| (change.address.clone(), at)).collect());
        index.get(address).map(|at| &self.plan.resource_changes[*at])
    }

    /// All that the plan knows of an instance that the source describes.
    pub fn value(&self, address: &Address, written: &Value) -> Option<Value> {
        let Some(change) = self.change(address) else {
            let addresses = || self.data_sources.iter().map(|data| data.address.clone()).zip(0..).collect();
            return self.kept(self.data_sources[*self.data_index.get_or_init(addresses).get(address)?].values(None));
        };
        let after = self.kept(change.change.after(None)).filter(|after| !after.is_null())?;
        Some(symbols::named(&after, Some(written), &symbols::root(address)))
    }
}

fn operations(action: Action) -> Option<Operations> {
    match action {
        Action::Create | Action::Read | Action::CreateThenForget | Action::ForgetThenCreate => Some(Operations::CREATE),
        Action::Update => Some(Operations::UPDATE),
        Action::NoOp => Some(Operations::NO_OP),
        Action::Delete => Some(Operations::DELETE),
        Action::DeleteThenCreate | Action::CreateThenDelete => Some(Operations::CREATE | Operations::DELETE),
        Action::Forget | Action::Open | Action::Unrecognised => None,
    }
}

impl<'a> Inventory<'a> {
    pub(super) fn planned(&self, file: &'a PlanFile<'a>, kind: Kind) -> Vec<Entity<'a>> {
        let changes = |mode| {
            let current =
                file.plan.resource_changes.iter().filter(move |change| change.mode == mode && change.deposed.is_none());
            current.filter_map(move |change| {
                let entity = Entity::new(kind, &*change.ty, &change.address, Backing::Change(change));
                Some(Entity { operations: operations(change.change.action)?, ..entity })
            })
        };
        let ready = |label: &str, address: String, attrs| {
            Entity::ready(kind, label, address.clone(), Ready::new(attrs, self.home_of(&address)))
        };
        match kind {
            Kind::Resource => changes(Mode::Managed).collect(),
            Kind::Data => {
                let read = file.data_sources.iter().filter(|data| file.change(&data.address).is_none());
                changes(Mode::Data)
                    .chain(read.map(|data| Entity::new(kind, &*data.ty, &data.address, Backing::State(data))))
                    .collect()
            }
            Kind::Plan => vec![Entity::ready(kind, "", "", Ready::new(totals(file.plan), Home::Nowhere))],
            Kind::Variable => {
                let attrs = |name: &Str, value: &Value| {
                    let default = file
                        .plan
                        .configuration
                        .root_module
                        .variables
                        .get(name)
                        .and_then(|declared| declared.default.decode().ok());
                    variable_attrs(name, &value.unconverted(), default.as_ref(), Value::unknown(Type::String))
                };
                file.variables
                    .iter()
                    .map(|(name, value)| ready(name, format!("var.{name}"), attrs(name, value)))
                    .collect()
            }
            Kind::Output => {
                let lasting = file.plan.output_changes.iter().filter(|(_, change)| change.action != Action::Delete);
                let is_marked =
                    |name| file.plan.configuration.root_module.outputs.get(name).is_some_and(|output| output.sensitive);
                lasting
                    .map(|(name, change)| {
                        ready(
                            name,
                            format!("output.{name}"),
                            output_attrs(name, self.decoded(change.after(None)), is_marked(name)),
                        )
                    })
                    .collect()
            }
            Kind::Provider => {
                let provider = |provider: &plan::Provider| {
                    let address = provider.address();
                    let source = if provider.full_name.is_empty() { &provider.name } else { &provider.full_name };
                    self.provider(
                        source,
                        provider.alias.as_deref(),
                        Ready::new(self.constants(provider.expressions), self.home_of(&address)),
                        address,
                    )
                };
                file.plan.configuration.providers.values().map(provider).collect()
            }
            Kind::Call | Kind::Module => {
                let variables = file.inputs_of("", || file.variables.clone());
                let home = if self.source.is_some() { Home::RootModule } else { Home::Nowhere };
                let root = Ready { meta: root_module_meta(), ..Ready::new(variables, home) };
                let mut entities = Vec::from_iter((kind == Kind::Module).then(|| Entity::ready(kind, ".", "", root)));
                self.planned_calls(file, &file.plan.configuration.root_module, "", kind, &mut entities);
                entities
            }
        }
    }

    /// A plan has no instances of modules, and of their inputs only the constants.
    fn planned_calls(
        &self,
        file: &PlanFile,
        module: &plan::Module,
        prefix: &str,
        kind: Kind,
        entities: &mut Vec<Entity<'a>>,
    ) {
        for (name, call) in &module.module_calls {
            let address = format!("{prefix}module.{name}");
            let inputs = file.inputs_of(&address, || file.call_inputs(call));
            let source = ModuleSource::parse(&call.source);
            let meta = module_meta(&source, self.providers.registry, call.version_constraint.as_deref(), None);
            entities.push(Entity::module(
                kind,
                &source,
                self.providers.registry,
                address.as_str(),
                Ready { meta, ..Ready::new(inputs, self.home_of(&address)) },
            ));
            self.planned_calls(file, &call.module, &format!("{address}."), kind, entities);
        }
    }

    /// A block as the plan's configuration has it: what is not a constant is unknown.
    fn constants(&self, body: plan::Body) -> Value {
        let attributes = self.plan.and_then(|file| file.kept(body.attributes())).unwrap_or_default().into_iter();
        let attributes = attributes.map(|(name, expression)| match is_constant(&expression) {
            true => (name, self.decoded(expression.constant.decode()).unconverted()),
            false => (name, Value::unknown(Type::Dynamic)),
        });
        let blocks = self.plan.and_then(|file| file.kept(body.blocks())).unwrap_or_default().into_iter();
        Value::object(attributes.chain(
            blocks.map(|(kind, bodies)| (kind, Value::tuple(bodies.into_iter().map(|body| self.constants(body))))),
        ))
    }

    fn home_of(&self, address: &str) -> Home {
        self.source
            .and_then(|source| find_item(source.config(), &address.into()))
            .map_or(Home::Nowhere, |(node, _)| Home::Item(node))
    }

    pub(super) fn decoded(&self, result: Result<Value, PlanError>) -> Value {
        self.plan.and_then(|file| file.kept(result)).unwrap_or_else(|| Value::excused(Type::Dynamic))
    }

    pub(super) fn planned_attrs(&self, change: &ResourceChange, wanted: &Wanted) -> Value {
        let after = self.decoded(change.change.after(wanted.names().as_deref()));
        if after.is_wholly_known() {
            return after;
        }
        let written = self.written_at(&change.address).filter(|_| !self.is_stale).map(|block| block.attributes.clone());
        let written = written.or_else(|| self.arn_argument(&change.address, &after));
        symbols::named(&after, written.as_ref(), &Symbol { is_comparable: true, ..symbols::root(&change.address) })
    }

    /// A block that sets `arn` and nothing else, if the plan's configuration shows that the unknown `arn` is an argument.
    fn arn_argument(&self, address: &Address, after: &Value) -> Option<Value> {
        let arn = after.get("arn").filter(|arn| !arn.is_known())?;
        let arguments = planned_block(self.plan?.plan, address)?.expressions.attributes().ok()?;
        arguments.contains_key("arn").then(|| Value::block([("arn".into(), arn.clone())]))
    }
}

pub fn is_constant(expression: &plan::Expression) -> bool {
    expression.constant.is_present() && expression.references.is_empty()
}

pub fn variable_attrs(name: &str, value: &Value, default: Option<&Value>, description: Value) -> Value {
    let default = default.cloned().unwrap_or(Value::null(Type::Dynamic)).marked(value.marks & Marks::SECRET);
    let sensitive = value.marks.intersects(Marks::SECRET).into();
    Value::object(record([
        ("name", Value::string(name)),
        ("value", value.clone()),
        ("default", default),
        ("sensitive", sensitive),
        ("description", description),
    ]))
}

pub fn output_attrs(name: &str, value: Value, is_marked: bool) -> Value {
    Value::object(record([("name", Value::string(name)), ("value", value), ("sensitive", is_marked.into())]))
}
