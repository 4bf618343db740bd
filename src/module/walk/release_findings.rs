//! What the release that runs refuses in a module's text, and what an older one that is admitted would refuse.

use rustc_hash::FxHashSet;

use super::{Evaluation, Setup};
use crate::finding::{Certainty, Finding, Severity};
use crate::module::config::{Config, FeatureUse, RequiredVersion, Site};
use crate::release::{DEFAULT_TERRAFORM, OLDEST_KNOWN_TERRAFORM, Program, Release, Settled, feature};
use crate::rules::terraform;
use crate::source::Span;

pub fn of_site(site: &Site, release: &Release) -> Vec<Finding> {
    let mut findings = Vec::new();
    for used in refused_uses(site, release) {
        let finding = Finding::from_fault(terraform::DECLARATION, release.refusal(used.feature, used.span));
        // With `-backend-config`, a pipeline can replace the setting before Terraform looks at it.
        let may_be_replaced = used.feature == feature::COMPUTED_BACKEND && !release.is_named();
        findings.push(if used.feature == feature::ACTIONS && release.has(feature::IGNORES_ACTIONS) {
            finding.only_likely("this release passes over it in silence")
        } else if may_be_replaced {
            finding.certainty(Certainty::Likely)
        } else {
            finding.about_unknown_word()
        });
    }
    if !release.is_opentofu() {
        let is_certain =
            release.is_named() && release.version >= OLDEST_KNOWN_TERRAFORM && !release.version.is_prerelease();
        let certainty = if is_certain { Certainty::Certain } else { Certainty::Likely };
        findings.extend(
            site.module.unusual_needs.iter().map(|need| need.clone().certainty(certainty).about_unknown_word()),
        );
    }
    findings.extend(unmet_versions(site, release));
    findings
}

/// A use within another that is refused is left out.
fn refused_uses<'a>(site: &'a Site, release: &Release) -> Vec<&'a FeatureUse> {
    let mut refused: Vec<&FeatureUse> = Vec::new();
    for used in site.feature_uses() {
        if !release.has(used.feature) && !refused.last().is_some_and(|outer| outer.extent.contains(used.extent)) {
            refused.push(used);
        }
    }
    refused
}

fn unmet_versions(site: &Site, release: &Release) -> Vec<Finding> {
    let setting = if release.has(feature::OBEYS_REQUIRED_VERSION) { "required_version" } else { "this constraint" };
    let mut findings = Vec::new();
    for RequiredVersion { span, .. } in site.module.unmet_versions(release) {
        findings.push(if release.is_named() {
            let finding = Finding::new(terraform::VERSION, *span, format!("{setting} excludes {release}"));
            finding.help(format!("the release is taken from {}", release.source))
        } else {
            Finding::new(terraform::VERSION, *span, format!("{setting} excludes every {} 1.x", release.program))
        });
    }
    findings
}

impl Evaluation<'_> {
    /// True if another release might give another verdict, for some reason other than `required_version`.
    pub fn depends_on_release(&self) -> bool {
        !self.runtime().needed_features.borrow().is_empty()
            || self.config().sites.iter().any(|site| site.feature_uses().next().is_some())
            || self.findings().iter().any(may_depend_on_release)
    }

    pub(super) fn drop_faults_in_ignored_actions(&self) {
        if !self.runtime().has(feature::IGNORES_ACTIONS) {
            return;
        }
        for used in self.config().sites.iter().flat_map(Site::feature_uses) {
            if used.feature == feature::ACTIONS {
                self.log.borrow_mut().drop_errors_within(used.extent);
            }
        }
    }

    /// When no release is named, this warns of what the oldest one that `required_version` admits would refuse.
    pub(super) fn warn_of_oldest_admitted_release(&self) {
        let Setup { config, runtime, .. } = self.setup;
        let release = runtime.release();
        let Some((oldest, required_at)) = oldest_admitted(config) else { return };
        if release.is_named() || release.is_opentofu() {
            return;
        }
        let warning = |finding: Finding| {
            let message = format!("required_version admits {oldest}, which refuses this: {}", finding.message);
            let finding =
                Finding { message, address: finding.address, ..Finding::new(terraform::VERSION, finding.span, "") }
                    .help(finding.help);
            finding.level(Severity::Warning).related(required_at, "admitted here")
        };

        let mut warnings = Vec::new();
        let mut seen = FxHashSet::default();
        for site in config.sites.iter().filter(|site| !site.is_installed) {
            for FeatureUse { feature, span, .. } in refused_uses(site, &oldest) {
                if release.has(feature) && seen.insert((&site.module.folder, feature.what)) {
                    warnings.push(warning(Finding::from_fault(terraform::VERSION, oldest.refusal(feature, *span))));
                }
            }
        }
        if runtime.needed_features.borrow().iter().any(|feature| release.has(feature) && !oldest.has(feature)) {
            runtime.set_release(oldest.clone());
            let older = Evaluation::run_walks(self.setup, self.assumptions.same_again());
            runtime.set_release(release);
            for fault in older.log.borrow().faults_not_in(&self.log.borrow()) {
                warnings.push(warning(Finding { span: fault.code, ..fault.finding }));
            }
        }
        for warning in warnings {
            self.log.borrow_mut().add(warning.span, warning, None);
        }
    }
}

/// No release differs in what it makes of a variable's type or value, unless that takes an expression.
fn may_depend_on_release(finding: &Finding) -> bool {
    let rules_on_code = [terraform::EXPRESSION, terraform::REFERENCE, terraform::REPETITION, terraform::SENSITIVE];
    finding.is_about_unknown_word || (finding.is_error() && rules_on_code.contains(&finding.rule))
}

/// The release, if it is older than the default, and the user's own `required_version` that comes first.
fn oldest_admitted(config: &Config) -> Option<(Release, Span)> {
    let own_sites = config.sites.iter().filter(|site| !site.is_installed);
    let required_at = own_sites.flat_map(|site| &site.module.required_versions).next()?.span;
    let version = config.admitted_versions().at_least(&OLDEST_KNOWN_TERRAFORM).oldest()?;
    if version >= DEFAULT_TERRAFORM {
        return None;
    }
    let release = Release::exactly(Program::Terraform, version, "required_version");
    Some((Release { settled: Settled::Supposed, ..release }, required_at))
}
