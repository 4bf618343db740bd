//! From Go's pattern syntax to that of the `regex` crate.
//!
//! The two look alike but differ in many corners, so nothing is passed through: each piece is read by Go's rules
//! and written in a form that has only one meaning.

use super::class;
use crate::eval::functions::cursor::Cursor;
use crate::source::Str;

/// What is wrong with a pattern.
pub type Fault = &'static str;

/// Go's bound on a count such as `{5}`, and on the product of nested ones.
const MOST_REPEATS: u32 = 1000;

/// The translated pattern, and the name of each capturing group.
///
/// Classes are cut down to the alphabet of the text to search. Whole, the likes of `\pL{1,256}` take megabytes.
pub fn translate(source: &str, alphabet: &str) -> Result<(String, Vec<Str>), Fault> {
    let plain_tail = source.rsplit(":]").next().map_or(0, str::len);
    let mut translator = Translator { rest: Cursor(source), alphabet, plain_tail, ..Translator::default() };
    let mut follows_repeat = false;
    while !translator.rest.is_done() {
        let repeat = take_repeat(&mut translator.rest);
        match repeat {
            Some(_) if follows_repeat => return Err("one repetition follows another: put the first in a group"),
            Some((least, most)) => translator.repeat(least, most)?,
            None => translator.piece()?,
        }
        follows_repeat = repeat.is_some();
    }
    if translator.outer.is_empty() { Ok((translator.out, translator.groups)) } else { Err("a ( is never closed") }
}

#[derive(Default)]
struct Translator<'a> {
    rest: Cursor<'a>,
    alphabet: &'a str,
    /// The length of what follows the last `:]`, where searching for one at each `[:` would take quadratic time.
    plain_tail: usize,
    out: String,
    groups: Vec<Str>,
    scope: Scope,
    /// The scopes around the groups that are open.
    outer: Vec<Scope>,
    /// How often the innermost part of the last piece is repeated. `None` if there is nothing to repeat.
    last_repeats: Option<u32>,
}

#[derive(Clone, Copy, Default)]
struct Scope {
    any_case: bool,
    multiline: bool,
    dot_takes_newline: bool,
    lazy: bool,
    /// The most that any finished piece in it repeats.
    repeats: u32,
}

