//! Builds a value from a YAML parser's events.

use rustc_hash::FxHashMap;
use saphyr_parser::{Event, ScalarStyle, Tag};

use super::events::Events;
use super::invalid;
use super::scalar::{resolve, unsupported_tag};
use crate::eval::functions::buffer::check_document;
use crate::eval::functions::{Arguments, CallError, Outcome, room_for};
use crate::limits::{self, Limit};
use crate::meter;
use crate::source::Str;
use crate::value::{Kind, Type, Value};

pub fn decode(arguments: &Arguments) -> Outcome {
    decode_text(arguments.text(0), false)
}

/// Older releases read `1_000` as a number.
pub fn decode_with_underscores(arguments: &Arguments) -> Outcome {
    decode_text(arguments.text(0), true)
}

fn decode_text(text: &str, allows_underscores: bool) -> Outcome {
    check_document(text, 4)?;
    let mut reader =
        Reader { events: Events::new(text)?, anchors: FxHashMap::default(), elements: 0, allows_underscores };
    match reader.document() {
        Err(error) if error.fatal => Err(error),
        _ if reader.events.is_ambiguous => Ok(Value::unseen(Type::Dynamic)),
        Ok(value) => Ok(value),
        Err(error) => Err(CallError {
            message: format!("on line {} of the YAML, {}", reader.events.line, error.message),
            ..error
        }),
    }
}

struct Reader<'a> {
    events: Events<'a>,
    anchors: FxHashMap<usize, Value>,
    /// How many have been made so far, counting those that merges copy.
    elements: usize,
    allows_underscores: bool,
}

impl Reader<'_> {
    fn document(&mut self) -> Outcome {
        let (Event::StreamStart, Event::DocumentStart(_)) = (self.events.take()?, self.events.take()?) else {
            return Err(invalid("there is no document: write {} for an empty one"));
        };
        let value = self.next_node(0)?;
        match (self.events.take()?, self.events.take()?) {
            (Event::DocumentEnd, Event::StreamEnd) => Ok(value),
            _ => Err(invalid("a second document starts: decode one at a time")),
        }
    }

    fn next_node(&mut self, depth: usize) -> Outcome {
        self.events.take().and_then(|event| self.node(event, depth))
    }

    fn node(&mut self, event: Event, depth: usize) -> Outcome {
        check_depth(depth)?;
        self.count(1)?;
        let is = |tag: &Option<_>, expected| name_of(tag.as_deref()).is_none_or(|name| name == expected);
        let (value, anchor) = match event {
            Event::Scalar(text, style, anchor, tag) => {
                (scalar(&text, style, tag.as_deref(), self.allows_underscores)?, anchor)
            }
            Event::SequenceStart(anchor, tag) if is(&tag, "seq") => (self.sequence(depth + 1)?, anchor),
            Event::MappingStart(anchor, tag) if is(&tag, "map") => (self.mapping(depth + 1)?, anchor),
            Event::Alias(anchor) => {
                let unfinished = || invalid("an alias must refer to a value that ends before it");
                (self.anchors.get(&anchor).ok_or_else(unfinished)?.clone(), 0)
            }
            _ => return Err(unsupported_tag()),
        };
        // Aliases share their value, so a small text can stand for a huge one.
        check_depth(depth + usize::from(value.size().depth))?;
        value.size().check()?;
        if anchor != 0 {
            self.anchors.insert(anchor, value.clone());
        }
        Ok(value)
    }

    fn count(&mut self, elements: usize) -> Outcome<()> {
        meter::spend(4 * meter::EXPRESSION + elements);
        self.elements += elements;
        room_for(self.elements)
    }

    fn sequence(&mut self, depth: usize) -> Outcome {
        let mut items = Vec::new();
        loop {
            match self.events.take()? {
                Event::SequenceEnd => return Ok(Value::tuple(items)),
                event => items.push(self.node(event, depth)?),
            }
        }
    }

    /// Unlike in YAML itself, a merge overrides the keys before it.
    fn mapping(&mut self, depth: usize) -> Outcome {
        let mut pairs = Vec::new();
        loop {
            match self.events.take()? {
                Event::MappingEnd => return Ok(Value::object(pairs)),
                Event::Scalar(text, _, _, None) if text == "<<" => {
                    let merged = self.next_node(depth)?;
                    let entries = merged.as_entries().ok_or_else(|| invalid("<< must be given one mapping"))?;
                    self.count(entries.len())?;
                    pairs.extend_from_slice(entries);
                }
                Event::Scalar(text, style, _, tag) => {
                    pairs.push((
                        key(&scalar(&text, style, tag.as_deref(), self.allows_underscores)?)?,
                        self.next_node(depth)?,
                    ));
                }
                _ => return Err(invalid("a key must be a string, not a collection or an alias")),
            }
        }
    }
}

fn check_depth(depth: usize) -> Outcome<()> {
    if depth > limits::NESTING { Err(Limit::Nesting.into()) } else { Ok(()) }
}

/// `int` for `!!int`. A tag that is not one of YAML's own has an empty name.
fn name_of(tag: Option<&Tag>) -> Option<&str> {
    tag.map(|tag| match tag.is_yaml_core_schema() {
        true => &tag.suffix,
        false => tag.suffix.strip_prefix("tag:yaml.org,2002:").filter(|_| tag.handle.is_empty()).unwrap_or(""),
    })
}

fn scalar(text: &str, style: ScalarStyle, tag: Option<&Tag>, allows_underscores: bool) -> Outcome {
    let is_quoted = matches!(style, ScalarStyle::SingleQuoted | ScalarStyle::DoubleQuoted);
    let value = resolve(text, name_of(tag), is_quoted, allows_underscores)?;
    // A block is read as plain text is and then made a string again, so that `yes` ends as "true".
    let is_block = matches!(style, ScalarStyle::Literal | ScalarStyle::Folded);
    Ok(if is_block && tag.is_none() { value.convert(&Type::String).unwrap_or(value) } else { value })
}

fn key(value: &Value) -> Outcome<Str> {
    match value.convert(&Type::String).map(|key| key.kind) {
        Ok(Kind::String(text)) => Ok(text),
        _ => Err(invalid("a key must not be null: quote it")),
    }
}
