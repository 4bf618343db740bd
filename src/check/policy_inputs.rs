//! The values that a run gives to its policies' inputs, and where each comes from.

use std::collections::{BTreeMap, BTreeSet};

use crate::eval::{Constants, Evaluator, Runtime};
use crate::files::LoadError;
use crate::module::config::parse_variables_file;
use crate::policy::{DeclaredInput, InputValues};
use crate::project::Reach;
use crate::report::{Exception, ExceptionKind};
use crate::rules::Rule;
use crate::source::{Fault, Span, Str};
use crate::value::Value;

/// What an environment variable that is meant for a policy's input starts with.
pub const INPUT_PREFIX: &str = "TFPOLICY_INPUT_";

/// The ways to give an input its value, from the strongest to the weakest.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum InputChannel {
    /// `--input`.
    Flag,
    /// An environment variable with `INPUT_PREFIX`.
    PrefixedVariable,
    /// `--input-file`.
    InputFile,
    /// `policy_inputs` in `tfgate.hcl`.
    Settings,
    /// An environment variable with just the input's name.
    PlainVariable,
}

/// The values that come by one channel, or from one file.
pub struct InputSource {
    pub channel: InputChannel,
    pub given: InputValues,
    /// The mandatory policies that take these values.
    pub reach: Reach,
}

impl InputSource {
    /// Its values, but for those of these inputs.
    pub(super) fn withheld_from(&self, inputs: &BTreeSet<DeclaredInput>) -> InputValues {
        let from_headers = inputs.iter().map(|input| input.header).collect();
        InputValues::Withheld { values: Box::new(self.given.clone()), from_headers }
    }

    /// Where it sets an input, if that is in a file.
    pub(super) fn place_of(&self, input: &DeclaredInput) -> Span {
        match &self.given {
            InputValues::Values(values) => values.get(&input.name).map_or(Span::NONE, |value| value.origin),
            InputValues::Text(_) | InputValues::Withheld { .. } => Span::NONE,
        }
    }

    /// The record that it gives a value to an input of a mandatory policy.
    pub(super) fn exception(&self, rule: &Rule, input: &DeclaredInput) -> Exception {
        let by = match self.channel {
            InputChannel::Flag => "--input".into(),
            InputChannel::PrefixedVariable => format!("${INPUT_PREFIX}{}", input.name),
            InputChannel::InputFile => "--input-file".into(),
            InputChannel::Settings => "policy_inputs".into(),
            InputChannel::PlainVariable => format!("${}", input.name),
        };
        let exception = Exception::new(rule, ExceptionKind::GivenInput, &by, self.place_of(input));
        Exception { input: Some(input.name.clone()), ..exception }
    }
}

pub fn read_input_file(runtime: &Runtime, file: &str) -> Result<BTreeMap<Str, Value>, LoadError> {
    let (body, findings) = parse_variables_file(runtime, file).map_err(|why| LoadError::Unread(file.into(), why))?;
    if let Some(finding) = findings.into_iter().next() {
        return Err(Fault::new(finding.span, finding.message).help(finding.help).into());
    }
    let mut values = BTreeMap::new();
    for input in &body.attributes {
        values.insert(input.name.text.clone(), Evaluator::new(&Constants, runtime).first_result(&input.value)?);
    }
    Ok(values)
}
