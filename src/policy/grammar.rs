//! What may be written where in policies and their tests. Both loading and an editor's completion go by this.

pub use super::functions::names as function_names;
use super::level::EnforcementLevel;
use crate::inventory::{Kind, Operations};
use crate::source::Fault;
use crate::suggest::respelling;
use crate::syntax::{Body, Name};

/// The names that a reference in a policy may start with.
pub const ROOTS: [&str; 5] = ["attrs", "prior_attrs", "meta", "local", "input"];

/// The block that is declared like a module policy, but each of whose arguments is a section for `preview` to show.
pub(super) const VIEW_BLOCK: &str = "module_view";

pub(super) const UNKNOWN_OPERATION_MESSAGE: &str =
    "an operation is one of \"create\", \"update\", \"no-op\" and \"delete\"";

/// A kind of entity, and the blocks that are about it.
struct BlocksOfKind {
    kind: Kind,
    policy: &'static str,
    mock: &'static str,
}

const BLOCKS_OF_KINDS: [BlocksOfKind; 7] = [
    BlocksOfKind { kind: Kind::Resource, policy: "resource_policy", mock: "resource" },
    BlocksOfKind { kind: Kind::Data, policy: "data_policy", mock: "data" },
    BlocksOfKind { kind: Kind::Provider, policy: "provider_policy", mock: "provider" },
    BlocksOfKind { kind: Kind::Module, policy: "module_policy", mock: "module" },
    BlocksOfKind { kind: Kind::Variable, policy: "variable_policy", mock: "variable" },
    BlocksOfKind { kind: Kind::Output, policy: "output_policy", mock: "output" },
    BlocksOfKind { kind: Kind::Plan, policy: "plan_policy", mock: "plan" },
];

/// The kind of entity that a block such as `resource_policy` judges. `None` if the block is not a policy.
pub(super) fn kind_judged_by(block_kind: &str) -> Option<Kind> {
    let blocks = BLOCKS_OF_KINDS.iter().find(|blocks| blocks.policy == block_kind)?;
    Some(blocks.kind)
}

/// The kind of entity that a block such as `resource` stands for in a test. `None` if the block is not a mock.
pub(super) fn kind_mocked_by(block_kind: &str) -> Option<Kind> {
    let blocks = BLOCKS_OF_KINDS.iter().find(|blocks| blocks.mock == block_kind)?;
    Some(blocks.kind)
}

/// The arguments and blocks that a body may hold.
pub struct AllowedNames {
    pub arguments: Vec<&'static str>,
    pub blocks: Vec<&'static str>,
}

impl AllowedNames {
    pub fn of_policy_file() -> AllowedNames {
        let mut blocks = BLOCKS_OF_KINDS.map(|blocks| blocks.policy).to_vec();
        blocks.extend(["policy", "input", "locals", "function", VIEW_BLOCK]);
        AllowedNames { arguments: Vec::new(), blocks }
    }

    pub fn of_test_file() -> AllowedNames {
        let mut blocks = BLOCKS_OF_KINDS.map(|blocks| blocks.mock).to_vec();
        blocks.extend(["policytest", "inputs", "locals"]);
        AllowedNames { arguments: Vec::new(), blocks }
    }

    /// Nothing is listed for a block whose names are the user's own, such as `locals`.
    pub fn of_block(block_kind: &str) -> AllowedNames {
        if let Some(kind) = kind_judged_by(block_kind) {
            return AllowedNames::of_policy(kind);
        }
        if kind_mocked_by(block_kind).is_some() {
            let arguments = vec!["attrs", "prior_attrs", "meta", "expect_failure", "expect_undecided", "skip"];
            return AllowedNames { arguments, blocks: vec!["inputs"] };
        }
        let arguments = match block_kind {
            "enforce" => vec!["condition", "error_message", "info_message", "help", "for_each", "attribute", "related"],
            "input" => vec!["type", "default", "description", "sensitive", "nullable"],
            "function" => vec!["params", "result", "description"],
            "policytest" => vec!["targets"],
            _ => Vec::new(),
        };
        let blocks = match block_kind {
            "policy" => vec!["required_providers", "terraform_config", "plugins"],
            "policytest" => vec!["terraform_config", "plugins"],
            _ => Vec::new(),
        };
        AllowedNames { arguments, blocks }
    }

    fn of_policy(kind: Kind) -> AllowedNames {
        let mut arguments = vec!["enforcement_level", "filter", "description", "help"];
        match kind {
            Kind::Resource => arguments.push("operations"),
            Kind::Module => arguments.push("variables"),
            _ => {}
        }
        AllowedNames { arguments, blocks: vec!["enforce", "locals"] }
    }

    /// Adds a fault for each argument and block of the body that is not allowed.
    pub(super) fn check(&self, body: &Body, faults: &mut Vec<Fault>) {
        for attribute in &body.attributes {
            check_name(&attribute.name, &self.arguments, "argument", faults);
        }
        for block in &body.blocks {
            check_name(&block.kind, &self.blocks, "block", faults);
        }
    }
}

fn check_name(name: &Name, allowed: &[&str], noun: &str, faults: &mut Vec<Fault>) {
    if allowed.contains(&name.text.as_str()) {
        return;
    }
    let message = format!("the {noun} \"{}\" is not expected here", name.text);
    let mut fault = Fault::new(name.span, message).suggest(respelling(&name.text, allowed.iter().copied()));
    if fault.help.is_none() && !allowed.is_empty() {
        fault.help = Some(format!("the {noun}s here are {}", allowed.join(", ")));
    }
    faults.push(fault);
}

/// The strings that an argument takes, if they are few.
pub fn choices(argument: &str) -> Vec<&'static str> {
    match argument {
        "enforcement_level" => EnforcementLevel::ALL.map(EnforcementLevel::name).to_vec(),
        "operations" => Operations::all().names().collect(),
        _ => Vec::new(),
    }
}
