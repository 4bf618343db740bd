//! The workspaces that a root module's code and files reveal.

use std::collections::BTreeSet;

use crate::eval::{Evaluator, Reference};
use crate::files::path;
use crate::module::config::Item;
use crate::module::walk::Evaluation;
use crate::project::path_pattern;
use crate::secrets::Secrets;
use crate::source::Str;
use crate::syntax::{Call, Expr, ExprKind, Operator, Step};
use crate::value::{Marks, Type, Value};

/// Where the local backend keeps a folder for each workspace.
const STATES_FOLDER: &str = "terraform.tfstate.d";

#[derive(Default)]
pub struct Revealed {
    /// The keys of the maps that it looks the workspace up in, and the files that are named after it.
    pub listed: BTreeSet<Str>,
    /// The names that it compares the workspace with. They imply that there are others.
    pub compared: BTreeSet<Str>,
}

struct Finder<'a> {
    evaluation: &'a Evaluation<'a>,
    /// The locals that hold the workspace's name.
    aliases: BTreeSet<&'a Str>,
    revealed: Revealed,
}

pub fn revealed_workspaces<'a>(evaluation: &'a Evaluation<'a>, secrets: &Secrets) -> Revealed {
    let mut finder = Finder { evaluation, aliases: BTreeSet::new(), revealed: Revealed::default() };
    let items = &evaluation.config().root().items;
    for item in items {
        if let Item::Local(local) = item
            && finder.is_workspace(&local.value)
        {
            finder.aliases.insert(&local.name.text);
        }
    }
    for item in items {
        for expr in expressions_of(item) {
            finder.look_at(expr);
        }
    }
    finder.add_matches_of(&format!("{STATES_FOLDER}/*"));
    for names in [&mut finder.revealed.listed, &mut finder.revealed.compared] {
        names.retain(|name| *secrets.clean(name) == **name);
    }
    finder.revealed
}

fn expressions_of(item: &Item) -> Vec<&Expr> {
    let block = match item {
        Item::Local(local) => return local.value.walk().collect(),
        Item::Variable(variable) => &variable.block,
        Item::Output(output) => &output.block,
        Item::Resource(resource) => &resource.block,
        Item::Call(call) => &call.block,
        Item::Provider(provider) => &provider.block,
        Item::Check(block) => block,
    };
    block.body.expressions().collect()
}

impl Finder<'_> {
    fn is_workspace(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Group(inner) => return self.is_workspace(inner),
            ExprKind::Call(call) if call.function() == "lower" => {
                return call.arguments.first().is_some_and(|inner| self.is_workspace(inner));
            }
            _ => {}
        }
        let Some(reference) = Reference::of(expr) else { return false };
        match (reference.name.as_str(), reference.attribute(0), reference.steps.len()) {
            ("terraform", Some(name), 1) => name == "workspace",
            ("local", Some(name), 1) => self.aliases.contains(name),
            _ => false,
        }
    }

    fn look_at(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Binary(left, rest) => {
                if let [(Operator::Equal | Operator::NotEqual, right)] = &rest[..] {
                    self.look_at_comparison(left, right);
                    self.look_at_comparison(right, left);
                }
            }
            ExprKind::Traversal(start, steps) => {
                let is_lookup = |step: &Step| matches!(step, Step::Index(key) if self.is_workspace(key));
                match steps.iter().position(is_lookup) {
                    Some(0) => self.add_keys_of(start),
                    Some(count) => {
                        let kind = ExprKind::Traversal(start.clone(), steps[..count].to_vec());
                        self.add_keys_of(&Expr { kind, span: expr.span });
                    }
                    None => {}
                }
            }
            ExprKind::Call(call) => self.look_at_call(call),
            _ => {}
        }
    }

    fn look_at_comparison(&mut self, side: &Expr, other_side: &Expr) {
        if self.is_workspace(side) {
            self.revealed.compared.extend(self.value_of(other_side).as_ref().and_then(Value::as_str).cloned());
        }
    }

    fn look_at_call(&mut self, call: &Call) {
        match (call.function(), &call.arguments[..]) {
            ("lookup", [map, key, ..]) if self.is_workspace(key) => self.add_keys_of(map),
            ("contains", [list, name]) if self.is_workspace(name) => {
                if let Some(list) = self.value_of(list) {
                    self.revealed.compared.extend(list.parts().filter_map(Value::as_str).cloned());
                }
            }
            ("file" | "templatefile", [Expr { kind: ExprKind::Template(parts), .. }, ..]) => {
                if let Some(pattern) = self.with_star_for_workspace(parts) {
                    self.add_matches_of(&pattern);
                }
            }
            _ => {}
        }
    }

    fn add_keys_of(&mut self, map: &Expr) {
        let Some(map) = self.value_of(map) else { return };
        if map.is_known() && !map.is_null() && matches!(map.ty(), Type::Map(_) | Type::Object(_)) {
            self.revealed.listed.extend(map.pairs().filter_map(|(key, _)| key.as_str().cloned()));
        }
    }

    /// `None` unless the template names the workspace just once, and the rest of it is known.
    fn with_star_for_workspace(&self, parts: &[Expr]) -> Option<String> {
        let mut pattern = String::new();
        for part in parts {
            if self.is_workspace(part) {
                pattern.push('*');
            } else {
                pattern.push_str(self.value_of(part)?.as_str()?);
            }
        }
        (pattern.matches('*').count() == 1).then_some(pattern)
    }

    fn add_matches_of(&mut self, pattern: &str) {
        let runtime = self.evaluation.runtime();
        for matched in path_pattern::search(runtime.files, &runtime.folder, &path::clean(pattern)).matches {
            self.revealed.listed.insert(matched.key.into());
        }
    }

    /// A secret is never given, since what is revealed goes into a file.
    fn value_of(&self, expr: &Expr) -> Option<Value> {
        let scope = self.evaluation.root_scope();
        let value = Evaluator::new(&scope, self.evaluation.runtime()).result(expr).ok()?;
        let is_secret = |value: &Value| value.marks.intersects(Marks::SECRET | Marks::CONCEALED);
        if is_secret(&value) || value.parts().any(|part| part.as_str().is_some() && is_secret(part)) {
            None
        } else {
            Some(value)
        }
    }
}
