//! Using a built-in interface where a module is not on disk: for a bare variables file, and for a plan.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Environment, Workspace};
use crate::address::Address;
use crate::eval::Runtime;
use crate::files::Unread;
use crate::finding::{Finding, Outcome};
use crate::inventory::{Conformed, PlanFile};
use crate::meter::Budget;
use crate::module::config::{Config, Graph, Interface, Module, ModuleSigns, ModuleSource};
use crate::module::inputs::Inputs;
use crate::module::walk::{Evaluation, Setup};
use crate::plan;
use crate::rules::terraform;
use crate::schema::Schemas;
use crate::source::{Span, Str};
use crate::value::{Type, Value};

impl Workspace<'_> {
    /// The interface that `--module` names, unless a folder has that name.
    pub(super) async fn named_interface(&self) -> Option<&Interface> {
        let interface = self.library.interface(self.options.module.as_ref()?)?;
        self.host.list_dir(&self.locate(&interface.name)).await.is_err().then_some(interface)
    }

    /// The interface whose signs fit, unless those of several do.
    fn recognised(&self, fit: impl Fn(&ModuleSigns) -> bool) -> Option<&Interface> {
        let mut candidates = self.library.interfaces.iter().filter(|interface| fit(interface.signs));
        candidates.next().filter(|_| candidates.next().is_none())
    }

    fn declaring<T>(&self, variables: &BTreeMap<Str, T>) -> Option<&Interface> {
        self.recognised(|signs| signs.has_variables(|name| variables.contains_key(name)))
    }

    /// The module in an environment's folder, or the interface that stands in for it.
    pub(super) fn root_module(
        &self,
        environment: &Environment,
        inputs: &Inputs,
        plan: Option<&PlanFile>,
        runtime: &Runtime,
    ) -> Result<Rc<Module>, Unread> {
        let whole = |interface: &Interface| Rc::new(interface.module(interface.all_releases(), runtime));
        if let Some(interface) = environment.interface.as_ref().and_then(|name| self.library.interface(name)) {
            return Ok(whole(interface));
        }
        let module = self.library.module(runtime, &environment.folder)?;
        Ok(match plan {
            None if !module.has_files && self.options.module.is_none() => {
                let is_set = |name: &Str| inputs.names_in_files().any(|given| given.text == *name);
                self.recognised(|signs| signs.has_most_variables(is_set)).map_or(module, whole)
            }
            // The plan proves that the variables were declared, though their file is not here.
            Some(PlanFile { variables, .. })
                if module.has_files
                    && module.variables().next().is_none()
                    && let Some(interface) = self.declaring(variables)
                    && let Some(releases) = interface.declaring_exactly(variables, runtime) =>
            {
                Rc::new(interface.added_to(self.library.read(runtime, &environment.folder)?, releases, runtime))
            }
            _ => module,
        })
    }

    /// The inputs of each well-known module in a plan, by its address.
    pub(super) async fn conform(&self, file: &PlanFile<'_>) -> BTreeMap<String, Conformed> {
        let _budget = Budget::open();
        let runtime = &self.runtime(&self.files.cwd);
        let is_named = self.named_interface().await.is_some();
        let root = self.declaring(&file.variables).map(|interface| {
            // A plan that has lost its declarations gives no sign of a fork.
            match is_named || file.plan.configuration.root_module.variables.is_empty() {
                true => {
                    Conformed::new(interface.module(interface.all_releases(), runtime), file.variables.clone(), runtime)
                }
                false => Conformed::of_copy(interface, file.variables.clone(), runtime),
            }
        });
        let mut all = root.into_iter().map(|root| (String::new(), root)).collect::<BTreeMap<_, _>>();
        self.conform_calls(file, &file.plan.configuration.root_module, "", runtime, &mut all);
        all
    }

    fn conform_calls(
        &self,
        file: &PlanFile,
        module: &plan::Module,
        prefix: &str,
        runtime: &Runtime,
        all: &mut BTreeMap<String, Conformed>,
    ) {
        for (name, call) in &module.module_calls {
            let address = format!("{prefix}module.{name}");
            let conformed =
                match self.library.interface_at(&ModuleSource::parse(&call.source), call.version_constraint.as_deref())
                {
                    Some((interface, admitted)) => {
                        let releases = interface.declaring_exactly(&call.module.variables, runtime).unwrap_or(admitted);
                        Some(Conformed::new(interface.module(releases, runtime), file.call_inputs(call), runtime))
                    }
                    None => self
                        .declaring(&call.module.variables)
                        .map(|interface| Conformed::of_copy(interface, file.call_inputs(call), runtime)),
                };
            self.conform_calls(file, &call.module, &format!("{address}."), runtime, all);
            all.extend(conformed.map(|conformed| (address, conformed)));
        }
    }
}

