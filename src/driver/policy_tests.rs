//! What `tfgate test` does.

use super::Workspace;
use super::policy_files::{find_at, find_named, named_input_sources};
use super::repositories::Repositories;
use crate::check::Checked;
use crate::eval::Runtime;
use crate::failure::Failure;
use crate::files::LoadError;
use crate::policy::testing::{AvailablePolicies, TEST_ENDING, TestRunner};
use crate::policy::{EngineContext, InputValues, POLICY_ENDING, PolicyLoader, refuse_faulty};
use crate::report::{Report, Tally};
use crate::source::{Fault, Span};

pub async fn test_policies(workspace: &Workspace<'_>, paths: &[String]) -> Result<Checked, Failure> {
    let Workspace { host, files, options, .. } = workspace;
    let tests = find_named(workspace, paths, TEST_ENDING).await?;
    let has_named_policies = !options.policies.is_empty();
    let policies = if has_named_policies {
        find_named(workspace, &options.policies, POLICY_ENDING).await?
    } else {
        policies_beside(workspace, paths).await?
    };
    let input_sources = named_input_sources(workspace, &Repositories::default()).await?;
    let input_values: Vec<InputValues> = input_sources.into_iter().map(|source| source.given).collect();

    // Reading everything first spares running the tests again for each file that they ask for.
    let ask_for_every_file = || {
        for file in tests.iter().chain(&policies) {
            _ = files.node(file);
        }
    };
    files.run_until_loaded(*host, ask_for_every_file).await;

    let loader = PolicyLoader::default();
    let tests_whole_folders = !has_named_policies && !paths.iter().any(|path| is_file_name(path));
    let available =
        if has_named_policies { AvailablePolicies::Named(&policies) } else { AvailablePolicies::Found(&policies) };
    let run_tests = |_: &Runtime| {
        let mut runner =
            TestRunner::new(&loader, EngineContext { files, input_values: &input_values, now: host.context().now });
        // Every test runs before any error is returned, so that one round of fetching brings all their files.
        let outcomes: Vec<_> = tests.iter().map(|test| runner.run(test, available)).collect();
        for outcome in outcomes {
            outcome?;
        }
        // A policy in a folder that is tested must load, even if no test runs it.
        if tests_whole_folders {
            refuse_faulty(&loader.select(files, &policies)?).map_err(LoadError::Faulty)?;
        }
        if runner.score.passed + runner.score.failed == 0 {
            return Err(Fault::new(Span::NONE, "the test files hold no mock to run").into());
        }
        let tally = Tally { tests: Some(runner.score), ..Tally::default() };
        let report = Report { findings: runner.findings, checked: tally, ..Report::default() };
        Ok(Checked { report, secrets: runner.secrets })
    };
    workspace.load(run_tests).await
}

/// The policy files in the named folders, and in the folders of the named files. There need not be any.
async fn policies_beside(workspace: &Workspace<'_>, paths: &[String]) -> Result<Vec<String>, Failure> {
    let mut policies = Vec::new();
    for written in paths {
        let folder = if is_file_name(written) { format!("{written}/..") } else { written.clone() };
        policies.extend(find_at(workspace, &folder, POLICY_ENDING).await?);
    }
    policies.sort();
    policies.dedup();
    Ok(policies)
}

fn is_file_name(path: &str) -> bool {
    path.ends_with(".hcl")
}
