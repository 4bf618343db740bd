//! What each block of a plan's configuration spells out, and what the plan marks in it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{SpelledOut, Visitor, marked_inputs};
use crate::address::Address;
use crate::inventory::PlanFile;
use crate::module::config::ModuleSource;
use crate::plan;
use crate::value::{Type, Value};

/// For each resource and module call, by its address without keys, a value that is marked where the plan marks it.
#[derive(Default)]
pub(super) struct PlannedMarks(FxHashMap<Address, Value>);

impl PlannedMarks {
    pub fn of(file: &PlanFile) -> PlannedMarks {
        let mut marks = PlannedMarks::default();
        for (block, change) in most_sensitive_instances(file.plan) {
            if let Some(after) = file.or_record_error(change.after(None)) {
                marks.0.insert(block, after);
            }
        }
        for PlannedModule { address, module, .. } in all_modules(file.plan) {
            let variables = module.variables.iter().map(|(name, variable)| (name, variable.marks()));
            marks.0.insert(address, marked_inputs(variables));
        }
        marks
    }

    pub fn get(&self, block: &Address) -> Option<&Value> {
        self.0.get(block)
    }
}

/// For each block that has marks, the instance with the most. Only that one is decoded.
fn most_sensitive_instances<'p, 'a>(plan: &'p plan::Plan<'a>) -> FxHashMap<Address, &'p plan::Change<'a>> {
    let mut by_block = FxHashMap::default();
    for resource in &plan.resource_changes {
        let sensitivity = resource.change.sensitivity();
        if sensitivity == 0 {
            continue;
        }
        let most_so_far = by_block.entry(resource.address.without_keys()).or_insert(&resource.change);
        if sensitivity >= most_so_far.sensitivity() {
            *most_so_far = &resource.change;
        }
    }
    by_block
}

/// A module in a plan's configuration.
struct PlannedModule<'p, 'a> {
    address: Address,
    /// Relative to the root. `None` for someone else's code, which `init` downloaded.
    folder: Option<String>,
    module: &'p plan::Module<'a>,
}

/// The root comes first, and each module before those that it calls.
fn all_modules<'p, 'a>(plan: &'p plan::Plan<'a>) -> Vec<PlannedModule<'p, 'a>> {
    let root = &plan.configuration.root_module;
    let mut waiting = vec![PlannedModule { address: Address::default(), folder: Some(".".into()), module: root }];
    let mut modules = Vec::new();
    while let Some(caller) = waiting.pop() {
        for (name, call) in caller.module.module_calls.iter().rev() {
            let address = caller.address.join(format_args!("module.{name}"));
            let folder =
                caller.folder.as_ref().and_then(|folder| ModuleSource::parse(&call.source).local_folder(folder));
            waiting.push(PlannedModule { address, folder, module: &call.module });
        }
        modules.push(caller);
    }
    modules
}

/// It visits each of the user's own modules once, however often that is called.
pub(super) fn visit(file: &PlanFile, marks: &PlannedMarks, visitor: Visitor) {
    let mut reader = Reader { file, marks, visitor };
    let mut visited_folders = FxHashSet::default();
    for PlannedModule { address, folder, module } in all_modules(file.plan) {
        if let Some(folder) = folder
            && visited_folders.insert(folder)
        {
            reader.visit_defaults_and_outputs(&address, module);
            reader.visit_resources_and_calls(&address, module);
        }
    }
    for provider in file.plan.configuration.providers.values() {
        reader.visit_block(provider.address().into(), provider.expressions);
    }
}

struct Reader<'r, 'a> {
    file: &'r PlanFile<'a>,
    marks: &'r PlannedMarks,
    visitor: Visitor<'r>,
}

impl Reader<'_, '_> {
    fn visit_defaults_and_outputs(&mut self, address: &Address, module: &plan::Module) {
        for (name, variable) in &module.variables {
            let value = self.file.or_unknown(variable.default.decode());
            if let Some(default) = SpelledOut::of_default(address, name, value, variable.marks()) {
                (self.visitor)(default);
            }
        }
        for (name, output) in &module.outputs {
            if let Some(value) = self.file.constant(&output.expression) {
                (self.visitor)(SpelledOut::of_output(address, name, value, output.sensitive));
            }
        }
    }

    fn visit_resources_and_calls(&mut self, address: &Address, module: &plan::Module) {
        for resource in &module.resources {
            let block = address.join(&*resource.address);
            for (at, provisioner) in resource.provisioners.iter().enumerate() {
                self.visit_block(format!("{block}.provisioner[{at}]").into(), provisioner.expressions);
            }
            self.visit_block(block, resource.expressions);
        }
        for (name, call) in &module.module_calls {
            self.visit_block(address.join(format_args!("module.{name}")), call.expressions);
        }
    }

    fn visit_block(&mut self, address: Address, body: plan::Body) {
        let value = self.spelled_out_body(body);
        (self.visitor)(SpelledOut { marks_in_plan: self.marks.get(&address), ..SpelledOut::new(address, "", value) });
    }

    fn spelled_out_body(&self, body: plan::Body) -> Value {
        let mut attrs = Vec::new();
        for (name, expression) in self.file.or_record_error(body.attributes()).unwrap_or_default() {
            attrs.push((name, self.file.constant(&expression).unwrap_or_else(|| Value::unknown(Type::Dynamic))));
        }
        for (kind, bodies) in self.file.or_record_error(body.blocks()).unwrap_or_default() {
            let blocks = bodies.into_iter().map(|body| self.spelled_out_body(body));
            attrs.push((kind, Value::tuple(blocks)));
        }
        Value::block(attrs)
    }
}
