//! The tree of hcl-rs, as a `Node`.

use hcl::edit::expr::{Expression, ForExpr, ObjectKey, Traversal, TraversalOperator};
use hcl::edit::structure::Body;
use hcl::edit::template::{Directive, Element, Template};

use super::tree::{self, Node, branch, leaf, text};

pub fn body(body: &Body) -> Node {
    let mut parts = Vec::new();
    for attribute in body.attributes() {
        parts.push(branch("attribute", [text(&attribute.key), expression(&attribute.value)]));
    }
    for block in body.blocks() {
        let labels = branch("labels", block.labels.iter().map(|label| text(label.as_str())));
        parts.push(branch("block", [text(&block.ident), labels, self::body(&block.body)]));
    }
    branch("body", parts)
}

fn expression(expr: &Expression) -> Node {
    match expr {
        Expression::Null(_) => leaf("null"),
        Expression::Bool(truth) => leaf(&truth.value().to_string()),
        Expression::Number(written) => number(written.as_repr().map_or("", |digits| digits)),
        Expression::String(string) => text(string),
        Expression::StringTemplate(parts) => template(parts),
        Expression::HeredocTemplate(heredoc) => template(&heredoc.template),
        Expression::Parenthesis(group) => expression(group.inner()),
        Expression::Variable(name) => branch("variable", [text(name)]),
        Expression::Traversal(steps) => traversal(steps),
        Expression::FuncCall(call) => {
            let name: Vec<&str> = call.name.namespace.iter().chain([&call.name.name]).map(|it| it.as_str()).collect();
            let label = if call.args.expand_final() { "..." } else { "arguments" };
            branch("call", [text(&name.join("::")), branch(label, call.args.iter().map(expression))])
        }
        Expression::Array(items) => branch("tuple", items.iter().map(expression)),
        Expression::Object(entries) => {
            branch("object", entries.iter().flat_map(|(name, value)| [key(name), expression(value.expr())]))
        }
        Expression::ForExpr(each) => for_loop(each),
        Expression::UnaryOp(unary) => branch(unary.operator.as_str(), [expression(&unary.expr)]),
        Expression::BinaryOp(binary) => {
            branch(binary.operator.as_str(), [expression(&binary.lhs_expr), expression(&binary.rhs_expr)])
        }
        Expression::Conditional(parts) => {
            branch("if", [&parts.cond_expr, &parts.true_expr, &parts.false_expr].map(expression))
        }
    }
}

/// hcl-rs makes a sign a part of its number, with any space or comment between the two.
fn number(written: &str) -> Node {
    match written.strip_prefix('-') {
        Some(rest) => branch("-", [number(rest.rsplit([' ', '\t', '/']).next().unwrap_or_default())]),
        None => branch("number", [text(written)]),
    }
}

/// A bare word is a name, even if it is a keyword.
fn key(key: &ObjectKey) -> Node {
    match key {
        ObjectKey::Ident(name) => text(name),
        ObjectKey::Expression(Expression::Null(_)) => text("null"),
        ObjectKey::Expression(Expression::Bool(truth)) => text(&truth.value().to_string()),
        ObjectKey::Expression(expr) => expression(expr),
    }
}

fn traversal(traversal: &Traversal) -> Node {
    let mut parts = vec![expression(&traversal.expr)];
    let mut is_in_attribute_splat = false;
    for step in &traversal.operators {
        let step = step.value();
        // A `.*` reaches only over the steps that are written with a dot.
        if !matches!(step, TraversalOperator::GetAttr(_) | TraversalOperator::LegacyIndex(_)) {
            if is_in_attribute_splat {
                parts.push(leaf("end of splat"));
            }
            is_in_attribute_splat = matches!(step, TraversalOperator::AttrSplat(_));
        }
        parts.push(match step {
            TraversalOperator::GetAttr(name) => branch(".", [text(name)]),
            TraversalOperator::Index(key) => branch("[]", [expression(key)]),
            TraversalOperator::LegacyIndex(index) => branch("[]", [number(&index.value().to_string())]),
            TraversalOperator::AttrSplat(_) | TraversalOperator::FullSplat(_) => leaf("splat"),
        });
    }
    branch("traversal", parts)
}

fn for_loop(each: &ForExpr) -> Node {
    let names = each.intro.key_var.iter().chain([&each.intro.value_var]).map(|name| text(name));
    let parts = [
        branch("names", names),
        expression(&each.intro.collection_expr),
        branch("key", each.key_expr.iter().map(expression)),
        expression(&each.value_expr),
        branch("condition", each.cond.iter().map(|condition| expression(&condition.expr))),
    ];
    branch(if each.grouping { "for..." } else { "for" }, parts)
}

fn template(template: &Template) -> Node {
    tree::template(template.iter().map(|element| match element {
        Element::Literal(literal) => text(literal),
        Element::Interpolation(interpolation) => expression(&interpolation.expr),
        Element::Directive(inner) => directive(inner),
    }))
}

fn directive(directive: &Directive) -> Node {
    match directive {
        Directive::If(choice) => {
            let otherwise = choice.else_expr.as_ref().map_or(text(""), |branch| template(&branch.template));
            branch("if", [expression(&choice.if_expr.cond_expr), template(&choice.if_expr.template), otherwise])
        }
        Directive::For(each) => {
            let each = &each.for_expr;
            let names = branch("names", each.key_var.iter().chain([&each.value_var]).map(|name| text(name)));
            let collection = expression(&each.collection_expr);
            branch("%for", [names, collection, leaf("key"), template(&each.template), leaf("condition")])
        }
    }
}
