//! Gathering a plan's secrets. The same one is often marked in one place and bare in another.

use serde::Deserialize;

use super::values::Masked;
use super::{Change, Lazy, Module, Plan, PlanError};
use crate::limits::NESTING;
use crate::secrets::{SECRET_ENDINGS, Secrets, may_name_secret};
use crate::value::json::{JsonError, Reader, Text, positions};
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
    /// It decodes only what a mask or a name points to, and passes over `planned_values`, which repeats the changes.
    pub fn collect_secrets(&self, secrets: &mut Secrets) -> Result<(), PlanError> {
        self.collect_masked(secrets)?;
        let root = &self.configuration.root_module;
        for (name, _) in root.variables.iter().filter(|(_, variable)| !variable.marks().is_empty()) {
            secrets.hide_variable(name);
            self.variables.get(name).map_or(Ok(()), |given| add_whole(name, given.value, secrets))?;
        }
        for (name, given) in &self.variables {
            secrets.add(name, &given.value.decode()?);
        }
        collect_declared(root, secrets)?;
        self.text_with_values().try_for_each(|text| collect_named(text, secrets))
    }

    /// The plan's text, less `planned_values` and the masks.
    fn text_with_values(&self) -> impl Iterator<Item = &str> {
        let masks = self.resource_changes.iter().flat_map(|resource| resource.change.masks());
        let offset = |part: &str| part.as_ptr().addr() - self.text.as_ptr().addr();
        let left_out = masks.chain([self.planned_values]).filter(|part| part.is_object()).map(Lazy::text);
        let mut gaps: Vec<_> = left_out.map(|part| (offset(part), offset(part) + part.len())).collect();
        gaps.push((self.text.len(), self.text.len()));
        gaps.sort();
        gaps.into_iter().scan(0, |start, (gap, after)| Some(&self.text[std::mem::replace(start, after)..gap]))
    }

    fn collect_masked(&self, secrets: &mut Secrets) -> Result<(), PlanError> {
        let mut entries: Vec<Entry> = self.resource_drift.parse()?;
        for entry in
            self.deferred_changes.iter().chain(&self.action_invocations).chain(&self.deferred_action_invocations)
        {
            entries.push(entry.parse()?);
        }
        let changes = self.resource_changes.iter().flat_map(|resource| resource.change.known_values());
        let values = changes
            .chain(entries.into_iter().flat_map(Entry::known_values))
            .chain(self.prior_state()?.known_values())
            .map(|value| ("", value));
        let outputs = self.output_changes.iter().flat_map(|(name, change)| change.known_values().map(|v| (&**name, v)));
        for (name, value) in values.chain(outputs) {
            value.sensitive_parts(name, &mut |name, part| secrets.add(name, part))?;
        }
        Ok(())
    }
}

fn add_whole(name: &str, secret: Lazy, secrets: &mut Secrets) -> Result<(), PlanError> {
    secret.decode().map(|value: Value| secrets.add(name, &value.marked(Marks::SENSITIVE)))
}

/// The constants that the source gives to sensitive variables and outputs.
fn collect_declared(module: &Module, secrets: &mut Secrets) -> Result<(), PlanError> {
    for (name, variable) in module.variables.iter().filter(|(_, variable)| !variable.marks().is_empty()) {
        add_whole(name, variable.default, secrets)?;
    }
    for (name, output) in module.outputs.iter().filter(|(_, output)| output.sensitive) {
        add_whole(name, output.expression.constant, secrets)?;
    }
    for call in module.module_calls.values() {
        for (name, argument) in call.expressions.attributes()? {
            if call.module.variables.get(&name).is_some_and(|variable| !variable.marks().is_empty()) {
                add_whole(&name, argument.constant, secrets)?;
            }
        }
        collect_declared(&call.module, secrets)?;
    }
    Ok(())
}

/// Strings under a secret name, and strings that give a secret away. Looking only at signs is much quicker than parsing.
fn collect_named(text: &str, secrets: &mut Secrets) -> Result<(), PlanError> {
    // Where the values end that the search is now inside. Each is read once for every name around it.
    let mut enclosing = Vec::new();
    let (mut string_end, endings) = (0, &*SECRET_ENDINGS);
    for sign in positions(text.as_bytes(), *b":=@") {
        if let [key @ .., b'"'] = &text.as_bytes()[..sign]
            && key.last().is_some_and(u8::is_ascii_alphanumeric)
            && !endings.may_end(key)
        {
            continue;
        }
        let before = text[..sign].trim_ascii_end();
        let key = before.strip_suffix('"').filter(|key| !key.ends_with('\\'));
        match key.map(name_of).map(after_last_quote) {
            _ if sign < string_end => {}
            Some(name) if may_name_secret(name) => {
                let Some(value) = Reader::new(&text[sign + 1..]).read::<Lazy>() else { continue };
                enclosing.retain(|&end| end > sign);
                enclosing.push(sign + value.text().len());
                if enclosing.len() > NESTING {
                    return Err(JsonError::TooDeep.into());
                }
                add_named(name, value, secrets)?;
            }
            None if text.as_bytes()[sign] == b'@' || endings.may_end(name_of(unquoted(before)).as_bytes()) => {
                let (string, end) = string_around(text, sign);
                string.iter().for_each(|string| secrets.add_embedded(string));
                string_end = end;
            }
            _ => {}
        }
    }
    Ok(())
}

fn add_named(name: &str, value: Lazy, secrets: &mut Secrets) -> Result<(), PlanError> {
    let held =
        if value.is_object() { value.parse().unwrap_or_default() } else { Holder { value, ..Holder::default() } };
    for strings in [held.value, held.before].into_iter().filter(|part| part.text().starts_with(['"', '['])) {
        secrets.add(name, &strings.decode()?);
    }
    Ok(())
}

/// The text up to the end of a key's name. In `"name":"DB_PASSWORD","value"`, that name is the one before.
fn name_of(up_to_key_end: &str) -> &str {
    let Some(before) = up_to_key_end.strip_suffix("value") else { return up_to_key_end };
    let before = unquoted(before).trim_ascii_end();
    before
        .strip_suffix(',')
        .or(before.strip_suffix("\\n"))
        .map_or(up_to_key_end, |name| unquoted(name.trim_ascii_end()))
}

fn after_last_quote(text: &str) -> &str {
    &text[text.rfind('"').map_or(0, |quote| quote + 1)..]
}

fn unquoted(text: &str) -> &str {
    text.trim_end_matches(['"', '\'', '\\'])
}

/// The JSON string that an offset lies in, and where it ends.
fn string_around(text: &str, at: usize) -> (Option<Text<'_>>, usize) {
    let is_bare = |quote: &usize| text[..*quote].bytes().rev().take_while(|byte| *byte == b'\\').count() % 2 == 0;
    let start = memchr::memrchr_iter(b'"', &text.as_bytes()[..at]).find(is_bare).unwrap_or(at);
    let mut later = memchr::memchr_iter(b'"', &text.as_bytes()[at..]).map(|quote| at + quote);
    let end = later.find(is_bare).map_or(text.len(), |quote| quote + 1);
    (Reader::new(&text[start..end]).read(), end)
}
