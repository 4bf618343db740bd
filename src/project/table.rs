//! Reading one body of `tfgate.hcl`, strictly.

use std::collections::BTreeMap;

use crate::eval::{Constants, Evaluator, Reference, Runtime, Scope};
use crate::source::{Fault, Span, Str};
use crate::suggest::respelling;
use crate::syntax::{Block, Body, Name};
use crate::value::{Value, normalize};

#[derive(Clone, Copy)]
pub struct Table<'a> {
    pub body: &'a Body,
    pub runtime: &'a Runtime<'a>,
    /// The value of `each.key`, where there is one.
    pub key: Option<&'a str>,
}

/// A string, and where it is written.
pub type Text = Name;

impl<'a> Table<'a> {
    pub fn of(self, block: &'a Block) -> Table<'a> {
        Table { body: &block.body, ..self }
    }

    /// A fault for everything but these attributes, and these blocks with one label.
    pub fn strays(self, attributes: &[&str], blocks: &[&str]) -> Vec<Fault> {
        let unknown = |name: &Name| {
            let known = || attributes.iter().chain(blocks).copied();
            let list = || format!("the settings here are {}", known().collect::<Vec<_>>().join(", "));
            let meant = respelling(&name.text, known());
            Fault::new(name.span, format!("there is no setting \"{}\"", name.text))
                .help(meant.is_none().then(list))
                .suggest(meant)
        };
        let as_block = |name: &Name| Fault::new(name.span, format!("write this as {} \"NAME\" {{ ... }}", name.text));
        let in_attributes = self.body.attributes.iter().filter_map(|attribute| match attribute.name.text.as_str() {
            name if attributes.contains(&name) => None,
            name if blocks.contains(&name) => Some(as_block(&attribute.name)),
            _ => Some(unknown(&attribute.name)),
        });
        let in_blocks = self.body.blocks.iter().filter_map(|block| match block.kind.text.as_str() {
            kind if blocks.contains(&kind) => (block.labels.len() != 1).then(|| as_block(&block.kind)),
            kind if attributes.contains(&kind) => {
                Some(Fault::new(block.header(), format!("write this as {kind} = ...")))
            }
            _ => Some(unknown(&block.kind)),
        });
        in_attributes.chain(in_blocks).collect()
    }

    /// An attribute's value, as `read` takes it. A refusal says that it must be `wanted`.
    pub fn get<T>(self, name: &str, wanted: &str, read: impl FnOnce(&Value) -> Option<T>) -> Result<Option<T>, Fault> {
        let Some(expr) = self.body.expr(name) else { return Ok(None) };
        let value = Evaluator::new(&self, self.runtime).first_result(expr)?;
        let refusal = || Fault::new(expr.span, format!("{name} must be {wanted}"));
        read(&value).map(Some).ok_or_else(refusal)
    }

    pub fn flag(self, name: &str) -> Result<Option<bool>, Fault> {
        self.get(name, "true or false", Value::as_bool)
    }

    pub fn text(self, name: &str) -> Result<Option<Text>, Fault> {
        self.get(name, "a string that is not empty", |value| self.as_text(name, value))
    }

    pub fn texts(self, name: &str) -> Result<Vec<Text>, Fault> {
        let read = |list: &Value| list.as_items()?.iter().map(|item| self.as_text(name, item)).collect();
        Ok(self.get(name, "a list of strings that are not empty", read)?.unwrap_or_default())
    }

    pub fn names(self, name: &str) -> Result<Vec<Str>, Fault> {
        Ok(self.texts(name)?.into_iter().map(|name| name.text).collect())
    }

    pub fn entries(self, name: &str) -> Result<BTreeMap<Str, Value>, Fault> {
        let read = |object: &Value| Some(object.as_entries()?.iter().cloned().collect::<BTreeMap<_, _>>());
        Ok(self.get(name, "an object, as in { name = \"value\" }", read)?.unwrap_or_default())
    }

    fn as_text(self, name: &str, value: &Value) -> Option<Text> {
        let span = value.origin.or(self.body.expr(name).map_or(Span::NONE, |expr| expr.span));
        let text = value.as_str().filter(|text| !text.trim().is_empty())?;
        Some(Text { text: self.as_spelt(text, span), span })
    }

    /// Evaluation joins a letter and its accent into one character, but a file's name may have them apart.
    fn as_spelt(self, text: &Str, span: Span) -> Str {
        let source = self.runtime.files.sources.find(span);
        let written = source.as_ref().map_or("", |source| source.slice(span).trim_matches('"'));
        let written = Str::from(written.replace("${each.key}", self.key.unwrap_or_default()));
        if normalize(written.clone()) == *text { written } else { text.clone() }
    }
}

impl Scope for Table<'_> {
    fn resolve(&self, reference: Reference) -> Result<(Value, usize), Fault> {
        match (reference.name.as_str(), reference.attribute(0).map(Str::as_str), self.key) {
            ("each", Some("key"), Some(key)) => Ok((Value::string(key), 1)),
            ("each", ..) => {
                Err(Fault::new(reference.span, "there is only each.key, and only in an environment with * in its name"))
            }
            _ => Constants.resolve(reference),
        }
    }
}
