//! The deploy settings, from the variables of a file that has passed the `deploy` pack.

use std::collections::BTreeMap;
use std::time::Duration;

use super::record::{Digests, digest};
use crate::eval::{Constants, Evaluator};
use crate::failure::Failure;
use crate::files::path;
use crate::module::walk::Evaluation;
use crate::secrets::{Secrets, may_be_credential};
use crate::source::Tier;
use crate::syntax;
use crate::value::{Type, Value};

/// Paths are absolute.
pub struct Settings {
    pub file: String,
    pub inputs: String,
    pub template: Template,
    pub deploy_path: String,
    pub data_path: Option<String>,
    pub environment: BTreeMap<String, String>,
    pub attempts: u32,
    pub interval: Duration,
    pub timeout: Option<Duration>,
    pub init: bool,
    pub skip_destroy: bool,
    pub trigger: String,
    /// Of each input and environment variable.
    pub digests: Digests,
    /// What their names and their looks give away. The module and the plan tell the rest.
    pub secrets: Secrets,
}

pub enum Template {
    Folder(String),
    Files(Vec<String>),
}

impl Settings {
    pub fn read(file: &str, evaluation: &Evaluation) -> Result<Settings, Failure> {
        let variables = Variables { evaluation, folder: path::join(file, "..") };
        let texts = |value: &Value| value.pairs().map(|(key, item)| Some((text(&key)?, text(item)?))).collect();
        let paths = |value: &Value| value.parts().map(|item| variables.path(item)).collect();
        let number = |value: &Value| value.as_number().map(|number| number.to_f64());
        let mut settings = Settings {
            file: file.into(),
            inputs: variables.optional("inputs", text)?.unwrap_or_default(),
            template: match variables.optional("template_path", text)?.filter(|folder| !folder.is_empty()) {
                Some(folder) => Template::Folder(path::join(&variables.folder, &folder)),
                None => Template::Files(variables.required("template_files", paths)?),
            },
            deploy_path: variables.required("deploy_path", |value| variables.path(value))?,
            data_path: variables.optional("data_path", |value| variables.path(value))?,
            environment: variables.optional("environment_variables", texts)?.unwrap_or_default(),
            attempts: variables.required("attempts", |value| number(value).filter(|count| *count >= 1.0))? as u32,
            interval: variables.required("interval", |value| Duration::try_from_secs_f64(number(value)?).ok())?,
            timeout: Some(variables.required("timeout", |value| duration(&text(value)?))?).filter(|t| !t.is_zero()),
            init: variables.required("init", Value::as_bool)?,
            skip_destroy: variables.required("skip_destroy", Value::as_bool)?,
            trigger: variables.required("deploy_trigger", text)?,
            digests: Digests::new(),
            secrets: Secrets::default(),
        };
        for (name, value) in &settings.environment {
            settings.digests.insert(format!("environment_variables.{name}"), digest(value));
            // Nothing marks these, and no plan shows them.
            if may_be_credential(name, value) {
                settings.secrets.add_text(value);
            }
        }
        for input in syntax::parse_body(&settings.inputs, Tier::Scratch.start()).0.attributes {
            let value = Evaluator::new(&Constants, evaluation.runtime()).eval(&input.value);
            let written = [input.value.span.start, input.value.span.end].map(|at| at - Tier::Scratch.start());
            let written = settings.inputs.get(written[0] as usize..written[1] as usize).unwrap_or_default();
            settings.digests.insert(format!("inputs.{}", input.name.text), digest(written));
            settings.secrets.add(&input.name.text, &value);
        }
        Ok(settings)
    }
}

struct Variables<'a> {
    evaluation: &'a Evaluation<'a>,
    folder: String,
}

impl Variables<'_> {
    fn optional<T>(&self, name: &str, read: impl FnOnce(&Value) -> Option<T>) -> Result<Option<T>, Failure> {
        let value = self.evaluation.root_variable(name);
        let read = |value: &Value| value.is_wholly_known().then(|| read(value)).flatten().ok_or_else(|| unusable(name));
        value.filter(|value| !value.is_null()).map(read).transpose()
    }

    fn required<T>(&self, name: &str, read: impl FnOnce(&Value) -> Option<T>) -> Result<T, Failure> {
        self.optional(name, read)?.ok_or_else(|| unusable(name))
    }

    fn path(&self, value: &Value) -> Option<String> {
        Some(path::join(&self.folder, &text(value)?))
    }
}

fn unusable(name: &str) -> Failure {
    Failure::new(format!("the deploy settings have no usable value for {name}"))
}

fn text(value: &Value) -> Option<String> {
    Some(value.convert(&Type::String).ok()?.as_str()?.to_string())
}

/// As the `timeout` program takes it.
fn duration(text: &str) -> Option<Duration> {
    let units = [('s', 1.0), ('m', 60.0), ('h', 3600.0), ('d', 86400.0)];
    let split = units.into_iter().find_map(|(unit, seconds)| Some((text.strip_suffix(unit)?, seconds)));
    let (count, seconds) = split.unwrap_or((text, 1.0));
    Duration::try_from_secs_f64(count.parse::<f64>().ok()? * seconds).ok()
}
