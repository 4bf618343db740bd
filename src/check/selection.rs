//! Which environments a path means, and `--env`.

use std::collections::{BTreeMap, BTreeSet};

use super::subject::refuse_empty;
use super::{Environment, Failure, Subject, Workspace};
use crate::files::{path, project_folder};
use crate::host::Kind;
use crate::module::config::is_source_file;
use crate::module::inputs::Argument;
use crate::project::{self, FILE_NAME, Layout, Pattern, Survey};
use crate::suggest::suggestion;
use crate::value::normalize;

impl Workspace<'_> {
    pub(super) async fn subjects(&self, paths: &[String]) -> Result<Vec<Subject>, Failure> {
        refuse_empty(paths)?;
        let (here, mut subjects) = ([".".to_string()], Vec::new());
        let is_built_in = self.named_interface().await.is_some();
        if paths.is_empty() && !is_built_in {
            subjects.extend(self.completed(self.unnamed().await?).await.into_iter().map(Subject::Source));
        }
        for written in if paths.is_empty() && subjects.is_empty() { &here } else { paths } {
            match if is_built_in { Vec::new() } else { self.environments_at(&self.locate(written)).await? } {
                none if none.is_empty() => subjects.extend(self.itself(written).await?),
                some => subjects.extend(self.completed(some).await.into_iter().map(Subject::Source)),
            }
        }
        let mut seen = BTreeSet::new();
        subjects.retain(|subject| match subject {
            Subject::Source(Environment { name: Some(name), folder, .. }) => {
                seen.insert((name.clone(), folder.clone()))
            }
            _ => true,
        });
        Ok(subjects)
    }

    /// What a run with no path is about: the environments of `tfgate.hcl`. With none, it is about the working folder.
    async fn unnamed(&self) -> Result<Vec<Environment>, Failure> {
        let means_this_module = self.options.environments.is_empty()
            && self.named_var_file().is_some()
            && self.is_module(&self.files.cwd).await;
        if self.project.environments.is_empty() || means_this_module {
            return Ok(Vec::new());
        }
        match self.chosen(self.project.environments.clone(), &self.project.folder)? {
            none if none.is_empty() => {
                Err(Failure::new(format!("no environment of {FILE_NAME} has the module that --module names"))
                    .help("to check that module alone, name its folder as the path"))
            }
            chosen => Ok(chosen),
        }
    }

    /// For the commands that show a single environment.
    pub async fn one_environment(&self, written: Option<&str>) -> Result<Environment, Failure> {
        let mut sources = Vec::new();
        for subject in self.subjects(&Vec::from_iter(written.map(String::from))).await? {
            let Subject::Source(environment) = subject else {
                return Err(Failure::new("this takes a module's folder or a .tfvars file")
                    .help("for a plan, run tfgate check; pass a variables file with another ending by --var-file"));
            };
            sources.push(environment);
        }
        match (&sources[..], written.map(|written| self.locate(written))) {
            ([only], _) => Ok(only.clone()),
            (_, Some(folder)) if self.options.environments.is_empty() && self.is_module(&folder).await => {
                Ok(self.environment(folder, None).await)
            }
            ([Environment { name: None, .. }, ..], _) => {
                Err(Failure::new("there are several variables files").help("name one of them as the path"))
            }
            _ => Err(Failure::new("there are several environments")
                .help(format!("pick one with --env: {}", listed(&sources)))),
        }
    }

    /// The environments that a module's file, a variables file or a folder of those takes part in: those of
    /// `tfgate.hcl`, or if it declares none, those that the layout around it shows. The path is absolute.
    pub async fn environments_of(&self, file: &str) -> Result<Vec<Environment>, Failure> {
        if !self.project.environments.is_empty() {
            return self.reading(file, self.project.environments.clone()).await;
        }
        let top = project_folder(self.host, &self.files.cwd).await;
        let mut nearest = Vec::new();
        for folder in path::ancestors(file).skip(1).take_while(|folder| path::is_within(folder, &top)) {
            // What cannot be read elsewhere in the project is no fault of this file.
            let Ok(around) = self.discovered(&folder).await else { break };
            match self.reading(file, around.environments).await? {
                // A module with no values of its own may be called from further up.
                found if found.iter().all(|it| it.arguments.is_empty() && it.folder == path::join(file, "..")) => {
                    nearest = if nearest.is_empty() { found } else { nearest };
                }
                found => return Ok(found),
            }
        }
        Ok(nearest)
    }

    async fn reading(&self, file: &str, mut environments: Vec<Environment>) -> Result<Vec<Environment>, Failure> {
        let (folder, mut calls_it) = (path::join(file, ".."), BTreeMap::new());
        for root in environments.iter().map(|environment| &environment.folder).filter(|_| is_source_file(file)) {
            if !calls_it.contains_key(root) {
                let tree = self.load(|runtime| Ok(project::local_modules(runtime, &self.library, root))).await?;
                calls_it.insert(root.clone(), tree.contains(&folder));
            }
        }
        environments.retain(|environment| environment.reads(file) || calls_it.get(&environment.folder) == Some(&true));
        Ok(environments)
    }

    /// The environments that a named path stands for. With none, the path stands for itself.
    async fn environments_at(&self, named: &str) -> Result<Vec<Environment>, Failure> {
        let (is_declared, is_picked) = (!self.project.environments.is_empty(), !self.options.environments.is_empty());
        let Ok(found) = self.files.inspect_named(self.host, named).await else { return Ok(Vec::new()) };
        let environments = match found.kind {
            Kind::Directory => self.environments_in(named).await?,
            _ if !is_source_file(named) && !project::is_variables_file(named) => return Ok(Vec::new()),
            _ if is_declared || is_picked => self.environments_of(named).await?,
            _ if self.options.module.is_some() || self.is_module(&path::join(named, "..")).await => Vec::new(),
            // Names that depend on where the search began would mean nothing to a baseline.
            _ => match &self.environments_of(named).await?[..] {
                [only] => vec![Environment { name: None, ..only.clone() }],
                several => several.to_vec(),
            },
        };
        self.chosen(environments, named)
    }

    async fn environments_in(&self, folder: &str) -> Result<Vec<Environment>, Failure> {
        self.files.boundary.allow_project(self.host, folder).await;
        let is_alone = self.is_module(folder).await
            && self.options.environments.is_empty()
            && self.named_module().is_none_or(|module| module == folder);
        let mut within = self.project.environments.clone();
        within.retain(|environment| path::is_within(&environment.folder, folder));
        let mut own = within.iter().filter(|environment| environment.folder == folder);
        Ok(match self.named_var_file() {
            // The files are those on the command line; the rest is that of the environment which has the last.
            Some(file) if is_alone => {
                match own.filter(|environment| environment.reads(&file)).collect::<Vec<_>>()[..] {
                    [only] => vec![Environment { arguments: Vec::new(), ..only.clone() }],
                    _ => Vec::new(),
                }
            }
            _ if is_alone && own.next().is_none() => Vec::new(),
            Some(_) if within.is_empty() && self.options.environments.is_empty() => Vec::new(),
            _ if within.is_empty() => match self.discovered(folder).await?.environments {
                none if none.is_empty() => self.environments_of(folder).await?,
                found => found,
            },
            _ => within,
        })
    }

    /// The environment that a plan was made for: the one that `--env` picks, or the only one of its module.
    pub(super) async fn environment_of_plan(&self, module: Option<String>) -> Result<Option<Environment>, Failure> {
        if !self.options.environments.is_empty() {
            return self.one_environment(None).await.map(Some);
        }
        let Some(folder) = module else { return Ok(None) };
        let own: Vec<_> = self.project.environments.iter().filter(|environment| environment.folder == folder).collect();
        Ok(match own[..] {
            [only] => self.completed(vec![only.clone()]).await.pop(),
            _ => Some(self.environment(folder, None).await),
        })
    }

    /// Those that `--env` and `--module` leave, among the environments at a path.
    fn chosen(&self, mut environments: Vec<Environment>, at: &str) -> Result<Vec<Environment>, Failure> {
        environments.retain(|environment| self.named_module().is_none_or(|module| module == environment.folder));
        let is_named = |environment: &Environment, wanted: &String| {
            environment
                .name
                .as_ref()
                .is_some_and(|name| Pattern::new(&normalize(wanted.into())).matches(&normalize(name.clone())))
        };
        let wanted = &self.options.environments;
        if let Some(stray) = wanted.iter().find(|wanted| !environments.iter().any(|found| is_named(found, wanted))) {
            let help = match environments.is_empty() {
                true => format!("declare it in {FILE_NAME}"),
                false => suggestion(stray, environments.iter().filter_map(|environment| environment.name.as_deref()))
                    .unwrap_or_else(|| format!("the environments there are {}", listed(&environments))),
            };
            return Err(
                Failure::new(format!("there is no environment \"{stray}\" at {}", self.files.display(at))).help(help)
            );
        }
        environments
            .retain(|environment| wanted.is_empty() || wanted.iter().any(|wanted| is_named(environment, wanted)));
        Ok(environments)
    }

    /// With the variables of the command line after their own.
    pub(super) async fn completed(&self, mut environments: Vec<Environment>) -> Vec<Environment> {
        let given = self.given_variables().await;
        environments.iter_mut().for_each(|environment| environment.arguments.extend(given.clone()));
        environments
    }

    pub(super) async fn discovered(&self, folder: &str) -> Result<Layout, Failure> {
        self.load(|runtime| project::discover(runtime, &self.library, &self.project, folder)).await
    }

    pub(super) async fn survey(&self, top: &str) -> Result<Survey, Failure> {
        self.load(|_| Survey::of(&self.files, &self.project, top)).await
    }

    pub(super) async fn is_module(&self, folder: &str) -> bool {
        project::has_source(&self.host.list_dir(folder).await.unwrap_or_default())
    }

    pub(super) fn named_module(&self) -> Option<String> {
        self.options.module.as_ref().map(|module| self.locate(module))
    }

    pub(super) fn named_var_file(&self) -> Option<String> {
        self.options.variables.iter().rev().find_map(|argument| match argument {
            Argument::File(written) => Some(self.locate(written)),
            Argument::Assignment(..) => None,
        })
    }
}

fn listed(environments: &[Environment]) -> String {
    const MOST_NAMED: usize = 20;
    let names = environments.iter().filter_map(|environment| environment.name.as_deref()).take(MOST_NAMED);
    names.chain((environments.len() > MOST_NAMED).then_some("...")).collect::<Vec<_>>().join(", ")
}
