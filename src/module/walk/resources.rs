//! Resources, data sources and provider configurations.

use super::expansion::Expansion;
use super::visit::Visit;
use super::{BlockInstance, read_back};
use crate::eval::Reference;
use crate::module::config::{Item, Key, Provider, Resource, Space};
use crate::rules::terraform;
use crate::schema::{self, Subject};
use crate::source::Fault;
use crate::suggest::respelling;
use crate::syntax::{Block, Expr, ExprKind};
use crate::value::{Marks, Type, Value};

impl<'a> Visit<'a> {
    /// The value of the block for other expressions, and its instances.
    pub fn resource(&self, resource: &Resource) -> (Value, Vec<BlockInstance>) {
        let this =
            self.clone().with_caveat(resource.is_in_check.then_some("a data source in a check block only warns"));
        let (schema, expansion) = (this.schema_of(resource), this.expand(&resource.block));
        resource.block.body.expr("provider").into_iter().for_each(|provider| this.check_alias(provider));
        schema.into_iter().for_each(|schema| this.check_ignored(resource, schema));
        let mut instances = Vec::new();
        let values = this.instances(&expansion).map(|visit| {
            if !visit.enforce(resource.block.lifecycle_blocks("precondition"), &terraform::CONDITION) {
                return Value::excused(Type::Dynamic);
            }
            let instance = visit.block_instance(&resource.block, schema, &expansion);
            let value = visit.as_others_see_it(resource, &instance, schema);
            instances.push(instance);
            let visit = Visit { itself: Some(value.clone()), ..visit };
            let is_provisioned = resource.block.body.blocks_of("provisioner").next().is_some();
            for block in resource.block.body.blocks.iter().filter(|_| is_provisioned && !visit.is_planning()) {
                visit.provisioning(block);
            }
            let holds = visit.enforce(resource.block.lifecycle_blocks("postcondition"), &terraform::CONDITION);
            if holds { value } else { Value::excused(Type::Dynamic) }
        });
        let values: Vec<Value> = values.collect();
        (expansion.assemble(values.into_iter()), instances)
    }

    pub fn provider(&self, provider: &Provider) -> Vec<BlockInstance> {
        let setup = self.walk.setup;
        let mut items = setup.config.sites.iter().flat_map(|site| &site.module.items);
        let is_used = provider.alias.is_none()
            && items.any(|item| matches!(item, Item::Resource(user) if user.provider == provider.name));
        let this = self
            .clone()
            .with_caveat((!is_used).then_some("Terraform configures a provider only if a resource uses it"));
        let source = self.module().provider_source(&provider.name);
        let schema = setup.schemas.find(Subject::Provider, &source, source.rsplit('/').next().unwrap_or_default());
        let expansion = this.expand(&provider.block);
        this.instances(&expansion).map(|visit| visit.block_instance(&provider.block, schema, &expansion)).collect()
    }

    /// A provider configuration with an alias is never inherited: the module has it, or its caller passes it.
    pub fn check_alias(&self, expr: &Expr) {
        let Some((name, alias)) = Reference::of(expr).and_then(|it| Some((it.name, it.attribute(0)?))) else { return };
        let (module, call) = (self.module(), self.walk.config().call_of(self.site));
        let is_present =
            module.find(&Key { space: Space::Provider, kind: name.clone(), name: alias.clone() }).is_some()
                || module.required_providers.get(name).is_some_and(|requirement| requirement.has_aliases)
                || call.is_some_and(|call| call.block.body.attribute("providers").is_some());
        // Two local names may stand for one provider.
        let is_shared = || module.providers().any(|it| it.name != *name && it.alias.as_ref() == Some(alias));
        if self.is_planning() && !is_present && !is_shared() && !module.is_damaged {
            let message = format!("there is no provider \"{name}\" with the alias \"{alias}\" in this module");
            self.fault(terraform::REFERENCE, Fault::new(expr.span, message));
        }
    }

    fn check_ignored(&self, resource: &Resource, schema: &schema::Block) {
        let Some(ExprKind::Tuple(paths)) = resource.block.lifecycle_setting("ignore_changes").map(|it| &it.kind) else {
            return;
        };
        for path in paths.iter().filter_map(Reference::of).filter(|path| schema.lacks(path.name)) {
            let message = format!("{} has no attribute \"{}\"", resource.key.kind, path.name);
            self.fault(
                terraform::SCHEMA,
                Fault::new(path.span, message)
                    .suggest_at(path.span.first_bytes(path.name.len()), respelling(path.name, schema.names())),
            );
        }
    }

    pub fn block_instance(
        &self,
        block: &Block,
        schema: Option<&schema::Block>,
        expansion: &Expansion,
    ) -> BlockInstance {
        let attributes = self.body(block, schema);
        let fits = self.walk.runtime().passes(attributes.size().check(), block.header());
        BlockInstance {
            address: self.address(),
            node: self.node(),
            module: self.instance,
            attributes: if fits { attributes } else { Value::block([]) },
            caveat: self.caveat,
            is_unexpanded: expansion.is_open() || self.module_instance().is_unexpanded,
            is_gap: self.leaves_gap(expansion),
        }
    }

    fn schema_of(&self, resource: &Resource) -> Option<&'a schema::Block> {
        let (schemas, kind) = (self.walk.schemas(), &resource.key.kind);
        let source = self.module().provider_source(&resource.provider);
        let schema = schemas.find(resource.subject, &source, kind);
        if schema.is_none() && !self.is_planning() && schemas.lacks(resource.subject, &source, kind) {
            let fault = Fault::new(
                resource.block.labels[0].span,
                format!("the provider {source} has no {} \"{kind}\"", resource.block.kind.text),
            );
            self.fault(
                terraform::SCHEMA,
                fault.suggest(self.walk.speller.respelling(kind, schemas.names(resource.subject, &source))),
            );
        }
        schema
    }

    fn as_others_see_it(&self, resource: &Resource, instance: &BlockInstance, schema: Option<&schema::Block>) -> Value {
        let setup = self.walk.setup;
        if !self.is_planning() {
            return Value::unseen(schema.map_or(Type::Dynamic, |schema| schema.ty().clone()));
        }
        if let Some(planned) = (setup.planned)(&instance.address, &instance.attributes) {
            return planned.marked(Marks::INEXACT);
        }
        // With a state behind it, an attribute whose changes are ignored may hold anything.
        let ignored = resource.block.lifecycle_setting("ignore_changes").filter(|_| !setup.first_plan);
        let is_ignored = |name: &str| ignored.is_some_and(|ignored| is_ignored(ignored, name));
        let value = read_back::resource(resource, &instance.address, &instance.attributes, is_ignored, schema);
        value.marked(if resource.subject == Subject::Ephemeral { Marks::EPHEMERAL } else { Marks::empty() })
    }

    /// Provisioners run at apply, so only what is wrong whatever the inputs can be said of them.
    fn provisioning(&self, block: &Block) {
        if matches!(block.kind.text.as_str(), "provisioner" | "connection") {
            let settings = block
                .body
                .attributes
                .iter()
                .filter(|setting| !matches!(setting.name.text.as_str(), "when" | "on_failure"));
            settings.for_each(|setting| drop(self.eval(&setting.value)));
            block.body.blocks.iter().for_each(|inner| self.provisioning(inner));
        }
    }
}

fn is_ignored(ignore_changes: &Expr, name: &str) -> bool {
    match &ignore_changes.kind {
        ExprKind::Tuple(paths) => paths.iter().any(|path| Reference::of(path).is_none_or(|path| path.name == name)),
        _ => true,
    }
}
