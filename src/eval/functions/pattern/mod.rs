//! Regular expressions in Go's syntax: `regex`, `regexall` and `replace`.

mod class;
mod translate;

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use self::translate::translate;
use super::buffer::{Buffer, check_size};
use super::cursor::Cursor;
use super::{A_STRING, Arguments, CallError, Function, Outcome, Returns, STRING, room_for};
use crate::matcher::{Match, Matcher};
use crate::source::Str;
use crate::value::{Type, Value};
use crate::{limits, meter};

pub const FUNCTIONS: &[Function] = &[
    Function::new("regex", &[STRING, STRING], Returns::Depending(match_type), first_match),
    Function::new("regexall", &[STRING, STRING], Returns::Depending(|a| match_type(a).map(Type::list)), all_matches),
    Function::new("replace", &[STRING, STRING, STRING], A_STRING, replace),
];

/// Whether the pattern matches somewhere in the text. `None` if it is valid, but too large for us to run.
pub fn is_match(pattern: &str, text: &str) -> Outcome<Option<bool>> {
    Ok(Pattern::compile(pattern, text, 0)?.regex.as_ref().map(|regex| regex.is_match(text)))
}

struct Pattern {
    /// `None` if Go accepts the pattern but it is too large for us.
    regex: Option<Matcher>,
    /// The name of each capturing group, or an empty one.
    groups: Vec<Str>,
    /// A search may read far past the match that it reports, so finding every match may take quadratic time.
    may_overshoot: bool,
}

impl Pattern {
    /// The pattern in this argument, fit to search this text.
    fn compile(source: &str, text: &str, argument: usize) -> Outcome<Rc<Pattern>> {
        thread_local! {
            static COMPILED: RefCell<FxHashMap<(Str, Str), Rc<Pattern>>> = RefCell::default();
        }
        let key = (Str::from(source), class::alphabet(text));
        let pattern = COMPILED.with_borrow_mut(|compiled| {
            if let Some(pattern) = compiled.get(&key) {
                return Outcome::Ok(pattern.clone());
            }
            let pattern = Rc::new(Pattern::new(source, &key.1, argument)?);
            if compiled.len() >= limits::PATTERNS_KEPT {
                compiled.clear();
            }
            Ok(compiled.entry(key).or_insert(pattern).clone())
        })?;
        meter::afford(pattern.regex.as_ref().map_or(0, |regex| regex.steps_for(text.len())))?;
        Ok(pattern)
    }

    fn new(source: &str, alphabet: &str, argument: usize) -> Outcome<Pattern> {
        meter::afford(source.len().saturating_mul(100 + alphabet.len()))?;
        let invalid = |fault| CallError::argument(argument, format!("the pattern is not valid: {fault}"));
        let (translated, groups) = translate(source, alphabet).map_err(invalid)?;
        let has_choice = ["|", ")?", ")*", ")+", "){"].iter().any(|choice| source.contains(choice));
        let may_overshoot = has_choice && (source.contains(['*', '+']) || source.contains(",}"));
        Ok(Pattern { regex: Matcher::regex(&translated), groups, may_overshoot })
    }

    /// Each match in turn, as long as there are steps left to search with.
    fn each_match<'t>(
        &self,
        regex: &Matcher,
        text: &'t str,
        mut take: impl FnMut(Match<'t>) -> Outcome<()>,
    ) -> Outcome<()> {
        let mut from = 0;
        regex.matches(text).try_for_each(|captures| {
            if self.may_overshoot {
                // Real patterns read little twice, so a high price for it only stops a blow-up sooner.
                let twice = (from + regex.bytes_read(text, from)).saturating_sub(captures.range.end);
                meter::spend(regex.steps_for(twice.saturating_mul(32).saturating_add(1)));
            }
            from = captures.range.end;
            meter::afford(2 * meter::EXPRESSION + self.groups.len())?;
            take(captures)
        })
    }

    /// For `regex` and `regexall`, whose result has no room for both named and unnamed groups.
    fn for_extraction(arguments: &Arguments) -> Outcome<Rc<Pattern>> {
        let pattern = Pattern::compile(arguments.text(0), arguments.text(1), 0)?;
        if pattern.has_names() && pattern.groups.iter().any(|name| name.is_empty()) {
            return Err(CallError::argument(0, "name every group or none: (?:...) groups without capturing"));
        }
        Ok(pattern)
    }

    fn has_names(&self) -> bool {
        self.groups.iter().any(|name| !name.is_empty())
    }

