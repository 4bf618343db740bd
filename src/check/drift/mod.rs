//! Whether the source still is what a plan was made from.

mod instances;

use std::collections::BTreeSet;

use crate::eval::{Constants, Evaluator, Reference, functions, references};
use crate::finding::Finding;
use crate::inventory::{PlanFile, find_item, is_constant};
use crate::module::config::{Module, is_meta_argument};
use crate::module::walk::Evaluation;
use crate::plan::{self, Mode};
use crate::rules::lint;
use crate::source::{Span, Str};
use crate::syntax::{Block, Expr, ExprKind, Step, is_identifier};
use crate::value::Value;

/// A place, and how it differs.
type Difference = (Span, String);

/// A warning that names the first difference. An error that the plan did not have is one.
pub fn between(source: &Evaluation, file: &PlanFile, error: Option<&Finding>) -> Option<Finding> {
    let root = &file.plan.configuration.root_module;
    let (span, difference) = in_variables(source.config().root(), root, "")
        .or_else(|| in_blocks(source, root, ""))
        .or_else(|| error.map(|error| (error.span, error.message.clone())))
        .or_else(|| instances::difference(source, file))?;
    let finding = Finding::new(lint::STALE_SOURCE, span, format!("the source does not match the plan: {difference}"));
    let help = "the plan's values are used, and lines may be off; plan again, or name the right module with --module";
    Some(Finding { file: span.is_none().then(|| file.name.clone()), ..finding.help(help.to_string()) })
}

/// The source evaluated anew for a checkout that had more files than ours, as a planning job has its build products.
/// `None` if that could make no difference, or has been done.
pub fn in_other_checkout<'a>(source: &Evaluation<'a>) -> Option<Evaluation<'a>> {
    let runtime = source.runtime();
    if !runtime.has_relied_on_checkout.get() || runtime.is_other_checkout.replace(true) {
        return None;
    }
    let evaluation = source.run_again_with(source.inputs());
    runtime.limit_reached().is_none().then_some(evaluation)
}

fn in_variables(written: &Module, planned: &plan::Module, prefix: &str) -> Option<Difference> {
    let added = written.variables().find(|variable| !planned.variables.contains_key(&variable.name));
    let removed = || planned.variables.keys().find(|name| written.variable(name).is_none());
    added
        .map(|variable| (variable.block.header(), format!("{prefix}var.{} is not in the plan", variable.name)))
        .or_else(|| Some((Span::NONE, format!("{prefix}var.{} is not in the source", removed()?))))
}

fn in_blocks(source: &Evaluation, module: &plan::Module, prefix: &str) -> Option<Difference> {
    let config = source.config();
    let compare = |address: &str, planned: plan::Body| match find_item(config, &address.into()) {
        Some((node, true)) => in_arguments(source, config.item(node).block().ok()?, planned),
        Some((_, false)) => None,
        None => Some((Span::NONE, format!("{address} is not in the source"))),
    };
    let in_call = |(name, call): (&Str, &plan::ModuleCall)| {
        let address = format!("{prefix}module.{name}");
        compare(&address, call.expressions).or_else(|| {
            let (node, _) = find_item(config, &address.as_str().into())?;
            let (child, prefix) = (&config.sites[config.child_site(node.site, node.item)?], format!("{address}."));
            in_variables(&child.module, &call.module, &prefix).or_else(|| in_blocks(source, &call.module, &prefix))
        })
    };
    let mut resources = module.resources.iter().filter(|resource| resource.mode != Mode::Ephemeral);
    resources
        .find_map(|resource| compare(&format!("{prefix}{}", &*resource.address), resource.expressions))
        .or_else(|| module.module_calls.iter().find_map(in_call))
}

fn in_arguments(source: &Evaluation, block: &Block, planned: plan::Body) -> Option<Difference> {
    let (expressions, blocks) = (planned.attributes().ok()?, planned.blocks().ok()?);
    let mut written =
        block.body.attributes.iter().filter(|attribute| !is_meta_argument(&block.kind.text, &attribute.name.text));
    let changed = written.find(|attribute| match expressions.get(&attribute.name.text) {
        Some(expression) => has_changed(source, &attribute.value, expression),
        None => !blocks.contains_key(&attribute.name.text),
    });
    let removed = || {
        expressions.keys().find(|name| {
            block.body.attribute(name).is_none()
                && block.body.blocks.iter().all(|inner| inner.generated_kind() != *name)
        })
    };
    changed
        .map(|attribute| (attribute.name.span, format!("\"{}\" has changed", attribute.name.text)))
        .or_else(|| removed().map(|name| (block.header(), format!("\"{name}\" is no longer set"))))
        .or_else(|| blocks.iter().find_map(|(kind, bodies)| in_nested(source, block, kind, bodies)))
}

/// A plan leaves out dynamic blocks, and has the others in the order written.
fn in_nested(source: &Evaluation, block: &Block, kind: &str, planned: &[plan::Body]) -> Option<Difference> {
    let written = block.body.blocks.iter().filter(|inner| inner.kind.text == kind);
    written.zip(planned).find_map(|(inner, planned)| in_arguments(source, inner, *planned))
}

/// A plan keeps a constant whole, and of any other expression only what it refers to.
fn has_changed(source: &Evaluation, now: &Expr, then: &plan::Expression) -> bool {
    let subject = |reference: Reference| {
        let mut words = (0..).map_while(|step| reference.attribute(step));
        let root = if reference.name == "resource" { words.next()? } else { reference.name };
        Some(format!("{root}.{}", words.next()?))
    };
    let subjects = references(now).into_iter().filter_map(subject).collect::<BTreeSet<_>>();
    let planned = then.references.iter().map(|text| text.split(['.', '[']).take(2).collect::<Vec<_>>().join("."));
    let json = |value: Option<Value>| functions::find("jsonencode")?.call(&[value?]).ok();
    let is_another_constant = || {
        let now = json(Evaluator::new(&Constants, source.runtime()).result(now).ok());
        now.zip(json(then.constant.decode().ok())).is_some_and(|(now, then)| now != then)
    };
    subjects != planned.collect::<BTreeSet<_>>()
        || references(now).into_iter().any(|reference| names_another_part(reference, then))
        || is_constant(then) && is_another_constant()
}

/// Whether the step after a reference's first two names is not the plan's, as when `aws_vpc.a[0]` has become
/// `aws_vpc.a[1]`. Older plans leave that step out of most references.
fn names_another_part(now: Reference, then: &plan::Expression) -> bool {
    let (Some(name), Some(step)) = (now.attribute(0), now.steps.get(1)) else { return false };
    let step = match step {
        Step::Attribute(part) => format!(".{}", part.text),
        Step::Index(Expr { kind: ExprKind::Number(index), .. }) if let Ok(index) = index.parse::<u32>() => {
            format!("[{index}]")
        }
        // A plan does not always escape a key as an address does.
        Step::Index(Expr { kind: ExprKind::String(key), .. }) if is_identifier(key) => format!("[\"{key}\"]"),
        _ => return false,
    };
    let subject = format!("{}.{name}", now.name);
    let rests = then.references.iter().filter_map(|text| text.strip_prefix(&subject));
    let rests: Vec<&str> = rests.filter(|rest| rest.starts_with(['.', '['])).collect();
    let is_same =
        |rest: &&str| rest.strip_prefix(&step).is_some_and(|more| more.is_empty() || more.starts_with(['.', '[']));
    !rests.is_empty() && !rests.iter().any(is_same)
}
