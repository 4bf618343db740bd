//! The one place that decides which line a finding about a value points at.
//!
//! The rule says which part of the value is wrong. That gives two candidates: the code that uses the part, and its
//! origin, which is where it was written. `point` chooses the one that the user should edit, and keeps the other as a
//! related place.
//! A finding about the code itself, such as a syntax error, has only one candidate and needs no choice.
//!
//! `finish` then makes sure that every finding names something that the user can open.

use rustc_hash::{FxHashMap, FxHashSet};

use super::config::{Site, Variable};
use super::walk::Evaluation;
use crate::address::Address;
use crate::files::path;
use crate::finding::{Finding, Related};
use crate::source::{Span, Tier};

/// The code that uses the value that a finding is about.
#[derive(Clone, Copy)]
pub enum Usage {
    /// A variable takes it. `argument` is the expression in the module call, if it comes through one.
    Variable { argument: Span, declaration: Span },
    /// A block's argument is set to it. If no argument is written, this is the header of the nearest block.
    Argument(Span),
    /// An expression fails on it, in the module at this site.
    Expression { code: Span, site: usize },
    /// A condition is false because of it, in the module at this site.
    Condition { code: Span, site: usize },
}

/// Gives a finding its place. With no source, `origin` is nowhere or in a policy test.
pub fn point(finding: Finding, usage: Usage, origin: Span, source: Option<&Evaluation>) -> Finding {
    let (code, code_label) = match usage {
        Usage::Variable { argument, .. } if argument.is_in(Tier::Input) => (argument, "given here"),
        Usage::Variable { argument, declaration } => (argument.or(declaration), "passed to the module here"),
        Usage::Argument(code) | Usage::Expression { code, .. } => (code, "used here"),
        Usage::Condition { code, .. } => (code, "fails this condition"),
    };
    let at_code = Finding { span: code, ..finding };
    if origin.is_none() || code.is_none() || origin.contains(code) {
        return at_code;
    }
    if !should_edit_origin(usage, origin, source) {
        return if code.contains(origin) { at_code } else { at_code.related(origin, "the value comes from here") };
    }
    let at_origin = Finding { span: origin, ..at_code };
    let is_only_declaration = matches!(usage, Usage::Variable { argument, .. } if argument.is_none());
    if code.contains(origin) || is_only_declaration { at_origin } else { at_origin.related(code, code_label) }
}

fn should_edit_origin(usage: Usage, origin: Span, source: Option<&Evaluation>) -> bool {
    if origin.is_in(Tier::Input) {
        return true;
    }
    match (usage, source) {
        // A variable says what it takes, so a value that does not suit it is wrong wherever it is written.
        (Usage::Variable { .. }, _) => true,
        (Usage::Argument(code), _) if code.contains(origin) => true,
        // Within one module the argument is the better line, since a local may serve other blocks as well.
        (Usage::Argument(code), Some(source)) => folder_of(origin, source) != folder_of(code, source),
        // What a calling module passes is an input too.
        (Usage::Expression { site, .. } | Usage::Condition { site, .. }, Some(source)) => {
            is_passed_by_caller(origin, site, source)
        }
        (_, None) => false,
    }
}

/// True if a module on the way to this site wrote the value. A variable's default does not count: it only stands in
/// for an input, and often the code below should have allowed for it.
fn is_passed_by_caller(origin: Span, mut site: usize, source: &Evaluation) -> bool {
    let Some(folder) = folder_of(origin, source) else { return false };
    let sites = &source.config().sites;
    if sites[site].module.folder == folder {
        return false;
    }
    while let Some(call) = sites[site].call {
        let module = &sites[call.site].module;
        if module.folder == folder {
            return !module.variables().any(|variable| variable.block.span.contains(origin));
        }
        site = call.site;
    }
    false
}

fn folder_of(span: Span, source: &Evaluation) -> Option<String> {
    let file = path::join(&source.runtime().files.cwd, &source.sources().find(span)?.name);
    path::parent(&file)
}

/// Moves findings out of built-in interfaces and fetched modules, and names the plan for those that have no place in the source.
pub fn finish(findings: &mut [Finding], source: Option<&Evaluation>, plan_name: Option<&String>) {
    if findings.is_empty() {
        return;
    }
    let interface_files = source.map(interface_files).unwrap_or_default();
    let is_in_interface = |span: Span| interface_files.iter().any(|file| file.contains(span));
    if let Some(source) = source {
        move_out_of_fetched_modules(findings, source);
    }
    for finding in findings {
        finding.related.retain(|related| !is_in_interface(related.span));
        if is_in_interface(finding.span) {
            // The module call is the nearest place that the user wrote. Without one, it is the variables file.
            match finding.related.iter().position(|related| !related.span.is_in(Tier::Policy)) {
                Some(position) => finding.span = finding.related.remove(position).span,
                None => {
                    finding.span = Span::NONE;
                    finding.file = source.and_then(|source| source.inputs().files.last()).cloned();
                }
            }
        }
        if finding.span.is_none() && finding.file.is_none() {
            finding.file = plan_name.cloned();
        }
    }
}

/// A fetched file is not in the checkout, so nobody can edit it and a pull request has no line to mark. A finding in
/// one goes to the user's call, and keeps its first place as a related one.
fn move_out_of_fetched_modules(findings: &mut [Finding], source: &Evaluation) {
    let config = source.config();
    let mut sites_by_folder = SitesByFolder::default();
    for site in config.sites.iter().filter(|site| site.is_fetched) {
        sites_by_folder.entry(&site.module.folder).or_default().push(site);
    }
    if sites_by_folder.is_empty() {
        return;
    }
    for finding in findings {
        let first_edit = finding.fix.as_ref().and_then(|fix| fix.edits.first());
        if first_edit.is_some_and(|edit| sites_around(edit.span, &sites_by_folder, source).is_some()) {
            finding.fix = None;
        }
        let Some(sites) = sites_around(finding.span, &sites_by_folder, source) else { continue };
        // Several calls may lead to one folder, and the address tells which of them the finding is about.
        let address = finding.address.as_ref().map(Address::without_keys).unwrap_or_default();
        let own_site = sites.iter().find(|site| address.is_within(&site.address));
        if let Some(call) = own_site.or(sites.first()).and_then(|site| site.call) {
            let first_place = std::mem::replace(&mut finding.span, config.source_in_project(call));
            finding.related.retain(|related| related.span != finding.span);
            finding.related.insert(0, Related { span: first_place, label: "here in the fetched module".into() });
        }
    }
}

type SitesByFolder<'a> = FxHashMap<&'a str, Vec<&'a Site>>;

/// The sites of the module that a span is in. A template may lie in a folder below its module's.
fn sites_around<'a>(span: Span, sites: &'a SitesByFolder, source: &Evaluation) -> Option<&'a Vec<&'a Site>> {
    path::ancestors(&folder_of(span, source)?).find_map(|folder| sites.get(folder.as_str()))
}

/// The whole span of each built-in file that stands in for a module of this configuration.
fn interface_files(source: &Evaluation) -> FxHashSet<Span> {
    let mut files = FxHashSet::default();
    for site in &source.config().sites {
        for variable in site.module.variables().flat_map(Variable::forms) {
            let header = variable.block.header();
            if header.is_in(Tier::Policy)
                && let Some(file) = source.sources().find(header)
            {
                files.insert(file.span());
            }
        }
    }
    files
}
