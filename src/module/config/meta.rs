//! The arguments and blocks that Terraform reads itself, most of which must be written out and not computed.

use super::declarations::Declaring;
use super::{Space, Target, is_meta_argument};
use crate::eval::{Reference, references};
use crate::source::Span;
use crate::syntax::{self, Attribute, Block, Body, Expr, ExprKind, Step};

/// Rewrites older and rarer spellings as the usual ones: names in quotes, and arguments inside a `_` block.
pub fn normalize(block: &mut Block) {
    let Block { kind, body, .. } = block;
    if matches!(kind.text.as_str(), "resource" | "data" | "ephemeral" | "module" | "provider") {
        let escaped: Vec<Block> = body.blocks.extract_if(.., |inner| inner.kind.text == "_").collect();
        for Body { attributes, blocks } in escaped.into_iter().map(|inner| inner.body) {
            body.attributes.extend(attributes.into_iter().filter(|it| !is_meta_argument(&kind.text, &it.name.text)));
            body.blocks.extend(blocks);
        }
    }
    for Attribute { name, value } in &mut body.attributes {
        match (kind.text.as_str(), name.text.as_str(), &mut value.kind) {
            ("resource" | "data" | "module" | "output", "depends_on", ExprKind::Tuple(items))
            | ("lifecycle", "ignore_changes", ExprKind::Tuple(items)) => items.iter_mut().for_each(unquote),
            ("resource" | "data", "provider", _) | ("provisioner", "when" | "on_failure", _) => unquote(value),
            _ => {}
        }
    }
    let is_own = |inner: &&mut Block| matches!(inner.kind.text.as_str(), "lifecycle" | "provisioner");
    body.blocks.iter_mut().filter(is_own).for_each(normalize);
}

fn unquote(expr: &mut Expr) {
    if let ExprKind::String(text) = &expr.kind
        && let (inner, faults) = syntax::parse_expression(text, expr.span.start.saturating_add(1))
        && faults.is_empty()
    {
        *expr = inner;
    }
}

/// The places in a block that only OpenTofu accepts.
pub fn opentofu_syntax(block: &Block) -> Vec<Span> {
    let inner = |kind| block.body.blocks_of(kind).map(Block::header).collect();
    let named = |body: &Body, name| body.attribute(name).map(|attribute| attribute.name.span);
    match block.kind.text.as_str() {
        "language" => vec![block.header()],
        "terraform" => inner("encryption"),
        "module" => inner("lifecycle"),
        "provider" => Vec::from_iter(named(&block.body, "for_each")),
        "resource" | "data" | "ephemeral" => {
            let lifecycles = block.body.blocks_of("lifecycle");
            lifecycles.flat_map(|it| ["enabled", "destroy"].map(|name| named(&it.body, name))).flatten().collect()
        }
        _ => Vec::new(),
    }
}

pub fn word(expr: &Expr) -> Option<&str> {
    if let ExprKind::Variable(word) = &expr.kind { Some(word) } else { None }
}

