//! Finding and loading the user's policies, and the values for their inputs.

use super::Workspace;
use super::repositories::Repositories;
use super::subject::refuse_empty_path;
use crate::check::{Checked, INPUT_PREFIX, InputChannel, InputSource, Policies, read_input_file};
use crate::eval::Runtime;
use crate::failure::Failure;
use crate::files::{LoadError, Unread};
use crate::host::HostError;
use crate::policy::{self, InputValues, POLICY_ENDING, PolicyLoader, SelectedPolicies, refuse_faulty};
use crate::project::{PolicySource, Reach};
use crate::report::Report;
use crate::rules::description::Description;
use crate::source::Fault;

/// The policies of a run that checks these paths, and the repositories that both lie in.
pub(super) async fn load_for_run<'w>(
    workspace: &'w Workspace<'_>,
    checked_paths: &[String],
) -> Result<(Policies<'w>, Repositories), Failure> {
    let context = workspace.host.context();
    let selections = selected_policies(workspace).await?;
    let folders: Vec<&str> = selections.iter().map(SelectedPolicies::folder).collect();
    let repositories = Repositories::find(workspace, checked_paths, &folders).await;
    repositories.refuse_cache_in_reach(workspace).await?;
    let reaches = repositories.reaches(workspace).await;

    let mut input_sources = named_input_sources(workspace, &repositories).await?;
    input_sources.push(InputSource {
        channel: InputChannel::Settings,
        given: InputValues::Values(workspace.project.policy_inputs.clone()),
        reach: reaches.settings.clone(),
    });
    input_sources.push(InputSource {
        channel: InputChannel::PlainVariable,
        given: InputValues::environment(&context.env, ""),
        reach: Reach::default(),
    });
    Ok((Policies::new(selections, input_sources, reaches, &workspace.files, context.now), repositories))
}

/// The user's policies, for `tfgate rules`. It fails if one does not load.
pub async fn describe_policies(workspace: &Workspace<'_>) -> Result<Vec<Description>, Failure> {
    let (policies, _) = load_for_run(workspace, &[]).await?;
    policies.descriptions()
}

/// What is wrong with policy files themselves, whatever they are applied to.
pub async fn lint_policies(workspace: &Workspace<'_>, paths: &[String]) -> Result<Checked, Failure> {
    let selections = parse(workspace, &find_named(workspace, paths, POLICY_ENDING).await?).await?;
    refuse_faulty(&selections).map_err(|faults| Failure::at(&faults, &workspace.files.sources))?;
    let findings = selections.iter().flat_map(SelectedPolicies::warnings).cloned().collect();
    Ok(Checked { report: Report { findings, ..Report::default() }, ..Checked::default() })
}

/// Those of `--policy` and of `tfgate.hcl`.
async fn selected_policies(workspace: &Workspace<'_>) -> Result<Vec<SelectedPolicies>, Failure> {
    let mut files = find_named(workspace, &workspace.options.policies, POLICY_ENDING).await?;
    for place in &workspace.project.policies {
        let found = workspace.load(|_| policy::find_files(&workspace.files, place, POLICY_ENDING)).await?;
        refuse_none_found(workspace, &found, place, POLICY_ENDING)?;
        files.extend(found);
    }
    for source in &workspace.project.policy_sources {
        files.extend(find_fetched(workspace, source).await?);
    }
    files.sort();
    files.dedup();
    let selections = parse(workspace, &files).await?;
    let is_empty =
        |selection: &SelectedPolicies| selection.policies().next().is_none() && selection.faults().next().is_none();
    if !files.is_empty() && selections.iter().all(is_empty) {
        return Err(Failure::new("the policy files hold no policy"));
    }
    Ok(selections)
}

