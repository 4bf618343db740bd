//! JSON text to a tree of plain values, with spans.

use super::mistakes::{USE_QUOTES, bad_escape, describe, missing_comma, mistake, never_closed};
use super::parser::{Parsed, Parser};
use super::{Expr, ExprKind};
use crate::source::Fault;

impl Parser<'_> {
    pub fn json_file(&mut self) -> Option<Expr> {
        let root = self.json_value().and_then(|root| match self.json_peek() {
            None => Ok(root),
            Some(_) => Err(self.json_unexpected("nothing after the JSON value").into()),
        });
        root.map_err(|stop| self.record_stop(stop)).ok()
    }

    fn json_peek(&mut self) -> Option<u8> {
        while matches!(self.byte()?, b' ' | b'\t' | b'\r' | b'\n') {
            self.at += 1;
        }
        self.byte()
    }

    fn json_eat(&mut self, symbol: u8) -> bool {
        let found = self.json_peek() == Some(symbol);
        self.at += usize::from(found);
        found
    }

    fn json_unexpected(&self, expected: &str) -> Fault {
        match self.byte() {
            Some(b'#' | b'/') => mistake(self.here(), "JSON has no comments", "use a property named \"//\""),
            Some(b'\'') => mistake(self.here(), "single quotes do not make a string", "use double quotes"),
            _ => Fault::new(self.here(), format!("expected {expected}, found {}", describe(self.rest()))),
        }
    }

    fn json_value(&mut self) -> Parsed<Expr> {
        let next = self.json_peek();
        let start = self.at;
        let kind = match next {
            Some(b'"') => return self.json_string(),
            Some(b'[') => ExprKind::Tuple(self.nested(|parser| parser.json_items(b']', Self::json_value))?),
            Some(b'{') => ExprKind::Object(self.nested(|parser| parser.json_items(b'}', Self::json_property))?),
            _ => self.json_word()?,
        };
        Ok(self.expr_from(start, kind))
    }

    fn json_items<T>(&mut self, closer: u8, item: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let (opener, mut items) = (self.span(self.at, 1), Vec::new());
        self.at += 1;
        while !self.json_eat(closer) {
            if self.byte().is_none() {
                return Err(never_closed(opener, "bracket", &char::from(closer).to_string()).into());
            }
            items.push(item(self)?);
            match self.json_peek() {
                Some(b',') => {
                    let comma = self.here();
                    self.at += 1;
                    if self.json_peek() == Some(closer) {
                        self.report(mistake(comma, "JSON allows no comma after the last item", "remove it"));
                    }
                }
                Some(b'"' | b'{') => self.report(missing_comma(self.here())),
                Some(other) if other != closer => {
                    return Err(self.json_unexpected(&format!("a comma or `{}`", char::from(closer))).into());
                }
                _ => {}
            }
        }
        Ok(items)
    }

    fn json_property(&mut self) -> Parsed<(Expr, Expr)> {
        if self.byte() != Some(b'"') {
            return Err(self.json_unexpected("a property's name in double quotes").into());
        }
        let key = self.json_string()?;
        if !self.json_eat(b':') {
            return Err(self.json_unexpected("`:` after the property's name").into());
        }
        Ok((key, self.json_value()?))
    }

    fn json_word(&mut self) -> Parsed<ExprKind> {
        let length = self.rest().bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte));
        let word = self.slice(self.at, self.at + length.count());
        let kind = match word {
            "" => return Err(self.json_unexpected("a JSON value").into()),
            "null" => ExprKind::Null,
            "true" => ExprKind::Bool(true),
            "false" => ExprKind::Bool(false),
            _ if serde_json::from_str::<serde::de::IgnoredAny>(word).is_ok() => ExprKind::Number(word.into()),
            _ => {
                self.report(mistake(self.span(self.at, word.len()), "this is not a JSON value", USE_QUOTES));
                ExprKind::Invalid
            }
        };
        self.at += word.len();
        Ok(kind)
    }

    fn json_string(&mut self) -> Parsed<Expr> {
        let (start, mut decoded) = (self.at, String::new());
        self.at += 1;
        loop {
            let length = self.rest().bytes().take_while(|byte| !matches!(byte, b'"' | b'\\' | ..b' ')).count();
            let plain = self.slice(self.at, self.at + length);
            self.at += length;
            match self.byte() {
                Some(b'"') => {
                    self.at += 1;
                    let text = if decoded.is_empty() { plain.into() } else { (decoded + plain).into() };
                    return Ok(self.expr_from(start, ExprKind::String(text)));
                }
                Some(b'\\') => {
                    decoded.push_str(plain);
                    decoded.push(self.json_escape()?);
                }
                None | Some(b'\r' | b'\n') => return Err(never_closed(self.span(start, 1), "quote", "\"").into()),
                Some(_) => {
                    let help = r"write an escape, such as `\t` for a tab";
                    return Err(mistake(self.here(), "a JSON string cannot hold a control character", help).into());
                }
            }
        }
    }

    fn json_escape(&mut self) -> Parsed<char> {
        if let Some(unit) = self.utf16_escape(self.at) {
            // Half a surrogate pair is no fault in Terraform.
            let units = std::iter::once(unit).chain(self.utf16_escape(self.at + 6));
            let character = char::decode_utf16(units).next().and_then(Result::ok);
            self.at += 6 * character.map_or(1, char::len_utf16);
            return Ok(character.unwrap_or(char::REPLACEMENT_CHARACTER));
        }
        let character = match self.rest().as_bytes().get(1) {
            Some(&same @ (b'"' | b'\\' | b'/')) => char::from(same),
            Some(b'b') => '\u{8}',
            Some(b'f') => '\u{c}',
            Some(b'n') => '\n',
            Some(b'r') => '\r',
            Some(b't') => '\t',
            _ => return Err(bad_escape(self.here()).into()),
        };
        self.at += 2;
        Ok(character)
    }

    fn utf16_escape(&self, start: usize) -> Option<u16> {
        self.text_from(start).strip_prefix("\\u")?;
        self.hex(start + 2, 4)?.try_into().ok()
    }
}
