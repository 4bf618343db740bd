//! What is known to be wrong before the walks, from reading the inputs and the modules.

use rustc_hash::FxHashSet;

use super::{Setup, TERRAFORM, providers};
use crate::finding::Finding;
use crate::module::config::Site;
use crate::rules::terraform;
use crate::source::Span;
use crate::version::{Constraint, Version};

pub fn all(setup: &Setup) -> Vec<Finding> {
    let Setup { config, graph, inputs, .. } = setup;
    let mut findings = inputs.findings.clone();
    findings.extend_from_slice(&config.findings);
    findings.extend(inputs.undeclared(config.root()));
    if setup.first_plan {
        findings.extend(providers::aliases_that_nothing_passes(config.root()));
    }
    let release = if setup.first_plan { Some(TERRAFORM) } else { setup.terraform_version.cloned() };
    let mut seen_folders = FxHashSet::default();
    for site in &config.sites {
        if seen_folders.insert(&site.module.folder) {
            findings.extend(of_module(site, release.as_ref()));
        }
    }
    for finding in graph.findings.iter().cloned() {
        if inputs.is_for_scaffold && finding.rule == terraform::REFERENCE && finding.is_error() {
            findings.push(finding.only_likely("this seems to be a template, to which a script may add files"));
        } else {
            findings.push(finding);
        }
    }
    findings
}

fn of_module(site: &Site, release: Option<&Version>) -> Vec<Finding> {
    let mut findings = site.module.findings.clone();
    // The user cannot mend someone else's code, so only what Terraform reports of it matters.
    if site.is_installed {
        findings.retain(|finding| !finding.rule.is_lint());
    }
    if !site.module.is_tofu {
        for required in &site.module.required_versions {
            findings.extend(unmet_version(&required.constraint, required.span, release));
        }
    }
    findings
}

/// Unless we are told which release a pipeline runs, any 1.x will do.
fn unmet_version(constraint: &Constraint, span: Span, release: Option<&Version>) -> Option<Finding> {
    let excluded = match release {
        Some(release) if !constraint.allows(release) => format!("Terraform {release}"),
        None if !constraint.overlaps(&Constraint::parse("~> 1.0")?) => "every Terraform 1.x".into(),
        _ => return None,
    };
    Some(Finding::new(terraform::VERSION, span, format!("required_version excludes {excluded}")))
}
