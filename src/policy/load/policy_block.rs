//! From one policy block to a `Policy`.

use super::literal_strings;
use crate::eval::{Reference, references};
use crate::inventory::{Kind, Operations, Wanted};
use crate::policy::Policy;
use crate::policy::definition::ROOT_MODULE;
use crate::policy::grammar::{AllowedNames, UNKNOWN_OPERATION_MESSAGE, VIEW_BLOCK};
use crate::rules::Rule;
use crate::source::{Fault, Str};
use crate::syntax::{Attribute, Block, Body, ExprKind};

/// Reads a policy or a view, and adds its faults. `None` if its labels are wrong.
pub fn read_policy(declared_kind: Kind, mut block: Block, faults: &mut Vec<Fault>) -> Option<Policy> {
    let Labels { pattern, name } = read_labels(declared_kind, &block, faults)?;
    if block.kind.text != VIEW_BLOCK {
        check_contents(&block, faults);
    }
    let variables = literal_strings(&block.body, "variables", faults);
    let required_variables: Vec<Str> = variables.into_iter().map(|variable| variable.text).collect();
    let listed_operations = read_operations(&block.body, faults);

    let attrs_references = references_to_attrs(&block.body);
    let prior_attrs_reference = attrs_references.iter().find(|reference| reference.name == "prior_attrs");
    if let Some(reference) = prior_attrs_reference
        && !all_have_prior_attrs(listed_operations)
    {
        let message = "prior_attrs needs a resource policy whose operations are only \"update\" or \"delete\"";
        faults.push(Fault::new(reference.span, message));
    }

    // A module policy that needs no inputs runs once for each call, and not for each instance.
    let needs_module_inputs = !attrs_references.is_empty() || !required_variables.is_empty() || pattern == ROOT_MODULE;
    let kind = if declared_kind == Kind::Module && !needs_module_inputs { Kind::Call } else { declared_kind };
    let default_operations = Operations::all() - Operations::DELETE;

    Some(Policy {
        kind,
        pattern,
        rule: Rule::of_policy(&name),
        name,
        is_built_in: false,
        operations: if listed_operations.is_empty() { default_operations } else { listed_operations },
        required_variables,
        wanted_attributes: wanted_attributes(&attrs_references),
        reads_prior_attrs: prior_attrs_reference.is_some(),
        calls_isliteral: calls(&block.body, "isliteral"),
        calls_getresources: calls(&block.body, "getresources"),
        // The locals are taken out last, since their references and calls count too.
        locals: take_locals(&mut block.body),
        block,
    })
}

struct Labels {
    pattern: Str,
    name: Str,
}

fn read_labels(kind: Kind, block: &Block, faults: &mut Vec<Fault>) -> Option<Labels> {
    let expected_labels = match (kind, &block.labels[..]) {
        (Kind::Plan, [name]) => return Some(Labels { pattern: "*".into(), name: name.text.clone() }),
        (Kind::Plan, _) => "one label, its name",
        (Kind::Provider, [pattern, name]) => {
            return Some(Labels { pattern: pattern.text.to_lowercase().into(), name: name.text.clone() });
        }
        (_, [pattern, name]) => return Some(Labels { pattern: pattern.text.clone(), name: name.text.clone() }),
        (_, _) => "two labels: what it applies to, and its name",
    };
    faults.push(Fault::new(block.header(), format!("a {} takes {expected_labels}", block.kind.text)));
    None
}

fn check_contents(block: &Block, faults: &mut Vec<Fault>) {
    AllowedNames::of_block(&block.kind.text).check(&block.body, faults);
    for enforce in block.body.blocks_of("enforce") {
        AllowedNames::of_block("enforce").check(&enforce.body, faults);
        if enforce.body.attribute("condition").is_none() {
            faults.push(Fault::new(enforce.header(), "an enforce block needs a condition"));
        }
    }
    if block.body.blocks_of("enforce").next().is_none() {
        faults.push(Fault::new(block.header(), "this policy has no enforce block, so it checks nothing"));
    }
}

/// The operations that the policy lists. There are none if it does not set `operations`.
fn read_operations(body: &Body, faults: &mut Vec<Fault>) -> Operations {
    let mut listed = Operations::empty();
    for word in literal_strings(body, "operations", faults) {
        let Some(operation) = Operations::named(&word.text) else {
            faults.push(Fault::new(word.span, UNKNOWN_OPERATION_MESSAGE));
            continue;
        };
        let with_this = listed | operation;
        if with_this.contains(Operations::DELETE) && with_this.intersects(Operations::CREATE | Operations::NO_OP) {
            faults.push(Fault::new(word.span, "one policy cannot judge a delete and also a create or a no-op"));
        } else if listed.contains(operation) {
            faults.push(Fault::new(word.span, "this operation is listed twice"));
        } else {
            listed = with_this;
        }
    }
    listed
}

fn all_have_prior_attrs(listed: Operations) -> bool {
    !listed.is_empty() && (Operations::UPDATE | Operations::DELETE).contains(listed)
}

/// The references that start with `attrs` or `prior_attrs`.
fn references_to_attrs(body: &Body) -> Vec<Reference<'_>> {
    let all = body.roots().flat_map(references);
    all.filter(|reference| reference.name == "attrs" || reference.name == "prior_attrs").collect()
}

/// Every attribute is wanted unless each reference names one.
fn wanted_attributes(attrs_references: &[Reference]) -> Wanted {
    let mut names = Vec::new();
    for reference in attrs_references {
        let Some(name) = reference.attribute(0) else { return Wanted::All };
        names.push(name.clone());
    }
    Wanted::Only(names)
}

fn calls(body: &Body, function: &str) -> bool {
    body.expressions().any(|expr| matches!(&expr.kind, ExprKind::Call(call) if call.function() == function))
}

/// Removes the `locals` blocks, and returns what they declare.
fn take_locals(body: &mut Body) -> Vec<Attribute> {
    let mut locals = Vec::new();
    for block in body.blocks.extract_if(.., |block| block.kind.text == "locals") {
        locals.extend(block.body.attributes);
    }
    locals
}
