//! A report as renderers get it: cleaned, in order, and with nothing said twice.

use rustc_hash::FxHashSet;

use super::{Report, Tally};
use crate::finding::{Finding, Outcome, Severity};
use crate::secrets::{Clean, Place, Redactor, Secrets};
use crate::source::Sources;

pub struct Redacted {
    pub findings: Vec<CleanFinding>,
    /// Its count of the undecided includes those with findings.
    pub checked: Tally<Clean>,
    pub blocks: bool,
}

#[derive(PartialEq, Eq, Hash)]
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
}

impl Redacted {
    pub fn new(report: &Report, sources: &Sources, secrets: &Secrets) -> Redacted {
        let spans = report.findings.iter().flat_map(|f| f.related.iter().map(|related| related.span).chain([f.span]));
        let redactor = Redactor::new(sources, secrets, spans);

        let mut findings: Vec<_> =
            report.findings.iter().map(|finding| CleanFinding::new(finding, &redactor)).collect();
        let mut seen = FxHashSet::default();
        let mut is_first = findings.iter().map(|finding| seen.insert(finding)).collect::<Vec<_>>().into_iter();
        findings.retain(|_| is_first.next() == Some(true));
        findings.sort_by(|a, b| a.order().cmp(&b.order()));

        let Tally { variables, resources, policies, undecided, changes, tests, ref gaps } = report.checked;
        let undecided = undecided + findings.iter().filter(|finding| finding.outcome == Outcome::Undecided).count();
        let gaps = gaps.iter().map(|gap| redactor.clean(gap)).collect();
        let checked = Tally { variables, resources, policies, undecided, changes, tests, gaps };
        Redacted { findings, checked, blocks: report.blocks() }
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }
}

impl CleanFinding {
    fn new(finding: &Finding, redactor: &Redactor) -> CleanFinding {
        let clean = |text: &Option<String>| text.as_deref().map(|text| redactor.clean(text));
        let place = redactor.place(finding.span);
        let related = finding.related.iter().filter_map(|r| Some((redactor.place(r.span)?, redactor.clean(&r.label))));
        CleanFinding {
            rule: redactor.clean(&finding.rule),
            severity: finding.severity,
            outcome: finding.outcome,
            message: redactor.clean(&finding.message),
            address: clean(&finding.address),
            file: clean(&finding.file).filter(|_| place.is_none()),
            place,
            related: related.collect(),
            help: clean(&finding.help),
        }
    }

    fn order(&self) -> (Option<&Clean>, usize, usize) {
        self.place.as_ref().map_or((self.file.as_ref(), 0, 0), |place| (Some(&place.file), place.line, place.column))
    }
}
