//! What can be wrong with a call, given the module that it leads to.

use rustc_hash::FxHashSet;

use super::{Call, Config, Module, Node, is_meta_argument};
use crate::address::Address;
use crate::finding::Finding;
use crate::module::fixes;
use crate::rules::terraform;
use crate::source::Sources;
use crate::suggest::Speller;
use crate::syntax::Attribute;

/// Reports the arguments that the module has no variable for, and the required variables that the call leaves out.
pub fn arguments(
    call: &Call,
    module: &Module,
    address: &Address,
    caller_is_damaged: bool,
    sources: &Sources,
) -> Vec<Finding> {
    let unset_variables = || module.variables().filter(|variable| call.argument(&variable.name).is_none());
    let speller = Speller::default();
    let mut misspelt_variables = FxHashSet::default();
    let mut findings = Vec::new();
    for Attribute { name, .. } in &call.block.body.attributes {
        if module.is_damaged || is_meta_argument("module", &name.text) || module.variable(&name.text).is_some() {
            continue;
        }
        let respelling = speller.respelling(&name.text, unset_variables().map(|variable| variable.name.as_str()));
        if let Some(respelling) = &respelling {
            misspelt_variables.insert(respelling.meant.clone());
        }
        let message = format!("this module has no variable \"{}\"", name.text);
        findings.push(Finding::new(terraform::MODULE, name.span, message).suggest(respelling).address(address));
    }
    // A syntax error may have swallowed the argument.
    if caller_is_damaged {
        return findings;
    }
    let mut missing: Vec<_> = unset_variables().collect();
    missing.retain(|variable| variable.default.is_none() && !misspelt_variables.contains(&variable.name));
    let fix = fixes::add_to_call(sources, &call.block, &missing);
    for variable in missing {
        let message = format!("this call must set \"{}\"", variable.name);
        let finding = Finding::new(terraform::REQUIRED_VARIABLE, call.block.header(), message)
            .related(variable.block.header(), "it has no default")
            .address(address.join(format_args!("var.{}", variable.name)));
        findings.push(finding.fix(fix.clone()));
    }
    findings
}

/// A provider's configuration must outlive its resources. So if a module configures one, neither its call nor any
/// call above it may have `count`, `for_each`, `depends_on` or `enabled`.
pub fn own_provider(config: &Config, call: Node, module: &Module) -> Option<Finding> {
    let provider = module.providers().find(|provider| provider.is_configured())?;
    let mut next_call = Some(call);
    while let Some(call) = next_call {
        let body = &config.item(call).block()?.body;
        let enabled = body.blocks_of("lifecycle").filter_map(|lifecycle| lifecycle.body.attribute("enabled"));
        let others = ["count", "for_each", "depends_on"].into_iter().filter_map(|name| body.attribute(name));
        if let Some(Attribute { name, .. }) = others.chain(enabled).next() {
            let message = format!("a module that configures its own provider cannot have {}", name.text);
            let finding = Finding::new(terraform::MODULE, name.span, message);
            return Some(finding.related(provider.block.header(), "configured here"));
        }
        next_call = config.sites[call.site].call;
    }
    None
}
