//! Applying a project's waivers to the findings of a run, and then reporting the waivers that did nothing.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::pattern::Pattern;
use super::waiver_blocks::WaiverBlock;
use super::waiver_comments::{WaiverComment, waiver_comments};
use super::waiver_statements::StatementsByAddress;
use super::{FILE_NAME, Project};
use crate::address::Address;
use crate::files::path;
use crate::finding::{Finding, Means, Suppression};
use crate::inventory::{FoundItem, find_item};
use crate::module::config::{Config, Site, is_source_file};
use crate::module::walk::Evaluation;
use crate::rules::lint;
use crate::source::{Fault, Source, Span, Str};
use crate::syntax::Block;

/// What one run learns of the waivers. A waiver is known by its span: a block's header, or a whole comment.
#[derive(Default)]
pub struct WaiverTracker {
    /// The base offsets of the files whose comments have been read.
    files_read: FxHashSet<u32>,
    comments_by_region: BTreeMap<Span, Vec<WaiverComment>>,
    invalid_comments: Vec<Fault>,
    /// Each waiver that has matched a finding, with the greatest effect that it had.
    effects: FxHashMap<Span, Effect>,
    /// The waivers that may match a finding which this run could not see. They are not reported as unused.
    possibly_needed: FxHashSet<Span>,
}

/// What came of a waiver that matched a finding, from the least to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Effect {
    /// Nothing may waive the finding.
    CannotBeWaived,
    /// The finding is of a mandatory policy from outside the repository.
    OutOfReach,
    Waived,
}

/// A waiver that matches a finding.
struct MatchingWaiver {
    span: Span,
    means: Means,
    /// `None` if the waiver has expired.
    suppression: Option<Suppression>,
}

impl WaiverTracker {
    /// Counts as used the waivers that waived something for another tracker.
    pub fn add_uses_from(&mut self, other: WaiverTracker) {
        for (waiver, effect) in other.effects {
            if effect == Effect::Waived {
                self.effects.insert(waiver, effect);
            }
        }
    }

    /// Gives the findings on one change their environment, and marks those that are waived.
    pub fn waive(
        &mut self,
        project: &Project,
        source: Option<&Evaluation>,
        environment: Option<&Str>,
        findings: &mut [Finding],
        now: i64,
    ) {
        let mut statements = StatementsByAddress::default();
        if let Some(source) = source {
            self.read_comments(project, source);
            statements = self.commented_statements(source.config());
            self.note_possibly_needed(project, source, environment, findings);
        }
        for finding in findings {
            finding.environment = environment.cloned();
            let mut waivers = match source {
                Some(source) => self.matching_comments(source.config(), &statements, finding),
                None => Vec::new(),
            };
            waivers.extend(matching_blocks(project, finding, now));
            for waiver in waivers {
                self.apply(waiver, finding);
            }
        }
    }

    /// The `moved`, `removed` and `import` blocks that have a waiver.
    fn commented_statements(&self, config: &Config) -> StatementsByAddress {
        let mut statements = StatementsByAddress::default();
        for site in &config.sites {
            for block in &site.module.statements {
                if !self.comments_covering(block.header()).is_empty() {
                    statements.add(&site.address, block);
                }
            }
        }
        statements
    }

    /// A comment covers the findings in its region, and those about its block, about what its module call makes, or
    /// about what its `moved`, `removed` or `import` block names.
    fn matching_comments(
        &self,
        config: &Config,
        statements: &StatementsByAddress,
        finding: &Finding,
    ) -> Vec<MatchingWaiver> {
        let mut matching = Vec::new();
        if self.comments_by_region.is_empty() {
            return matching;
        }
        let mut places = Vec::new();
        if let Some(address) = &finding.address {
            places.extend(headers_leading_to(config, address));
            places.extend(statements.headers_naming(address));
        }
        places.push(finding.span);
        for place in places {
            for comment in self.comments_covering(place) {
                if comment.rule.matches_rule(&finding.rule) {
                    let suppression = Some(Suppression::Inline { reason: comment.reason.clone() });
                    matching.push(MatchingWaiver { span: comment.span, means: Means::Comment, suppression });
                }
            }
        }
        matching
    }

