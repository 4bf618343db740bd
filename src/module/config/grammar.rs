//! Which blocks and arguments Terraform's language has.

use crate::finding::Finding;
use crate::rules::terraform;
use crate::source::Str;
use crate::suggest::respelling;
use crate::syntax::Strings::{Expression, Literal, Template};
use crate::syntax::{Block, Body, Expr, Name, Shape, Strings};

const fn shape(blocks: &'static [(&'static str, usize, &'static Shape)]) -> Shape {
    const NAMING: &[(&str, Strings)] =
        &[("depends_on", Expression), ("provider", Expression), ("providers", Literal), ("description", Literal)];
    Shape { blocks, strings: Template, except: NAMING }
}

pub static VALUES: Shape = Shape { blocks: &[], strings: Literal, except: &[] };
static PLAIN: Shape = Shape { blocks: &[], strings: Template, except: &[] };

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
    ("action", 2, &VALUES),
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
    blocks: &[("precondition", 0, &PLAIN), ("postcondition", 0, &PLAIN), ("action_trigger", 0, &VALUES)],
    strings: Template,
    except: &[("ignore_changes", Expression), ("replace_triggered_by", Expression)],
};
static PROVISIONER: Shape = Shape { blocks: &[("connection", 0, &PLAIN)], ..PLAIN };
static DYNAMIC: Shape =
    Shape { blocks: &[("content", 0, &CONTENT)], strings: Template, except: &[("iterator", Expression)] };
static CONTENT: Shape = Shape { blocks: &[("dynamic", 1, &DYNAMIC)], ..PLAIN };

/// The required and the optional arguments of the blocks that take no others.
fn arguments(block: &Block) -> Option<(&'static [&'static str], &'static [&'static str])> {
    Some(match block.kind.text.as_str() {
        "variable" => {
            (&[], &["type", "default", "description", "sensitive", "ephemeral", "nullable", "const", "deprecated"])
        }
        "output" => (&["value"], &["type", "description", "sensitive", "ephemeral", "depends_on", "deprecated"]),
        "validation" | "precondition" | "postcondition" | "assert" => (&["condition", "error_message"], &[]),
        // `enabled` and `destroy` are OpenTofu's.
        "lifecycle" => (
            &[],
            &[
                "create_before_destroy",
                "prevent_destroy",
                "ignore_changes",
                "replace_triggered_by",
                "enabled",
                "destroy",
            ],
        ),
        "dynamic" => (&["for_each"], &["iterator", "labels"]),
        "moved" => (&["from", "to"], &[]),
        "removed" => (&["from"], &[]),
        "import" => (&["to"], &["id", "identity", "for_each", "provider"]),
        "terraform" => (&[], &["required_version", "experiments", "language"]),
        "provisioner" => match block.labels.first()?.text.as_str() {
            "local-exec" => {
                (&["command"], &["interpreter", "working_dir", "environment", "quiet", "when", "on_failure"])
            }
            "remote-exec" => (&[], &["inline", "script", "scripts", "when", "on_failure"]),
            "file" => (&["destination"], &["source", "content", "when", "on_failure"]),
            _ => return None,
        },
        "check" => (&[], &[]),
        _ => return None,
    })
}

/// Whether an argument at the top of a block of this kind is for Terraform, and not for the provider or module.
pub fn is_meta_argument(kind: &str, name: &str) -> bool {
    match kind {
        "module" => {
            matches!(
                name,
                "source" | "version" | "count" | "for_each" | "providers" | "depends_on" | "ignore_nested_deprecations"
            )
        }
        "provider" => matches!(name, "alias" | "version" | "for_each"),
        _ => matches!(name, "count" | "for_each" | "provider" | "depends_on"),
    }
}

pub fn is_meta_block(kind: &str) -> bool {
    matches!(kind, "lifecycle" | "provisioner" | "connection")
}

impl Block {
    /// The kind of block that this is, or, for a dynamic block, that it makes.
    pub fn generated_kind(&self) -> &Str {
        &self.generated_kind_name().text
    }

    /// The same, with the place where it is written.
    pub fn generated_kind_name(&self) -> &Name {
        match self.labels.first() {
            Some(label) if self.kind.text == "dynamic" => label,
            _ => &self.kind,
        }
    }

    pub fn is_repeated(&self) -> bool {
        self.body.attribute("count").or(self.body.attribute("for_each")).is_some()
    }

