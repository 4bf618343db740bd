//! Which configuration of its provider a resource uses.

use super::find_block::planned_block;
use super::{Backing, Entity, Inventory};
use crate::eval::Reference;
use crate::module::config::{Call, Config, Item, Module};
use crate::module::walk::BlockInstance;
use crate::source::Str;
use crate::syntax::{Expr, ExprKind};
use crate::value::{Type, Value};

/// How one module refers to a provider's configuration, as in `aws.east`.
#[derive(PartialEq)]
struct ProviderName {
    name: Str,
    alias: Option<Str>,
}

impl Inventory<'_> {
    /// A text that is the same for two resources only if they share a configuration.
    pub fn provider_configuration(&self, entity: &Entity) -> Value {
        let key = match &entity.backing {
            Backing::Written(block) => self.key_in_source(block),
            Backing::Change(_) | Backing::State(_) => self.key_in_plan(entity),
            Backing::Stored(mock) => {
                let alias = mock.meta.iter().find(|(name, _)| name == "provider_alias");
                return alias.map_or(Value::string(""), |(_, alias)| alias.clone());
            }
        };
        key.map_or(Value::unknown(Type::String), Value::string)
    }

    fn key_in_plan(&self, entity: &Entity) -> Option<String> {
        let block = planned_block(self.plan()?.plan, &entity.address)?;
        Some(String::from(&*block.provider_config_key))
    }

    fn key_in_source(&self, block: &BlockInstance) -> Option<String> {
        let config = self.source()?.config();
        let Item::Resource(resource) = config.item(block.node) else { return None };
        let provider = match resource.block.body.expr("provider") {
            Some(expr) => ProviderName::read(expr)?,
            None => ProviderName { name: resource.provider.clone(), alias: None },
        };
        key_of_inherited(config, block.node.site, provider)
    }
}

/// Follows a provider up through the module calls, to the module that configures it.
fn key_of_inherited(config: &Config, mut site: usize, mut provider: ProviderName) -> Option<String> {
    while let Some(call_node) = config.sites[site].call
        && let Some(call) = config.call_of(site)
        && !provider.is_configured_in(&config.sites[site].module)
    {
        if let Some(in_caller) = provider.passed_by(call) {
            provider = ProviderName::read(in_caller)?;
        }
        site = call_node.site;
    }
    Some(format!("{site}:{}.{}", provider.name, provider.alias.unwrap_or_default()))
}

impl ProviderName {
    /// `None` for one of several instances, which OpenTofu has.
    fn read(expr: &Expr) -> Option<ProviderName> {
        if let ExprKind::String(text) = &expr.kind {
            return Some(match text.split_once('.') {
                Some((name, alias)) => ProviderName { name: name.into(), alias: Some(alias.into()) },
                None => ProviderName { name: text.clone(), alias: None },
            });
        }
        let reference = Reference::of(expr)?;
        let alias = reference.attribute(0).cloned();
        let has_other_steps = reference.steps.len() != usize::from(alias.is_some());
        if has_other_steps { None } else { Some(ProviderName { name: reference.name.clone(), alias }) }
    }

    fn is_configured_in(&self, module: &Module) -> bool {
        module.providers().any(|block| block.name == self.name && block.alias == self.alias)
    }

    /// What the `providers` map of a call gives for this name.
    fn passed_by<'c>(&self, call: &'c Call) -> Option<&'c Expr> {
        let ExprKind::Object(passed) = &call.block.body.expr("providers")?.kind else { return None };
        let (_, in_caller) = passed.iter().find(|(in_child, _)| ProviderName::read(in_child).as_ref() == Some(self))?;
        Some(in_caller)
    }
}