    fn apply(&mut self, waiver: MatchingWaiver, finding: &mut Finding) {
        let effect = if finding.yields_to(waiver.means) {
            Effect::Waived
        } else if finding.must_be_mended() {
            Effect::CannotBeWaived
        } else {
            Effect::OutOfReach
        };
        let greatest = self.effects.entry(waiver.span).or_insert(effect);
        *greatest = effect.max(*greatest);

        if effect == Effect::OutOfReach {
            finding.explain_refusal();
        }
        if effect == Effect::Waived && finding.suppression.is_none() && waiver.suppression.is_some() {
            finding.suppression = waiver.suppression;
            finding.waiver = waiver.span;
        }
    }

    /// Reads the comments in the project's own files. A module that `terraform init` downloaded waives nothing.
    fn read_comments(&mut self, project: &Project, source: &Evaluation) {
        let files = source.runtime().files;
        let mut paths: Vec<String> = source.inputs().files.iter().map(|name| path::join(&files.cwd, name)).collect();
        let mut seen_folders = FxHashSet::default();
        for Site { module, is_installed, .. } in &source.config().sites {
            if *is_installed || module.is_interface || !seen_folders.insert(&module.folder) {
                continue;
            }
            for entry in files.entries(&module.folder).unwrap_or_default().iter() {
                if is_source_file(&entry.name) {
                    paths.push(path::join(&module.folder, &entry.name));
                }
            }
        }
        for path in paths {
            if let Some(file) = files.source_if_read(&path)
                && self.files_read.insert(file.base)
            {
                self.read_comments_in(project, &file);
            }
        }
    }

    fn read_comments_in(&mut self, project: &Project, file: &Source) {
        for comment in waiver_comments(file) {
            match comment {
                Ok(WaiverComment { span, .. }) | Err(Fault { span, .. }) if project.forbids_inline_waivers => {
                    let fault = Fault::new(span, "this project allows none in comments");
                    self.invalid_comments.push(fault.help(format!("write a waiver block in {FILE_NAME}")));
                }
                Ok(comment) => self.comments_by_region.entry(comment.region).or_default().push(comment),
                Err(fault) => self.invalid_comments.push(fault),
            }
        }
    }

    fn comments_covering(&self, place: Span) -> &[WaiverComment] {
        // Regions do not overlap, so only the last one that starts at or before the place can hold it.
        let last_possible = Span { start: place.start, end: u32::MAX };
        match self.comments_by_region.range(..=last_possible).next_back() {
            Some((region, comments)) if region.contains(place) => comments,
            _ => &[],
        }
    }

    /// Errors and missing values can hide findings anywhere, and a module that is not on disk hides its own.
    fn note_possibly_needed(
        &mut self,
        project: &Project,
        source: &Evaluation,
        environment: Option<&Str>,
        findings: &[Finding],
    ) {
        let config = source.config();
        let may_hide_any_finding = source.is_reusable || findings.iter().any(Finding::must_be_mended);
        let missing_modules = config.missing_modules();

        for waiver in &project.waivers.all {
            if waiver.holds_in(environment) && (may_hide_any_finding || may_cover_any_of(waiver, &missing_modules)) {
                self.possibly_needed.insert(waiver.header);
            }
        }

        let mut places = Vec::new();
        for module in &missing_modules {
            places.extend(headers_leading_to(config, module));
        }
        if may_hide_any_finding {
            places.extend(config.nodes().map(|node| config.item(node).header()));
            for site in &config.sites {
                places.extend(site.module.statements.iter().map(Block::header));
            }
        }
        if may_hide_any_finding || !missing_modules.is_empty() {
            places.extend(source.inputs().names_in_files().map(|name| name.span));
        }
        for place in places {
            let comments: Vec<Span> = self.comments_covering(place).iter().map(|comment| comment.span).collect();
            self.possibly_needed.extend(comments);
        }
    }

