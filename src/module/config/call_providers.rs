//! What can be wrong with the providers that a call passes, given the module that it leads to.

use super::{Call, Module, PassedProvider, ProviderReference};
use crate::address::Address;
use crate::finding::Finding;
use crate::rules::terraform;

pub fn check(call: &Call, caller: &Module, child: &Module, address: &Address) -> Vec<Finding> {
    let mut findings = Vec::new();
    let Some(passed_providers) = call.passed_providers() else { return findings };
    // An interface does not list its module's providers.
    if caller.is_damaged || child.is_damaged || child.is_interface {
        return findings;
    }
    for passed in &passed_providers {
        if let Some(finding) = refusal_of(passed, caller, child) {
            findings.push(finding.address(address));
        }
    }
    for alias in child.required_providers.values().flat_map(|requirement| &requirement.aliases) {
        let is_passed = passed_providers.iter().any(|passed| passed.in_child.is_same_as(alias));
        if !is_passed && !child.provider_block(alias).is_some_and(|provider| provider.is_configured()) {
            findings.push(not_passed(alias, call).address(address));
        }
    }
    findings
}

fn not_passed(alias: &ProviderReference, call: &Call) -> Finding {
    Finding::new(terraform::MODULE, call.block.header(), format!("this call must pass the provider {alias}"))
        .related(alias.span, "the module expects it")
        .help(format!("add it to the call's providers, as in providers = {{ {alias} = {} }}", alias.name))
}

fn refusal_of(passed: &PassedProvider, caller: &Module, child: &Module) -> Option<Finding> {
    let PassedProvider { in_child, in_caller } = passed;
    let own_block = child.provider_block(in_child);
    if let Some(provider) = own_block
        && provider.is_configured()
    {
        let message = format!("this module configures {in_child} itself, so that cannot be passed");
        let finding = Finding::new(terraform::MODULE, in_child.span, message);
        return Some(finding.related(provider.block.header(), "configured here"));
    }

    let wanted_source = child.short_provider_source(&in_child.name);
    let given_source = passed.source(caller);
    if given_source != wanted_source {
        let message = format!("{in_caller} is {given_source}, but in this module {in_child} is {wanted_source}");
        let help = "give both the same source in required_providers; with none, Terraform assumes hashicorp/NAME";
        return Some(Finding::new(terraform::MODULE, in_caller.span, message).help(help.to_string()));
    }

    // Of an undeclared alias in the namespace hashicorp, Terraform only warns.
    let requirement = child.required_providers.get(&in_child.name)?;
    let is_listed = requirement.aliases.iter().any(|alias| alias.is_same_as(in_child));
    if in_child.alias.is_none() || is_listed || own_block.is_some() || wanted_source.starts_with("hashicorp/") {
        return None;
    }
    let finding = Finding::new(terraform::MODULE, in_child.span, format!("this module does not expect {in_child}"));
    Some(finding.help("list it in the module's configuration_aliases".to_string()))
}
