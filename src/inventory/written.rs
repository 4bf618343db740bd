//! The inventory of a module's source.

use rustc_hash::FxHashSet;

use super::meta::{expected_totals, module_meta, root_module_meta};
use super::planned::{output_attrs, variable_attrs};
use super::providers::provider_type;
use super::{Backing, Entity, Home, Inventory, Kind, Ready, Wanted, json_blocks, symbols, text_or_null};
use crate::address::Address;
use crate::module::config::{Child, Item, Node, Registry};
use crate::module::walk::{BlockInstance, Evaluation};
use crate::schema::{self, Subject};
use crate::source::Str;
use crate::syntax::ExprKind;
use crate::value::{Marks, PathStep, Symbol, Type, Value};

impl<'a> Inventory<'a> {
    pub(super) fn declared(&self, source: &'a Evaluation<'a>, kind: Kind) -> Vec<Entity<'a>> {
        let (config, registry) = (source.config(), self.providers.registry);
        let blocks = source.blocks.iter().map(|block| (block, config.item(block.node)));
        let root = source.root_values().map(|found| (Home::Item(found.node), found.item, found.value));
        let in_root = |name: &str, item: &Item, attrs, home| Entity {
            caveat: source.root_instance().caveat,
            ..Entity::ready(kind, name, item.key().to_string(), Ready::new(attrs, home))
        };
        match kind {
            Kind::Resource | Kind::Data => {
                let subject = if kind == Kind::Data { Subject::Data } else { Subject::Resource };
                let resources = blocks.filter_map(|(block, item)| match item {
                    Item::Resource(resource) if resource.subject == subject => Some(like(
                        block,
                        Entity::new(kind, resource.key.kind.as_str(), &block.address, Backing::Written(block)),
                    )),
                    _ => None,
                });
                resources.collect()
            }
            Kind::Plan => vec![Entity::ready(kind, "", "", Ready::new(expected_totals(source), Home::Nowhere))],
            Kind::Variable => root
                .filter_map(|(home, item, value)| {
                    let Item::Variable(variable) = item else { return None };
                    let description = variable.block.body.expr("description").and_then(|expr| {
                        if let ExprKind::String(text) = &expr.kind { Some(text.as_str()) } else { None }
                    });
                    Some(in_root(
                        &variable.name,
                        item,
                        variable_attrs(&variable.name, value, variable.default.as_ref(), text_or_null(description)),
                        home,
                    ))
                })
                .collect(),
            Kind::Output => root
                .filter_map(|(home, item, value)| {
                    let Item::Output(output) = item else { return None };
                    Some(in_root(
                        &output.name,
                        item,
                        output_attrs(&output.name, as_planned(value), output.marks.contains(Marks::SENSITIVE)),
                        home,
                    ))
                })
                .collect(),
            Kind::Provider => self.declared_providers(source),
            Kind::Call => calls(source)
                .map(|(node, address)| {
                    module_entity(source, registry, kind, node, &address, Value::unknown(Type::Dynamic))
                })
                .collect(),
            Kind::Module => modules(source, registry),
        }
    }

    /// Those with a block, and those that resources use without one.
    fn declared_providers(&self, source: &'a Evaluation<'a>) -> Vec<Entity<'a>> {
        let config = source.config();
        let (mut entities, mut configured, mut used) = (Vec::new(), FxHashSet::default(), Vec::new());
        for block in &source.blocks {
            let module = &config.sites[block.node.site].module;
            match config.item(block.node) {
                Item::Provider(provider) => {
                    let address = module.provider_source(&provider.name);
                    // With a plan, nothing else will fill in what the block leaves out.
                    let schema = source.schemas().find(Subject::Provider, &address, provider_type(&address));
                    let attrs = as_planned(&self.awaiting_schema(&block.attributes, schema));
                    let ready = Ready::new(
                        if self.is_plan() { attrs.rebuilt(attrs.parts().cloned()) } else { attrs },
                        Home::Item(block.node),
                    );
                    entities.push(like(
                        block,
                        self.provider(&address, provider.alias.as_deref(), ready, block.address.to_string()),
                    ));
                    configured.insert(Str::from(schema::without_host(&address)));
                }
                Item::Resource(resource) => used.push((module, &resource.provider)),
                _ => {}
            }
        }
        for (module, name) in used {
            let address = module.provider_source(name);
            if configured.insert(schema::without_host(&address).into()) {
                let attrs = if self.is_plan() { Value::object([]) } else { Value::block([]) };
                entities.push(self.provider(
                    &address,
                    None,
                    Ready::new(attrs, Home::Nowhere),
                    format!("provider.{name}"),
                ));
            }
        }
        entities
    }

    /// What the source sets. The `id`, the `arn` and what a schema calls computed are unknown. The rest is absent.
    pub(super) fn written_attrs(&self, block: &BlockInstance, wanted: &Wanted) -> Value {
        let schema = self.source.and_then(|source| {
            let config = source.config();
            let Item::Resource(resource) = config.item(block.node) else { return None };
            source.schemas().find(
                resource.subject,
                &config.sites[block.node.site].module.provider_source(&resource.provider),
                &resource.key.kind,
            )
        });
        let symbol = symbols::root(&block.address);
        // The built-in provider takes any type, and converts nothing.
        let is_exact = block.address.first_name() == Some("terraform_data");
        let written = if is_exact { block.attributes.clone() } else { self.awaiting_schema(&block.attributes, schema) };
        let identity = ["id", "arn"].map(Str::from).into_iter().filter(|_| schema.is_none());
        let identity =
            identity.map(|name| (name.clone(), symbols::standing_for(symbol.then(PathStep::Attribute(name)))));
        let completed = completed(&written, schema, &symbol, wanted);
        let pairs = identity.chain(completed.as_entries().unwrap_or_default().iter().cloned());
        symbols::comparable(&Value::block(pairs).at(block.attributes.origin))
    }

    /// A block's attributes, with whatever only a fuller schema could settle left open.
    fn awaiting_schema(&self, block: &Value, schema: Option<&schema::Block>) -> Value {
        match (self.source, schema) {
            (Some(source), None) => json_blocks::allowed_for(block, source.sources()).unconverted(),
            _ => unconverted(block, schema),
        }
    }
}

