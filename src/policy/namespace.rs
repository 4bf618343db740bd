//! The policy files of one folder, which share their inputs, locals and functions.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::definition::{KINDS, Policy, VIEW};
use super::grammar::AllowedNames;
use crate::eval::Reference;
use crate::finding::Finding;
use crate::inventory::Kind;
use crate::rules::{Rule, lint};
use crate::source::{Fault, Source, Span, Str};
use crate::syntax::{self, Attribute, Block, Expr, ExprKind, Name};

#[derive(Clone, Default)]
pub struct Namespace {
    pub folder: String,
    pub inputs: Declared<Block>,
    pub locals: Declared<Expr>,
    pub functions: Declared<Function>,
    pub policies: Vec<Policy>,
    pub views: Vec<Policy>,
    /// For each reference to a local or an input, by where it starts.
    pub meanings: FxHashMap<u32, Meaning>,
    /// They matter only to those who use the file that they are in.
    pub faults: Vec<Fault>,
    pub warnings: Vec<Finding>,
}

/// What a reference names, by its index among its kind.
#[derive(Clone, Copy)]
pub enum Meaning {
    Input(usize),
    SharedLocal(usize),
    OwnLocal(usize),
}

/// A function written in HCL.
#[derive(Clone)]
pub struct Function {
    pub parameters: Vec<Str>,
    pub result: Expr,
}

/// Things with names. Two files may use one name, and each then means its own.
#[derive(Clone)]
pub struct Declared<T> {
    pub all: Vec<(Name, T)>,
    by_name: FxHashMap<Str, Vec<(usize, Span)>>,
}

impl<T> Default for Declared<T> {
    fn default() -> Self {
        Declared { all: Vec::new(), by_name: FxHashMap::default() }
    }
}

impl<T> Declared<T> {
    /// Gives the place of an earlier one of the same name.
    fn add(&mut self, name: Name, file: Span, item: T) -> Option<Span> {
        let same = self.by_name.entry(name.text.clone()).or_default();
        let earlier = same.last().map(|(index, _)| self.all[*index].0.span);
        same.push((self.all.len(), file));
        self.all.push((name, item));
        earlier
    }

    /// The index of what a name means at some place. The error says that it is ambiguous.
    pub fn find(&self, name: &str, from: Span) -> Result<Option<usize>, Fault> {
        match self.by_name.get(name).map(Vec::as_slice) {
            None => Ok(None),
            Some([(only, _)]) => Ok(Some(*only)),
            Some(several) => match several.iter().find(|(_, file)| file.contains(from)) {
                Some((index, _)) => Ok(Some(*index)),
                None => {
                    Err(Fault::new(from, format!("several other files declare \"{name}\", so it is ambiguous here")))
                }
            },
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.all.iter().map(|(name, _)| name.text.as_str())
    }
}

impl Namespace {
    pub fn new(folder: &str, files: &[Rc<Source>]) -> Namespace {
        let mut namespace = Namespace { folder: folder.into(), ..Namespace::default() };
        let mut policies = FxHashMap::default();
        for file in files {
            let (body, faults) = syntax::parse_body(&file.text, file.base);
            if !faults.is_empty() {
                namespace.faults.extend(faults);
                continue;
            }
            AllowedNames::of_policy_file().check(&body, &mut namespace.faults);
            for block in body.blocks {
                if block.kind.text.ends_with("_policy") {
                    let words: Vec<Str> =
                        std::iter::once(&block.kind).chain(&block.labels).map(|word| word.text.clone()).collect();
                    let earlier = policies.insert(words, block.header());
                    namespace.note_clash(block.header(), earlier, file.span());
                }
                namespace.declare(block, file.span());
            }
        }
        namespace.check_names();
        namespace.warn_of_shorthands();
        namespace
    }

    /// Adds a policy once the locals and functions that it uses are there.
    pub(super) fn add_built_in_policy(&mut self, block: Block, rule: &Rule) {
        let Some((_, kind)) = KINDS.into_iter().find(|(word, _)| block.kind.text == *word) else {
            return self.faults.push(Fault::new(block.header(), "this is no kind of policy"));
        };
        let Some(mut policy) = Policy::new(kind, block, &mut self.faults) else { return };
        policy.rule = rule.clone();
        policy.is_built_in = true;
        self.check_names_in(&policy);
        self.policies.push(policy);
    }

    pub(super) fn declare(&mut self, block: Block, file: Span) {
        let header = block.header();
        let earlier = match (block.kind.text.as_str(), &block.labels[..]) {
            ("policy", _) => return AllowedNames::of_block("policy").check(&block.body, &mut self.faults),
            ("locals", _) => {
                for Attribute { name, value } in block.body.attributes {
                    let (span, earlier) = (name.span, self.locals.add(name, file, value));
                    self.note_clash(span, earlier, file);
                }
                return;
            }
            ("input", [name]) => {
                AllowedNames::of_block("input").check(&block.body, &mut self.faults);
                self.inputs.add(name.clone(), file, block)
            }
            ("function", [name]) => match Function::new(&block, &mut self.faults) {
                Some(function) => self.functions.add(name.clone(), file, function),
                None => {
                    return self
                        .faults
                        .push(Fault::new(header, "a function needs params, a list of bare names, and a result"));
                }
            },
            ("input" | "function", _) => {
                return self.faults.push(Fault::new(header, "this block takes one label, its name"));
            }
            (VIEW, _) => return self.views.extend(Policy::new(Kind::Module, block, &mut self.faults)),
            (word, _) => {
                let kind = KINDS.into_iter().find(|(known, _)| *known == word);
                return self.policies.extend(kind.and_then(|(_, kind)| Policy::new(kind, block, &mut self.faults)));
            }
        };
        self.note_clash(header, earlier, file);
    }

    fn note_clash(&mut self, span: Span, earlier: Option<Span>, file: Span) {
        match earlier {
            Some(earlier) if file.contains(earlier) => {
                self.faults.push(Fault::new(span, "this is declared twice in one file"))
            }
            Some(earlier) => {
                let finding = Finding::new(lint::POLICY, span, "another file in this folder declares the same name");
                self.warnings.push(finding.related(earlier, "also declared here"));
            }
            None => {}
        }
    }
}

impl Function {
    fn new(block: &Block, faults: &mut Vec<Fault>) -> Option<Function> {
        AllowedNames::of_block("function").check(&block.body, faults);
        let ExprKind::Tuple(names) = &block.body.expr("params")?.kind else { return None };
        let bare = |name| Reference::of(name).filter(|name| name.steps.is_empty()).map(|name| name.name.clone());
        Some(Function {
            parameters: names.iter().map(bare).collect::<Option<_>>()?,
            result: block.body.expr("result")?.clone(),
        })
    }
}
