//! Evaluating managed resources, data sources and ephemeral resources.

use super::BlockInstance;
use super::read_back::{self, IgnoredChanges};
use super::visit::Visit;
use crate::eval::Reference;
use crate::module::config::Resource;
use crate::rules::terraform;
use crate::schema::{self, Subject};
use crate::source::Fault;
use crate::suggest::respelling;
use crate::syntax::{Attribute, Block, Body, ExprKind};
use crate::value::{Marks, Type, Value};

pub struct EvaluatedResource {
    /// What a reference to the whole block gives.
    pub value: Value,
    /// An instance whose precondition fails is left out.
    pub instances: Vec<BlockInstance>,
}

impl<'a> Visit<'a> {
    pub fn evaluate_resource(&self, resource: &Resource) -> EvaluatedResource {
        let block = &resource.block;
        let caveat = if resource.is_in_check { Some("a data source in a check block only warns") } else { None };
        let block_visit = self.clone().with_caveat(caveat);
        let schema = block_visit.schema_of(resource);
        let expansion = block_visit.expand(block);
        if let Some(provider) = block.body.expr("provider") {
            block_visit.check_provider_alias(provider);
        }
        if let Some(schema) = schema {
            block_visit.check_ignore_changes(resource, schema);
        }
        let mut instances = Vec::new();
        let mut values = Vec::new();
        for visit in block_visit.instances(&expansion) {
            if !visit.enforce(block.lifecycle_blocks("precondition"), &terraform::CONDITION) {
                values.push(Value::excused(Type::Dynamic));
                continue;
            }
            let instance = visit.block_instance(block, schema, &expansion);
            let value = visit.value_for_references(resource, &instance, schema);
            instances.push(instance);
            let passes = Visit { itself: Some(value.clone()), ..visit }.check_blocks_that_see_self(block);
            values.push(if passes { value } else { Value::excused(Type::Dynamic) });
        }
        EvaluatedResource { value: expansion.assemble(values.into_iter()), instances }
    }

    /// It reports a type that the provider is known not to have.
    fn schema_of(&self, resource: &Resource) -> Option<&'a schema::Block> {
        let schemas = self.evaluation.schemas();
        let resource_type = &resource.key.kind;
        let provider = self.module().provider_source(&resource.provider);
        let schema = schemas.find(resource.subject, &provider, resource_type);
        if schema.is_none() && !self.is_planning() && schemas.lacks(resource.subject, &provider, resource_type) {
            let message = format!("the provider {provider} has no {} \"{resource_type}\"", resource.block.kind.text);
            let meant = self.evaluation.speller.respelling(resource_type, schemas.names(resource.subject, &provider));
            self.report_fault(terraform::SCHEMA, Fault::new(resource.block.labels[0].span, message).suggest(meant));
        }
        schema
    }

    fn check_ignore_changes(&self, resource: &Resource, schema: &schema::Block) {
        let Some(ignore_changes) = resource.block.lifecycle_setting("ignore_changes") else { return };
        let ExprKind::Tuple(paths) = &ignore_changes.kind else { return };
        for path in paths.iter().filter_map(Reference::of) {
            if schema.lacks(path.name) {
                let fault = Fault::new(path.span, format!("{} has no attribute \"{}\"", resource.key.kind, path.name));
                let name_span = path.span.first_bytes(path.name.len());
                self.report_fault(
                    terraform::SCHEMA,
                    fault.suggest_at(name_span, respelling(path.name, schema.names())),
                );
            }
        }
    }

    /// The value that other expressions get when they refer to this instance.
    fn value_for_references(
        &self,
        resource: &Resource,
        instance: &BlockInstance,
        schema: Option<&schema::Block>,
    ) -> Value {
        if !self.is_planning() {
            return Value::unseen(schema.map_or(Type::Dynamic, |schema| schema.ty().clone()));
        }
        if let Some(planned) = (self.evaluation.setup.planned)(&instance.address, &instance.attributes) {
            return planned.marked(Marks::INEXACT);
        }
        // In a first plan there is no state that could hold another value.
        let ignored = if self.evaluation.is_first_plan() { IgnoredChanges::NONE } else { IgnoredChanges::of(resource) };
        let value = read_back::resource(resource, instance, ignored, schema);
        if resource.subject == Subject::Ephemeral { value.marked(Marks::EPHEMERAL) } else { value }
    }

    /// Evaluates the provisioners and the postconditions. True unless a postcondition fails or is faulty.
    fn check_blocks_that_see_self(&self, resource: &Block) -> bool {
        // Provisioners run at apply, so only what is wrong whatever the inputs can be said of them.
        if !self.is_planning() && resource.body.blocks_of("provisioner").next().is_some() {
            self.find_faults_in_provisioners(&resource.body);
        }
        self.enforce(resource.lifecycle_blocks("postcondition"), &terraform::CONDITION)
    }

    fn find_faults_in_provisioners(&self, body: &Body) {
        for block in &body.blocks {
            if !matches!(block.kind.text.as_str(), "provisioner" | "connection") {
                continue;
            }
            for Attribute { name, value } in &block.body.attributes {
                if !matches!(name.text.as_str(), "when" | "on_failure") {
                    self.eval(value);
                }
            }
            self.find_faults_in_provisioners(&block.body);
        }
    }
}
