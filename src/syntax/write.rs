//! Writing HCL, with hcl-rs. Each function gives a piece of code, and takes the code of that piece's parts.
//!
//! hcl-rs lays out a whole document in one style, aligns nothing, and searches an object for each key that is added to
//! it. So the choice of lines and the braces of an object are made here.

use hcl::expr::{FuncCall, Variable};
use hcl::format::{Format, Formatter};
use hcl::{Attribute, Block, Expression, Identifier};

use super::is_identifier;

/// A collection whose parts take more room than this gets a line for each.
const LONGEST_LINE: usize = 72;

const INDENT: &str = "  ";

/// A name or a key, and the code of its value.
pub type Entry = (String, String);

/// A quoted string that means exactly this text.
pub fn string(text: &str) -> String {
    // After a first `${`, hcl-rs misses one that follows a `$` or a `%`. So it is given one brace at a time.
    let mut quoted = String::from('"');
    for piece in text.split_inclusive('{') {
        let written = formatted(&Expression::from(piece));
        quoted += &written[1..written.len() - 1];
    }
    quoted + "\""
}

/// An object's key, which is quoted only if it must be.
pub fn key(name: &str) -> String {
    // After a brace, `for` would start a loop.
    if is_identifier(name) && name != "for" { name.to_string() } else { string(name) }
}

/// `name = value`, with no line break.
pub fn attribute(name: &str, value: &str) -> String {
    let mut line = formatted(&Attribute::new(Identifier::unchecked(name), verbatim(value)));
    line.pop();
    line
}

/// As `attribute`, with spaces after a name that is shorter than `width`, so that several `=` line up.
pub fn aligned_attribute(name: &str, width: usize, value: &str) -> String {
    match width.saturating_sub(name.chars().count()) {
        0 => attribute(name, value),
        padding => attribute(&[name, &" ".repeat(padding)].concat(), value),
    }
}

/// A block with one label, its `=` lined up, and its closing line break.
pub fn block(kind: &str, label: &str, attributes: &[(&str, String)]) -> String {
    let mut block = Block::builder(kind).add_label(Identifier::unchecked(string(label)));
    let width = attributes.iter().map(|(name, _)| name.len()).max().unwrap_or_default();
    for (name, value) in attributes {
        block = block.add_attribute((Identifier::unchecked(format!("{name:width$}")), verbatim(value)));
    }
    formatted(&block.build())
}

pub fn call(function: &str, argument: &str) -> String {
    formatted(&FuncCall::builder(function).arg(verbatim(argument)).build())
}

/// `[a, b]`
pub fn tuple_on_one_line(items: &[String]) -> String {
    formatted(&Expression::Array(items.iter().map(|item| verbatim(item)).collect()))
}

/// On one line if it is short, and else with a line for each item.
pub fn tuple(items: &[String]) -> String {
    if fit_on_one_line(items) {
        return tuple_on_one_line(items);
    }
    let lines: Vec<String> = items.iter().map(|item| format!("{item},")).collect();
    format!("[\n{}]", indented(&lines))
}

/// `{ a = 1, b = 2 }`
pub fn object_on_one_line(entries: &[Entry]) -> String {
    in_braces(&attributes(entries, 0))
}

/// With a line for each entry, and keys of at least this width.
pub fn object_on_lines(entries: &[Entry], width: usize) -> String {
    format!("{{\n{}}}", indented(&attributes(entries, width)))
}

/// On one line if it is short, and else with an aligned line for each entry.
pub fn object(entries: &[Entry]) -> String {
    let unaligned = attributes(entries, 0);
    if fit_on_one_line(&unaligned) {
        return in_braces(&unaligned);
    }
    let widest_key = entries.iter().map(|(key, _)| key.chars().count()).max().unwrap_or(0);
    object_on_lines(entries, widest_key.min(LONGEST_LINE))
}

fn in_braces(attributes: &[String]) -> String {
    if attributes.is_empty() { "{}".into() } else { format!("{{ {} }}", attributes.join(", ")) }
}

fn attributes(entries: &[Entry], width: usize) -> Vec<String> {
    entries.iter().map(|(key, value)| aligned_attribute(key, width, value)).collect()
}

fn fit_on_one_line(parts: &[String]) -> bool {
    let length: usize = parts.iter().map(|part| part.len() + ", ".len()).sum();
    length <= LONGEST_LINE && !parts.iter().any(|part| part.contains('\n'))
}

fn indented(parts: &[String]) -> String {
    let mut text = String::new();
    for line in parts.iter().flat_map(|part| part.split('\n')) {
        text.extend([INDENT, line, "\n"]);
    }
    text
}

/// Code that is written already, or a placeholder such as `(known after apply)`.
fn verbatim(code: &str) -> Expression {
    Variable::unchecked(code).into()
}

fn formatted(structure: &impl Format) -> String {
    let mut formatter = Formatter::builder().compact_arrays(true).build_vec();
    // Writing to memory does not fail.
    structure.format_string(&mut formatter).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::{ExprKind, parse_expression};

    #[test]
    fn strings_and_keys_are_read_back_as_they_were() {
        for text in ["a", "for", "null", "a b", "", "${a}", "$${a}", "${a}%${b}$${c}", "%{ if }", "\"\\\n\r\t\u{8}é"] {
            let (written, faults) = parse_expression(&object(&[(key(text), string(text))]), 1);
            let ExprKind::Object(entries) = &written.kind else { unreachable!("{text}: {faults:?}") };
            let meant = ExprKind::String(text.into());
            assert_eq!((&entries[0].0.kind, &entries[0].1.kind), (&meant, &meant));
        }
    }

    #[test]
    fn long_collections_get_a_line_for_each_part() {
        let long = string(&"x".repeat(70));
        let short = object(&[(key("a"), tuple(&["1".into(), "2".into()]))]);
        let written = object(&[(key("short"), short), (key("l"), call("toset", &tuple(std::slice::from_ref(&long))))]);
        assert_eq!(written, format!("{{\n  short = {{ a = [1, 2] }}\n  l     = toset([\n    {long},\n  ])\n}}"));
    }
}
