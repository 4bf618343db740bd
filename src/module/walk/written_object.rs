//! An evaluated block, or an object in one of its attributes, together with its schema and its source.

use rustc_hash::FxHashSet;

use crate::schema::{self, Nested, Nesting};
use crate::source::Span;
use crate::suggest::did_you_mean;
use crate::syntax::{Block, Body};
use crate::value::{Kind, Marks, Value};

#[derive(Clone)]
pub struct WrittenObject<'a> {
    /// It has the marks of everything around it.
    pub value: Value,
    pub schema: &'a schema::Block,
    pub written_as: WrittenAs<'a>,
    /// The last header of each kind of block that a dynamic block has made from an inexact value.
    pub inexact_blocks: &'a FxHashSet<Span>,
}

#[derive(Clone, Copy)]
pub enum WrittenAs<'a> {
    Block(&'a Body),
    /// It is a part of what the expression at this span gives.
    PartOf(Span),
}

/// Where an argument, a member of an object or a kind of nested block is written.
#[derive(Clone, Copy)]
pub struct Place {
    /// Its name, or else the nearest thing to that.
    pub name: Span,
    /// The code that gives its value.
    pub code: Span,
}

impl<'a> WrittenObject<'a> {
    /// The value under a name, with the marks of everything around it.
    pub fn get(&self, name: &str) -> Option<Value> {
        let value = self.value.get(name)?.clone().within(&self.value);
        if self.inexact_blocks.contains(&value.origin) { Some(value.marked(Marks::INEXACT)) } else { Some(value) }
    }

    pub fn place_of(&self, name: &str) -> Place {
        let origin = self.value.get(name).map_or(Span::NONE, |value| value.origin).or(self.value.origin);
        match self.written_as {
            WrittenAs::PartOf(code) => Place { name: if code.contains(origin) { origin } else { code }, code },
            WrittenAs::Block(body) => match body.attribute(name) {
                Some(argument) => Place { name: argument.name.span, code: argument.value.span },
                None => Place { name: origin, code: origin },
            },
        }
    }

    /// The header of the block, or the object within its expression.
    pub fn place(&self) -> Span {
        match self.written_as {
            WrittenAs::PartOf(code) if !code.contains(self.value.origin) => code,
            _ => self.value.origin,
        }
    }

    /// The nested blocks of one kind, or the objects in an attribute, as far as they are certain to be there.
    pub fn objects_in(&self, name: &str) -> Vec<WrittenObject<'a>> {
        let Some(nested) = self.schema_of_objects_in(name) else { return Vec::new() };
        let Some(whole) = self.get(name).and_then(|value| value.certain_part()) else { return Vec::new() };
        let values = if nested.nesting == Nesting::Single {
            vec![whole]
        } else {
            whole.parts().map(|part| part.clone().within(&whole)).collect()
        };
        let mut objects = Vec::new();
        for value in values {
            if value.as_entries().is_some() {
                let written_as = self.source_of(name, &value);
                objects.push(WrittenObject { value, schema: &nested.block, written_as, ..*self });
            }
        }
        objects
    }

    /// `None` also if the name is an attribute in one release and a block in another.
    fn schema_of_objects_in(&self, name: &str) -> Option<&'a Nested> {
        match (self.schema.attributes.get(name), self.schema.blocks.get(name)) {
            (Some(attribute), None) => attribute.members.as_ref(),
            (None, nested) => nested,
            (Some(_), Some(_)) => None,
        }
    }

    fn source_of(&self, name: &str, object: &Value) -> WrittenAs<'a> {
        if let WrittenAs::Block(body) = self.written_as
            && body.attribute(name).is_none()
            && let Some(block) = block_with_header(body, object.origin)
        {
            return WrittenAs::Block(block.generated_body());
        }
        WrittenAs::PartOf(self.place_of(name).code)
    }

    /// True for null, and for a kind of block of which none has been made. An attribute that is `[]` is set.
    pub fn is_absent(&self, name: &str, value: &Value) -> bool {
        let may_be_blocks = self.schema.blocks.contains_key(name)
            || self.schema.attributes.get(name).is_none_or(|attribute| attribute.takes_blocks);
        // An attribute has been converted to a list or a set, whereas blocks are a tuple.
        value.is_null() || may_be_blocks && matches!(value.kind, Kind::Tuple(_)) && value.parts().next().is_none()
    }

    /// Follows a path such as `disk.size` as far as there are blocks. Gives the last of them, and the rest of the path.
    pub fn follow<'p>(&self, path: &'p str) -> (WrittenObject<'a>, &'p str) {
        if let Some((first, rest)) = path.split_once('.')
            && let Some(inner) = self.objects_in(first).first()
        {
            return inner.follow(rest);
        }
        (self.clone(), path)
    }
}

/// Blocks are in the order of the source, unless an override file has replaced some.
fn block_with_header(body: &Body, header: Span) -> Option<&Block> {
    match body.blocks.binary_search_by_key(&header, Block::header) {
        Ok(position) => Some(&body.blocks[position]),
        Err(_) => body.blocks.iter().find(|block| block.header() == header),
    }
}

/// The names that an evaluated block sets and that its schema does not have.
pub fn unknown_names<'v>(block: &'v Value, schema: &'v schema::Block) -> impl Iterator<Item = &'v str> {
    let given_names = block.as_entries().unwrap_or_default().iter().map(|(name, _)| name.as_str());
    given_names.filter(|given| schema.lacks(given))
}

/// True if the block sets a name that is close to this one and is not in the schema. That is reported already.
pub fn is_misspelt(name: &str, block: &Value, schema: &schema::Block) -> bool {
    did_you_mean(name, unknown_names(block, schema)).is_some()
}

/// The fewest that some blocks or elements can turn out to be in a set, where equal ones count as one.
pub fn fewest_in_set(values: &[Value]) -> usize {
    values.iter().filter(|value| value.is_wholly_known()).collect::<FxHashSet<_>>().len()
}
