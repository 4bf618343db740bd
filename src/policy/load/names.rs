//! Finding out, before any policy runs, what every name in a namespace means.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::declarations::Declarations;
use super::{Meaning, Namespace};
use crate::eval::{self, Reference, references};
use crate::finding::Finding;
use crate::inventory::Operations;
use crate::policy::grammar::ROOTS;
use crate::policy::{Policy, functions};
use crate::rules::lint;
use crate::source::{Fault, Span, Str};
use crate::suggest::respelling;
use crate::syntax::{Attribute, Call, Expr, ExprKind};

impl Namespace {
    /// Resolves the names in everything that has been declared so far.
    pub(super) fn resolve_all_names(&mut self) {
        let mut resolver = Resolver::new(self);
        resolver.resolve_shared_declarations();
        for policy in self.policies.iter().chain(&self.views) {
            resolver.resolve_policy(policy);
        }
        self.record(resolver.found);
    }

    /// Resolves the names in one policy that is added later.
    pub(super) fn resolve_names_in(&mut self, policy: &Policy) {
        let mut resolver = Resolver::new(self);
        resolver.resolve_policy(policy);
        self.record(resolver.found);
    }

    fn record(&mut self, found: Resolution) {
        self.meanings.extend(found.meanings);
        self.faults.extend(found.faults);
        self.warnings.extend(found.warnings);
    }
}

struct Resolver<'a> {
    namespace: &'a Namespace,
    found: Resolution,
}

/// What a resolver has to add to its namespace.
#[derive(Default)]
struct Resolution {
    meanings: FxHashMap<u32, Meaning>,
    faults: Vec<Fault>,
    warnings: Vec<Finding>,
}

