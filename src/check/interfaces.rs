//! Using a built-in interface where a module is not on disk: for a bare variables file, and for a plan.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::address::Address;
use crate::eval::Runtime;
use crate::files::Unread;
use crate::finding::{Finding, Outcome};
use crate::inventory::{PlanFile, TypedInputs};
use crate::module::config::{Config, Graph, Interface, Library, Module, ModuleSigns, ModuleSource};
use crate::module::inputs::Inputs;
use crate::module::walk::{Evaluation, ItemValue, Setup};
use crate::plan;
use crate::rules::terraform;
use crate::schema::Schemas;
use crate::source::{Span, Str};
use crate::value::{Type, Value};

/// The interface as a module that stands for every release that it describes.
pub fn for_any_release(interface: &Interface, runtime: &Runtime) -> Module {
    interface.module(interface.all_releases(), runtime)
}

/// The interface that a variables file with no module is for, going by the names that it sets.
pub fn recognise_by_inputs<'a>(library: &'a Library, inputs: &Inputs) -> Option<&'a Interface> {
    let is_set = |name: &Str| inputs.names_in_files().any(|given| given.text == *name);
    only_match(library, |signs| signs.has_most_variables(is_set))
}

/// If the module declares no variables, this adds those of the built-in interface that matches its plan.
pub fn with_planned_variables(
    module: Rc<Module>,
    plan: &PlanFile,
    library: &Library,
    runtime: &Runtime,
) -> Result<Rc<Module>, Unread> {
    if module.has_files
        && module.variables().next().is_none()
        && let Some(interface) = recognise_by_variables(library, &plan.variables)
        && let Some(releases) = interface.declaring_exactly(&plan.variables, runtime)
    {
        return Ok(Rc::new(interface.added_to(library.read(runtime, &module.folder)?, releases, runtime)));
    }
    Ok(module)
}

fn recognise_by_variables<'a, T>(library: &'a Library, variables: &BTreeMap<Str, T>) -> Option<&'a Interface> {
    only_match(library, |signs| signs.has_variables(|name| variables.contains_key(name)))
}

/// The interface whose signs match, unless those of several do.
fn only_match(library: &Library, matches: impl Fn(&ModuleSigns) -> bool) -> Option<&Interface> {
    let matching: Vec<&Interface> = library.interfaces.iter().filter(|interface| matches(interface.signs)).collect();
    match matching[..] {
        [only] => Some(only),
        _ => None,
    }
}

/// Gives the well-known modules in a plan the types and defaults that the plan leaves out.
pub struct PlanTyping<'a> {
    pub plan: &'a PlanFile<'a>,
    pub library: &'a Library,
    pub runtime: &'a Runtime<'a>,
    /// `--module` names an interface, so its validations apply to the root module.
    pub root_is_named: bool,
}

