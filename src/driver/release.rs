//! Looking for what names the release that runs a root module. `docs/releases.md` gives the order.

use super::Workspace;
use crate::eval::Runtime;
use crate::files::{Files, Unread, path};
use crate::finding::Finding;
use crate::inventory::PlanFile;
use crate::module::config::{Registry, is_only_for_opentofu};
use crate::project::Environment;
use crate::release::{DEFAULT_TERRAFORM, Program, Release, VERSION_FILES};
use crate::rules::terraform;
use crate::source::decode;
use crate::version::Version;

/// Gives the runtime the release that is named. What that leaves open is for the signs in the configuration.
/// It returns a warning if it has passed over a version file.
pub fn choose(
    workspace: &Workspace,
    environment: &Environment,
    plan: Option<&PlanFile>,
    runtime: &Runtime,
) -> Result<Option<Finding>, Unread> {
    let Workspace { files, options, project, .. } = workspace;
    let running = options.running_release.as_ref();
    let mut program = running.map(|release| release.program);
    // A repository's own files must not hide a `.tofu` file from a mandatory policy that comes from outside it.
    let heeds_repository = !environment.ignores_hints;
    let from_settings = project.release.clone().filter(|_| heeds_repository);
    for release in [from_settings, plan.and_then(of_plan), running.cloned()].into_iter().flatten() {
        // Whatever is said of another program cannot hold for the one that we run ourselves.
        if release.is_named() && program.is_none_or(|program| program == release.program) {
            runtime.set_release(release);
            return Ok(None);
        }
    }
    if files.entries(&environment.folder).is_ok_and(|entries| is_only_for_opentofu(&entries)) {
        program = program.or(Some(Program::OpenTofu));
    }
    let start = workspace.staged_from.as_ref().unwrap_or(&environment.folder);
    let mut warning = None;
    if let Some(release) = in_version_files(files, start, program)?.filter(|_| heeds_repository) {
        warning = refusal_by_root(workspace, environment, &release, runtime)?;
        if warning.is_none() {
            runtime.set_release(release);
            return Ok(None);
        }
    }
    if let Some(release) = running {
        runtime.set_release(release.clone());
    } else if environment.ignores_tofu_files {
        runtime.set_release(Release::of_program(Program::Terraform, ""));
    } else if options.first_plan && program.is_none() {
        runtime.set_release(Release::exactly(Program::Terraform, DEFAULT_TERRAFORM, "--first-plan"));
    }
    Ok(warning)
}

/// A plan has a version, but does not say of which program.
fn of_plan(file: &PlanFile) -> Option<Release> {
    let version = Version::parse(file.plan.terraform_version.as_ref()?)?;
    let providers = file.plan.configuration.providers.values().map(|provider| &*provider.full_name);
    // Terraform has written `complete` since 1.8, and OpenTofu never has.
    let terraform_would_say = version >= Version::new(1, 8, 0) && version < DEFAULT_TERRAFORM;
    let program = match Registry::behind(providers) {
        _ if file.plan.complete.is_some() => Program::Terraform,
        Some(Registry::OpenTofu) => Program::OpenTofu,
        None if terraform_would_say => Program::OpenTofu,
        _ => Program::Terraform,
    };
    Some(Release::exactly(program, version, "the plan"))
}

/// The release in the nearest folder that names one, from this folder up to the top of the project.
fn in_version_files(files: &Files, start: &str, program: Option<Program>) -> Result<Option<Release>, Unread> {
    // Every file is asked for before giving up, so that one round of fetching brings them all.
    let by_folder: Vec<_> = path::ancestors(start).map(|folder| in_folder(files, &folder)).collect();
    if files.is_waiting() {
        return Err(Unread::Pending);
    }
    for mut releases in by_folder {
        releases.retain(|release| program.is_none_or(|program| program == release.program));
        let Some(first) = releases.first() else { continue };
        let names_both_programs = releases.iter().any(|other| other.program != first.program);
        // `latest` in a file for Terraform says no more than the default does.
        if names_both_programs || !first.is_named() && !first.is_opentofu() {
            return Ok(None);
        }
        return Ok(Some(first.clone()));
    }
    Ok(None)
}

fn in_folder(files: &Files, folder: &str) -> Vec<Release> {
    let mut releases = Vec::new();
    for name in VERSION_FILES {
        let file = path::join(folder, name);
        if let Ok(bytes) = files.bytes(&file) {
            releases.extend(Release::in_version_file(name, &decode(&bytes), &files.display(&file)));
        }
    }
    releases
}

/// Many pipelines take their release from `required_version`, and then a version file may go stale unnoticed.
fn refusal_by_root(
    workspace: &Workspace,
    environment: &Environment,
    release: &Release,
    runtime: &Runtime,
) -> Result<Option<Finding>, Unread> {
    let root = match workspace.library.module(runtime, &environment.folder) {
        Ok(root) => root,
        Err(Unread::Pending) => return Err(Unread::Pending),
        // Whoever needs the module reports why it cannot be read.
        Err(_) => return Ok(None),
    };
    let Some(unmet) = root.unmet_versions(release).next() else { return Ok(None) };
    let message = format!("this excludes {release}, which {} names", release.source);
    let help = "that file is passed over here; name a release in it that this module allows";
    Ok(Some(Finding::new(terraform::VERSION, unmet.span, message).only_likely(help)))
}
