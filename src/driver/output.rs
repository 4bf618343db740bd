//! Writing the files that the user has asked for.

use super::Workspace;
use crate::failure::Failure;
use crate::files::{Unread, is_stream, path};
use crate::host::{DeployHost, Kind};

const READABLE_BY_ALL: u32 = 0o644;
const OPEN_TO_ALL: u32 = 0o755;

/// Writes a file at a path as the user wrote it, and makes its folder if need be.
pub async fn save(
    workspace: &Workspace<'_>,
    writer: &dyn DeployHost,
    written: &str,
    text: &str,
) -> Result<(), Failure> {
    refuse_unwritable(workspace, written).await?;
    let file = workspace.locate(written);
    let cannot_write = |why| Failure::new(format!("cannot write {written}: {why}"));
    writer.make_dir(&path::join(&file, ".."), OPEN_TO_ALL).await.map_err(cannot_write)?;
    writer.write_file(&file, text.as_bytes(), READABLE_BY_ALL).await.map_err(cannot_write)
}

/// A file is written by putting a new one in its place, which would destroy a device or the link to one.
pub(super) async fn refuse_unwritable(workspace: &Workspace<'_>, written: &str) -> Result<(), Failure> {
    let file = workspace.locate(written);
    let found = workspace.files.inspect_named(workspace.host, &file).await;
    if found == Err(Unread::Outside) {
        return Err(Failure::new(format!("cannot write {written}: {}", Unread::Outside)));
    }
    if is_stream(&file) || found.is_ok_and(|found| found.kind == Kind::Other) {
        return Err(Failure::new(format!("cannot write {written}: it is a device or a pipe, not a file"))
            .help("name a file; --format chooses what goes to standard output"));
    }
    Ok(())
}
