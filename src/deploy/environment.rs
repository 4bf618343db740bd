//! What Terraform gets from the environment. A setting there is obeyed or refused, and never dropped in silence.

use std::collections::BTreeMap;

use super::folder::{Folder, SELECTED_WORKSPACE, STATE};
use super::settings::Settings;
use super::{Goal, Session};
use crate::failure::Failure;
use crate::files::path;
use crate::value::Value;

/// Terraform adds this variable's words to every command, and those of `TF_CLI_ARGS_plan` to `plan`.
const EXTRA_ARGUMENTS: &str = "TF_CLI_ARGS";
/// It is passed on whole, since the plan that follows is checked whatever `init` did.
const INIT_ARGUMENTS: &str = "TF_CLI_ARGS_init";
const DATA_FOLDER: &str = "TF_DATA_DIR";

/// These say only how Terraform prints or asks, which we decide ourselves.
const DISPLAY_FLAGS: [&str; 9] = [
    "auto-approve",
    "compact-warnings",
    "concise",
    "consolidate-errors",
    "consolidate-warnings",
    "detailed-exitcode",
    "input",
    "json",
    "no-color",
];
/// These change neither the state that is used nor the plan, so they are passed on. True if a value must follow.
const TUNING_FLAGS: [(&str, bool); 3] = [("lock", false), ("lock-timeout", true), ("parallelism", true)];

pub struct Surroundings {
    /// Terraform's whole environment.
    pub variables: BTreeMap<String, String>,
    pub data_path: String,
    pub plan_flags: Vec<String>,
    pub apply_flags: Vec<String>,
}

impl Session<'_> {
    pub(super) async fn surroundings(&self, settings: &Settings, folder: &Folder<'_>) -> Result<Surroundings, Failure> {
        // Terraform keeps a backend's settings in the data folder, under the very name that a local state has.
        let data_path = match &settings.data_path {
            Some(path) if folder.real_path(path).await? != folder.real_path(".").await? => path.clone(),
            _ => folder.reach(".terraform").await?,
        };
        let mut surroundings =
            Surroundings { variables: BTreeMap::new(), data_path, plan_flags: Vec::new(), apply_flags: Vec::new() };
        for (name, value) in &self.host.context().env {
            surroundings.take(name, value, self.request.goal)?;
        }
        for (name, value) in &settings.environment {
            if name.to_uppercase().starts_with("TFPOLICY_INPUT_") {
                self.note(&format!("{name} is ignored, since it could get round the checks")).await;
            } else {
                surroundings.take(name, value, self.request.goal)?;
            }
        }
        self.learn_secrets(&surroundings.variables);
        if settings.data_path.is_none() {
            surroundings.refuse_other_data_folder(folder).await?;
        }
        surroundings.variables.insert(DATA_FOLDER.into(), surroundings.data_path.clone());
        surroundings.variables.insert("TF_IN_AUTOMATION".into(), "1".into());
        Ok(surroundings)
    }

    fn learn_secrets(&self, variables: &BTreeMap<String, String>) {
        let mut secrets = self.secrets.borrow_mut();
        for (name, value) in variables {
            secrets.add(name, &Value::string(value));
        }
        for word in variables.get(INIT_ARGUMENTS).and_then(|arguments| shlex::split(arguments)).unwrap_or_default() {
            if let Some((name, value)) = word.trim_start_matches("-backend-config=").split_once('=') {
                secrets.add(name, &Value::string(value));
            }
        }
    }
}

