//! A first `tfgate.hcl`, for the layout that is there.

use std::collections::{BTreeMap, BTreeSet};

use super::environment::matches;
use super::settings::FORMAT_VERSION;
use super::{Environment, Layout, Project, discover, is_module};
use crate::eval::Runtime;
use crate::files::{Files, LoadError, path};
use crate::meter::Budget;
use crate::module::config::Library;
use crate::module::inputs::Inputs;
use crate::policy::{POLICY_ENDING, find_files};
use crate::source::{Str, decode};
use crate::syntax::write;
use crate::version::Version;

const ENVIRONMENTS: &str = "\
# An environment is a root module and the variables files that it is run with.
# A * in the name and in one path makes an environment of each match.
# supplied_later lists variables that a pipeline sets. Required ones that no file sets start out there.
";

const WAIVER: &str = r#"# To accept a finding:
#
# waiver "policy/NAME" {
#   address = "aws_s3_bucket.website"
#   reason  = "it serves the public site"
#   expires = "2030-01-31"
# }
"#;

/// An `environment` block, with paths from the project's folder.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Declaration {
    name: String,
    module: String,
    var_files: Vec<String>,
    supplied_later: BTreeSet<Str>,
}

/// The file for the runtime's folder, and how many environments it declares.
pub fn starter_file(runtime: &Runtime, library: &Library) -> Result<(String, usize), LoadError> {
    let (files, top) = (runtime.files, &runtime.folder);
    let Layout { environments, strays } = discover(runtime, library, &Project::default(), top)?;
    let unset = never_set(files, library, &environments)?;
    let declarations = environments.iter().map(|environment| Declaration {
        name: environment.name.clone().unwrap_or_default().into(),
        module: path::relative(top, &environment.folder),
        var_files: environment.var_files().map(|file| path::relative(top, file)).collect(),
        supplied_later: unset.get(&environment.folder).cloned().unwrap_or_default(),
    });
    let blocks: Vec<String> = with_patterns(files, top, declarations).iter().map(Declaration::text).collect();

    let pinned = files.bytes(&path::join(top, ".terraform-version")).ok();
    let version = pinned.and_then(|bytes| Version::parse(&decode(&bytes)));
    let has_policies = |name: &&str| {
        find_files(files, &path::join(top, name), POLICY_ENDING)
            .is_ok_and(|found| found.iter().any(|file| file.ends_with(POLICY_ENDING)))
    };
    let policies: Vec<_> = ["policies", "policy"].into_iter().filter(has_policies).collect();
    let left_out = strays.iter().map(|file| {
        format!("\n# {} fits no one module, so it is left out.\n", write::string(&path::relative(top, file)))
    });
    let sections = [
        format!(
            "# tfgate's settings. Paths start from this file's folder.\n{}",
            setting("version", &FORMAT_VERSION.to_string())
        ),
        "# The Terraform release that the pipeline runs. Each required_version must allow it.\n".to_string()
            + &version.map_or("# terraform_version = \"1.15.5\"\n".into(), |version| {
                setting("terraform_version", &write::string(&version.to_string()))
            }),
        "# Folders of *.policy.hcl files.\n".to_string()
            + &if policies.is_empty() {
                "# policies = [\"policies\"]\n".into()
            } else {
                setting("policies", &strings(policies))
            },
        ENVIRONMENTS.to_string() + &blocks.join("\n") + &left_out.collect::<String>(),
        WAIVER.into(),
    ];
    Ok((sections.join("\n"), environments.len()))
}

/// By module, the required variables that none of its environments sets, if they set any.
fn never_set(
    files: &Files,
    library: &Library,
    environments: &[Environment],
) -> Result<BTreeMap<String, BTreeSet<Str>>, LoadError> {
    let mut unset = BTreeMap::<String, BTreeSet<Str>>::new();
    for Environment { folder, arguments, .. } in environments {
        let _budget = Budget::open();
        let runtime = Runtime::new(files, folder);
        let module = library.module(&runtime, folder).map_err(|why| LoadError::Unread(folder.clone(), why))?;
        let inputs = Inputs::read(&runtime, std::iter::empty(), arguments)
            .map_err(|(path, why)| LoadError::Unread(path, why))?;
        let is_run = inputs.has_any_for(&module) || module.has_backend;
        let required = module.variables().filter(|variable| variable.default.is_none() && is_run && !inputs.is_damaged);
        let names = unset
            .entry(folder.clone())
            .or_insert_with(|| required.map(|variable| variable.name.clone()).collect::<BTreeSet<_>>());
        for name in inputs.names_in_files() {
            names.remove(&name.text);
        }
    }
    Ok(unset)
}

/// Makes one block of several wherever a pattern matches just those, so that the next environment needs no edit.
fn with_patterns(files: &Files, top: &str, declarations: impl Iterator<Item = Declaration>) -> Vec<Declaration> {
    let mut groups = BTreeMap::<Option<Declaration>, Vec<Declaration>>::new();
    declarations.for_each(|declaration| groups.entry(declaration.generalised()).or_default().push(declaration));
    let mut blocks = Vec::new();
    for (pattern, members) in groups {
        let is_exact = |pattern: &Declaration| {
            let found = matches(files, top, pattern.own_path()).found.into_iter().map(|(_, found)| found);
            let found = found.filter(|found| !pattern.var_files.is_empty() || is_module(files, found));
            let found =
                found.map(|found| path::relative(top, &found)).filter(|found| !pattern.var_files.contains(found));
            members.len() > 1
                && found.collect::<BTreeSet<_>>()
                    == members.iter().map(|member| member.own_path().clone()).collect::<BTreeSet<_>>()
        };
        match pattern.filter(is_exact) {
            Some(pattern) => blocks.push(pattern),
            None => blocks.extend(members),
        }
    }
    blocks.sort();
    blocks
}

impl Declaration {
    /// The path that no other environment has.
    fn own_path(&self) -> &String {
        self.var_files.last().unwrap_or(&self.module)
    }

    /// With a `*` for the last word of its name, there and in its own path.
    fn generalised(&self) -> Option<Declaration> {
        let word = path::file_name(&self.name);
        let mut parts: Vec<String> = self.own_path().split('/').map(String::from).collect();
        let part = parts
            .iter_mut()
            .rfind(|part| *part == word || part.strip_prefix(word).is_some_and(|rest| rest.starts_with(".tfvars")))?;
        *part = part.replacen(word, "*", 1);
        let mut general = Declaration { name: format!("{}*", self.name.strip_suffix(word)?), ..self.clone() };
        *general.var_files.last_mut().unwrap_or(&mut general.module) = parts.join("/");
        Some(general)
    }

    fn text(&self) -> String {
        let mut attributes = vec![("module", write::string(&self.module))];
        if !self.var_files.is_empty() {
            attributes.push(("var_files", strings(&self.var_files)));
        }
        if !self.supplied_later.is_empty() {
            attributes.push(("supplied_later", strings(&self.supplied_later)));
        }
        write::block("environment", &self.name, &attributes)
    }
}

fn setting(name: &str, value: &str) -> String {
    write::attribute(name, value) + "\n"
}

fn strings(texts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let items: Vec<String> = texts.into_iter().map(|text| write::string(text.as_ref())).collect();
    write::tuple_on_one_line(&items)
}
