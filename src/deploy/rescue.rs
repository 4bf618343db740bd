//! When Terraform cannot save its state. Another apply would make a second time whatever the saved state lacks.

use super::folder::{APPLYING, ERRORED_STATE, Folder, PLAN, PRIVATE, UNSAVED};
use super::record::digest;
use super::state::State;
use super::state_text::{take_printed_state, whole_length};
use super::terraform::Finished;
use crate::failure::Failure;
use crate::files::path;
use crate::source::decode;

/// Terraform and OpenTofu have the same headings.
const HEADINGS: [&str; 3] =
    ["Error: Failed to save state", "Error: Failed to persist state", "Error: Failed to serialize state"];

/// Where a state may be kept when `deploy_path` will not take it, the most lasting first.
const FOLDER_VARIABLES: [&str; 4] = ["HOME", "USERPROFILE", "TMPDIR", "TEMP"];
const SYSTEM_FOLDERS: [&str; 3] = ["/var/tmp", "/tmp", "/dev/shm"];

/// Makes the file that becomes the marker of an unsaved state, since a full disk allows a rename but no new file.
pub async fn prepare(folder: &Folder<'_>) -> Result<(), Failure> {
    folder.write(APPLYING, b"", PRIVATE).await
}

/// Refuses to run until someone has dealt with a state that an earlier apply could not save.
pub async fn refuse_unsaved_state(state: &State<'_>) -> Result<(), Failure> {
    let folder = state.folder;
    let (place, message) = if let Some(place) = folder.read(UNSAVED).await? {
        (decode(&place).trim().to_string(), "an earlier apply could not save its state".into())
    } else if folder.inspect(ERRORED_STATE).await?.is_some() {
        let place = if has_whole_errored_state(folder).await { folder.locate(ERRORED_STATE) } else { String::new() };
        (place, format!("{} shows that Terraform could not save its state", folder.display(ERRORED_STATE)))
    } else {
        return Ok(());
    };
    let cure = match place.as_str() {
        "" => "push the copy that the failed run named, or else import what it made".into(),
        place => how_to_restore(state, place).await,
    };
    Err(Failure::new(message).help(help(folder, &cure).await))
}

/// Takes out of an apply's output the state that Terraform prints as a last resort.
pub fn take_printed(applied: &mut Finished) -> Option<Vec<u8>> {
    // A wrapper around Terraform may have joined the two streams.
    take_printed_state(&mut applied.stderr).or(take_printed_state(&mut applied.stdout))
}

/// Fails if an apply that went wrong has not saved its state, after keeping that wherever it can.
pub async fn require_saved_state(
    state: &State<'_>,
    applied: &Finished,
    printed: Option<Vec<u8>>,
) -> Result<(), Failure> {
    let folder = state.folder;
    // Terraform prints its state only if it cannot write this file. Any other was quoted from a provisioner.
    let is_in_errored_state = has_whole_errored_state(folder).await;
    let printed = if is_in_errored_state { None } else { printed };
    let is_cut_short = printed.as_ref().is_some_and(|text| whole_length(text).is_none());
    let says_so = HEADINGS.iter().any(|heading| applied.has_printed(heading));
    let has_failed_to_save = says_so || is_cut_short || folder.inspect(ERRORED_STATE).await?.is_some();
    // Terraform saves its state only now and then, so a crash loses the newest objects.
    let has_crashed_while_creating = applied.has_crashed() && applied.has_printed(": Creating...");
    if !has_failed_to_save && !has_crashed_while_creating {
        return Ok(());
    }

    // From here on no failure to write may stop the rest.
    let _ = folder.remove(PLAN).await;
    let place = match printed {
        Some(text) => keep(folder, &text).await,
        None if is_in_errored_state => Some(folder.locate(ERRORED_STATE)),
        None => None,
    };
    if place != Some(folder.locate(ERRORED_STATE)) {
        let _ = folder.rename(APPLYING, UNSAVED).await;
        let _ = folder.write(UNSAVED, place.as_deref().unwrap_or_default().as_bytes(), PRIVATE).await;
    }
    let import = "import what this apply made and the state lacks".to_string();
    let (copy, cure) = match &place {
        Some(place) if is_cut_short => (format!("only its start was printed, which is kept in {place}"), import),
        Some(place) => (format!("it is kept in {place}"), how_to_restore(state, place).await),
        None if has_failed_to_save => ("no copy could be kept".into(), import),
        None => ("it crashed or was killed while it was creating objects".into(), import),
    };
    let message = format!("Terraform could not save its state, so nothing is tried again; {copy}");
    Err(Failure::new(message).help(help(folder, &cure).await))
}

async fn has_whole_errored_state(folder: &Folder<'_>) -> bool {
    matches!(folder.read(ERRORED_STATE).await, Ok(Some(state)) if whole_length(&state).is_some())
}

/// Writes a state to the first place that takes it, and returns that path.
async fn keep(folder: &Folder<'_>, state: &[u8]) -> Option<String> {
    if folder.write(ERRORED_STATE, state, PRIVATE).await.is_ok() {
        return Some(folder.locate(ERRORED_STATE));
    }
    // Our own environment decides, and not the settings.
    let env = &folder.host.context().env;
    let named = FOLDER_VARIABLES.iter().filter_map(|name| env.get(*name)).map(String::as_str);
    let name = format!("tfgate-{}.tfstate", &digest(state)[..12]);
    for other in named.chain(SYSTEM_FOLDERS) {
        let place = path::join(&folder.path, &format!("{other}/{name}"));
        if !other.is_empty() && folder.host.write_file(&place, state, PRIVATE).await.is_ok() {
            return Some(place);
        }
    }
    None
}

/// `state push` is the safer way, since it refuses an older state, but it fails if it cannot read the present one.
async fn how_to_restore(state: &State<'_>, place: &str) -> String {
    match state.damaged_local_file().await {
        Ok(Some(file)) => format!("copy {place} over {}, which is damaged", state.folder.display(&file)),
        _ => format!("run `terraform state push {place}` (or `tofu`) in {}", state.folder.display(".")),
    }
}

async fn help(folder: &Folder<'_>, cure: &str) -> String {
    let mut markers = Vec::new();
    for name in [ERRORED_STATE, UNSAVED] {
        if matches!(folder.inspect(name).await, Ok(Some(_))) {
            markers.push(folder.display(name));
        }
    }
    let removal = if markers.is_empty() { String::new() } else { format!("; then remove {}", markers.join(" and ")) };
    format!("mend the cause, and {cure}{removal}")
}
