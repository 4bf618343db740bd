//! `workspace/executeCommand`. Each command's first argument is a file's URI; `docs/editors.md` lists the rest.

use gen_lsp_types::{ErrorCodes, MessageType};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::check::{Checked, check_as_terraform};
use crate::driver::{self, Workspace};
use crate::failure::Failure;
use crate::files::path;
use crate::host::Host;
use crate::lsp::editor::Editor;
use crate::lsp::environments::FileEnvironments;
use crate::lsp::problems::Problems;
use crate::lsp::rpc::{REQUEST_FAILED, RpcError};
use crate::lsp::{Server, diagnostics, uri};
use crate::preview::Preview;
use crate::project::{Environment, Role, has_source};
use crate::report::Format;
use crate::source::Str;

const ENVIRONMENTS: &str = "tfgate.environments";
const CHOOSE: &str = "tfgate.choose";
const PREVIEW: &str = "tfgate.preview";
const CHECK_PLAN: &str = "tfgate.checkPlan";
pub const TEST: &str = "tfgate.test";
pub const ALL: [&str; 5] = [ENVIRONMENTS, CHOOSE, PREVIEW, CHECK_PLAN, TEST];

#[derive(Deserialize)]
pub struct Params {
    command: String,
    #[serde(default)]
    arguments: Vec<Option<String>>,
}

impl Params {
    fn text_argument(&self, index: usize) -> Option<&str> {
        self.arguments.get(index)?.as_deref()
    }

    fn path_argument(&self, index: usize) -> Option<String> {
        uri::to_path(&self.text_argument(index)?.into())
    }
}

pub async fn answer(server: &mut Server, host: &dyn Host, params: Params) -> Result<Json, RpcError> {
    let Some(file) = params.path_argument(0) else {
        return Err(RpcError::new(ErrorCodes::InvalidParams, "the first argument must be a file's URI"));
    };
    let answer = match params.command.as_str() {
        ENVIRONMENTS => list_environments(&server.editor, host, &file).await,
        CHOOSE => choose_environment(server, host, &file, params.text_argument(1)).await,
        PREVIEW => preview(&server.editor, host, &file).await,
        CHECK_PLAN => check_plan(server, host, &file, params.path_argument(1)).await,
        TEST => run_tests(server, host, &file).await,
        _ => return Err(RpcError::new(ErrorCodes::InvalidParams, "there is no such command")),
    };
    answer.map_err(|failure| {
        let text = failure.to_string();
        RpcError::new(REQUEST_FAILED, text.trim_start_matches("error: ").trim_end())
    })
}

async fn environments_of(editor: &Editor, host: &dyn Host, file: &str) -> Result<FileEnvironments, Failure> {
    let host = editor.host_for(host, file).await;
    let workspace = Workspace::open(&host, editor.options()).await?;
    editor.environments_of(&workspace, file).await
}

async fn list_environments(editor: &Editor, host: &dyn Host, file: &str) -> Result<Json, Failure> {
    let environments = environments_of(editor, host, file).await?;
    Ok(json!({
        "all": names(&environments.all),
        "checked": names(&environments.to_check),
        "chosen": environments.chosen.and_then(|chosen| chosen.name),
        "shown": environments.shown.and_then(|shown| shown.name),
    }))
}

fn names(environments: &[Environment]) -> Vec<Option<&Str>> {
    environments.iter().map(|environment| environment.name.as_ref()).collect()
}

/// With no name, this takes the choice back. The answer is the `initializationOptions` that restore all choices.
async fn choose_environment(
    server: &mut Server,
    host: &dyn Host,
    file: &str,
    name: Option<&str>,
) -> Result<Json, Failure> {
    let environments = environments_of(&server.editor, host, file).await?;
    let names_of_file = names(&environments.all);
    let chosen = &mut server.editor.chosen_environments;
    chosen.retain(|earlier| !names_of_file.contains(&Some(earlier)));
    if let Some(name) = name {
        chosen.insert(0, name.into());
    }
    server.needs_check = true;
    Ok(json!({ "environments": chosen }))
}

