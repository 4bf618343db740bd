//! The values given for a root module's variables, from every source, in Terraform's order.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::config::{Module, Variable, parse_variables_file};
use super::lints;
use crate::eval::{Constants, Evaluator, Runtime};
use crate::files::{Unread, path};
use crate::finding::{Finding, Severity};
use crate::host::Kind;
use crate::rules::terraform;
use crate::secrets::{Secrets, may_name_secret};
use crate::source::{Fault, Span, Str, Tier};
use crate::suggest::Speller;
use crate::syntax::{self, Attribute, Expr};
use crate::value::{Marks, Type, Value};

/// One `--var-file` or `--var`.
#[derive(Clone, Debug)]
pub enum Argument {
    /// An absolute path.
    File(String),
    Assignment(Str, String),
}

#[derive(Default)]
pub struct Inputs {
    /// In the order given.
    settings: Vec<(Str, Setting)>,
    last: FxHashMap<Str, usize>,
    /// The names of the variables files that were read.
    pub files: Vec<String>,
    /// The variables that a pipeline sets, with values that we cannot see.
    pub supplied_later: Vec<Str>,
    /// A file did not parse, so a value that seems to be missing may not be.
    pub is_damaged: bool,
    pub findings: Vec<Finding>,
    /// The variables whose given value is not the plan's, and where in a file that was written.
    pub overruled: Vec<(Str, Span)>,
    /// In JSON these are errors, but only in a value that is used.
    repeated_keys: Vec<Finding>,
}

enum Setting {
    Written(Attribute),
    Flag(String),
    Environment(String),
    Planned(Value),
}

/// A variable's value as given, before conversion.
pub struct Given<'a> {
    pub value: Value,
    pub expr: Option<&'a Expr>,
    /// Where it came from, if that is no file.
    pub channel: Option<String>,
    pub faults: Vec<Fault>,
}

