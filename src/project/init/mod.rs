//! A first `tfgate.hcl`, for the layout that is there.

mod blocks;
mod workspaces;

use std::collections::BTreeSet;

use blocks::environment_blocks;
pub use workspaces::{Revealed, revealed_workspaces};

use super::Environment;
use super::discovery::{Discovered, LeftOut};
use super::settings::FORMAT_VERSION;
use crate::eval::Runtime;
use crate::files::{Files, path};
use crate::policy::{POLICY_ENDING, find_files};
use crate::source::Str;
use crate::syntax::write;

const USUAL_POLICY_FOLDERS: [&str; 2] = ["policies", "policy"];

/// It names none, since that would overrule each root's own version file.
const ABOUT_RELEASE: &str = "\
# The release that the pipeline runs, unless a file such as .terraform-version names it. For OpenTofu, set tofu_version.
# terraform_version = \"1.15.5\"
";

const ABOUT_ENVIRONMENTS: &str = "\
# An environment is a root module and the variables files that it is run with.
# A * in the name and in one path makes an environment of each match.
# supplied_later lists variables that a pipeline sets. Required ones that no file sets start out there.
";

const ABOUT_WAIVERS: &str = r#"# To accept a finding:
#
# waiver "policy/NAME" {
#   address = "aws_s3_bucket.website"
#   reason  = "it serves the public site"
#   expires = "2030-01-31"
# }
"#;

/// An environment to declare.
pub struct Proposal {
    pub environment: Environment,
    pub workspaces: Workspaces,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Workspaces {
    /// The module does not read `terraform.workspace`, or the workspace is named elsewhere.
    NotRead,
    /// Nothing tells which there are.
    Unknown,
    One(Str),
    /// As `One`, for a block with a pattern.
    EachKey,
    Several(Vec<Str>),
    /// Declaring these would make a passing check fail, which is for a person to decide.
    WithErrors(Vec<Str>),
}

/// The file for the runtime's folder.
pub fn starter_file(runtime: &Runtime, discovered: &Discovered, proposals: &[Proposal]) -> String {
    let (files, top) = (runtime.files, &runtime.folder);
    let blocks = environment_blocks(files, top, proposals, &excludable_paths(discovered));
    let mut sections = vec![format_version_section(), ABOUT_RELEASE.into(), policies_section(files, top)];
    if !blocks.to_exclude.is_empty() {
        let setting = write::attribute("exclude", &list_of_strings(&blocks.to_exclude));
        sections.push(format!("# These are no environments, though a * below matches them.\n{setting}\n"));
    }
    sections.push(format!("{ABOUT_ENVIRONMENTS}\n{}", blocks.texts.join("\n")));
    let mut strays = String::new();
    for (place, why) in &discovered.left_out {
        if *why == LeftOut::WithoutModule {
            strays += &format!("# {} fits no module, so it is left out.\n", write::string(&path::relative(top, place)));
        }
    }
    if !strays.is_empty() {
        sections.push(strays);
    }
    sections.push(ABOUT_WAIVERS.into());
    sections.join("\n")
}

/// Excluding a folder would hide the findings in files that are linked from it, so only templates are among them.
fn excludable_paths(discovered: &Discovered) -> BTreeSet<String> {
    let mut paths = BTreeSet::new();
    for (place, why) in &discovered.left_out {
        if matches!(why, LeftOut::BackendSettings | LeftOut::Template) {
            paths.insert(place.clone());
        }
    }
    for sample in discovered.environments.iter().filter(|environment| environment.is_sample) {
        paths.extend(sample.var_files().cloned());
    }
    paths
}

fn format_version_section() -> String {
    let setting = write::attribute("version", &FORMAT_VERSION.to_string());
    format!("# tfgate's settings. Paths start from this file's folder.\n{setting}\n")
}

fn policies_section(files: &Files, top: &str) -> String {
    let mut folders = Vec::new();
    for folder in USUAL_POLICY_FOLDERS {
        if let Ok(found) = find_files(files, &path::join(top, folder), POLICY_ENDING)
            && found.iter().any(|file| file.ends_with(POLICY_ENDING))
        {
            folders.push(folder);
        }
    }
    let setting = if folders.is_empty() {
        "# policies = [\"policies\"]".into()
    } else {
        write::attribute("policies", &list_of_strings(folders))
    };
    format!("# Folders of *.policy.hcl files.\n{setting}\n")
}

fn list_of_strings(texts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let items: Vec<String> = texts.into_iter().map(|text| write::string(text.as_ref())).collect();
    write::tuple_on_one_line(&items)
}