impl PlanTyping<'_> {
    /// The inputs of each such module, by its address.
    pub fn typed_inputs(&self) -> BTreeMap<String, TypedInputs> {
        let mut by_address = BTreeMap::new();
        let root = &self.plan.plan.configuration.root_module;
        if let Some(interface) = recognise_by_variables(self.library, &self.plan.variables) {
            let inputs = self.plan.variables.clone();
            // A plan that has lost its declarations gives no sign of a fork.
            let typed = if self.root_is_named || root.variables.is_empty() {
                self.convert_and_validate(for_any_release(interface, self.runtime), inputs)
            } else {
                self.for_possible_fork(interface, inputs)
            };
            by_address.insert(String::new(), typed);
        }
        self.add_calls(root, &Address::default(), &mut by_address);
        by_address
    }

    fn add_calls(&self, module: &plan::Module, caller: &Address, by_address: &mut BTreeMap<String, TypedInputs>) {
        for (name, call) in &module.module_calls {
            let address = caller.join(format_args!("module.{name}"));
            if let Some(typed) = self.for_call(call) {
                by_address.insert(address.to_string(), typed);
            }
            self.add_calls(&call.module, &address, by_address);
        }
    }

    fn for_call(&self, call: &plan::ModuleCall) -> Option<TypedInputs> {
        let declared = &call.module.variables;
        let source = ModuleSource::parse(&call.source);
        if let Some((interface, admitted)) = self.library.interface_at(&source, call.version_constraint.as_deref()) {
            let releases = interface.declaring_exactly(declared, self.runtime).unwrap_or(admitted);
            return Some(
                self.convert_and_validate(interface.module(releases, self.runtime), self.plan.call_inputs(call)),
            );
        }
        let interface = recognise_by_variables(self.library, declared)?;
        Some(self.for_possible_fork(interface, self.plan.call_inputs(call)))
    }

    /// Does to a plan's raw values what the module did when it was planned.
    fn convert_and_validate(&self, interface: Module, mut inputs: BTreeMap<Str, Value>) -> TypedInputs {
        let config = Config::of(Rc::new(interface));
        let schemas = Schemas::default();
        let given = Inputs::planned(&inputs);
        let graph = Graph::new(&config, &schemas);
        let workspace = Value::unseen(Type::String);
        let evaluation = Evaluation::run(Setup {
            config: &config,
            graph: &graph,
            inputs: &given,
            schemas: &schemas,
            runtime: self.runtime,
            workspace: &workspace,
            first_plan: false,
            planned: &|_, _| None,
        });
        for ItemValue { item, value, .. } in evaluation.root_values() {
            inputs.insert(item.key().name, value.clone());
        }
        let mut findings = Vec::new();
        for finding in evaluation.findings() {
            let is_about_a_value = finding.outcome() == Outcome::Fail && finding.rule != terraform::REQUIRED_VARIABLE;
            if is_about_a_value {
                findings.push(Finding { span: Span::NONE, related: Vec::new(), ..finding });
            }
        }
        TypedInputs { inputs, findings: Some(findings) }
    }

    /// For a module that is known only by its variables. A fork has its own types and validations, which we cannot
    /// see, so its values are converted where our types fit them, and are not validated.
    fn for_possible_fork(&self, interface: &Interface, mut inputs: BTreeMap<Str, Value>) -> TypedInputs {
        if let Some(releases) = interface.declaring_exactly(&inputs, self.runtime) {
            return self.convert_and_validate(interface.module(releases, self.runtime), inputs);
        }
        let module = for_any_release(interface, self.runtime);
        for (name, value) in &mut inputs {
            let Some(variable) = module.variable(name) else { continue };
            if let Some(converted) = variable.forms().find_map(|form| value.convert(&form.ty).ok()) {
                *value = converted;
            }
        }
        TypedInputs { inputs, findings: None }
    }
}

/// What a plan alone says, and what the interfaces add to that.
pub(super) fn findings_without_source(file: &PlanFile) -> Vec<Finding> {
    let mut findings = file.plan.findings(&file.name);
    for (module, typed) in &file.typed_inputs {
        let module = Address::from(module.as_str());
        let mut from_interface = typed.findings.clone().unwrap_or_default();
        for finding in &mut from_interface {
            finding.address = finding.address.as_ref().map(|address| module.join(address));
        }
        // The plan and the interface may both know that a variable is invalid. The one that has more to say is kept.
        for name in typed.inputs.keys() {
            let variable = module.join(format_args!("var.{name}"));
            let refuses_it = |finding: &Finding| is_failed_validation_of(finding, &variable);
            let count = |findings: &[Finding]| findings.iter().filter(|finding| refuses_it(finding)).count();
            if count(&from_interface) > count(&findings) {
                findings.retain(|finding| !refuses_it(finding));
            } else {
                from_interface.retain(|finding| !refuses_it(finding));
            }
        }
        findings.append(&mut from_interface);
    }
    findings
}

fn is_failed_validation_of(finding: &Finding, variable: &Address) -> bool {
    finding.rule == terraform::VALIDATION
        && finding.address.as_ref().is_some_and(|address| address.without_keys().is_within(variable))
}
