//! Adding the top-level blocks of policy files to a namespace.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::policy_block::read_policy;
use super::{Declaration, Namespace, UserFunction};
use crate::eval::Reference;
use crate::finding::Finding;
use crate::inventory::Kind;
use crate::policy::grammar::{AllowedNames, VIEW_BLOCK, kind_judged_by};
use crate::rules::{Rule, lint};
use crate::source::{Fault, Source, Span, Str};
use crate::syntax::{self, Attribute, Block, ExprKind, Name};

impl Namespace {
    /// The namespace of the user's files in one folder. A file with a syntax error declares nothing.
    pub(super) fn parse(folder: &str, files: &[Rc<Source>]) -> Namespace {
        let mut namespace = Namespace::empty(folder);
        let mut policy_headers = FxHashMap::default();
        for file in files {
            let (body, faults) = syntax::parse_body(&file.text, file.base);
            if !faults.is_empty() {
                namespace.faults.extend(faults);
                continue;
            }
            AllowedNames::of_policy_file().check(&body, &mut namespace.faults);
            for block in body.blocks {
                if block.kind.text.ends_with("_policy") {
                    let earlier = policy_headers.insert(kind_and_labels(&block), block.header());
                    namespace.report_duplicate(block.header(), earlier, file.span());
                }
                namespace.declare(block, file.span());
            }
        }
        namespace.resolve_all_names();
        namespace.warn_of_shorthands();
        namespace
    }

    /// Adds a pack's policy. The locals and functions that it uses must be there already.
    pub(super) fn add_built_in_policy(&mut self, block: Block, rule: &Rule) {
        let Some(kind) = kind_judged_by(&block.kind.text) else {
            self.faults.push(Fault::new(block.header(), "this is no kind of policy"));
            return;
        };
        let Some(mut policy) = read_policy(kind, block, &mut self.faults) else { return };
        policy.rule = rule.clone();
        policy.is_built_in = true;
        self.resolve_names_in(&policy);
        self.policies.push(policy);
    }

    /// Adds one top-level block. `file` is the span of its whole file.
    pub(super) fn declare(&mut self, block: Block, file: Span) {
        match block.kind.text.as_str() {
            "policy" => AllowedNames::of_block("policy").check(&block.body, &mut self.faults),
            "locals" => self.declare_locals(block, file),
            "input" => self.declare_input(block, file),
            "function" => self.declare_function(&block, file),
            VIEW_BLOCK => self.views.extend(read_policy(Kind::Module, block, &mut self.faults)),
            other => {
                if let Some(kind) = kind_judged_by(other) {
                    self.policies.extend(read_policy(kind, block, &mut self.faults));
                }
            }
        }
    }

    fn declare_locals(&mut self, block: Block, file: Span) {
        for Attribute { name, value } in block.body.attributes {
            let span = name.span;
            let earlier = self.locals.add(Declaration { name, file, definition: value });
            self.report_duplicate(span, earlier, file);
        }
    }

    fn declare_input(&mut self, block: Block, file: Span) {
        let Some(name) = self.only_label(&block) else { return };
        AllowedNames::of_block("input").check(&block.body, &mut self.faults);
        let header = block.header();
        let earlier = self.inputs.add(Declaration { name, file, definition: block });
        self.report_duplicate(header, earlier, file);
    }

    fn declare_function(&mut self, block: &Block, file: Span) {
        let Some(name) = self.only_label(block) else { return };
        AllowedNames::of_block("function").check(&block.body, &mut self.faults);
        let Some(function) = read_function(block) else {
            self.faults.push(Fault::new(block.header(), "a function needs params, a list of bare names, and a result"));
            return;
        };
        let earlier = self.functions.add(Declaration { name, file, definition: function });
        self.report_duplicate(block.header(), earlier, file);
    }

    /// Adds a fault unless the block has exactly one label.
    fn only_label(&mut self, block: &Block) -> Option<Name> {
        let [label] = &block.labels[..] else {
            self.faults.push(Fault::new(block.header(), "this block takes one label, its name"));
            return None;
        };
        Some(label.clone())
    }

    /// An earlier declaration of the same name is a fault if it is in the same file, and otherwise a warning.
    fn report_duplicate(&mut self, span: Span, earlier: Option<Span>, file: Span) {
        let Some(earlier) = earlier else { return };
        if file.contains(earlier) {
            self.faults.push(Fault::new(span, "this is declared twice in one file"));
        } else {
            let warning = Finding::new(lint::POLICY, span, "another file in this folder declares the same name");
            self.warnings.push(warning.related(earlier, "also declared here"));
        }
    }
}

fn kind_and_labels(block: &Block) -> Vec<Str> {
    let mut words = vec![block.kind.text.clone()];
    words.extend(block.labels.iter().map(|label| label.text.clone()));
    words
}

/// `None` unless `params` is a list of bare names and there is a `result`.
fn read_function(block: &Block) -> Option<UserFunction> {
    let ExprKind::Tuple(items) = &block.body.expr("params")?.kind else { return None };
    let mut parameters = Vec::new();
    for item in items {
        let reference = Reference::of(item)?;
        if !reference.steps.is_empty() {
            return None;
        }
        parameters.push(reference.name.clone());
    }
    Some(UserFunction { parameters, result: block.body.expr("result")?.clone() })
}
