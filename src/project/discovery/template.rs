//! Telling a template for Jinja, Go or ERB from a file that has a syntax error.

use crate::finding::Finding;
use crate::rules::terraform;
use crate::source::Sources;

/// True if a line with a syntax error has a template's mark outside its strings.
pub fn is_template(sources: &Sources, findings: &[Finding]) -> bool {
    for error in findings.iter().filter(|finding| finding.rule == terraform::SYNTAX) {
        let Some(source) = sources.find(error.span) else { continue };
        let (line_number, _) = source.position(error.span);
        let line = source.text.lines().nth(line_number - 1).unwrap_or_default();
        if line.split('"').step_by(2).any(has_mark) {
            return true;
        }
    }
    false
}

fn has_mark(code: &str) -> bool {
    if code.contains("{%") || code.contains("<%") {
        return true;
    }
    // An object in one pair of braces too many is a slip, and has an `=` or a `:` in it.
    let between_braces = code.split_once("{{").and_then(|(_, rest)| rest.split_once("}}"));
    between_braces.is_some_and(|(inside, _)| inside.contains(char::is_alphabetic) && !inside.contains(['=', ':']))
}
