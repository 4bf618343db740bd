//! The JavaScript API's side in the core: a request in JSON, and its reply in JSON.

mod answer;
mod playground;
mod request;
#[cfg(test)]
mod typescript;

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::value::RawValue;

use crate::check::Checked;
use crate::deploy::{self, Event, Goal};
use crate::driver::{self, Options, Workspace};
use crate::failure::Failure;
use crate::host::DeployHost;
use crate::report::{Document, Format, Redacted, nested};
use crate::secrets::Clean;
use answer::{DeployAnswer, EvaluateAnswer, PreviewAnswer, ReportAnswer};
use request::Request;

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Reply {
    Answer(Box<RawValue>),
    Failure { message: Clean, help: Option<Clean> },
}

/// The listener hears the events of a deployment, each in JSON.
pub async fn call(host: &dyn DeployHost, request: &str, listener: impl Fn(&str)) -> String {
    let request = Request::read(request);
    let secrets = request::secrets(request.as_ref().ok(), &host.context().env);
    let reply = match async { answer(host, request?, listener).await }.await {
        Ok(answer) => Reply::Answer(nested(answer)),
        Err(Failure { message, help, .. }) => {
            Reply::Failure { message: secrets.clean(&message), help: help.map(|help| secrets.clean(&help)) }
        }
    };
    json(&reply)
}

async fn answer(host: &dyn DeployHost, request: Request, listener: impl Fn(&str)) -> Result<String, Failure> {
    match request {
        Request::Check(request) => {
            let options = Options { baseline: request.baseline, ..request.inputs.options() };
            let paths = request.paths.unwrap_or_default();
            let workspace = Workspace::open_for(host, request.policies.added_to(options), &paths).await?;
            let checked = driver::check_paths(&workspace, &paths).await?;
            Ok(report(&workspace, &checked, &request.formats.unwrap_or_default()).await)
        }
        Request::Test(request) => {
            let workspace = Workspace::without_settings(host, request.policies.added_to(Options::default())).await;
            let paths = request.paths.unwrap_or_else(|| vec![".".into()]);
            Ok(report(
                &workspace,
                &driver::test_policies(&workspace, &paths).await?,
                &request.formats.unwrap_or_default(),
            )
            .await)
        }
        Request::Preview(request) => {
            let workspace = Workspace::open_for(host, request.inputs.options(), request.path.as_slice()).await?;
            let shown =
                driver::preview(&workspace, request.path.as_deref(), |preview| (preview.document(), preview.text()));
            let ((preview, text), Checked { report, secrets }) = shown.await?;
            let report = Redacted::new(&report, &workspace.files.sources, &secrets);
            Ok(json(&PreviewAnswer { preview, text, report: Document::of(&report) }))
        }
        Request::Evaluate(request) => {
            let workspace = Workspace::open_for(host, request.inputs.options(), &[]).await?;
            let (all, Checked { report, secrets }) =
                driver::evaluate_expressions(&workspace, &request.expressions).await?;
            let (results, texts) = all.iter().map(|evaluated| (nested(evaluated.json()), evaluated.text())).unzip();
            let report = Redacted::new(&report, &workspace.files.sources, &secrets);
            Ok(json(&EvaluateAnswer { results, texts, report: Document::of(&report) }))
        }
        Request::Playground(request) => playground::answer(host, request).await,
        Request::Deploy(request) => Ok(deployment(host, request.towards(Goal::Deploy), listener).await),
        Request::Destroy(request) => Ok(deployment(host, request.towards(Goal::Destroy), listener).await),
    }
}

async fn report(workspace: &Workspace<'_>, checked: &Checked, formats: &[Format]) -> String {
    let (report, setting) = driver::redact(workspace, checked, formats).await;
    let rendered = formats.iter().map(|&format| (format, report.render(format, &setting))).collect::<BTreeMap<_, _>>();
    json(&ReportAnswer { report: Document::of(&report), rendered })
}

async fn deployment(host: &dyn DeployHost, request: deploy::Request, listener: impl Fn(&str)) -> String {
    let outcome = deploy::run(host, &request, async |event: Event| listener(&json(&event))).await;
    json(&DeployAnswer { outcome, status: outcome.status() })
}

fn json(value: &impl Serialize) -> String {
    // Only a map whose keys are not strings fails to be written, and answers have none.
    serde_json::to_string(value).unwrap_or_default()
}
