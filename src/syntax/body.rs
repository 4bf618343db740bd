//! Attributes and blocks.

use super::mistakes::{USE_QUOTES, mistake, or_help};
use super::parser::{Parsed, Parser, Stop};
use super::recovery::Brace;
use super::{Attribute, Block, Body, ExprKind, Name};
use crate::source::Fault;
use rustc_hash::FxHashSet;

impl Parser<'_> {
    pub fn file(&mut self) -> Body {
        let mut body = Body::default();
        while self.peek_past_lines().is_some() {
            self.first_token.get_or_insert(self.at);
            self.statement(&mut body);
        }
        self.drop_repeats(&mut body);
        body
    }

    /// Reports and removes each attribute that was set before.
    pub fn drop_repeats(&mut self, body: &mut Body) {
        if body.attributes.len() < 2 {
            return;
        }
        let mut seen = FxHashSet::with_capacity_and_hasher(body.attributes.len(), Default::default());
        body.attributes.retain(|Attribute { name, .. }| {
            let first = seen.insert(name.text.clone());
            if !first {
                self.report(mistake(name.span, format!("{:?} is set twice", name.text), "remove one of the two"));
            }
            first
        });
    }

    fn statement(&mut self, body: &mut Body) {
        let line = self.line;
        if let Err(stop) = self.attribute_or_block(body) {
            self.recover(stop, line);
        }
    }

    fn attribute_or_block(&mut self, body: &mut Body) -> Parsed<()> {
        let Some(name) = self.eat_name() else { return Err(self.not_a_statement()) };
        if self.sees(":") {
            self.report(mistake(self.here(), "an argument is set with `=`, not `:`", "write `name = value`"));
        } else if !self.sees("=") {
            body.blocks.push(self.block(name)?);
            return self.end_of_line("a new line after the block");
        }
        self.at += 1;
        self.attribute(name, body, Self::end_of_argument)
    }

    fn not_a_statement(&mut self) -> Stop {
        let span = self.here();
        let fault = match self.byte() {
            Some(b'}' | b']' | b')') if self.has_skipped => return Stop::Reported,
            Some(b'"') => mistake(span, "an argument's name cannot be in quotes", "write `name = value`"),
            Some(b'0'..=b'9') => Fault::new(span, "a name cannot start with a digit"),
            Some(b'}' | b']' | b')') => mistake(span, "this bracket closes nothing", "remove it, or add its opener"),
            Some(b'{') => self.brace_without_name(),
            _ => self.unexpected("an argument or a block"),
        };
        fault.into()
    }

    /// Reads a value and what ends it. The attribute is kept even if they are broken.
    fn attribute(&mut self, name: Name, body: &mut Body, end: fn(&mut Self) -> Parsed<()>) -> Parsed<()> {
        self.peek();
        let start = self.at;
        let (value, result) = match self.expression().and_then(|value| end(self).map(|()| value)) {
            Ok(value) => (value, Ok(())),
            Err(stop) => (self.expr_from(start, ExprKind::Invalid), Err(stop)),
        };
        body.attributes.push(Attribute { name, value });
        result
    }

    fn end_of_line(&mut self, expected: &str) -> Parsed<()> {
        if matches!(self.peek(), None | Some(b'\n')) { Ok(()) } else { Err(self.unexpected(expected).into()) }
    }

    fn end_of_argument(&mut self) -> Parsed<()> {
        let fault = match self.peek() {
            None | Some(b'\n') => return Ok(()),
            Some(b',') => mistake(self.here(), "a comma cannot follow an argument", "give each argument its own line"),
            Some(b'}') if self.depth > 0 => mistake(self.here(), "this `}` needs a line of its own", "move it down"),
            _ => or_help(self.unexpected("a new line after the value"), USE_QUOTES),
        };
        Err(fault.into())
    }

    fn block(&mut self, kind: Name) -> Parsed<Block> {
        let mut labels = Vec::new();
        while !self.sees("{") {
            let label = if self.sees("\"") { Some(self.quoted_label()?) } else { self.eat_name() };
            labels.push(label.ok_or_else(|| self.broken_header(&labels))?);
        }
        let brace = self.open_brace();
        let body = self.nested(|parser| Ok(parser.block_body(brace)))?;
        Ok(Block { span: kind.span.to(self.span(self.at, 0)), kind, labels, body })
    }

    fn broken_header(&mut self, labels: &[Name]) -> Fault {
        let fault = self.unexpected(if labels.is_empty() { "`=` or `{` after the name" } else { "`{`" });
        or_help(fault, "write `name = value` for an argument, or `name \"label\" {` on one line for a block")
    }

    fn quoted_label(&mut self) -> Parsed<Name> {
        let label = self.quoted()?;
        match label.kind {
            ExprKind::String(text) => Ok(Name { text, span: label.span }),
            ExprKind::Invalid => Ok(Name { text: "".into(), span: label.span }),
            _ => Err(mistake(label.span, "a block's label cannot hold `${` or `%{`", "write it as plain text").into()),
        }
    }

    fn block_body(&mut self, mut brace: Brace) -> Body {
        let mut body = Body::default();
        if !matches!(self.peek(), None | Some(b'\n' | b'}'))
            && let Err(stop) = self.only_argument(&mut body)
        {
            self.record_stop(stop);
            self.skip_line(false);
        }
        while self.has_item(&mut brace) {
            self.statement(&mut body);
        }
        self.drop_repeats(&mut body);
        body
    }

    /// Reads the inside of a block that is written on one line.
    fn only_argument(&mut self, body: &mut Body) -> Parsed<()> {
        let name = self.expect_name("an argument or a new line")?;
        if !self.eat("=") {
            return Err(self.crowded_block().into());
        }
        self.attribute(name, body, |parser| if parser.sees("}") { Ok(()) } else { Err(parser.crowded_block().into()) })
    }

    fn crowded_block(&self) -> Fault {
        let help = "start a new line after the `{`, and give each argument its own line";
        mistake(self.here(), "a block on one line holds one argument, then its `}`", help)
    }
}
