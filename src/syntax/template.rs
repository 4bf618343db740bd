//! `${ }` and `%{ }` sequences, and how a template's pieces become a tree.

use super::collection::LoopHeader;
use super::mistakes::{mistake, never_closed, or_help};
use super::parser::{Parsed, Parser, Stop};
use super::{Expr, ExprKind};
use crate::source::{Fault, Span};
use std::borrow::Cow;

pub struct Piece<'a> {
    kind: PieceKind<'a>,
    span: Span,
    /// It has a `~` at its start.
    strips_before: bool,
    /// It has a `~` at its end.
    strips_after: bool,
}

pub enum PieceKind<'a> {
    Text(Cow<'a, str>),
    Value(Expr),
    If(Expr),
    For(Box<LoopHeader>),
    /// `else`, `endif` or `endfor`.
    End(&'static str),
    Broken,
}

impl<'a> Piece<'a> {
    pub fn new(kind: PieceKind<'a>, span: Span) -> Piece<'a> {
        Piece { kind, span, strips_before: false, strips_after: false }
    }
}

type Pieces<'a> = std::vec::IntoIter<Piece<'a>>;

/// The directive that ended a run of pieces.
type End = Option<(&'static str, Span)>;

impl<'a> Parser<'a> {
    /// Reads the sequence that the parser is at, and tells whether its end was found.
    pub fn sequence(&mut self, pieces: &mut Vec<Piece<'a>>) -> bool {
        let (start, directive) = (self.at, self.byte() == Some(b'%'));
        self.at += 1;
        let result = self.bracketed("}", |parser| {
            let strips_before = parser.byte() == Some(b'~');
            parser.at += usize::from(strips_before);
            let kind = if directive { parser.directive()? } else { PieceKind::Value(parser.expression()?) };
            let strips_after = parser.eat("~}");
            if !strips_after {
                parser.expect("}", "`}` to end the sequence")?;
            }
            Ok(Piece { kind, span: parser.span_from(start), strips_before, strips_after })
        });
        let stop = match result {
            Ok(piece) => {
                pieces.push(piece);
                return true;
            }
            Err(stop) => stop,
        };
        if let Stop::Pending(fault) = stop {
            let help = if directive { "for a plain `%{`, write `%%{`" } else { "for a plain `${`, write `$${`" };
            self.report(or_help(*fault, help));
        }
        let end = self.rest_of_line().find('}');
        self.at += end.map_or(0, |end| end + 1);
        self.abandoned = 0;
        pieces.push(Piece::new(PieceKind::Broken, self.span_from(start)));
        end.is_some()
    }

    fn directive(&mut self) -> Parsed<PieceKind<'a>> {
        if self.eat_keyword("if") {
            return Ok(PieceKind::If(self.expression()?));
        }
        if self.eat_keyword("for") {
            return Ok(PieceKind::For(Box::new(self.loop_header()?)));
        }
        let end = ["else", "endif", "endfor"].into_iter().find(|keyword| self.eat_keyword(keyword));
        end.map(PieceKind::End).ok_or_else(|| self.unexpected("`if`, `else`, `endif`, `for` or `endfor`").into())
    }

    /// Makes a template of all the pieces read since `start`.
    pub fn template(&mut self, start: usize, mut pieces: Vec<Piece<'a>>, indented: bool) -> Parsed<Expr> {
        if pieces.iter().any(|piece| matches!(piece.kind, PieceKind::Broken)) {
            return Ok(self.expr_from(start, ExprKind::Invalid));
        }
        let lone_value = matches!(pieces[..], [Piece { kind: PieceKind::Value(_), .. }]);
        strip(&mut pieces);
        if indented {
            dedent(&mut pieces);
        }
        // Directives wrap expressions that have a depth of their own already.
        let depth = std::mem::replace(&mut self.depth, self.deepest);
        let whole = self.run(&mut pieces.into_iter(), self.span_from(start));
        self.depth = depth;
        let kind = match whole? {
            (_, Some((keyword, span))) => return Err(stray(keyword, span).into()),
            (Expr { kind: ExprKind::Template(mut parts), .. }, _) if lone_value => {
                ExprKind::Group(Box::new(parts.swap_remove(0)))
            }
            (expr, _) => expr.kind,
        };
        Ok(self.expr_from(start, kind))
    }

    /// Joins pieces, up to a directive that ends them. An empty run gets the span `empty`.
    fn run(&mut self, pieces: &mut Pieces<'a>, empty: Span) -> Parsed<(Expr, End)> {
        let (mut parts, mut end) = (Vec::new(), None);
        while let Some(Piece { kind, span, .. }) = pieces.next() {
            parts.push(match kind {
                PieceKind::Text(text) => join_text(text, span, pieces),
                PieceKind::Value(value) => value,
                PieceKind::If(condition) => self.nested(|parser| parser.if_directive(condition, span, pieces))?,
                PieceKind::For(header) => self.nested(|parser| parser.for_directive(*header, span, pieces))?,
                PieceKind::Broken => Expr { kind: ExprKind::Invalid, span },
                PieceKind::End(keyword) => {
                    end = Some((keyword, span));
                    break;
                }
            });
        }
        let expr = match &parts[..] {
            [] => Expr { kind: ExprKind::String("".into()), span: empty },
            [only @ Expr { kind: ExprKind::String(_), .. }] => only.clone(),
            [first @ last] | [first, .., last] => {
                Expr { span: first.span.to(last.span), kind: ExprKind::Template(parts) }
            }
        };
        Ok((expr, end))
    }

    fn if_directive(&mut self, condition: Expr, opener: Span, pieces: &mut Pieces<'a>) -> Parsed<Expr> {
        let (yes, end) = self.run(pieces, opener)?;
        let (no, end) = match end {
            Some(("else", span)) => self.run(pieces, span)?,
            _ => (Expr { kind: ExprKind::String("".into()), span: opener }, end),
        };
        Ok(Expr { span: closed(opener, end, "endif")?, kind: ExprKind::Conditional(Box::new([condition, yes, no])) })
    }

    fn for_directive(&mut self, header: LoopHeader, opener: Span, pieces: &mut Pieces<'a>) -> Parsed<Expr> {
        let (value, end) = self.run(pieces, opener)?;
        Ok(Expr { span: closed(opener, end, "endfor")?, kind: ExprKind::TemplateFor(header.giving(value)) })
    }
}

/// The span of a whole directive, if it ended with the right keyword.
fn closed(opener: Span, end: End, closer: &str) -> Result<Span, Fault> {
    match end {
        Some((keyword, span)) if keyword == closer => Ok(opener.to(span)),
        Some((keyword, span)) => Err(Fault::new(span, format!("expected `%{{ {closer} }}`, found `%{{ {keyword} }}`"))),
        None => Err(never_closed(opener, "directive", &format!("%{{ {closer} }}"))),
    }
}

fn stray(keyword: &str, span: Span) -> Fault {
    mistake(span, format!("this `%{{ {keyword} }}` belongs to no directive"), "remove it, or add its opener")
}

/// One string from a piece of text and those that directly follow it.
fn join_text(mut text: Cow<str>, mut span: Span, pieces: &mut Pieces) -> Expr {
    while let [Piece { kind: PieceKind::Text(more), span: last, .. }, ..] = pieces.as_slice() {
        text.to_mut().push_str(more);
        span = span.to(*last);
        pieces.next();
    }
    Expr { kind: ExprKind::String(text.into()), span }
}

/// Applies each `~` to the text beside it.
fn strip(pieces: &mut [Piece]) {
    for at in 1..pieces.len() {
        let [before, after] = &mut pieces[at - 1..=at] else { continue };
        match (&mut before.kind, &mut after.kind) {
            (PieceKind::Text(text), _) if after.strips_before => *text = text.trim_end().to_owned().into(),
            (_, PieceKind::Text(text)) if before.strips_after => *text = text.trim_start().to_owned().into(),
            _ => {}
        }
    }
}

/// Removes the indentation that all lines share. Blank lines, and lines that `~` has joined on, keep theirs.
fn dedent(pieces: &mut [Piece]) {
    let (mut lines, mut shared, mut starts_line) = (Vec::new(), usize::MAX, true);
    for piece in pieces {
        let PieceKind::Text(text) = &mut piece.kind else {
            shared = if std::mem::take(&mut starts_line) { 0 } else { shared };
            continue;
        };
        let ends_line = text.ends_with('\n');
        if std::mem::replace(&mut starts_line, ends_line) && !(ends_line && text.trim_start().is_empty()) {
            shared = shared.min(text.chars().take_while(|next| next.is_whitespace()).count());
            lines.push(text);
        }
    }
    for text in lines {
        let length = text.chars().take(shared).map(char::len_utf8).sum();
        match text {
            Cow::Borrowed(text) => *text = &text[length..],
            Cow::Owned(text) => text.replace_range(..length, ""),
        }
    }
}
