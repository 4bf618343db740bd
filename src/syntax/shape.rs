//! Plain JSON values to attributes, blocks and expressions.

use super::collection::make_key;
use super::mistakes::mistake;
use super::parser::Parser;
use super::{Attribute, Block, Body, Expr, ExprKind, Name};
use crate::source::{Fault, Span};
use rustc_hash::FxHashSet;

/// What a body holds, which JSON cannot tell by itself.
pub struct Shape {
    /// Each kind of block, with its number of labels. All other properties are attributes.
    pub blocks: &'static [(&'static str, usize, &'static Shape)],
    pub strings: Strings,
    /// The attributes whose strings are read in another way.
    pub except: &'static [(&'static str, Strings)],
}

impl Shape {
    /// The shape of a provider's own blocks, where there can be any.
    fn content(&self) -> Option<&'static Shape> {
        let (.., dynamic) = self.blocks.iter().find(|(kind, ..)| *kind == "dynamic")?;
        dynamic.blocks.first().map(|(.., content)| *content)
    }
}

/// How the strings in an attribute are read, nested ones and object keys included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strings {
    Literal,
    Template,
    /// In native syntax, as in `"type": "list(string)"`.
    Expression,
}

impl Parser<'_> {
    pub fn root_body(&mut self, root: Expr, shape: &Shape) -> Body {
        match root.kind {
            ExprKind::Object(_) => {}
            ExprKind::Tuple(_) if !shape.blocks.is_empty() => {}
            _ => {
                self.report(Fault::new(root.span, "this file must hold one JSON object"));
                return Body::default();
            }
        }
        self.json_body(root, shape)
    }

    fn json_body(&mut self, value: Expr, shape: &Shape) -> Body {
        let mut body = Body::default();
        for (name, mut value) in self.properties(value) {
            if let Some(&(_, labels, inner)) = shape.blocks.iter().find(|(kind, ..)| name.text == *kind) {
                self.json_blocks(&mut vec![name], labels, value, inner, &mut body.blocks);
            } else if name.text == "//" {
                continue;
            } else if let Some(content) = shape.content().filter(|_| holds_dynamic_block(&value)) {
                self.json_blocks(&mut vec![name], 0, value, content, &mut body.blocks);
            } else {
                let exception = shape.except.iter().find(|(attribute, _)| name.text == *attribute);
                let strings = exception.map_or(shape.strings, |&(_, strings)| strings);
                let may_be_block = shape.content().is_some();
                self.read_strings(&mut value, strings, may_be_block);
                body.attributes.push(Attribute { name, value });
            }
        }
        self.drop_repeats(&mut body);
        body
    }

    /// The properties of an object, or of all the objects in an array. Null has none.
    fn properties(&mut self, value: Expr) -> Vec<(Name, Expr)> {
        let mut properties = Vec::new();
        for object in one_or_many(value) {
            let ExprKind::Object(entries) = object.kind else {
                self.report(Fault::new(object.span, "expected a JSON object here, since this stands for a block"));
                continue;
            };
            properties.extend(entries.into_iter().filter_map(|(key, value)| match key.kind {
                ExprKind::String(text) => Some((Name { text, span: key.span }, value)),
                _ => None,
            }));
        }
        properties
    }

    /// Adds the blocks under a header: a kind and its labels so far. Each label is one more level of objects.
    fn json_blocks(&mut self, header: &mut Vec<Name>, labels: usize, value: Expr, shape: &Shape, out: &mut Vec<Block>) {
        let [kind, ..] = &header[..] else { return };
        if header.len() <= labels {
            let container = matches!(value.kind, ExprKind::Null | ExprKind::Tuple(_) | ExprKind::Object(_));
            let (span, properties) = (value.span, self.properties(value));
            if container && properties.is_empty() {
                let missing = format!("a {:?} block needs a name here", kind.text);
                self.report(mistake(span, missing, "add a property for each block, or remove this"));
            }
            for (label, value) in properties {
                header.push(label);
                self.json_blocks(header, labels, value, shape, out);
                header.pop();
            }
            return;
        }
        // Many blocks share the property that names their kind, so each is placed at its own last label.
        let kind = Name { text: kind.text.clone(), span: header.last().map_or(kind.span, |last| last.span) };
        for value in one_or_many(value) {
            let span = kind.span.to(value.span);
            let body = self.json_body(value, shape);
            out.push(Block { kind: kind.clone(), labels: header[1..].to_vec(), body, span });
        }
    }

    fn read_strings(&mut self, value: &mut Expr, strings: Strings, may_be_block: bool) {
        self.depth += 1;
        match &mut value.kind {
            ExprKind::String(text) if strings == Strings::Expression => {
                value.kind = self.embedded(text, value.span, |inner| inner.whole_expression());
            }
            ExprKind::String(text) if strings == Strings::Template && text.contains('{') => {
                value.kind = self.embedded(text, value.span, |inner| inner.whole_template());
            }
            ExprKind::Tuple(items) => items.iter_mut().for_each(|item| self.read_strings(item, strings, may_be_block)),
            ExprKind::Object(entries) => self.read_entries(entries, strings, may_be_block),
            _ => {}
        }
        self.depth -= 1;
    }

    fn read_entries(&mut self, entries: &mut [(Expr, Expr)], strings: Strings, may_be_block: bool) {
        let mut seen = FxHashSet::default();
        for (key, value) in entries {
            self.read_strings(key, strings, false);
            make_key(key);
            let is_repeat = matches!(&key.kind, ExprKind::String(text) if !seen.insert(text.clone()));
            if may_be_block && matches!(&key.kind, ExprKind::String(text) if text == "//") {
                self.read_possible_comment(value, strings, is_repeat);
                continue;
            }
            // Unlike native syntax, where the last one wins.
            if is_repeat {
                self.report(mistake(key.span, "this key is already in the object", "remove one of the two"));
            }
            self.read_strings(value, strings, may_be_block);
        }
    }

    /// What only a comment could be becomes `Invalid`. That is a fault only if a schema shows that it is no comment.
    fn read_possible_comment(&mut self, value: &mut Expr, strings: Strings, is_repeat: bool) {
        let mut aside = Parser::new("", value.span.start);
        aside.depth = self.depth;
        aside.read_strings(value, strings, false);
        if is_repeat || !aside.into_faults().is_empty() {
            value.kind = ExprKind::Invalid;
        }
    }

    /// Parses a string's contents. After a JSON escape, spans fall a little early, but stay within the string.
    fn embedded(&mut self, text: &str, string: Span, read: fn(&mut Parser) -> Expr) -> ExprKind {
        let mut inner = Parser::new(text, string.start.saturating_add(1));
        inner.depth = self.depth;
        let expr = read(&mut inner);
        inner.into_faults().into_iter().for_each(|fault| self.report(fault));
        expr.kind
    }
}

/// Only a schema tells a provider's block from an argument, unless there is a dynamic block somewhere in it.
fn holds_dynamic_block(value: &Expr) -> bool {
    fn under<'a>(value: &'a Expr, name: &'a str) -> impl Iterator<Item = &'a Expr> {
        let entries = value.walk().flat_map(|it| if let ExprKind::Object(all) = &it.kind { &all[..] } else { &[] });
        entries.filter(move |(key, _)| matches!(&key.kind, ExprKind::String(key) if key == name)).map(|(_, it)| it)
    }
    under(value, "dynamic")
        .any(|dynamic| ["for_each", "content"].iter().all(|name| under(dynamic, name).next().is_some()))
}

fn one_or_many(value: Expr) -> Vec<Expr> {
    match value.kind {
        ExprKind::Null => Vec::new(),
        ExprKind::Tuple(items) => items,
        _ => vec![value],
    }
}
