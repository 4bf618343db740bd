//! Values with their secrets taken out.

use rustc_hash::FxHashMap;

use super::copies::is_distinctive;
use super::{Clean, SHORTEST_SECRET_NUMBER, Secrets, embedded, is_named_secret, may_be_credential, named_parts};
use crate::source::Str;
use crate::value::{Field, Kind, Marks, Number, Type, Value};

pub struct CleanValue {
    pub content: CleanPart,
    /// With attribute names cleaned as keys are.
    pub ty: Type,
    pub has_unknown: bool,
    /// Something is marked, or was hidden.
    pub sensitive: bool,
}

pub enum CleanPart {
    Hidden,
    /// Not known before Terraform applies.
    Unknown,
    /// Not known to us.
    Unseen,
    Null,
    Bool(bool),
    Number(Number),
    String(Clean),
    List(Vec<CleanPart>),
    Set(Vec<CleanPart>),
    Tuple(Vec<CleanPart>),
    Map(Vec<(Clean, CleanPart)>),
    Object(Vec<(Clean, CleanPart)>),
}

/// With its secret strings and numbers marked, so that whatever is computed from one is hidden too.
/// A sensitive part is among them if it could be a credential, and then stays hidden after `nonsensitive()`.
pub fn concealed(name: &str, value: &Value) -> Value {
    concealed_within(name, value, Marks::empty())
}

fn concealed_within(name: &str, value: &Value, around: Marks) -> Value {
    let around = around | value.marks;
    let is_sensitive = around.intersects(Marks::SECRET);
    let is_secret = is_named_secret(name, value)
        || match &value.kind {
            Kind::String(text) => {
                is_sensitive && is_distinctive(text) && may_be_credential(name, text) || embedded::may_be_in(text)
            }
            Kind::Number(number) => is_sensitive && number.to_string().len() >= SHORTEST_SECRET_NUMBER,
            _ => false,
        };
    let mut names = named_parts(name, value).map(|(name, _)| name);
    let value = value.map_parts(|part| concealed_within(names.next().unwrap_or(name), part, around));
    if is_secret { value.marked(Marks::CONCEALED) } else { value }
}

/// With every string and number in it concealed.
pub fn concealed_wholly(value: &Value) -> Value {
    match value.kind {
        Kind::String(_) | Kind::Number(_) => value.clone().marked(Marks::CONCEALED),
        _ => value.map_parts(concealed_wholly),
    }
}

impl Secrets {
    /// Hides what is marked, strings under a secret name, and whatever holds a copy of a secret added before.
    pub fn clean_value(&self, name: &str, value: &Value) -> CleanValue {
        let mut cleaning = Cleaning { secrets: self, has_hidden: false };
        let (content, ty) = (cleaning.part(name, value), cleaning.ty(&value.ty()));
        CleanValue { content, ty, has_unknown: !value.is_wholly_known(), sensitive: cleaning.has_hidden }
    }
}

struct Cleaning<'a> {
    secrets: &'a Secrets,
    has_hidden: bool,
}

impl Cleaning<'_> {
    fn part(&mut self, name: &str, value: &Value) -> CleanPart {
        let is_copy = |text: &str| !self.secrets.copies_in(text).is_empty();
        if value.marks.intersects(Marks::HIDDEN)
            || is_named_secret(name, value)
            || value.as_str().is_some_and(|text| is_copy(text))
            || value.as_number().is_some_and(|number| is_copy(&number.to_string()))
        {
            self.has_hidden = true;
            return CleanPart::Hidden;
        }
        let mut items = || named_parts(name, value).map(|(name, item)| self.part(name, item)).collect();
        match &value.kind {
            Kind::Null(_) => CleanPart::Null,
            Kind::Unknown(_) if value.marks.contains(Marks::UNSEEN) => CleanPart::Unseen,
            Kind::Unknown(_) => CleanPart::Unknown,
            Kind::Bool(truth) => CleanPart::Bool(*truth),
            Kind::Number(number) => CleanPart::Number(number.clone()),
            Kind::String(text) => CleanPart::String(Clean(text.to_string())),
            Kind::List(_) => CleanPart::List(items()),
            Kind::Set(_) => CleanPart::Set(items()),
            Kind::Tuple(_) => CleanPart::Tuple(items()),
            Kind::Map(_) => CleanPart::Map(self.entries(name, value)),
            Kind::Object(_) => CleanPart::Object(self.entries(name, value)),
        }
    }

    fn entries(&mut self, name: &str, value: &Value) -> Vec<(Clean, CleanPart)> {
        let entries = value.as_entries().unwrap_or_default();
        let keys = self.keys(entries.iter().map(|(key, _)| key));
        keys.into_iter().zip(named_parts(name, value).map(|(name, part)| self.part(name, part))).collect()
    }

    /// Keys that would come out alike are numbered, so that none is lost.
    fn keys<'a>(&mut self, keys: impl Iterator<Item = &'a Str>) -> Vec<Clean> {
        let mut uses = FxHashMap::<Clean, usize>::default();
        let clean = keys.map(|key| {
            let clean = self.secrets.clean_wholly(key);
            if *clean == **key {
                return clean;
            }
            self.has_hidden = true;
            match *uses.entry(clean.clone()).and_modify(|count| *count += 1).or_insert(1) {
                1 => clean,
                count => Clean(format!("{} {count}", clean.0)),
            }
        });
        clean.collect()
    }

    fn ty(&mut self, ty: &Type) -> Type {
        match (ty, ty.element()) {
            (_, Some(element)) => ty.with_element(self.ty(element)),
            (Type::Tuple(types), _) => Type::tuple(types.iter().map(|ty| self.ty(ty))),
            (Type::Object(fields), _) => {
                let names = self.keys(fields.iter().map(|field| &field.name));
                Type::object(names.into_iter().zip(ty.parts()).map(|(name, ty)| Field::required(name.0, self.ty(ty))))
            }
            _ => ty.clone(),
        }
    }
}
