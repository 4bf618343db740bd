//! Text to tree, for HCL's native and JSON syntax. `write` makes text.
//!
//! Each reader takes the offset of its text's first byte, and returns a tree together with its faults.
//! A text without faults is one that Terraform reads, with the same meaning.

mod body;
mod collection;
mod expression;
mod json;
mod mistakes;
mod parser;
mod recovery;
mod shape;
mod string;
mod template;
#[cfg(test)]
mod tests;
mod tree;
pub mod write;

use crate::source::Fault;
use parser::Parser;
pub use shape::{Shape, Strings};
pub use tree::*;

/// Reads a file in native syntax. What is broken becomes `ExprKind::Invalid` or is left out; the rest survives.
///
/// A fault for something that is never closed points at the opener. Its `origin` is where that became clear.
pub fn parse_body(text: &str, base: u32) -> (Body, Vec<Fault>) {
    let mut parser = Parser::new(text, base);
    let mut body = parser.file();
    // A missing `}` only shows at the end of the file. A second reading lets indentation tell where it belongs.
    if let Some(brace) = parser.unclosed_brace {
        parser = Parser::new(text, base);
        parser.trust_indentation_from = brace;
        body = parser.file();
    }
    (body, parser.into_faults())
}

/// Reads one expression, such as a `--var` value. Line breaks mean nothing, but one must follow a heredoc's end.
pub fn parse_expression(text: &str, base: u32) -> (Expr, Vec<Fault>) {
    let mut parser = Parser::new(text, base);
    (parser.whole_expression(), parser.into_faults())
}

/// Reads a template that has no quotes around it and no backslash escapes, as `templatefile` does.
pub fn parse_template(text: &str, base: u32) -> (Expr, Vec<Fault>) {
    let mut parser = Parser::new(text, base);
    (parser.whole_template(), parser.into_faults())
}

/// Reads a file in JSON syntax. If it is not JSON, the body may be empty.
pub fn parse_json_body(text: &str, base: u32, shape: &Shape) -> (Body, Vec<Fault>) {
    let mut parser = Parser::new(text, base);
    let body = parser.json_file().map(|root| parser.root_body(root, shape));
    (body.unwrap_or_default(), parser.into_faults())
}

/// Whether the text can be written as a name, without quotes.
pub fn is_identifier(text: &str) -> bool {
    !text.is_empty() && parser::leading_name(text) == text
}
