//! JSON to values in one pass, with every digit kept.

use super::{JsonError, Mask, Raw, Reader};
use crate::limits::NESTING;
use crate::source::Str;
use crate::value::{Marks, Number, Type, Value};

/// As `jsondecode`: arrays become tuples, and objects become objects.
pub fn decode(text: &str) -> Result<Value, JsonError> {
    Decoder::PLAIN.decode(Raw::whole(text)?, Attributes::All)
}

/// Which attributes of the outermost object to decode.
#[derive(Clone, Copy)]
pub enum Attributes<'a> {
    All,
    Named(&'a [&'a str]),
    /// Those whose name and JSON pass a test.
    Passing(&'a dyn Fn(&str, &str) -> bool),
}

#[derive(Clone, Copy)]
pub struct Decoder<'a> {
    unknown: &'a Mask<'a>,
    sensitive: &'a Mask<'a>,
    depth: usize,
}

impl<'a> Decoder<'a> {
    pub const PLAIN: Decoder<'static> = Decoder::new(&Mask::Nothing, &Mask::Nothing);

    pub const fn new(unknown: &'a Mask<'a>, sensitive: &'a Mask<'a>) -> Decoder<'a> {
        Decoder { unknown, sensitive, depth: 0 }
    }

    pub fn decode(self, raw: Raw, attributes: Attributes) -> Result<Value, JsonError> {
        self.value(&mut Reader::new(raw.text()), attributes)
    }

    fn value(self, reader: &mut Reader, attributes: Attributes) -> Result<Value, JsonError> {
        let first = shallow(reader.peek().filter(|_| self.depth <= NESTING))?;
        let value = match first {
            _ if self.unknown.covers(first) => shallow(reader.raw()).map(|_| Value::unknown(Type::Dynamic))?,
            b'{' => self.object(reader, attributes)?,
            b'[' => self.tuple(reader)?,
            b'"' => Value::string(&*shallow(reader.string())?),
            _ => match (first, shallow(reader.raw())?.text()) {
                (b'n', _) => Value::null(Type::Dynamic),
                (b't' | b'f', _) => (first == b't').into(),
                (_, digits) => Number::parse(digits).map_err(|_| JsonError::NumberOutOfRange)?.into(),
            },
        };
        Ok(if self.sensitive.covers(first) { value.marked(Marks::SENSITIVE) } else { value })
    }

    fn tuple(self, reader: &mut Reader) -> Result<Value, JsonError> {
        let mut items = Vec::new();
        shallow(reader.enter())?;
        while shallow(reader.has_part(b']'))? {
            let (unknown, sensitive) = (self.unknown.item(items.len()), self.sensitive.item(items.len()));
            items.push(Decoder { unknown, sensitive, depth: self.depth + 1 }.value(reader, Attributes::All)?);
        }
        if let Mask::Items(unknowns) = self.unknown {
            let missing = &unknowns[unknowns.partition_point(|(index, _)| *index < items.len())..];
            items.extend(missing.iter().map(|(index, _)| missing_value(self.sensitive.item(*index))));
        }
        Ok(Value::tuple(items))
    }

    fn object(self, reader: &mut Reader, attributes: Attributes) -> Result<Value, JsonError> {
        let mut pairs: Vec<(Str, Value)> = Vec::new();
        let only = if let Attributes::Named(names) = attributes { Some(names) } else { None };
        shallow(reader.enter())?;
        while let Some(name) = shallow(reader.next_member(only))? {
            let (unknown, sensitive) = (self.unknown.attribute(&name), self.sensitive.attribute(&name));
            let inner = Decoder { unknown, sensitive, depth: self.depth + 1 };
            let value = match attributes {
                Attributes::Passing(test) => match shallow(reader.raw())? {
                    raw if test(&name, raw.text()) => inner.decode(raw, Attributes::All)?,
                    _ => continue,
                },
                _ => inner.value(reader, Attributes::All)?,
            };
            pairs.push((Str::new(&*name), value));
        }
        pairs.sort_by(|a, b| a.0.cmp(&b.0));
        if pairs.array_windows().any(|[a, b]| a.0 == b.0 && a.1.ty() != b.1.ty()) {
            return Err(JsonError::RepeatedKey);
        }
        let Mask::Attributes(unknowns) = self.unknown else { return Ok(Value::object(pairs)) };
        let mut known = pairs.into_iter().peekable();
        let mut all = Vec::with_capacity(known.len() + unknowns.len());
        for (name, _) in unknowns {
            while let Some(earlier) = known.next_if(|(own, _)| **own < **name) {
                all.push(earlier);
            }
            if known.peek().is_none_or(|(own, _)| **own != **name) {
                all.push((Str::new(&**name), missing_value(self.sensitive.attribute(name))));
            }
        }
        all.extend(known);
        Ok(Value::object(all))
    }
}

/// A plan leaves an unknown part out of its value.
fn missing_value(sensitive: &Mask) -> Value {
    let marks = if matches!(sensitive, Mask::Nothing) { Marks::empty() } else { Marks::SENSITIVE };
    Value::unknown(Type::Dynamic).marked(marks)
}

/// The text is well formed, so only its depth can be at fault.
fn shallow<T>(read: Option<T>) -> Result<T, JsonError> {
    read.ok_or(JsonError::TooDeep)
}
