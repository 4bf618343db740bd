//! What is known to be wrong before the walks, from reading the inputs and the modules.

use rustc_hash::FxHashSet;

use super::{Setup, providers, release_findings};
use crate::finding::Finding;
use crate::module::config::Site;
use crate::release::{Release, feature};
use crate::rules::terraform;

pub fn all(setup: &Setup) -> Vec<Finding> {
    let Setup { config, graph, inputs, .. } = setup;
    let mut findings = inputs.findings.clone();
    findings.extend_from_slice(&config.findings);
    findings.extend(inputs.undeclared(config.root()));
    let release = setup.runtime.release();
    if setup.first_plan && release.has(feature::ROOT_NEEDS_EXPECTED_ALIASES) {
        findings.extend(providers::aliases_that_nothing_passes(config.root()));
    }
    if release.has(feature::IMPORT_AVOIDS_TARGETS_NAME) {
        findings.extend_from_slice(&graph.import_findings);
    }
    let mut seen_folders = FxHashSet::default();
    for site in &config.sites {
        if seen_folders.insert(&site.module.folder) {
            findings.extend(of_module(site, &release));
        }
    }
    for finding in graph.findings.iter().cloned() {
        if inputs.is_for_scaffold && finding.rule == terraform::REFERENCE && finding.is_error() {
            findings.push(finding.only_likely("this seems to be a template, to which a script may add files"));
        } else {
            findings.push(finding);
        }
    }
    if release.is_newer_than_known() {
        for finding in findings.iter_mut().filter(|finding| finding.is_about_unknown_word) {
            *finding = finding.clone().doubted(&release.reason_for_doubt());
        }
    }
    findings
}

fn of_module(site: &Site, release: &Release) -> Vec<Finding> {
    let mut findings = site.module.findings.clone();
    // The user cannot mend someone else's code, so only what Terraform reports of it matters.
    if site.is_installed {
        findings.retain(|finding| !finding.rule.is_lint());
    }
    findings.extend(release_findings::of_site(site, release));
    findings
}