impl Declaring<'_> {
    pub fn meta_arguments(&mut self, block: &Block) {
        let body = &block.body;
        let problem = "depends_on takes whole resources and modules, with no attribute after them";
        self.list_of(body, "depends_on", problem, is_whole_object);
        if let Some(Expr { kind, span }) = body.expr("providers").filter(|_| block.kind.text == "module")
            && !matches!(kind, ExprKind::Object(_))
        {
            self.refuse(*span, "providers is a map that is written out, such as { aws = aws.west }".into());
        }
        if matches!(block.kind.text.as_str(), "module" | "output") {
            return;
        }
        if let Some(provider) = body.expr("provider").filter(|expr| Reference::of(expr).is_none()) {
            self.refuse(provider.span, "provider takes a name, such as aws or aws.west".into());
        }
        self.at_most_one(body.blocks_of("lifecycle"), "lifecycle block");
        body.blocks_of("lifecycle").for_each(|lifecycle| self.lifecycle(&lifecycle.body, block));
        for provisioner in body.blocks_of("provisioner") {
            self.keyword(&provisioner.body, "on_failure", ["continue", "fail"]);
            if self.keyword(&provisioner.body, "when", ["create", "destroy"]) == Some("destroy") {
                let connections = provisioner.body.blocks.iter().chain(body.blocks_of("connection"));
                connections.chain([provisioner]).for_each(|block| self.at_destroy(&block.body));
            }
        }
    }

    fn lifecycle(&mut self, body: &Body, owner: &Block) {
        let misplaced = body.attributes.iter().filter(|it| owner.kind.text != "resource" && it.name.text != "enabled");
        for Attribute { name, .. } in misplaced {
            self.refuse(name.span, format!("\"{}\" is only for a resource block", name.text));
        }
        self.flag(body, "create_before_destroy");
        if !self.is_tofu {
            self.flag(body, "prevent_destroy");
        }
        if body.expr("ignore_changes").and_then(word) != Some("all") {
            let problem = "ignore_changes is the word all, or a list of this resource's attributes";
            self.list_of(body, "ignore_changes", problem, |path| path.is_static());
        }
        let problem = "replace_triggered_by takes resources, with no key but a literal, count.index or each.key";
        self.list_of(body, "replace_triggered_by", problem, is_trigger);
    }

    fn list_of(&mut self, body: &Body, name: &str, problem: &str, accepts: fn(Reference) -> bool) {
        let Some(list) = body.expr(name) else { return };
        let ExprKind::Tuple(items) = &list.kind else {
            return self.refuse(list.span, format!("{name} must be a list that is written out in [ ]"));
        };
        let refused =
            items.iter().filter(|item| item.kind != ExprKind::Invalid && !Reference::of(item).is_some_and(accepts));
        refused.for_each(|item| self.refuse(item.span, problem.into()));
    }

    fn keyword<'b>(&mut self, body: &'b Body, name: &str, [one, other]: [&str; 2]) -> Option<&'b str> {
        let expr = body.expr(name)?;
        let found = word(expr).filter(|word| [one, other].contains(word));
        if found.is_none() {
            self.refuse(expr.span, format!("{name} must be {one} or {other}"));
        }
        found
    }

    /// By the time that a resource is destroyed, the rest of the configuration may be gone.
    fn at_destroy(&mut self, body: &Body) {
        for reference in body.attributes.iter().flat_map(|attribute| references(&attribute.value)) {
            if matches!(Target::of(reference), Ok((Target::Item(_) | Target::EachValue, _))) {
                self.refuse(reference.span, "a destroy provisioner can use only self, count.index and each.key".into());
            }
        }
    }

    pub fn at_most_one<'b>(&mut self, blocks: impl Iterator<Item = &'b Block>, what: &str) {
        blocks.skip(1).for_each(|extra| self.refuse(extra.header(), format!("there can be only one {what}")));
    }
}

fn is_whole_object(reference: Reference) -> bool {
    let Ok((target, used)) = Target::of(reference) else { return reference.is_static() };
    let rest = &reference.steps[used..];
    let rest = if rest.first().is_some_and(Step::is_literal_index) { &rest[1..] } else { rest };
    let outputs = usize::from(matches!(target, Target::Item(key) if key.space == Space::Call));
    reference.is_static() && rest.len() <= outputs
}

fn is_trigger(reference: Reference) -> bool {
    let is_key = |key: Reference| matches!(Target::of(key), Ok((Target::CountIndex | Target::EachKey, _)));
    let is_plain = |step: &Step| match step {
        Step::Index(key) => references(key).into_iter().all(is_key),
        other => matches!(other, Step::Attribute(_)),
    };
    matches!(Target::of(reference), Ok((Target::Item(key), _)) if key.space == Space::Resource)
        && reference.steps.iter().all(is_plain)
}
