//! Reading `tfgate.hcl`. `docs/configuration.md` describes it.

use std::cmp::Reverse;

use super::levels::Level;
use super::pattern::rule_pattern;
use super::settings_body::{SettingsBody, WrittenText};
use super::waiver_blocks::{self, WaiverBlock, WaiverBlocks};
use super::{Exclusion, FILE_NAME, Project, environment_blocks, policy_sources};
use crate::eval::Runtime;
use crate::files::{LoadError, path};
use crate::finding::Severity;
use crate::matcher::Matcher;
use crate::release::{Program, Release};
use crate::report::Strictness;
use crate::source::{Fault, Span, Str, Tier};
use crate::syntax;
use crate::value::Value;
use crate::version::Version;

pub const FORMAT_VERSION: usize = 1;

const ATTRIBUTES: [&str; 14] = [
    "version",
    "terraform_version",
    "tofu_version",
    "supplied_later",
    "policies",
    "policy_inputs",
    "schemas",
    "providers",
    "rules",
    "exclude",
    "baseline",
    "inline_waivers",
    "warnings_block",
    "undecided_blocks",
];

/// The values of `undecided_blocks`.
#[derive(PartialEq)]
enum UndecidedBlocks {
    Never,
    OnPlans,
    Always,
}

impl Project {
    pub fn read(runtime: &Runtime, file: &str) -> Result<Project, LoadError> {
        let source = runtime.files.source(file, Tier::Policy).map_err(|why| LoadError::Unread(file.into(), why))?;
        let (body, syntax_faults) = syntax::parse_body(&source.text, source.base);
        fail_if_any(syntax_faults)?;
        let settings = SettingsBody { body: &body, runtime, each_key: None };
        // This comes first, since a later format may have settings that we do not know.
        check_format_version(settings, source.span())?;
        fail_if_any(unexpected_contents(settings))?;

        let mut project = Project::from_attributes(settings, &path::join(file, ".."))?;
        project.file = Some(file.into());
        project.environments = environment_blocks::read_all(settings, &project)?;
        let mut waivers = Vec::new();
        for block in body.blocks_of("waiver") {
            waivers.push(WaiverBlock::read(settings.inside(block), block, &project.environments)?);
        }
        project.waivers = WaiverBlocks::new(waivers);
        Ok(project)
    }

    fn from_attributes(settings: SettingsBody, folder: &str) -> Result<Project, Fault> {
        let locate = |written: WrittenText| path::join(folder, &written.text);
        let undecided_blocks = undecided_blocks(settings)?;
        let undecided_never_blocks = match settings.body.expr("undecided_blocks") {
            Some(expr) if undecided_blocks == UndecidedBlocks::Never => Some(expr.span),
            _ => None,
        };
        let policies = policy_sources::read(settings)?;
        Ok(Project {
            folder: folder.into(),
            release: release(settings)?,
            policies: policies.paths.into_iter().map(locate).collect(),
            policy_sources: policies.sources,
            policy_inputs: settings.entries("policy_inputs")?,
            supplied_later: settings.names("supplied_later")?,
            schemas: settings.texts("schemas")?.into_iter().map(locate).collect(),
            providers: settings.texts("providers")?.into_iter().map(locate).collect(),
            baseline: settings.text("baseline")?.map(locate),
            strictness: Strictness {
                warnings_block: settings.flag("warnings_block")? == Some(true),
                undecided_blocks: undecided_blocks == UndecidedBlocks::Always,
            },
            undecided_never_blocks,
            forbids_inline_waivers: settings.flag("inline_waivers")? == Some(false),
            levels: levels(settings)?,
            exclusions: exclusions(settings)?,
            ..Project::default()
        })
    }
}

fn fail_if_any(mut faults: Vec<Fault>) -> Result<(), LoadError> {
    if faults.is_empty() {
        return Ok(());
    }
    faults.sort_by_key(|fault| fault.span);
    Err(LoadError::Faulty(faults))
}

