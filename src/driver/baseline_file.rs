//! Reading and writing the baseline.

use super::{Workspace, output};
use crate::check::Checked;
use crate::failure::Failure;
use crate::host::DeployHost;
use crate::project::Baseline;

/// Marks the findings that the baseline holds, unless a new one is to be written.
pub(super) async fn hide_known_findings(workspace: &Workspace<'_>, checked: &mut Checked) -> Result<(), Failure> {
    let Workspace { host, files, options, project, .. } = workspace;
    if options.write_baseline.is_some() {
        return Ok(());
    }
    let file = match (&options.baseline, &project.baseline) {
        (Some(written), _) => {
            let named = workspace.locate(written);
            files.boundary.allow(*host, &named).await;
            named
        }
        (None, Some(declared)) => declared.clone(),
        (None, None) => return Ok(()),
    };
    let help = format!("to write it, run tfgate check --write-baseline {}", files.display(&file));
    let baseline = read(workspace, &file).await.map_err(|failure| failure.help(help))?;
    baseline.hide(&mut checked.report, &checked.secrets, files, &file);
    Ok(())
}

async fn read(workspace: &Workspace<'_>, file: &str) -> Result<Baseline, Failure> {
    let bytes = workspace.read_in_project(file).await?;
    Baseline::parse(&bytes).map_err(|why| Failure::unreadable(&workspace.files.display(file), why))
}

/// Writes the file that `--write-baseline` names, if any, and hides the findings that it now holds.
pub async fn write_baseline(
    workspace: &Workspace<'_>,
    writer: &dyn DeployHost,
    checked: &mut Checked,
) -> Result<(), Failure> {
    let Some(written) = &workspace.options.write_baseline else { return Ok(()) };
    let file = workspace.locate(written);
    // This comes before the file is read, since reading a pipe may wait for ever.
    output::refuse_unwritable(workspace, written).await?;
    // Whoever takes the option for a switch names a plan or a module's file here.
    let old = workspace.files.read_named(workspace.host, &file).await.unwrap_or_default();
    if !old.is_empty() && Baseline::parse(&old).is_err() {
        return Err(Failure::new(format!("{written} is not a baseline, so it is not overwritten"))
            .help("name another file, or remove this one first"));
    }
    let baseline = Baseline::of(&checked.report, &checked.secrets, &workspace.files, &file);
    baseline.hide(&mut checked.report, &checked.secrets, &workspace.files, &file);
    output::save(workspace, writer, written, &baseline.text()).await
}