    /// The blocks of one kind in its `lifecycle` block.
    pub fn lifecycle_blocks<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Block> {
        self.body.blocks_of("lifecycle").flat_map(move |lifecycle| lifecycle.body.blocks_of(kind))
    }

    pub fn lifecycle_setting(&self, name: &str) -> Option<&Expr> {
        self.body.blocks_of("lifecycle").find_map(|lifecycle| lifecycle.body.expr(name))
    }
}

/// Reports what does not belong in a file, and drops the blocks that cannot be made sense of.
pub struct Checker<'a> {
    pub findings: &'a mut Vec<Finding>,
    /// Arguments may be missing from an override, and may seem so in a file that did not parse.
    pub is_partial: bool,
}

impl Checker<'_> {
    pub fn file(&mut self, body: &mut Body) {
        for attribute in &body.attributes {
            let help = MODULE.blocks.iter().any(|(kind, ..)| *kind == attribute.name.text).then_some("leave out the =");
            let help = help.unwrap_or("a variable's value goes in a .tfvars file, and a constant in a locals block");
            self.refuse(&attribute.name, "an argument cannot stand outside a block".into(), Some(help.into()));
        }
        self.blocks(body, &MODULE, true);
    }

    fn refuse(&mut self, name: &Name, message: String, help: Option<String>) {
        self.findings.push(Finding::new(terraform::DECLARATION, name.span, message).help(help));
    }

    fn blocks(&mut self, body: &mut Body, shape: &Shape, is_closed: bool) {
        body.blocks.retain_mut(|block| match shape.blocks.iter().find(|(kind, ..)| *kind == block.kind.text) {
            Some((kind, labels, _)) if block.labels.len() != *labels => {
                let wanted = ["no label", "one label", "two labels: a type and a name"][*labels];
                self.refuse(&block.kind, format!("a {kind} block takes {wanted}"), None);
                false
            }
            Some((.., inner)) => {
                self.block(block, inner);
                true
            }
            None if is_closed => {
                let kind = &block.kind.text;
                let meant = respelling(kind, shape.blocks.iter().map(|(kind, ..)| *kind));
                let help = (meant.is_none() && block.labels.is_empty())
                    .then(|| format!("to set an argument, write {kind} = {{ ... }}"));
                let message = format!("a \"{kind}\" block is not expected here");
                self.findings
                    .push(Finding::new(terraform::DECLARATION, block.kind.span, message).help(help).suggest(meant));
                false
            }
            // A provider's own block, which may hold dynamic ones.
            None => {
                self.blocks(&mut block.body, &CONTENT, false);
                true
            }
        });
    }

    fn block(&mut self, block: &mut Block, shape: &Shape) {
        let kind = block.kind.text.clone();
        if let (Some(_), Some(each), "resource" | "data" | "ephemeral" | "module") =
            (block.body.attribute("count"), block.body.attribute("for_each"), kind.as_str())
        {
            self.refuse(&each.name, "a block cannot have both count and for_each".into(), None);
        }
        let closed = arguments(block);
        if let Some((required, optional)) = closed {
            let known = || required.iter().chain(optional).copied();
            let mut is_complete = !self.is_partial;
            for name in block.body.attributes.iter().map(|attribute| &attribute.name) {
                if !known().any(|known| known == name.text) {
                    let meant = respelling(&name.text, known());
                    is_complete &= meant.is_none();
                    let message = format!("a {kind} block has no argument \"{}\"", name.text);
                    self.findings.push(Finding::new(terraform::DECLARATION, name.span, message).suggest(meant));
                }
            }
            for name in required.iter().filter(|name| is_complete && block.body.attribute(name).is_none()) {
                self.refuse(&block.kind, format!("this {kind} block needs the argument \"{name}\""), None);
            }
        }
        self.blocks(&mut block.body, shape, closed.is_some() || matches!(kind.as_str(), "module" | "locals"));
        for extra in block.body.blocks_of("content").skip(1).filter(|_| kind == "dynamic") {
            self.refuse(&extra.kind, "a dynamic block has only one content block".into(), None);
        }
        let needed = [("check", "assert"), ("dynamic", "content")].into_iter().find(|(outer, _)| *outer == kind);
        if let Some((_, inner)) =
            needed.filter(|(_, inner)| !self.is_partial && block.body.blocks_of(inner).next().is_none())
        {
            self.refuse(&block.kind, format!("this {kind} block has no {inner} block"), None);
        }
    }
}
