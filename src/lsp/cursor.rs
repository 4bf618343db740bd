//! What is at a place in a document's tree.

use crate::eval::{Reference, references};
use crate::source::{Span, Str};
use crate::syntax::{Attribute, Block, Body, Expr, ExprKind};
use crate::value::PathStep;

pub struct Cursor<'a> {
    at: Span,
    /// The blocks around it, the outermost first.
    pub blocks: Vec<&'a Block>,
    /// The body of the innermost block, or else that of the file.
    pub body: &'a Body,
    pub attribute: Option<&'a Attribute>,
    /// The lists and objects around it within the attribute, the outermost first.
    pub collections: Vec<EnclosingCollection<'a>>,
    /// The attribute's name or the object's key that it is on.
    pub name: Option<Span>,
    /// The part of the innermost collection that it is in, or else the attribute's value. On a name there is none.
    pub value: Option<&'a Expr>,
}

pub struct EnclosingCollection<'a> {
    expr: &'a Expr,
    /// The index or the key that leads towards the cursor.
    pub step: PathStep,
}

/// An item of a list, or an entry of an object.
struct Element<'a> {
    step: PathStep,
    /// An item has no key, so for it this is `Span::NONE`.
    key_span: Span,
    value: &'a Expr,
}

impl<'a> Cursor<'a> {
    pub fn at(file: &'a Body, offset: u32) -> Cursor<'a> {
        let at = Span { start: offset, end: offset };
        let mut blocks = Vec::new();
        let mut body = file;
        while let Some(block) = body.blocks.iter().find(|block| block.span.contains(at)) {
            blocks.push(block);
            body = &block.body;
        }
        let is_at_cursor =
            |attribute: &&Attribute| attribute.name.span.contains(at) || attribute.value.span.contains(at);
        let attribute = body.attributes.iter().find(is_at_cursor);
        let mut cursor = Cursor { at, blocks, body, attribute, collections: Vec::new(), name: None, value: None };
        if let Some(attribute) = attribute {
            cursor.enter_attribute(attribute);
        }
        cursor
    }

    /// Goes down through the attribute's lists and objects, to the name or the value that the cursor is on.
    fn enter_attribute(&mut self, attribute: &'a Attribute) {
        let mut name = attribute.name.span;
        let mut value = &attribute.value;
        while !name.contains(self.at) {
            let Some(element) = element_at(value, self.at) else {
                self.value = Some(value);
                return;
            };
            self.collections.push(EnclosingCollection { expr: value, step: element.step });
            name = element.key_span;
            value = element.value;
        }
        self.name = Some(name);
    }

    /// The innermost reference at the cursor. A name that a `for` binds is not a reference.
    pub fn reference(&self) -> Option<Reference<'a>> {
        let all = references(&self.attribute?.value);
        all.into_iter().rfind(|reference| reference.span.contains(self.at))
    }

    /// The names that are set in the innermost object, or else in the body.
    pub fn sibling_names(&self) -> Vec<&'a Str> {
        let Some(innermost) = self.collections.last() else {
            return self.body.attributes.iter().map(|attribute| &attribute.name.text).collect();
        };
        let mut names = Vec::new();
        if let ExprKind::Object(entries) = &innermost.expr.kind {
            for (key, _) in entries {
                if let ExprKind::String(name) = &key.kind {
                    names.push(name);
                }
            }
        }
        names
    }
}

/// The element of a list or an object that a place is in. An entry whose key is computed does not count.
fn element_at(collection: &Expr, at: Span) -> Option<Element<'_>> {
    match &collection.kind {
        ExprKind::Tuple(items) => {
            let index = items.iter().position(|item| item.span.contains(at))?;
            Some(Element { step: PathStep::Index(index), key_span: Span::NONE, value: &items[index] })
        }
        ExprKind::Object(entries) => {
            for (key, value) in entries {
                if let ExprKind::String(name) = &key.kind
                    && (key.span.contains(at) || value.span.contains(at))
                {
                    return Some(Element { step: PathStep::Key(name.clone()), key_span: key.span, value });
                }
            }
            None
        }
        _ => None,
    }
}
