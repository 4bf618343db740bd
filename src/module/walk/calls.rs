//! Module calls: the instances that one makes, and what it looks like to its caller.

use super::expansion::{Expansion, Form};
use super::instances::CallInstances;
use super::visit::Visit;
use super::{BlockInstance, Evaluation, ModuleInstance};
use crate::eval::{Reference, Runtime};
use crate::module::config::{Call, Item, Module, Node};
use crate::release::feature;
use crate::syntax::Step;
use crate::value::{Type, Value};

pub struct ExpandedCall {
    pub expansion: Expansion,
    /// There are none if the call leads to no module.
    pub children: Vec<ModuleInstance>,
}

impl Visit<'_> {
    /// Makes the instances of the called module. Its variables evaluate the call's arguments when they are visited.
    pub fn expand_call(&self, call: &Call) -> ExpandedCall {
        let expansion = self.expand(&call.block);
        self.check_passed_providers(call);
        let mut children = Vec::new();
        if let Some(child_site) = self.config().child_site(self.site, self.node().item) {
            for visit in self.instances(&expansion) {
                let child = ModuleInstance::new(self.config(), child_site, visit.address(), visit.caveat);
                children.push(ModuleInstance {
                    caller: self.instance,
                    repetition: visit.repetition,
                    is_unexpanded: self.is_unexpanded(&expansion),
                    is_gap: self.leaves_gap(&expansion),
                    ..child
                });
            }
        }
        ExpandedCall { expansion, children }
    }

    /// The value of a reference to a call, and how many of the reference's steps that takes.
    pub fn call_value(&self, item: usize, reference: Reference) -> (Value, usize) {
        let config = self.config();
        let Some(call) = self.module_instance().calls.get(&item) else { return (Value::excused(Type::Dynamic), 1) };
        let child_site = match config.child_on_disk(self.site, item) {
            Some(child_site) if !config.sites[child_site].module.is_damaged => child_site,
            _ => return (unseen_instances(&call.expansion), 1),
        };
        let module = &config.sites[child_site].module;
        if !self.is_planning() {
            return (Value::unseen(type_of_call(config.call_of(child_site), module)), 1);
        }
        let instances = &self.evaluation.instances_at(child_site)[call.first..];
        let Some(output) = config.named_output(child_site, reference) else {
            return (call.whole_value.get_or_init(|| whole_value(call, module, instances, self.runtime())).clone(), 1);
        };
        let position = match &reference.steps[1] {
            Step::Index(key) if output.has_key => call.expansion.position(&self.eval(key)),
            _ if call.expansion.form == Form::Single && !call.expansion.repetitions.is_empty() => Some(0),
            _ => None,
        };
        match position {
            Some(position) => {
                let steps_used = if output.has_key { 3 } else { 2 };
                (output_value(&instances[position], output.node.item), steps_used)
            }
            // The other outputs may not have been evaluated yet, so this value must not be kept.
            None => (whole_value(call, module, instances, self.runtime()), 1),
        }
    }
}

impl Evaluation<'_> {
    /// If this node is a call that leads to no module, evaluates its arguments, since no variable will.
    pub(super) fn missing_call_instances(&self, node: Node) -> Vec<BlockInstance> {
        let mut instances = Vec::new();
        let Item::Call(call) = self.config().item(node) else { return instances };
        if self.config().child_site(node.site, node.item).is_some() {
            return instances;
        }
        for (position, module) in self.instances_at(node.site).iter().enumerate() {
            let Some(CallInstances { expansion, .. }) = module.calls.get(&node.item) else { continue };
            for visit in Visit::of_item(self, node, position).instances(expansion) {
                instances.push(visit.block_instance(&call.block, None, expansion));
            }
        }
        instances
    }
}

/// The value of a call whose module we cannot read: nothing is known but its instances' keys.
fn unseen_instances(expansion: &Expansion) -> Value {
    expansion.assemble(expansion.repetitions.iter().map(|_| Value::unseen(Type::Dynamic)))
}

fn type_of_call(call: Option<&Call>, module: &Module) -> Type {
    let instance_type = module.output_types().clone();
    match call {
        Some(call) if call.argument("count").is_some() => Type::list(instance_type),
        Some(call) if call.argument("for_each").is_some() => Type::map(instance_type),
        _ => instance_type,
    }
}

fn output_value(instance: &ModuleInstance, item: usize) -> Value {
    instance.value(item).cloned().unwrap_or_else(|| Value::excused(Type::Dynamic))
}

fn all_outputs(instance: &ModuleInstance, module: &Module) -> Value {
    Value::object(module.outputs().map(|(item, output)| (output.name.clone(), output_value(instance, item))))
}

/// All the outputs of all of a call's instances, which are the first of these.
fn whole_value(call: &CallInstances, module: &Module, instances: &[ModuleInstance], runtime: &Runtime) -> Value {
    let own_instances = &instances[..call.expansion.repetitions.len()];
    let value = call.expansion.assemble(own_instances.iter().map(|instance| all_outputs(instance, module)));
    if module.outputs().next().is_none() && value.is_known() && !runtime.has(feature::INSTANCES_WITHOUT_OUTPUTS) {
        match call.expansion.form {
            Form::Counted => return Value::tuple([]),
            Form::Keyed => return Value::object([]),
            _ => {}
        }
    }
    if !runtime.has(feature::TYPED_OUTPUTS) {
        return value;
    }
    // If every output declares its type, the instances make a list or a map, and not a tuple or an object.
    let instance_type = module.output_types();
    let ty = match call.expansion.form {
        Form::Counted if !instance_type.has_dynamic() => Type::list(instance_type.clone()),
        Form::Keyed if !instance_type.has_dynamic() => Type::map(instance_type.clone()),
        _ => return value,
    };
    value.convert(&ty).unwrap_or(value)
}
