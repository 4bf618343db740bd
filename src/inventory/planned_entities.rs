//! The entities of a plan.

use super::meta::module_meta;
use super::{Backing, DeclaredAt, Entity, Inventory, Kind, Operations, PlanFile, StoredValues, find_item, totals};
use crate::address::Address;
use crate::module::config::ModuleSource;
use crate::plan::{self, Action, Mode};
use crate::value::{Type, Value};

impl<'a> Inventory<'a> {
    pub(super) fn planned_entities(&self, file: &'a PlanFile<'a>, kind: Kind) -> Vec<Entity<'a>> {
        match kind {
            Kind::Resource => changed_instances(file, Mode::Managed, kind),
            Kind::Data => data_sources(file),
            Kind::Plan => vec![Entity::whole_change(totals::of_plan(file.plan))],
            Kind::Variable => self.planned_variables(file),
            Kind::Output => self.planned_outputs(file),
            Kind::Provider => self.planned_providers(file),
            Kind::Call | Kind::Module => self.planned_modules(file, kind),
        }
    }

    fn planned_variables(&self, file: &PlanFile) -> Vec<Entity<'a>> {
        let declared = &file.plan.configuration.root_module.variables;
        let mut entities = Vec::new();
        for (name, value) in &file.variables {
            let default = declared.get(name).and_then(|variable| variable.default.decode().ok());
            let description = Value::unknown(Type::String);
            let declared_at = self.declared_at(&format!("var.{name}").into());
            entities.push(Entity::variable(name, value.unconverted(), default, description, declared_at));
        }
        entities
    }

    fn planned_outputs(&self, file: &PlanFile) -> Vec<Entity<'a>> {
        let declared = &file.plan.configuration.root_module.outputs;
        let mut entities = Vec::new();
        for (name, change) in &file.plan.output_changes {
            if change.action == Action::Delete {
                continue;
            }
            let is_sensitive = declared.get(name).is_some_and(|output| output.sensitive);
            let declared_at = self.declared_at(&format!("output.{name}").into());
            entities.push(Entity::output(name, file.or_unknown(change.after(None)), is_sensitive, declared_at));
        }
        entities
    }

    fn planned_providers(&self, file: &PlanFile) -> Vec<Entity<'a>> {
        let mut entities = Vec::new();
        for provider in file.plan.configuration.providers.values() {
            let address = Address::from(provider.address());
            let source = if provider.full_name.is_empty() { &provider.name } else { &provider.full_name };
            let values = StoredValues::new(provider_attrs(file, provider.expressions), self.declared_at(&address));
            entities.push(self.provider_entity(source, provider.alias.as_deref(), values, address));
        }
        entities
    }

    /// A plan has no instances of modules, so each call stands for one. Of its inputs, only the constants are known.
    fn planned_modules(&self, file: &PlanFile, kind: Kind) -> Vec<Entity<'a>> {
        let mut entities = Vec::new();
        if kind == Kind::Module {
            let variables = match file.typed_inputs.get("") {
                Some(typed) => Value::object(typed.inputs.clone()),
                None => Value::object(file.variables.clone()).unconverted(),
            };
            let declared_at = if self.source().is_some() { DeclaredAt::RootModule } else { DeclaredAt::Nowhere };
            entities.push(Entity::root_module(variables, declared_at));
        }
        self.add_planned_calls(file, &file.plan.configuration.root_module, &Address::default(), kind, &mut entities);
        entities
    }

    fn add_planned_calls(
        &self,
        file: &PlanFile,
        caller: &plan::Module,
        caller_address: &Address,
        kind: Kind,
        entities: &mut Vec<Entity<'a>>,
    ) {
        let registry = self.providers.registry;
        for (name, call) in &caller.module_calls {
            let address = caller_address.join(format_args!("module.{name}"));
            let inputs = match file.typed_inputs.get(address.as_str()) {
                Some(typed) => Value::object(typed.inputs.clone()),
                None => Value::object(file.call_inputs(call)).unconverted(),
            };
            let source = ModuleSource::parse(&call.source);
            let meta = module_meta(&source, registry, call.version_constraint.as_deref(), None);
            let values = StoredValues { meta, ..StoredValues::new(inputs, self.declared_at(&address)) };
            entities.push(Entity::module(kind, &source, registry, &address, values));
            self.add_planned_calls(file, &call.module, &address, kind, entities);
        }
    }

    fn declared_at(&self, address: &Address) -> DeclaredAt {
        let Some(source) = self.source() else { return DeclaredAt::Nowhere };
        match find_item(source.config(), address) {
            Some(found) => DeclaredAt::Item(found.node()),
            None => DeclaredAt::Nowhere,
        }
    }
}

fn changed_instances<'a>(file: &PlanFile<'a>, mode: Mode, kind: Kind) -> Vec<Entity<'a>> {
    let mut entities = Vec::new();
    for change in &file.plan.resource_changes {
        if change.mode == mode
            && change.deposed.is_none()
            && let Some(operations) = operations_of(change.change.action)
        {
            let entity = Entity::new(kind, (*change.ty).into(), change.address.clone(), Backing::Change(change));
            entities.push(Entity { operations, ..entity });
        }
    }
    entities
}

/// Those that will be read during the apply, and then those that were read while planning.
fn data_sources<'a>(file: &'a PlanFile<'a>) -> Vec<Entity<'a>> {
    let mut entities = changed_instances(file, Mode::Data, Kind::Data);
    for data in &file.data_sources {
        if file.change(&data.address).is_none() {
            entities.push(Entity::new(Kind::Data, (*data.ty).into(), data.address.clone(), Backing::State(data)));
        }
    }
    entities
}

/// `None` for an action that no policy judges.
fn operations_of(action: Action) -> Option<Operations> {
    match action {
        Action::Create | Action::Read | Action::CreateThenForget | Action::ForgetThenCreate => Some(Operations::CREATE),
        Action::Update => Some(Operations::UPDATE),
        Action::NoOp => Some(Operations::NO_OP),
        Action::Delete => Some(Operations::DELETE),
        Action::DeleteThenCreate | Action::CreateThenDelete => Some(Operations::CREATE | Operations::DELETE),
        Action::Forget | Action::Open | Action::Unrecognised => None,
    }
}

/// A provider's block as the plan's configuration has it. Whatever is not a constant is unknown.
pub(super) fn provider_attrs(file: &PlanFile, body: plan::Body) -> Value {
    let mut attrs = Vec::new();
    for (name, expression) in file.or_record_error(body.attributes()).unwrap_or_default() {
        match file.constant(&expression) {
            Some(constant) => attrs.push((name, constant.unconverted())),
            None => attrs.push((name, Value::unknown(Type::Dynamic))),
        }
    }
    for (kind, bodies) in file.or_record_error(body.blocks()).unwrap_or_default() {
        let blocks = bodies.into_iter().map(|body| provider_attrs(file, body));
        attrs.push((kind, Value::tuple(blocks)));
    }
    Value::object(attrs)
}
