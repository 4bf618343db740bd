//! Checking the arguments and blocks that Terraform reads itself. Most must be written out, and cannot be computed.

use super::blocks::bare_word;
use super::checker::DeclarationChecker;
use super::feature_uses::is_computed;
use super::{Space, Target, action_triggers, provider_names};
use crate::eval::{Reference, references};
use crate::syntax::{Attribute, Block, Body, ExprKind, Step};

/// Checks a block at the top of a file.
pub fn check(block: &Block, checker: &mut DeclarationChecker) {
    check_enabled(block, checker);
    match block.kind.text.as_str() {
        "output" => check_depends_on(&block.body, checker),
        "module" => check_call(&block.body, checker),
        "resource" | "data" | "ephemeral" => check_resource(block, checker),
        "action" => check_action(&block.body, checker),
        "import" => provider_names::check_provider_argument(&block.body, checker),
        _ => {}
    }
}

fn check_enabled(block: &Block, checker: &mut DeclarationChecker) {
    if block.is_repeated()
        && let Some(enabled) = block.lifecycle_setting("enabled")
    {
        checker.refuse(enabled.span, "a block with count or for_each cannot have enabled too");
    }
}

fn check_depends_on(body: &Body, checker: &mut DeclarationChecker) {
    let problem = "depends_on takes whole resources and modules, with no attribute after them";
    check_reference_list(body, "depends_on", is_whole_object, problem, checker);
}

fn check_call(body: &Body, checker: &mut DeclarationChecker) {
    check_depends_on(body, checker);
    provider_names::check_providers_map(body, checker);
    checker.at_most_one(body.blocks_of("lifecycle"), "lifecycle block");
    for lifecycle in body.blocks_of("lifecycle") {
        let arguments = lifecycle.body.attributes.iter().map(|attribute| &attribute.name);
        for name in arguments.chain(lifecycle.body.blocks.iter().map(|block| &block.kind)) {
            if name.text != "enabled" {
                checker.refuse_unknown_word(name.span, "a module's lifecycle block has nothing but enabled");
            }
        }
    }
}

fn check_action(body: &Body, checker: &mut DeclarationChecker) {
    provider_names::check_provider_argument(body, checker);
    checker.at_most_one(body.blocks_of("config"), "config block in an action");
}

fn check_resource(resource: &Block, checker: &mut DeclarationChecker) {
    let body = &resource.body;
    check_depends_on(body, checker);
    provider_names::check_provider_argument(body, checker);
    action_triggers::check(resource, checker);
    checker.at_most_one(body.blocks_of("lifecycle"), "lifecycle block");
    for lifecycle in body.blocks_of("lifecycle") {
        check_lifecycle(&lifecycle.body, resource, checker);
    }
    for provisioner in body.blocks_of("provisioner") {
        check_provisioner(provisioner, resource, checker);
    }
}

fn check_lifecycle(lifecycle: &Body, resource: &Block, checker: &mut DeclarationChecker) {
    for Attribute { name, .. } in &lifecycle.attributes {
        if resource.kind.text != "resource" && name.text != "enabled" {
            checker.refuse(name.span, format!("\"{}\" is only for a resource block", name.text));
        }
    }
    // The flags are not kept, but they must be constants. Whether `prevent_destroy` must depends on the release.
    checker.flag(lifecycle, "create_before_destroy");
    checker.flag(lifecycle, "destroy");
    if !lifecycle.expr("prevent_destroy").is_some_and(is_computed) {
        checker.flag(lifecycle, "prevent_destroy");
    }
    if lifecycle.expr("ignore_changes").and_then(bare_word) != Some("all") {
        let problem = "ignore_changes is the word all, or a list of this resource's attributes";
        check_reference_list(lifecycle, "ignore_changes", |path| path.is_static(), problem, checker);
    }
    let problem = "replace_triggered_by takes resources, with no key but a literal, count.index or each.key";
    check_reference_list(lifecycle, "replace_triggered_by", is_trigger, problem, checker);
}

fn check_provisioner(provisioner: &Block, resource: &Block, checker: &mut DeclarationChecker) {
    checked_keyword(&provisioner.body, "on_failure", ["continue", "fail"], checker);
    if checked_keyword(&provisioner.body, "when", ["create", "destroy"], checker) != Some("destroy") {
        return;
    }
    for connection in provisioner.body.blocks.iter().chain(resource.body.blocks_of("connection")) {
        check_references_at_destroy(&connection.body, checker);
    }
    check_references_at_destroy(&provisioner.body, checker);
}

/// By the time that a resource is destroyed, the rest of the configuration may be gone.
fn check_references_at_destroy(body: &Body, checker: &mut DeclarationChecker) {
    for attribute in &body.attributes {
        for reference in references(&attribute.value) {
            if matches!(Target::of(reference), Ok((Target::Item(_) | Target::EachValue, _))) {
                checker.refuse(reference.span, "a destroy provisioner can use only self, count.index and each.key");
            }
        }
    }
}

/// Checks that an argument is a list of references that `is_allowed` accepts. `problem` is the message for any other.
fn check_reference_list(
    body: &Body,
    name: &str,
    is_allowed: fn(Reference) -> bool,
    problem: &str,
    checker: &mut DeclarationChecker,
) {
    let Some(list) = body.expr(name) else { return };
    let ExprKind::Tuple(items) = &list.kind else {
        checker.refuse(list.span, format!("{name} must be a list that is written out in [ ]"));
        return;
    };
    for item in items {
        if item.kind != ExprKind::Invalid && !Reference::of(item).is_some_and(is_allowed) {
            checker.refuse(item.span, problem);
        }
    }
}

/// The word that an argument is set to, which must be one of these two.
fn checked_keyword<'b>(
    body: &'b Body,
    name: &str,
    choices: [&str; 2],
    checker: &mut DeclarationChecker,
) -> Option<&'b str> {
    let expr = body.expr(name)?;
    match bare_word(expr) {
        Some(word) if choices.contains(&word) => Some(word),
        _ => {
            checker.refuse(expr.span, format!("{name} must be {} or {}", choices[0], choices[1]));
            None
        }
    }
}

/// True if it names an item, one instance of it, or an output of a module.
fn is_whole_object(reference: Reference) -> bool {
    if !reference.is_static() {
        return false;
    }
    // The graph reports a reference that names nothing.
    let Ok((target, steps_used)) = Target::of(reference) else { return true };
    let mut rest = &reference.steps[steps_used..];
    if rest.first().is_some_and(Step::is_literal_index) {
        rest = &rest[1..];
    }
    match target {
        Target::Item(key) if key.space == Space::Call => rest.len() <= 1,
        _ => rest.is_empty(),
    }
}

/// True if it names a managed resource or a part of one, and its keys use nothing but `count.index` and `each.key`.
fn is_trigger(reference: Reference) -> bool {
    let names_resource = matches!(Target::of(reference), Ok((Target::Item(key), _)) if key.space == Space::Resource);
    names_resource && reference.steps.iter().all(is_trigger_step)
}

fn is_trigger_step(step: &Step) -> bool {
    match step {
        Step::Attribute(_) => true,
        Step::Index(key) => references(key)
            .into_iter()
            .all(|reference| matches!(Target::of(reference), Ok((Target::CountIndex | Target::EachKey, _)))),
        Step::Splat(_) | Step::Gather => false,
    }
}
