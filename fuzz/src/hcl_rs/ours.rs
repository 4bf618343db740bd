//! Our tree, as a `Node`.

use tfgate::syntax::{Body, Expr, ExprKind, For, Operator, Step};

use super::tree::{Node, branch, leaf, template, text};

pub fn body(body: &Body) -> Node {
    let mut parts = Vec::new();
    for attribute in &body.attributes {
        parts.push(branch("attribute", [text(&attribute.name.text), expression(&attribute.value)]));
    }
    for block in &body.blocks {
        let labels = branch("labels", block.labels.iter().map(|label| text(&label.text)));
        parts.push(branch("block", [text(&block.kind.text), labels, self::body(&block.body)]));
    }
    branch("body", parts)
}

fn expression(expr: &Expr) -> Node {
    match &expr.kind {
        ExprKind::Null => leaf("null"),
        ExprKind::Bool(truth) => leaf(&truth.to_string()),
        ExprKind::Number(digits) => branch("number", [text(digits)]),
        ExprKind::String(string) => text(string),
        ExprKind::Template(parts) => template(parts.iter().map(expression)),
        ExprKind::TemplateFor(each) => for_loop("%for", each),
        ExprKind::Group(inner) => expression(inner),
        ExprKind::Variable(name) => branch("variable", [text(name)]),
        ExprKind::Traversal(source, steps) => traversal(source, steps),
        ExprKind::Call(call) => {
            let arguments =
                branch(if call.expands { "..." } else { "arguments" }, call.arguments.iter().map(expression));
            branch("call", [text(&call.name.text), arguments])
        }
        ExprKind::Tuple(items) => branch("tuple", items.iter().map(expression)),
        ExprKind::Object(entries) => {
            branch("object", entries.iter().flat_map(|(key, value)| [expression(key), expression(value)]))
        }
        ExprKind::For(each) => for_loop(if each.groups { "for..." } else { "for" }, each),
        ExprKind::Not(inner) => branch("!", [expression(inner)]),
        ExprKind::Negate(inner) => branch("-", [expression(inner)]),
        ExprKind::Binary(first, rest) => {
            let mut left = expression(first);
            for (operator, right) in rest {
                left = branch(sign(*operator), [left, expression(right)]);
            }
            left
        }
        ExprKind::Conditional(parts) => branch("if", parts.iter().map(expression)),
        ExprKind::Invalid => leaf("invalid"),
    }
}

fn traversal(source: &Expr, steps: &[Step]) -> Node {
    let mut parts = match expression(source) {
        // A `.*` has ended here.
        Node::Branch(_, mut earlier) if matches!(source.kind, ExprKind::Traversal(..)) => {
            earlier.push(leaf("end of splat"));
            earlier
        }
        source => vec![source],
    };
    for step in steps {
        parts.push(match step {
            Step::Attribute(name) => branch(".", [text(&name.text)]),
            Step::Index(key) => branch("[]", [expression(key)]),
            Step::Splat(_) => leaf("splat"),
            Step::Gather => leaf("end of splat"),
        });
    }
    branch("traversal", parts)
}

fn for_loop(label: &str, each: &For) -> Node {
    let names = each.key_name.iter().chain([&each.value_name]).map(|name| text(&name.text));
    let parts = [
        branch("names", names),
        expression(&each.collection),
        branch("key", each.key.iter().map(expression)),
        expression(&each.value),
        branch("condition", each.condition.iter().map(expression)),
    ];
    branch(label, parts)
}

fn sign(operator: Operator) -> &'static str {
    match operator {
        Operator::Or => "||",
        Operator::And => "&&",
        Operator::Equal => "==",
        Operator::NotEqual => "!=",
        Operator::Less => "<",
        Operator::LessOrEqual => "<=",
        Operator::Greater => ">",
        Operator::GreaterOrEqual => ">=",
        Operator::Add => "+",
        Operator::Subtract => "-",
        Operator::Multiply => "*",
        Operator::Divide => "/",
        Operator::Remainder => "%",
    }
}
