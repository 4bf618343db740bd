//! `# tfgate:ignore RULE reason` comments.

use std::ops::Range;

use super::pattern::Pattern;
use super::table::Text;
use super::waiver::rule_pattern;
use crate::source::{Fault, Source, Span};
use crate::syntax::{self, Body, ExprKind};

const MARKER: &str = "tfgate:ignore";

pub struct InlineWaiver {
    pub comment: Span,
    /// The top-level block or attribute that it is in, or just above.
    pub region: Span,
    pub rule: Pattern,
    pub reason: String,
}

/// The waivers in a file, and what is wrong with those that are none.
pub fn waivers_in(source: &Source) -> Vec<Result<InlineWaiver, Fault>> {
    if source.name.ends_with(".json") || !source.text.contains(MARKER) {
        return Vec::new();
    }
    let (body, _) = syntax::parse_body(&source.text, source.base);
    let regions = regions_by_line(source, &body);
    let waiver = |range: Range<usize>| {
        let text = source.text[range.clone()].trim_end();
        let rest = text.strip_prefix('#').or(text.strip_prefix("//"))?.trim_start().strip_prefix(MARKER)?;
        let start = source.base + range.start as u32;
        let comment = Span { start, end: start + text.len() as u32 };
        let line = source.line_starts().partition_point(|&start| start <= range.start) - 1;
        Some(read(rest, comment, regions[line]))
    };
    line_comments(source, &body).into_iter().filter_map(waiver).collect()
}

fn read(words: &str, comment: Span, region: Span) -> Result<InlineWaiver, Fault> {
    let words = words.strip_prefix(char::is_whitespace).and_then(|words| words.trim().split_once(char::is_whitespace));
    let Some((rule, reason)) = words else {
        return Err(Fault::new(comment, "it needs a rule and a reason").help(format!("write # {MARKER} RULE reason")));
    };
    if region.is_none() {
        let help = "put it inside a block or on the line above one; in a variables file, by a variable";
        return Err(Fault::new(comment, "it belongs to nothing").help(help.to_string()));
    }
    let rule = rule_pattern(&Text { text: rule.into(), span: comment })?;
    Ok(InlineWaiver { comment, region, rule, reason: reason.trim().into() })
}

/// The spans that a comment can cover: the top-level blocks and attributes.
pub fn waivable_regions(body: &Body) -> Vec<Span> {
    let mut regions: Vec<Span> = body.blocks.iter().map(|block| block.span).collect();
    for attribute in &body.attributes {
        regions.push(attribute.name.span.to(attribute.value.span));
    }
    regions
}

fn regions_by_line(source: &Source, body: &Body) -> Vec<Span> {
    let starts = source.line_starts();
    let line_of = |at: usize| starts.partition_point(|&start| start <= at) - 1;
    let mut regions = vec![Span::NONE; starts.len() + 1];
    for region in waivable_regions(body) {
        let range = source.range(region);
        regions[line_of(range.start)..=line_of(range.end.saturating_sub(1).max(range.start))].fill(region);
    }
    for (line, &start) in starts.iter().enumerate().rev() {
        let text = source.text[start..].trim_start_matches([' ', '\t']);
        if text.starts_with('#') || text.starts_with("//") {
            regions[line] = regions[line].or(regions[line + 1]);
        }
    }
    regions
}

/// The tree tells where the strings and heredocs are, and so where a `#` is only text.
fn line_comments(source: &Source, body: &Body) -> Vec<Range<usize>> {
    let is_text =
        |kind: &ExprKind| matches!(kind, ExprKind::String(_) | ExprKind::Template(_) | ExprKind::TemplateFor(_));
    let strings = body.expressions().filter(|expr| is_text(&expr.kind)).map(|expr| expr.span);
    let labels = body.blocks.iter().flat_map(|block| &block.labels).map(|label| label.span);
    let mut code = source.text.clone().into_bytes();
    strings.chain(labels).for_each(|span| code[source.range(span)].fill(b' '));

    let (mut comments, mut at) = (Vec::new(), 0);
    while let Some(rest) = code.get(at..).filter(|rest| !rest.is_empty()) {
        let length_until = |end: &[u8]| memchr::memmem::find(rest, end).unwrap_or(rest.len());
        at += match rest {
            [b'/', b'*', ..] => length_until(b"*/") + 2,
            [b'#', ..] | [b'/', b'/', ..] => {
                comments.push(at..at + length_until(b"\n"));
                length_until(b"\n")
            }
            _ => 1,
        };
    }
    comments
}