impl<'a> Resolver<'a> {
    fn new(namespace: &'a Namespace) -> Resolver<'a> {
        Resolver { namespace, found: Resolution::default() }
    }

    fn resolve_shared_declarations(&mut self) {
        for local in &self.namespace.locals.all {
            self.resolve_expr(&local.definition, None, &[]);
        }
        for function in &self.namespace.functions.all {
            if is_built_in_function(&function.name.text) {
                self.found.faults.push(Fault::new(function.name.span, "a built-in function has this name"));
            }
            self.resolve_expr(&function.definition.result, None, &function.definition.parameters);
        }
    }

    fn resolve_policy(&mut self, policy: &Policy) {
        self.check_own_locals(&policy.locals);
        for attribute in policy.locals.iter().chain(&policy.block.body.attributes) {
            self.resolve_expr(&attribute.value, Some(policy), &[]);
        }
        let each = [Str::from("each")];
        for enforce in policy.enforce_blocks() {
            let has_for_each = enforce.body.attribute("for_each").is_some();
            for attribute in &enforce.body.attributes {
                let sees_each = has_for_each && attribute.name.text != "for_each";
                self.resolve_expr(&attribute.value, Some(policy), if sees_each { &each } else { &[] });
            }
        }
        self.check_lookups_run_when_needed(policy);
    }

    fn check_own_locals(&mut self, locals: &[Attribute]) {
        for (index, Attribute { name, .. }) in locals.iter().enumerate() {
            if locals[..index].iter().any(|earlier| earlier.name.text == name.text) {
                self.found.faults.push(Fault::new(name.span, "this local is declared twice in one policy"));
            } else if self.namespace.locals.first_named(&name.text).is_some() {
                let message = "this local hides a top-level one of the same name";
                self.found.warnings.push(Finding::new(lint::POLICY, name.span, message));
            }
        }
    }

    fn check_lookups_run_when_needed(&mut self, policy: &Policy) {
        let judges_only_creates_and_updates = !policy.operations.intersects(Operations::NO_OP | Operations::DELETE);
        if policy.calls_getresources && judges_only_creates_and_updates && !policy.reads_prior_attrs {
            let message = "this policy looks at other resources, but is not run when only they change";
            let help = "add \"no-op\" to its operations".to_string();
            self.found.warnings.push(Finding::new(lint::POLICY, policy.block.header(), message).help(help));
        }
    }

    /// `policy` is the one that the expression is in, if any. `bound_names` are a function's parameters, or `each`.
    fn resolve_expr(&mut self, expr: &Expr, policy: Option<&Policy>, bound_names: &[Str]) {
        for reference in references(expr) {
            if !bound_names.contains(reference.name)
                && let Err(fault) = self.resolve_reference(reference, policy)
            {
                self.found.faults.push(fault);
            }
        }
        for inner in expr.walk() {
            if let ExprKind::Call(call) = &inner.kind {
                self.check_function_exists(call);
            }
        }
    }

    fn resolve_reference(&mut self, reference: Reference, policy: Option<&Policy>) -> Result<(), Fault> {
        let meaning = match reference.name.as_str() {
            "attrs" | "prior_attrs" | "meta" if policy.is_some() => return Ok(()),
            "local" => self.meaning_of_local(reference, policy)?,
            "input" => Meaning::Input(find_declared(&self.namespace.inputs, reference, &[])?),
            other => return Err(misplaced_root(other, reference.span)),
        };
        self.found.meanings.insert(reference.span.start, meaning);
        Ok(())
    }

    /// A policy's own locals come before the top-level ones.
    fn meaning_of_local(&self, reference: Reference, policy: Option<&Policy>) -> Result<Meaning, Fault> {
        let own_locals: &[Attribute] = policy.map_or(&[], |policy| &policy.locals);
        if let Some(name) = reference.attribute(0)
            && let Some(index) = own_locals.iter().position(|local| local.name.text == *name)
        {
            return Ok(Meaning::OwnLocal(index));
        }
        Ok(Meaning::SharedLocal(find_declared(&self.namespace.locals, reference, own_locals)?))
    }

    fn check_function_exists(&mut self, call: &Call) {
        let name = call.function();
        let user_functions = &self.namespace.functions;
        if is_built_in_function(name) || functions::is_plugin(name) || user_functions.first_named(name).is_some() {
            return;
        }
        let mut known_names: Vec<&str> = built_in_function_names().collect();
        known_names.extend(user_functions.names());
        let message = format!("there is no function \"{name}\"; the policy fails if it gets here");
        let warning = Finding::new(lint::POLICY, call.name.span, message);
        self.found.warnings.push(warning.suggest(respelling(name, known_names)));
    }
}

/// The index of the top-level local or input that a reference names. `own_locals` are only for suggesting a spelling.
fn find_declared<T>(
    declared: &Declarations<T>,
    reference: Reference,
    own_locals: &[Attribute],
) -> Result<usize, Fault> {
    let name = reference.attribute(0).map_or("", Str::as_str);
    if let Some(index) = declared.find(name, reference.span)? {
        return Ok(index);
    }
    let known_names = declared.names().chain(own_locals.iter().map(|local| local.name.text.as_str()));
    let fault = Fault::new(reference.span, format!("{}.{name} is not declared", reference.name));
    Err(fault.suggest_at(reference.attribute_span(0), respelling(name, known_names)))
}

/// The fault for a reference whose first name cannot be used where it is.
fn misplaced_root(root: &str, span: Span) -> Fault {
    match root {
        "attrs" | "prior_attrs" | "meta" => Fault::new(span, format!("{root} can be used only inside a policy")),
        "var" => Fault::new(span, "a policy has no var").help("its own settings are input.NAME".to_string()),
        "self" => Fault::new(span, "a policy has no self").help("what it judges is attrs".to_string()),
        _ => {
            let fault = Fault::new(span, format!("\"{root}\" means nothing in a policy"));
            fault.suggest_at(span.first_bytes(root.len()), respelling(root, ROOTS))
        }
    }
}

/// The functions that only policies have, and then Terraform's.
fn built_in_function_names() -> impl Iterator<Item = &'static str> {
    functions::names().chain(eval::function_names())
}

fn is_built_in_function(name: &str) -> bool {
    static NAMES: LazyLock<FxHashSet<&str>> = LazyLock::new(|| built_in_function_names().collect());
    NAMES.contains(name)
}