async fn preview(editor: &Editor, host: &dyn Host, file: &str) -> Result<Json, Failure> {
    let host = editor.host_for(host, file).await;
    let workspace = Workspace::open(&host, editor.options()).await?;
    let environment = editor.shown_environment(&workspace, file).await?;
    let text = driver::evaluate(&workspace, &environment, None, |evaluation| {
        let checked = check_as_terraform(evaluation);
        let mut text = String::new();
        if checked.report.blocks() {
            text += &report_text(&workspace, &checked);
            text.push('\n');
        }
        text += &Preview::new(evaluation, &checked.secrets)?.text();
        Ok(text)
    });
    Ok(json!({ "text": text.await? }))
}

/// The source behind the plan is the module in the plan's folder, or else the module of `source_file`.
async fn check_plan(
    server: &mut Server,
    host: &dyn Host,
    plan: &str,
    source_file: Option<String>,
) -> Result<Json, Failure> {
    let editor = &server.editor;
    let host = editor.host_for(host, source_file.as_deref().unwrap_or(plan)).await;
    let mut workspace = Workspace::open(&host, editor.options()).await?;
    if let Some(source_file) = &source_file
        && matches!(Role::of(source_file), Some(Role::Variables | Role::Module))
    {
        use_module_of(editor, &mut workspace, source_file, plan).await?;
    }
    let checked = driver::check_paths(&workspace, &[plan.into()]).await?;
    let outcome = CommandOutcome::new(editor, &workspace, plan, &checked);
    Ok(outcome.show(server))
}

/// Sets `--module` and `--env` from a file's environment, unless the plan lies beside another module.
async fn use_module_of(
    editor: &Editor,
    workspace: &mut Workspace<'_>,
    source_file: &str,
    plan: &str,
) -> Result<(), Failure> {
    let host = workspace.host;
    let module = editor.shown_environment(workspace, source_file).await?.folder;
    let plan_folder = path::join(plan, "..");
    if module != plan_folder && has_source(&host.list_dir(&plan_folder).await.unwrap_or_default()) {
        return Ok(());
    }
    // Naming a module allows it to be read. This name may come from tfgate.hcl, so it must be within the project.
    workspace.files.boundary.allow_project(host, &path::join(source_file, "..")).await;
    if let Err(why) = workspace.files.boundary.inspect(host, &module).await {
        return Err(Failure::unreadable(&workspace.files.display(&module), why));
    }
    let chosen = editor.environments_of(workspace, source_file).await?.chosen;
    let are_declared = !workspace.project.environments.is_empty();
    if are_declared && let Some(Environment { name: Some(name), .. }) = chosen {
        workspace.options.environments.push(name.into());
    }
    workspace.options.module = Some(module);
    Ok(())
}

/// Runs a test file, or else all the tests in a file's folder.
async fn run_tests(server: &mut Server, host: &dyn Host, file: &str) -> Result<Json, Failure> {
    let editor = &server.editor;
    let host = editor.host_for(host, file).await;
    let workspace = Workspace::without_settings(&host, editor.options()).await;
    let tests = if Role::of(file) == Some(Role::Test) { file.into() } else { path::join(file, "..") };
    let checked = driver::test_policies(&workspace, &[tests]).await?;
    let outcome = CommandOutcome::new(editor, &workspace, file, &checked);
    Ok(outcome.show(server))
}

fn report_text(workspace: &Workspace, checked: &Checked) -> String {
    checked.report.render(Format::Text, &workspace.files.sources, &checked.secrets, false)
}

/// What checking a plan or running tests has found.
struct CommandOutcome {
    text: String,
    blocks: bool,
    problems: Problems,
}

impl CommandOutcome {
    fn new(editor: &Editor, workspace: &Workspace, file: &str, checked: &Checked) -> CommandOutcome {
        let mut problems = Problems::default();
        diagnostics::add_findings(&mut problems, editor, workspace, file, checked);
        CommandOutcome { text: report_text(workspace, checked), blocks: checked.report.blocks(), problems }
    }

    /// Marks the findings in the files, shows the report's summary as a message, and returns the command's answer.
    fn show(self, server: &mut Server) -> Json {
        server.command_problems = self.problems;
        server.needs_check = true;
        let kind = if self.blocks { MessageType::Warning } else { MessageType::Info };
        let summary = self.text.lines().last();
        server.outbox.notify("window/showMessage", json!({ "type": kind, "message": summary }));
        json!({ "text": self.text, "blocks": self.blocks })
    }
}
