//! The secrets among the inputs.

use super::Inputs;
use crate::module::config::{Module, Variable};
use crate::secrets::{Secrets, may_name_secret};
use crate::suggest::Speller;

impl Inputs {
    /// Notes the secrets in every input, even one that has a fault or that a later one overrides.
    pub fn collect_secrets(&self, module: &Module, secrets: &mut Secrets) {
        let speller = Speller::default();
        let any_secret_variable = module.variables().find(|variable| variable.is_secret());
        for input in &self.all {
            let name = &input.name.text;
            let value = input.raw_value();
            let declared = module.variable(name);
            // A misspelt name is reported with its line, so its value is hidden as that of the variable meant.
            let variable = match declared {
                Some(variable) => Some(variable),
                None if speller.has_given_up() => any_secret_variable,
                None => variable_meant(name, module, &speller),
            };
            match variable {
                Some(variable) if variable.is_hidden() => secrets.add(&variable.name, &variable.protected(&value)),
                Some(variable) if may_name_secret(&variable.name) => secrets.add(&variable.name, &value),
                _ => secrets.add(name, &value),
            }
            // Nothing here says what an undeclared variable is, and another module may call it sensitive.
            if declared.is_none() && input.is_in_file() {
                secrets.hide_span(input.origin);
                if self.is_damaged || module.is_damaged {
                    secrets.hide_variable(name);
                }
            }
        }
    }
}

fn variable_meant<'m>(misspelt: &str, module: &'m Module, speller: &Speller) -> Option<&'m Variable> {
    let name = speller.did_you_mean(misspelt, module.variable_names())?;
    module.variable(&name.into())
}
