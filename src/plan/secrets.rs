//! Gathering a plan's secrets. The same one is often marked in one place and bare in another.

use serde::Deserialize;

use super::values::Masked;
use super::{Change, Lazy, Module, Plan, PlanError, secrets_in_text};
use crate::secrets::Secrets;
use crate::value::Marks;

/// An entry with values and their masks: a change made outside Terraform, a deferred one, or an action invocation.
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
        let mut values = Vec::new();
        if let Some(deferred) = self.deferred {
            values.extend(deferred.known_values());
        }
        if let Some(change) = &self.change {
            values.extend(change.known_values());
        }
        values.push(Masked::known(self.config_values, self.config_sensitive));
        values
    }
}

impl Plan<'_> {
    /// It decodes only what a mask or a name points to, and passes over `planned_values`, which repeats the changes.
    pub fn collect_secrets(&self, secrets: &mut Secrets) -> Result<(), PlanError> {
        self.collect_masked(secrets)?;
        self.collect_from_root_variables(secrets)?;
        collect_declared(&self.configuration.root_module, secrets)?;
        for text in self.text_with_values() {
            secrets_in_text::collect(text, secrets)?;
        }
        Ok(())
    }

    /// The values that a mask calls sensitive, wherever the plan has them.
    fn collect_masked(&self, secrets: &mut Secrets) -> Result<(), PlanError> {
        let mut entries: Vec<Entry> = self.resource_drift.parse()?;
        for list in [&self.deferred_changes, &self.action_invocations, &self.deferred_action_invocations] {
            for entry in list {
                entries.push(entry.parse()?);
            }
        }
        for resource in &self.resource_changes {
            add_sensitive_parts("", resource.change.known_values(), secrets)?;
        }
        for entry in entries {
            add_sensitive_parts("", entry.known_values(), secrets)?;
        }
        add_sensitive_parts("", self.prior_state()?.known_values(), secrets)?;
        for (name, change) in &self.output_changes {
            add_sensitive_parts(name, change.known_values(), secrets)?;
        }
        Ok(())
    }

    fn collect_from_root_variables(&self, secrets: &mut Secrets) -> Result<(), PlanError> {
        for (name, variable) in &self.configuration.root_module.variables {
            if variable.marks().is_empty() {
                continue;
            }
            secrets.hide_variable(name);
            if let Some(given) = self.variables.get(name) {
                add_as_sensitive(name, given.value, secrets)?;
            }
        }
        for (name, given) in &self.variables {
            secrets.add(name, &given.value.decode()?);
        }
        Ok(())
    }

    /// The stretches of the plan's text that lie between its masks and `planned_values`.
    fn text_with_values(&self) -> Vec<&str> {
        let masks = self.resource_changes.iter().flat_map(|resource| resource.change.masks());
        let mut gaps = Vec::new();
        for left_out in masks.chain([self.planned_values]) {
            if left_out.is_object() {
                let start = left_out.text().as_ptr().addr() - self.text.as_ptr().addr();
                gaps.push(start..start + left_out.text().len());
            }
        }
        gaps.sort_by_key(|gap| gap.start);
        let mut stretches = Vec::new();
        let mut start = 0;
        for gap in gaps {
            stretches.push(&self.text[start..gap.start]);
            start = gap.end;
        }
        stretches.push(&self.text[start..]);
        stretches
    }
}

fn add_sensitive_parts<'a>(
    name: &str,
    values: impl IntoIterator<Item = Masked<'a>>,
    secrets: &mut Secrets,
) -> Result<(), PlanError> {
    for value in values {
        value.sensitive_parts(name, &mut |name, part| secrets.add(name, part))?;
    }
    Ok(())
}

fn add_as_sensitive(name: &str, json: Lazy, secrets: &mut Secrets) -> Result<(), PlanError> {
    secrets.add(name, &json.decode()?.marked(Marks::SENSITIVE));
    Ok(())
}

/// The constants that the source gives to sensitive variables and outputs.
fn collect_declared(module: &Module, secrets: &mut Secrets) -> Result<(), PlanError> {
    for (name, variable) in &module.variables {
        if !variable.marks().is_empty() {
            add_as_sensitive(name, variable.default, secrets)?;
        }
    }
    for (name, output) in &module.outputs {
        if output.sensitive {
            add_as_sensitive(name, output.expression.constant, secrets)?;
        }
    }
    for call in module.module_calls.values() {
        for (name, argument) in call.expressions.attributes()? {
            if call.module.variables.get(&name).is_some_and(|variable| !variable.marks().is_empty()) {
                add_as_sensitive(&name, argument.constant, secrets)?;
            }
        }
        collect_declared(&call.module, secrets)?;
    }
    Ok(())
}
