//! Made-up settings with which a provider can plan, with no credentials and no network. Any other is left unconfigured.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use crate::knowledge::BlockFacts;
use crate::learn::{Draft, Given, paths};
use crate::source::Str;

#[derive(Deserialize)]
struct Entry {
    providers: Vec<String>,
    settings: BTreeMap<Str, Value>,
}

pub struct Settings {
    pub draft: Option<Draft>,
    /// The names of all that the provider's block can set.
    names: Vec<Str>,
    /// The texts in the draft.
    texts: Vec<String>,
}

impl Settings {
    /// A release is given those of its settings that its schema has.
    pub fn new(provider_name: &str, schema: &BlockFacts) -> Settings {
        let mut settings =
            Settings { draft: None, names: schema.attributes.keys().cloned().collect(), texts: Vec::new() };
        let entries: Vec<Entry> = serde_json::from_str(include_str!("settings.json")).unwrap_or_default();
        let Some(entry) = entries.into_iter().find(|entry| entry.providers.iter().any(|name| name == provider_name))
        else {
            return settings;
        };
        let mut draft = Draft::default();
        for (name, value) in entry.settings {
            let path: Vec<Str> = name.split('.').map(Str::from).collect();
            let Some(attribute) = paths::attribute_at(schema, &path) else { continue };
            let given = match value {
                Value::String(text) => {
                    settings.texts.push(text.clone());
                    Given::Text(text)
                }
                _ if paths::type_of(attribute) == "string" => Given::Text(value.to_string()),
                Value::Bool(truth) => Given::Bool(truth),
                _ => value.as_f64().map_or(Given::Null, Given::Number),
            };
            draft.set(&path, given);
        }
        Settings { draft: Some(draft), ..settings }
    }

    pub fn has_name(&self, name: &Str) -> bool {
        self.names.contains(name)
    }

    /// True if a value that the provider computed for an attribute may have come from its settings.
    pub fn may_have_given(&self, name: &Str, value: &Value) -> bool {
        let json = value.to_string();
        self.has_name(name) || self.texts.iter().any(|text| json.contains(text))
    }
}
