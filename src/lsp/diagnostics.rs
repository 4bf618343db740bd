//! Checking the open documents, and wording the findings as diagnostics.

use std::collections::{BTreeMap, BTreeSet};

use gen_lsp_types::{Code, Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, Message, Range};

use super::editor::Editor;
use super::environments::Selection;
use super::overlay::Overlay;
use super::position;
use crate::check::Checked;
use crate::driver::{self, Workspace};
use crate::failure::Failure;
use crate::files::path;
use crate::finding::{Finding, Means, Severity};
use crate::host::{Context, Host};
use crate::limits;
use crate::project::Role;
use crate::secrets::Secrets;
use crate::source::{Span, Str};
use crate::suggest::Respelling;

/// The code of a diagnostic for what would make `tfgate check` exit with status 2.
const COULD_NOT_CHECK: &str = "could-not-check";

#[derive(Clone, PartialEq)]
pub struct Problem {
    pub diagnostic: Diagnostic,
    /// All that it is about. The diagnostic marks only the first line of that.
    pub extent: Range,
    pub respelling: Option<Respelling>,
    /// Its rule, if a comment may waive it.
    pub waivable: Option<Str>,
}

/// By path.
#[derive(Clone, Default)]
pub struct Problems(BTreeMap<String, Vec<Problem>>);

pub async fn of_open_documents(editor: &Editor, host: &dyn Host) -> Problems {
    let mut projects = BTreeMap::new();
    for (file, role) in editor.documents.keys().filter_map(|file| Some((file, Role::of(file)?))) {
        let overlay = editor.host_for(host, file).await;
        projects.entry(overlay.context.cwd.clone()).or_insert((overlay, Vec::new())).1.push((file, role));
    }
    let mut problems = Problems::default();
    for (overlay, files) in projects.values() {
        check_project(editor, overlay, files, &mut problems).await;
    }
    problems
}

async fn check_project(editor: &Editor, host: &Overlay<'_>, files: &[(&String, Role)], problems: &mut Problems) {
    let (opened, mut done) = (Workspace::open(host, editor.options()).await, BTreeSet::new());
    for &(file, role) in files {
        let paths = std::slice::from_ref(file);
        match (role, &opened) {
            (Role::Policy | Role::Test, _) => {
                let workspace = Workspace::without_settings(host, editor.options()).await;
                let outcome = if role == Role::Test {
                    driver::test_policies(&workspace, paths).await
                } else {
                    driver::lint_policies(&workspace, paths).await
                };
                problems.add(editor, &workspace, file, &outcome);
            }
            (_, Err(failure)) => problems.add_failure(&host.context, file, failure),
            (Role::Settings, Ok(workspace)) => {
                problems.add(editor, workspace, file, &driver::check_paths(&workspace, &[]).await)
            }
            (Role::Variables | Role::Module, Ok(workspace)) => {
                let Selection { all, mut checked, .. } = editor.selection(workspace, file).await.unwrap_or_default();
                checked.retain(|it| done.insert((it.folder.clone(), it.name.clone())));
                let outcome = match (&all[..], &checked[..]) {
                    ([], _) => driver::check_paths(&workspace, paths).await,
                    (_, []) => continue,
                    _ => driver::check_environments(&workspace, &checked).await,
                };
                problems.add(editor, workspace, file, &outcome);
            }
        }
    }
}

impl Problems {
    pub fn paths(&self) -> impl Iterator<Item = &String> {
        self.0.keys()
    }

    pub fn in_file(&self, path: &str) -> &[Problem] {
        self.0.get(path).map_or(&[], Vec::as_slice)
    }

    pub fn remove(&mut self, path: &str) {
        self.0.remove(path);
    }

    pub fn absorb(&mut self, other: Problems) {
        for (path, problems) in other.0 {
            problems.into_iter().for_each(|problem| self.push(&path, problem));
        }
    }

    fn is_full(&self, path: &str) -> bool {
        self.in_file(path).len() >= limits::DIAGNOSTICS
    }

    fn push(&mut self, path: &str, problem: Problem) {
        if !self.is_full(path) && !self.in_file(path).contains(&problem) {
            self.0.entry(path.into()).or_default().push(problem);
        }
    }

