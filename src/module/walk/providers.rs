//! Provider configurations, and the references to them.

use super::BlockInstance;
use super::visit::Visit;
use crate::files::path;
use crate::finding::Finding;
use crate::host::Kind;
use crate::module::config::{Call, Module, Provider, ProviderReference, Resource};
use crate::release::feature;
use crate::rules::terraform;
use crate::schema::{Doubt, Subject};
use crate::source::{Fault, Str};

/// The faults of a module that expects providers from a caller, if it is planned as the root.
pub fn aliases_that_nothing_passes(root: &Module) -> Vec<Finding> {
    let mut findings = Vec::new();
    for alias in root.required_providers.values().flat_map(|requirement| &requirement.aliases) {
        if alias.alias.is_some() && root.provider_block(alias).is_none() && !root.is_damaged {
            let finding =
                Finding::new(terraform::REFERENCE, alias.span, format!("nothing passes {alias} to the root module"));
            findings.push(finding.help("add a provider block with this alias".to_string()));
        }
    }
    findings
}

impl Visit<'_> {
    pub fn evaluate_provider(&self, provider: &Provider) -> Vec<BlockInstance> {
        let source = self.module().provider_source(&provider.name);
        let provider_type = source.rsplit('/').next().unwrap_or_default();
        let schemas = self.evaluation.schemas();
        let schema = schemas.find(Subject::Provider, &source, provider_type);
        let mut visit = Visit { doubts: schemas.doubts(Subject::Provider, &source, provider_type), ..self.clone() };
        let may_be_unused = Doubt { help: Provider::UNUSED.into(), may_have_other_names: false };
        if !self.evaluation.setup.graph.used_providers.contains(&self.node()) {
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

    /// A resource needs its alias to be in its own module. For a default configuration, an empty one will do.
    pub fn check_provider_of(&self, resource: &Resource) {
        if !self.is_planning()
            && resource.provider_alias.is_some()
            && let Some(reference) = resource.block.body.expr("provider").and_then(ProviderReference::of)
        {
            self.check_configuration_is_here(&reference, self.module().short_provider_source(&reference.name));
        }
    }

    /// A module can pass on only what it declares or is passed, and not what it inherits.
    pub fn check_passed_providers(&self, call: &Call) {
        if self.is_planning() {
            return;
        }
        for passed in call.passed_providers().unwrap_or_default() {
            self.check_configuration_is_here(&passed.in_caller, passed.source(self.module()));
        }
    }

    /// Terraform needs the configuration even for a block that has no instance, so this belongs to the first walk.
    fn check_configuration_is_here(&self, reference: &ProviderReference, source: Str) {
        self.check_instance_key(reference);
        let is_here = self.evaluation.setup.graph.providers.has(self.site, source.clone(), reference.alias.clone());
        let may_be_hidden = self.module().is_damaged || !self.config().shows_passed_providers(self.site);
        if is_here || may_be_hidden || self.is_faulty(reference.span) || self.is_expected_from_caller(reference) {
            return;
        }
        let mut finding = self.missing_configuration(reference, &source).address(self.address());
        if self.is_in_root() && self.evaluation.is_reusable && !self.module().has_backend {
            finding = finding.only_likely("a caller of this module may pass it");
        } else if self.is_in_root() && self.may_get_provider_file() {
            finding = finding.only_likely("git ignores a file for providers here, which the pipeline may write");
        } else if self.evaluation.inputs().is_for_scaffold {
            finding = finding.only_likely("this seems to be a template, to which a script may add files");
        }
        self.report(reference.span, finding);
    }

    /// In OpenTofu, a `provider` block with `for_each` makes several configurations.
    fn check_instance_key(&self, reference: &ProviderReference) {
        let Some(provider) = self.module().provider_block(reference) else { return };
        let problem = match (provider.block.is_repeated(), reference.has_instance_key) {
            _ if !self.runtime().has(feature::PROVIDER_INSTANCE_KEY) => return,
            (true, false) => format!("{reference} has for_each, so it needs the key of one instance"),
            (false, true) => format!("{reference} has no for_each, so it takes no key"),
            _ => return,
        };
        self.report_fault(terraform::REFERENCE, Fault::new(reference.span, problem));
    }

    fn may_get_provider_file(&self) -> bool {
        let files = self.runtime().files;
        let is_ignored = |name| files.absence(&path::join(&self.module().folder, name), Kind::File).is_some();
        !self.evaluation.is_first_plan() && ["provider.tf", "providers.tf"].into_iter().any(is_ignored)
    }

    fn is_expected_from_caller(&self, reference: &ProviderReference) -> bool {
        let Some(requirement) = self.module().required_providers.get(&reference.name) else { return false };
        requirement.aliases.iter().any(|alias| alias.is_same_as(reference))
    }

    fn missing_configuration(&self, reference: &ProviderReference, source: &str) -> Finding {
        let name = &reference.name;
        let call = self.config().call_of(self.site);
        let message = match &reference.alias {
            _ if source != self.module().short_provider_source(name) => {
                format!("{reference} is not a configuration of {source}")
            }
            Some(alias) => format!("there is no provider \"{name}\" with the alias \"{alias}\" in this module"),
            None => format!("this module has no configuration of {name} to pass on"),
        };
        let finding = Finding::new(terraform::REFERENCE, reference.span, message);
        match (call, &reference.alias) {
            (None, Some(_)) => finding,
            (None, None) if self.evaluation.is_reusable => {
                finding.help(format!("leave {name} out of providers, since a default one is inherited anyway"))
            }
            (None, None) => finding.help(format!("list {name} in required_providers, or add a provider block")),
            (Some(call), alias) => {
                let reason = if alias.is_some() {
                    "an alias is never inherited"
                } else {
                    "an inherited one cannot be passed on"
                };
                let help = format!("{reason}; add {reference} to the providers of the call to this module");
                finding.related(call.block.header(), "this call does not pass it").help(help)
            }
        }
    }
}
