//! A finding and its fix, with their secrets hidden.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::finding::{Finding, Fix, FixEffect, Means, Outcome, Severity, Suppression};
use crate::rules::Rule;
use crate::secrets::{Clean, Place, Redactor, Secrets};
use crate::source::{Source, Sources, Span};

pub struct CleanFinding {
    pub rule: Clean,
    pub severity: Severity,
    pub outcome: Outcome,
    pub message: Clean,
    pub address: Option<Clean>,
    pub place: Option<Place>,
    /// The same place as offsets, from which an editor counts its own lines and columns.
    pub span: Span,
    /// The file to name when there is no place.
    pub file: Option<Clean>,
    pub related: Vec<CleanRelated>,
    pub help: Option<Clean>,
    /// There may be one for each environment, as when each has a variables file of its own.
    pub fixes: Vec<Rc<CleanFix>>,
    pub environments: Vec<Clean>,
    pub suppression: Option<Suppression<Clean>>,
    /// Its rule, if a `tfgate:ignore` comment has a say over it.
    pub waivable_by_comment: Option<Rule>,
    /// Tells it from every other in the report, and stays the same while lines, values and messages change.
    pub fingerprint: String,
}

#[derive(Clone)]
pub struct CleanRelated {
    pub place: Place,
    pub span: Span,
    pub label: Clean,
}

/// A fix that fits its file, and that writes no secret.
#[derive(PartialEq, Eq)]
pub struct CleanFix {
    pub title: Clean,
    /// There is at least one.
    pub edits: Vec<CleanEdit>,
    pub effect: FixEffect,
}

#[derive(PartialEq, Eq)]
pub struct CleanEdit {
    pub span: Span,
    pub new_text: String,
}

impl CleanFix {
    /// A fix with a secret in it is dropped, since hiding the secret would write the wrong text into the file.
    pub fn new(fix: &Fix, source: &Source, secrets: &Secrets) -> Option<CleanFix> {
        let title = secrets.clean(&fix.title);
        if *title != *fix.title || !fix.fits(source) {
            return None;
        }
        let mut edits = Vec::new();
        for edit in &fix.edits {
            if has_secret(&edit.new_text, fix.effect, secrets) {
                return None;
            }
            edits.push(CleanEdit { span: edit.span, new_text: edit.new_text.clone() });
        }
        Some(CleanFix { title, edits, effect: fix.effect })
    }

    /// From the start of its first edit to the end of its last.
    pub fn span(&self) -> Span {
        match (self.edits.first(), self.edits.last()) {
            (Some(first), Some(last)) => first.span.to(last.span),
            _ => Span::NONE,
        }
    }
}

fn has_secret(new_text: &str, effect: FixEffect, secrets: &Secrets) -> bool {
    let is_changed_by_cleaning = |text: &str| *secrets.clean(text) != *text;
    if effect == FixEffect::AddsPlaceholders {
        // As a whole, `token = 0` would be taken for a secret. Only the names in it come from the user.
        new_text.split_whitespace().any(is_changed_by_cleaning)
    } else {
        is_changed_by_cleaning(new_text)
    }
}

/// Cleans the findings of one report.
pub(super) struct FindingCleaner<'a> {
    redactor: &'a Redactor<'a>,
    sources: &'a Sources,
    /// A fix that many findings share is cleaned only once.
    cleaned_fixes: FxHashMap<Rc<Fix>, Option<Rc<CleanFix>>>,
}

impl<'a> FindingCleaner<'a> {
    pub fn new(redactor: &'a Redactor<'a>, sources: &'a Sources) -> FindingCleaner<'a> {
        FindingCleaner { redactor, sources, cleaned_fixes: FxHashMap::default() }
    }

    pub fn clean(&mut self, finding: &Finding) -> CleanFinding {
        let redactor = self.redactor;
        let place = redactor.place(finding.span);
        let mut related = Vec::new();
        for other in &finding.related {
            if let Some(place) = redactor.place(other.span) {
                related.push(CleanRelated { place, span: other.span, label: redactor.clean(&other.label) });
            }
        }
        let fix = finding.fix.as_ref().and_then(|fix| self.clean_fix(fix));
        CleanFinding {
            rule: Clean::of_name(finding.rule.id()),
            severity: finding.severity(),
            outcome: finding.outcome(),
            message: redactor.clean(&finding.message),
            address: finding.address.as_deref().map(|address| redactor.secrets().clean_wholly(address)),
            file: if place.is_some() { None } else { finding.file.as_deref().map(Clean::of_name) },
            place,
            span: finding.span,
            related,
            help: finding.help.as_deref().map(|help| redactor.clean(help)),
            fixes: Vec::from_iter(fix),
            environments: finding.environment.iter().map(|name| Clean::of_name(name)).collect(),
            suppression: finding.suppression.as_ref().map(|suppression| self.clean_suppression(suppression)),
            waivable_by_comment: finding.yields_to(Means::Comment).then(|| finding.rule.clone()),
            fingerprint: String::new(),
        }
    }

    fn clean_fix(&mut self, fix: &Rc<Fix>) -> Option<Rc<CleanFix>> {
        if let Some(cleaned) = self.cleaned_fixes.get(fix) {
            return cleaned.clone();
        }
        let source = self.sources.find(fix.edits.first()?.span)?;
        let cleaned = CleanFix::new(fix, &source, self.redactor.secrets()).map(Rc::new);
        self.cleaned_fixes.insert(fix.clone(), cleaned.clone());
        cleaned
    }

    fn clean_suppression(&self, suppression: &Suppression) -> Suppression<Clean> {
        match suppression {
            Suppression::Waiver { reason } => Suppression::Waiver { reason: self.redactor.clean(reason) },
            Suppression::Inline { reason } => Suppression::Inline { reason: self.redactor.clean(reason) },
            Suppression::Baseline => Suppression::Baseline,
        }
    }
}

impl CleanFinding {
    /// The file that it points at, or else the one that it names.
    pub fn path(&self) -> Option<&str> {
        match &self.place {
            Some(place) => Some(&place.file),
            None => self.file.as_deref(),
        }
    }
}
