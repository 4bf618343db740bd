//! Checking the open documents, as `tfgate check` and `tfgate test` would.

use std::collections::{BTreeMap, BTreeSet};

use super::diagnostics;
use super::editor::Editor;
use super::overlay::Overlay;
use super::problems::Problems;
use crate::check::Checked;
use crate::driver::{self, Workspace};
use crate::failure::Failure;
use crate::host::Host;
use crate::project::Role;
use crate::source::Str;

/// The open documents that share a working folder.
struct OpenProject<'a> {
    host: Overlay<'a>,
    files: Vec<OpenFile<'a>>,
}

struct OpenFile<'a> {
    path: &'a str,
    role: Role,
}

/// The environments that have been checked for another open file, each by its module's folder and its name.
type CheckedEnvironments = BTreeSet<(String, Option<Str>)>;

pub async fn check_open_documents(editor: &Editor, host: &dyn Host) -> Problems {
    let mut projects_by_folder = BTreeMap::new();
    for path in editor.documents.keys() {
        let Some(role) = Role::of(path) else { continue };
        let host = editor.host_for(host, path).await;
        let folder = host.context.cwd.clone();
        let project = projects_by_folder.entry(folder).or_insert(OpenProject { host, files: Vec::new() });
        project.files.push(OpenFile { path, role });
    }
    let mut problems = Problems::default();
    for project in projects_by_folder.values() {
        check_project(editor, project, &mut problems).await;
    }
    problems
}

async fn check_project(editor: &Editor, project: &OpenProject<'_>, problems: &mut Problems) {
    let opened = Workspace::open(&project.host, editor.options()).await;
    let mut checked_environments = CheckedEnvironments::new();
    for file in &project.files {
        if matches!(file.role, Role::Policy | Role::Test) {
            check_policy_or_test(editor, &project.host, file, problems).await;
            continue;
        }
        let workspace = match &opened {
            Ok(workspace) => workspace,
            Err(failure) => {
                diagnostics::add_failure(problems, &project.host.context, file.path, failure);
                continue;
            }
        };
        let outcome = if file.role == Role::Settings {
            Some(driver::check_paths(workspace, &[]).await)
        } else {
            check_in_environments(editor, workspace, file.path, &mut checked_environments).await
        };
        if let Some(outcome) = outcome {
            diagnostics::add_outcome(problems, editor, workspace, file.path, &outcome);
        }
    }
}

/// Policies and their tests do not depend on `tfgate.hcl`, so they are checked even while that is broken.
async fn check_policy_or_test(editor: &Editor, host: &Overlay<'_>, file: &OpenFile<'_>, problems: &mut Problems) {
    let workspace = Workspace::without_settings(host, editor.options()).await;
    let paths = [file.path.to_string()];
    let outcome = if file.role == Role::Test {
        driver::test_policies(&workspace, &paths).await
    } else {
        driver::lint_policies(&workspace, &paths).await
    };
    diagnostics::add_outcome(problems, editor, &workspace, file.path, &outcome);
}

/// Checks a variables file or a module's file. There is no outcome if all of its environments are checked already.
async fn check_in_environments(
    editor: &Editor,
    workspace: &Workspace<'_>,
    path: &str,
    checked_environments: &mut CheckedEnvironments,
) -> Option<Result<Checked, Failure>> {
    let environments = editor.environments_of(workspace, path).await.unwrap_or_default();
    if environments.all.is_empty() {
        return Some(driver::check_paths(workspace, &[path.to_string()]).await);
    }
    let mut unchecked = Vec::new();
    for environment in environments.to_check {
        if checked_environments.insert((environment.folder.clone(), environment.name.clone())) {
            unchecked.push(environment);
        }
    }
    if unchecked.is_empty() {
        return None;
    }
    Some(driver::check_environments(workspace, &unchecked).await)
}
