//! Reading the attributes of `tfgate.hcl`, or of one of its blocks, strictly.

use std::collections::BTreeMap;

use crate::eval::{Constants, Evaluator, Reference, Runtime, Scope};
use crate::source::{Fault, Span, Str};
use crate::suggest::respelling;
use crate::syntax::{Block, Body, Name};
use crate::value::{Value, normalize};

#[derive(Clone, Copy)]
pub struct SettingsBody<'a> {
    pub body: &'a Body,
    pub runtime: &'a Runtime<'a>,
    /// The value of `each.key`, in an environment with a `*` in its name.
    pub each_key: Option<&'a str>,
}

/// A string, and where it is written.
pub type WrittenText = Name;

impl<'a> SettingsBody<'a> {
    pub fn inside(self, block: &'a Block) -> SettingsBody<'a> {
        SettingsBody { body: &block.body, ..self }
    }

    /// A fault for everything in the body but these attributes, and these kinds of block with one label.
    pub fn unexpected_contents(self, attributes: &[&str], blocks: &[&str]) -> Vec<Fault> {
        let known_names = [attributes, blocks].concat();
        let mut faults = Vec::new();
        for attribute in &self.body.attributes {
            let name = attribute.name.text.as_str();
            if blocks.contains(&name) {
                faults.push(must_be_block(&attribute.name));
            } else if !attributes.contains(&name) {
                faults.push(no_such_setting(&attribute.name, &known_names));
            }
        }
        for block in &self.body.blocks {
            let kind = block.kind.text.as_str();
            if attributes.contains(&kind) {
                faults.push(Fault::new(block.header(), format!("write this as {kind} = ...")));
            } else if !blocks.contains(&kind) {
                faults.push(no_such_setting(&block.kind, &known_names));
            } else if block.labels.len() != 1 {
                faults.push(must_be_block(&block.kind));
            }
        }
        faults
    }

    /// Evaluates an attribute, if it is set, and converts it. If that gives `None`, the fault says what was `expected`.
    pub fn get<T>(
        self,
        name: &str,
        expected: &str,
        convert: impl FnOnce(&Value) -> Option<T>,
    ) -> Result<Option<T>, Fault> {
        let Some(expr) = self.body.expr(name) else { return Ok(None) };
        let value = Evaluator::new(&self, self.runtime).first_result(expr)?;
        match convert(&value) {
            Some(converted) => Ok(Some(converted)),
            None => Err(Fault::new(expr.span, format!("{name} must be {expected}"))),
        }
    }

    pub fn flag(self, name: &str) -> Result<Option<bool>, Fault> {
        self.get(name, "true or false", Value::as_bool)
    }

    pub fn text(self, name: &str) -> Result<Option<WrittenText>, Fault> {
        self.get(name, "a string that is not empty", |value| self.as_text(name, value))
    }

    /// A list of strings. It is empty if the attribute is not set.
    pub fn texts(self, name: &str) -> Result<Vec<WrittenText>, Fault> {
        let convert = |list: &Value| list.as_items()?.iter().map(|item| self.as_text(name, item)).collect();
        Ok(self.get(name, "a list of strings that are not empty", convert)?.unwrap_or_default())
    }

    /// As `texts`, without the places.
    pub fn names(self, name: &str) -> Result<Vec<Str>, Fault> {
        Ok(self.texts(name)?.into_iter().map(|written| written.text).collect())
    }

    /// An object's entries. There are none if the attribute is not set.
    pub fn entries(self, name: &str) -> Result<BTreeMap<Str, Value>, Fault> {
        let convert = |object: &Value| Some(object.as_entries()?.iter().cloned().collect());
        Ok(self.get(name, "an object, as in { name = \"value\" }", convert)?.unwrap_or_default())
    }

    pub fn as_text(self, attribute: &str, value: &Value) -> Option<WrittenText> {
        let text = value.as_str()?;
        if text.trim().is_empty() {
            return None;
        }
        let span = value.origin.or(self.body.expr(attribute)?.span);
        Some(WrittenText { text: self.without_normalisation(text, span), span })
    }

    /// Evaluation joins a letter and its accent into one character, but a file's name may have them apart.
    /// So this gives the string as it is written, if that is the only difference.
    fn without_normalisation(self, evaluated: &Str, span: Span) -> Str {
        let Some(source) = self.runtime.files.sources.find(span) else { return evaluated.clone() };
        let between_quotes = source.slice(span).trim_matches('"');
        let written = Str::from(between_quotes.replace("${each.key}", self.each_key.unwrap_or_default()));
        if normalize(written.clone()) == *evaluated { written } else { evaluated.clone() }
    }
}

fn must_be_block(name: &Name) -> Fault {
    Fault::new(name.span, format!("write this as {} \"NAME\" {{ ... }}", name.text))
}

fn no_such_setting(name: &Name, known_names: &[&str]) -> Fault {
    let fault = Fault::new(name.span, format!("there is no setting \"{}\"", name.text));
    match respelling(&name.text, known_names.iter().copied()) {
        Some(respelling) => fault.suggest(Some(respelling)),
        None => fault.help(format!("the settings here are {}", known_names.join(", "))),
    }
}

/// The only name that an expression in `tfgate.hcl` can use is `each.key`.
impl Scope for SettingsBody<'_> {
    fn resolve(&self, reference: Reference) -> Result<(Value, usize), Fault> {
        if reference.name != "each" {
            return Constants.resolve(reference);
        }
        if let Some(key) = self.each_key
            && reference.attribute(0).is_some_and(|attribute| attribute == "key")
        {
            return Ok((Value::string(key), 1));
        }
        Err(Fault::new(reference.span, "there is only each.key, and only in an environment with * in its name"))
    }
}
