//! Tuples, objects, `for` expressions and calls.

use super::mistakes::{USE_QUOTES, missing_comma, mistake, or_help};
use super::parser::{Parsed, Parser, leading_name};
use super::recovery::{Brace, starts_item};
use super::{Call, Expr, ExprKind, For, Name};

/// The `for key, value in collection` that starts a loop.
pub struct LoopHeader {
    key_name: Option<Name>,
    value_name: Name,
    collection: Expr,
}

impl LoopHeader {
    pub fn giving(self, value: Expr) -> Box<For> {
        let LoopHeader { key_name, value_name, collection } = self;
        Box::new(For { key_name, value_name, collection, key: None, value, groups: false, condition: None })
    }
}

impl Parser<'_> {
    pub fn tuple(&mut self) -> Parsed<ExprKind> {
        let (opener, mut items) = (self.at, Vec::new());
        if self.eat_keyword("for") {
            return self.for_expression("]");
        }
        while !self.eat("]") {
            items.push(self.expression()?);
            self.separator(opener, "]")?;
        }
        Ok(ExprKind::Tuple(items))
    }

    /// Passes the comma after an item, unless the closer comes next.
    fn separator(&mut self, opener: usize, closer: &str) -> Parsed<()> {
        if self.eat(",") || self.sees(closer) {
            return Ok(());
        }
        let rest = self.rest();
        let starts_value = rest.starts_with(|next| matches!(next, '"' | '{' | '0'..='9'))
            || self.at == self.line.content && !leading_name(rest).is_empty();
        let in_next_item = self.line.content > opener && starts_item(self.text_from(self.line.content));
        if !starts_value || in_next_item {
            return Err(self.unexpected(&format!("a comma or `{closer}`")).into());
        }
        self.report_once_a_line(missing_comma(self.here()));
        Ok(())
    }

    pub fn call(&mut self, mut name: Name) -> Parsed<Expr> {
        if self.sees("::") {
            let mut text = name.text.to_string();
            while self.eat("::") {
                let part = self.expect_name("a function's name after `::`")?;
                text.extend(["::", &part.text]);
                name.span = name.span.to(part.span);
            }
            name.text = text.into();
        }
        if !self.sees("(") {
            return Err(self.unexpected("`(` after the function's name").into());
        }
        let (arguments, expands) = self.bracketed(")", Self::arguments)?;
        let span = name.span.to(self.span(self.at, 0));
        Ok(Expr { kind: ExprKind::Call(Box::new(Call { name, arguments, expands })), span })
    }

    fn arguments(&mut self) -> Parsed<(Vec<Expr>, bool)> {
        let (opener, mut arguments) = (self.at, Vec::new());
        while !self.eat(")") {
            arguments.push(self.expression()?);
            if self.eat("...") {
                self.expect(")", "`)`, since only the last argument can have `...`")?;
                return Ok((arguments, true));
            }
            self.separator(opener, ")")?;
        }
        Ok((arguments, false))
    }

    pub fn object(&mut self) -> Parsed<ExprKind> {
        let opener = (self.at, self.line);
        let brace = self.open_brace();
        self.peek_past_lines();
        let loops = self.eat_keyword("for");
        (self.at, self.line) = opener;
        if loops {
            return self.bracketed("}", |parser| {
                parser.eat_keyword("for");
                parser.for_expression("}")
            });
        }
        self.at += 1;
        let outer = std::mem::replace(&mut self.multiline, false);
        let result = self.nested(|parser| Ok(parser.entries(brace)));
        self.multiline = outer;
        result
    }

    fn entries(&mut self, mut brace: Brace) -> ExprKind {
        let (mut entries, mut complete) = (Vec::new(), true);
        while self.has_item(&mut brace) {
            let line = self.line;
            if let Err(stop) = self.entry(&mut entries) {
                self.recover(stop, line);
                complete = false;
            }
        }
        // A lost entry must not pass for one that was never written.
        if !complete {
            let invalid = self.expr_from(self.at, ExprKind::Invalid);
            entries.push((invalid.clone(), invalid));
        }
        ExprKind::Object(entries)
    }

    fn entry(&mut self, entries: &mut Vec<(Expr, Expr)>) -> Parsed<()> {
        let mut key = self.expression()?;
        make_key(&mut key);
        if !self.eat("=") && !self.eat(":") {
            return Err(or_help(self.unexpected("`=` after the key"), "write `key = value`").into());
        }
        entries.push((key, self.expression()?));
        if self.eat(",") || matches!(self.peek(), None | Some(b'\n' | b'}')) {
            return Ok(());
        }
        if !starts_item(self.rest()) {
            return Err(or_help(self.unexpected("a comma, a new line or `}`"), USE_QUOTES).into());
        }
        self.report_once_a_line(missing_comma(self.here()));
        Ok(())
    }

    /// Reads what follows the word `for`, up to the collection's end.
    pub fn loop_header(&mut self) -> Parsed<LoopHeader> {
        let first = self.eat_name().ok_or_else(|| {
            or_help(self.unexpected("a name after `for`"), "a first key that is called `for` needs quotes")
        })?;
        let (key_name, value_name) =
            if self.eat(",") { (Some(first), self.expect_name("a second name")?) } else { (None, first) };
        if !self.eat_keyword("in") {
            return Err(self.unexpected("`in`").into());
        }
        Ok(LoopHeader { key_name, value_name, collection: self.expression()? })
    }

    fn for_expression(&mut self, closer: &str) -> Parsed<ExprKind> {
        let header = self.loop_header()?;
        self.expect(":", "`:` after the collection")?;
        let mut each = header.giving(self.expression()?);
        if closer == "}" {
            self.expect("=>", "`=>`, since a `for` in braces gives `key => value`")?;
            each.key = Some(std::mem::replace(&mut each.value, self.expression()?));
            each.groups = self.eat("...");
        } else if self.sees("=>") || self.sees("...") {
            let help = "to make an object, write `{ for ... }`";
            return Err(mistake(self.here(), "a `for` in square brackets gives values without keys", help).into());
        }
        if self.eat_keyword("if") {
            each.condition = Some(self.expression()?);
        }
        self.expect(closer, "the end of the `for` expression")?;
        Ok(ExprKind::For(each))
    }
}

/// As an object's key, a bare word stands for itself.
pub fn make_key(key: &mut Expr) {
    key.kind = ExprKind::String(match &key.kind {
        ExprKind::Variable(name) => name.clone(),
        ExprKind::Null => "null".into(),
        ExprKind::Bool(true) => "true".into(),
        ExprKind::Bool(false) => "false".into(),
        _ => return,
    });
}
