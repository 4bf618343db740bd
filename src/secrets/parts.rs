//! The name that says what each part of a collection holds. It is not always the part's own key.

use std::cell::LazyCell;

use super::embedded;
use super::names::{Holds, Meaning, Promise, is_plain_spoken, may_name_secret, meaning};
use crate::value::Value;

// A part that has no telling name of its own is given one of these.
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
    let (items, entries) = (value.as_items().unwrap_or_default(), value.as_entries().unwrap_or_default());
    let whole = if items.is_empty() && entries.is_empty() { Meaning::default() } else { meaning(name) };
    let label = LazyCell::new(move || label_of_pair(value));
    let named_items = items.iter().enumerate().map(move |(at, item)| (name_of_item(name, whole, items, at), item));
    let named_entries = entries.iter().map(move |(key, part)| {
        let own = meaning(key);
        if own.promise >= Promise::Likely {
            return (key.as_str(), part);
        }
        if own.is_pair_value
            && let Some(label) = *label
        {
            return (label, part);
        }
        if own.is_content && is_kubernetes_secret(value) {
            return (POSSIBLE_SECRETS, part);
        }
        (name_from_whole(name, whole, own, part).unwrap_or(key), part)
    });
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
    let is_second_of_pair = || at == 1 && items[0].as_str().is_some_and(|first| is_plain_spoken(first));
    match whole.holds {
        Holds::Anything if whole.promise == Promise::None && is_second_of_pair() => SECRET_IF_RANDOM,
        Holds::Anything => name,
        _ if is_map(&items[at]) && whole.promise < Promise::Likely => LIKELY_SECRET,
        Holds::Secrets => PLAIN_SECRET,
        // A list of secrets is more often a list of their names.
        Holds::PossibleSecrets if name.to_ascii_lowercase().ends_with(POSSIBLE_SECRETS) => NAME_OF_SECRET,
        Holds::PossibleSecrets => name,
    }
}

/// As the last of `["sshpass", "-p", "…"]`.
fn is_secret_argument(items: &[Value], at: usize) -> bool {
    let is_option = |item: &Value| item.as_str().is_some_and(|text| text.starts_with('-'));
    let Some(argument) = items[at].as_str() else { return false };
    if at == 0 || !is_option(&items[at - 1]) && !is_option(&items[at]) {
        return false;
    }
    let mut command = String::new();
    for item in &items[at.saturating_sub(COMMAND_ITEMS)..at] {
        command.extend([item.as_str().map_or("", |text| text), " "]);
    }
    embedded::ends_with_secret_argument(&command, argument)
}

/// The name that an entry takes from the map that it is in, if any.
fn name_from_whole<'a>(name: &'a str, whole: Meaning, own: Meaning, part: &Value) -> Option<&'a str> {
    match whole.holds {
        Holds::Anything if whole.promise < Promise::Possible => None,
        Holds::Anything if !own.is_content => {
            let may_hold_it = whole.promise >= Promise::Plain && !own.is_about && !own.is_public && !is_map(part);
            may_hold_it.then_some(POSSIBLE_SECRETS)
        }
        Holds::Anything if is_map(part) => Some(POSSIBLE_SECRETS),
        Holds::Anything => Some(name),
        _ if own.is_content && is_map(part) => Some(name),
        _ if is_map(part) => Some(LIKELY_SECRET),
        Holds::Secrets if own.is_about => Some(POSSIBLE_SECRETS),
        Holds::Secrets => Some(PLAIN_SECRET),
        Holds::PossibleSecrets if own.is_about || own.is_public => Some(NAME_OF_SECRET),
        Holds::PossibleSecrets => Some(POSSIBLE_SECRETS),
    }
}

/// What the `value` of an object is called by its `name` or `key`, or by a flag, if that tells of a secret.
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
