//! Writes YAML byte for byte as Terraform does, since the text is often hashed or compared.

use crate::eval::functions::buffer::Buffer;
use crate::eval::functions::{Arguments, Outcome, awaiting};
use crate::source::Str;
use crate::value::{Kind, Type, Value};

/// Past this column, a quoted string goes on to a new line at its next space.
const LINE_WIDTH: usize = 80;

/// A key with more bytes is written after a `?`, on lines of its own.
const LONGEST_KEY: usize = 128;

pub fn encode(arguments: &Arguments) -> Outcome {
    let value = &arguments[0];
    if let Some(unknown) = awaiting(value, Type::String) {
        return Ok(unknown);
    }
    let mut writer = Writer::default();
    writer.value(value, if value.as_str().is_some() { 2 } else { 0 })?;
    writer.start_line(0)?;
    if matches!(value.kind, Kind::Null(_) | Kind::Bool(_) | Kind::Number(_)) {
        writer.push("...\n")?;
    }
    Ok(writer.out.into())
}

#[derive(Default)]
struct Writer {
    out: Buffer,
    column: usize,
}

impl Writer {
    fn push(&mut self, text: &str) -> Outcome<()> {
        self.column = text.chars().fold(self.column, |column, c| if is_break(c) { 0 } else { column + 1 });
        self.out.push(text)
    }

    fn start_line(&mut self, indent: usize) -> Outcome<()> {
        self.out.repeat('\n', usize::from(self.column > 0))?;
        self.column = indent;
        self.out.repeat(' ', indent)
    }

    /// Starts where the last text ended. Any further lines have this indent.
    fn value(&mut self, value: &Value, indent: usize) -> Outcome<()> {
        match (&value.kind, value.as_items(), value.as_entries()) {
            (Kind::String(text), ..) => self.string(text, indent),
            (Kind::Number(number), ..) => self.push(&number.to_string()),
            (Kind::Bool(flag), ..) => self.push(if *flag { "true" } else { "false" }),
            (_, Some([]), _) => self.push("[]"),
            (_, _, Some([])) => self.push("{}"),
            (_, Some(items), _) => self.lines(items, indent, Self::item),
            (_, _, Some(entries)) => self.lines(entries, indent, Self::entry),
            _ => self.push("null"),
        }
    }

    fn lines<T>(&mut self, parts: &[T], indent: usize, write: fn(&mut Self, &T, usize) -> Outcome<()>) -> Outcome<()> {
        for (index, part) in parts.iter().enumerate() {
            if index > 0 {
                self.start_line(indent)?;
            }
            write(self, part, indent)?;
        }
        Ok(())
    }

    fn item(&mut self, item: &Value, indent: usize) -> Outcome<()> {
        self.push("- ")?;
        self.value(item, indent + 2)
    }

    fn entry(&mut self, (key, value): &(Str, Value), indent: usize) -> Outcome<()> {
        if key.len() > LONGEST_KEY || key.contains(is_break) {
            self.push("? ")?;
            self.string(key, indent + 2)?;
            self.start_line(indent)?;
            self.push(": ")?;
            return self.value(value, indent + 2);
        }
        self.quoted(key, None)?;
        self.push(":")?;
        let has_lines = value.parts().next().is_some();
        let indent = if has_lines && value.as_items().is_some() { indent } else { indent + 2 };
        if has_lines { self.start_line(indent) } else { self.push(" ") }?;
        self.value(value, indent)
    }

    fn string(&mut self, text: &str, indent: usize) -> Outcome<()> {
        let fits_block = text.chars().all(is_printable) && !text.split(is_break).any(|line| line.ends_with(' '));
        if text.contains('\n') && fits_block { self.block(text, indent) } else { self.quoted(text, Some(indent)) }
    }

    fn block(&mut self, text: &str, indent: usize) -> Outcome<()> {
        self.push(if text.starts_with(|c| c == ' ' || is_break(c)) { "|2" } else { "|" })?;
        self.push(match text.strip_suffix(is_break) {
            None => "-\n",
            Some(rest) if rest.is_empty() || rest.ends_with(is_break) => "+\n",
            Some(_) => "\n",
        })?;
        for line in text.split_inclusive(is_break) {
            if !line.starts_with(is_break) {
                self.start_line(indent)?;
            }
            self.push(line)?;
        }
        Ok(())
    }

    /// Without an indent, it stays on one line.
    fn quoted(&mut self, text: &str, indent: Option<usize>) -> Outcome<()> {
        // After a leading byte order mark, Terraform escapes every character.
        let escapes_all = text.starts_with('\u{FEFF}');
        self.push("\"")?;
        for (at, c) in text.char_indices() {
            let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
            let may_fold = c == ' ' && !before.is_empty() && !before.ends_with(' ') && !after.is_empty();
            match indent {
                _ if escapes_all || !is_printable(c) || is_break(c) || c == '"' || c == '\\' => {
                    self.push(&escape(c))?
                }
                Some(indent) if may_fold && self.column > LINE_WIDTH => {
                    self.start_line(indent)?;
                    self.push(if after.starts_with(' ') { "\\" } else { "" })?;
                }
                _ => self.push(c.encode_utf8(&mut [0; 4]))?,
            }
        }
        self.push("\"")
    }
}

fn is_break(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

fn is_printable(c: char) -> bool {
    matches!(c, '\n' | ' '..='~' | '\u{A0}'..='\u{FFFD}') && c != '\u{FEFF}'
}

fn escape(c: char) -> String {
    let mut named =
        "\0\x07\x08\t\n\x0B\x0C\r\x1B\"\\\u{85}\u{A0}\u{2028}\u{2029}".chars().zip("0abtnvfre\"\\N_LP".chars());
    match (named.find(|(plain, _)| *plain == c), u32::from(c)) {
        (Some((_, letter)), _) => format!("\\{letter}"),
        (_, code @ ..=0xFF) => format!("\\x{code:02X}"),
        (_, code @ ..=0xFFFF) => format!("\\u{code:04X}"),
        (_, code) => format!("\\U{code:08X}"),
    }
}
