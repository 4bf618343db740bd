//! Operators, terms and traversals.

use super::mistakes::{USE_QUOTES, is_wrong_quote, mistake, or_help};
use super::parser::{Parsed, Parser, leading_name};
use super::string::heredoc_marker;
use super::{Expr, ExprKind, Operator, Step};
use crate::source::{Fault, Span};

impl<'a> Parser<'a> {
    pub fn whole_expression(&mut self) -> Expr {
        self.multiline = true;
        let result = self.expression().and_then(|expr| match self.peek() {
            None => Ok(expr),
            Some(_) => Err(or_help(self.unexpected("nothing after the value"), USE_QUOTES).into()),
        });
        result.unwrap_or_else(|stop| {
            self.record_stop(stop);
            self.expr_from(0, ExprKind::Invalid)
        })
    }

    pub fn expression(&mut self) -> Parsed<Expr> {
        let first = self.operand()?;
        let condition = self.binary(first, 0)?;
        if self.eat("?") { self.nested(|parser| parser.conditional(condition)) } else { Ok(condition) }
    }

    fn conditional(&mut self, condition: Expr) -> Parsed<Expr> {
        let yes = self.expression()?;
        self.expect(":", "`:` and the result for a false condition")?;
        let no = self.expression()?;
        Ok(Expr { span: condition.span.to(no.span), kind: ExprKind::Conditional(Box::new([condition, yes, no])) })
    }

    /// Extends `left` with all the operators that bind at least as tightly as `weakest`.
    fn binary(&mut self, mut left: Expr, weakest: u8) -> Parsed<Expr> {
        while let Some((_, level, _)) = self.operator().filter(|&(_, level, _)| level >= weakest) {
            let (mut span, mut rest) = (left.span, Vec::new());
            while let Some((operator, _, length)) = self.operator().filter(|&(_, next, _)| next == level) {
                self.at += length;
                let operand = self.operand()?;
                let right = self.binary(operand, level + 1)?;
                span = span.to(right.span);
                rest.push((operator, right));
            }
            left = Expr { kind: ExprKind::Binary(Box::new(left), rest), span };
        }
        Ok(left)
    }

    /// The operator that comes next, with its precedence and its length.
    fn operator(&mut self) -> Option<(Operator, u8, usize)> {
        self.peek()?;
        Some(match self.rest().as_bytes() {
            [b'|', b'|', ..] => (Operator::Or, 0, 2),
            [b'&', b'&', ..] => (Operator::And, 1, 2),
            [b'=', b'=', ..] => (Operator::Equal, 2, 2),
            [b'!', b'=', ..] => (Operator::NotEqual, 2, 2),
            [b'<', b'<', b'<', ..] if heredoc_marker(&self.rest()[1..]).is_some() => (Operator::Less, 3, 1),
            [b'<', b'<', ..] => return None,
            [b'<', b'=', ..] => (Operator::LessOrEqual, 3, 2),
            [b'>', b'=', ..] => (Operator::GreaterOrEqual, 3, 2),
            [b'<', ..] => (Operator::Less, 3, 1),
            [b'>', ..] => (Operator::Greater, 3, 1),
            [b'+', ..] => (Operator::Add, 4, 1),
            [b'-', ..] => (Operator::Subtract, 4, 1),
            [b'*', ..] => (Operator::Multiply, 5, 1),
            [b'/', ..] => (Operator::Divide, 5, 1),
            [b'%', ..] => (Operator::Remainder, 5, 1),
            _ => return None,
        })
    }

    fn operand(&mut self) -> Parsed<Expr> {
        match self.peek() {
            Some(b'-') => self.unary(ExprKind::Negate),
            Some(b'!') => self.unary(ExprKind::Not),
            _ => {
                let outer = std::mem::replace(&mut self.deepest, self.depth);
                let result = self.term().and_then(|term| self.traversal(term));
                self.deepest = self.deepest.max(outer);
                result
            }
        }
    }

    fn unary(&mut self, kind: fn(Box<Expr>) -> ExprKind) -> Parsed<Expr> {
        let sign = self.span(self.at, 1);
        self.at += 1;
        let operand = self.nested(Self::operand)?;
        Ok(Expr { span: sign.to(operand.span), kind: kind(Box::new(operand)) })
    }

    fn term(&mut self) -> Parsed<Expr> {
        let start = self.at;
        let kind = match self.byte() {
            Some(b'"') => return self.quoted(),
            Some(b'0'..=b'9') => return self.number(),
            Some(b'(') => self.bracketed(")", Self::group)?,
            Some(b'[') => self.bracketed("]", Self::tuple)?,
            Some(b'{') => self.object()?,
            _ => return self.word_or_heredoc(),
        };
        Ok(self.expr_from(start, kind))
    }

    fn group(&mut self) -> Parsed<ExprKind> {
        let inner = self.expression()?;
        self.expect(")", "`)`")?;
        Ok(ExprKind::Group(Box::new(inner)))
    }

    fn word_or_heredoc(&mut self) -> Parsed<Expr> {
        if let Some((marker, indented)) = heredoc_marker(self.rest()) {
            return self.heredoc(marker, indented);
        }
        let Some(name) = self.eat_name() else { return self.not_a_value() };
        if self.sees("(") || self.sees("::") {
            return self.call(name);
        }
        let kind = match name.text.as_str() {
            "null" => ExprKind::Null,
            "true" => ExprKind::Bool(true),
            "false" => ExprKind::Bool(false),
            _ => ExprKind::Variable(name.text),
        };
        Ok(Expr { kind, span: name.span })
    }

