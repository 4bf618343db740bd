//! Which files in a folder make up its module.

use crate::host::{Entry, Kind};

/// The name of a `.tf`, `.tofu`, `.tf.json` or `.tofu.json` file.
#[derive(Clone, Copy)]
pub struct SourceFileName<'a> {
    pub whole: &'a str,
    /// The name without its ending.
    stem: &'a str,
    is_json: bool,
    pub is_tofu: bool,
}

impl SourceFileName<'_> {
    fn parse(whole: &str) -> Option<SourceFileName<'_>> {
        let is_json = whole.ends_with(".json");
        let (stem, ending) = whole.strip_suffix(".json").unwrap_or(whole).rsplit_once('.')?;
        match ending {
            "tf" | "tofu" => Some(SourceFileName { whole, stem, is_json, is_tofu: ending == "tofu" }),
            _ => None,
        }
    }

    pub fn is_override(&self) -> bool {
        self.stem == "override" || self.stem.ends_with("_override")
    }

    /// OpenTofu reads `a.tofu` in place of `a.tf`.
    fn is_replaced_by(&self, tofu_file: &SourceFileName) -> bool {
        !self.is_tofu && self.stem == tofu_file.stem && self.is_json == tofu_file.is_json
    }
}

pub fn is_source_file(name: &str) -> bool {
    SourceFileName::parse(name).is_some()
}

/// The files that OpenTofu would read. Without `reads_tofu_files`, those that Terraform would, if there are any.
pub fn source_files(entries: &[Entry], reads_tofu_files: bool) -> Vec<SourceFileName<'_>> {
    let mut files = Vec::new();
    for entry in entries {
        if entry.kind != Kind::Directory && !entry.name.starts_with('.') {
            files.extend(SourceFileName::parse(&entry.name));
        }
    }
    let (tofu_files, terraform_files): (Vec<_>, Vec<_>) = files.iter().copied().partition(|file| file.is_tofu);
    if !reads_tofu_files && !terraform_files.is_empty() {
        return terraform_files;
    }
    files.retain(|file| !tofu_files.iter().any(|tofu_file| file.is_replaced_by(tofu_file)));
    files
}

pub fn has_tofu_files(entries: &[Entry]) -> bool {
    source_files(entries, true).iter().any(|file| file.is_tofu)
}

pub fn has_replaced_files(entries: &[Entry]) -> bool {
    let for_opentofu = source_files(entries, true);
    source_files(entries, false).iter().any(|file| !for_opentofu.iter().any(|read| read.whole == file.whole))
}

/// True if Terraform could read none of the folder's module.
pub fn is_only_for_opentofu(entries: &[Entry]) -> bool {
    source_files(entries, false).iter().any(|file| file.is_tofu)
}

/// The names of the templates, such as `main.tf.j2`, whose Terraform file has not been made yet.
pub fn unrendered_templates(entries: &[Entry]) -> Vec<&str> {
    const TEMPLATE_ENDINGS: [&str; 5] = ["erb", "j2", "jinja", "jinja2", "tmpl"];
    let mut templates = Vec::new();
    for entry in entries {
        if let Some((rendered, ending)) = entry.name.rsplit_once('.')
            && TEMPLATE_ENDINGS.contains(&ending)
            && is_source_file(rendered)
            && entries.iter().all(|other| other.name != rendered)
        {
            templates.push(entry.name.as_str());
        }
    }
    templates
}
