//! The entities of a module's source.

use rustc_hash::FxHashSet;

use super::completion::Completion;
use super::meta::module_meta;
use super::providers::provider_type;
use super::written_attrs::{shaped_as_in_plan, without_schema};
use super::{Backing, DeclaredAt, Entity, Inventory, Kind, StoredValues, Wanted, symbols, text_or_null, totals};
use crate::address::Address;
use crate::module::config::{Child, Item, Node, Variable};
use crate::module::walk::{BlockInstance, Evaluation, ModuleInstance};
use crate::schema::{self, Subject};
use crate::source::Str;
use crate::syntax::ExprKind;
use crate::value::{Marks, Type, Value};

impl<'a> Inventory<'a> {
    pub(super) fn written_entities(&self, source: &'a Evaluation<'a>, kind: Kind) -> Vec<Entity<'a>> {
        match kind {
            Kind::Resource => resources(source, Subject::Resource, kind),
            Kind::Data => resources(source, Subject::Data, kind),
            Kind::Plan => vec![Entity::whole_change(totals::of_source(source))],
            Kind::Variable => root_variables(source),
            Kind::Output => root_outputs(source),
            Kind::Provider => self.written_providers(source),
            Kind::Call => self.written_calls(source),
            Kind::Module => self.written_modules(source),
        }
    }

    /// The providers that have a block, and then those that resources use without one.
    fn written_providers(&self, source: &'a Evaluation<'a>) -> Vec<Entity<'a>> {
        let config = source.config();
        let mut entities = Vec::new();
        let mut listed = FxHashSet::<Str>::default();
        for block in &source.blocks {
            let Item::Provider(provider) = config.item(block.node) else { continue };
            let provider_source = config.sites[block.node.site].module.provider_source(&provider.name);
            let attrs = self.provider_block_attrs(source, block, &provider_source);
            let values = StoredValues::new(attrs, DeclaredAt::Item(block.node));
            let entity =
                self.provider_entity(&provider_source, provider.alias.as_deref(), values, block.address.clone());
            entities.push(entity.with_caveats_of(block));
            listed.insert(schema::without_host(&provider_source).into());
        }
        for block in &source.blocks {
            let Item::Resource(resource) = config.item(block.node) else { continue };
            let provider_source = config.sites[block.node.site].module.provider_source(&resource.provider);
            if listed.insert(schema::without_host(&provider_source).into()) {
                let values = StoredValues::new(self.no_provider_arguments(), DeclaredAt::Nowhere);
                let address = format!("provider.{}", resource.provider).into();
                entities.push(self.provider_entity(&provider_source, None, values, address));
            }
        }
        entities
    }

    pub(super) fn provider_block_attrs(
        &self,
        source: &Evaluation,
        block: &BlockInstance,
        provider_source: &str,
    ) -> Value {
        let schema = source.schemas().find(Subject::Provider, provider_source, provider_type(provider_source));
        let symbol = symbols::of_instance(&block.address);
        let attrs = match schema {
            Some(schema) => Completion::Nothing.block(&block.attributes, schema, &symbol, &Wanted::All),
            None => shaped_as_in_plan(&without_schema(&block.attributes, source)),
        };
        // With a plan, nothing else will fill in what the block leaves out, so it becomes a plain object.
        if self.is_plan() { attrs.rebuilt(attrs.parts().cloned()) } else { attrs }
    }

    fn written_calls(&self, source: &Evaluation) -> Vec<Entity<'a>> {
        let config = source.config();
        let mut entities = Vec::new();
        for node in config.nodes() {
            if let Item::Call(_) = config.item(node) {
                let inputs = Value::unknown(Type::Dynamic);
                entities.push(self.module_entity(source, Kind::Call, node, &config.address(node), inputs));
            }
        }
        entities
    }

    /// Each instance with its typed inputs. One whose module is not on disk has its arguments as they are written.
    fn written_modules(&self, source: &Evaluation) -> Vec<Entity<'a>> {
        let mut entities = Vec::new();
        for instance in source.module_instances() {
            let inputs = inputs_of(source, instance);
            let entity = match source.config().sites[instance.site].call {
                Some(call) => self.module_entity(source, Kind::Module, call, &instance.address, inputs),
                None => Entity::root_module(inputs, DeclaredAt::RootModule),
            };
            entities.push(Entity { caveat: instance.caveat, is_unexpanded: instance.is_unexpanded, ..entity });
        }
        for call in &source.missing_calls {
            let entity =
                self.module_entity(source, Kind::Module, call.node, &call.address, call.attributes.unconverted());
            entities.push(entity.with_caveats_of(call));
        }
        entities
    }

    fn module_entity(
        &self,
        source: &Evaluation,
        kind: Kind,
        call: Node,
        address: &Address,
        inputs: Value,
    ) -> Entity<'a> {
        let registry = self.providers.registry;
        let not_loaded = Child::default();
        let child = source.config().sites[call.site].children.get(&call.item).unwrap_or(&not_loaded);
        let mut meta = module_meta(
            &child.source,
            registry,
            child.version_constraint.as_deref(),
            child.installed_version.as_deref(),
        );
        let has_unknown_label = !child.source.is_known();
        if has_unknown_label {
            for (_, value) in &mut meta {
                *value = Value::unknown(Type::String);
            }
        }
        let values = StoredValues { meta, ..StoredValues::new(inputs, DeclaredAt::Item(call)) };
        Entity { has_unknown_label, ..Entity::module(kind, &child.source, registry, address, values) }
    }
}

fn resources<'a>(source: &'a Evaluation<'a>, subject: Subject, kind: Kind) -> Vec<Entity<'a>> {
    let mut entities = Vec::new();
    for block in &source.blocks {
        if let Item::Resource(resource) = source.config().item(block.node)
            && resource.subject == subject
        {
            let entity =
                Entity::new(kind, resource.key.kind.as_str().into(), block.address.clone(), Backing::Written(block));
            entities.push(entity.with_caveats_of(block));
        }
    }
    entities
}

fn root_variables<'a>(source: &Evaluation) -> Vec<Entity<'a>> {
    let mut entities = Vec::new();
    for found in source.root_values() {
        let Item::Variable(variable) = found.item else { continue };
        let description = text_or_null(description_of(variable));
        let declared_at = DeclaredAt::Item(found.node);
        let entity =
            Entity::variable(&variable.name, found.value.clone(), variable.default.clone(), description, declared_at);
        entities.push(Entity { caveat: source.root_instance().caveat, ..entity });
    }
    entities
}

fn description_of(variable: &Variable) -> Option<&str> {
    match &variable.block.body.expr("description")?.kind {
        ExprKind::String(text) => Some(text),
        _ => None,
    }
}

fn root_outputs<'a>(source: &Evaluation) -> Vec<Entity<'a>> {
    let mut entities = Vec::new();
    for found in source.root_values() {
        let Item::Output(output) = found.item else { continue };
        let is_sensitive = output.marks.contains(Marks::SENSITIVE);
        let entity =
            Entity::output(&output.name, shaped_as_in_plan(found.value), is_sensitive, DeclaredAt::Item(found.node));
        entities.push(Entity { caveat: source.root_instance().caveat, ..entity });
    }
    entities
}

fn inputs_of(source: &Evaluation, instance: &ModuleInstance) -> Value {
    let mut inputs = Vec::new();
    for found in source.values_in(instance) {
        if let Item::Variable(variable) = found.item {
            inputs.push((variable.name.clone(), found.value.clone()));
        }
    }
    Value::object(inputs)
}
