//! Terraform or OpenTofu. Each reads other files of a module, so the wrong one plans to destroy what it cannot see.

use serde::{Deserialize, Serialize};

use super::folder::PROVIDER_LOCKS;
use crate::eval::Runtime;
use crate::failure::Failure;
use crate::files::path;
use crate::host::{Host, Kind};
use crate::module::config::{Config, is_source_file};
use crate::module::walk::Evaluation;
use crate::release::{self, Release, program_of_lock_file};
use crate::source::decode;

const TERRAFORM: &str = "terraform";
const OPENTOFU: &str = "tofu";
const REGISTRIES: [(&str, &str); 2] = [(TERRAFORM, "registry.terraform.io/"), (OPENTOFU, "registry.opentofu.org/")];
/// Terraform would ignore it, and save the state in the clear.
const ENCRYPTION_VARIABLE: &str = "TF_ENCRYPTION";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Program {
    /// A name to find on PATH, or an absolute path.
    pub name: String,
    /// The signs of OpenTofu that the module had when this program was asked for.
    overruled_signs: Vec<String>,
}

/// What the choice rests on.
pub struct Evidence<'a> {
    /// By `--terraform`.
    pub asked: Option<&'a str>,
    pub recorded: Option<&'a Program>,
    pub opentofu_signs: &'a [String],
    pub is_deployed: bool,
}

impl Program {
    fn named(name: &str) -> Program {
        Program { name: name.into(), overruled_signs: Vec::new() }
    }

    /// The program, and its path.
    pub async fn choose(host: &dyn Host, evidence: Evidence<'_>) -> Result<(Program, String), Failure> {
        let signs = evidence.opentofu_signs;
        let (program, reason) = if let Some(asked) = evidence.asked {
            let name = if is_path(asked) { path::join(&host.context().cwd, asked) } else { asked.into() };
            (Program { name, overruled_signs: signs.to_vec() }, String::new())
        } else if let Some(recorded) = evidence.recorded {
            recorded.refuse_new_signs(signs)?;
            (recorded.clone(), ", which made this deployment".into())
        } else if let Some(sign) = signs.first() {
            if evidence.is_deployed && find(host, TERRAFORM).await.is_some() {
                return Err(undecided(format!("{sign} is for OpenTofu, but Terraform may have made this deployment")));
            }
            (Program::named(OPENTOFU), format!(", and {sign} is for OpenTofu"))
        } else if find(host, TERRAFORM).await.is_none() && find(host, OPENTOFU).await.is_some() {
            (Program::named(OPENTOFU), String::new())
        } else {
            (Program::named(TERRAFORM), format!(" or {OPENTOFU}"))
        };
        match find(host, &program.name).await {
            Some(location) => Ok((program, location)),
            None => Err(Failure::new(format!("cannot find {}{reason}", program.name))
                .help("put it on PATH, or name the program to run with --terraform")),
        }
    }

    /// To keep Terraform would ignore the new files, and to leave it would be a change that nobody asked for.
    fn refuse_new_signs(&self, signs: &[String]) -> Result<(), Failure> {
        let name = path::file_name(&self.name);
        match signs.iter().find(|sign| !self.overruled_signs.contains(sign)) {
            Some(sign) if !is_opentofu(name) => {
                Err(undecided(format!("{sign} is for OpenTofu, but {name} made this deployment")))
            }
            _ => Ok(()),
        }
    }

    /// The one that wrote a state.
    pub fn of_state(state: &[u8]) -> Program {
        let text = decode(state);
        // OpenTofu writes a state on one line, and Terraform indents it.
        let by_layout = if text.starts_with("{\"") { OPENTOFU } else { TERRAFORM };
        Program::named(owner_of_registry(&text).unwrap_or(by_layout))
    }

    /// The one that wrote a `.terraform.lock.hcl`.
    pub fn of_provider_locks(locks: &[u8]) -> Option<Program> {
        Some(Program::named(match program_of_lock_file(&decode(locks))? {
            release::Program::Terraform => TERRAFORM,
            release::Program::OpenTofu => OPENTOFU,
        }))
    }

