//! What a reference names.

use super::{Key, Module, Space};
use crate::eval::Reference;
use crate::source::{Fault, Str};
use crate::suggest::{Respelling, Speller, respelling};
use crate::syntax::Step;

#[derive(Debug, PartialEq)]
pub enum Target {
    /// An item of the module, which may or may not be declared.
    Item(Key),
    CountIndex,
    EachKey,
    EachValue,
    /// `self`, in a postcondition or a provisioner.
    Itself,
    /// `caller`, in an action: the resource that triggers it.
    Caller,
    PathModule,
    PathRoot,
    PathCwd,
    Workspace,
    Applying,
}

/// The values that Terraform itself provides, by their two words.
const BUILT_IN: [(&str, &str, Target); 10] = [
    ("count", "index", Target::CountIndex),
    ("each", "key", Target::EachKey),
    ("each", "value", Target::EachValue),
    ("path", "module", Target::PathModule),
    ("path", "root", Target::PathRoot),
    ("path", "cwd", Target::PathCwd),
    ("terraform", "workspace", Target::Workspace),
    ("terraform", "applying", Target::Applying),
    ("tofu", "workspace", Target::Workspace),
    ("tofu", "applying", Target::Applying),
];

impl Target {
    /// What a reference names, and how many of its steps belong to that name: one in `var.a.b`.
    pub fn of(reference: Reference) -> Result<(Target, usize), Fault> {
        match reference.name.as_str() {
            "self" => Ok((Target::Itself, 0)),
            "caller" => Ok((Target::Caller, 0)),
            "var" => item_by_name(Space::Variable, reference),
            "local" => item_by_name(Space::Local, reference),
            "module" => item_by_name(Space::Call, reference),
            "resource" => item_by_type_and_name(Space::Resource, reference),
            "data" => item_by_type_and_name(Space::Data, reference),
            "ephemeral" => item_by_type_and_name(Space::Ephemeral, reference),
            "action" => item_by_type_and_name(Space::Action, reference),
            "count" | "each" | "path" | "terraform" | "tofu" => Ok((built_in(reference)?, 1)),
            _ => {
                let name = word_at(reference, 0)?.clone();
                Ok((Target::Item(Key { space: Space::Resource, kind: reference.name.clone(), name }), 1))
            }
        }
    }
}

fn item_by_name(space: Space, reference: Reference) -> Result<(Target, usize), Fault> {
    Ok((Target::Item(Key::new(space, word_at(reference, 0)?)), 1))
}

fn item_by_type_and_name(space: Space, reference: Reference) -> Result<(Target, usize), Fault> {
    let kind = word_at(reference, 0)?.clone();
    let name = word_at(reference, 1)?.clone();
    Ok((Target::Item(Key { space, kind, name }), 2))
}

fn built_in(reference: Reference) -> Result<Target, Fault> {
    let root = reference.name.as_str();
    let name = word_at(reference, 0)?;
    for (known_root, known_name, target) in BUILT_IN {
        if known_root == root && known_name == name {
            return Ok(target);
        }
    }
    let known_names = BUILT_IN.into_iter().filter(|(known_root, ..)| *known_root == root).map(|(_, name, _)| name);
    let fault = Fault::new(reference.span, format!("there is no {root}.{name}"));
    Err(fault.suggest_at(reference.attribute_span(0), respelling(name, known_names)))
}

/// The name in one of a reference's steps. The fault is that the step is missing, or is not a name.
fn word_at(reference: Reference<'_>, position: usize) -> Result<&Str, Fault> {
    if let Some(Step::Attribute(name)) = reference.steps.get(position) {
        return Ok(&name.text);
    }
    let help = match reference.name.to_lowercase().as_str() {
        word @ ("true" | "false" | "null") => format!("write {word} in lower case"),
        _ => "text goes in double quotes, a variable is var.NAME, and a resource is TYPE.NAME".into(),
    };
    Err(Fault::new(reference.span, "this is not a whole reference").help(help))
}

/// The fault in a reference to an item that the module does not declare.
pub fn undeclared(module: &Module, key: &Key, reference: Reference, speller: &Speller) -> Fault {
    let fault = Fault::new(reference.span, format!("{key} is not declared in this module"));
    let Some(meant) = key_meant(module, key, reference, speller) else { return fault };
    let written = key.to_string();
    let written_span = reference.span.first_bytes(written.len());
    let respelling = Respelling::new(written, meant.to_string());
    fault.help(format!("did you mean {meant}?")).suggest_at(written_span, Some(respelling))
}

/// It tries a misspelt first word, then a misspelt name, and then the same name for another kind of item.
fn key_meant(module: &Module, key: &Key, reference: Reference, speller: &Speller) -> Option<Key> {
    match reference.name.as_str() {
        "locals" => return Some(Key::new(Space::Local, &key.name)),
        "vars" | "variable" => return Some(Key::new(Space::Variable, &key.name)),
        "modules" => return Some(Key::new(Space::Call, &key.name)),
        _ => {}
    }
    let peers = module.index.keys().filter(|peer| peer.space == key.space && peer.kind == key.kind);
    if let Some(name) = speller.did_you_mean(&key.name, peers.map(|peer| peer.name.as_str())) {
        return Some(Key { name: name.into(), ..key.clone() });
    }
    for space in [Space::Variable, Space::Local, Space::Data, Space::Resource] {
        let other = Key { space, ..key.clone() };
        if module.find(&other).is_some() {
            return Some(other);
        }
    }
    None
}
