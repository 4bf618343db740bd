//! What may be written where in policies and their tests. Reading them and completing in an editor both go by this.

use super::definition::{KINDS, VIEW};
pub use super::functions::names as function_names;
use super::testing::MOCK_KINDS;
use crate::inventory::Operations;
use crate::source::Fault;
use crate::suggest::respelling;
use crate::syntax::Body;

/// What a reference starts with.
pub const ROOTS: [&str; 5] = ["attrs", "prior_attrs", "meta", "local", "input"];

/// The names that a body may hold.
pub struct AllowedNames {
    pub arguments: Vec<&'static str>,
    pub blocks: Vec<&'static str>,
}

impl AllowedNames {
    fn new(arguments: &[&'static str], blocks: &[&'static str]) -> AllowedNames {
        AllowedNames { arguments: arguments.into(), blocks: blocks.into() }
    }

    pub fn of_policy_file() -> AllowedNames {
        AllowedNames::new(
            &[],
            &[&KINDS.map(|(word, _)| word)[..], &["policy", "input", "locals", "function", VIEW]].concat(),
        )
    }

    pub fn of_test_file() -> AllowedNames {
        AllowedNames::new(&[], &[&MOCK_KINDS.map(|(word, _)| word)[..], &["policytest", "inputs", "locals"]].concat())
    }

    /// Nothing is listed for a block whose names are the user's own.
    pub fn of_block(kind: &str) -> AllowedNames {
        let policy = |own: &[&'static str]| {
            AllowedNames::new(
                &[&["enforcement_level", "filter", "description", "help"], own].concat(),
                &["enforce", "locals"],
            )
        };
        match kind {
            "resource_policy" => policy(&["operations"]),
            "module_policy" => policy(&["variables"]),
            _ if KINDS.iter().any(|(word, _)| *word == kind) => policy(&[]),
            "enforce" => AllowedNames::new(
                &["condition", "error_message", "info_message", "help", "for_each", "attribute", "related"],
                &[],
            ),
            "policy" => AllowedNames::new(&[], &["required_providers", "terraform_config", "plugins"]),
            "input" => AllowedNames::new(&["type", "default", "description", "sensitive", "nullable"], &[]),
            "function" => AllowedNames::new(&["params", "result", "description"], &[]),
            "policytest" => AllowedNames::new(&["targets"], &["terraform_config", "plugins"]),
            _ if MOCK_KINDS.iter().any(|(word, _)| *word == kind) => AllowedNames::new(
                &["attrs", "prior_attrs", "meta", "expect_failure", "expect_undecided", "skip"],
                &["inputs"],
            ),
            _ => AllowedNames::new(&[], &[]),
        }
    }

    /// Refuses whatever else is in a body.
    pub(super) fn check(&self, body: &Body, faults: &mut Vec<Fault>) {
        let named = body.attributes.iter().map(|attribute| (&attribute.name, &self.arguments, "argument"));
        for (name, known, noun) in named.chain(body.blocks.iter().map(|block| (&block.kind, &self.blocks, "block"))) {
            if !known.contains(&name.text.as_str()) {
                let fault = Fault::new(name.span, format!("the {noun} \"{}\" is not expected here", name.text));
                let listed = (!known.is_empty()).then(|| format!("the {noun}s here are {}", known.join(", ")));
                let fault = fault.suggest(respelling(&name.text, known.iter().copied()));
                faults.push(Fault { help: fault.help.clone().or(listed), ..fault });
            }
        }
    }
}

/// The strings that an argument takes, if they are few.
pub fn choices(argument: &str) -> Vec<&'static str> {
    match argument {
        "enforcement_level" => vec!["mandatory", "mandatory_overridable", "advisory", "informational"],
        "operations" => Operations::all().names().collect(),
        _ => Vec::new(),
    }
}
