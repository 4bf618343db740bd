//! The variables and locals from which a sensitive argument is made, as a password is a part of a connection string.
//!
//! No mark leads back from the argument to them, so they are found through references. Many are harmless, such as a
//! region, and only what may be a credential is hidden.

use std::ptr;

use indexmap::IndexSet;
use rustc_hash::FxHashSet;

use super::Evaluation;
use crate::eval::{Reference, references};
use crate::module::config::{Config, Item, Node, Target};
use crate::secrets::{Secrets, may_be_credential, named_parts};
use crate::source::Str;
use crate::syntax::{Expr, ExprKind, Operator};
use crate::value::{Marks, Value};

/// A shorter text is more often a name or a setting.
const SHORTEST_CREDENTIAL: usize = 8;

const TESTING_FUNCTIONS: [&str; 8] =
    ["alltrue", "anytrue", "can", "contains", "endswith", "length", "startswith", "strcontains"];

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Ingredient {
    node: Node,
    /// The attributes that lead to the part of it that is read.
    path: Vec<Str>,
}

impl Evaluation<'_> {
    /// Takes note of the expression of an argument that a provider may call sensitive.
    pub(super) fn note_ingredients(&self, site: usize, name: &Str, expr: &Expr) {
        self.ingredients.borrow_mut().extend(ingredients_of(self.config(), site, expr));
        // A template with an unknown in it has no value to hide.
        let ExprKind::Template(parts) = &expr.kind else { return };
        for part in parts {
            if let ExprKind::String(text) = &part.kind
                && is_worth_hiding(name, text)
            {
                let literal = Value::string(text.clone()).at(part.span).marked(Marks::SENSITIVE);
                self.sensitive_arguments.borrow_mut().push((name.clone(), literal));
            }
        }
    }

    pub(super) fn collect_from_ingredients(&self, secrets: &mut Secrets) {
        let config = self.config();
        let mut ingredients: IndexSet<Ingredient> = self.ingredients.borrow().clone();
        let mut position = 0;
        while let Some(Ingredient { node, path }) = ingredients.get_index(position).cloned() {
            position += 1;
            if let Some((site, expr)) = definition_of(config, node) {
                ingredients.extend(ingredients_of(config, site, expr));
            }
            for instance in self.instances_at(node.site) {
                let (mut name, Some(mut value)) = (config.item(node).key().name, instance.value(node.item)) else {
                    continue;
                };
                for step in &path {
                    let Some(part) = value.get(step) else { break };
                    (name, value) = (step.clone(), part);
                }
                hide_credentials(&name, value, secrets);
            }
        }
    }
}

fn ingredients_of(config: &Config, site: usize, expr: &Expr) -> Vec<Ingredient> {
    let mut ingredients = Vec::new();
    // These go by identity, since the parts of a string in JSON may share one span.
    let mut only_tested = FxHashSet::default();
    for test in tests_in(expr) {
        only_tested.extend(references(test).iter().map(|reference| ptr::from_ref(reference.name)));
    }
    for reference in references(expr) {
        if !only_tested.contains(&ptr::from_ref(reference.name))
            && let Ok((Target::Item(key), steps_used)) = Target::of(reference)
            && let Some(node) = config.find(site, &key)
            && matches!(config.item(node), Item::Variable(_) | Item::Local(_))
        {
            ingredients.push(Ingredient { node, path: attributes_from(reference, steps_used) });
        }
    }
    ingredients
}

/// The parts of an expression that give only a yes, a no or a count, so that no text of theirs gets into its value.
fn tests_in(expr: &Expr) -> Vec<&Expr> {
    let mut tests = Vec::new();
    let mut waiting = vec![expr];
    while let Some(part) = waiting.pop() {
        if is_test(part) {
            tests.push(part);
        } else {
            waiting.extend(part.children());
        }
    }
    tests
}

fn is_test(expr: &Expr) -> bool {
    use Operator::{Add, Divide, Multiply, Remainder, Subtract};
    match &expr.kind {
        ExprKind::Not(_) => true,
        ExprKind::Binary(_, rest) => !matches!(rest.first(), Some((Add | Subtract | Multiply | Divide | Remainder, _))),
        ExprKind::Call(call) => TESTING_FUNCTIONS.contains(&call.function()),
        _ => false,
    }
}

fn attributes_from(reference: Reference, first_step: usize) -> Vec<Str> {
    (first_step..reference.steps.len()).map_while(|step| reference.attribute(step).cloned()).collect()
}

/// The expression that gives a local or a called module's variable its value, and the site that it is in.
fn definition_of(config: &Config, node: Node) -> Option<(usize, &Expr)> {
    match config.item(node) {
        Item::Local(local) => Some((node.site, &local.value)),
        Item::Variable(variable) => {
            Some((config.sites[node.site].call?.site, config.call_of(node.site)?.argument(&variable.name)?))
        }
        _ => None,
    }
}

fn hide_credentials(name: &str, value: &Value, secrets: &mut Secrets) {
    if value.as_str().is_some_and(|text| is_worth_hiding(name, text)) {
        secrets.add_only_to_hide(name, &value.clone().marked(Marks::SENSITIVE));
    }
    for (name, part) in named_parts(name, value) {
        hide_credentials(name, part, secrets);
    }
}

fn is_worth_hiding(name: &str, text: &str) -> bool {
    text.len() >= SHORTEST_CREDENTIAL && may_be_credential(name, text)
}
