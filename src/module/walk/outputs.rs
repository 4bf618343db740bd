//! Outputs, and what a module call looks like to its caller.

use super::expansion::Form;
use super::visit::Visit;
use super::{CallInstances, ModuleInstance};
use crate::eval::Reference;
use crate::module::config::{Module, Output};
use crate::rules::terraform;
use crate::secrets::Declaration;
use crate::source::{Fault, Span};
use crate::syntax::Step;
use crate::value::{Marks, Type, Value};

impl Visit<'_> {
    pub fn output(&self, output: &Output) -> Value {
        let may_go_on = self.enforce(output.block.body.blocks_of("precondition"), &terraform::CONDITION);
        let Some(expr) = output.block.body.expr("value").filter(|_| may_go_on) else {
            return Value::excused(Type::Dynamic);
        };
        let value = self.eval(expr);
        self.check_exposure(output, &value, expr.span);
        let converted = value.convert(&output.ty).unwrap_or_else(|mismatch| {
            if !value.has_uncertain_type() {
                self.fault(
                    terraform::TYPE,
                    Fault::new(expr.span, mismatch.about("the output")).origin(mismatch.origin),
                );
            }
            Value::excused(Type::Dynamic)
        });
        if output.is_in_doubt {
            return Declaration { name: &output.name, marks: output.marks, has_fault: true }.conceal(&converted);
        }
        converted.marked(output.marks)
    }

    fn check_exposure(&self, output: &Output, value: &Value, span: Span) {
        let is_root = self.site == 0 && !self.walk.is_reusable && self.is_planning();
        let (message, help) = match output.marks.contains(Marks::EPHEMERAL) {
            true if is_root => {
                ("a root module's output cannot be ephemeral", "ephemeral outputs are for child modules")
            }
            false if value.has_certain(Marks::EPHEMERAL) => (
                "this output holds an ephemeral value",
                "pass it through ephemeralasnull(), or in a child module set ephemeral = true",
            ),
            _ if is_root && value.has_certain(Marks::SENSITIVE) && !output.marks.contains(Marks::SENSITIVE) => {
                ("this output holds a sensitive value, but is not marked", "set sensitive = true in the output")
            }
            _ if is_root && self.walk.is_first_plan() && output.deprecation.is_some() => {
                ("a root module's output cannot be deprecated", "only a module's callers can be warned")
            }
            _ => return,
        };
        self.fault(terraform::SENSITIVE, Fault::new(span, message).help(help.to_string()));
    }

    /// The value of a reference to a call, and how many of its steps that takes.
    pub fn call_value(&self, item: usize, reference: Reference) -> (Value, usize) {
        let config = self.walk.config();
        let Some(call) = self.module_instance().calls.get(&item) else { return (Value::excused(Type::Dynamic), 1) };
        let child = config.child_on_disk(self.site, item).filter(|child| !config.sites[*child].module.is_damaged);
        let Some(child) = child else {
            return (
                call.expansion.assemble(call.expansion.repetitions.iter().map(|_| Value::unseen(Type::Dynamic))),
                1,
            );
        };
        let (module, instances) = (&config.sites[child].module, &self.walk.modules[child][call.first..]);
        if !self.is_planning() {
            let outputs = module.output_types().clone();
            let ty = match config.call_of(child).map(|call| (call.argument("count"), call.argument("for_each"))) {
                Some((Some(_), _)) => Type::list(outputs),
                Some((_, Some(_))) => Type::map(outputs),
                _ => outputs,
            };
            return (Value::unseen(ty), 1);
        }

        // One output may be needed before the others are ready, and must not fix them as unknown.
        let Some(output) = config.named_output(child, reference) else {
            return (call.whole.get_or_init(|| whole(call, module, instances)).clone(), 1);
        };
        let position = match &reference.steps[1] {
            Step::Index(key) if output.has_key => call.expansion.position(&self.eval(key)),
            _ => Some(0).filter(|_| call.expansion.form == Form::Single && !call.expansion.repetitions.is_empty()),
        };
        match position {
            Some(position) => {
                (output_value(&instances[position], output.node.item), if output.has_key { 3 } else { 2 })
            }
            None => (whole(call, module, instances), 1),
        }
    }
}

fn output_value(instance: &ModuleInstance, item: usize) -> Value {
    instance.values[item].clone().unwrap_or_else(|| Value::excused(Type::Dynamic))
}

fn whole(call: &CallInstances, module: &Module, instances: &[ModuleInstance]) -> Value {
    let outputs = |instance| {
        Value::object(module.outputs().map(|(item, output)| (output.name.clone(), output_value(instance, item))))
    };
    let all = call.expansion.assemble(instances[..call.expansion.repetitions.len()].iter().map(outputs));
    // Instances whose outputs all have a type make a list or a map.
    let ty = match (call.expansion.form, module.output_types().clone()) {
        (Form::Counted, ty) if !ty.has_dynamic() => Type::list(ty),
        (Form::Keyed, ty) if !ty.has_dynamic() => Type::map(ty),
        _ => return all,
    };
    all.convert(&ty).unwrap_or(all)
}
