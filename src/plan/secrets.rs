//! Gathering a plan's secrets. The same one is often marked in one place and bare in another.

use serde::Deserialize;

use super::state::State;
use super::values::Masked;
use super::{Change, Lazy, Module, Plan, PlanError};
use crate::limits::NESTING;
use crate::secrets::{Secrets, is_secret_name};
use crate::value::json::{JsonError, Text};
use crate::value::{Marks, Value};

/// An entry that holds values and their masks: drift, a deferred change or an action invocation.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Entry<'a> {
    change: Option<Change<'a>>,
    #[serde(alias = "resource_change", alias = "action_invocation")]
    deferred: Option<Box<Entry<'a>>>,
    config_values: Lazy<'a>,
    config_sensitive: Lazy<'a>,
}

impl<'a> Entry<'a> {
    fn known_values(self) -> Vec<Masked<'a>> {
        let mut values = self.deferred.map_or(Vec::new(), |entry| entry.known_values());
        values.extend(self.change.iter().flat_map(Change::known_values));
        values.push(Masked::known(self.config_values, self.config_sensitive));
        values
    }
}

/// What a plan puts between a name and its value, for variables, outputs and expressions.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Holder<'a> {
    #[serde(alias = "default", alias = "constant_value", alias = "after")]
    value: Lazy<'a>,
    before: Lazy<'a>,
}

impl Plan<'_> {
    /// This reads the whole plan again. A report that shows nothing from the plan can do without.
    pub fn collect_secrets(&self, secrets: &mut Secrets) -> Result<(), PlanError> {
        self.collect_masked(secrets)?;
        let root = &self.configuration.root_module;
        for (name, _) in root.variables.iter().filter(|(_, variable)| !variable.marks().is_empty()) {
            secrets.hide_variable(name);
            self.variables.get(name).map_or(Ok(()), |given| add_whole(given.value, secrets))?;
        }
        collect_declared(root, secrets)?;
        collect_named(self.text, secrets)
    }

    fn collect_masked(&self, secrets: &mut Secrets) -> Result<(), PlanError> {
        let mut entries: Vec<Entry> = self.resource_drift.parse()?;
        for entry in
            self.deferred_changes.iter().chain(&self.action_invocations).chain(&self.deferred_action_invocations)
        {
            entries.push(entry.parse()?);
        }
        let changes = self.resource_changes.iter().map(|resource| &resource.change).chain(self.output_changes.values());
        let states = [self.prior_state()?, self.planned_values.parse()?];
        let mut values = changes
            .flat_map(Change::known_values)
            .chain(entries.into_iter().flat_map(Entry::known_values))
            .chain(states.into_iter().flat_map(State::known_values));
        Ok(values.try_for_each(|value| value.sensitive_parts(0, &mut |part| secrets.add("", &part)))?)
    }
}

fn add_whole(secret: Lazy, secrets: &mut Secrets) -> Result<(), PlanError> {
    secret.decode().map(|value: Value| secrets.add("", &value.marked(Marks::SENSITIVE)))
}

/// The constants that the source gives to sensitive variables and outputs.
fn collect_declared(module: &Module, secrets: &mut Secrets) -> Result<(), PlanError> {
    let defaults = module.variables.values().filter(|variable| !variable.marks().is_empty()).map(|v| v.default);
    let outputs = module.outputs.values().filter(|output| output.sensitive).map(|output| output.expression.constant);
    defaults.chain(outputs).try_for_each(|secret| add_whole(secret, secrets))?;
    for call in module.module_calls.values() {
        for (name, argument) in call.expressions.attributes()? {
            if call.module.variables.get(&name).is_some_and(|variable| !variable.marks().is_empty()) {
                add_whole(argument.constant, secrets)?;
            }
        }
        collect_declared(&call.module, secrets)?;
    }
    Ok(())
}

/// Strings under a secret name, anywhere in the text. Looking only at colons is much quicker than parsing,
/// and reaches into JSON that a string holds.
fn collect_named(text: &str, secrets: &mut Secrets) -> Result<(), PlanError> {
    // Where the values end that the search is now inside. Each is read once for every name around it.
    let mut enclosing = Vec::new();
    for colon in memchr::memchr_iter(b':', text.as_bytes()) {
        let Some(key) = text[..colon].trim_ascii_end().strip_suffix('"') else { continue };
        if !is_secret_name(name_of(key)) {
            continue;
        }
        let rest = text[colon + 1..].trim_ascii_start();
        if key.ends_with('\\') {
            embedded_string(rest).iter().for_each(|secret| secrets.add_text(secret));
        } else if let Ok(value) = Lazy::deserialize(&mut serde_json::Deserializer::from_str(rest)) {
            enclosing.retain(|&end| end > colon);
            enclosing.push(colon + value.text().len());
            if enclosing.len() > NESTING {
                return Err(JsonError::TooDeep.into());
            }
            let held = if value.is_object() {
                value.parse().unwrap_or_default()
            } else {
                Holder { value, ..Holder::default() }
            };
            for strings in [held.value, held.before].into_iter().filter(|part| part.text().starts_with(['"', '['])) {
                secrets.add(name_of(key), &strings.decode()?);
            }
        }
    }
    Ok(())
}

/// The text up to the end of a key's name. In `"name":"DB_PASSWORD","value"`, that name is the one before.
fn name_of(up_to_key_end: &str) -> &str {
    let key = up_to_key_end.trim_end_matches('\\');
    let Some(before) = key.strip_suffix("\"value") else { return key };
    let previous = before.trim_end_matches('\\').trim_ascii_end().strip_suffix(',');
    previous.map_or(key, |previous| previous.trim_ascii_end().trim_end_matches(['"', '\\']))
}

/// The string that this text starts with, in JSON that is itself inside a string.
fn embedded_string(text: &str) -> Option<String> {
    let inside = text.strip_prefix("\\\"")?;
    // The closing quote has one backslash of the outer string, and any of the inner come in pairs, doubled.
    let backslashes = |quote: usize| inside[..quote].bytes().rev().take_while(|byte| *byte == b'\\').count();
    let end = memchr::memchr_iter(b'"', inside.as_bytes()).find(|&quote| backslashes(quote) % 4 != 3)?;
    let outer = format!("\"\\\"{}\"", &inside[..=end]);
    serde_json::from_str(&serde_json::from_str::<Text>(&outer).ok()?).ok()
}
