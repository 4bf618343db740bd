//! A module's blocks, sorted into the things that they declare.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::fmt;

use rustc_hash::FxHashMap;

use super::{Requirement, Variable, overrides};
use crate::eval::{Constants, Evaluator, Reference, Runtime, constraint};
use crate::finding::Finding;
use crate::rules::terraform;
use crate::schema::Subject;
use crate::source::{Fault, Span, Str};
use crate::syntax::{self, Attribute, Block, Body, Expr};
use crate::value::{Field, Marks, Type, Value};
use crate::version::Constraint;

const NAME_RULE: &str = "a name starts with a letter or _, and has only letters, digits, _ and -";

#[derive(Debug, Default)]
pub struct Module {
    pub folder: String,
    pub items: Vec<Item>,
    pub index: FxHashMap<Key, usize>,
    pub required_versions: Vec<(Constraint, Span)>,
    /// By local name.
    pub required_providers: BTreeMap<Str, Requirement>,
    /// The `moved`, `removed` and `import` blocks.
    pub statements: Vec<Block>,
    /// How many blocks and expressions it has.
    pub weight: usize,
    pub has_backend: bool,
    pub has_files: bool,
    /// Some declaration may have been lost to a syntax error, so nothing can be called undeclared.
    pub is_damaged: bool,
    /// A built-in stand-in for a module that is not on disk. It has only the variables.
    pub is_interface: bool,
    /// It has files or syntax that only OpenTofu reads.
    pub is_tofu: bool,
    pub findings: Vec<Finding>,
    pub(super) output_types: OnceCell<Type>,
}

#[derive(Debug)]
pub enum Item {
    Variable(Variable),
    Local(Attribute),
    Output(Output),
    Resource(Resource),
    Call(Call),
    Provider(Provider),
    Check(Block),
}

#[derive(Debug)]
pub struct Output {
    pub name: Str,
    pub ty: Type,
    pub marks: Marks,
    /// Its block has a fault, and may have been meant to say that it is sensitive.
    pub is_in_doubt: bool,
    pub deprecation: Option<Str>,
    pub block: Block,
}

/// A managed resource, a data source or an ephemeral resource.
#[derive(Debug)]
pub struct Resource {
    pub key: Key,
    pub subject: Subject,
    /// The provider's local name.
    pub provider: Str,
    /// A data source inside a `check` block, whose faults only warn.
    pub is_in_check: bool,
    pub block: Block,
}

#[derive(Debug)]
pub struct Call {
    pub name: Str,
    pub block: Block,
    /// The place of each attribute in the block.
    arguments: FxHashMap<Str, usize>,
}

impl Call {
    fn new(name: Str, block: Block) -> Call {
        let names = block.body.attributes.iter().map(|attribute| attribute.name.text.clone());
        Call { name, arguments: names.zip(0..).collect(), block }
    }

    pub fn argument(&self, name: &str) -> Option<&Expr> {
        self.arguments.get(name).map(|&at| &self.block.body.attributes[at].value)
    }

    pub fn is_repeated(&self) -> bool {
        self.argument("count").or(self.argument("for_each")).is_some()
    }
}

#[derive(Debug)]
pub struct Provider {
    pub name: Str,
    pub alias: Option<Str>,
    pub block: Block,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    Variable,
    Local,
    Output,
    Resource,
    Data,
    Ephemeral,
    Call,
    Provider,
    Check,
}

/// The name of an item within its module. Only resources and providers have a `kind`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    pub space: Space,
    pub kind: Str,
    pub name: Str,
}

impl Key {
    pub fn new(space: Space, name: &Str) -> Key {
        Key { space, kind: Str::default(), name: name.clone() }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let prefix = match self.space {
            Space::Variable => "var.",
            Space::Local => "local.",
            Space::Output => "output.",
            Space::Resource => "",
            Space::Data => "data.",
            Space::Ephemeral => "ephemeral.",
            Space::Call => "module.",
            Space::Provider => "provider.",
            Space::Check => "check.",
        };
        let dot = if self.kind.is_empty() || self.name.is_empty() { "" } else { "." };
        write!(f, "{prefix}{}{dot}{}", self.kind, self.name)
    }
}

impl Item {
    pub fn key(&self) -> Key {
        match self {
            Item::Variable(variable) => Key::new(Space::Variable, &variable.name),
            Item::Local(local) => Key::new(Space::Local, &local.name.text),
            Item::Output(output) => Key::new(Space::Output, &output.name),
            Item::Resource(resource) => resource.key.clone(),
            Item::Call(call) => Key::new(Space::Call, &call.name),
            Item::Provider(Provider { name, alias, .. }) => {
                Key { space: Space::Provider, kind: name.clone(), name: alias.clone().unwrap_or_default() }
            }
            Item::Check(block) => Key::new(Space::Check, &block.labels[0].text),
        }
    }

