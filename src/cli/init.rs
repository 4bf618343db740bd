//! `tfgate init`, and what it tells of the layout that it found.

use std::collections::BTreeMap;

use crate::driver::{self, Found, Options, Workspace};
use crate::failure::Failure;
use crate::files::Files;
use crate::host::{DeployHost, Stream};
use crate::project::Project;
use crate::project::discovery::LeftOut;
use crate::project::init::{Proposal, Workspaces};
use crate::report::{counted, printable};

const MOST_ROOTS_SHOWN: usize = 40;
const MOST_NAMES_SHOWN: usize = 8;

pub async fn run(host: &dyn DeployHost) -> Result<(), Failure> {
    let options = Options { shows_progress: host.context().wants_progress(), ..Options::default() };
    let mut workspace = Workspace::without_settings(host, options).await;
    workspace.project = Project::without_file(workspace.files.cwd.clone());
    let found = driver::init(&workspace, host).await?;

    let mut lines = lines_for_roots(&workspace.files, &found.proposals);
    lines.extend(lines_for_left_out(&workspace.files, &found));
    let count = found.proposals.iter().map(|proposal| names_of(proposal).len()).sum();
    lines.push(format!(
        "wrote tfgate.hcl, with {}; now run tfgate check\n",
        counted(count, "environment", "environments")
    ));
    host.write(Stream::Err, printable(&lines.join("\n")).as_bytes()).await;
    Ok(())
}

/// What to call each environment that a proposal makes.
fn names_of(Proposal { environment, workspaces }: &Proposal) -> Vec<String> {
    match workspaces {
        Workspaces::Several(names) => names.iter().map(|name| format!("workspace {name}")).collect(),
        _ if environment.arguments.is_empty() => vec!["no -var-file".into()],
        _ => vec![environment.name.as_deref().unwrap_or_default().into()],
    }
}

fn lines_for_roots(files: &Files, proposals: &[Proposal]) -> Vec<String> {
    let mut names_by_root = BTreeMap::<String, Vec<String>>::new();
    for proposal in proposals {
        names_by_root.entry(files.display(&proposal.environment.folder)).or_default().extend(names_of(proposal));
    }
    let mut lines = vec![format!("found {}:", counted(names_by_root.len(), "root module", "root modules"))];
    for (root, names) in names_by_root.iter().take(MOST_ROOTS_SHOWN) {
        lines.push(format!("  {root}: {}", short_list(names)));
    }
    if names_by_root.len() > MOST_ROOTS_SHOWN {
        lines.push(format!("  and {} more", names_by_root.len() - MOST_ROOTS_SHOWN));
    }
    lines
}

fn lines_for_left_out(files: &Files, Found { discovered, .. }: &Found) -> Vec<String> {
    let mut paths_by_reason = BTreeMap::<&str, Vec<String>>::new();
    for (place, why) in &discovered.left_out {
        let reason = match why {
            LeftOut::WithoutModule => "fitting no module",
            LeftOut::BackendSettings => "backend settings",
            LeftOut::LinkedFiles => "only linked into others",
            LeftOut::ForTests => "test fixtures",
            LeftOut::Template => "templates",
        };
        paths_by_reason.entry(reason).or_default().push(files.display(place));
    }
    for sample in discovered.environments.iter().filter(|environment| environment.is_sample) {
        paths_by_reason.entry("samples").or_default().extend(sample.var_files().map(|file| files.display(file)));
    }
    let mut lines = Vec::new();
    for (reason, mut paths) in paths_by_reason {
        paths.sort();
        paths.dedup();
        lines.push(format!("left out as {reason}: {}", short_list(&paths)));
    }
    lines
}

fn short_list(names: &[String]) -> String {
    if names.len() <= MOST_NAMES_SHOWN {
        return names.join(", ");
    }
    format!("{} and {} more", names[..MOST_NAMES_SHOWN].join(", "), names.len() - MOST_NAMES_SHOWN)
}
