//! Putting the template and the inputs into `deploy_path`, without losing anything that is there.

use std::collections::{BTreeMap, BTreeSet};

use super::folder::{AUTOMATIC_INPUTS, Folder, INPUTS, MODULE_STATE, OUTPUTS, OWN_FOLDER, PRIVATE, PROVIDER_LOCKS};
use super::record::{Digests, Record, digest};
use super::settings::{Settings, Template};
use super::state_text::is_state;
use crate::failure::Failure;
use crate::files::{Unread, path};
use crate::host::{HostError, Kind};
use crate::limits::{self, Limit};
use crate::project::LEARNT_FOLDER;

/// What is to be staged, by its name in `deploy_path`.
#[derive(Default)]
pub struct Bundle {
    files: BTreeMap<String, File>,
    /// The real paths of the template's own files, which are never touched.
    originals: BTreeSet<String>,
}

struct File {
    bytes: Vec<u8>,
    mode: u32,
}

impl Bundle {
    pub async fn gather(folder: &Folder<'_>, settings: &Settings) -> Result<Bundle, Failure> {
        let sources = match &settings.template {
            Template::Folder(template) => files_under(folder, template, settings).await?,
            Template::Files(files) => files.iter().map(|file| (path::file_name(file).into(), file.clone())).collect(),
        };
        let mut bundle = Bundle::default();
        for (name, source) in sources {
            let (real_path, shown) = (folder.real_path(&source).await?, folder.display(&source));
            let is_in_place = real_path == folder.real_path(&name).await?;
            let is_generated = [INPUTS, OUTPUTS].contains(&name.as_str());
            if is_in_place && is_generated {
                continue;
            }
            if is_generated || is_never_staged(&name) || bundle.files.contains_key(&name) {
                let failure = Failure::new(format!("cannot stage {shown}: the name {name} is taken in deploy_path"));
                return Err(failure.help("rename it, or leave it out of the template"));
            }
            let bytes = folder.host.read_file(&source).await.map_err(folder.cannot("read", &source))?;
            let mode = folder.host.mode(&source).await.map_err(folder.cannot("read", &source))?;
            bundle.files.insert(name, File { bytes, mode });
            bundle.originals.insert(real_path);
        }
        bundle.files.insert(INPUTS.into(), File { bytes: settings.inputs.clone().into(), mode: PRIVATE });
        Ok(bundle)
    }

    /// Of the template's files.
    pub fn digests(&self) -> Digests {
        let files = self.files.iter().filter(|(name, _)| *name != INPUTS);
        files.map(|(name, file)| (name.clone(), digest(&file.bytes))).collect::<BTreeMap<_, _>>()
    }

    /// Refuses before it changes anything. Returns a note for each file that it had to set aside.
    pub async fn stage(&self, folder: &Folder<'_>, record: &mut Record) -> Result<Vec<String>, Failure> {
        // The files beside the Terraform module's state are the ones that it staged.
        let is_adopting = folder.has_content(MODULE_STATE).await?;
        if record.staged.is_empty() && !is_adopting && folder.has_content(OUTPUTS).await? {
            return Err(not_ours(folder, OUTPUTS));
        }
        let (mut staged, mut obsolete, mut edited) = (Digests::new(), Vec::new(), Vec::new());
        for name in self.files.keys().chain(record.staged.keys()).collect::<BTreeSet<_>>() {
            let (wanted, known) = (self.files.get(name).map(|file| digest(&file.bytes)), record.staged.get(name));
            let bytes = folder.read(name).await?;
            let found = bytes.as_ref().map(digest);
            // A local backend's state can have any name. Once Terraform has written to it, it is no longer ours.
            if bytes.is_some_and(|bytes| is_state(&bytes)) && found.as_ref() != known {
                continue;
            }
            let is_original = self.originals.contains(&folder.real_path(name).await?);
            // Terraform writes the providers' locks too.
            let is_ours = !is_original && (known.is_some() || is_adopting || name == PROVIDER_LOCKS);
            match found {
                None => {}
                Some(_) if found == wanted && (is_ours || name == INPUTS && !is_original) => {}
                Some(_) if !is_ours && (found == wanted || wanted.is_none()) => continue,
                Some(_) if !is_ours => return Err(not_ours(folder, name)),
                Some(found) if Some(&found) != known => edited.push((name.clone(), found)),
                Some(_) => obsolete.extend(wanted.is_none().then(|| name.clone())),
            }
            staged.extend(wanted.map(|wanted| (name.clone(), wanted)));
        }

        record.staged.extend(staged.clone());
        record.deployed.iter_mut().for_each(|deployed| deployed.is_still_staged = false);
        record.save(folder).await?;
        let mut notes = Vec::new();
        for (name, found) in edited {
            let aside = format!("{OWN_FOLDER}/replaced/{name}.{}", &found[..12]);
            folder.rename(&name, &aside).await?;
            notes.push(format!("{name} was not as tfgate staged it, so it is kept as {}", folder.display(&aside)));
        }
        for name in obsolete {
            folder.remove(&name).await?;
        }
        for (name, file) in self.files.iter().filter(|(name, _)| staged.contains_key(*name)) {
            folder.write(name, &file.bytes, file.mode).await?;
        }
        record.staged = staged;
        record.save(folder).await?;
        Ok(notes)
    }
}

