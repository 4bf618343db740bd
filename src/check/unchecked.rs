//! Saying so when values or policies that seem to be part of a run are not.

use rustc_hash::FxHashSet;

use super::policies::Policies;
use super::{Environment, Failure, Subject, Workspace};
use crate::files::path;
use crate::finding::Finding;
use crate::host::Kind;
use crate::module::inputs::{Argument, Inputs};
use crate::project::{FILE_NAME, is_automatic, local_modules};
use crate::report::Report;
use crate::rules::lint;
use crate::source::{Span, Str};

impl Workspace<'_> {
    /// Notes each variables file in the checked folders that nothing reads, unless the user has picked the values, and
    /// counts the policy files there if the run has none.
    pub(super) async fn note_unchecked(
        &self,
        paths: &[String],
        subjects: &[Subject],
        policies: &Policies<'_>,
        report: &mut Report,
    ) -> Result<(), Failure> {
        let is_picked =
            !self.options.environments.is_empty() || self.named_var_file().is_some() || self.options.first_plan;
        if is_picked && !policies.are_none() {
            return Ok(());
        }
        let checked = subjects.iter().filter_map(Subject::as_source);
        let readers = || checked.clone().chain(&self.project.environments);
        let modules: FxHashSet<Str> = readers().map(|environment| Str::new(&environment.folder)).collect();
        let mut seen: FxHashSet<Str> = readers().flat_map(Environment::var_files).map(Str::new).collect();
        for environment in checked.clone() {
            for argument in self.inherited_values(environment).await?.arguments {
                if let Argument::File(file) = argument {
                    seen.insert(file.into());
                }
            }
        }
        seen.extend(self.options.input_files.iter().map(|written| Str::new(self.locate(written))));

        let is_declared = !self.project.environments.is_empty();
        let whole = paths.is_empty().then_some(if is_declared { &self.project.folder } else { &self.files.cwd });
        for top in paths.iter().chain(whole).filter(|written| *written != "-").map(|written| self.locate(written)) {
            // A survey would read a plan a second time, only to find that it is no folder.
            if !self.host.inspect(&top).await.is_ok_and(|found| found.kind == Kind::Directory) {
                continue;
            }
            let is_own = !(is_declared && top == self.project.folder) && self.is_module(&top).await;
            let module = self.named_module().or(is_own.then(|| top.clone()));
            let survey = self.survey(&top).await?;
            let idle = if policies.are_none() { survey.policies } else { 0 };
            report.checked.add_gap(
                idle,
                "policy file not applied without --policy",
                "policy files not applied without --policy",
            );
            let staged = if is_declared || is_own { 0 } else { survey.staged };
            report.checked.add_gap(staged, "deployed copy not checked", "deployed copies not checked");
            if is_own && !is_declared && survey.modules.len() > 1 {
                let called = self.load(|runtime| Ok(local_modules(runtime, &self.library, &top))).await?;
                let apart = survey.modules.difference(&called).filter(|folder| !modules.contains(folder.as_str()));
                report.checked.add_gap(
                    apart.count(),
                    "other module below not checked",
                    "other modules below not checked",
                );
            }
            if is_picked {
                continue;
            }
            for file in self.load(|runtime| Ok(survey.files_for(module.as_deref(), runtime, &self.library))).await? {
                let is_loaded = is_automatic(&file) && modules.contains(&*path::join(&file, ".."));
                if !is_loaded && seen.insert(Str::new(&file)) {
                    let note = Finding::new(
                        lint::UNCHECKED_FILE,
                        Span::NONE,
                        "no environment has this file, so it was not checked",
                    );
                    let help = format!("name it as a path; or in {FILE_NAME}, give it an environment or exclude it");
                    report.findings.push(Finding { file: Some(self.files.display(&file)), ..note.help(help) });
                }
            }
        }
        Ok(())
    }

    /// For a plan with no source.
    pub(super) fn ignored_values(&self, plan: &str) -> Option<Finding> {
        let message = "a plan has its own values, so --var and --var-file are ignored";
        let help = "leave them out; or pass --module, to compare them with the plan's and to get their lines";
        let warning = Finding::new(lint::IGNORED_VALUE, Span::NONE, message).help(help.to_string());
        (!self.options.variables.is_empty()).then(|| Finding { file: Some(plan.into()), ..warning })
    }

    /// Those of `--var` and `--var-file` that a plan was not made with. A pipeline may well override any other.
    pub(super) fn overruled_values(&self, inputs: &Inputs, plan: &str) -> Vec<Finding> {
        let is_named = |(name, span): &&(Str, Span)| {
            let file = self.files.sources.find(*span).map(|source| self.locate(&source.name));
            self.options.variables.iter().any(|argument| match argument {
                Argument::File(written) => file == Some(self.locate(written)),
                Argument::Assignment(given, _) => given == name,
            })
        };
        let warning = |(name, span): &(Str, Span)| {
            let message = format!("the plan was made with another value for var.{name}, so this one is ignored");
            let warning = Finding::new(lint::IGNORED_VALUE, *span, message).address(format!("var.{name}"));
            let help = "pass the values that the plan was made with, or plan again";
            Finding { file: span.is_none().then(|| plan.into()), ..warning.help(help.to_string()) }
        };
        inputs.overruled.iter().filter(is_named).map(warning).collect()
    }
}