    pub fn block(&self) -> Result<&Block, &Attribute> {
        match self {
            Item::Local(local) => Err(local),
            Item::Variable(Variable { block, .. })
            | Item::Output(Output { block, .. })
            | Item::Resource(Resource { block, .. })
            | Item::Call(Call { block, .. })
            | Item::Provider(Provider { block, .. })
            | Item::Check(block) => Ok(block),
        }
    }

    pub fn header(&self) -> Span {
        self.block().map_or_else(|local| local.name.span, Block::header)
    }
}

impl Module {
    pub fn find(&self, key: &Key) -> Option<(usize, &Item)> {
        self.index.get(key).map(|&at| (at, &self.items[at]))
    }

    pub fn variable(&self, name: &Str) -> Option<&Variable> {
        if let (_, Item::Variable(variable)) = self.find(&Key::new(Space::Variable, name))? {
            Some(variable)
        } else {
            None
        }
    }

    pub fn variables(&self) -> impl Iterator<Item = &Variable> {
        self.items.iter().filter_map(|item| if let Item::Variable(variable) = item { Some(variable) } else { None })
    }

    pub fn variable_names(&self) -> impl Iterator<Item = &str> {
        self.variables().map(|variable| variable.name.as_str())
    }

    pub fn outputs(&self) -> impl Iterator<Item = (usize, &Output)> {
        let numbered = self.items.iter().enumerate();
        numbered.filter_map(|(at, item)| if let Item::Output(output) = item { Some((at, output)) } else { None })
    }

    /// The type of one instance to its caller.
    pub fn output_types(&self) -> &Type {
        let field = |(_, output): (_, &Output)| Field::required(output.name.clone(), output.ty.concrete());
        self.output_types.get_or_init(|| Type::object(self.outputs().map(field)))
    }

    pub fn providers(&self) -> impl Iterator<Item = &Provider> {
        self.items.iter().filter_map(|item| if let Item::Provider(provider) = item { Some(provider) } else { None })
    }

    pub(super) fn declaring(mut self, blocks: Vec<Block>, overriding: Vec<Block>, runtime: &Runtime) -> Module {
        let mut findings = std::mem::take(&mut self.findings);
        let mut declaring = Declaring { runtime, findings: &mut findings, is_tofu: self.is_tofu };
        declaring.unique_settings(&blocks);
        let (variables, others): (Vec<_>, Vec<_>) = overriding.into_iter().partition(|it| it.kind.text == "variable");
        let blocks = overrides::apply(blocks, others, declaring.findings);
        blocks.into_iter().for_each(|block| self.declare(block, &mut declaring));
        variables.into_iter().for_each(|block| self.override_variable(block, &mut declaring));
        if !self.is_damaged {
            declaring.statements(&self.statements);
        }
        Module { findings, ..self }
    }

    fn override_variable(&mut self, block: Block, declaring: &mut Declaring) {
        let key = Key::new(Space::Variable, &block.labels[0].text);
        let base = self.variable(&key.name).map(|base| base.block.clone());
        let mut merged = overrides::apply(Vec::from_iter(base), vec![block.clone()], declaring.findings);
        if let (Some(merged), Some(Item::Variable(base))) =
            (merged.pop(), self.index.get(&key).map(|at| &mut self.items[*at]))
        {
            *base = base.overridden(block, merged, declaring);
        }
    }

    fn declare(&mut self, mut block: Block, declaring: &mut Declaring) {
        for label in block.labels.iter().filter(|label| !syntax::is_identifier(&label.text)) {
            declaring.refuse(label.span, NAME_RULE.into());
        }
        let name = block.labels.last().map(|label| label.text.clone()).unwrap_or_default();
        if matches!(block.kind.text.as_str(), "resource" | "data" | "ephemeral" | "module" | "output") {
            declaring.meta_arguments(&block);
        }
        let item = match block.kind.text.as_str() {
            "variable" => Item::Variable(Variable::declare(block, declaring)),
            "locals" => {
                return block.body.attributes.into_iter().for_each(|local| self.add(Item::Local(local), declaring));
            }
            "output" => Item::Output(output(name, block, declaring)),
            "resource" | "data" | "ephemeral" => Item::Resource(resource(block, false)),
            "module" => Item::Call(Call::new(name, block)),
            "provider" => Item::Provider(provider(name, block, declaring)),
            "check" => {
                declaring.at_most_one(block.body.blocks_of("data"), "data block in a check");
                for data in block.body.blocks.extract_if(.., |inner| inner.kind.text == "data") {
                    if data.is_repeated() {
                        declaring
                            .refuse(data.header(), "a data source in a check cannot have count or for_each".into());
                    }
                    self.add(Item::Resource(resource(data, true)), declaring);
                }
                Item::Check(block)
            }
            "terraform" => return self.settings(&block.body, declaring),
            "moved" | "removed" | "import" => return self.statements.push(block),
            _ => return,
        };
        self.add(item, declaring);
    }

