//! Reading what `terraform get` prints. It has no JSON output, and writes no manifest when a call fails.
//!
//! A download counts only if Terraform says that it went on to look in the package. So if a release words things
//! differently, fetching fails, and half a package is never kept.

use std::time::Duration;

use super::download::{Download, Outcome};
use crate::files::path;
use crate::host::Stream;
use crate::module::config::Package;
use crate::source::decode;

const MODULES_FOLDER: &str = ".terraform/modules";
pub const CALL_NAME: &str = "tfgate";
pub const FILE_NAME: &str = "tfgate.tf";
pub const ABSENT_FOLDER: &str = "tfgate-absent";

#[derive(Default)]
pub struct Transcript {
    stdout: Vec<u8>,
    stderr: Vec<u8>,
    /// Set if the program was killed for taking too long.
    pub timed_out_after: Option<Duration>,
}

/// One of Terraform's errors.
#[derive(Default)]
struct Diagnostic {
    summary: String,
    detail: String,
}

impl Transcript {
    pub fn add(&mut self, stream: Stream, bytes: &[u8]) {
        match stream {
            Stream::Out => self.stdout.extend(bytes),
            Stream::Err => self.stderr.extend(bytes),
        }
    }

    pub fn outcome(&self, package: &Package, scratch_folder: &str) -> Outcome {
        let errors = self.errors();
        let folder = path::join(scratch_folder, &format!("{MODULES_FOLDER}/{CALL_NAME}"));
        if package.is_in_registry() {
            if let Some((version, subfolder)) = self.release_from_registry() {
                return Outcome::Downloaded(Download { folder, version: Some(version), subfolder });
            }
        } else if errors.iter().any(|error| error.detail == format!("subdir \"{ABSENT_FOLDER}\" not found")) {
            return Outcome::Downloaded(Download { folder, version: None, subfolder: String::new() });
        }
        if let Some(time) = self.timed_out_after {
            let cause = format!("there was no answer in {} s; to wait longer, pass --timeout", time.as_secs());
            return Outcome::Failed(cause);
        }
        if let Some(error) = errors.first() {
            let cause = package.hide_credentials(&error.cause());
            let is_unmet = error.summary == "Unresolvable module version constraint";
            return if is_unmet { Outcome::NoSuchRelease(cause) } else { Outcome::Failed(cause) };
        }
        Outcome::Failed(match decode(&self.stderr).lines().find(|line| !line.trim().is_empty()) {
            Some(line) => package.hide_credentials(line),
            None => "the program ended without downloading it".into(),
        })
    }

    /// From "Downloading ADDRESS VERSION for NAME...", and "- NAME in FOLDER" once that is done.
    fn release_from_registry(&self) -> Option<(String, String)> {
        let release = self.line_between("Downloading ", &format!(" for {CALL_NAME}..."))?;
        let (_, version) = release.rsplit_once(' ')?;
        let folder = self.line_between(&format!("- {CALL_NAME} in "), ABSENT_FOLDER)?.replace('\\', "/");
        let (_, subfolder) = folder.split_once(&format!("{MODULES_FOLDER}/{CALL_NAME}/"))?;
        Some((version.into(), subfolder.trim_end_matches('/').into()))
    }

    /// The middle of the line of standard output that starts and ends so.
    fn line_between(&self, start: &str, end: &str) -> Option<String> {
        for line in decode(&self.stdout).lines() {
            if let Some(rest) = line.strip_prefix(start)
                && let Some(middle) = rest.strip_suffix(end)
            {
                return Some(middle.into());
            }
        }
        None
    }

    fn errors(&self) -> Vec<Diagnostic> {
        let mut errors: Vec<Diagnostic> = Vec::new();
        // Warnings go to standard output, so all that follows the first error belongs to some error.
        for line in decode(&self.stderr).lines() {
            if let Some(summary) = line.strip_prefix("Error: ") {
                errors.push(Diagnostic { summary: summary.into(), ..Diagnostic::default() });
            } else if let Some(error) = errors.last_mut() {
                error.add_line(line);
            }
        }
        errors
    }
}

impl Diagnostic {
    fn add_line(&mut self, line: &str) {
        // The indented lines at the start name the file and quote it.
        if self.detail.is_empty() && line.starts_with(' ') {
            return;
        }
        for word in line.split_whitespace() {
            if !self.detail.is_empty() {
                self.detail.push(' ');
            }
            self.detail.push_str(word);
        }
    }

    /// Terraform's words on one line, without those that are about the made-up module.
    fn cause(&self) -> String {
        let mut cause = if self.detail.is_empty() { self.summary.clone() } else { self.detail.clone() };
        if let Some((_, from_source)) = cause.split_once(" source code from \"")
            && let Some((_, after_source)) = from_source.split_once("\": ")
        {
            cause = after_source.into();
        }
        let made_up_parts = [
            format!("//{ABSENT_FOLDER}"),
            format!(" (\"{CALL_NAME}\" from {FILE_NAME}:1)"),
            format!(" (from {FILE_NAME}:1)"),
            format!(" ({FILE_NAME}:1)"),
            format!(" \"{CALL_NAME}\""),
            format!(" Cloning into '{MODULES_FOLDER}/{CALL_NAME}'..."),
        ];
        for part in made_up_parts {
            cause = cause.replace(&part, "");
        }
        cause
    }
}
