//! Functions that cut, join and change strings.

use super::buffer::Buffer;
use super::graphemes::graphemes;
use super::{
    A_BOOL, A_STRING, Arguments, CallError, Function, NUMBER, Outcome, Parameter, Returns, STRING, awaiting, room_for,
};
use crate::files::path;
use crate::meter;
use crate::value::{Type, Value};

pub const FUNCTIONS: &[Function] = &[
    Function::new("basename", &[STRING], A_STRING, |a| string(base_name(a.text(0)))),
    Function::new("chomp", &[STRING], A_STRING, |a| string(a.text(0).trim_end_matches(['\r', '\n']))),
    Function::new("dirname", &[STRING], A_STRING, |a| string(&path::clean(a.text(0).trim_end_matches(|c| c != '/')))),
    Function::new("endswith", &[STRING, STRING], A_BOOL, |a| Ok(a.text(0).ends_with(a.text(1)).into())),
    Function::new("indent", &[NUMBER, STRING], A_STRING, indent),
    Function::new("join", &[STRING], A_STRING, join).then_any_number_of(Parameter::of(|| Type::list(Type::String))),
    Function::new("lower", &[STRING], A_STRING, |a| collect(a.text(0).chars().map(to_lower))),
    Function::new("split", &[STRING, STRING], Returns::Always(|| Type::list(Type::String)), split),
    Function::new("startswith", &[STRING.or_unknown(), STRING], A_BOOL, starts_with),
    Function::new("strcontains", &[STRING, STRING], A_BOOL, |a| Ok(a.text(0).contains(a.text(1)).into())),
    Function::new("strrev", &[STRING], A_STRING, reverse),
    Function::new("substr", &[STRING, NUMBER, NUMBER], A_STRING, substring),
    Function::new("title", &[STRING], A_STRING, title),
    Function::new("trim", &[STRING, STRING], A_STRING, trim),
    Function::new("trimprefix", &[STRING, STRING], A_STRING, |a| {
        string(a.text(0).strip_prefix(a.text(1)).unwrap_or(a.text(0)))
    }),
    Function::new("trimspace", &[STRING], A_STRING, |a| string(a.text(0).trim())),
    Function::new("trimsuffix", &[STRING, STRING], A_STRING, |a| {
        string(a.text(0).strip_suffix(a.text(1)).unwrap_or(a.text(0)))
    }),
    Function::new("upper", &[STRING], A_STRING, |a| collect(a.text(0).chars().map(to_upper))),
];

fn string(text: &str) -> Outcome {
    Ok(Value::string(text))
}

fn collect(characters: impl Iterator<Item = char>) -> Outcome {
    string(&characters.inspect(|_| meter::spend(1)).collect::<String>())
}

fn trim(arguments: &Arguments) -> Outcome {
    let unwanted = arguments.text(1);
    string(arguments.text(0).trim_matches(|c| meter::afford(1 + unwanted.len() / 16).is_ok() && unwanted.contains(c)))
}

fn base_name(path: &str) -> &str {
    let fallback = if path.is_empty() { "." } else { "/" };
    path.rsplit('/').find(|name| !name.is_empty()).unwrap_or(fallback)
}

fn indent(arguments: &Arguments) -> Outcome {
    let spaces = arguments.whole(0)?;
    if spaces < 0 {
        return Err(CallError::argument(0, "the number of spaces must not be negative"));
    }
    let mut indented = Buffer::default();
    for line in arguments.text(1).split_inclusive('\n') {
        indented.push(line)?;
        indented.repeat(' ', if line.ends_with('\n') { clamp(spaces) } else { 0 })?;
    }
    Ok(indented.into())
}

fn join(arguments: &Arguments) -> Outcome {
    if arguments.len() < 2 {
        return Err(CallError::new("it takes a separator and at least one list"));
    }
    if let Some(unknown) = arguments.iter().find_map(|list| awaiting(list, Type::String)) {
        return Ok(unknown);
    }
    let (mut joined, mut separator) = (Buffer::default(), "");
    for list in 1..arguments.len() {
        for (index, item) in arguments.items(list).iter().enumerate() {
            let null = || CallError::argument(list, format!("element {index} is null: drop nulls with compact()"));
            joined.push(separator)?;
            joined.push(item.as_str().ok_or_else(null)?)?;
            separator = arguments.text(0);
        }
    }
    Ok(joined.into())
}

