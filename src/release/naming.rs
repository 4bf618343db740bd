//! Reading the texts that name a release: version managers' files, lock files, and what the programs print.

use super::{Program, Release, Settled};
use crate::version::Version;

const TERRAFORM_FILE: &str = ".terraform-version";
const OPENTOFU_FILE: &str = ".opentofu-version";

/// In one folder, an earlier one overrules a later one.
pub const VERSION_FILES: [&str; 3] = [TERRAFORM_FILE, OPENTOFU_FILE, ".tool-versions"];

impl Release {
    /// Those that one of the `VERSION_FILES` names. `shown` is its path in reports.
    pub fn in_version_file(file_name: &str, text: &str, shown: &str) -> Vec<Release> {
        let mut releases = Vec::new();
        for line in text.lines() {
            let before_comment = line.split('#').next().unwrap_or_default();
            let words: Vec<&str> = before_comment.split_whitespace().collect();
            let (program, version) = match (file_name, &words[..]) {
                (TERRAFORM_FILE, [version, ..]) => (Program::Terraform, version),
                (OPENTOFU_FILE, [version, ..]) => (Program::OpenTofu, version),
                (_, ["terraform", version, ..]) => (Program::Terraform, version),
                (_, ["opentofu" | "tofu", version, ..]) => (Program::OpenTofu, version),
                _ => continue,
            };
            releases.push(Release::written_as(program, version, shown));
        }
        releases
    }

    /// From what `terraform version` or `tofu version` prints.
    pub fn printed_by(output: &str, source: &str) -> Option<Release> {
        match output.lines().next()?.split_once(' ')? {
            ("Terraform", version) => Some(Release::written_as(Program::Terraform, version, source)),
            ("OpenTofu", version) => Some(Release::written_as(Program::OpenTofu, version, source)),
            _ => None,
        }
    }

    /// A word such as `latest` or `min-required` settles only the program.
    pub fn written_as(program: Program, written: &str, source: &str) -> Release {
        match (Version::parse(written), written.matches('.').count()) {
            (None, _) | (_, 0) => Release::of_program(program, source),
            (Some(version), 1) => Release { settled: Settled::Minor, ..Release::exactly(program, version, source) },
            (Some(version), _) => Release::exactly(program, version, source),
        }
    }
}

/// The program that wrote a `.terraform.lock.hcl`, by its heading or else by the one registry that it names.
pub fn program_of_lock_file(text: &str) -> Option<Program> {
    if text.contains("\"terraform init\"") {
        return Some(Program::Terraform);
    }
    if text.contains("\"tofu init\"") {
        return Some(Program::OpenTofu);
    }
    match (text.contains("provider \"registry.terraform.io/"), text.contains("provider \"registry.opentofu.org/")) {
        (true, false) => Some(Program::Terraform),
        (false, true) => Some(Program::OpenTofu),
        _ => None,
    }
}
