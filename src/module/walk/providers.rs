//! Provider configurations, and the references to them.

use super::BlockInstance;
use super::visit::Visit;
use crate::eval::Reference;
use crate::module::config::{Key, Provider, Space};
use crate::rules::terraform;
use crate::schema::{Doubt, Subject};
use crate::source::{Fault, Str};
use crate::syntax::Expr;

impl Visit<'_> {
    pub fn evaluate_provider(&self, provider: &Provider) -> Vec<BlockInstance> {
        let source = self.module().provider_source(&provider.name);
        let provider_type = source.rsplit('/').next().unwrap_or_default();
        let schemas = self.evaluation.schemas();
        let schema = schemas.find(Subject::Provider, &source, provider_type);
        let mut visit = Visit { doubts: schemas.doubts(Subject::Provider, &source, provider_type), ..self.clone() };
        let may_be_unused = Doubt { help: Provider::UNUSED.into(), may_have_other_names: false };
        if !provider.is_surely_used(self.config(), self.site) {
            // Terraform does not even validate such a block, and the first walk has no caveats.
            if !self.is_planning() {
                return Vec::new();
            }
            visit.doubts.of_schema.get_or_insert(&may_be_unused);
            visit.doubts.of_rules.get_or_insert(&may_be_unused);
            visit = visit.with_caveat(Some(Provider::UNUSED));
        }
        let expansion = visit.expand(&provider.block);
        visit
            .instances(&expansion)
            .map(|instance| instance.block_instance(&provider.block, schema, &expansion))
            .collect()
    }

    /// Reports a reference such as `aws.west` that names no configuration.
    pub fn check_provider_alias(&self, expr: &Expr) {
        let Some(reference) = Reference::of(expr) else { return };
        let Some(alias) = reference.attribute(0) else { return };
        let name = reference.name;
        if self.is_planning() && !self.module().is_damaged && !self.may_have_provider(name, alias) {
            let message = format!("there is no provider \"{name}\" with the alias \"{alias}\" in this module");
            self.report_fault(terraform::REFERENCE, Fault::new(expr.span, message));
        }
    }

    /// A configuration with an alias is never inherited: the module has it, or its caller passes it.
    fn may_have_provider(&self, name: &Str, alias: &Str) -> bool {
        let module = self.module();
        if module.find(&Key { space: Space::Provider, kind: name.clone(), name: alias.clone() }).is_some() {
            return true;
        }
        let expects_aliases = module.required_providers.get(name).is_some_and(|requirement| requirement.has_aliases);
        let is_passed_some = self.config().call_of(self.site).is_some_and(|call| call.argument("providers").is_some());
        // Two local names may stand for one provider, so the alias may be under the other.
        expects_aliases || is_passed_some || module.providers().any(|provider| provider.alias.as_ref() == Some(alias))
    }
}