impl Conformed {
    /// Converts and validates a plan's raw values, as the module did when it was planned.
    fn new(interface: Module, mut inputs: BTreeMap<Str, Value>, runtime: &Runtime) -> Conformed {
        let (config, given) = (Config::of(Rc::new(interface)), Inputs::planned(&inputs));
        let (schemas, workspace) = (&Schemas::default(), &Value::unseen(Type::String));
        let graph = &Graph::new(&config, schemas);
        let evaluation = Evaluation::run(Setup {
            config: &config,
            graph,
            inputs: &given,
            terraform_version: None,
            schemas,
            runtime,
            workspace,
            first_plan: false,
            planned: &|_, _| None,
        });
        let typed = config.root().variables().zip(evaluation.root_instance().values.iter().flatten());
        inputs.extend(typed.map(|(variable, value)| (variable.name.clone(), value.clone())));
        let is_about_a_value =
            |finding: &Finding| finding.outcome() == Outcome::Fail && finding.rule != terraform::REQUIRED_VARIABLE;
        let findings = evaluation.findings().into_iter().filter(is_about_a_value);
        let findings = findings.map(|finding| Finding { span: Span::NONE, related: Vec::new(), ..finding });
        Conformed { inputs, findings: Some(findings.collect()) }
    }

    /// For a module that is known only by its variables. A fork has its own types and validations, which we cannot
    /// see, so its values are converted where ours fit them and are otherwise left alone.
    fn of_copy(interface: &Interface, mut inputs: BTreeMap<Str, Value>, runtime: &Runtime) -> Conformed {
        if let Some(releases) = interface.declaring_exactly(&inputs, runtime) {
            return Conformed::new(interface.module(releases, runtime), inputs, runtime);
        }
        let module = interface.module(interface.all_releases(), runtime);
        for (name, value) in &mut inputs {
            let mut forms = module.variable(name).into_iter().flat_map(|variable| variable.forms());
            *value = forms.find_map(|form| value.convert(&form.ty).ok()).unwrap_or_else(|| value.clone());
        }
        Conformed { inputs, findings: None }
    }
}

/// What a plan alone says, and what the interfaces add to that. Of two accounts of one variable, the fuller is kept.
pub fn plan_findings(file: &PlanFile) -> Vec<Finding> {
    let mut findings = file.plan.findings(&file.name);
    for (module, conformed) in &file.conformed {
        let dot = if module.is_empty() { "" } else { "." };
        let placed = |finding: &Finding| Finding {
            address: finding.address.as_ref().map(|address| format!("{module}{dot}{address}").into()),
            file: Some(file.name.clone()),
            ..finding.clone()
        };
        let mut ours: Vec<Finding> = conformed.findings.iter().flatten().map(placed).collect();
        for name in conformed.inputs.keys() {
            let variable = bare(&format!("{module}{dot}var.{name}"));
            let is_about = |finding: &Finding| {
                finding.rule == terraform::VALIDATION
                    && finding.address.as_ref().is_some_and(|a| bare(a).starts_with(&variable))
            };
            let count = |all: &[Finding]| all.iter().filter(|finding| is_about(finding)).count();
            let lesser = if count(&ours) > count(&findings) { &mut findings } else { &mut ours };
            lesser.retain(|finding| !is_about(finding));
        }
        findings.append(&mut ours);
    }
    findings
}

/// The names in an address, without its keys.
fn bare(address: &str) -> Vec<Str> {
    let address = Address::from(address);
    address.calls().into_iter().chain(address.names()).map(Str::from).collect()
}