fn check_format_version(settings: SettingsBody, whole_file: Span) -> Result<(), Fault> {
    let expected = format!("{FORMAT_VERSION}; a later format needs a later tfgate");
    let as_known_version = |value: &Value| if *value == Value::from(FORMAT_VERSION) { Some(()) } else { None };
    if settings.get("version", &expected, as_known_version)?.is_none() {
        let fault = Fault::new(whole_file, "the format version is missing");
        return Err(fault.help(format!("start the file with version = {FORMAT_VERSION}")));
    }
    Ok(())
}

/// A fault for each attribute or block that does not belong where it is, in the whole file.
fn unexpected_contents(settings: SettingsBody) -> Vec<Fault> {
    let mut faults = settings.unexpected_contents(&ATTRIBUTES, &["environment", "waiver"]);
    for block in settings.body.blocks_of("environment") {
        faults.extend(settings.inside(block).unexpected_contents(&environment_blocks::ATTRIBUTES, &[]));
    }
    for block in settings.body.blocks_of("waiver") {
        faults.extend(settings.inside(block).unexpected_contents(&waiver_blocks::ATTRIBUTES, &[]));
    }
    faults
}

fn undecided_blocks(settings: SettingsBody) -> Result<UndecidedBlocks, Fault> {
    let convert = |value: &Value| match value.as_str()?.as_str() {
        "never" => Some(UndecidedBlocks::Never),
        "on_plans" => Some(UndecidedBlocks::OnPlans),
        "always" => Some(UndecidedBlocks::Always),
        _ => None,
    };
    let written = settings.get("undecided_blocks", "\"never\", \"on_plans\" or \"always\"", convert)?;
    Ok(written.unwrap_or(UndecidedBlocks::OnPlans))
}

fn release(settings: SettingsBody) -> Result<Option<Release>, Fault> {
    let mut named = None;
    for program in [Program::Terraform, Program::OpenTofu] {
        let setting = program.setting();
        let Some(version) = settings.get(setting, "a release, such as \"1.9.8\"", as_version)? else { continue };
        if named.is_some()
            && let Some(second) = settings.body.attribute(setting)
        {
            let fault = Fault::new(second.name.span, "terraform_version and tofu_version cannot both be set");
            return Err(fault.help("keep the one for the program that your pipeline runs".to_string()));
        }
        named = Some(Release::written_as(program, &version, FILE_NAME));
    }
    Ok(named)
}

/// A version with two numbers or three.
fn as_version(value: &Value) -> Option<Str> {
    value.as_str().filter(|text| text.contains('.') && Version::parse(text).is_some()).cloned()
}

/// The entries of `rules`, the most specific first.
fn levels(settings: SettingsBody) -> Result<Vec<Level>, Fault> {
    let mut levels = Vec::new();
    for (rule, value) in settings.entries("rules")? {
        let span = value.origin;
        let severity = match value.as_str().map(Str::as_str) {
            Some("off") => None,
            Some("note") => Some(Severity::Note),
            Some("warning") => Some(Severity::Warning),
            Some("error") => Some(Severity::Error),
            _ => return Err(Fault::new(span, "a level must be \"off\", \"note\", \"warning\" or \"error\"")),
        };
        levels.push(Level { rule: rule_pattern(&rule, span)?, severity, span });
    }
    levels.sort_by_key(|level| Reverse(level.rule.specificity()));
    Ok(levels)
}

fn exclusions(settings: SettingsBody) -> Result<Vec<Exclusion>, Fault> {
    let mut exclusions = Vec::new();
    for written in settings.texts("exclude")? {
        // Every pattern starts at the project's folder, and a folder that matches excludes all that is below it.
        let pattern = path::join(".", written.text.trim_start_matches('/').trim_end_matches("/**"));
        let glob = match globset::GlobBuilder::new(&pattern).literal_separator(true).backslash_escape(true).build() {
            Ok(glob) => glob,
            Err(error) => {
                return Err(Fault::new(written.span, format!("this is not a path pattern: {}", error.kind())));
            }
        };
        let Some(matcher) = Matcher::glob(&glob) else {
            return Err(Fault::new(written.span, "this path pattern is too large"));
        };
        exclusions.push(Exclusion { matcher, written });
    }
    Ok(exclusions)
}
