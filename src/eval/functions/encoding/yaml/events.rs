//! The events of a YAML 1.2 parser, brought into line with Terraform's YAML 1.1 one.

use saphyr_parser::{Event, Parser, ScalarStyle, StrInput};

use super::invalid;
use crate::eval::functions::Outcome;
use crate::limits::Limit;

pub struct Events<'a> {
    parser: Parser<'a, StrInput<'a>>,
    text: &'a str,
    /// In characters, as the parser's positions are.
    length: usize,
    has_escaped_slash: bool,
    has_tight_colon: bool,
    has_odd_anchor: bool,
    /// How many of the open collections are in brackets or braces.
    flow_depth: usize,
    pub line: usize,
    /// The text has something that the two versions of YAML may read differently.
    pub is_ambiguous: bool,
}

impl<'a> Events<'a> {
    pub fn new(text: &'a str) -> Outcome<Events<'a>> {
        let text = text.strip_prefix('\u{FEFF}').unwrap_or(text);
        if text.contains(|c: char| c.is_control() && !"\t\n\r\u{85}".contains(c)) {
            return Err(invalid("YAML must not hold control characters"));
        }
        Ok(Events {
            parser: Parser::new_from_str(text),
            text,
            length: text.chars().count(),
            has_escaped_slash: text.contains("\\/"),
            has_tight_colon: [":,", ":]", ":}"].iter().any(|pair| text.contains(pair)),
            has_odd_anchor: has_odd_anchor(text),
            flow_depth: 0,
            line: 1,
            is_ambiguous: text.contains(['\u{85}', '\u{2028}', '\u{2029}', '\u{FEFF}']),
        })
    }

    pub fn take(&mut self) -> Outcome<Event<'a>> {
        let Some(parsed) = self.parser.next_event() else { return Ok(Event::StreamEnd) };
        let (mut event, span) = parsed.map_err(|error| {
            self.line = error.marker().line();
            self.is_ambiguous |= self.has_odd_anchor || self.may_tolerate(error.info());
            if error.info().starts_with("recursion limit") { Limit::Nesting.into() } else { invalid(error.info()) }
        })?;
        self.line = span.start.line();
        if let Event::Scalar(_, _, 1.., _) | Event::SequenceStart(1.., _) | Event::MappingStart(1.., _) = event {
            self.is_ambiguous |= self.has_odd_anchor;
        }
        match &mut event {
            // Only a bracket gives the start of a collection any width.
            Event::SequenceStart(..) | Event::MappingStart(..) if self.flow_depth > 0 || !span.is_empty() => {
                self.flow_depth += 1;
            }
            Event::SequenceEnd | Event::MappingEnd => self.flow_depth = self.flow_depth.saturating_sub(1),
            Event::Scalar(text, ScalarStyle::Plain, ..) if self.flow_depth > 0 => self.check_in_brackets(text)?,
            Event::Scalar(text, ScalarStyle::DoubleQuoted, ..) => {
                self.is_ambiguous |= self.has_escaped_slash && text.contains('/');
            }
            Event::Scalar(text, ScalarStyle::Literal | ScalarStyle::Folded, ..) if span.end.index() >= self.length => {
                self.end_last_block(text.to_mut());
            }
            _ => {}
        }
        Ok(event)
    }

    fn check_in_brackets(&mut self, plain: &str) -> Outcome<()> {
        self.is_ambiguous |= plain.starts_with(['?', ':']) || plain.is_empty() && self.has_tight_colon;
        if plain.starts_with(['|', '>']) || plain.contains('?') {
            return Err(invalid("between brackets, text that has a ? or starts with | or > needs quotes"));
        }
        Ok(())
    }

    /// Where the text stops within a block's line, the parser adds a line break, and Terraform does not.
    fn end_last_block(&mut self, block: &mut String) {
        let last_line = self.text.rsplit(['\n', '\r']).next().unwrap_or_default();
        let Some(unended) = block.strip_suffix('\n').filter(|_| !last_line.is_empty()) else { return };
        if last_line.bytes().all(|byte| byte == b' ') {
            // That line may be indentation or content.
            self.is_ambiguous |= unended.is_empty() || unended.ends_with([' ', '\n']);
        } else {
            block.pop();
        }
    }

    /// Whether Terraform may accept what the parser rejects with this message.
    fn may_tolerate(&self, message: &str) -> bool {
        let layout = ["invalid indentation", "comments must be separated", "plain scalar cannot start with '-'"];
        let starts_block = |line: &str| line.trim_start().starts_with(['|', '>']);
        layout.iter().any(|start| message.starts_with(start))
            || message.starts_with("simple key") && self.text.lines().any(starts_block)
    }
}

/// Terraform ends an anchor's name at the first symbol, as in `&a:b`, and the parser only at a space or a bracket.
fn has_odd_anchor(text: &str) -> bool {
    let names = text.split([' ', '\t', '\n', '\r', ',', '[', ']', '{', '}']).filter_map(|word| word.strip_prefix('&'));
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
    names.filter(|name| *name != "&").any(|name| !name.chars().all(is_plain))
}

#[cfg(test)]
mod tests {
    use crate::eval::functions::find;
    use crate::value::Value;

    #[test]
    fn what_only_terraform_can_read_is_unknown() {
        let layouts = ["a: [\nb\n]", "a: \"b\nc\"", "a: [b]#c", "[a:, b]", "a:\n|\n b", "a: 1\u{2028}b: 2"];
        for text in layouts.into_iter().chain(["x: &a:- 1", "x: &a:b 1\ny: *a"]) {
            assert!(!find("yamldecode").unwrap().call(&[Value::string(text)]).unwrap().is_known(), "{text}");
        }
    }
}
