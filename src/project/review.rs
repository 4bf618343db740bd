//! Applying a project's waivers to the findings of a run.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::inline::{InlineWaiver, waivers_in};
use super::pattern::Pattern;
use super::waiver::Waiver;
use super::{FILE_NAME, Project};
use crate::address::Address;
use crate::finding::{Finding, Means, Suppression};
use crate::inventory::find_item;
use crate::module::config::{Config, Node};
use crate::module::walk::Evaluation;
use crate::rules::lint;
use crate::source::{Fault, Span, Str};

/// What came of a waiver that matched a finding.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Effect {
    /// Nothing may waive the finding.
    Firm,
    /// The finding is of a mandatory policy from outside the repository.
    OutOfReach,
    Waived,
}

/// What one run learns of the waivers. Each is known by its span.
#[derive(Default)]
pub struct Review {
    /// The offsets of the files that have been searched for comments.
    searched: FxHashSet<u32>,
    /// By their region.
    inline: BTreeMap<Span, Vec<InlineWaiver>>,
    invalid: Vec<Fault>,
    /// Each waiver that has matched, with the best that came of it.
    matched: FxHashMap<Span, Effect>,
    /// Those that may match something that this run could not see.
    in_doubt: FxHashSet<Span>,
}

impl Review {
    /// Counts as used the waivers that waived something in another review.
    pub fn absorb_uses(&mut self, other: Review) {
        self.matched.extend(other.matched.into_iter().filter(|(_, effect)| *effect == Effect::Waived));
    }

    /// Marks the waived among the findings on one change.
    pub fn waive(
        &mut self,
        project: &Project,
        source: Option<&Evaluation>,
        environment: Option<&Str>,
        findings: &mut [Finding],
        now: i64,
    ) {
        if let Some(source) = source {
            self.search(project, source);
            self.note_doubts(project, source, environment, findings);
        }
        for finding in findings {
            finding.environment = environment.cloned();
            let places = source.filter(|_| !self.inline.is_empty()).map(|source| places(source.config(), finding));
            let inline = places.into_iter().flatten().flat_map(|place| self.inline_at(place));
            let inline = inline.filter(|waiver| waiver.rule.matches_rule(&finding.rule)).map(|waiver| {
                (waiver.comment, Means::Comment, Some(Suppression::Inline { reason: waiver.reason.clone() }))
            });
            let declared = project.waivers.matching(finding).map(|waiver| {
                let suppression = Suppression::Waiver { reason: waiver.reason.to_string() };
                (waiver.header, Means::WaiverBlock, (!waiver.has_expired(now)).then_some(suppression))
            });
            for (waiver, means, suppression) in inline.chain(declared).collect::<Vec<_>>() {
                self.apply(waiver, means, suppression, finding);
            }
        }
    }

    /// An expired waiver has no suppression.
    fn apply(&mut self, waiver: Span, means: Means, suppression: Option<Suppression>, finding: &mut Finding) {
        let effect = if finding.yields_to(means) {
            Effect::Waived
        } else if finding.must_be_mended() {
            Effect::Firm
        } else {
            Effect::OutOfReach
        };
        let best = self.matched.entry(waiver).or_insert(effect);
        *best = effect.max(*best);
        match effect {
            Effect::Waived if finding.suppression.is_none() && suppression.is_some() => {
                finding.suppression = suppression;
                finding.waiver = waiver;
            }
            Effect::OutOfReach => finding.explain_refusal(),
            Effect::Waived | Effect::Firm => {}
        }
    }

    /// Reads the comments in the project's own files. A module that `init` downloaded waives nothing.
    fn search(&mut self, project: &Project, source: &Evaluation) {
        let sources = source.sources();
        let own = source.config().sites.iter().filter(|site| !site.is_installed);
        let items = own.flat_map(|site| &site.module.items).map(|item| item.header());
        let spans = items.chain(source.inputs().names_in_files().map(|name| name.span));
        let unseen: Vec<_> =
            spans.filter_map(|span| sources.find(span)).filter(|file| self.searched.insert(file.base)).collect();
        for waiver in unseen.iter().flat_map(|file| waivers_in(file)) {
            match waiver {
                Ok(InlineWaiver { comment: span, .. }) | Err(Fault { span, .. }) if project.forbids_inline_waivers => {
                    let fault = Fault::new(span, "this project allows none in comments");
                    self.invalid.push(fault.help(format!("write a waiver block in {FILE_NAME}")));
                }
                Ok(waiver) => self.inline.entry(waiver.region).or_default().push(waiver),
                Err(fault) => self.invalid.push(fault),
            }
        }
    }

