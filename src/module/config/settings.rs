//! `terraform` blocks: the versions and providers that a module needs.

use super::declarations::Declaring;
use super::{Module, normal_provider};
use crate::source::Str;
use crate::syntax::{Attribute, Block, Body, Expr, ExprKind};
use crate::version::Constraint;

#[derive(Clone, Debug, Default)]
pub struct Requirement {
    pub source: Option<Str>,
    pub version: Option<Str>,
    /// The module expects its caller to pass configurations of this provider.
    pub has_aliases: bool,
}

impl Module {
    /// The source address behind a provider's local name.
    pub fn provider_source(&self, name: &str) -> Str {
        match self.required_providers.get(name).and_then(|requirement| requirement.source.as_ref()) {
            None if name == "terraform" => "terraform.io/builtin/terraform".into(),
            source => normal_provider(source.map_or(name, Str::as_str)).into(),
        }
    }

    pub(super) fn settings(&mut self, body: &Body, declaring: &mut Declaring) {
        if let Some((text, expr)) = declaring.text(body, "required_version").zip(body.expr("required_version")) {
            match Constraint::parse(&text) {
                Some(constraint) => self.required_versions.push((constraint, expr.span)),
                None => {
                    declaring.refuse(expr.span, "this is not a version constraint, such as \">= 1.5, < 2.0\"".into())
                }
            }
        }
        self.has_backend |= body.blocks.iter().any(is_backend);
        for Attribute { name, value } in body.blocks_of("required_providers").flat_map(|block| &block.body.attributes) {
            self.required_providers.insert(name.text.clone(), declaring.requirement(value));
        }
    }
}

fn is_backend(block: &Block) -> bool {
    matches!(block.kind.text.as_str(), "backend" | "cloud")
}

impl Declaring<'_> {
    /// Only an override file may repeat these, so this is for the blocks of the other files.
    pub fn unique_settings(&mut self, blocks: &[Block]) {
        let settings = || blocks.iter().filter(|block| block.kind.text == "terraform").flat_map(|it| &it.body.blocks);
        self.at_most_one(settings().filter(|block| is_backend(block)), "backend or cloud block in a module");
        let requirements = settings().filter(|block| block.kind.text == "required_providers");
        self.at_most_one(requirements, "required_providers block in a module");
    }

    fn requirement(&mut self, value: &Expr) -> Requirement {
        let text = |expr: &Expr| if let ExprKind::String(text) = &expr.kind { Some(text.clone()) } else { None };
        let mut requirement = Requirement { version: text(value), ..Requirement::default() };
        for (key, value) in if let ExprKind::Object(entries) = &value.kind { &entries[..] } else { &[] } {
            match text(key).as_deref() {
                Some("source") => requirement.source = text(value),
                Some("version") => requirement.version = text(value),
                Some("configuration_aliases") => requirement.has_aliases = true,
                _ => self.refuse(key.span, "a provider has only a source, a version and configuration_aliases".into()),
            }
        }
        requirement
    }
}