    /// Adds the outcome of checking a file. What has no place of its own goes at the top of that file.
    pub fn add(&mut self, editor: &Editor, workspace: &Workspace, file: &str, outcome: &Result<Checked, Failure>) {
        let Checked { report, secrets } = match outcome {
            Ok(checked) => checked,
            Err(failure) => return self.add_failure(workspace.host.context(), file, failure),
        };
        let (sources, count) = (&workspace.files.sources, report.checked.environments);
        let redactor = report.redactor(sources, secrets);
        let clean = |text: &str| redactor.clean(text).to_string();
        let place = |span: Span| sources.find(span).map(|source| (workspace.locate(&source.name), source));
        for (finding, environments) in each_once(&report.findings) {
            let found = place(finding.span);
            let named = || finding.file.as_ref().map_or(file.into(), |name| workspace.locate(name));
            let path = found.as_ref().map_or_else(named, |(path, _)| path.clone());
            if self.is_full(&path) {
                continue;
            }
            let mut message = clean(&with_help(&finding.message, finding.help.as_ref()));
            if count > 1 && (1..count).contains(&environments.len()) {
                message += &format!("\nin {}", environments.join(", "));
            }
            let related = finding.related.iter().filter_map(|related| {
                let (path, source) = place(related.span)?;
                let location = editor.location(&path, &source, related.span);
                Some(DiagnosticRelatedInformation { location, message: clean(&related.label) })
            });
            let range = found.as_ref().map(|(_, source)| position::headline(source, finding.span));
            let diagnostic = Diagnostic {
                related_information: Some(related.collect()).filter(|all: &Vec<_>| !all.is_empty()),
                ..diagnostic(range.unwrap_or_default(), finding.severity(), finding.rule.to_string(), message)
            };
            let is_waivable =
                range.is_some() && finding.yields_to(Means::Comment) && !workspace.project.forbids_inline_waivers;
            let problem = Problem {
                diagnostic,
                extent: found.map(|(_, source)| position::range(&source, finding.span)).unwrap_or_default(),
                respelling: finding.respelling.as_deref().cloned().filter(|it| clean(&it.meant) == it.meant),
                waivable: is_waivable.then(|| finding.rule.id().into()),
            };
            self.push(&path, problem);
        }
    }

    /// Marks each fault where it is. If none is in the file, that says so itself, lest it seem to have passed.
    fn add_failure(&mut self, context: &Context, file: &str, failure: &Failure) {
        let secrets = Secrets::of_invocation(&[], context.env.iter());
        let problem = |range, extent, message: String, respelling| Problem {
            extent,
            diagnostic: diagnostic(range, Severity::Error, COULD_NOT_CHECK.into(), secrets.clean(&message).to_string()),
            respelling,
            waivable: None,
        };
        let mut is_marked = false;
        for (source, fault) in &failure.faults {
            let path = path::join(&context.cwd, &source.name);
            let (range, extent) = (position::headline(source, fault.span), position::range(source, fault.span));
            self.push(
                &path,
                problem(
                    range,
                    extent,
                    with_help(&fault.message, fault.help.as_ref()),
                    fault.respelling.as_deref().cloned(),
                ),
            );
            is_marked |= path == file;
        }
        if !is_marked {
            let message = with_help(&format!("this file was not checked: {}", failure.message), failure.help.as_ref());
            self.push(file, problem(Range::default(), Range::default(), message, None));
        }
    }
}

/// The findings that are not waived, each with the environments that have it. The gravest come first.
fn each_once(findings: &[Finding]) -> impl Iterator<Item = (&Finding, Vec<&str>)> {
    let mut merged = BTreeMap::new();
    for finding in findings.iter().filter(|finding| finding.suppression.is_none()) {
        let key = (finding.severity(), finding.span, finding.rule.id(), &finding.message, &finding.address);
        let (_, environments) = merged.entry(key).or_insert((finding, Vec::new()));
        environments.extend(finding.environment.as_deref().filter(|name| environments.last() != Some(name)));
    }
    merged.into_values()
}

fn with_help(message: &str, help: Option<&String>) -> String {
    help.map_or(message.into(), |help| format!("{message}\nhelp: {help}"))
}

fn diagnostic(range: Range, severity: Severity, code: String, message: String) -> Diagnostic {
    Diagnostic {
        range,
        severity: Some(match severity {
            Severity::Error => DiagnosticSeverity::Error,
            Severity::Warning => DiagnosticSeverity::Warning,
            Severity::Note => DiagnosticSeverity::Information,
        }),
        code: Some(Code::String(code)),
        source: Some("tfgate".into()),
        message: Message::String(message),
        ..Diagnostic::default()
    }
}