    /// What is wrong with the waivers themselves. `was_tried` says whether a rule ran wherever it can apply.
    pub fn findings(&self, project: &Project, now: i64, was_tried: impl Fn(&Pattern) -> bool) -> Vec<Finding> {
        let mut findings = Vec::new();
        for waiver in &project.waivers.all {
            if let Some(last_day) = waiver.expires
                && waiver.has_expired(now)
            {
                let message = format!("this waiver expired after {last_day}");
                let help = "mend what it covered and remove it, or give it a later date";
                findings.push(Finding::new(lint::EXPIRED_WAIVER, waiver.header, message).help(help.to_string()));
            } else {
                findings.extend(self.finding_if_idle(waiver.header, &waiver.rule, &was_tried));
            }
        }
        for comment in self.comments_by_region.values().flatten() {
            findings.extend(self.finding_if_idle(comment.span, &comment.rule, &was_tried));
        }
        for fault in &self.invalid_comments {
            findings.push(invalid_waiver(fault.span, &fault.message).help(fault.help.clone()));
        }
        findings
    }

    /// The finding for a waiver that has waived nothing.
    fn finding_if_idle(&self, waiver: Span, rule: &Pattern, was_tried: &dyn Fn(&Pattern) -> bool) -> Option<Finding> {
        match self.effects.get(&waiver) {
            Some(Effect::Waived) => None,
            Some(Effect::OutOfReach) => {
                let help = "ask its owner to waive it in their --config, or to make it mandatory_overridable";
                Some(invalid_waiver(waiver, "the policy lies outside the repository").help(help.to_string()))
            }
            Some(Effect::CannotBeWaived) => {
                let help = "an error from Terraform, or a policy that cannot be evaluated, must be mended";
                Some(invalid_waiver(waiver, "what it matches cannot be waived").help(help.to_string()))
            }
            None if !was_tried(rule) || self.possibly_needed.contains(&waiver) => None,
            None => {
                let help = "remove it, unless it is for something that only a plan shows";
                Some(Finding::new(lint::UNUSED_WAIVER, waiver, "this waiver matches no finding").help(help.to_string()))
            }
        }
    }
}

/// A finding for each waiver comment in a file where none works, such as a policy.
pub fn misplaced_waivers(file: &Source) -> Vec<Finding> {
    let mut findings = Vec::new();
    for comment in waiver_comments(file) {
        let (Ok(WaiverComment { span, .. }) | Err(Fault { span, .. })) = comment;
        let finding = invalid_waiver(span, "it is not in a module or a variables file");
        findings.push(finding.help(format!("write a waiver block in {FILE_NAME}")));
    }
    findings
}

fn invalid_waiver(waiver: Span, reason: &str) -> Finding {
    Finding::new(lint::INVALID_WAIVER, waiver, format!("this waiver has no effect: {reason}"))
}

fn matching_blocks(project: &Project, finding: &Finding, now: i64) -> Vec<MatchingWaiver> {
    let mut matching = Vec::new();
    for block in project.waivers.matching(finding) {
        let suppression =
            if block.has_expired(now) { None } else { Some(Suppression::Waiver { reason: block.reason.to_string() }) };
        matching.push(MatchingWaiver { span: block.header, means: Means::WaiverBlock, suppression });
    }
    matching
}

/// True if a waiver could cover something inside one of these modules.
fn may_cover_any_of(waiver: &WaiverBlock, modules: &[Address]) -> bool {
    match &waiver.address {
        Some(pattern) => modules.iter().any(|module| pattern.may_match_with_prefix(module)),
        None => !modules.is_empty(),
    }
}

/// The header of the block at an address, and then those of the module calls that lead to it.
fn headers_leading_to(config: &Config, address: &Address) -> Vec<Span> {
    let mut headers = Vec::new();
    let mut next = find_item(config, address).map(FoundItem::node);
    while let Some(node) = next {
        headers.push(config.item(node).header());
        next = config.sites[node.site].call;
    }
    headers
}
