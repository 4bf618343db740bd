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

/// A call in the made-up module. It has a file of its own, whose name ties an error to it.
pub struct MadeUpCall<'a> {
    pub name: String,
    pub package: &'a Package,
}

impl MadeUpCall<'_> {
    pub fn new(number: usize, package: &Package) -> MadeUpCall<'_> {
        MadeUpCall { name: format!("fetch{number}"), package }
    }

    pub fn file_name(&self) -> String {
        format!("{}.tf", self.name)
    }

    pub fn absent_folder(&self) -> String {
        format!("tfgate-absent-{}", self.name)
    }
}

#[derive(Default)]
pub struct Transcript {
    stdout: Vec<u8>,
    stderr: Vec<u8>,
    /// Set if the program was killed for its silence.
    pub timed_out_after: Option<Duration>,
}

/// One of Terraform's errors.
#[derive(Default)]
struct Diagnostic {
    summary: String,
    /// The indented lines, which name the file and quote it.
    snippet: String,
    detail: String,
}

impl Transcript {
    pub fn add(&mut self, stream: Stream, bytes: &[u8]) {
        match stream {
            Stream::Out => self.stdout.extend(bytes),
            Stream::Err => self.stderr.extend(bytes),
        }
    }

    pub fn has_started(&self, call: &MadeUpCall) -> bool {
        self.line_between("Downloading ", &format!(" for {}...", call.name)).is_some()
    }

    pub fn outcome_of(&self, call: &MadeUpCall, scratch_folder: &str) -> Outcome {
        let errors = self.errors();
        let folder = path::join(scratch_folder, &format!("{MODULES_FOLDER}/{}", call.name));
        if call.package.is_in_registry() {
            if let Some((version, subfolder)) = self.release_from_registry(call) {
                return Outcome::Downloaded(Download { folder, version: Some(version), subfolder });
            }
        } else {
            let has_missed_folder = format!("subdir \"{}\" not found", call.absent_folder());
            if errors.iter().any(|error| error.detail == has_missed_folder) {
                return Outcome::Downloaded(Download { folder, version: None, subfolder: String::new() });
            }
        }
        if let Some(error) = errors.iter().find(|error| error.is_about(call)) {
            return Outcome::Failed(error.cause(call));
        }
        Outcome::Unexplained(match (self.timed_out_after, errors.first()) {
            (Some(time), _) => format!("there was no answer in {} s; to wait longer, pass --timeout", time.as_secs()),
            (None, Some(error)) => error.cause(call),
            (None, None) => match decode(&self.stderr).lines().find(|line| !line.trim().is_empty()) {
                Some(line) => call.package.hide_credentials(line),
                None => "the program ended without downloading it".into(),
            },
        })
    }

    /// From "Downloading ADDRESS VERSION for NAME...", and "- NAME in FOLDER" once that is done.
    fn release_from_registry(&self, call: &MadeUpCall) -> Option<(String, String)> {
        let release = self.line_between("Downloading ", &format!(" for {}...", call.name))?;
        let (_, version) = release.rsplit_once(' ')?;
        let folder = self.line_between(&format!("- {} in ", call.name), &call.absent_folder())?.replace('\\', "/");
        let (_, subfolder) = folder.split_once(&format!("{MODULES_FOLDER}/{}/", call.name))?;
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
        if self.detail.is_empty() && line.starts_with(' ') {
            self.snippet.push_str(line);
            return;
        }
        for word in line.split_whitespace() {
            if !self.detail.is_empty() {
                self.detail.push(' ');
            }
            self.detail.push_str(word);
        }
    }

    fn is_about(&self, call: &MadeUpCall) -> bool {
        self.snippet.contains(&call.file_name()) || self.detail.contains(&call.file_name())
    }

    /// Terraform's words on one line, without those that are about the made-up module.
    fn cause(&self, call: &MadeUpCall) -> String {
        let mut cause = if self.detail.is_empty() { self.summary.clone() } else { self.detail.clone() };
        if let Some((_, from_source)) = cause.split_once(" source code from \"")
            && let Some((_, after_source)) = from_source.split_once("\": ")
        {
            cause = after_source.into();
        }
        let (name, file) = (&call.name, call.file_name());
        let made_up_parts = [
            format!("//{}", call.absent_folder()),
            format!(" (\"{name}\" from {file}:1)"),
            format!(" (from {file}:1)"),
            format!(" ({file}:1)"),
            format!(" \"{name}\""),
            format!(" Cloning into '{MODULES_FOLDER}/{name}'..."),
        ];
        for part in made_up_parts {
            cause = cause.replace(&part, "");
        }
        call.package.hide_credentials(&cause)
    }
}