    fn match_type(&self) -> Type {
        self.shape(|_| Value::null(Type::String)).ty()
    }

    fn extract(&self, captures: &Match) -> Value {
        self.shape(|group| captures.group(group).map_or(Value::null(Type::String), Value::string))
    }

    /// The whole match if there are no groups, else an object or a tuple of theirs.
    fn shape(&self, group: impl Fn(usize) -> Value) -> Value {
        let captured = (1..=self.groups.len()).map(&group);
        match self.groups.as_slice() {
            [] => group(0),
            names if self.has_names() => Value::object(names.iter().cloned().zip(captured)),
            _ => Value::tuple(captured),
        }
    }

    /// Writes a replacement, with `$1`, `$name` and `${name}` filled in.
    fn expand(&self, out: &mut Buffer, replacement: &str, captures: &Match) -> Outcome<()> {
        let mut rest = Cursor(replacement);
        while let Some(text) = rest.take_until("$") {
            out.push(text)?;
            let name = if rest.skip("$") { None } else { take_group_name(&mut rest) };
            out.push(name.map_or("$", |name| self.captured(name, captures)))?;
        }
        out.push(rest.0)
    }

    fn captured<'t>(&self, name: &str, captures: &Match<'t>) -> &'t str {
        let found = match name.parse() {
            Ok(number) if name == "0" || !name.starts_with('0') => captures.group(number),
            _ => self.groups.iter().zip(1..).filter(|(group, _)| *group == name).find_map(|(_, n)| captures.group(n)),
        };
        found.unwrap_or_default()
    }
}

fn take_group_name<'a>(rest: &mut Cursor<'a>) -> Option<&'a str> {
    let mut ahead = *rest;
    let braced = ahead.skip("{");
    let name = ahead.take_while(|c| c.is_alphanumeric() || c == '_');
    (!name.is_empty() && (!braced || ahead.skip("}"))).then(|| {
        *rest = ahead;
        name
    })
}

fn match_type(arguments: &Arguments) -> Outcome<Type> {
    if arguments[0].is_known() { Ok(Pattern::for_extraction(arguments)?.match_type()) } else { Ok(Type::Dynamic) }
}

fn first_match(arguments: &Arguments) -> Outcome {
    let pattern = Pattern::for_extraction(arguments)?;
    let Some(regex) = &pattern.regex else { return Ok(Value::unseen(pattern.match_type())) };
    let captures =
        regex.matches(arguments.text(1)).next().ok_or_else(|| CallError::new("the pattern does not match"))?;
    Ok(pattern.extract(&captures))
}

fn all_matches(arguments: &Arguments) -> Outcome {
    let pattern = Pattern::for_extraction(arguments)?;
    let Some(regex) = &pattern.regex else { return Ok(Value::unseen(Type::list(pattern.match_type()))) };
    let (mut matches, mut bytes) = (Vec::new(), 0usize);
    pattern.each_match(regex, arguments.text(1), |captures| {
        let found = pattern.extract(&captures);
        bytes = bytes.saturating_add(found.size().bytes as usize);
        check_size(bytes)?;
        room_for(matches.len().saturating_mul(pattern.groups.len() + 1))?;
        matches.push(found);
        Ok(())
    })?;
    Ok(Value::list(pattern.match_type(), matches))
}

fn replace(arguments: &Arguments) -> Outcome {
    let (text, sought, replacement) = (arguments.text(0), arguments.text(1), arguments.text(2));
    let (mut out, mut copied) = (Buffer::default(), 0);
    if let Some(source) = sought.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) {
        let pattern = Pattern::compile(source, text, 1)?;
        let Some(regex) = &pattern.regex else { return Ok(Value::unseen(Type::String)) };
        pattern.each_match(regex, text, |captures| {
            out.push(&text[copied..captures.range.start])?;
            pattern.expand(&mut out, replacement, &captures)?;
            copied = captures.range.end;
            Ok(())
        })?;
    } else {
        for (start, _) in text.match_indices(sought) {
            out.push(&text[copied..start])?;
            out.push(replacement)?;
            copied = start + sought.len();
        }
    }
    out.push(&text[copied..])?;
    Ok(out.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_valid_pattern_that_is_too_large_has_no_answer() {
        assert_eq!(is_match("^[a-z]+$", "abc").unwrap(), Some(true));
        assert_eq!(is_match(&format!("{}a{}", "(".repeat(900), ")".repeat(900)), "a").unwrap(), None);
        assert!(is_match("(", "a").is_err());
    }
}
