//! One policy block: what it applies to, and what it reads.

use super::grammar::AllowedNames;
use crate::eval::{Reference, references};
use crate::inventory::{Entity, Kind, Operations, Wanted};
use crate::rules::Rule;
use crate::source::{Fault, Span, Str};
use crate::syntax::{Attribute, Block, Body, Expr, ExprKind};

/// Declared like a module policy, but each of its arguments is a section to show.
pub const VIEW: &str = "module_view";

pub const KINDS: [(&str, Kind); 7] = [
    ("resource_policy", Kind::Resource),
    ("data_policy", Kind::Data),
    ("provider_policy", Kind::Provider),
    ("module_policy", Kind::Module),
    ("variable_policy", Kind::Variable),
    ("output_policy", Kind::Output),
    ("plan_policy", Kind::Plan),
];

#[derive(Clone, Debug)]
pub struct Policy {
    pub kind: Kind,
    /// The first label, in which each `*` stands for any text.
    pattern: Str,
    pub name: Str,
    pub rule: Rule,
    /// It is a policy or a view of a built-in pack.
    pub is_built_in: bool,
    pub operations: Operations,
    /// A module must have all these variables.
    pub variables: Vec<Str>,
    pub locals: Vec<Attribute>,
    /// What it reads of `attrs` and `prior_attrs`.
    pub wanted: Wanted,
    pub reads_prior: bool,
    /// It asks where a value was written, so even a pass needs the paths of values.
    pub needs_paths: bool,
    pub looks_up: bool,
    pub block: Block,
}

impl Policy {
    pub fn new(kind: Kind, mut block: Block, faults: &mut Vec<Fault>) -> Option<Policy> {
        let (pattern, name) = match (&block.labels[..], kind) {
            ([name], Kind::Plan) => ("*".into(), name.text.clone()),
            ([pattern, name], Kind::Provider) => (pattern.text.to_lowercase().into(), name.text.clone()),
            ([pattern, name], _) if kind != Kind::Plan => (pattern.text.clone(), name.text.clone()),
            _ => {
                let labels = if kind == Kind::Plan {
                    "one label, its name"
                } else {
                    "two labels: what it applies to, and its name"
                };
                faults.push(Fault::new(block.header(), format!("a {} takes {labels}", block.kind.text)));
                return None;
            }
        };
        check_shape(&block, faults);
        let expressions = block.body.roots();
        let subject: Vec<Reference> =
            expressions.flat_map(references).filter(|r| r.name == "attrs" || r.name == "prior_attrs").collect();
        let prior = subject.iter().find(|reference| reference.name == "prior_attrs").map(|reference| reference.span);
        let wanted = subject
            .iter()
            .map(|reference| reference.attribute(0).cloned())
            .collect::<Option<_>>()
            .map_or(Wanted::All, Wanted::Only);
        let variables =
            words(block.body.expr("variables"), faults).into_iter().map(|(word, _)| word).collect::<Vec<_>>();
        let is_per_call = kind == Kind::Module && subject.is_empty() && variables.is_empty() && pattern != ".";
        let (needs_paths, looks_up) = (calls(&block.body, "isliteral"), calls(&block.body, "getresources"));
        let operations = operations(&block, prior, faults);
        let locals = block
            .body
            .blocks
            .extract_if(.., |inner| inner.kind.text == "locals")
            .flat_map(|inner| inner.body.attributes)
            .collect();
        let kind = if is_per_call { Kind::Call } else { kind };
        Some(Policy {
            kind,
            pattern,
            rule: Rule::of_policy(&name),
            is_built_in: false,
            name,
            operations,
            variables,
            locals,
            wanted,
            reads_prior: prior.is_some(),
            needs_paths,
            looks_up,
            block,
        })
    }

    pub fn enforcements(&self) -> impl Iterator<Item = &Block> {
        self.block.body.blocks_of("enforce")
    }