    fn add(&mut self, item: Item, declaring: &mut Declaring) {
        let key = item.key();
        if let Some((_, first)) = self.find(&key) {
            let finding = Finding::new(terraform::DECLARATION, item.header(), format!("{key} is declared twice"));
            return declaring
                .findings
                .push(finding.related(first.header(), "first declared here").address(key.to_string()));
        }
        self.index.insert(key, self.items.len());
        self.items.push(item);
    }
}

fn provider(name: Str, block: Block, declaring: &mut Declaring) -> Provider {
    let alias = declaring.text(&block.body, "alias");
    if alias.as_ref().is_some_and(|alias| !syntax::is_identifier(alias)) {
        declaring.refuse(block.header(), format!("this alias is no name: {NAME_RULE}"));
    }
    for reserved in ["count", "depends_on", "source"].iter().filter_map(|name| block.body.attribute(name)) {
        declaring.refuse(reserved.name.span, format!("a provider block cannot have {}", reserved.name.text));
    }
    Provider { name, alias, block }
}

fn output(name: Str, block: Block, declaring: &mut Declaring) -> Output {
    let body = &block.body;
    let ty = body
        .expr("type")
        .and_then(|expr| declaring.keep(constraint::parse(expr, declaring.runtime).map_err(|fault| vec![fault])));
    declaring.text(body, "description");
    Output {
        name,
        ty: ty.unwrap_or(Type::Dynamic),
        marks: declaring.marks(body),
        is_in_doubt: false,
        deprecation: declaring.text(body, "deprecated"),
        block,
    }
}

fn resource(block: Block, is_in_check: bool) -> Resource {
    let (space, subject) = match block.kind.text.as_str() {
        "data" => (Space::Data, Subject::Data),
        "ephemeral" => (Space::Ephemeral, Subject::Ephemeral),
        _ => (Space::Resource, Subject::Resource),
    };
    let key = Key { space, kind: block.labels[0].text.clone(), name: block.labels[1].text.clone() };
    let named = block.body.expr("provider").and_then(Reference::of).map(|reference| reference.name.clone());
    let provider = named.unwrap_or_else(|| key.kind.split('_').next().unwrap_or_default().into());
    Resource { key, subject, provider, is_in_check, block }
}

/// Reads the arguments that must be constants, and notes what is wrong with them.
pub(super) struct Declaring<'a> {
    pub runtime: &'a Runtime<'a>,
    pub findings: &'a mut Vec<Finding>,
    pub is_tofu: bool,
}

impl Declaring<'_> {
    pub fn refuse(&mut self, span: Span, message: String) {
        self.findings.push(Finding::new(terraform::DECLARATION, span, message));
    }

    pub fn keep<T>(&mut self, result: Result<T, Vec<Fault>>) -> Option<T> {
        let report =
            |faults: Vec<Fault>| faults.into_iter().map(|fault| Finding::from_fault(terraform::DECLARATION, fault));
        result.map_err(|faults| self.findings.extend(report(faults))).ok()
    }

    pub fn constant(&mut self, expr: &Expr) -> Option<Value> {
        self.keep(Evaluator::new(&Constants, self.runtime).result(expr))
    }

    fn typed(&mut self, body: &Body, name: &str, ty: &Type) -> Option<Value> {
        let expr = body.expr(name)?;
        let value = self.constant(expr)?;
        let mut evaluator = Evaluator::new(&Constants, self.runtime);
        let converted = evaluator.require(&value, ty, name, expr.span);
        self.keep(converted.map_err(|_| evaluator.faults))
    }

    pub fn flag(&mut self, body: &Body, name: &str) -> Option<bool> {
        self.typed(body, name, &Type::Bool)?.as_bool()
    }

    pub fn text(&mut self, body: &Body, name: &str) -> Option<Str> {
        self.typed(body, name, &Type::String)?.as_str().cloned()
    }

    pub fn marks(&mut self, body: &Body) -> Marks {
        let flags = [("sensitive", Marks::SENSITIVE), ("ephemeral", Marks::EPHEMERAL)];
        flags.into_iter().filter(|(name, _)| self.flag(body, name) == Some(true)).map(|(_, mark)| mark).collect()
    }
}
