//! What `tfgate preview` and `tfgate eval` do.

use super::{Workspace, evaluate, one_environment, release};
use crate::check::{Checked, check_as_terraform};
use crate::eval::Runtime;
use crate::failure::Failure;
use crate::preview::Preview;
use crate::preview::expressions::{Evaluated, NoModule, evaluate_all};
use crate::project::Environment;
use crate::secrets::Secrets;

/// Gives what `show` makes of the preview, with Terraform's own findings.
pub async fn preview<T>(
    workspace: &Workspace<'_>,
    path: Option<&str>,
    show: impl Fn(&Preview) -> T,
) -> Result<(T, Checked), Failure> {
    let path = match path {
        None | Some(".") => workspace.options.module.as_deref().or(path),
        Some(_) => path,
    };
    let environment = one_environment(workspace, path).await?;
    evaluate(workspace, &environment, None, |evaluation| {
        let checked = check_as_terraform(evaluation);
        let shown = show(&Preview::new(evaluation, &checked.secrets)?);
        Ok((shown, checked))
    })
    .await
}

/// The expressions see a module if the options name one or give it values. Terraform's findings on it come along.
pub async fn evaluate_expressions(
    workspace: &Workspace<'_>,
    texts: &[String],
) -> Result<(Vec<Evaluated>, Checked), Failure> {
    let options = &workspace.options;
    let environment = if options.module.is_some() || options.picks_environments() {
        Some(one_environment(workspace, options.module.as_deref()).await?)
    } else if !options.variables.is_empty() && workspace.is_module(&workspace.files.cwd).await {
        Some(one_environment(workspace, Some(".")).await?)
    } else {
        None
    };
    evaluate_expressions_in(workspace, environment.as_ref(), texts).await
}

pub async fn evaluate_expressions_in(
    workspace: &Workspace<'_>,
    environment: Option<&Environment>,
    texts: &[String],
) -> Result<(Vec<Evaluated>, Checked), Failure> {
    let Some(environment) = environment else {
        let here = Environment { folder: workspace.files.cwd.clone(), ..Environment::default() };
        let attempt = |runtime: &Runtime| {
            if release::choose(workspace, &here, None, runtime).is_err() {
                return Ok(None);
            }
            Ok(Some(evaluate_all(texts, &NoModule, runtime, &Secrets::default())))
        };
        let results = workspace.run_until_loaded(&workspace.files.cwd, attempt).await?;
        return Ok((results, Checked::default()));
    };
    evaluate(workspace, environment, None, |evaluation| {
        let checked = check_as_terraform(evaluation);
        let results = evaluate_all(texts, &evaluation.root_scope(), evaluation.runtime(), &checked.secrets);
        Ok((results, checked))
    })
    .await
}
