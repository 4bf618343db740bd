//! The values that a run gives to its policies' inputs, and who gives them.

use std::collections::{BTreeMap, BTreeSet};

use super::{Failure, Workspace};
use crate::eval::{Constants, Evaluator, Runtime};
use crate::module::config::parse_variables_file;
use crate::policy::{Given, Input, Unloaded};
use crate::project::{Reach, Repositories};
use crate::report::{Exception, ExceptionKind};
use crate::rules::Rule;
use crate::source::{Fault, Span, Str};
use crate::value::Value;

const PREFIX: &str = "TFPOLICY_INPUT_";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Giver {
    Flag,
    PrefixedVariable,
    InputFile,
    Settings,
    PlainVariable,
}

/// The values from one giver.
#[derive(Clone)]
pub struct Supply {
    pub giver: Giver,
    pub given: Given,
    pub reach: Reach,
}

impl Supply {
    pub fn of_settings(values: BTreeMap<Str, Value>, reach: Reach) -> Supply {
        Supply { giver: Giver::Settings, given: Given::Values(values), reach }
    }

    pub fn of_plain_variables(environment: &BTreeMap<String, String>) -> Supply {
        Supply { giver: Giver::PlainVariable, given: Given::environment(environment, ""), reach: Reach::default() }
    }

    /// Its values, which these inputs do not take.
    pub fn withheld_from(&self, inputs: &BTreeSet<Input>) -> Given {
        Given::Except(Box::new(self.given.clone()), inputs.iter().map(|input| input.header).collect())
    }

    /// Where it sets an input, if that is in a file.
    pub fn place_of(&self, input: &Input) -> Span {
        match &self.given {
            Given::Values(values) => values.get(&input.name).map_or(Span::NONE, |value| value.origin),
            Given::Text(_) | Given::Except(..) => Span::NONE,
        }
    }

    pub fn exception(&self, rule: &Rule, input: &Input) -> Exception {
        let by = match self.giver {
            Giver::Flag => "--input".into(),
            Giver::PrefixedVariable => format!("${PREFIX}{}", input.name),
            Giver::InputFile => "--input-file".into(),
            Giver::Settings => "policy_inputs".into(),
            Giver::PlainVariable => format!("${}", input.name),
        };
        let exception = Exception::new(rule, ExceptionKind::GivenInput, &by, self.place_of(input));
        Exception { input: Some(input.name.clone()), ..exception }
    }
}

impl Workspace<'_> {
    /// From `--input`, the environment and `--input-file`, the strongest first.
    pub(super) async fn named_supplies(&self, repositories: &Repositories) -> Result<Vec<Supply>, Failure> {
        let flags = Given::Text(self.options.inputs.iter().cloned().collect::<BTreeMap<_, _>>());
        let variables = Given::environment(&self.host.context().env, PREFIX);
        let mut supplies = vec![
            Supply { giver: Giver::Flag, given: flags, reach: Reach::default() },
            Supply { giver: Giver::PrefixedVariable, given: variables, reach: Reach::default() },
        ];
        for written in self.options.input_files.iter().rev() {
            let file = self.locate(written);
            self.files.boundary.allow(self.host, &file).await;
            let values = self.load(|runtime| read_input_file(runtime, &file)).await?;
            let reach = repositories.reach_of_named(self.host, &file).await;
            supplies.push(Supply { giver: Giver::InputFile, given: Given::Values(values), reach });
        }
        Ok(supplies)
    }
}

fn read_input_file(runtime: &Runtime, file: &str) -> Result<BTreeMap<Str, Value>, Unloaded> {
    let (body, findings) = parse_variables_file(runtime, file).map_err(|why| Unloaded::Unread(file.into(), why))?;
    if let Some(finding) = findings.into_iter().next() {
        return Err(Fault::new(finding.span, finding.message).help(finding.help).into());
    }
    let mut values = BTreeMap::new();
    for input in &body.attributes {
        values.insert(input.name.text.clone(), Evaluator::new(&Constants, runtime).first_result(&input.value)?);
    }
    Ok(values)
}