impl Translator<'_> {
    fn piece(&mut self) -> Result<(), Fault> {
        match self.rest.take().unwrap_or_default() {
            '(' => self.open()?,
            ')' => {
                self.write(")", None);
                self.last_repeats = Some(self.scope.repeats.max(1));
                self.scope = self.outer.pop().ok_or("a ) has no ( before it: write \\\\) for the character")?;
            }
            '|' => self.write("|", None),
            '^' => self.atom(if self.scope.multiline { "(?m:^)" } else { "^" }),
            '$' => self.atom(if self.scope.multiline { "(?m:$)" } else { "$" }),
            '.' => self.class(if self.scope.dot_takes_newline { class::ANYTHING } else { r"[^\n]" }),
            '[' => class::bracketed(&mut self.rest, self.plain_tail).map(|class| self.class(&class))?,
            '\\' => self.escape()?,
            other => self.literal(other.into()),
        }
        Ok(())
    }

    fn write(&mut self, text: &str, repeats: Option<u32>) {
        self.scope.repeats = self.scope.repeats.max(self.last_repeats.unwrap_or(0));
        self.last_repeats = repeats;
        self.out.push_str(text);
    }

    fn atom(&mut self, text: &str) {
        self.write(text, Some(1));
    }

    fn cased(&mut self, text: &str) {
        if self.scope.any_case { self.atom(&format!("(?i:{text})")) } else { self.atom(text) }
    }

    fn literal(&mut self, code: u32) {
        self.cased(&class::range(code, code));
    }

    fn class(&mut self, class: &str) {
        let is_wide = class.contains('^') || class.contains(r"\p") || class == class::ANYTHING;
        if is_wide { self.cased(&format!("[{class}&&{}]", self.alphabet)) } else { self.cased(class) }
    }

    fn escape(&mut self) -> Result<(), Fault> {
        let anchors = [("A", r"\A"), ("z", r"\z"), ("b", r"(?-u:\b)"), ("B", r"(?-u:\B)")];
        if let Some((_, anchor)) = anchors.iter().find(|(letter, _)| self.rest.skip(letter)) {
            self.atom(anchor);
        } else if self.rest.skip("Q") {
            let quoted = self.rest.take_until(r"\E").unwrap_or_else(|| self.rest.take_while(|_| true));
            quoted.chars().for_each(|c| self.literal(c.into()));
        } else if let Some(class) = class::escaped_class(&mut self.rest)? {
            self.class(&class);
        } else {
            class::escaped_character(&mut self.rest).map(|code| self.literal(code))?;
        }
        Ok(())
    }

    fn open(&mut self) -> Result<(), Fault> {
        if ["?=", "?!", "?<=", "?<!"].iter().any(|start| self.rest.0.starts_with(start)) {
            return Err("Terraform's patterns cannot look ahead or behind");
        }
        let mut name = "";
        if self.rest.skip("?P<") || self.rest.skip("?<") {
            name = self.rest.take_while(|c| c.is_ascii_alphanumeric() || c == '_');
            if name.is_empty() || !self.rest.skip(">") {
                return Err("a group's name must be letters, digits and underscores between < and >");
            }
        } else if self.rest.skip("?") {
            return self.flags();
        }
        self.groups.push(name.into());
        self.enter("(");
        Ok(())
    }

    fn enter(&mut self, opening: &str) {
        self.write(opening, None);
        self.outer.push(self.scope);
        self.scope.repeats = 0;
    }

    /// The rest of `(?i)`, `(?s-m:` or `(?:`.
    fn flags(&mut self) -> Result<(), Fault> {
        let is_flag = |c| "imsU".contains(c);
        let on = self.rest.take_while(is_flag);
        let off = self.rest.skip("-").then(|| self.rest.take_while(is_flag));
        match self.rest.take() {
            Some(':') if off != Some("") => self.enter("(?:"),
            Some(')') if off != Some("") => {}
            _ => return Err("(? must be followed by a colon, a <name> or the flags i, m, s and U"),
        }
        let Scope { any_case, multiline, dot_takes_newline, lazy, .. } = &mut self.scope;
        for (letter, flag) in [('i', any_case), ('m', multiline), ('s', dot_takes_newline), ('U', lazy)] {
            *flag = (*flag || on.contains(letter)) && !off.unwrap_or_default().contains(letter);
        }
        Ok(())
    }

    fn repeat(&mut self, least: u32, most: Option<u32>) -> Result<(), Fault> {
        let inner = self.last_repeats.ok_or("a *, +, ? or count has nothing before it to repeat")?;
        if most.is_some_and(|most| most < least) {
            return Err("a count's first number is greater than its second");
        }
        let repeats = if most == Some(0) { 1 } else { inner.saturating_mul(most.unwrap_or(least).max(1)) };
        if repeats > MOST_REPEATS {
            return Err("nothing can be repeated by count more than 1000 times");
        }
        self.last_repeats = Some(repeats);
        let most = most.map_or(String::new(), |most| most.to_string());
        let lazy = if self.rest.skip("?") != self.scope.lazy { "?" } else { "" };
        self.out.push_str(&format!("{{{least},{most}}}{lazy}"));
        Ok(())
    }
}

/// The least and most repeats. A brace that starts no count is an ordinary character.
fn take_repeat(rest: &mut Cursor) -> Option<(u32, Option<u32>)> {
    let count = |ahead: &mut Cursor| {
        let digits = ahead.digits();
        (digits == "0" || digits.starts_with(|c| c != '0')).then(|| digits.parse().unwrap_or(u32::MAX))
    };
    let mut ahead = *rest;
    let repeat = match ahead.take()? {
        '*' => (0, None),
        '+' => (1, None),
        '?' => (0, Some(1)),
        '{' => {
            let least = count(&mut ahead)?;
            if ahead.skip(",}") {
                (least, None)
            } else {
                let most = if ahead.skip(",") { count(&mut ahead)? } else { least };
                ahead.expect("}")?;
                (least, Some(most))
            }
        }
        _ => return None,
    };
    *rest = ahead;
    Some(repeat)
}
