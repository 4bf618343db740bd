//! Loading an environment's module and inputs, and evaluating them.

use std::rc::Rc;

use super::inherited_values::{self, InheritedValues};
use super::{Workspace, release, schemas};
use crate::address::Address;
use crate::check::interfaces;
use crate::eval::Runtime;
use crate::failure::Failure;
use crate::files::{LoadError, Unread, path};
use crate::inventory::{PlanFile, Providers, used_types};
use crate::meter::Budget;
use crate::module::config::{Config, Module, parse_lock_file};
use crate::module::inputs::{Inputs, Purpose};
use crate::module::walk::{Evaluation, Setup};
use crate::project::Environment;
use crate::project::discovery::{is_reusable, is_scaffold};
use crate::release::Release;
use crate::schema::UsedType;
use crate::source::{Span, Str, decode};
use crate::value::{Type, Value};

/// How an attempt to evaluate ends, once no file of the project is missing from it.
enum Attempt<T> {
    Finished(T),
    /// What is known of these types must be loaded first.
    NeedsSchemas(Vec<UsedType>),
}

/// Evaluates an environment, and hands the result to `finish` once no file is missing from it.
/// With a plan, the variables and the resources have the plan's values.
pub async fn evaluate<T>(
    workspace: &Workspace<'_>,
    environment: &Environment,
    plan: Option<&PlanFile<'_>>,
    mut finish: impl FnMut(&Evaluation) -> Result<T, Failure>,
) -> Result<T, Failure> {
    let Workspace { files, options, .. } = workspace;
    let data_folder = data_folder(workspace, environment).await;
    // These are loaded first, so that a large variables file is not parsed again for each level of modules.
    let Start { root, inputs, release } = load_start(workspace, environment, plan).await?;
    if !root.has_files {
        let failure = Failure::new(format!("there are no Terraform files in {}", files.display(&environment.folder)));
        return Err(failure.help("name a module's folder; for a variables file, name its module with --module"));
    }
    let store = if environment.ignores_hints { &workspace.store_without_hints } else { &workspace.store };
    let planned_value = |address: &Address, written: &Value| plan?.value(address, written);

    let mut attempt = |runtime: &Runtime| {
        runtime.set_release(release.clone());
        runtime.expects_pipeline.set(!options.first_plan);
        runtime.has_unknown_caller.set(inputs.purpose == Purpose::Reusable);
        let config =
            Config::load(root.clone(), runtime, &workspace.library, &inputs, workspace.lookup(&data_folder, plan));
        let terraform_workspace = terraform_workspace(workspace, environment, &root, &data_folder);
        if files.is_waiting() || !runtime.affords(0, Span::NONE) {
            return Ok(None);
        }
        let used_types = used_types(Some(&config), plan);
        if !schemas::is_loaded(store, &used_types) {
            return Ok(Some(Attempt::NeedsSchemas(used_types)));
        }
        let schemas =
            schemas::of_types(store, &used_types, || Providers::with_source(&config, runtime, plan), runtime)?;
        let graph = workspace.graphs.of(&config, &schemas);
        let evaluation = Evaluation::run(Setup {
            config: &config,
            graph: &graph,
            inputs: &inputs,
            schemas: &schemas,
            runtime,
            workspace: &terraform_workspace,
            first_plan: options.first_plan,
            planned: &planned_value,
        });
        if files.is_waiting() || runtime.limit_reached().is_some() {
            return Ok(None);
        }
        let _budget_to_finish = Budget::open();
        Ok(Some(Attempt::Finished(finish(&evaluation)?)))
    };
    loop {
        match workspace.run_until_loaded(&environment.folder, &mut attempt).await? {
            Attempt::Finished(result) => return Ok(result),
            Attempt::NeedsSchemas(used_types) => schemas::load(workspace, store, &used_types).await?,
        }
    }
}

/// Where `terraform init` keeps its modules and the chosen workspace.
async fn data_folder(workspace: &Workspace<'_>, environment: &Environment) -> String {
    let Some(named) = workspace.environment_variable("TF_DATA_DIR") else {
        return path::join(&environment.folder, ".terraform");
    };
    let folder = path::join(&environment.folder, named);
    workspace.files.boundary.allow(workspace.host, &folder).await;
    folder
}

/// What is read before the modules that the root calls.
pub(super) struct Start {
    pub root: Rc<Module>,
    pub inputs: Inputs,
    /// As far as something names it.
    pub release: Rc<Release>,
}

