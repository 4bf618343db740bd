//! The name of a provider's configuration, such as `aws.west`, as a resource or a call writes it.

use std::fmt;

use super::Call;
use crate::source::{Span, Str};
use crate::syntax::{self, Block, Expr, ExprKind, Step};

#[derive(Clone, Debug)]
pub struct ProviderReference {
    /// The provider's local name.
    pub name: Str,
    pub alias: Option<Str>,
    /// It picks one instance of the configuration, as OpenTofu's `aws.regions[each.key]` does.
    pub has_instance_key: bool,
    pub span: Span,
}

/// One entry in the `providers` map of a call.
pub struct PassedProvider {
    pub in_child: ProviderReference,
    pub in_caller: ProviderReference,
}

impl ProviderReference {
    /// It also reads a reference in quotes, which is how JSON and Terraform 0.11 write one.
    pub fn of(expr: &Expr) -> Option<ProviderReference> {
        let ExprKind::String(text) = &expr.kind else { return ProviderReference::of_unquoted(expr) };
        let (unquoted, faults) = syntax::parse_expression(text, expr.span.start);
        if !faults.is_empty() {
            return None;
        }
        Some(ProviderReference { span: expr.span, ..ProviderReference::of_unquoted(&unquoted)? })
    }

    fn of_unquoted(expr: &Expr) -> Option<ProviderReference> {
        let (first_word, steps) = match &expr.kind {
            ExprKind::Traversal(first_word, steps) => (&**first_word, &steps[..]),
            _ => (expr, &[][..]),
        };
        // A keyword is a name like any other here, and `null` is that of a popular provider.
        let name = match &first_word.kind {
            ExprKind::Variable(name) => name.clone(),
            ExprKind::Null => "null".into(),
            ExprKind::Bool(word) => word.to_string().into(),
            _ => return None,
        };
        let alias = match steps {
            [] => None,
            [Step::Attribute(alias)] | [Step::Attribute(alias), Step::Index(_)] => Some(alias.text.clone()),
            _ => return None,
        };
        Some(ProviderReference { name, alias, has_instance_key: steps.len() == 2, span: expr.span })
    }

    /// True if both are spelt alike.
    pub fn is_same_as(&self, other: &ProviderReference) -> bool {
        self.name == other.name && self.alias == other.alias
    }
}

/// The keys in a block's `provider` or `providers`, such as `each.key` in `aws.regions[each.key]`.
pub fn provider_instance_keys(block: &Block) -> Vec<&Expr> {
    let providers = match (block.kind.text.as_str(), block.body.expr("providers")) {
        ("module", Some(Expr { kind: ExprKind::Object(entries), .. })) => {
            entries.iter().map(|(_, in_caller)| in_caller).collect()
        }
        ("resource" | "data" | "ephemeral" | "action" | "import", _) => Vec::from_iter(block.body.expr("provider")),
        _ => Vec::new(),
    };
    let mut keys = Vec::new();
    for provider in providers {
        if let ExprKind::Traversal(_, steps) = &provider.kind
            && let [Step::Attribute(_), Step::Index(key)] = &steps[..]
        {
            keys.push(key);
        }
    }
    keys
}

impl fmt::Display for ProviderReference {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.alias {
            Some(alias) => write!(f, "{}.{alias}", self.name),
            None => f.write_str(&self.name),
        }
    }
}

impl Call {
    /// `None` if the `providers` map is malformed, so that we cannot tell what it was meant to pass.
    pub fn passed_providers(&self) -> Option<Vec<PassedProvider>> {
        let mut passed = Vec::new();
        let Some(providers) = self.argument("providers") else { return Some(passed) };
        let ExprKind::Object(entries) = &providers.kind else { return None };
        for (key, value) in entries {
            passed.push(PassedProvider {
                in_child: ProviderReference::of(key)?,
                in_caller: ProviderReference::of(value)?,
            });
        }
        Some(passed)
    }
}
