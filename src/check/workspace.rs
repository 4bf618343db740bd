//! One run's files and settings, and the driver that evaluates a module on them.

use std::cell::RefCell;
use std::rc::Rc;

use super::Failure;
use super::inherited_values::InheritedValues;
use crate::address::Address;
use crate::eval::Runtime;
use crate::files::{Boundary, Files, Unread, path};
use crate::host::Host;
use crate::inventory::PlanFile;
use crate::meter::Budget;
use crate::module::config::{Config, Graphs, Library, Module, parse_lock_file};
use crate::module::inputs::{Argument, Inputs};
use crate::module::walk::{Evaluation, Setup};
use crate::packs;
use crate::plan::without_wrapper;
use crate::project::{Environment, Project, Review};
use crate::schema::Schemas;
use crate::source::{Span, Str, decode};
use crate::value::{Marks, Value};

/// Paths here are as the user wrote them.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// `--var` and `--var-file`, in the order given.
    pub variables: Vec<Argument>,
    /// The source behind a variables file or a plan.
    pub module: Option<String>,
    pub schemas: Vec<String>,
    pub policies: Vec<String>,
    /// Values for the policies' inputs.
    pub inputs: Vec<(Str, String)>,
    pub input_files: Vec<String>,
    pub first_plan: bool,
    /// OpenTofu is known to be the program that will run.
    pub is_for_tofu: bool,
    /// What may be read outside the project.
    pub allowed: Vec<String>,
    /// The `tfgate.hcl` to read in place of the nearest.
    pub config: Option<String>,
    /// The names or patterns in `--env`.
    pub environments: Vec<String>,
    pub baseline: Option<String>,
    pub write_baseline: Option<String>,
    pub shows_progress: bool,
}

pub struct Workspace<'h> {
    pub host: &'h dyn Host,
    pub files: Files,
    pub options: Options,
    pub project: Project,
    /// For a deployment: the folder that the module's files were copied from.
    pub staged_from: Option<String>,
    pub(super) review: RefCell<Review>,
    pub(super) library: Library,
    graphs: Graphs,
    schemas: Schemas,
    /// Those of `--schema`, without those of `tfgate.hcl`.
    named_schemas: Schemas,
}

