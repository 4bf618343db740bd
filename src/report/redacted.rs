//! A report as renderers get it: cleaned, in order, and with nothing said twice.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::exception::CleanException;
use super::{Gap, Report, Tally, counted, identity};
use crate::finding::{Finding, Outcome, Severity, Suppression};
use crate::secrets::{Clean, Place, Redactor, Secrets};
use crate::source::Sources;

pub struct Redacted {
    pub findings: Vec<CleanFinding>,
    /// Those that are waived or in the baseline.
    pub suppressed: Vec<CleanFinding>,
    /// Its count of the undecided includes those with findings.
    pub checked: Tally<Clean>,
    pub exceptions: Vec<CleanException>,
    pub blocks: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct CleanFinding {
    pub rule: Clean,
    pub severity: Severity,
    pub outcome: Outcome,
    pub message: Clean,
    pub address: Option<Clean>,
    pub place: Option<Place>,
    /// Only where there is no place.
    pub file: Option<Clean>,
    pub related: Vec<(Place, Clean)>,
    pub help: Option<Clean>,
    pub environments: Vec<Clean>,
    pub suppression: Option<Suppression<Clean>>,
    /// Tells it from every other in the report, and stays the same while lines, values and messages change.
    pub fingerprint: String,
}

impl Redacted {
    pub fn new(report: &Report, sources: &Sources, secrets: &Secrets) -> Redacted {
        let redactor = report.redactor(sources, secrets);
        let mut findings = merged(report.findings.iter().map(|finding| CleanFinding::new(finding, &redactor)));
        findings.sort_by(|a, b| a.order().cmp(&b.order()));
        identity::add_fingerprints(&mut findings);
        let (suppressed, findings): (Vec<_>, Vec<_>) =
            findings.into_iter().partition(|finding| finding.suppression.is_some());

        let Tally { environments, variables, resources, policies, undecided, changes, tests, ref gaps, strictness } =
            report.checked;
        let undecided = undecided + findings.iter().filter(|finding| finding.outcome == Outcome::Undecided).count();
        let gaps =
            gaps.iter().map(|Gap { count, words: [one, many] }| redactor.clean(&counted(*count, one, many))).collect();
        let checked =
            Tally { environments, variables, resources, policies, undecided, changes, tests, gaps, strictness };
        let exceptions = report.exceptions.iter().map(|each| CleanException::new(each, sources, &redactor)).collect();
        Redacted { findings, suppressed, checked, exceptions, blocks: report.blocks() }
    }

    pub fn baselined(&self) -> usize {
        self.suppressed.iter().filter(|finding| finding.suppression == Some(Suppression::Baseline)).count()
    }

    pub fn waived(&self) -> usize {
        self.suppressed.len() - self.baselined()
    }

    pub fn is_blocked_by(&self, finding: &CleanFinding) -> bool {
        self.checked.strictness.blocks(finding.severity, finding.outcome)
    }

    /// For formats in which the last may be dropped.
    pub fn gravest_first(&self) -> impl Iterator<Item = &CleanFinding> {
        let mut findings: Vec<_> = self.findings.iter().collect();
        findings.sort_by_key(|finding| (!self.is_blocked_by(finding), finding.severity));
        findings.into_iter()
    }

    /// Every file that a finding points at.
    pub fn files(&self) -> BTreeSet<&str> {
        let all = || self.findings.iter().chain(&self.suppressed);
        let related = all().flat_map(|finding| &finding.related).map(|(place, _)| &*place.file);
        all().filter_map(CleanFinding::path).chain(related).collect::<BTreeSet<_>>()
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }
}

impl Report {
    pub fn redactor<'a>(&self, sources: &'a Sources, secrets: &Secrets) -> Redactor<'a> {
        let spans = self.findings.iter().flat_map(|f| f.related.iter().map(|related| related.span).chain([f.span]));
        let mut redactor = Redactor::new(sources, secrets, spans);
        for finding in &self.findings {
            let names = [Some(finding.rule.id()), finding.environment.as_deref(), finding.file.as_deref()];
            for name in names.into_iter().flatten() {
                redactor.spare_name(name);
            }
        }
        redactor
    }
}

/// Each finding once, with all of its environments. Help that differs between those is left out.
fn merged(findings: impl Iterator<Item = CleanFinding>) -> Vec<CleanFinding> {
    let (mut all, mut places) = (Vec::<CleanFinding>::new(), FxHashMap::default());
    for finding in findings {
        let at = *places
            .entry(CleanFinding { help: None, environments: Vec::new(), ..finding.clone() })
            .or_insert(all.len());
        match all.get_mut(at) {
            None => all.push(finding),
            Some(first) if finding.environments.iter().all(|name| first.environments.last() == Some(name)) => {}
            Some(first) => {
                first.environments.extend(finding.environments);
                first.help.take_if(|help| Some(&*help) != finding.help.as_ref());
            }
        }
    }
    all
}

impl CleanFinding {
    fn new(finding: &Finding, redactor: &Redactor) -> CleanFinding {
        let place = redactor.place(finding.span);
        let related = finding.related.iter().filter_map(|r| Some((redactor.place(r.span)?, redactor.clean(&r.label))));
        CleanFinding {
            rule: Clean::of_name(finding.rule.id()),
            severity: finding.severity(),
            outcome: finding.outcome(),
            message: redactor.clean(&finding.message),
            address: finding.address.as_deref().map(|address| redactor.secrets().clean_wholly(address)),
            file: if place.is_some() { None } else { finding.file.as_deref().map(Clean::of_name) },
            place,
            related: related.collect(),
            help: finding.help.as_deref().map(|help| redactor.clean(help)),
            environments: finding.environment.iter().map(|name| Clean::of_name(name)).collect(),
            suppression: finding.suppression.as_ref().map(|suppression| match suppression {
                Suppression::Waiver { reason } => Suppression::Waiver { reason: redactor.clean(reason) },
                Suppression::Inline { reason } => Suppression::Inline { reason: redactor.clean(reason) },
                Suppression::Baseline => Suppression::Baseline,
            }),
            fingerprint: String::new(),
        }
    }

    /// Such as "in dev, prod", if several environments were checked.
    pub fn environments_among(&self, checked: usize) -> Option<String> {
        const MOST_NAMED: usize = 10;
        let names: Vec<&str> = self.environments.iter().take(MOST_NAMED).map(|name| &**name).collect();
        let more = match self.environments.len() - names.len() {
            0 => String::new(),
            count => format!(" and {count} more"),
        };
        (checked > 1 && !names.is_empty()).then(|| format!("in {}{more}", names.join(", ")))
    }

    pub fn path(&self) -> Option<&str> {
        self.order().0.map(|file| &**file)
    }

    fn order(&self) -> (Option<&Clean>, usize, usize) {
        self.place.as_ref().map_or((self.file.as_ref(), 0, 0), |place| (Some(&place.file), place.line, place.column))
    }
}