pub(super) async fn load_start(
    workspace: &Workspace<'_>,
    environment: &Environment,
    plan: Option<&PlanFile<'_>>,
) -> Result<Start, Failure> {
    let inherited = match plan {
        Some(_) => InheritedValues::default(),
        None => inherited_values::read(workspace, environment).await?,
    };
    let attempt = |runtime: &Runtime| {
        let unread = |why| LoadError::Unread(environment.folder.clone(), why);
        let release_warning = release::choose(workspace, environment, plan, runtime).map_err(unread)?;
        runtime.expects_pipeline.set(!workspace.options.first_plan);
        let mut inputs = read_inputs(workspace, environment, &inherited, runtime)?;
        inputs.findings.extend(release_warning);
        let root = root_module(workspace, environment, &inputs, plan, runtime).map_err(unread)?;
        if let Some(plan) = plan {
            inputs.take_from_plan(&root, &plan.variables, runtime);
        } else if !workspace.options.first_plan {
            allow_for_pipeline(workspace, environment, &root, &mut inputs);
        }
        Ok(Start { root, inputs, release: runtime.release() })
    };
    workspace.load_in(&environment.folder, attempt).await
}

/// Tells the inputs which of the values that they lack are no fault.
fn allow_for_pipeline(workspace: &Workspace, environment: &Environment, root: &Module, inputs: &mut Inputs) {
    if inputs.has_unseen_file {
        inputs.supplied_later.extend(root.variable_names().map(Str::from));
    }
    if environment.ignores_hints {
        return;
    }
    inputs.supplied_later.extend([&workspace.project.supplied_later[..], &environment.supplied_later].concat());
    inputs.presumed_supplied = environment.presumed_supplied.clone();
    let has_own_values = environment.var_files().any(|file| path::is_within(file, &root.folder));
    inputs.is_for_scaffold =
        environment.name.is_some() && !has_own_values && is_scaffold(root, &workspace.project.folder);
    if environment.is_sample {
        inputs.purpose = Purpose::Sample;
    } else if environment.name.is_some() && !inputs.has_any_for(root) && is_reusable(root, &workspace.project.folder) {
        inputs.purpose = Purpose::Reusable;
    }
}

fn read_inputs(
    workspace: &Workspace<'_>,
    environment: &Environment,
    inherited: &InheritedValues,
    runtime: &Runtime,
) -> Result<Inputs, LoadError> {
    let is_modules_folder = environment.interface.is_none()
        && !workspace.library.module(runtime, &environment.folder).is_ok_and(|module| !module.has_files);
    // Reading it also fetches it for the rules that look at providers' versions.
    let (_, lock_file_findings) = parse_lock_file(runtime);

    let arguments = [&inherited.arguments[..], &environment.arguments].concat();
    let variables = workspace.host.context().env.iter();
    let read = if is_modules_folder {
        Inputs::read(runtime, variables, &arguments)
    } else {
        Inputs::read_named(runtime, variables, &arguments)
    };
    let mut inputs = read?;
    for note in &inherited.missing_file_notes {
        inputs.add_unseen_file(note.clone());
    }
    if is_modules_folder {
        inputs.findings.extend(lock_file_findings);
    }
    Ok(inputs)
}

/// The module in an environment's folder, or the built-in interface that stands in for it.
fn root_module(
    workspace: &Workspace<'_>,
    environment: &Environment,
    inputs: &Inputs,
    plan: Option<&PlanFile>,
    runtime: &Runtime,
) -> Result<Rc<Module>, Unread> {
    let library = &workspace.library;
    if let Some(interface) = environment.interface.as_ref().and_then(|name| library.interface(name)) {
        return Ok(Rc::new(interfaces::for_any_release(interface, runtime)));
    }
    let module = library.module(runtime, &environment.folder)?;
    if let Some(plan) = plan {
        return interfaces::with_planned_variables(module, plan, library, runtime);
    }
    if !module.has_files
        && workspace.options.module.is_none()
        && let Some(interface) = interfaces::recognise_by_inputs(library, inputs)
    {
        return Ok(Rc::new(interfaces::for_any_release(interface, runtime)));
    }
    Ok(module)
}

/// The value of `terraform.workspace`.
fn terraform_workspace(workspace: &Workspace, environment: &Environment, root: &Module, data_folder: &str) -> Value {
    if let Some(declared) = &environment.workspace {
        return Value::string(declared.clone());
    }
    let selected = workspace.files.bytes(&path::join(data_folder, "environment")).ok();
    if let Some(name) = chosen_workspace(workspace.environment_variable("TF_WORKSPACE"), selected.as_deref()) {
        return Value::string(name);
    }
    if let Some(name) = &root.cloud_workspace {
        return Value::string(name.clone());
    }
    // A deployment runs Terraform itself, so no pipeline selects a workspace that we cannot see.
    if workspace.options.first_plan || workspace.staged_from.is_some() {
        return Value::string("default");
    }
    Value::unseen(Type::String).not_null()
}

/// By `TF_WORKSPACE`, or else by the file that `terraform workspace select` writes.
pub fn chosen_workspace(variable: Option<&String>, selected: Option<&[u8]>) -> Option<String> {
    if let Some(name) = variable.filter(|name| !name.is_empty()) {
        return Some(name.clone());
    }
    let name = decode(selected?).trim().to_string();
    if name.is_empty() { None } else { Some(name) }
}
