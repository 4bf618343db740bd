//! References to a provider's configuration, in resources and in the `providers` map of a call.

use crate::module::config::{Call, Config, Item, Module, Node, ProviderReference};
use crate::source::Str;
use crate::syntax::{Expr, ExprKind};

/// What a reference such as `aws.east` means. It has the provider's source address, since modules may differ in its name.
#[derive(PartialEq)]
pub struct ProviderName {
    pub source: Str,
    pub alias: Option<Str>,
}

impl ProviderName {
    pub fn of_resource(config: &Config, node: Node) -> Option<ProviderName> {
        let Item::Resource(resource) = config.item(node) else { return None };
        let module = &config.sites[node.site].module;
        match resource.block.body.expr("provider") {
            Some(expr) => ProviderName::read(expr, module),
            None => Some(ProviderName { source: module.provider_source(&resource.provider), alias: None }),
        }
    }

    /// `None` for one of several instances, which OpenTofu has.
    pub fn read(expr: &Expr, module: &Module) -> Option<ProviderName> {
        let reference = ProviderReference::of(expr)?;
        if reference.has_instance_key {
            return None;
        }
        Some(ProviderName { source: module.provider_source(&reference.name), alias: reference.alias })
    }

    /// What the `providers` map of a call gives for this name in the module that it calls.
    pub fn passed_by<'c>(&self, call: &'c Call, called: &Module) -> Option<&'c Expr> {
        let ExprKind::Object(passed) = &call.block.body.expr("providers")?.kind else { return None };
        for (in_called, in_caller) in passed {
            if ProviderName::read(in_called, called).as_ref() == Some(self) {
                return Some(in_caller);
            }
        }
        None
    }
}