    /// OpenTofu, if Terraform could read none of these files.
    pub fn of_files<'a>(names: impl Iterator<Item = &'a String>) -> Option<Program> {
        let sources: Vec<_> = names.filter(|name| is_source_file(name) && !name.contains('/')).collect();
        let is_opentofus = !sources.is_empty() && sources.iter().all(|name| is_opentofu_file(name));
        is_opentofus.then(|| Program::named(OPENTOFU))
    }
}

/// Whether a program's name or path says that it is OpenTofu.
fn is_opentofu(program: &str) -> bool {
    path::file_name(program).contains(OPENTOFU)
}

/// What a program's name or path says of it. That of a wrapper may say nothing.
pub fn release_by_name(program: &str) -> Option<Release> {
    let source = "the program that is run";
    if is_opentofu(program) {
        return Some(Release::of_program(release::Program::OpenTofu, source));
    }
    path::file_name(program).contains(TERRAFORM).then(|| Release::of_program(release::Program::Terraform, source))
}

fn undecided(message: String) -> Failure {
    Failure::new(message).help("choose with --terraform tofu or --terraform terraform; the choice is recorded")
}

/// The program whose registry a state names, unless it names both or neither.
fn owner_of_registry(state: &str) -> Option<&'static str> {
    let mut named = REGISTRIES.iter().filter(|(_, registry)| state.contains(&format!("provider[\\\"{registry}")));
    match (named.next(), named.next()) {
        (Some((program, _)), None) => Some(program),
        _ => None,
    }
}

fn is_opentofu_file(name: &str) -> bool {
    is_source_file(name) && name.trim_end_matches(".json").ends_with(".tofu")
}

/// Whatever says that a module is meant for OpenTofu, each in a few words.
pub fn opentofu_signs(source: &Evaluation, host: &dyn Host) -> Vec<String> {
    opentofu_signs_in(source.config(), source.runtime(), host)
}

/// As `opentofu_signs`, for a module that has not been evaluated.
pub fn opentofu_signs_in(config: &Config, runtime: &Runtime, host: &dyn Host) -> Vec<String> {
    let (files, root) = (runtime.files, &runtime.folder);
    let mut signs = Vec::new();
    // A module that `init` has downloaded may well be written for both.
    for site in config.sites.iter().filter(|site| site.module.is_for_opentofu() && !site.is_installed) {
        let (folder, count) = (&site.module.folder, signs.len());
        for entry in files.entries(folder).unwrap_or_default().iter().filter(|entry| is_opentofu_file(&entry.name)) {
            signs.push(path::relative(root, &path::join(folder, &entry.name)));
        }
        if signs.len() == count {
            let module = if site.address.is_empty() { "the module" } else { &site.address };
            signs.push(format!("the syntax of {module}"));
        }
    }
    if let Ok(locks) = files.bytes(&path::join(root, PROVIDER_LOCKS))
        && Program::of_provider_locks(&locks) == Some(Program::named(OPENTOFU))
    {
        signs.push(PROVIDER_LOCKS.into());
    }
    if host.context().env.get(ENCRYPTION_VARIABLE).is_some_and(|settings| !settings.is_empty()) {
        signs.push(ENCRYPTION_VARIABLE.into());
    }
    if signs.is_empty() && runtime.release().is_opentofu() {
        signs.push(runtime.release().source.to_string());
    }
    signs
}

fn is_path(name: &str) -> bool {
    name.contains(['/', '\\'])
}

async fn find(host: &dyn Host, name: &str) -> Option<String> {
    for place in places(host, name) {
        if host.inspect(&place).await.is_ok_and(|found| found.kind == Kind::File) {
            return Some(place);
        }
    }
    None
}

/// Our own PATH decides, and not one that the settings give to Terraform.
fn places(host: &dyn Host, name: &str) -> Vec<String> {
    let context = host.context();
    if is_path(name) {
        return vec![path::join(&context.cwd, name)];
    }
    let (separator, ending) = if path::is_on_windows(&context.cwd) { (';', ".exe") } else { (':', "") };
    let list = context.env.get("PATH").or(context.env.get("Path")).map_or("", String::as_str);
    let folders = list.split(separator).filter(|folder| !folder.is_empty());
    folders.map(|folder| path::join(&context.cwd, &format!("{folder}/{name}{ending}"))).collect()
}
