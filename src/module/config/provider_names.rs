//! Checking how providers are named in `provider`, `providers` and `configuration_aliases`, going by the text alone.

use rustc_hash::FxHashSet;

use super::ProviderReference;
use super::checker::DeclarationChecker;
use crate::syntax::{Body, Expr, ExprKind};

pub fn check_provider_argument(body: &Body, checker: &mut DeclarationChecker) {
    if let Some(provider) = body.expr("provider") {
        checked_reference(provider, checker);
    }
}

pub fn check_providers_map(call: &Body, checker: &mut DeclarationChecker) {
    let Some(providers) = call.expr("providers") else { return };
    let ExprKind::Object(entries) = &providers.kind else {
        checker.refuse(providers.span, "providers is a map that is written out, such as { aws = aws.west }");
        return;
    };
    let mut names_in_child = FxHashSet::default();
    for (key, value) in entries {
        if let Some(in_child) = checked_reference(key, checker)
            && !names_in_child.insert(in_child.to_string())
        {
            checker.refuse(key.span, format!("{in_child} is passed twice"));
        }
        checked_reference(value, checker);
    }
}

/// The valid entries in the `configuration_aliases` of the provider with this local name.
pub fn configuration_aliases(name: &str, list: &Expr, checker: &mut DeclarationChecker) -> Vec<ProviderReference> {
    let mut aliases: Vec<ProviderReference> = Vec::new();
    let ExprKind::Tuple(items) = &list.kind else {
        checker.refuse(list.span, "configuration_aliases must be a list that is written out in [ ]");
        return aliases;
    };
    for item in items {
        let alias = ProviderReference::of(&without_steps_after_alias(item));
        let is_quoted = matches!(item.kind, ExprKind::String(_)) && !checker.is_in_json(item.span);
        if item.kind != ExprKind::Invalid && (is_quoted || alias.as_ref().is_none_or(|alias| alias.name != name)) {
            checker.refuse(item.span, format!("an alias of this provider is written as {name}.ALIAS, without quotes"));
        }
        if let Some(alias) = alias
            && alias.name == name
            && !aliases.iter().any(|earlier| earlier.is_same_as(&alias))
        {
            aliases.push(alias);
        }
    }
    aliases
}

/// In `configuration_aliases`, Terraform ignores whatever follows the alias.
fn without_steps_after_alias(item: &Expr) -> Expr {
    let mut item = item.clone();
    if let ExprKind::Traversal(_, steps) = &mut item.kind {
        steps.truncate(1);
    }
    item
}

fn checked_reference(expr: &Expr, checker: &mut DeclarationChecker) -> Option<ProviderReference> {
    let problem = match ProviderReference::of(expr) {
        None if expr.kind == ExprKind::Invalid => return None,
        Some(reference) if reference.name.contains(|letter: char| letter == '_' || letter.is_ascii_uppercase()) => {
            "a provider's name has no capitals and no _"
        }
        Some(reference) => return Some(reference),
        None => "this must be the name of a provider, such as aws or aws.west",
    };
    checker.refuse(expr.span, problem);
    None
}