fn not_ours(folder: &Folder<'_>, name: &str) -> Failure {
    Failure::new(format!("{} is in the way, and tfgate did not put it there", folder.display(name)))
        .help("move it away, or choose another deploy_path")
}

/// A copy of a state, above all, would overwrite the real one.
/// For a folder that has tfgate's own folder in it. That of a module holds only learnt providers.
async fn is_deployment(folder: &Folder<'_>, candidate: &str) -> Result<bool, Failure> {
    let own_folder = path::join(candidate, OWN_FOLDER);
    let entries = folder.host.list_dir(&folder.reach(&own_folder).await?).await;
    Ok(!matches!(entries.as_deref(), Ok([only]) if only.name == path::file_name(LEARNT_FOLDER)))
}

fn is_never_staged(name: &str) -> bool {
    [".git", ".terraform", MODULE_STATE, AUTOMATIC_INPUTS].contains(&name)
        || name.starts_with(OWN_FOLDER)
        || name.starts_with("tfstate.")
        || name.contains(".tfstate") && !name.ends_with(".tf")
}

/// Names and paths. It leaves out the settings, the data folder, and any `deploy_path` below the template.
async fn files_under(
    folder: &Folder<'_>,
    template: &str,
    settings: &Settings,
) -> Result<Vec<(String, String)>, Failure> {
    let mut left_out = Vec::new();
    for path in [&settings.file].into_iter().chain(&settings.data_path) {
        left_out.push(folder.real_path(path).await?);
    }
    let (mut files, mut pending) = (Vec::new(), vec![(template.to_string(), 0)]);
    while let Some((parent, depth)) = pending.pop() {
        if depth > limits::FOLDER_DEPTH {
            return Err(Failure::unreadable(&folder.display(template), Unread::Past(Limit::FolderDepth)));
        }
        let entries =
            folder.host.list_dir(&folder.reach(&parent).await?).await.map_err(folder.cannot("read", &parent))?;
        if depth > 0 && entries.iter().any(|entry| entry.name == OWN_FOLDER) && is_deployment(folder, &parent).await? {
            continue;
        }
        for entry in entries.iter().filter(|entry| !is_never_staged(&entry.name)) {
            let source = path::join(&parent, &entry.name);
            let found =
                folder.inspect(&source).await?.ok_or(HostError::NotFound).map_err(folder.cannot("read", &source))?;
            match found.kind {
                _ if left_out.contains(&found.real_path) => {}
                Kind::Directory => pending.push((source, depth + 1)),
                Kind::File => files.push((path::relative(template, &source), source)),
                Kind::Link | Kind::Other => {}
            }
        }
    }
    files.sort();
    Ok(files)
}