fn like<'a>(block: &BlockInstance, entity: Entity<'a>) -> Entity<'a> {
    Entity { caveat: block.caveat, is_unexpanded: block.is_unexpanded, ..entity }
}

/// A block in which whatever the schema does not describe is marked as not yet converted.
fn unconverted(block: &Value, schema: Option<&schema::Block>) -> Value {
    let Some(schema) = schema else { return block.unconverted() };
    let Some(entries) = block.as_entries() else {
        return block
            .map_parts(|each| unconverted(each, Some(schema)))
            .map_members(|all| unconverted(all, Some(schema)));
    };
    let mut names = entries.iter().map(|(name, _)| name);
    block.map_parts(|value| match names.next() {
        Some(name) if !schema.attributes.contains_key(name) => {
            unconverted(value, schema.blocks.get(name).map(|nested| &nested.block))
        }
        _ => value.clone(),
    })
}

/// A block, with an unknown for each computed attribute that it leaves out, and the defaults that are known.
fn completed(block: &Value, schema: Option<&schema::Block>, symbol: &Symbol, wanted: &Wanted) -> Value {
    let computed = schema
        .iter()
        .flat_map(|schema| &schema.attributes)
        .filter(|(name, attribute)| attribute.computed && wanted.includes(name));
    let computed =
        computed.map(|(name, _)| (name.clone(), symbols::standing_for(symbol.then(PathStep::Attribute(name.clone())))));
    let set =
        block.as_entries().unwrap_or_default().iter().filter(|(name, value)| !value.is_null() && wanted.includes(name));
    let set = set.map(|(name, value)| {
        let symbol = symbol.then(PathStep::Attribute(name.clone()));
        let Some(nested) = schema.and_then(|schema| schema.blocks.get(name)) else {
            return (name.clone(), symbols::or_named(as_planned(value), symbol));
        };
        let inner = |block: &Value, symbol: &Symbol| completed(block, Some(&nested.block), symbol, &Wanted::All);
        let value = match value.as_items() {
            Some(items) => {
                value.rebuilt(items.iter().enumerate().map(|(at, item)| inner(item, &symbol.then(PathStep::Index(at)))))
            }
            None if value.is_known() => inner(value, &symbol),
            None => value.map_members(|blocks| blocks.rebuilt(blocks.parts().map(as_planned))),
        };
        (name.clone(), value)
    });
    let defaults = schema.iter().flat_map(|schema| &schema.attributes);
    let defaults = defaults.filter_map(|(name, attribute)| Some((name.clone(), attribute.default.clone()?)));
    Value::block(computed.chain(defaults).chain(set)).within(block)
}