    fn inline_at(&self, place: Span) -> &[InlineWaiver] {
        let nearest = self.inline.range(..=Span { end: u32::MAX, ..place }).next_back();
        nearest.filter(|(region, _)| region.contains(place)).map_or(&[], |(_, waivers)| waivers)
    }

    /// Errors and missing values hide findings anywhere, and a module that is not on disk hides its own.
    fn note_doubts(&mut self, project: &Project, source: &Evaluation, environment: Option<&Str>, findings: &[Finding]) {
        let (config, is_partial) =
            (source.config(), source.is_reusable || findings.iter().any(Finding::must_be_mended));
        let missing = config.missing_modules();
        let reaches_missing = |waiver: &Waiver| {
            missing.iter().any(|module| waiver.address.as_ref().is_none_or(|address| address.may_reach_into(module)))
        };
        let declared = project.waivers.all.iter().filter(|waiver| waiver.holds_in(environment));
        let declared = declared.filter(|waiver| is_partial || reaches_missing(waiver)).map(|waiver| waiver.header);

        let mut places: Vec<Span> =
            missing.iter().flat_map(|module| headers_of(config, &module.as_str().into()).collect::<Vec<_>>()).collect();
        if is_partial {
            places.extend(config.sites.iter().flat_map(|site| &site.module.items).map(|item| item.header()));
        }
        if is_partial || !missing.is_empty() {
            places.extend(source.inputs().names_in_files().map(|name| name.span));
        }
        let inline = places.into_iter().flat_map(|place| self.inline_at(place)).map(|waiver| waiver.comment);
        let doubtful: Vec<Span> = declared.chain(inline).collect();
        self.in_doubt.extend(doubtful);
    }

    /// What is wrong with the waivers themselves. `was_tried` says whether a rule ran wherever it can apply.
    pub fn findings(&self, project: &Project, now: i64, was_tried: impl Fn(&Pattern) -> bool) -> Vec<Finding> {
        let idle = |span: Span, rule: &Pattern| match self.matched.get(&span) {
            Some(Effect::OutOfReach) => Some(
                Finding::new(
                    lint::INVALID_WAIVER,
                    span,
                    "this waiver has no effect: the policy lies outside the repository",
                )
                .help("ask its owner to waive it in their --config, or to make it mandatory_overridable".to_string()),
            ),
            Some(Effect::Firm) => Some(
                Finding::new(lint::INVALID_WAIVER, span, "this waiver has no effect: what it matches cannot be waived")
                    .help("an error from Terraform, or a policy that cannot be evaluated, must be mended".to_string()),
            ),
            None if was_tried(rule) && !self.in_doubt.contains(&span) => Some(
                Finding::new(lint::UNUSED_WAIVER, span, "this waiver matches no finding")
                    .help("remove it, unless it is for something that only a plan shows".to_string()),
            ),
            _ => None,
        };
        let declared = project.waivers.all.iter().filter_map(|waiver| match waiver.expires {
            Some(day) if waiver.has_expired(now) => Some(
                Finding::new(lint::EXPIRED_WAIVER, waiver.header, format!("this waiver expired after {day}"))
                    .help("mend what it covered and remove it, or give it a later date".to_string()),
            ),
            _ => idle(waiver.header, &waiver.rule),
        });
        let inline = self.inline.values().flatten().filter_map(|waiver| idle(waiver.comment, &waiver.rule));
        let invalid = self.invalid.iter().map(|fault| {
            Finding::new(lint::INVALID_WAIVER, fault.span, format!("this waiver has no effect: {}", fault.message))
                .help(fault.help.clone())
        });
        declared.chain(inline).chain(invalid).collect()
    }
}

/// Where a comment would cover a finding.
fn places(config: &Config, finding: &Finding) -> Vec<Span> {
    finding.address.iter().flat_map(|address| headers_of(config, address)).chain([finding.span]).collect()
}

/// The block at an address, and the module calls that lead to it.
fn headers_of(config: &Config, address: &Address) -> impl Iterator<Item = Span> {
    let caller = |node: &Node| config.sites[node.site].call;
    std::iter::successors(find_item(config, address).map(|(node, _)| node), caller)
        .map(|node| config.item(node).header())
}
