//! Terraform's files whose text only the pipeline has.

use crate::files::{Files, Unread};
use crate::finding::Finding;
use crate::host::Kind;
use crate::rules::lint;

/// How the files of git-crypt, Ansible Vault, OpenSSL and transcrypt, age, PGP and strongbox start.
const ENCRYPTED_STARTS: [&[u8]; 8] = [
    b"\0GITCRYPT",
    b"$ANSIBLE_VAULT;",
    b"Salted__",
    b"U2FsdGVkX1",
    b"age-encryption.org/",
    b"-----BEGIN AGE ENCRYPTED FILE",
    b"-----BEGIN PGP MESSAGE",
    b"# STRONGBOX ENCRYPTED RESOURCE",
];

pub fn is_encrypted(bytes: &[u8]) -> bool {
    ENCRYPTED_STARTS.iter().any(|start| bytes.starts_with(start)) || is_from_sops(bytes)
}

/// SOPS writes JSON, whatever the file was before.
fn is_from_sops(bytes: &[u8]) -> bool {
    if memchr::memmem::find(bytes, b"ENC[AES256_GCM,").is_none() {
        return false;
    }
    serde_json::from_slice::<serde_json::Value>(bytes).is_ok_and(|document| document["sops"]["mac"].is_string())
}

/// The note for a file that is encrypted or that the pipeline may supply, and `None` for one that can be read.
pub fn note_if_unseen(files: &Files, file: &str) -> Result<Option<Finding>, Unread> {
    let (message, help) = match files.bytes(file) {
        Ok(bytes) if is_encrypted(&bytes) => {
            ("this file is encrypted, so what it holds is unknown".to_string(), "to have it checked, decrypt it first")
        }
        Ok(_) => return Ok(None),
        Err(why) => match files.absence(file, Kind::File) {
            _ if files.is_waiting() => return Err(Unread::Pending),
            Some(absence) => {
                (format!("this file is missing and {absence}, so what it holds is unknown"), absence.cure())
            }
            None => return Err(why),
        },
    };
    Ok(Some(Finding::about_file(lint::NOT_IN_CHECKOUT, files.display(file), message).help(help.to_string())))
}
