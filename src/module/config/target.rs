//! What a reference names, and which references an item makes.

use super::{Item, Key, Space, is_meta_argument, is_meta_block};
use crate::eval::{Reference, references};
use crate::source::{Fault, Str};
use crate::suggest::respelling;
use crate::syntax::{Block, Body, Expr, Step};

#[derive(Debug, PartialEq)]
pub enum Target {
    Item(Key),
    CountIndex,
    EachKey,
    EachValue,
    /// `self`, in a postcondition or a provisioner.
    Itself,
    PathModule,
    PathRoot,
    PathCwd,
    Workspace,
    Applying,
}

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
    /// What a reference names, and how many of its steps that takes.
    pub fn of(reference: Reference) -> Result<(Target, usize), Fault> {
        let root = reference.name.as_str();
        let step = |at: usize| match reference.steps.get(at) {
            Some(Step::Attribute(name)) => Ok(name.text.clone()),
            _ => Err(incomplete(reference)),
        };
        let named = |space| Ok((Target::Item(Key::new(space, &step(0)?)), 1));
        let typed = |space| Ok((Target::Item(Key { space, kind: step(0)?, name: step(1)? }), 2));
        match root {
            "self" => Ok((Target::Itself, 0)),
            "var" => named(Space::Variable),
            "local" => named(Space::Local),
            "module" => named(Space::Call),
            "resource" => typed(Space::Resource),
            "data" => typed(Space::Data),
            "ephemeral" => typed(Space::Ephemeral),
            "count" | "each" | "path" | "terraform" | "tofu" => {
                let name = &step(0)?;
                let found = BUILT_IN.into_iter().find(|(of, attribute, _)| *of == root && attribute == name);
                found.map(|(.., target)| (target, 1)).ok_or_else(|| {
                    let known = BUILT_IN.into_iter().filter(|(of, ..)| *of == root).map(|(_, attribute, _)| attribute);
                    Fault::new(reference.span, format!("there is no {root}.{name}"))
                        .suggest_at(reference.attribute_span(0), respelling(name, known))
                })
            }
            _ => Ok((Target::Item(Key { space: Space::Resource, kind: reference.name.clone(), name: step(0)? }), 1)),
        }
    }
}

fn incomplete(reference: Reference) -> Fault {
    let help = match reference.name.to_lowercase().as_str() {
        word @ ("true" | "false" | "null") => format!("write {word} in lower case"),
        _ => "text goes in double quotes, a variable is var.NAME, and a resource is TYPE.NAME".into(),
    };
    Fault::new(reference.span, "this is not a whole reference").help(help)
}

/// The name under which a dynamic block's content sees each element.
pub fn iterator_name(dynamic: &Block) -> &Str {
    dynamic.body.expr("iterator").and_then(Reference::of).map_or(dynamic.generated_kind(), |reference| reference.name)
}

/// Where in its block a reference stands, which decides what it may name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// In `count` or `for_each`: before there are instances.
    Head,
    DependsOn,
    Body,
    /// In `replace_triggered_by`.
    Trigger,
    /// Here the instance itself exists, as it does in a provisioner.
    Postcondition,
    Provisioner,
}

pub struct Use<'a> {
    pub reference: Reference<'a>,
    pub place: Place,
    /// The argument at the top of the block that it is in.
    pub argument: Option<&'a Str>,
    /// It is in the content of a dynamic block, where Terraform looks only once a block is made.
    pub is_generated: bool,
}

impl Item {
    pub fn uses(&self) -> Vec<Use<'_>> {
        let mut collector = Collector { found: Vec::new(), iterators: Vec::new(), argument: None };
        let body = match self.block() {
            Ok(block) => &block.body,
            Err(local) => {
                collector.expr(&local.value, Place::Body);
                return collector.found;
            }
        };
        for attribute in &body.attributes {
            let name = attribute.name.text.as_str();
            let place = match (self, name) {
                (Item::Variable(_), _) => continue,
                (_, "count" | "for_each") => Place::Head,
                (_, "depends_on") => Place::DependsOn,
                (Item::Output(_), "value") => Place::Body,
                (Item::Output(_), _) => continue,
                _ if self.block().is_ok_and(|block| is_meta_argument(&block.kind.text, name)) => continue,
                _ => Place::Body,
            };
            collector.argument = Some(&attribute.name.text);
            collector.expr(&attribute.value, place);
        }
        collector.argument = None;
        for block in &body.blocks {
            match block.kind.text.as_str() {
                "lifecycle" => collector.lifecycle(&block.body),
                "connection" if body.blocks_of("provisioner").next().is_none() => {}
                kind if is_meta_block(kind) => collector.block(block, Place::Provisioner),
                _ => collector.block(block, Place::Body),
            }
        }
        collector.found
    }
}

struct Collector<'a> {
    found: Vec<Use<'a>>,
    iterators: Vec<&'a Str>,
    argument: Option<&'a Str>,
}

impl<'a> Collector<'a> {
    fn expr(&mut self, expr: &'a Expr, place: Place) {
        self.add(expr, place, !self.iterators.is_empty());
    }

    fn add(&mut self, expr: &'a Expr, place: Place, is_generated: bool) {
        let free = references(expr).into_iter().filter(|reference| !self.iterators.contains(&reference.name));
        self.found.extend(free.map(|reference| Use { reference, place, argument: self.argument, is_generated }));
    }

    fn lifecycle(&mut self, body: &'a Body) {
        body.expr("enabled").into_iter().for_each(|expr| self.expr(expr, Place::Head));
        body.expr("replace_triggered_by").into_iter().for_each(|expr| self.expr(expr, Place::Trigger));
        body.blocks_of("precondition").for_each(|block| self.block(block, Place::Body));
        body.blocks_of("postcondition").for_each(|block| self.block(block, Place::Postcondition));
    }

    fn block(&mut self, block: &'a Block, place: Place) {
        let outer = self.iterators.len();
        let keywords: &[&str] = match block.kind.text.as_str() {
            "provisioner" => &["when", "on_failure"],
            "dynamic" => {
                block.body.expr("for_each").into_iter().for_each(|expr| self.add(expr, place, false));
                self.iterators.push(iterator_name(block));
                &["for_each", "iterator"]
            }
            _ => &[],
        };
        for attribute in
            block.body.attributes.iter().filter(|attribute| !keywords.contains(&attribute.name.text.as_str()))
        {
            self.expr(&attribute.value, place);
        }
        block.body.blocks.iter().for_each(|inner| self.block(inner, place));
        self.iterators.truncate(outer);
    }
}
