//! Reading the `# tfgate:ignore RULE reason` comments of a file.

use std::ops::Range;

use super::pattern::{Pattern, rule_pattern};
use crate::source::{Fault, Source, Span};
use crate::syntax::{self, Body, ExprKind};

const MARKER: &str = "tfgate:ignore";

pub struct WaiverComment {
    pub span: Span,
    /// What it covers: the top-level block or attribute that it is in, or just above.
    pub region: Span,
    pub rule: Pattern,
    pub reason: String,
}

/// Each comment in a file that starts with the marker: as a waiver, or as what is wrong with it.
pub fn waiver_comments(source: &Source) -> Vec<Result<WaiverComment, Fault>> {
    if source.name.ends_with(".json") || !source.text.contains(MARKER) {
        return Vec::new();
    }
    let (body, _) = syntax::parse_body(&source.text, source.base);
    let regions = region_of_each_line(source, &body);
    let mut waivers = Vec::new();
    for bytes in line_comments(source, &body) {
        let comment = source.text[bytes.clone()].trim_end();
        let Some(arguments) = text_after_marker(comment) else { continue };
        let start = source.base + bytes.start as u32;
        let span = Span { start, end: start + comment.len() as u32 };
        waivers.push(WaiverComment::parse(arguments, span, regions[line_index(source, bytes.start)]));
    }
    waivers
}

fn text_after_marker(comment: &str) -> Option<&str> {
    let text = comment.strip_prefix('#').or(comment.strip_prefix("//"))?;
    text.trim_start().strip_prefix(MARKER)
}

impl WaiverComment {
    fn parse(arguments: &str, span: Span, region: Span) -> Result<WaiverComment, Fault> {
        let is_apart_from_marker = arguments.starts_with(char::is_whitespace);
        let (rule, reason) = match arguments.trim().split_once(char::is_whitespace) {
            Some(rule_and_reason) if is_apart_from_marker => rule_and_reason,
            _ => {
                let fault = Fault::new(span, "it needs a rule and a reason");
                return Err(fault.help(format!("write # {MARKER} RULE reason")));
            }
        };
        if region.is_none() {
            let help = "put it inside a block or on the line above one; in a variables file, by a variable";
            return Err(Fault::new(span, "it belongs to nothing").help(help.to_string()));
        }
        Ok(WaiverComment { span, region, rule: rule_pattern(rule, span)?, reason: reason.trim().into() })
    }
}

/// The spans that a comment can cover: the top-level blocks and attributes.
pub fn waivable_regions(body: &Body) -> Vec<Span> {
    let mut regions: Vec<Span> = body.blocks.iter().map(|block| block.span).collect();
    for attribute in &body.attributes {
        regions.push(attribute.name.span.to(attribute.value.span));
    }
    regions
}

/// For each line, the region that a comment on it would cover, or else `Span::NONE`.
fn region_of_each_line(source: &Source, body: &Body) -> Vec<Span> {
    let line_starts = source.line_starts();
    // The extra entry is for the line below the last.
    let mut regions = vec![Span::NONE; line_starts.len() + 1];
    for region in waivable_regions(body) {
        let bytes = source.range(region);
        let last_byte = bytes.end.saturating_sub(1).max(bytes.start);
        regions[line_index(source, bytes.start)..=line_index(source, last_byte)].fill(region);
    }
    // Comment lines above a region belong to it.
    for (line, &start) in line_starts.iter().enumerate().rev() {
        let text = source.text[start..].trim_start_matches([' ', '\t']);
        if text.starts_with('#') || text.starts_with("//") {
            regions[line] = regions[line].or(regions[line + 1]);
        }
    }
    regions
}

/// The line that a byte is on, counted from 0.
fn line_index(source: &Source, byte: usize) -> usize {
    source.line_starts().partition_point(|&start| start <= byte) - 1
}

/// The bytes of each `#` or `//` comment.
fn line_comments(source: &Source, body: &Body) -> Vec<Range<usize>> {
    let code = with_strings_blanked(source, body);
    let mut comments = Vec::new();
    let mut position = 0;
    while position < code.len() {
        let rest = &code[position..];
        if rest.starts_with(b"/*") {
            position += length_before(b"*/", rest) + 2;
        } else if rest.starts_with(b"#") || rest.starts_with(b"//") {
            let end = position + length_before(b"\n", rest);
            comments.push(position..end);
            position = end;
        } else {
            position += 1;
        }
    }
    comments
}

/// The file with spaces in place of its strings, heredocs and labels, in which a `#` is only text.
fn with_strings_blanked(source: &Source, body: &Body) -> Vec<u8> {
    let mut code = source.text.clone().into_bytes();
    for expr in body.expressions() {
        if matches!(expr.kind, ExprKind::String(_) | ExprKind::Template(_) | ExprKind::TemplateFor(_)) {
            code[source.range(expr.span)].fill(b' ');
        }
    }
    for block in &body.blocks {
        for label in &block.labels {
            code[source.range(label.span)].fill(b' ');
        }
    }
    code
}

/// The whole length, if the ending is not there.
fn length_before(ending: &[u8], text: &[u8]) -> usize {
    memchr::memmem::find(text, ending).unwrap_or(text.len())
}
