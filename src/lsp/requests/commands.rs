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
use crate::lsp::environments::Selection;
use crate::lsp::problems::Problems;
use crate::lsp::rpc::{REQUEST_FAILED, Refusal};
use crate::lsp::{Server, diagnostics, uri};
use crate::preview::Preview;
use crate::project::Environment;
use crate::project::{Role, has_source};
use crate::report::Format;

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

pub async fn answer(server: &mut Server, host: &dyn Host, params: Params) -> Result<Json, Refusal> {
    let argument = |at: usize| params.arguments.get(at)?.as_deref();
    let path = |at: usize| uri::to_path(&argument(at)?.into());
    let file = path(0).ok_or(Refusal::new(ErrorCodes::InvalidParams, "the first argument must be a file's URI"))?;
    let answer = match params.command.as_str() {
        ENVIRONMENTS => selection(&server.editor, host, &file).await.map(described),
        CHOOSE => choose(server, host, &file, argument(1)).await,
        PREVIEW => preview(&server.editor, host, &file).await,
        CHECK_PLAN => check_plan(&server.editor, host, &file, path(1)).await.map(|run| run.show(server)),
        TEST => test(&server.editor, host, &file).await.map(|run| run.show(server)),
        _ => return Err(Refusal::new(ErrorCodes::InvalidParams, "there is no such command")),
    };
    answer.map_err(|failure| Refusal::new(REQUEST_FAILED, failure.to_string().trim_start_matches("error: ").trim_end()))
}

async fn selection(editor: &Editor, host: &dyn Host, file: &str) -> Result<Selection, Failure> {
    let host = editor.host_for(host, file).await;
    editor.environments_of(&Workspace::open(&host, editor.options()).await?, file).await
}

fn described(Selection { all, chosen, shown, to_check: checked }: Selection) -> Json {
    let name = |environment: Environment| json!(environment.name);
    let [all, checked] = [all, checked].map(|some| some.into_iter().map(name).collect::<Json>());
    json!({ "all": all, "checked": checked, "chosen": chosen.map(name), "shown": shown.map(name) })
}

/// No name takes back the choice. The answer is for `initializationOptions`.
async fn choose(server: &mut Server, host: &dyn Host, file: &str, name: Option<&str>) -> Result<Json, Failure> {
    let own = selection(&server.editor, host, file).await?.all;
    let choices = &mut server.editor.environments.choices;
    choices.retain(|earlier| own.iter().all(|environment| environment.name.as_ref() != Some(earlier)));
    choices.splice(..0, name.map(Into::into));
    server.is_stale = true;
    Ok(json!({ "environments": choices }))
}

async fn preview(editor: &Editor, host: &dyn Host, file: &str) -> Result<Json, Failure> {
    let host = editor.host_for(host, file).await;
    let workspace = Workspace::open(&host, editor.options()).await?;
    let environment = editor.shown(&workspace, file).await?;
    let text = driver::evaluate(&workspace, &environment, None, |evaluation| {
        let Checked { report, secrets } = &check_as_terraform(evaluation);
        let errors =
            report.blocks().then(|| report.render(Format::Text, &workspace.files.sources, secrets, false) + "\n");
        Ok(errors.unwrap_or_default() + &Preview::new(evaluation, secrets)?.text())
    });
    Ok(json!({ "text": text.await? }))
}

/// The source behind the plan is the module in its folder, or else that of the other file.
async fn check_plan(editor: &Editor, host: &dyn Host, plan: &str, other: Option<String>) -> Result<Run, Failure> {
    let host = editor.host_for(host, other.as_deref().unwrap_or(plan)).await;
    let mut workspace = Workspace::open(&host, editor.options()).await?;
    let folder = path::join(plan, "..");
    let is_beside_source = has_source(&host.list_dir(&folder).await.unwrap_or_default());
    if let Some(other) = other.filter(|other| matches!(Role::of(other), Some(Role::Variables | Role::Module))) {
        let environment = editor.shown(&workspace, &other).await?;
        if !is_beside_source || environment.folder == folder {
            // Naming a module lets it be read, and this name may come from tfgate.hcl.
            workspace.files.boundary.allow_project(&host, &path::join(&other, "..")).await;
            let found = workspace.files.boundary.inspect(&host, &environment.folder).await;
            found.map_err(|why| Failure::unreadable(&workspace.files.display(&environment.folder), why))?;
            let is_declared = !workspace.project.environments.is_empty();
            let chosen = editor.environments_of(&workspace, &other).await?.chosen.filter(|_| is_declared);
            workspace.options.environments.extend(chosen.and_then(|chosen| chosen.name).map(String::from));
            workspace.options.module = Some(environment.folder);
        }
    }
    Ok(Run::new(editor, &workspace, plan, driver::check_paths(&workspace, &[plan.into()]).await?))
}

async fn test(editor: &Editor, host: &dyn Host, file: &str) -> Result<Run, Failure> {
    let host = editor.host_for(host, file).await;
    let workspace = Workspace::without_settings(&host, editor.options()).await;
    let tests = if Role::of(file) == Some(Role::Test) { file.into() } else { path::join(file, "..") };
    Ok(Run::new(editor, &workspace, file, driver::test_policies(&workspace, &[tests]).await?))
}

/// What a command has found.
struct Run {
    text: String,
    blocks: bool,
    problems: Problems,
}

impl Run {
    fn new(editor: &Editor, workspace: &Workspace, file: &str, checked: Checked) -> Run {
        let text = checked.report.render(Format::Text, &workspace.files.sources, &checked.secrets, false);
        let mut run = Run { text, blocks: checked.report.blocks(), problems: Problems::default() };
        diagnostics::add_findings(&mut run.problems, editor, workspace, file, &checked);
        run
    }

    /// Marks the findings in the files, and announces the report's summary.
    fn show(self, server: &mut Server) -> Json {
        (server.commanded, server.is_stale) = (self.problems, true);
        let kind = if self.blocks { MessageType::Warning } else { MessageType::Info };
        server.outbox.notify("window/showMessage", json!({ "type": kind, "message": self.text.lines().last() }));
        json!({ "text": self.text, "blocks": self.blocks })
    }
}
