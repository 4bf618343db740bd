//! What each of a heap of files is, and which of them can be checked.

use serde::Serialize;

use crate::driver::Workspace;
use crate::files::path;
use crate::project::Role;
use crate::source;
use crate::syntax;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Survey {
    /// One for each path, in order.
    roles: Vec<FileRole>,
    /// Plans, variables files and the working folder, the likeliest first.
    subjects: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum FileRole {
    Module,
    Variables,
    /// A variables file of deploy settings.
    Deployment,
    Policy,
    Test,
    Settings,
    /// Or a state, or anything else that is meant for a plan.
    Plan,
    Other,
}

pub async fn of(workspace: &Workspace<'_>, paths: &[String]) -> Survey {
    let roles = roles(workspace, paths).await;
    let with = |wanted: &'static [FileRole]| {
        paths.iter().zip(&roles).filter(move |(_, role)| wanted.contains(role)).map(|(path, _)| path.as_str())
    };
    let is_project = with(&[FileRole::Settings]).next().is_some();
    // Such a folder is checked as one module with no values, which says less than any variables file does.
    let is_module = with(&[FileRole::Module]).any(|path| !path.contains('/'));
    let (near, far): (Vec<_>, Vec<_>) = with(&[FileRole::Variables, FileRole::Deployment])
        .partition(|path| !is_project && (is_module || !path.contains('/')));
    let whole = with(&[FileRole::Module]).next().map(|_| ".");
    let subjects = with(&[FileRole::Plan]).chain(near).chain(whole).chain(far).map(String::from).collect();
    Survey { roles, subjects }
}

pub async fn roles(workspace: &Workspace<'_>, paths: &[String]) -> Vec<FileRole> {
    let mut roles = Vec::new();
    for written in paths {
        let bytes = workspace.host.read_file(&workspace.locate(written)).await.unwrap_or_default();
        roles.push(role(path::file_name(written), &source::decode(&bytes)));
    }
    roles
}

fn role(name: &str, text: &str) -> FileRole {
    match Role::of(name) {
        Some(Role::Module) => FileRole::Module,
        Some(Role::Variables) if syntax::parse_body(text, 0).0.attribute("deploy_path").is_some() => {
            FileRole::Deployment
        }
        Some(Role::Variables) => FileRole::Variables,
        Some(Role::Policy) => FileRole::Policy,
        Some(Role::Test) => FileRole::Test,
        Some(Role::Settings) => FileRole::Settings,
        _ if name.ends_with("plan") || name.contains("plan") && name.ends_with(".json") => FileRole::Plan,
        _ if text.trim_start().starts_with('{') && holds_plan(text) => FileRole::Plan,
        _ => FileRole::Other,
    }
}

/// Whether any part of a plan or a state has been pasted into this text.
pub fn holds_plan(text: &str) -> bool {
    let keys = ["\"planned_values\"", "\"resource_changes\"", "\"prior_state\"", "\"after_sensitive\"", "\"lineage\""];
    keys.iter().any(|key| text.contains(key))
        || text.contains("\"format_version\"") && text.contains("\"terraform_version\"")
}
