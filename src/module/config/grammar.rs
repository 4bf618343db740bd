//! Which blocks and arguments the language has, in any release. `release/differences.md` says in which.
//!
//! A `Shape` lists the blocks that a body may hold, each as its kind, its number of labels and its own shape. It also
//! says how to read a string in a `.tf.json` file.

use crate::syntax::Strings::{Expression, Literal, Template};
use crate::syntax::{Block, Shape, Strings};

/// The shape of a body whose strings are templates, except in the arguments that name or describe something.
const fn shape(blocks: &'static [(&'static str, usize, &'static Shape)]) -> Shape {
    const NAMING: &[(&str, Strings)] =
        &[("depends_on", Expression), ("provider", Expression), ("providers", Literal), ("description", Literal)];
    Shape { blocks, strings: Template, except: NAMING }
}

/// A body of constants, such as a variables file.
pub static VALUES: Shape = Shape { blocks: &[], strings: Literal, except: &[] };
/// A body of expressions, with no blocks.
static PLAIN: Shape = Shape { blocks: &[], strings: Template, except: &[] };

/// A file of a module.
pub static MODULE: Shape = shape(&[
    ("variable", 1, &VARIABLE),
    ("locals", 0, &PLAIN),
    ("output", 1, &OUTPUT),
    ("resource", 2, &RESOURCE),
    ("data", 2, &RESOURCE),
    ("ephemeral", 2, &RESOURCE),
    ("module", 1, &CALL),
    ("provider", 1, &CONTENT),
    ("check", 1, &CHECK),
    ("terraform", 0, &SETTINGS),
    ("moved", 0, &MOVED),
    ("import", 0, &IMPORT),
    ("removed", 0, &REMOVED),
    ("action", 2, &ACTION),
    ("language", 0, &VALUES),
]);

static VARIABLE: Shape =
    Shape { blocks: &[("validation", 0, &PLAIN)], strings: Literal, except: &[("type", Expression)] };
static OUTPUT: Shape = Shape {
    blocks: &[("precondition", 0, &PLAIN)],
    strings: Literal,
    except: &[("value", Template), ("type", Expression), ("depends_on", Expression)],
};
static MOVED: Shape = Shape { strings: Expression, ..PLAIN };
static IMPORT: Shape = Shape { except: &[("to", Expression), ("provider", Expression)], ..PLAIN };
static REMOVED: Shape = Shape {
    blocks: &[("lifecycle", 0, &VALUES), ("provisioner", 1, &PROVISIONER), ("connection", 0, &PLAIN)],
    ..MOVED
};
static CALL: Shape =
    Shape { except: &[("depends_on", Expression), ("providers", Literal)], ..shape(&[("lifecycle", 0, &LIFECYCLE)]) };
static CHECK: Shape = shape(&[("assert", 0, &PLAIN), ("data", 2, &RESOURCE)]);
static SETTINGS: Shape = Shape {
    blocks: &[
        ("required_providers", 0, &VALUES),
        ("backend", 1, &VALUES),
        ("cloud", 0, &VALUES),
        ("provider_meta", 1, &VALUES),
        ("state_store", 1, &VALUES),
        ("encryption", 0, &VALUES),
    ],
    ..VALUES
};
static RESOURCE: Shape = shape(&[
    ("lifecycle", 0, &LIFECYCLE),
    ("provisioner", 1, &PROVISIONER),
    ("connection", 0, &PLAIN),
    ("dynamic", 1, &DYNAMIC),
]);
static LIFECYCLE: Shape = Shape {
    blocks: &[("precondition", 0, &PLAIN), ("postcondition", 0, &PLAIN), ("action_trigger", 0, &ACTION_TRIGGER)],
    strings: Template,
    except: &[("ignore_changes", Expression), ("replace_triggered_by", Expression)],
};
static ACTION: Shape = shape(&[("config", 0, &CONTENT)]);
static ACTION_TRIGGER: Shape =
    Shape { except: &[("events", Expression), ("actions", Expression), ("on_failure", Expression)], ..PLAIN };
static PROVISIONER: Shape = Shape { blocks: &[("connection", 0, &PLAIN)], ..PLAIN };
static DYNAMIC: Shape =
    Shape { blocks: &[("content", 0, &CONTENT)], strings: Template, except: &[("iterator", Expression)] };
/// A body that a provider defines.
pub static CONTENT: Shape = Shape { blocks: &[("dynamic", 1, &DYNAMIC)], ..PLAIN };

pub struct Arguments {
    pub required: &'static [&'static str],
    pub optional: &'static [&'static str],
}

impl Arguments {
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.required.iter().chain(self.optional).copied()
    }
}

/// The arguments that a block takes. `None` if it may have others, which a provider or a module defines.
pub fn arguments_of(block: &Block) -> Option<Arguments> {
    let arguments = match block.kind.text.as_str() {
        "variable" => Arguments {
            required: &[],
            optional: &["type", "default", "description", "sensitive", "ephemeral", "nullable", "const", "deprecated"],
        },
        "output" => Arguments {
            required: &["value"],
            optional: &["type", "description", "sensitive", "ephemeral", "depends_on", "deprecated"],
        },
        "validation" | "precondition" | "postcondition" | "assert" => {
            Arguments { required: &["condition", "error_message"], optional: &[] }
        }
        "lifecycle" => Arguments {
            required: &[],
            optional: &[
                "create_before_destroy",
                "prevent_destroy",
                "ignore_changes",
                "replace_triggered_by",
                "enabled",
                "destroy",
            ],
        },
        "action" => Arguments { required: &[], optional: &["count", "for_each", "provider"] },
        "action_trigger" => Arguments { required: &["events", "actions"], optional: &["condition", "on_failure"] },
        "dynamic" => Arguments { required: &["for_each"], optional: &["iterator", "labels"] },
        "moved" => Arguments { required: &["from", "to"], optional: &[] },
        "removed" => Arguments { required: &["from"], optional: &[] },
        "import" => Arguments { required: &["to"], optional: &["id", "identity", "for_each", "provider"] },
        "terraform" => Arguments { required: &[], optional: &["required_version", "experiments", "language"] },
        "provisioner" => provisioner_arguments(&block.labels.first()?.text)?,
        "check" => Arguments { required: &[], optional: &[] },
        _ => return None,
    };
    Some(arguments)
}

fn provisioner_arguments(provisioner: &str) -> Option<Arguments> {
    let arguments = match provisioner {
        "local-exec" => Arguments {
            required: &["command"],
            optional: &["interpreter", "working_dir", "environment", "quiet", "when", "on_failure"],
        },
        "remote-exec" => Arguments { required: &[], optional: &["inline", "script", "scripts", "when", "on_failure"] },
        "file" => Arguments { required: &["destination"], optional: &["source", "content", "when", "on_failure"] },
        _ => return None,
    };
    Some(arguments)
}