    /// Fails, unless this is a string in the wrong kind of quotes: that can be passed over.
    fn not_a_value(&mut self) -> Parsed<Expr> {
        let (start, fault) = (self.at, self.unexpected("a value"));
        let inside = self.rest_of_line().strip_prefix(is_wrong_quote);
        let Some((_, after)) = inside.and_then(|inside| inside.split_once(is_wrong_quote)) else {
            let on_next_line = "start the value on this line, or put the whole of it in parentheses";
            return Err(if self.peek() == Some(b'\n') { or_help(fault, on_next_line) } else { fault }.into());
        };
        self.at += self.rest_of_line().len() - after.len();
        self.report(Fault { span: self.span_from(start), ..fault });
        Ok(self.expr_from(start, ExprKind::Invalid))
    }

    /// Takes digits, dots and exponents in any order, as Terraform does, short of a final dot.
    fn digits(&mut self) -> &'a str {
        let (start, mut rest) = (self.at, self.rest().as_bytes());
        let mut length = 0;
        loop {
            let step = match rest {
                [b'0'..=b'9' | b'.', ..] => 1,
                [b'e' | b'E', b'0'..=b'9', ..] => 2,
                [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => 3,
                _ => break,
            };
            (length, rest) = (length + step, &rest[step..]);
        }
        let digits = self.slice(start, start + length).trim_end_matches('.');
        self.at += digits.len();
        digits
    }

    fn number(&mut self) -> Parsed<Expr> {
        let start = self.at;
        let digits = self.digits();
        // Only a keyword can follow a number with no space between.
        if is_number(digits) && matches!(leading_name(self.rest()), "" | "if") {
            return Ok(self.expr_from(start, ExprKind::Number(digits.into())));
        }
        self.at +=
            self.rest().bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"._-/".contains(byte)).count();
        let fault = mistake(self.span_from(start), "this is not a number", USE_QUOTES);
        if matches!(self.byte(), Some(b'"' | b':')) {
            return Err(fault.into());
        }
        self.report(fault);
        Ok(self.expr_from(start, ExprKind::Invalid))
    }

    fn traversal(&mut self, mut source: Expr) -> Parsed<Expr> {
        let (mut steps, mut span) = (Vec::new(), source.span);
        let (mut splats, mut in_dot_splat) = (0, false);
        loop {
            let step = if self.sees(".") {
                let step = self.dot_step(in_dot_splat)?;
                in_dot_splat |= matches!(step, Step::Splat(_));
                step
            } else if self.sees("[") {
                if std::mem::take(&mut in_dot_splat) {
                    match steps.iter().filter(|step| matches!(step, Step::Splat(_))).nth(1) {
                        Some(_) => steps.push(Step::Gather),
                        None => source = traverse(source, std::mem::take(&mut steps), span),
                    }
                }
                self.bracket_step()?
            } else {
                // Each splat puts all the rest one level down.
                self.reach(self.deepest + splats)?;
                return Ok(traverse(source, steps, span));
            };
            splats += usize::from(matches!(step, Step::Splat(_)));
            self.reach(self.depth + splats)?;
            span = span.to(self.span(self.at, 0));
            steps.push(step);
        }
    }

    fn dot_step(&mut self, in_dot_splat: bool) -> Parsed<Step> {
        let dot = self.at;
        self.at += 1;
        if self.eat("*") {
            if in_dot_splat {
                self.report(mistake(self.span_from(dot), "one `.*` cannot follow another", "write `[*]` for both"));
            }
            return Ok(Step::Splat(self.span_from(dot)));
        }
        if !self.peek().is_some_and(|next| next.is_ascii_digit()) {
            let name = self.eat_name().ok_or_else(|| Fault::new(self.span(dot, 1), "a name is missing after this dot"));
            return Ok(Step::Attribute(name?));
        }
        let start = self.at;
        let digits = self.digits();
        if digits.contains('.') || !is_number(digits) {
            let span = self.span_from(start);
            self.report(mistake(span, "these indexes read as one number", "write each in brackets, as in `[0][1]`"));
        }
        Ok(Step::Index(self.expr_from(start, ExprKind::Number(digits.into()))))
    }

    fn bracket_step(&mut self) -> Parsed<Step> {
        let (start, line) = (self.at, self.line);
        self.at += 1;
        if self.eat("*") {
            self.expect("]", "`]` after `[*`")?;
            return Ok(Step::Splat(self.span_from(start)));
        }
        (self.at, self.line) = (start, line);
        self.bracketed("]", |parser| {
            let key = parser.expression()?;
            parser.expect("]", "`]` after the index")?;
            Ok(Step::Index(key))
        })
    }
}

fn traverse(source: Expr, steps: Vec<Step>, span: Span) -> Expr {
    if steps.is_empty() { source } else { Expr { kind: ExprKind::Traversal(Box::new(source), steps), span } }
}

/// Whether what `digits` took has at most one dot, followed by at most one exponent.
fn is_number(digits: &str) -> bool {
    let mut marks = digits.bytes().filter(|byte| matches!(byte, b'.' | b'e' | b'E'));
    matches!((marks.next(), marks.next(), marks.next()), (_, None, _) | (Some(b'.'), Some(b'e' | b'E'), None))
}