/// The policy files of a module source. A run never goes on without them.
async fn find_fetched(workspace: &Workspace<'_>, source: &PolicySource) -> Result<Vec<String>, Failure> {
    let PolicySource { package, subfolder, span } = source;
    let files = &workspace.files;
    let attempt = |_: &Runtime| {
        let fetched = match workspace.library.fetched.open(files, package) {
            Ok(fetched) if !fetched.record.is_branch => fetched,
            Ok(_) => return Err(source.branch_fault().into()),
            Err(Unread::Pending) => return Err(LoadError::Unread(package.name.clone(), Unread::Pending)),
            Err(_) => {
                let fault = Fault::new(*span, format!("the policies of {} are not in the cache", package.shown));
                return Err(fault.help("run tfgate fetch".to_string()).into());
            }
        };
        let found = match fetched.folder(files, subfolder) {
            Ok(folder) => policy::find_files(files, &folder, POLICY_ENDING),
            Err(why) => Err(LoadError::Unread(package.name.clone(), why)),
        };
        match found {
            Ok(found) if !found.is_empty() => Ok(found),
            Ok(_) | Err(LoadError::Unread(_, Unread::Failed(HostError::NotFound))) => {
                Err(Fault::new(*span, format!("there are no *{POLICY_ENDING} files at this source")).into())
            }
            Err(error) => Err(error),
        }
    };
    workspace.load(attempt).await
}

async fn parse(workspace: &Workspace<'_>, files: &[String]) -> Result<Vec<SelectedPolicies>, Failure> {
    let loader = PolicyLoader::default();
    workspace.load(|_| loader.select(&workspace.files, files)).await
}

/// From `--input`, the prefixed environment variables and `--input-file`, the strongest first.
pub(super) async fn named_input_sources(
    workspace: &Workspace<'_>,
    repositories: &Repositories,
) -> Result<Vec<InputSource>, Failure> {
    let Workspace { host, options, .. } = workspace;
    let flags = InputValues::Text(options.inputs.iter().cloned().collect());
    let variables = InputValues::environment(&host.context().env, INPUT_PREFIX);
    let mut sources = vec![
        InputSource { channel: InputChannel::Flag, given: flags, reach: Reach::default() },
        InputSource { channel: InputChannel::PrefixedVariable, given: variables, reach: Reach::default() },
    ];
    for written in options.input_files.iter().rev() {
        let file = workspace.locate(written);
        workspace.files.boundary.allow(*host, &file).await;
        let values = workspace.load(|runtime| read_input_file(runtime, &file)).await?;
        let reach = repositories.reach_of_named(*host, &file).await;
        sources.push(InputSource { channel: InputChannel::InputFile, given: InputValues::Values(values), reach });
    }
    Ok(sources)
}

/// The files with this ending at or below paths that the user has named, in order. Each path must have some.
pub(super) async fn find_named(
    workspace: &Workspace<'_>,
    paths: &[String],
    ending: &str,
) -> Result<Vec<String>, Failure> {
    refuse_empty_path(paths)?;
    let mut files = Vec::new();
    for written in paths {
        let found = find_at(workspace, written, ending).await?;
        refuse_none_found(workspace, &found, &workspace.locate(written), ending)?;
        files.extend(found);
    }
    files.sort();
    files.dedup();
    Ok(files)
}

/// Naming a folder allows it to be read. So does naming a file in it, since a folder's policies share their locals.
pub(super) async fn find_at(workspace: &Workspace<'_>, written: &str, ending: &str) -> Result<Vec<String>, Failure> {
    let place = workspace.locate(written);
    workspace.files.boundary.allow(workspace.host, &place).await;
    let found = workspace.load(|_| policy::find_files(&workspace.files, &place, ending)).await?;
    if found == [place] {
        workspace.files.boundary.allow(workspace.host, &workspace.locate(&format!("{written}/.."))).await;
    }
    Ok(found)
}

fn refuse_none_found(workspace: &Workspace, found: &[String], place: &str, ending: &str) -> Result<(), Failure> {
    if found.is_empty() {
        let failure = Failure::new(format!("there are no *{ending} files in {}", workspace.files.display(place)));
        return Err(failure.help(format!("a file is found only if its name ends so, as in tags{ending}")));
    }
    Ok(())
}