/// In the shape that a plan would give it, so that one rule suits both: tuples and objects, and in a block no nulls.
/// A set of unknown length stays as it is.
fn as_planned(value: &Value) -> Value {
    match value.as_entries() {
        Some(entries) if value.is_open() => {
            let set = entries.iter().filter(|(_, part)| !part.is_null());
            Value::block(set.map(|(name, part)| (name.clone(), as_planned(part)))).within(value)
        }
        _ if value.is_null() => Value::null(Type::Dynamic).within(value),
        _ if may_shrink(value) => value.clone(),
        _ if !value.is_known() => value.map_members(as_planned),
        _ if value.parts().next().is_none() && value.ty().is_primitive() => value.clone(),
        _ => value.rebuilt(value.parts().map(as_planned)),
    }
}

/// Whether it is a set whose unknown elements may turn out to equal others. The ids of different instances cannot.
fn may_shrink(value: &Value) -> bool {
    let (least, most) = value.length_bounds();
    let ids = value.parts().filter_map(|part| part.as_unknown()?.symbol.as_ref().filter(|it| it.is_identity()));
    least != most && ids.map(|id| id.instance.clone()).collect::<FxHashSet<_>>().len() != most
}

/// Every module call, with its address.
fn calls<'a>(source: &'a Evaluation<'a>) -> impl Iterator<Item = (Node, Address)> {
    let config = source.config();
    config.nodes().filter(|node| matches!(config.item(*node), Item::Call(_))).map(|node| (node, config.address(node)))
}

fn module_entity<'a>(
    source: &Evaluation,
    registry: Registry,
    kind: Kind,
    call: Node,
    address: &Address,
    attrs: Value,
) -> Entity<'a> {
    let not_loaded = Child::default();
    let child = source.config().sites[call.site].children.get(&call.item).unwrap_or(&not_loaded);
    let mut meta =
        module_meta(&child.source, registry, child.version_constraint.as_deref(), child.installed_version.as_deref());
    let has_unknown_label = !child.source.is_known();
    if has_unknown_label {
        for (_, value) in &mut meta {
            *value = Value::unknown(Type::String);
        }
    }
    let ready = Ready { meta, ..Ready::new(attrs, Home::Item(call)) };
    Entity { has_unknown_label, ..Entity::module(kind, &child.source, registry, address, ready) }
}

/// Each instance with its typed inputs. One whose module is not on disk has its arguments as they are written.
fn modules<'a>(source: &'a Evaluation<'a>, registry: Registry) -> Vec<Entity<'a>> {
    let config = source.config();
    let mut entities = Vec::new();
    for instance in source.module_instances() {
        let variables = source.values_in(instance).filter(|found| matches!(found.item, Item::Variable(_)));
        let inputs = Value::object(variables.map(|found| (found.item.key().name, found.value.clone())));
        let entity = match config.sites[instance.site].call {
            Some(call) => module_entity(source, registry, Kind::Module, call, &instance.address, inputs),
            None => {
                let ready = Ready { meta: root_module_meta(), ..Ready::new(inputs, Home::RootModule) };
                Entity::ready(Kind::Module, ".", "", ready)
            }
        };
        entities.push(Entity { caveat: instance.caveat, is_unexpanded: instance.is_unexpanded, ..entity });
    }
    let missing = source.missing_calls.iter();
    entities.extend(missing.map(|call| {
        like(
            call,
            module_entity(source, registry, Kind::Module, call.node, &call.address, call.attributes.unconverted()),
        )
    }));
    entities
}
