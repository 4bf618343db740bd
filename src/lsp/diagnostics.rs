//! Wording the outcome of a check as the protocol's diagnostics. `report` has merged and cleaned the findings.

use std::rc::Rc;

use gen_lsp_types::{Code, Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, Message, Range};

use super::editor::Editor;
use super::position;
use super::problems::{FixInFile, Problem, Problems};
use crate::check::Checked;
use crate::driver::Workspace;
use crate::failure::Failure;
use crate::files::path;
use crate::finding::{Fix, Severity};
use crate::host::Context;
use crate::report::{CleanFinding, CleanFix, Redacted};
use crate::secrets::Secrets;
use crate::source::{Fault, Source};

/// The code of a diagnostic for what would make `tfgate check` exit with status 2.
const COULD_NOT_CHECK: &str = "could-not-check";

pub fn add_outcome(
    problems: &mut Problems,
    editor: &Editor,
    workspace: &Workspace,
    checked_file: &str,
    outcome: &Result<Checked, Failure>,
) {
    match outcome {
        Ok(checked) => add_findings(problems, editor, workspace, checked_file, checked),
        Err(failure) => add_failure(problems, workspace.host.context(), checked_file, failure),
    }
}

/// A finding that names no file goes at the top of the file that was checked.
pub fn add_findings(
    problems: &mut Problems,
    editor: &Editor,
    workspace: &Workspace,
    checked_file: &str,
    checked: &Checked,
) {
    let report = Redacted::new(&checked.report, &workspace.files.sources, &checked.secrets);
    for finding in report.gravest_first() {
        let path = match finding.path() {
            Some(name) => workspace.locate_on_disk(name),
            None => checked_file.to_string(),
        };
        if !problems.is_full(&path) {
            problems.add(&path, problem_of_finding(editor, workspace, &report, finding));
        }
    }
}

fn problem_of_finding(editor: &Editor, workspace: &Workspace, report: &Redacted, finding: &CleanFinding) -> Problem {
    let mut message = with_help(&finding.message, finding.help.as_deref());
    if let Some(environments) = finding.environments_phrase(report.checked.environments) {
        message += &format!("\n{environments}");
    }
    let mut problem = problem_at_top_of_file(finding.severity, &finding.rule, message);
    if let Some(source) = workspace.files.sources.find(finding.span) {
        problem.diagnostic.range = position::first_line_range(&source, finding.span);
        problem.whole_range = position::range(&source, finding.span);
        if !workspace.project.forbids_inline_waivers {
            problem.waivable_rule = finding.waivable_by_comment.clone();
        }
    }
    for related in &finding.related {
        let Some(source) = workspace.files.sources.find(related.span) else { continue };
        let location = editor.location(&workspace.locate_on_disk(&source.name), &source, related.span);
        let information = DiagnosticRelatedInformation { location, message: related.label.to_string() };
        problem.diagnostic.related_information.get_or_insert_default().push(information);
    }
    for fix in &finding.fixes {
        let Some(source) = workspace.files.sources.find(fix.span()) else { continue };
        problem.fixes.push(FixInFile { fix: fix.clone(), path: workspace.locate(&source.name), source });
    }
    problem
}

/// Marks each fault where it is. If none is in the checked file, that file says so too, or it would seem to pass.
pub fn add_failure(problems: &mut Problems, context: &Context, checked_file: &str, failure: &Failure) {
    let secrets = Secrets::of_invocation(&[], context.env.iter());
    let mut is_checked_file_marked = false;
    for (source, fault) in &failure.faults {
        let path = path::join(&context.cwd, &source.name);
        problems.add(&path, problem_of_fault(fault, &path, source, &secrets));
        if path == checked_file {
            is_checked_file_marked = true;
        }
    }
    if !is_checked_file_marked {
        let message = with_help(&format!("this file was not checked: {}", failure.message), failure.help.as_deref());
        let problem = problem_at_top_of_file(Severity::Error, COULD_NOT_CHECK, secrets.clean(&message).to_string());
        problems.add(checked_file, problem);
    }
}

fn problem_of_fault(fault: &Fault, path: &str, source: &Rc<Source>, secrets: &Secrets) -> Problem {
    let message = secrets.clean(&with_help(&fault.message, fault.help.as_deref()));
    let mut problem = problem_at_top_of_file(Severity::Error, COULD_NOT_CHECK, message.to_string());
    problem.diagnostic.range = position::first_line_range(source, fault.span);
    problem.whole_range = position::range(source, fault.span);
    if let Some(fix) = Fix::of_fault(fault)
        && let Some(fix) = CleanFix::new(&fix, source, secrets)
    {
        problem.fixes.push(FixInFile { fix: Rc::new(fix), path: path.into(), source: source.clone() });
    }
    problem
}

fn problem_at_top_of_file(severity: Severity, code: &str, message: String) -> Problem {
    let severity = match severity {
        Severity::Error => DiagnosticSeverity::Error,
        Severity::Warning => DiagnosticSeverity::Warning,
        Severity::Note => DiagnosticSeverity::Information,
    };
    let diagnostic = Diagnostic {
        severity: Some(severity),
        code: Some(Code::String(code.into())),
        source: Some("tfgate".into()),
        message: Message::String(message),
        ..Diagnostic::default()
    };
    Problem { diagnostic, whole_range: Range::default(), fixes: Vec::new(), waivable_rule: None }
}

fn with_help(message: &str, help: Option<&str>) -> String {
    match help {
        Some(help) => format!("{message}\nhelp: {help}"),
        None => message.into(),
    }
}
