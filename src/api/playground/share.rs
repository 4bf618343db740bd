//! A copy of the files that may go into a link: no plan, and no secret.

use std::collections::BTreeSet;

use serde::Serialize;

use super::survey::{self, FileRole};
use crate::driver::{self, Workspace};
use crate::failure::Failure;
use crate::files::path;
use crate::meter::Budget;
use crate::module::config::{Variable, parse_variables_file};
use crate::plan::Plan;
use crate::secrets::{Clean, Secrets};
use crate::source::{self, Tier};
use crate::syntax::{Expr, ExprKind, Operator};
use crate::value::{Marks, Value};

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Shareable {
    files: Vec<SharedFile>,
    /// Each path with the reason.
    left_out: Vec<(Clean, &'static str)>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct SharedFile {
    path: Clean,
    text: Clean,
    /// How many places were blanked.
    removed: usize,
}

pub async fn copy(workspace: &Workspace<'_>, paths: &[String]) -> Result<Shareable, Failure> {
    let roles = survey::roles(workspace, paths).await;
    let mut secrets = secrets_in(workspace, paths, &roles).await?;
    let (files, mut kept, mut left_out) = (&workspace.files, Vec::new(), Vec::new());
    for (written, role) in paths.iter().zip(roles) {
        match role {
            FileRole::Plan => left_out.push((written, "a plan is never shared")),
            FileRole::Other => left_out.push((written, "its secrets could not be told from the rest")),
            _ => match files
                .run_until_loaded(workspace.host, || files.source(&workspace.locate(written), Tier::Scratch))
                .await
            {
                Ok(source) if survey::holds_plan(&source.text) => left_out.push((written, "it holds part of a plan")),
                Ok(source) => kept.push(source),
                Err(why) => return Err(Failure::unreadable(written, why)),
            },
        }
    }
    let texts = secrets.blank_whole(&kept);
    let shared = kept.iter().zip(texts);
    Ok(Shareable {
        files: shared
            .map(|(source, (text, removed))| SharedFile { path: Clean::of_name(&source.name), text, removed })
            .collect(),
        left_out: left_out.into_iter().map(|(path, why)| (Clean::of_name(path), why)).collect(),
    })
}

/// The values that a secret's validations list, or say that it equals, are secrets too.
fn add_choices(variable: &Variable, secrets: &mut Secrets) {
    let conditions = variable.block.body.blocks_of("validation").filter_map(|block| block.body.expr("condition"));
    let offers = conditions.flat_map(Expr::walk).filter(|expr| match &expr.kind {
        ExprKind::Binary(_, rest) => rest.iter().any(|(operator, _)| *operator == Operator::Equal),
        kind => matches!(kind, ExprKind::Tuple(_)),
    });
    for choice in offers.flat_map(Expr::children) {
        if let ExprKind::String(text) = &choice.kind
            && !text.is_empty()
        {
            secrets.add(&variable.name, &Value::string(text.clone()).at(choice.span).marked(Marks::SENSITIVE));
        }
    }
}

/// Those of every module, alone and with each variables file, and of every plan.
async fn secrets_in(workspace: &Workspace<'_>, paths: &[String], roles: &[FileRole]) -> Result<Secrets, Failure> {
    let (mut secrets, mut modules, mut environments) = (Secrets::default(), BTreeSet::new(), Vec::new());
    for (written, role) in paths.iter().zip(roles) {
        let file = workspace.locate(written);
        match role {
            FileRole::Module => drop(modules.insert(path::join(&file, ".."))),
            FileRole::Variables | FileRole::Deployment => {
                environments.extend(driver::environments_of(workspace, &file).await.unwrap_or_default());
                environments.extend(driver::one_environment(workspace, Some(written)).await);
            }
            FileRole::Plan => {
                let bytes = workspace.host.read_file(&file).await.unwrap_or_default();
                // A plan that cannot be read has no secrets to teach, and is left out like any other.
                let _ = Plan::read(&source::decode(&bytes)).and_then(|plan| plan.collect_secrets(&mut secrets));
            }
            _ => {}
        }
    }
    for folder in &modules {
        environments.push(driver::environment_in(workspace, folder.clone(), None).await);
    }
    let mut evaluated_files = BTreeSet::new();
    for environment in &environments {
        let found = driver::evaluate(workspace, environment, None, |evaluation| {
            evaluated_files.extend(evaluation.inputs().files.iter().map(|name| workspace.locate(name)));
            evaluation.collect_secrets(&mut secrets);
            let variables = evaluation.config().sites.iter().flat_map(|site| site.module.variables());
            variables.filter(|variable| variable.is_secret()).for_each(|variable| add_choices(variable, &mut secrets));
            Ok(())
        });
        if let (Err(failure), true) = (found.await, modules.contains(&environment.folder)) {
            return Err(
                failure.help("secrets are found by evaluating the module, so nothing is shared until it can be")
            );
        }
    }
    for (written, role) in paths.iter().zip(roles) {
        let file = workspace.locate(written);
        if matches!(role, FileRole::Variables) && !evaluated_files.contains(&file) {
            hide_every_value(workspace, &file, &mut secrets).await;
        }
    }
    Ok(secrets)
}

/// Without its module, nothing says which values of a variables file are sensitive.
async fn hide_every_value(workspace: &Workspace<'_>, file: &str, secrets: &mut Secrets) {
    let parse = || {
        let _budget = Budget::open();
        parse_variables_file(&workspace.runtime(&workspace.files.cwd), file)
    };
    let (body, faults) = workspace.files.run_until_loaded(workspace.host, parse).await.unwrap_or_default();
    for attribute in &body.attributes {
        secrets.hide_span(attribute.value.span);
        if !faults.is_empty() {
            secrets.hide_variable(&attribute.name.text);
        }
    }
}
