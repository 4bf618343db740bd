//! Settling, before any policy runs, what every name in a namespace means.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::definition::Policy;
use super::functions;
use super::namespace::{Declared, Meaning, Namespace};
use crate::eval::{self, Reference, references};
use crate::finding::Finding;
use crate::inventory::Operations;
use crate::rules::lint;
use crate::source::{Fault, Str};
use crate::suggest::respelling;
use crate::syntax::{Expr, ExprKind};

impl Namespace {
    pub(super) fn check_names(&mut self) {
        let mut check =
            Check { namespace: self, meanings: FxHashMap::default(), faults: Vec::new(), warnings: Vec::new() };
        self.locals.all.iter().for_each(|(_, expr)| check.expr(expr, None, &[]));
        for (name, function) in &self.functions.all {
            if is_built_in(&name.text) {
                check.faults.push(Fault::new(name.span, "a built-in function has this name"));
            }
            check.expr(&function.result, None, &function.parameters);
        }
        self.policies.iter().chain(&self.views).for_each(|policy| check.policy(policy));
        let Check { meanings, faults, warnings, .. } = check;
        self.meanings = meanings;
        self.faults.extend(faults);
        self.warnings.extend(warnings);
    }

    /// The same for one policy that is added later.
    pub(super) fn check_names_in(&mut self, policy: &Policy) {
        let mut check =
            Check { namespace: self, meanings: FxHashMap::default(), faults: Vec::new(), warnings: Vec::new() };
        check.policy(policy);
        let Check { meanings, faults, warnings, .. } = check;
        self.meanings.extend(meanings);
        self.faults.extend(faults);
        self.warnings.extend(warnings);
    }
}

fn is_built_in(name: &str) -> bool {
    static NAMES: LazyLock<FxHashSet<&str>> =
        LazyLock::new(|| functions::names().chain(eval::function_names()).collect());
    NAMES.contains(name)
}

struct Check<'a> {
    namespace: &'a Namespace,
    meanings: FxHashMap<u32, Meaning>,
    faults: Vec<Fault>,
    warnings: Vec<Finding>,
}

impl Check<'_> {
    fn policy(&mut self, policy: &Policy) {
        for (at, local) in policy.locals.iter().enumerate() {
            if policy.locals[..at].iter().any(|earlier| earlier.name.text == local.name.text) {
                self.faults.push(Fault::new(local.name.span, "this local is declared twice in one policy"));
            } else if self.namespace.locals.find(&local.name.text, local.name.span) != Ok(None) {
                self.warnings.push(Finding::new(
                    lint::POLICY,
                    local.name.span,
                    "this local hides a top-level one of the same name",
                ));
            }
        }
        policy
            .locals
            .iter()
            .chain(&policy.block.body.attributes)
            .for_each(|attribute| self.expr(&attribute.value, Some(policy), &[]));
        for enforce in policy.enforcements() {
            let each = Vec::from_iter(enforce.body.attribute("for_each").map(|_| Str::from("each")));
            for attribute in &enforce.body.attributes {
                self.expr(&attribute.value, Some(policy), if attribute.name.text == "for_each" { &[] } else { &each });
            }
        }
        let skips_unchanged =
            !policy.operations.intersects(Operations::NO_OP | Operations::DELETE) && !policy.reads_prior;
        if skips_unchanged && policy.looks_up {
            let message = "this policy looks at other resources, but is not run when only they change";
            self.warnings.push(
                Finding::new(lint::POLICY, policy.block.header(), message)
                    .help("add \"no-op\" to its operations".to_string()),
            );
        }
    }

    fn expr(&mut self, expr: &Expr, policy: Option<&Policy>, bound: &[Str]) {
        let free = references(expr).into_iter().filter(|reference| !bound.contains(reference.name));
        let faults: Vec<Fault> = free.filter_map(|reference| self.reference(reference, policy).err()).collect();
        self.faults.extend(faults);
        for inner in expr.walk() {
            let ExprKind::Call(call) = &inner.kind else { continue };
            let name = call.function();
            if !is_built_in(name)
                && !name.starts_with("plugin::")
                && self.namespace.functions.find(name, inner.span) == Ok(None)
            {
                let known = functions::names()
                    .chain(eval::function_names())
                    .map(|name| name as &str)
                    .chain(self.namespace.functions.names());
                let finding = Finding::new(
                    lint::POLICY,
                    call.name.span,
                    format!("there is no function \"{name}\"; the policy fails if it gets here"),
                );
                self.warnings.push(finding.suggest(respelling(name, known)));
            }
        }
    }

    fn reference(&mut self, reference: Reference, policy: Option<&Policy>) -> Result<(), Fault> {
        let own = || policy.iter().flat_map(|policy| &policy.locals).map(|local| local.name.text.as_str());
        let refuse = |message: String, help| Err(Fault::new(reference.span, message).help(help));
        let meaning = match reference.name.as_str() {
            root @ ("attrs" | "prior_attrs" | "meta") if policy.is_none() => {
                return refuse(format!("{root} can be used only inside a policy"), None);
            }
            "attrs" | "prior_attrs" | "meta" => return Ok(()),
            "local" => match own().position(|name| reference.attribute(0).is_some_and(|wanted| wanted == name)) {
                Some(index) => Meaning::OwnLocal(index),
                None => Meaning::SharedLocal(declared(&self.namespace.locals, reference, own())?),
            },
            "input" => Meaning::Input(declared(&self.namespace.inputs, reference, std::iter::empty())?),
            "var" => return refuse("a policy has no var".into(), Some("its own settings are input.NAME".to_string())),
            "self" => return refuse("a policy has no self".into(), Some("what it judges is attrs".to_string())),
            root => {
                let fault = Fault::new(reference.span, format!("\"{root}\" means nothing in a policy"));
                return Err(
                    fault.suggest_at(reference.span.first_bytes(root.len()), respelling(root, super::grammar::ROOTS))
                );
            }
        };
        self.meanings.insert(reference.span.start, meaning);
        Ok(())
    }
}

/// The index of the local or input that a reference names.
fn declared<'a, T>(
    among: &'a Declared<T>,
    reference: Reference,
    others: impl Iterator<Item = &'a str>,
) -> Result<usize, Fault> {
    let (root, name) = (reference.name, reference.attribute(0).map_or("", Str::as_str));
    among.find(name, reference.span)?.ok_or_else(|| {
        Fault::new(reference.span, format!("{root}.{name} is not declared"))
            .suggest_at(reference.attribute_span(0), respelling(name, among.names().chain(others)))
    })
}
