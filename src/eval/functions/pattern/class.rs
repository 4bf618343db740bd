//! Go's character classes and escapes, rewritten for the `regex` crate. Each result can stand alone or in brackets.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use super::translate::Fault;
use crate::eval::functions::cursor::Cursor;
use crate::matcher::Matcher;
use crate::source::Str;

pub const ANYTHING: &str = r"[\x00-\x{10FFFF}]";
const NOTHING: &str = r"[^\x00-\x{10FFFF}]";

const POSIX_NAMES: &str = "alnum alpha ascii blank cntrl digit graph lower print punct space upper word xdigit";

/// Ranges that cover this text. They are coarse, so that most texts share one compiled pattern.
pub fn alphabet(text: &str) -> Str {
    if text.is_ascii() {
        return Str::new_static(r"\x00-\x7F");
    }
    let blocks = text.chars().map(|c| u32::from(c) & !0xFF).collect::<BTreeSet<_>>();
    blocks.into_iter().map(|first| range(first, first + 0xFF)).collect()
}

/// The rest of a class, after its `[`. No `:]` starts within the pattern's last `plain_tail` bytes.
pub fn bracketed(rest: &mut Cursor, plain_tail: usize) -> Result<String, Fault> {
    let mut class = String::from(if rest.skip("^") { "[^" } else { "[" });
    // A `]` that comes first is a member.
    loop {
        class += &member(rest, plain_tail)?;
        if rest.skip("]") {
            return Ok(class + "]");
        }
    }
}

fn member(rest: &mut Cursor, plain_tail: usize) -> Result<String, Fault> {
    let mut ahead = *rest;
    let named = match ahead.take() {
        Some('[') if ahead.0.len() > plain_tail && ahead.skip(":") => ahead.take_until(":]").map(posix).transpose()?,
        Some('\\') => escaped_class(&mut ahead)?,
        _ => None,
    };
    if let Some(class) = named {
        *rest = ahead;
        return Ok(class);
    }
    let low = character(rest)?;
    if rest.0.starts_with("-]") || !rest.skip("-") {
        return Ok(range(low, low));
    }
    match character(rest)? {
        high if high < low => Err("a range in brackets runs backwards: put a - that means itself last"),
        high => Ok(range(low, high)),
    }
}

fn character(rest: &mut Cursor) -> Result<u32, Fault> {
    match rest.take().ok_or("a [ is never closed")? {
        '\\' => escaped_character(rest),
        other => Ok(other.into()),
    }
}

/// Go lets a pattern name surrogates, which no text holds.
pub fn range(low: u32, high: u32) -> String {
    let written = |c: char| if c.is_ascii_alphanumeric() { c.to_string() } else { c.escape_unicode().to_string() };
    let (low, high) = (char::from_u32(low).unwrap_or('\u{E000}'), char::from_u32(high).unwrap_or('\u{D7FF}'));
    match low.cmp(&high) {
        Ordering::Less => format!("{}-{}", written(low), written(high)),
        Ordering::Equal => written(low),
        Ordering::Greater => NOTHING.into(),
    }
}

fn posix(name: &str) -> Result<String, Fault> {
    let is_known = POSIX_NAMES.split(' ').any(|known| known == name.strip_prefix('^').unwrap_or(name));
    if is_known { Ok(format!("[:{name}:]")) } else { Err("there is no [:class:] of that name") }
}

/// After a backslash: `\d`, `\pL` and their kin, if one comes next.
pub fn escaped_class(rest: &mut Cursor) -> Result<Option<String>, Fault> {
    let Some(letter) = rest.peek().filter(|c| "dDsSwWpP".contains(*c)) else { return Ok(None) };
    rest.take();
    let mut negated = letter.is_ascii_uppercase();
    let members = match letter.to_ascii_lowercase() {
        'd' => "0-9".into(),
        's' => r"\t\n\f\r\x20".into(),
        'w' => "0-9A-Za-z_".into(),
        _ => {
            let name =
                if rest.skip("{") { rest.take_until("}").map(String::from) } else { rest.take().map(String::from) };
            let name = name.unwrap_or_default();
            negated ^= name.starts_with('^');
            unicode(name.strip_prefix('^').unwrap_or(&name)).ok_or("\\p must name a Unicode category or script")?
        }
    };
    Ok(Some(format!("[{}{members}]", if negated { "^" } else { "" })))
}

/// The members of a general category or a script. The `regex` crate knows the names, and some that Go lacks.
fn unicode(name: &str) -> Option<String> {
    let name = name.replace(['_', '-', ' '], "").to_ascii_lowercase();
    if name == "cs" || name == "surrogate" {
        return Some(NOTHING.into());
    }
    // Go has no four-letter codes for scripts, and no prefix "Is".
    let four_letter_scripts = "ahom cham kawi lisu miao modi thai toto";
    let is_script_code = name.len() == 4 && !four_letter_scripts.contains(&name);
    let kinds: &[&str] = if is_script_code { &["gc"] } else { &["gc", "sc"] };
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphabetic()) && !name.starts_with("is");
    let mut classes = kinds.iter().map(|kind| format!(r"\p{{{kind}={name}}}"));
    classes.find(|class| is_plain && Matcher::regex(&format!("[{class}&&a]")).is_some())
}

/// After a backslash: the one character that it stands for.
pub fn escaped_character(rest: &mut Cursor) -> Result<u32, Fault> {
    let is_octal = |c: &char| c.is_digit(8);
    match rest.take().ok_or("it ends with a backslash")? {
        first @ '0'..='7' if first == '0' || rest.peek().filter(is_octal).is_some() => {
            let more = std::iter::from_fn(|| rest.peek().filter(is_octal).and_then(|_| rest.take())).take(2);
            Ok(std::iter::once(first).chain(more).filter_map(|c| c.to_digit(8)).fold(0, |code, digit| code * 8 + digit))
        }
        '1'..='9' => Err("Terraform's patterns cannot refer back to a group"),
        'x' => hexadecimal(rest).ok_or("\\x must be followed by two hex digits, or by a code point in braces"),
        'a' => Ok(0x07),
        't' => Ok(0x09),
        'n' => Ok(0x0A),
        'v' => Ok(0x0B),
        'f' => Ok(0x0C),
        'r' => Ok(0x0D),
        other if other.is_ascii() && !other.is_ascii_alphanumeric() => Ok(other.into()),
        _ => Err("a backslash comes before a letter that has no meaning there"),
    }
}

fn hexadecimal(rest: &mut Cursor) -> Option<u32> {
    if !rest.skip("{") {
        return Some(rest.take()?.to_digit(16)? * 16 + rest.take()?.to_digit(16)?);
    }
    let code = u32::from_str_radix(rest.take_while(|c| c.is_ascii_hexdigit()), 16).ok()?;
    (rest.skip("}") && code <= char::MAX.into()).then_some(code)
}
