//! Reading the `# tfgate:ignore RULE reason` comments of a file.

use std::ops::Range;

use super::FILE_NAME;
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
    if !source.text.contains(MARKER) {
        return Vec::new();
    }
    if source.name.ends_with(".json") {
        return waivers_in_json(source).into_iter().map(Err).collect();
    }
    let (body, _) = syntax::parse_body(&source.text, source.base);
    let comments = comments(source, &body);
    let regions = region_of_each_line(source, &body, &comments);
    let mut waivers = Vec::new();
    for comment in comments {
        let region = regions[line_index(source, comment.start)];
        for Marked { bytes, arguments } in marked_parts(&source.text, comment) {
            waivers.push(WaiverComment::parse(&arguments, span_of(source, bytes), region));
        }
    }
    waivers
}

/// A part of a comment that starts with the marker.
struct Marked {
    /// Those of its first line.
    bytes: Range<usize>,
    /// The text after the marker.
    arguments: String,
}

fn marked_parts(text: &str, comment: Range<usize>) -> Vec<Marked> {
    let written = text[comment.clone()].trim_end();
    if written.starts_with("/*") {
        return marked_lines(written, comment.start);
    }
    let words = written.trim_start_matches(['#', '/']);
    match words.trim_start().strip_prefix(MARKER) {
        Some(arguments) => {
            vec![Marked { bytes: comment.start..comment.start + written.len(), arguments: arguments.into() }]
        }
        None => Vec::new(),
    }
}

/// Any line of a `/* */` comment may start a waiver, which goes on to the next one or to an empty line.
/// One after a `#` does not count, since that is code which has been commented out.
fn marked_lines(comment: &str, comment_start: usize) -> Vec<Marked> {
    let mut found: Vec<Marked> = Vec::new();
    let mut is_in_waiver = false;
    let mut line_start = comment_start;
    for whole_line in comment.split('\n') {
        let line = whole_line.trim();
        let without_end = line.strip_suffix("*/").unwrap_or(line);
        let words = without_end.strip_prefix("/*").unwrap_or(without_end).trim_matches('*').trim();
        if let Some(arguments) = words.strip_prefix(MARKER) {
            let end = line_start + whole_line.trim_end().len();
            found.push(Marked { bytes: end - line.len()..end, arguments: arguments.into() });
            is_in_waiver = true;
        } else if words.is_empty() {
            is_in_waiver = false;
        } else if is_in_waiver && let Some(waiver) = found.last_mut() {
            waiver.arguments.push(' ');
            waiver.arguments.push_str(words);
        }
        line_start += whole_line.len() + 1;
    }
    found
}

/// In JSON, Terraform takes a `"//"` key for a comment. It waives nothing, and its author must hear of that.
fn waivers_in_json(source: &Source) -> Vec<Fault> {
    let mut faults = Vec::new();
    for (start, _) in source.text.match_indices(MARKER) {
        let Some(before_string) = source.text[..start].trim_end().strip_suffix('"') else { continue };
        if before_string.trim_end().strip_suffix(':').is_some_and(|key| key.trim_end().ends_with("\"//\"")) {
            let fault = Fault::new(span_of(source, start..start + MARKER.len()), "it is in a JSON file");
            faults.push(fault.help(format!("write a waiver block in {FILE_NAME}")));
        }
    }
    faults
}

fn span_of(source: &Source, bytes: Range<usize>) -> Span {
    Span { start: source.base + bytes.start as u32, end: source.base + bytes.end as u32 }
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
fn region_of_each_line(source: &Source, body: &Body, comments: &[Range<usize>]) -> Vec<Span> {
    let line_starts = source.line_starts();
    // The extra entry is for the line below the last.
    let mut regions = vec![Span::NONE; line_starts.len() + 1];
    for region in waivable_regions(body) {
        let bytes = source.range(region);
        let last_byte = bytes.end.saturating_sub(1).max(bytes.start);
        regions[line_index(source, bytes.start)..=line_index(source, last_byte)].fill(region);
    }
    // Comments that start their lines belong to the region that follows at once.
    for comment in comments.iter().rev() {
        let first_line = line_index(source, comment.start);
        let last_line = line_index(source, comment.end - 1);
        if source.text[line_starts[first_line]..comment.start].trim_end().is_empty() {
            regions[first_line] = regions[first_line].or(regions[last_line]).or(regions[last_line + 1]);
        }
    }
    regions
}

/// The line that a byte is on, counted from 0.
fn line_index(source: &Source, byte: usize) -> usize {
    source.line_starts().partition_point(|&start| start <= byte) - 1
}

/// The bytes of each comment.
fn comments(source: &Source, body: &Body) -> Vec<Range<usize>> {
    let code = with_strings_blanked(source, body);
    let mut comments = Vec::new();
    let mut position = 0;
    while position < code.len() {
        let rest = &code[position..];
        if rest.starts_with(b"/*") {
            let end = code.len().min(position + "/*".len() + length_before(b"*/", &rest[2..]) + "*/".len());
            comments.push(position..end);
            position = end;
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