    /// Whether it applies to things of this kind and label. The root module, `.`, must be asked for.
    pub fn matches(&self, entity: &Entity) -> bool {
        if self.is_built_in && matches!(self.kind, Kind::Module | Kind::Call) {
            return self.kind == entity.kind && entity.packs.contains(&self.pattern.as_str());
        }
        let is_unasked_root = entity.label == "." && self.pattern != "." && self.variables.is_empty();
        if self.kind != entity.kind || is_unasked_root {
            return false;
        }
        // Registries and the hosts of repositories ignore case. Folders may not.
        let ignores_case = !entity.label.starts_with('.');
        let is_match = |source: &String| {
            wildcard_match(&self.pattern, source)
                || ignores_case && wildcard_match(&self.pattern.to_lowercase(), &source.to_lowercase())
        };
        wildcard_match(&self.pattern, &entity.label) || entity.other_labels.iter().any(is_match)
    }

    /// True for a module whose source is not known, unless the pattern settles it all the same.
    pub fn may_match(&self, entity: &Entity) -> bool {
        !self.is_built_in
            && entity.has_unknown_label
            && self.kind == entity.kind
            && self.pattern != "."
            && !self.matches(entity)
    }
}

pub fn wildcard_match(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inner = text.strip_prefix(start).and_then(|text| text.strip_suffix(end));
    inner.and_then(|inner| middle.split('*').try_fold(inner, |left, piece| Some(left.split_once(piece)?.1))).is_some()
}

fn calls(body: &Body, function: &str) -> bool {
    body.expressions().any(|expr| matches!(&expr.kind, ExprKind::Call(call) if call.function() == function))
}

fn check_shape(block: &Block, faults: &mut Vec<Fault>) {
    if block.kind.text == VIEW {
        return;
    }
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

/// A list of strings that are written out.
pub fn words(list: Option<&Expr>, faults: &mut Vec<Fault>) -> Vec<(Str, Span)> {
    let word =
        |item: &Expr| if let ExprKind::String(text) = &item.kind { Some((text.clone(), item.span)) } else { None };
    let Some(list) = list else { return Vec::new() };
    let words = if let ExprKind::Tuple(items) = &list.kind { items.iter().map(word).collect() } else { None };
    words.unwrap_or_else(|| {
        faults.push(Fault::new(list.span, "this must be a list of strings, written out"));
        Vec::new()
    })
}

fn operations(block: &Block, prior: Option<Span>, faults: &mut Vec<Fault>) -> Operations {
    let mut listed = Operations::empty();
    for (word, span) in words(block.body.expr("operations"), faults) {
        match Operations::named(&word) {
            Some(operation)
                if listed.intersects(Operations::CREATE | Operations::NO_OP) && operation == Operations::DELETE
                    || listed.contains(Operations::DELETE)
                        && operation.intersects(Operations::CREATE | Operations::NO_OP) =>
            {
                faults.push(Fault::new(span, "one policy cannot judge a delete and also a create or a no-op"));
            }
            Some(operation) if !listed.contains(operation) => listed |= operation,
            Some(_) => faults.push(Fault::new(span, "this operation is listed twice")),
            None => {
                faults.push(Fault::new(span, "an operation is one of \"create\", \"update\", \"no-op\" and \"delete\""))
            }
        }
    }
    if let Some(span) =
        prior.filter(|_| listed.is_empty() || !(Operations::UPDATE | Operations::DELETE).contains(listed))
    {
        faults.push(Fault::new(
            span,
            "prior_attrs needs a resource policy whose operations are only \"update\" or \"delete\"",
        ));
    }
    if listed.is_empty() { Operations::all() - Operations::DELETE } else { listed }
}

#[cfg(test)]
mod tests {
    use super::wildcard_match;

    #[test]
    fn a_star_is_any_run_of_characters() {
        assert!(
            wildcard_match("*", "")
                && wildcard_match("aws_s3_*", "aws_s3_bucket")
                && wildcard_match("*/vpc/*", "a/b/vpc/aws")
        );
        assert!(!wildcard_match("a*a", "a") && !wildcard_match("s3", "aws_s3") && !wildcard_match("*b*a*", "ab"));
    }
}