fn split(arguments: &Arguments) -> Outcome {
    let (separator, text) = (arguments.text(0), arguments.text(1));
    // An empty separator parts code points, and does not match at the two ends.
    let pieces = text.split(separator).filter(|piece| !separator.is_empty() || !piece.is_empty());
    room_for(pieces.clone().count())?;
    Ok(Value::list(Type::String, pieces.inspect(|_| meter::spend(6)).map(Value::string)))
}

fn starts_with(arguments: &Arguments) -> Outcome {
    let wanted = arguments.text(1);
    let answer = match arguments[0].as_unknown().map(|unknown| unknown.prefix()) {
        Some(start) => (start.len() >= wanted.len()).then(|| start.starts_with(wanted)),
        None => Some(arguments.text(0).starts_with(wanted)),
    };
    Ok(answer.into())
}

fn reverse(arguments: &Arguments) -> Outcome {
    room_for(arguments.text(0).len())?;
    collect(graphemes(arguments.text(0)).collect::<Vec<_>>().into_iter().rev().flat_map(str::chars))
}

fn substring(arguments: &Arguments) -> Outcome {
    let (offset, length) = (arguments.whole(1)?, arguments.whole(2)?);
    let graphemes = graphemes(arguments.text(0));
    let start = match offset {
        0.. => clamp(offset),
        _ => graphemes.clone().count().saturating_sub(clamp(offset.saturating_neg())),
    };
    // From a negative offset, Terraform takes a length of zero for "all the rest".
    let count = if length < 0 || length == 0 && offset < 0 { usize::MAX } else { clamp(length) };
    collect(graphemes.skip(start).take(count).flat_map(str::chars))
}

fn clamp(count: i64) -> usize {
    usize::try_from(count).unwrap_or(usize::MAX)
}

fn title(arguments: &Arguments) -> Outcome {
    let mut starts_word = true;
    collect(arguments.text(0).chars().map(|c| {
        let cased = if starts_word { to_title(c) } else { c };
        starts_word = if c.is_ascii() { !c.is_ascii_alphanumeric() && c != '_' } else { c.is_whitespace() };
        cased
    }))
}

// Terraform maps one character to one, where Rust may give several: `upper("ß")` is "ß".

fn to_lower(c: char) -> char {
    c.to_lowercase().next().filter(|_| !is_recent_capital(c)).unwrap_or(c)
}

fn to_upper(c: char) -> char {
    let shifted = |by| char::from_u32(u32::from(c) + by);
    let mut upper = c.to_uppercase();
    let single = match c {
        'ᾀ'..='ᾇ' | 'ᾐ'..='ᾗ' | 'ᾠ'..='ᾧ' => shifted(8),
        'ᾳ' | 'ῃ' | 'ῳ' => shifted(9),
        _ if upper.len() == 1 => upper.next(),
        _ => None,
    };
    single.filter(|&upper| !is_recent_capital(upper)).unwrap_or(c)
}

/// Added to Unicode after version 15, which is Terraform's.
fn is_recent_capital(c: char) -> bool {
    matches!(u32::from(c), 0x1C89 | 0xA7CB..=0xA7CE | 0xA7D2 | 0xA7D4 | 0xA7DA | 0xA7DC | 0x10D50..=0x10D65 | 0x16EA0..=0x16EB8)
}

fn to_title(c: char) -> char {
    match c {
        'Ǆ'..='ǆ' => 'ǅ',
        'Ǉ'..='ǉ' => 'ǈ',
        'Ǌ'..='ǌ' => 'ǋ',
        'Ǳ'..='ǳ' => 'ǲ',
        // Georgian has capitals, but starts no word with one.
        'ა'..='ჿ' => c,
        _ => to_upper(c),
    }
}