impl Inputs {
    /// Reads the environment, the files that Terraform loads by itself, and then the arguments.
    /// The error is a file that could not be read.
    pub fn read<'a>(
        runtime: &Runtime,
        environment: impl Iterator<Item = (&'a String, &'a String)>,
        arguments: &[Argument],
    ) -> Result<Inputs, (String, Unread)> {
        let entries = runtime.files.entries(&runtime.folder).map_err(|why| (runtime.folder.clone(), why))?;
        let names = || entries.iter().filter(|entry| entry.kind != Kind::Directory).map(|entry| entry.name.as_str());
        let standard = names().filter(|name| matches!(*name, "terraform.tfvars" | "terraform.tfvars.json"));
        let automatic = names().filter(|name| name.ends_with(".auto.tfvars") || name.ends_with(".auto.tfvars.json"));
        let found = standard.chain(automatic).map(|name| Argument::File(path::join(&runtime.folder, name)));
        Inputs::read_named(runtime, environment, &found.chain(arguments.iter().cloned()).collect::<Vec<_>>())
    }

    /// As `read`, in a folder that is not the module's own, so that no file is loaded by itself.
    pub fn read_named<'a>(
        runtime: &Runtime,
        environment: impl Iterator<Item = (&'a String, &'a String)>,
        arguments: &[Argument],
    ) -> Result<Inputs, (String, Unread)> {
        let mut inputs = Inputs::default();
        for (name, text) in environment.filter_map(|(name, text)| Some((name.strip_prefix("TF_VAR_")?, text))) {
            inputs.set(name.into(), Setting::Environment(text.clone()));
        }
        let mut unread = None;
        for argument in arguments {
            match argument {
                Argument::Assignment(name, text) => inputs.set(name.clone(), Setting::Flag(text.clone())),
                Argument::File(path) => {
                    unread = unread.or(inputs.read_file(runtime, path).err().map(|why| (path.clone(), why)))
                }
            }
        }
        unread.map_or(Ok(inputs), Err)
    }

    fn read_file(&mut self, runtime: &Runtime, path: &str) -> Result<(), Unread> {
        let (body, mut findings) = parse_variables_file(runtime, path)?;
        let mut repeats = Vec::new();
        lints::duplicate_keys(&body, &mut repeats);
        if path.ends_with(".json") {
            let keys: FxHashSet<Span> = repeats.iter().map(|repeat| repeat.span).collect();
            self.repeated_keys.extend(findings.extract_if(.., |finding| keys.contains(&finding.span)));
        } else {
            self.findings.extend(repeats);
        }
        if findings.is_empty() {
            self.findings.extend(lints::line_ends(&*runtime.files.source(path, Tier::Input)?));
        }
        self.files.push(runtime.files.display(path));
        self.is_damaged |= !findings.is_empty() || !body.blocks.is_empty();
        self.findings.extend(findings);
        for block in &body.blocks {
            let help = match (block.kind.text.as_str(), block.labels.first()) {
                ("variable", Some(name)) => format!("declare it in a .tf file, and here write {} = ...", name.text),
                (name, _) => format!("to set a variable, write {name} = {{ ... }}"),
            };
            self.findings.push(
                Finding::new(terraform::SYNTAX, block.header(), "a variables file cannot hold blocks").help(help),
            );
        }
        for attribute in body.attributes {
            self.set(attribute.name.text.clone(), Setting::Written(attribute));
        }
        Ok(())
    }

    fn set(&mut self, name: Str, setting: Setting) {
        self.last.insert(name.clone(), self.settings.len());
        self.settings.push((name, setting));
    }

    pub fn planned(values: &BTreeMap<Str, Value>) -> Inputs {
        let mut inputs = Inputs::default();
        values.iter().for_each(|(name, value)| inputs.set(name.clone(), Setting::Planned(value.clone())));
        inputs
    }

    /// Leaves every variable unknown, whatever its default.
    pub fn all_supplied_later(module: &Module) -> Inputs {
        Inputs {
            supplied_later: module.variables().map(|variable| variable.name.clone()).collect(),
            ..Inputs::default()
        }
    }

    /// Takes a plan's values for the variables. A file that says the same is kept, since it has the lines.
    pub fn take_from_plan(&mut self, module: &Module, planned: &BTreeMap<Str, Value>, runtime: &Runtime) {
        for variable in module.variables() {
            let given =
                self.value(variable, runtime).map(|it| (it.value, it.expr.map_or(Span::NONE, |expr| expr.span)));
            let (given, place) = given.unzip();
            let converted = |value: &Value| value.convert(&variable.ty).ok();
            let agrees = |own: &Value, planned: &Value| {
                own == planned || converted(own).is_some_and(|own| Some(own) == converted(planned))
            };
            let value = match planned.get(&variable.name) {
                // A plan withholds an ephemeral value, and shows the default in its place.
                _ if variable.marks.contains(Marks::EPHEMERAL) => {
                    given.is_none().then(|| Value::excused(Type::Dynamic))
                }
                Some(planned)
                    if given.as_ref().or(variable.default.as_ref()).is_some_and(|own| agrees(own, planned)) =>
                {
                    None
                }
                planned => planned.cloned(),
            };
            if let Some(value) = value {
                self.overruled.extend(place.map(|span| (variable.name.clone(), span)));
                self.set(variable.name.clone(), Setting::Planned(value));
            }
        }
    }

    /// Whether the user has given values at all. Without any, a module is taken for a reusable one.
    pub fn has_any_for(&self, module: &Module) -> bool {
        !self.files.is_empty()
            || self.last.keys().chain(&self.supplied_later).any(|name| module.variable(name).is_some())
    }

    /// Only the last value for a variable is evaluated, as in Terraform.
    pub fn value(&self, variable: &Variable, runtime: &Runtime) -> Option<Given<'_>> {
        let name = &variable.name;
        let evaluate = |expr: &Expr| Evaluator::new(&Constants, runtime).result(expr);
        let from_text = |text: &str| match syntax::parse_expression(text, Tier::Scratch.start()) {
            _ if variable.takes_plain_text() => Ok(Value::string(text)),
            (expr, faults) if faults.is_empty() => evaluate(&expr).map(|value| value.without_origins()),
            (_, faults) => {
                faults.iter().filter(|fault| fault.fatal).for_each(|fault| runtime.halt(fault.clone()));
                Err(faults)
            }
        };
        let (result, expr, channel) = match &self.settings[*self.last.get(name)?].1 {
            Setting::Written(Attribute { value, .. }) => {
                let repeat = self.repeated_keys.iter().find(|repeat| value.span.contains(repeat.span));
                let refuse =
                    |repeat: &Finding| Err(vec![Fault::new(repeat.span, &repeat.message).help(repeat.help.clone())]);
                (repeat.map_or_else(|| evaluate(value), refuse), Some(value), None)
            }
            Setting::Flag(text) => (from_text(text), None, Some(format!("--var {name}"))),
            Setting::Environment(text) => (from_text(text), None, Some(format!("TF_VAR_{name}"))),
            Setting::Planned(value) => (Ok(value.clone()), None, Some("the plan".into())),
        };
        let (value, mut faults) =
            result.map_or_else(|faults| (Value::excused(Type::Dynamic), faults), |value| (value, Vec::new()));
        for fault in faults.iter_mut().filter(|_| expr.is_none()) {
            fault.span = variable.block.header();
        }
        Some(Given { value, expr, channel, faults })
    }

    /// Terraform warns of an undeclared variable in a file, refuses one in `--var`, and ignores the environment's.
    pub fn undeclared(&self, module: &Module) -> Vec<Finding> {
        let undeclared = self.settings.iter().filter(|(name, _)| module.variable(name).is_none() && !module.is_damaged);
        let speller = Speller::default();
        let findings = undeclared.filter_map(|(name, setting)| {
            let finding = match setting {
                Setting::Written(attribute) => {
                    let message = format!("the module has no variable \"{name}\", so this value is ignored");
                    Finding::new(terraform::UNDECLARED_VARIABLE, attribute.name.span, message)
                }
                Setting::Flag(_) => Finding::new(
                    terraform::UNDECLARED_VARIABLE,
                    Span::NONE,
                    format!("--var sets \"{name}\", but the module has no such variable"),
                )
                .level(Severity::Error),
                Setting::Environment(_) | Setting::Planned(_) => return None,
            };
            Some(finding.suggest(speller.respelling(name, module.variable_names())).address(format!("var.{name}")))
        });
        findings.collect()
    }

    pub fn written(&self) -> impl Iterator<Item = &Attribute> {
        self.settings
            .iter()
            .filter_map(|(_, setting)| if let Setting::Written(attribute) = setting { Some(attribute) } else { None })
    }

    /// Notes the secrets in every value given, even one that is faulty or that a later one replaces.
    pub fn collect_secrets(&self, module: &Module, runtime: &Runtime, secrets: &mut Secrets) {
        let (speller, any_secret) = (Speller::default(), module.variables().find(|variable| variable.is_secret()));
        for (name, setting) in &self.settings {
            let value = match setting {
                Setting::Written(attribute) => Evaluator::new(&Constants, runtime).eval(&attribute.value),
                Setting::Flag(text) | Setting::Environment(text) => Value::string(text),
                Setting::Planned(value) => value.clone(),
            };
            // A misspelt name is reported with its line.
            let meant = || match speller.has_given_up() {
                true => any_secret,
                false => module.variable(&speller.did_you_mean(name, module.variable_names())?.into()),
            };
            match module.variable(name).or_else(meant) {
                Some(variable) if variable.is_hidden() => secrets.add(&variable.name, &variable.protected(&value)),
                Some(variable) if may_name_secret(&variable.name) => secrets.add(&variable.name, &value),
                _ => secrets.add(name, &value),
            }
            // Nothing here says what an undeclared variable is, and another module may call it sensitive.
            if let (None, Setting::Written(attribute)) = (module.variable(name), setting) {
                secrets.hide_span(attribute.value.span);
                if self.is_damaged || module.is_damaged {
                    secrets.hide_variable(name);
                }
            }
        }
    }
}
