//! Values with their secrets taken out.

use rustc_hash::FxHashMap;

use super::conceal::is_secret;
use super::{Clean, Secrets, named_parts};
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

impl Secrets {
    /// Takes out whatever is marked or concealed. `name` is the name that the value goes by.
    pub fn clean_value(&self, name: &str, value: &Value) -> CleanValue {
        let mut cleaning = Cleaning { secrets: self, has_hidden_something: false };
        let content = cleaning.clean_part(name, value);
        let ty = cleaning.clean_type(&value.ty());
        CleanValue { content, ty, has_unknown: !value.is_wholly_known(), sensitive: cleaning.has_hidden_something }
    }
}

struct Cleaning<'a> {
    secrets: &'a Secrets,
    has_hidden_something: bool,
}

impl Cleaning<'_> {
    fn must_hide(&self, name: &str, value: &Value) -> bool {
        if value.marks.intersects(Marks::HIDDEN) {
            return true;
        }
        if matches!(value.kind, Kind::String(_) | Kind::Number(_))
            && self.secrets.sensitive_origins.contains(&value.origin)
        {
            return true;
        }
        // Nothing more is computed from a map that is shown, so a secret key is hidden alone, by `clean_keys`.
        if value.as_entries().is_some() {
            return false;
        }
        is_secret(name, value, false, &|text| self.secrets.has_copy_in(text))
    }

    fn clean_part(&mut self, name: &str, value: &Value) -> CleanPart {
        if self.must_hide(name, value) {
            self.has_hidden_something = true;
            return CleanPart::Hidden;
        }
        match &value.kind {
            Kind::Null(_) => CleanPart::Null,
            Kind::Unknown(_) if value.marks.contains(Marks::UNSEEN) => CleanPart::Unseen,
            Kind::Unknown(_) => CleanPart::Unknown,
            Kind::Bool(truth) => CleanPart::Bool(*truth),
            Kind::Number(number) => CleanPart::Number(number.clone()),
            Kind::String(text) => CleanPart::String(Clean(text.to_string())),
            Kind::List(_) => CleanPart::List(self.clean_parts(name, value)),
            Kind::Set(_) => CleanPart::Set(self.clean_parts(name, value)),
            Kind::Tuple(_) => CleanPart::Tuple(self.clean_parts(name, value)),
            Kind::Map(_) => CleanPart::Map(self.clean_entries(name, value)),
            Kind::Object(_) => CleanPart::Object(self.clean_entries(name, value)),
        }
    }

    fn clean_parts(&mut self, name: &str, collection: &Value) -> Vec<CleanPart> {
        named_parts(name, collection).map(|(name, part)| self.clean_part(name, part)).collect()
    }

    fn clean_entries(&mut self, name: &str, map: &Value) -> Vec<(Clean, CleanPart)> {
        let entries = map.as_entries().unwrap_or_default();
        let keys = self.clean_keys(entries.iter().map(|(key, _)| key));
        let parts = self.clean_parts(name, map);
        keys.into_iter().zip(parts).collect()
    }

    /// Keys that would come out alike are numbered, so that none is lost.
    fn clean_keys<'a>(&mut self, keys: impl Iterator<Item = &'a Str>) -> Vec<Clean> {
        let mut uses = FxHashMap::<Clean, usize>::default();
        let mut clean_keys = Vec::new();
        for key in keys {
            let mut clean = self.secrets.clean_wholly(key);
            if *clean != **key {
                self.has_hidden_something = true;
                let count = uses.entry(clean.clone()).or_default();
                *count += 1;
                if *count > 1 {
                    clean = Clean(format!("{} {count}", clean.0));
                }
            }
            clean_keys.push(clean);
        }
        clean_keys
    }

    fn clean_type(&mut self, ty: &Type) -> Type {
        if let Some(element) = ty.element() {
            return ty.with_element(self.clean_type(element));
        }
        match ty {
            Type::Tuple(types) => Type::tuple(types.iter().map(|ty| self.clean_type(ty))),
            Type::Object(fields) => {
                let names = self.clean_keys(fields.iter().map(|field| &field.name));
                let mut clean_fields = Vec::new();
                for (name, field) in names.into_iter().zip(fields.iter()) {
                    clean_fields.push(Field::required(name.0, self.clean_type(&field.ty)));
                }
                Type::object(clean_fields)
            }
            _ => ty.clone(),
        }
    }
}