impl Surroundings {
    fn take(&mut self, name: &str, value: &str, goal: Goal) -> Result<(), Failure> {
        // Windows ignores the case of a variable's name.
        let capitals = name.to_uppercase();
        let Some(command) = capitals.strip_prefix(EXTRA_ARGUMENTS) else {
            self.variables.insert(name.into(), value.into());
            return Ok(());
        };
        let tuning = || tuning_flags(value).map_err(|flag| refusal(name, &flag));
        match command {
            "" => {
                self.plan_flags.extend(tuning()?);
                self.apply_flags.extend(tuning()?);
            }
            "_INIT" => self.take_init_arguments(value)?,
            "_PLAN" => self.plan_flags.extend(tuning()?),
            "_APPLY" => self.apply_flags.extend(tuning()?),
            "_DESTROY" if goal == Goal::Destroy => self.apply_flags.extend(tuning()?),
            "_SHOW" | "_OUTPUT" => drop(tuning()?),
            // The rest are for commands that this run does not stand for.
            _ => {}
        }
        Ok(())
    }

    /// The settings come second, and would otherwise replace an inherited choice of state.
    fn take_init_arguments(&mut self, arguments: &str) -> Result<(), Failure> {
        if let Some(inherited) = self.variables.insert(INIT_ARGUMENTS.into(), arguments.into())
            && inherited != arguments
            && tuning_flags(&inherited).is_err()
        {
            let message = format!("{INIT_ARGUMENTS} is inherited, and environment_variables gives it another value");
            return Err(Failure::new(message).help("keep only the one that is meant"));
        }
        Ok(())
    }

    /// A data folder holds the choice of backend and of workspace.
    async fn refuse_other_data_folder(&self, folder: &Folder<'_>) -> Result<(), Failure> {
        let Some(other) = self.variables.get(DATA_FOLDER).filter(|other| !other.is_empty()) else { return Ok(()) };
        for name in [STATE, SELECTED_WORKSPACE] {
            if let Ok(found) = folder.host.inspect(&path::join(&folder.locate(other), name)).await
                && found.real_path != folder.real_path(&path::join(&self.data_path, name)).await?
            {
                let message = format!("{DATA_FOLDER} names a folder that chooses a backend or a workspace");
                return Err(Failure::new(message).help("set data_path to that folder, or unset the variable"));
            }
        }
        Ok(())
    }
}

/// The flags to pass on. The error names the first that could choose a state or change the plan, without its value.
fn tuning_flags(arguments: &str) -> Result<Vec<String>, String> {
    let mut words = shlex::split(arguments).ok_or("an unclosed quote")?.into_iter();
    let mut flags = Vec::new();
    while let Some(word) = words.next() {
        if !word.starts_with('-') {
            return Err("an argument".into());
        }
        let flag = word.trim_start_matches('-');
        let name = flag.split_once('=').map_or(flag, |(name, _)| name);
        match TUNING_FLAGS.iter().find(|(known, _)| *known == name) {
            Some((_, true)) if flag == name => flags.push(format!("-{name}={}", words.next().unwrap_or_default())),
            Some(_) => flags.push(format!("-{flag}")),
            None if DISPLAY_FLAGS.contains(&name) || ["refresh", "refresh=true"].contains(&flag) => {}
            None => return Err(format!("-{name}")),
        }
    }
    Ok(flags)
}

fn refusal(variable: &str, flag: &str) -> Failure {
    let message = format!("{variable} gives Terraform {flag}, which could choose another state or change the plan");
    Failure::new(message)
        .help(format!("take it out; values for variables go in inputs, and -backend-config goes in {INIT_ARGUMENTS}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn passes_on_tuning_and_leaves_out_display() {
        let flags = tuning_flags("-no-color --parallelism 3 -input=false '-lock-timeout=5m' -lock=false -refresh=true");
        assert_eq!(flags.unwrap(), ["-parallelism=3", "-lock-timeout=5m", "-lock=false"]);
    }

    #[test]
    fn names_what_it_refuses_without_the_value() {
        for (arguments, named) in
            [("-var pin=1234", "-var"), ("-no-color -refresh=false", "-refresh"), ("secret", "an argument")]
        {
            assert_eq!(tuning_flags(arguments).unwrap_err(), named);
        }
    }
}
