//! What one run leaves for the next. It holds names and digests, and no value.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::folder::{Folder, PRIVATE, RECORD};
use super::program::Program;
use crate::failure::Failure;

/// Version 1 names no program, and has no `may-exist` file beside it.
const VERSION: u32 = 2;

/// By name.
pub type Digests = BTreeMap<String, String>;

#[derive(Serialize, Deserialize)]
pub struct Record {
    version: u32,
    /// The files that we may replace or remove. A name is entered before its file is written.
    pub staged: Digests,
    /// The last success, unless an apply has begun since.
    pub deployed: Option<Deployed>,
    /// The one that applied last.
    pub program: Option<Program>,
}

#[derive(Serialize, Deserialize)]
pub struct Deployed {
    pub trigger: String,
    /// Each input, environment variable and file.
    pub made_from: Digests,
    /// No later run has staged other files.
    pub is_still_staged: bool,
    /// Where the state was, if that is a file in the project.
    pub state_file: Option<String>,
}

impl Default for Record {
    fn default() -> Record {
        Record { version: VERSION, staged: Digests::new(), deployed: None, program: None }
    }
}

impl Record {
    pub async fn load(folder: &Folder<'_>) -> Result<Record, Failure> {
        let Some(bytes) = folder.read(RECORD).await? else { return Ok(Record::default()) };
        match serde_json::from_slice::<Record>(&bytes) {
            Ok(record) if (1..=VERSION).contains(&record.version) => Ok(record),
            _ => Err(Failure::unreadable(&folder.display(RECORD), "it is damaged, or a newer tfgate wrote it")
                .help("upgrade tfgate, or remove this file; it holds no Terraform state")),
        }
    }

    pub fn is_outdated(&self) -> bool {
        self.version < VERSION
    }

    pub fn upgrade(&mut self) {
        self.version = VERSION;
    }

    pub async fn save(&self, folder: &Folder<'_>) -> Result<(), Failure> {
        folder.write(RECORD, &serde_json::to_vec_pretty(self).unwrap_or_default(), PRIVATE).await
    }

    pub fn deployed_for(&self, trigger: &str) -> Option<&Deployed> {
        self.deployed.as_ref().filter(|deployed| deployed.trigger == digest(trigger))
    }
}

pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The names that were added, removed or changed.
pub fn differences<'a>(then: &'a Digests, now: &'a Digests) -> Vec<&'a str> {
    let names = then.keys().chain(now.keys()).collect::<BTreeSet<_>>();
    names.into_iter().filter(|name| then.get(*name) != now.get(*name)).map(String::as_str).collect()
}
