//! Evaluating managed resources, data sources and ephemeral resources.

use super::BlockInstance;
use super::read_back::{self, IgnoredChanges, Knowledge};
use super::visit::Visit;
use crate::eval::Reference;
use crate::module::config::{AttributePath, PathFault, Resource};
use crate::release::feature;
use crate::rules::terraform;
use crate::schema::{self, Subject};
use crate::source::Fault;
use crate::syntax::{Attribute, Block, Body, ExprKind, Name};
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
        let provider = self.module().provider_source(&resource.provider);
        let doubts =
            self.evaluation.schemas().doubts_about(resource.subject, &provider, &resource.key.kind, &block.body);
        let mut block_visit = Visit { doubts, ..self.clone() }.with_caveat(caveat);
        let schema = block_visit.schema_of(resource, &provider);
        // Only the legacy SDK adds an optional `id` for which it then refuses any value.
        block_visit.uses_legacy_sdk = schema.and_then(|it| it.attributes.get("id")).is_some_and(|id| id.refuses_value);
        let expansion = block_visit.expand(block);
        self.check_provider_of(resource);
        if let Some(schema) = schema
            && !self.is_planning()
        {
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
            visit.note_action_triggers(block);
            let passes = Visit { itself: Some(value.clone()), ..visit }.check_blocks_that_see_self(block);
            values.push(if passes { value } else { Value::excused(Type::Dynamic) });
        }
        let mut value = expansion.assemble(values.into_iter());
        // Until Terraform has made the instances, the whole of an ephemeral resource is one ephemeral value.
        if resource.subject == Subject::Ephemeral && (!self.is_planning() || expansion.is_unknown()) {
            value = value.marked(Marks::EPHEMERAL);
        }
        EvaluatedResource { value, instances }
    }

    /// It reports a type that the provider is known not to have.
    pub fn schema_of(&self, resource: &Resource, provider: &str) -> Option<&'a schema::Block> {
        let schemas = self.evaluation.schemas();
        let resource_type = &resource.key.kind;
        let schema = schemas.find(resource.subject, provider, resource_type);
        if schema.is_none() && !self.is_planning() && schemas.lacks(resource.subject, provider, resource_type) {
            let message = format!("the provider {provider} has no {} \"{resource_type}\"", resource.block.kind.text);
            let meant = self.evaluation.speller.respelling(resource_type, schemas.names(resource.subject, provider));
            let label = resource.block.labels[0].span;
            self.report_unknown_name(Fault::new(label, message), label, meant);
        }
        schema
    }

    fn check_ignore_changes(&self, resource: &Resource, schema: &schema::Block) {
        let Some(ignore_changes) = resource.block.lifecycle_setting("ignore_changes") else { return };
        let ExprKind::Tuple(paths) = &ignore_changes.kind else { return };
        for Reference { name, steps, span } in paths.iter().filter_map(Reference::of) {
            let first = &Name { text: name.clone(), span: span.first_bytes(name.len()) };
            let (doubt, speller) = (self.doubts.of_schema, &self.evaluation.speller);
            let path = AttributePath { resource_type: &resource.key.kind, first, steps, span, doubt, speller };
            if let Err(PathFault::Refused(fault)) = path.check(schema) {
                self.report_schema_fault(fault);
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
        let schema = schema.filter(|_| self.may_assume_schema());
        let ty = schema.map_or(Type::Dynamic, |schema| self.instance_type(schema));
        if !self.is_planning() {
            return Value::unseen(if self.runtime().has(feature::EARLY_RESOURCE_TYPES) { ty } else { Type::Dynamic });
        }
        if let Some(planned) = (self.evaluation.setup.planned)(&instance.address, &instance.attributes) {
            return planned.marked(Marks::INEXACT);
        }
        // In a first plan there is no state that could hold another value.
        let ignored = if self.evaluation.is_first_plan() { IgnoredChanges::NONE } else { IgnoredChanges::of(resource) };
        let is_unknown_until_apply = |schema: &schema::Block, name: &str| {
            resource.subject == Subject::Resource && self.is_unknown_until_apply(schema, name)
        };
        let is_given = !self.doubts.is_only_learnt;
        let knowledge =
            schema.map(|schema| Knowledge { schema, ty, is_given, is_unknown_until_apply: &is_unknown_until_apply });
        let value = read_back::resource(resource, instance, ignored, knowledge);
        if resource.subject == Subject::Ephemeral { value.marked(Marks::EPHEMERAL) } else { value }
    }

    fn instance_type(&self, schema: &schema::Block) -> Type {
        let is_open = self.doubts.of_schema.is_some_and(|doubt| doubt.may_have_other_names);
        let mut types = self.evaluation.instance_types.borrow_mut();
        types.entry(schema).or_insert_with(|| read_back::instance_type(schema.ty(), is_open)).clone()
    }

    /// For an attribute of a managed resource that only the provider can set.
    fn is_unknown_until_apply(&self, schema: &schema::Block, name: &str) -> bool {
        const MAY_BE_KNOWN: &str = "some providers know such an attribute already when they plan";
        let attribute = &schema.attributes[name];
        if matches!(name, "id" | "arn") || attribute.sensitive {
            return true;
        }
        // Otherwise the state has it.
        if !self.evaluation.is_first_plan() || attribute.default.is_some() {
            return false;
        }
        !read_back::may_use_legacy_sdk(schema) || self.evaluation.assumptions.allow(MAY_BE_KNOWN)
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
