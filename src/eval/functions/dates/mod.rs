//! Functions on timestamps. None reads the clock.

mod duration;
mod timestamp;

pub use timestamp::{Dialect, Timestamp};

use super::cursor::Cursor;
use super::{A_NUMBER, A_STRING, Arguments, CallError, Function, Outcome, STRING};
use crate::value::{Number, Type, Value};

pub const FUNCTIONS: &[Function] = &[
    Function::new("formatdate", &[STRING, STRING], A_STRING, format_date),
    Function::new("plantimestamp", &[], A_STRING, |_| Ok(Value::unseen(Type::String))),
    Function::new("timeadd", &[STRING, STRING], A_STRING, add),
    Function::new("timecmp", &[STRING, STRING], A_NUMBER, compare),
    Function::new("timestamp", &[], A_STRING, |_| Ok(Value::unknown(Type::String))),
];

/// True if Go would read the text as a duration, such as `1h30m`.
pub fn is_duration(text: &str) -> bool {
    duration::parse(text).is_ok()
}

/// The timestamp at so many seconds since the Unix epoch.
pub fn timestamp_at(seconds: i64) -> String {
    let utc = time::OffsetDateTime::UNIX_EPOCH.saturating_add(time::Duration::seconds(seconds));
    Timestamp { local: time::PrimitiveDateTime::new(utc.date(), utc.time()), offset_minutes: 0 }.to_string()
}

fn timestamp(arguments: &Arguments, index: usize, dialect: Dialect) -> Outcome<Timestamp> {
    Timestamp::parse(arguments.text(index), dialect).map_err(|fault| CallError::argument(index, fault))
}

fn add(arguments: &Arguments) -> Outcome {
    let start = timestamp(arguments, 0, Dialect::Strict)?;
    let duration = duration::parse(arguments.text(1)).map_err(|fault| CallError::argument(1, fault))?;
    Ok(Value::string(Timestamp { local: start.local.saturating_add(duration), ..start }.to_string()))
}

fn compare(arguments: &Arguments) -> Outcome {
    let instant = |index| timestamp(arguments, index, Dialect::Lenient).map(Timestamp::in_utc);
    Ok(Number::from(instant(0)?.cmp(&instant(1)?) as i64).into())
}

fn format_date(arguments: &Arguments) -> Outcome {
    let time = timestamp(arguments, 1, Dialect::Strict)?;
    let (mut rest, mut out) = (Cursor(arguments.text(0)), String::new());
    while let Some(first) = rest.take() {
        match first {
            '\'' if rest.skip("'") => out.push('\''),
            '\'' => copy_quoted(&mut rest, &mut out)?,
            _ if first.is_ascii_alphabetic() => {
                let unknown = "the format has letters that stand for no part of a date: quote plain text, as in 'T'";
                let count = 1 + rest.take_while(|c| c == first).len();
                out += &part(time, first, count).ok_or_else(|| CallError::argument(0, unknown))?;
            }
            _ => out.push(first),
        }
    }
    Ok(Value::string(out))
}

/// Copies text up to its closing quote. Two quotes stand for one, and at the very end also close it.
fn copy_quoted(rest: &mut Cursor, out: &mut String) -> Outcome<()> {
    loop {
        *out += rest.take_until("'").ok_or_else(|| CallError::argument(0, "a ' in the format is never closed"))?;
        let is_doubled = rest.skip("'");
        out.extend(is_doubled.then_some('\''));
        if !is_doubled || rest.is_done() {
            return Ok(());
        }
    }
}

/// What a run of one letter, such as `MMM`, stands for.
fn part(time: Timestamp, letter: char, count: usize) -> Option<String> {
    let (local, is_utc) = (time.local, time.offset_minutes == 0);
    let number = |value: i32| format!("{value:0count$}");
    let name = |whole: String| if count == 3 { whole.chars().take(3).collect() } else { whole };
    Some(match (letter, count) {
        ('Y', 2) => number(local.year() % 100),
        ('Y', 4) => number(local.year()),
        ('M', 1 | 2) => number(u8::from(local.month()).into()),
        ('M', 3 | 4) => name(local.month().to_string()),
        ('D', 1 | 2) => number(local.day().into()),
        ('E', 3 | 4) => name(local.weekday().to_string()),
        ('h', 1 | 2) => number(local.hour().into()),
        ('H', 1 | 2) => number(((local.hour() + 11) % 12 + 1).into()),
        ('m', 1 | 2) => number(local.minute().into()),
        ('s', 1 | 2) => number(local.second().into()),
        ('A', 2) => if local.hour() < 12 { "AM" } else { "PM" }.into(),
        ('a', 2) => if local.hour() < 12 { "am" } else { "pm" }.into(),
        ('Z', 1) => time.zone(),
        ('Z', 3) if is_utc => "UTC".into(),
        ('Z', 3 | 4) => time.offset(""),
        ('Z', 5) => time.offset(":"),
        _ => return None,
    })
}
