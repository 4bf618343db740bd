//! Reading `tfgate.hcl`. `docs/configuration.md` describes it.

use std::cmp::Reverse;

use super::levels::Level;
use super::table::{Table, Text};
use super::waiver::{Waiver, Waivers};
use super::{Project, environment, waiver};
use crate::eval::Runtime;
use crate::files::{LoadError, path};
use crate::finding::Severity;
use crate::matcher::Matcher;
use crate::report::Strictness;
use crate::source::{Fault, Span, Str, Tier};
use crate::syntax;
use crate::value::Value;
use crate::version::Version;

pub const FORMAT_VERSION: usize = 1;

const ATTRIBUTES: [&str; 12] = [
    "version",
    "terraform_version",
    "supplied_later",
    "policies",
    "policy_inputs",
    "schemas",
    "rules",
    "exclude",
    "baseline",
    "inline_waivers",
    "warnings_block",
    "undecided_blocks",
];

impl Project {
    pub fn read(runtime: &Runtime, file: &str) -> Result<Project, LoadError> {
        let source = runtime.files.source(file, Tier::Policy).map_err(|why| LoadError::Unread(file.into(), why))?;
        let (body, faults) = syntax::parse_body(&source.text, source.base);
        refuse(faults)?;
        let top = Table { body: &body, runtime, key: None };
        check_version(top, source.span())?;
        let mut strays = top.strays(&ATTRIBUTES, &["environment", "waiver"]);
        for (kind, attributes) in [("environment", &environment::ATTRIBUTES[..]), ("waiver", &waiver::ATTRIBUTES)] {
            strays.extend(body.blocks_of(kind).flat_map(|block| top.of(block).strays(attributes, &[])));
        }
        refuse(strays)?;

        let mut project = Project::from_attributes(top, &path::join(file, ".."))?;
        project.file = Some(file.into());
        project.environments = environment::declared(top, &project)?;
        let waivers = body.blocks_of("waiver").map(|block| Waiver::read(top.of(block), block, &project.environments));
        project.waivers = Waivers::new(waivers.collect::<Result<_, _>>()?);
        Ok(project)
    }

    fn from_attributes(top: Table, folder: &str) -> Result<Project, Fault> {
        let locate = |written: Text| path::join(folder, &written.text);
        let undecided = top.get("undecided_blocks", "\"never\", \"on_plans\" or \"always\"", |value| {
            ["never", "on_plans", "always"].into_iter().find(|word| value.as_str().is_some_and(|text| text == word))
        })?;
        Ok(Project {
            folder: folder.into(),
            terraform_version: top.get("terraform_version", "one release, such as \"1.9.8\"", |value| {
                Version::parse(value.as_str().filter(|text| text.matches('.').count() >= 2)?)
            })?,
            policies: top.texts("policies")?.into_iter().map(locate).collect(),
            policy_inputs: top.entries("policy_inputs")?,
            supplied_later: top.names("supplied_later")?,
            schemas: top.texts("schemas")?.into_iter().map(locate).collect(),
            baseline: top.text("baseline")?.map(locate),
            strictness: Strictness {
                warnings_block: top.flag("warnings_block")? == Some(true),
                undecided_blocks: undecided == Some("always"),
            },
            undecided_never_blocks: top
                .body
                .expr("undecided_blocks")
                .filter(|_| undecided == Some("never"))
                .map(|expr| expr.span),
            forbids_inline_waivers: top.flag("inline_waivers")? == Some(false),
            levels: levels(top)?,
            exclusions: top.texts("exclude")?.iter().map(exclusion).collect::<Result<_, _>>()?,
            ..Project::default()
        })
    }
}

fn refuse(mut faults: Vec<Fault>) -> Result<(), LoadError> {
    faults.sort_by_key(|fault| fault.span);
    if faults.is_empty() { Ok(()) } else { Err(LoadError::Faulty(faults)) }
}

/// This comes first, since a later format may have settings that we would call slips.
fn check_version(top: Table, file: Span) -> Result<(), Fault> {
    let wanted = format!("{FORMAT_VERSION}; a later format needs a later tfgate");
    let version = top.get("version", &wanted, |value| (*value == Value::from(FORMAT_VERSION)).then_some(()))?;
    let missing = || Fault::new(file, "the format version is missing");
    version.ok_or_else(|| missing().help(format!("start the file with version = {FORMAT_VERSION}")))
}

fn levels(top: Table) -> Result<Vec<Level>, Fault> {
    let level = |(rule, value): (Str, Value)| {
        let severity = match value.as_str().map(Str::as_str) {
            Some("off") => None,
            Some("note") => Some(Severity::Note),
            Some("warning") => Some(Severity::Warning),
            Some("error") => Some(Severity::Error),
            _ => return Err(Fault::new(value.origin, "a level must be \"off\", \"note\", \"warning\" or \"error\"")),
        };
        let span = value.origin;
        Ok(Level { rule: waiver::rule_pattern(&Text { text: rule, span })?, severity, span })
    };
    let mut levels = top.entries("rules")?.into_iter().map(level).collect::<Result<Vec<_>, _>>()?;
    levels.sort_by_key(|level| Reverse(level.rule.specificity()));
    Ok(levels)
}

fn exclusion(written: &Text) -> Result<(Matcher, Text), Fault> {
    let pattern = path::join(".", written.text.trim_start_matches('/').trim_end_matches("/**"));
    let glob = globset::GlobBuilder::new(&pattern).literal_separator(true).backslash_escape(true).build();
    let glob =
        glob.map_err(|error| Fault::new(written.span, format!("this is not a path pattern: {}", error.kind())))?;
    let matcher = Matcher::glob(&glob).ok_or_else(|| Fault::new(written.span, "this path pattern is too large"))?;
    Ok((matcher, written.clone()))
}
