//! A first `tfgate.hcl`, for the layout that is there.

mod blocks;

use blocks::environment_blocks;

use super::Project;
use super::discovery::{Discovered, discover};
use super::settings::FORMAT_VERSION;
use crate::eval::Runtime;
use crate::files::{Files, LoadError, path};
use crate::module::config::Library;
use crate::policy::{POLICY_ENDING, find_files};
use crate::source::decode;
use crate::syntax::write;
use crate::version::Version;

const USUAL_POLICY_FOLDERS: [&str; 2] = ["policies", "policy"];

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

pub struct StarterFile {
    pub text: String,
    pub environment_count: usize,
}

/// The file for the runtime's folder.
pub fn starter_file(runtime: &Runtime, library: &Library) -> Result<StarterFile, LoadError> {
    let discovered = discover(runtime, library, &Project::default(), &runtime.folder)?;
    let environments = environments_section(runtime, library, &discovered)?;
    let sections = [
        format_version_section(),
        terraform_version_section(runtime.files, &runtime.folder),
        policies_section(runtime.files, &runtime.folder),
        environments,
        ABOUT_WAIVERS.into(),
    ];
    Ok(StarterFile { text: sections.join("\n"), environment_count: discovered.environments.len() })
}

fn format_version_section() -> String {
    let setting = write::attribute("version", &FORMAT_VERSION.to_string());
    format!("# tfgate's settings. Paths start from this file's folder.\n{setting}\n")
}

fn terraform_version_section(files: &Files, top: &str) -> String {
    let pinned = match files.bytes(&path::join(top, ".terraform-version")) {
        Ok(bytes) => Version::parse(&decode(&bytes)),
        Err(_) => None,
    };
    let setting = match pinned {
        Some(version) => write::attribute("terraform_version", &write::string(&version.to_string())),
        None => "# terraform_version = \"1.15.5\"".into(),
    };
    format!("# The Terraform release that the pipeline runs. Each required_version must allow it.\n{setting}\n")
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

fn environments_section(runtime: &Runtime, library: &Library, discovered: &Discovered) -> Result<String, LoadError> {
    let blocks = environment_blocks(runtime, library, &discovered.environments)?;
    let mut text = format!("{ABOUT_ENVIRONMENTS}{}", blocks.join("\n"));
    for file in &discovered.files_without_module {
        let name = write::string(&path::relative(&runtime.folder, file));
        text += &format!("\n# {name} fits no one module, so it is left out.\n");
    }
    Ok(text)
}

fn list_of_strings(texts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let items: Vec<String> = texts.into_iter().map(|text| write::string(text.as_ref())).collect();
    write::tuple_on_one_line(&items)
}
