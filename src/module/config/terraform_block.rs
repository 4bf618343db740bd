//! `terraform` blocks: the versions and providers that a module needs.

use super::checker::DeclarationChecker;
use super::feature_uses::is_computed;
use super::{Module, ProviderReference, provider_names};
use crate::source::{Span, Str};
use crate::syntax::{Attribute, Block, Body, Expr, ExprKind};
use crate::version::Constraint;

/// An entry of `required_providers`.
#[derive(Clone, Debug, Default)]
pub struct Requirement {
    pub source: Option<Str>,
    pub version: Option<Str>,
    /// The configurations of this provider that the module expects its caller to pass.
    pub aliases: Vec<ProviderReference>,
}

/// A `required_version` argument.
#[derive(Debug)]
pub struct RequiredVersion {
    pub constraint: Constraint,
    pub span: Span,
}

impl RequiredVersion {
    fn read(body: &Body, name: &str, checker: &mut DeclarationChecker) -> Option<RequiredVersion> {
        let span = body.expr(name)?.span;
        let constraint = Constraint::parse(&checker.text(body, name)?);
        if constraint.is_none() {
            checker.refuse(span, "this is not a version constraint, such as \">= 1.5, < 2.0\"");
        }
        Some(RequiredVersion { constraint: constraint?, span })
    }
}

impl Module {
    pub(super) fn read_language_block(&mut self, body: &Body, checker: &mut DeclarationChecker) {
        for programs in body.blocks_of("compatible_with") {
            self.opentofu_versions.extend(RequiredVersion::read(&programs.body, "opentofu", checker));
        }
    }

    pub(super) fn read_terraform_block(&mut self, body: &Body, checker: &mut DeclarationChecker) {
        self.required_versions.extend(RequiredVersion::read(body, "required_version", checker));
        self.has_backend |= body.blocks.iter().any(is_backend);
        for backend in body.blocks.iter().filter(|block| is_backend(block)) {
            self.cloud_workspace = cloud_workspace(backend);
            self.has_remote_backend = backend.labels.first().is_some_and(|label| label.text == "remote");
            self.computed_backend_settings = backend.body.roots().filter(|expr| is_computed(expr)).cloned().collect();
        }
        for block in body.blocks_of("required_providers") {
            for Attribute { name, value } in &block.body.attributes {
                self.required_providers.insert(name.text.clone(), requirement(&name.text, value, checker));
            }
        }
    }
}

/// Refuses a second backend or `required_providers`. An override file may repeat them, so leave its blocks out.
pub fn check_repeats(blocks: &[Block], checker: &mut DeclarationChecker) {
    let terraform_blocks = blocks.iter().filter(|block| block.kind.text == "terraform");
    let inner_blocks = terraform_blocks.flat_map(|block| &block.body.blocks);
    let backends = inner_blocks.clone().filter(|block| is_backend(block));
    checker.at_most_one(backends, "backend or cloud block in a module");
    let requirements = inner_blocks.filter(|block| block.kind.text == "required_providers");
    checker.at_most_one(requirements, "required_providers block in a module");
}

fn is_backend(block: &Block) -> bool {
    matches!(block.kind.text.as_str(), "backend" | "cloud")
}

fn cloud_workspace(backend: &Block) -> Option<Str> {
    if backend.kind.text != "cloud" {
        return None;
    }
    literal_text(backend.body.blocks_of("workspaces").next()?.body.expr("name")?)
}

fn requirement(name: &str, expr: &Expr, checker: &mut DeclarationChecker) -> Requirement {
    let ExprKind::Object(entries) = &expr.kind else {
        // The older form is just a version constraint.
        return Requirement { version: literal_text(expr), ..Requirement::default() };
    };
    let mut requirement = Requirement::default();
    for (key, value) in entries {
        match literal_text(key).as_deref() {
            Some("source") => requirement.source = literal_text(value),
            Some("version") => requirement.version = literal_text(value),
            Some("configuration_aliases") => {
                requirement.aliases = provider_names::configuration_aliases(name, value, checker)
            }
            _ => checker.refuse(key.span, "a provider has only a source, a version and configuration_aliases"),
        }
    }
    requirement
}

fn literal_text(expr: &Expr) -> Option<Str> {
    match &expr.kind {
        ExprKind::String(text) => Some(text.clone()),
        _ => None,
    }
}
