//! The calls that only the playground makes. Scripts may not rely on them.

mod outline;
mod share;
mod simulate;
mod survey;

use serde::{Deserialize, Serialize};

use super::json;
use crate::driver::{self, Options, Workspace};
use crate::failure::Failure;
use crate::host::Host;
use crate::rules::description;

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "PlaygroundRequest"))]
#[serde(tag = "call", rename_all = "lowercase")]
pub enum Request {
    Survey { paths: Vec<String> },
    Outline { path: String },
    Evaluate { path: Option<String>, expression: String },
    Share { paths: Vec<String> },
    Explain { rule: String },
    Simulate { runs: Vec<simulate::Run> },
}

/// What each call resolves to.
#[cfg(test)]
#[derive(ts_rs::TS)]
#[expect(dead_code, reason = "only its TypeScript is used")]
pub struct PlaygroundAnswers {
    survey: survey::Survey,
    outline: outline::Outline,
    evaluate: Option<(String, bool)>,
    share: share::Shareable,
    explain: Option<RuleExplanation>,
    simulate: simulate::Timeline,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct RuleExplanation {
    summary: String,
    why: String,
    /// Lines of prose and blocks of code, by turns.
    examples: Vec<String>,
}

pub async fn answer(host: &dyn Host, request: Request) -> Result<String, Failure> {
    Ok(match request {
        Request::Survey { paths } => json(&survey::of(&lenient(host).await, &paths).await),
        Request::Outline { path } => {
            json(&outline::of(&Workspace::open(host, Options::default()).await?, &path).await?)
        }
        Request::Evaluate { path, expression } => json(&evaluate(&lenient(host).await, path, expression).await?),
        Request::Share { paths } => json(&share::copy(&lenient(host).await, &paths).await?),
        Request::Explain { rule } => json(&explanation(&rule)),
        Request::Simulate { runs } => json(&simulate::last_of(host.context().now, runs)?),
    })
}

/// A broken `tfgate.hcl` is for the check to report.
async fn lenient(host: &dyn Host) -> Workspace<'_> {
    match Workspace::open(host, Options::default()).await {
        Ok(workspace) => workspace,
        Err(_) => Workspace::without_settings(host, Options::default()).await,
    }
}

/// The result in HCL, and whether it is an error. A module is in scope if the path stands for exactly one.
async fn evaluate(
    workspace: &Workspace<'_>,
    path: Option<String>,
    expression: String,
) -> Result<Option<(String, bool)>, Failure> {
    let environment =
        if path.is_some() { driver::one_environment(workspace, path.as_deref()).await.ok() } else { None };
    let (results, _) = driver::evaluate_expressions_in(workspace, environment.as_ref(), &[expression]).await?;
    Ok(results.first().map(|result| (result.text(), result.is_error())))
}

/// Of a built-in rule. A user's policy is explained by its own text, which its findings point to.
fn explanation(id: &str) -> Option<RuleExplanation> {
    let rule = description::chapters().into_iter().flat_map(|chapter| chapter.rules).find(|rule| rule.id == id)?;
    let apart = description::replace_code_blocks(rule.examples, |_, _, code| format!("\0{code}\0"));
    let examples = apart.split('\0').map(|part| part.trim().into()).collect();
    Some(RuleExplanation { summary: rule.summary, why: rule.why, examples })
}