impl<'h> Workspace<'h> {
    /// With the settings of the working folder.
    pub async fn open(host: &'h dyn Host, options: Options) -> Result<Workspace<'h>, Failure> {
        let mut workspace = Workspace::without_settings(host, options).await;
        workspace.read_settings(&[]).await?;
        Ok(workspace)
    }

    /// With the settings that hold for the paths of a command.
    pub async fn open_for(host: &'h dyn Host, options: Options, paths: &[String]) -> Result<Workspace<'h>, Failure> {
        let mut workspace = Workspace::without_settings(host, options).await;
        let mut targets = Vec::new();
        for target in workspace.targets(paths).await {
            // Nothing is told of what lies behind a link out of the project.
            if workspace.files.inspect_named(host, &target).await.is_ok() {
                targets.push(target);
            }
        }
        workspace.read_settings(&targets).await?;
        for target in &targets {
            workspace.refuse_other_project(target).await?;
        }
        Ok(workspace)
    }

    async fn read_settings(&mut self, targets: &[String]) -> Result<(), Failure> {
        self.project = self.read_project(targets).await?;
        for file in &self.project.schemas {
            let bytes = self.read_within(file).await?;
            add_schema(&mut self.schemas, &self.files.display(file), &bytes)?;
        }
        for written in &self.options.schemas {
            let bytes = self.files.read_named(self.host, &self.locate(written)).await;
            let bytes = bytes.map_err(|why| Failure::unreadable(written, why))?;
            add_schema(&mut self.named_schemas, written, &bytes)?;
        }
        self.schemas.add_all(&self.named_schemas);
        Ok(())
    }

    /// With neither `tfgate.hcl` nor schemas.
    pub async fn without_settings(host: &'h dyn Host, options: Options) -> Workspace<'h> {
        let files = Files::new(&host.context().cwd, Boundary::new(host, &options.allowed).await);
        let mut library = Library::new(options.first_plan, crate::packs::interfaces());
        library.assumes_tofu = options.is_for_tofu;
        let (project, review, graphs) = Default::default();
        let schemas = Schemas::default();
        let named_schemas = schemas.clone();
        Workspace { host, files, options, project, staged_from: None, review, library, graphs, schemas, named_schemas }
    }

    pub fn locate(&self, written: &str) -> String {
        path::join(&self.files.cwd, written)
    }

    pub fn variable(&self, name: &str) -> Option<&String> {
        self.host.context().env.get(name).filter(|value| !value.is_empty())
    }

    /// A module that the user has named, with one more variables file before those in the options.
    pub async fn environment(&self, folder: String, file: Option<Argument>) -> Environment {
        let interface = self.named_interface().await.map(|interface| interface.name.clone());
        let interface = interface.filter(|name| folder == self.locate(name));
        let folder = if interface.is_some() { self.files.cwd.clone() } else { folder };
        self.files.boundary.allow_project(self.host, &folder).await;
        let arguments = file.into_iter().chain(self.given_variables().await).collect();
        Environment { folder, arguments, interface, ..Environment::default() }
    }

    pub(super) async fn given_variables(&self) -> Vec<Argument> {
        let mut arguments = Vec::new();
        for argument in &self.options.variables {
            arguments.push(match argument {
                Argument::File(written) => {
                    self.files.boundary.allow(self.host, &self.locate(written)).await;
                    Argument::File(self.locate(written))
                }
                assignment => assignment.clone(),
            });
        }
        arguments
    }

    pub fn runtime(&self, folder: &str) -> Runtime<'_> {
        let home = self.variable("HOME").or(self.variable("USERPROFILE"));
        Runtime::new(&self.files, folder).with_home(home.map(|home| self.locate(home)))
    }

    /// Runs some work until it has had all its files. It answers `None` while it waits for one.
    pub async fn settle<T>(
        &self,
        folder: &str,
        mut work: impl FnMut(&Runtime) -> Result<Option<T>, Failure>,
    ) -> Result<T, Failure> {
        let mut limit = None;
        let attempt = || {
            let _budget = Budget::open();
            let runtime = self.runtime(folder);
            let result = if limit.is_none() { work(&runtime) } else { Ok(None) };
            limit = limit
                .take()
                .or(runtime.limit_reached().map(|fault| Failure::at(std::slice::from_ref(fault), &self.files.sources)));
            result
        };
        let result = self.files.settle(self.host, attempt).await;
        limit.map_or(result, Err)?.ok_or_else(|| Failure::new("internal fault: a file was never loaded"))
    }

    /// Evaluates an environment and hands over the result, once no file is missing from it.
    pub async fn evaluate<T>(
        &self,
        environment: &Environment,
        plan: Option<&PlanFile<'_>>,
        mut finish: impl FnMut(&Evaluation) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let folder = &environment.folder;
        let data_folder = path::join(folder, self.variable("TF_DATA_DIR").map_or(".terraform", String::as_str));
        if self.variable("TF_DATA_DIR").is_some() {
            self.files.boundary.allow(self.host, &data_folder).await;
        }
        let (root, inputs) = self.root_and_inputs(environment, plan).await?;
        self.settle(folder, |runtime| {
            let config = Config::load(root.clone(), runtime, &self.library, &inputs, &data_folder);
            if !config.root().has_files {
                let failure = Failure::new(format!("there are no Terraform files in {}", self.files.display(folder)));
                return Err(failure.help("name a module's folder; for a variables file, name its module with --module"));
            }
            let named = environment.workspace.clone().map(Value::string);
            let workspace = &named.unwrap_or_else(|| self.terraform_workspace(&data_folder));
            if self.files.is_waiting() || !runtime.affords(0, Span::NONE) {
                return Ok(None);
            }
            let first_plan = self.options.first_plan;
            let planned = |address: &Address, written: &Value| plan?.value(address, written);
            let schemas = if environment.ignores_hints { &self.named_schemas } else { &self.schemas };
            let schemas = &packs::schemas(schemas, &config, runtime, plan);
            let setup = Setup {
                config: &config,
                graph: &self.graphs.of(&config, schemas),
                inputs: &inputs,
                terraform_version: self.project.terraform_version.as_ref(),
                schemas,
                runtime,
                workspace,
                first_plan,
                planned: &planned,
            };
            let evaluation = Evaluation::run(setup);
            let _budget_to_finish = Budget::open();
            (!self.files.is_waiting() && runtime.limit_reached().is_none()).then(|| finish(&evaluation)).transpose()
        })
        .await
    }

    /// These are settled first, so that a large variables file is not parsed again for each level of modules.
    async fn root_and_inputs(
        &self,
        environment: &Environment,
        plan: Option<&PlanFile<'_>>,
    ) -> Result<(Rc<Module>, Inputs), Failure> {
        let folder = &environment.folder;
        let InheritedValues { mut arguments, notes } = match plan {
            Some(_) => InheritedValues::default(),
            None => self.inherited_values(environment).await?,
        };
        arguments.extend_from_slice(&environment.arguments);
        self.settle(folder, |runtime| {
            let unread = |path: &str, why| match why {
                Unread::Pending => Ok(None),
                why => Err(Failure::unreadable(&self.files.display(path), why)),
            };
            let is_bare = environment.interface.is_some()
                || self.library.module(runtime, folder).is_ok_and(|module| !module.has_files);
            // Reading it also fetches it for the rules that look at providers' versions.
            let (_, lock_findings) = parse_lock_file(runtime);
            let read = if is_bare { Inputs::read_named } else { Inputs::read };
            let mut inputs = match read(runtime, self.host.context().env.iter(), &arguments) {
                Ok(inputs) => inputs,
                Err((path, why)) => return unread(&path, why),
            };
            inputs.findings.extend_from_slice(&notes);
            inputs.findings.extend(lock_findings.into_iter().filter(|_| !is_bare));
            if plan.is_none() && !self.options.first_plan && !environment.ignores_hints {
                inputs.supplied_later = [&self.project.supplied_later[..], &environment.supplied_later].concat();
            }
            let root = match self.root_module(environment, &inputs, plan, runtime) {
                Ok(root) => root,
                Err(why) => return unread(folder, why),
            };
            // A variables file that is yet to be written may set anything.
            if !notes.is_empty() && !self.options.first_plan {
                inputs.supplied_later.extend(root.variables().map(|variable| variable.name.clone()));
            }
            if let Some(plan) = plan {
                inputs.take_from_plan(&root, &plan.variables, runtime);
            }
            Ok(Some((root, inputs)))
        })
        .await
    }

    /// `terraform.workspace`. A pipeline may select one that we cannot see.
    fn terraform_workspace(&self, data_folder: &str) -> Value {
        let selected = self.files.bytes(&path::join(data_folder, "environment")).ok();
        match chosen_workspace(self.variable("TF_WORKSPACE"), selected.as_deref()) {
            Some(name) => Value::string(name),
            None if self.options.first_plan => Value::string("default"),
            None => Value::string("default").marked(Marks::INEXACT),
        }
    }
}

fn add_schema(schemas: &mut Schemas, name: &str, bytes: &[u8]) -> Result<(), Failure> {
    let text = without_wrapper(&decode(bytes)).to_string();
    schemas.add(text).map_err(|why| Failure::unreadable(name, why))
}

/// By `TF_WORKSPACE`, or else by the file that `terraform workspace select` writes.
pub fn chosen_workspace(variable: Option<&String>, selected: Option<&[u8]>) -> Option<String> {
    let selected = selected.map(|bytes| decode(bytes).trim().to_string());
    variable.cloned().into_iter().chain(selected).find(|name| !name.is_empty())
}
