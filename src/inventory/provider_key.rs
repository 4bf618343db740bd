//! Which configuration of its provider a resource uses.

use super::address::planned_block;
use super::{Backing, Entity, Inventory};
use crate::eval::Reference;
use crate::module::config::{Config, Item};
use crate::source::Str;
use crate::syntax::{Expr, ExprKind};
use crate::value::{Type, Value};

/// A provider's local name, and its alias.
type Name = (Str, Option<Str>);

impl Inventory<'_> {
    /// A text that is the same for two resources only if they share a configuration.
    pub fn provider_configuration(&self, entity: &Entity) -> Value {
        let key = match (&entity.backing, self.source) {
            (Backing::Written(block), Some(source)) => match source.config().item(block.node) {
                Item::Resource(resource) => {
                    let default = Some((resource.provider.clone(), None));
                    let name = resource.block.body.expr("provider").map_or(default, name_in);
                    name.and_then(|name| inherited(source.config(), block.node.site, name))
                }
                _ => None,
            },
            (Backing::Ready(ready), _) => {
                let alias = ready.meta.iter().find(|(name, _)| name == "provider_alias");
                return alias.map_or(Value::string(""), |(_, alias)| alias.clone());
            }
            _ => (self.plan.and_then(|file| planned_block(file.plan, &entity.address)))
                .map(|block| String::from(&*block.provider_config_key)),
        };
        key.map_or(Value::unknown(Type::String), Value::string)
    }
}

/// Follows a provider up through the module calls, to the module that configures it.
fn inherited(config: &Config, mut site: usize, mut name: Name) -> Option<String> {
    while let (Some(node), Some(call)) = (config.sites[site].call, config.call_of(site)) {
        if config.sites[site].module.providers().any(|own| own.name == name.0 && own.alias == name.1) {
            break;
        }
        if let Some(ExprKind::Object(passed)) = call.block.body.expr("providers").map(|map| &map.kind)
            && let Some((_, outer)) = passed.iter().find(|(inner, _)| name_in(inner).as_ref() == Some(&name))
        {
            name = name_in(outer)?;
        }
        site = node.site;
    }
    Some(format!("{site}:{}.{}", name.0, name.1.unwrap_or_default()))
}

/// `None` for one of several instances, which OpenTofu has.
fn name_in(expr: &Expr) -> Option<Name> {
    if let ExprKind::String(text) = &expr.kind {
        return Some(
            text.split_once('.').map_or((text.clone(), None), |(name, alias)| (name.into(), Some(alias.into()))),
        );
    }
    let reference = Reference::of(expr)?;
    let alias = reference.attribute(0).cloned();
    (reference.steps.len() == usize::from(alias.is_some())).then(|| (reference.name.clone(), alias))
}
