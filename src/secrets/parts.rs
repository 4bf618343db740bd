//! The name that says what each part of a collection holds. It is not always the part's own key.

use std::cell::OnceCell;

use super::embedded;
use super::names::{Holds, Meaning, Promise, may_name_secret, meaning, names_secret_itself};
use crate::value::Value;

// A part whose own name says nothing of what it holds is given one of these, each of which stands for a `Promise`.
const PLAIN_SECRET: &str = "password";
const LIKELY_SECRET: &str = "secret";
const POSSIBLE_SECRETS: &str = "secrets";
const SECRET_IF_RANDOM: &str = "key";
const NAME_OF_SECRET: &str = "secret_name";

/// How many items before an argument are searched for its command.
const COMMAND_ITEMS: usize = 16;

/// Each part of a collection with its name: its key, the `name` beside a `value`, the option before it in a list of
/// arguments, or the name of the whole.
pub fn named_parts<'a>(name: &'a str, value: &'a Value) -> impl Iterator<Item = (&'a str, &'a Value)> {
    let items = value.as_items().unwrap_or_default();
    let entries = value.as_entries().unwrap_or_default();
    let whole = if items.is_empty() && entries.is_empty() { Meaning::default() } else { meaning(name) };
    let map = Map { name, meaning: whole, value, label: OnceCell::new() };
    let named_items = items.iter().enumerate().map(move |(at, item)| (name_of_item(name, whole, items, at), item));
    let named_entries = entries.iter().map(move |(key, part)| (map.name_of_entry(key, part), part));
    named_items.chain(named_entries)
}

/// The name for the attributes of a block of this type. Those of `azurerm_key_vault_secret` hold a secret.
pub fn name_of_block(block_type: &str) -> &'static str {
    if may_name_secret(block_type) { LIKELY_SECRET } else { "" }
}

fn is_map(value: &Value) -> bool {
    value.as_entries().is_some()
}

fn name_of_item<'a>(name: &'a str, whole: Meaning, items: &[Value], at: usize) -> &'a str {
    if is_secret_argument(items, at) {
        return PLAIN_SECRET;
    }
    match whole.holds {
        Holds::Anything if whole.promise == Promise::None && follows_secret_name(items, at) => SECRET_IF_RANDOM,
        Holds::Anything => name,
        _ if is_map(&items[at]) && whole.promise < Promise::Likely => LIKELY_SECRET,
        Holds::Secrets => PLAIN_SECRET,
        // A list of secrets is more often a list of their names.
        Holds::PossibleSecrets if name.to_ascii_lowercase().ends_with(POSSIBLE_SECRETS) => NAME_OF_SECRET,
        Holds::PossibleSecrets => name,
    }
}

/// True for the second item of a list such as `["password", "…"]`.
fn follows_secret_name(items: &[Value], at: usize) -> bool {
    at == 1 && items[0].as_str().is_some_and(|first| names_secret_itself(first))
}

fn is_option(item: &Value) -> bool {
    item.as_str().is_some_and(|text| text.starts_with('-'))
}

/// True for an item such as the last of `["sshpass", "-p", "…"]`.
fn is_secret_argument(items: &[Value], at: usize) -> bool {
    let Some(argument) = items[at].as_str() else { return false };
    let is_at_option = at > 0 && (is_option(&items[at - 1]) || is_option(&items[at]));
    if !is_at_option {
        return false;
    }
    let mut command = String::new();
    for item in &items[at.saturating_sub(COMMAND_ITEMS)..at] {
        command.extend([item.as_str().map_or("", |text| text), " "]);
    }
    embedded::ends_with_secret_argument(&command, argument)
}

/// A map or an object whose entries are being named.
struct Map<'a> {
    name: &'a str,
    meaning: Meaning,
    value: &'a Value,
    /// The result of `label_of_pair`, which most maps never need.
    label: OnceCell<Option<&'a str>>,
}

impl<'a> Map<'a> {
    fn name_of_entry(&self, key: &'a str, part: &Value) -> &'a str {
        let own = meaning(key);
        if own.promise >= Promise::Likely {
            return key;
        }
        if own.is_pair_value
            && let Some(label) = self.label.get_or_init(|| label_of_pair(self.value))
        {
            return label;
        }
        if own.is_content && is_kubernetes_secret(self.value) {
            return POSSIBLE_SECRETS;
        }
        self.inherited_name(own, part).unwrap_or(key)
    }

    /// The name that an entry takes from the map's own name, if any. `own` is the meaning of the entry's key.
    fn inherited_name(&self, own: Meaning, part: &Value) -> Option<&'a str> {
        match self.meaning.holds {
            Holds::Anything if self.meaning.promise < Promise::Possible => None,
            Holds::Anything if !own.is_content => {
                let is_ordinary = own.is_about || own.is_public || is_map(part);
                (self.meaning.promise >= Promise::Plain && !is_ordinary).then_some(POSSIBLE_SECRETS)
            }
            Holds::Anything if is_map(part) => Some(POSSIBLE_SECRETS),
            Holds::Anything => Some(self.name),
            _ if own.is_content && is_map(part) => Some(self.name),
            _ if is_map(part) => Some(LIKELY_SECRET),
            Holds::Secrets if own.is_about => Some(POSSIBLE_SECRETS),
            Holds::Secrets => Some(PLAIN_SECRET),
            Holds::PossibleSecrets if own.is_about || own.is_public => Some(NAME_OF_SECRET),
            Holds::PossibleSecrets => Some(POSSIBLE_SECRETS),
        }
    }
}

/// The secret name that an object gives its `value`, through its `name` or `key`, or through a flag such as `masked`.
fn label_of_pair(pair: &Value) -> Option<&str> {
    let mut strongest = (is_declared_secret(pair) == Some(true)).then_some(LIKELY_SECRET);
    for (key, part) in pair.as_entries()? {
        if let Some(label) = part.as_str()
            && meaning(key).is_pair_label
            && meaning(label).promise > meaning(strongest.unwrap_or_default()).promise
        {
            strongest = Some(label);
        }
    }
    strongest
}

fn is_kubernetes_secret(object: &Value) -> bool {
    object.get("kind").and_then(Value::as_str).is_some_and(|kind| kind == "Secret")
}

/// Whether a parameter's `value` is a secret, if another of its attributes says.
pub fn is_declared_secret(parameter: &Value) -> Option<bool> {
    match parameter.get("type").and_then(Value::as_str).map(|kind| kind.as_str()) {
        Some("SecureString") => Some(true),
        Some("String" | "StringList" | "PLAINTEXT") => Some(false),
        _ => ["sensitive", "secret", "masked"].iter().find_map(|flag| parameter.get(flag)?.as_bool()),
    }
}
