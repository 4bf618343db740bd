//! The arguments and nested blocks of one instance as an object, checked against a schema if there is one.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::Caveat;
use super::visit::Visit;
use crate::finding::Finding;
use crate::meter;
use crate::module::config::{is_meta_argument, is_meta_block, iterator_name};
use crate::rules::terraform;
use crate::schema::{self, Nested, Nesting};
use crate::source::{Fault, Span, Str};
use crate::suggest::did_you_mean;
use crate::syntax::{Attribute, Block, Body, Expr, ExprKind, Name};
use crate::value::{Marks, Type, Value};

/// Terraform evaluates nothing in a dynamic block's content until it makes a block from it.
pub const NOT_MADE_YET: Caveat = Some("Terraform refuses this only once the dynamic block makes a block");

/// The blocks of one kind that a body has or makes.
#[derive(Default)]
struct Group {
    values: Vec<Value>,
    /// The marks of an unknown `for_each`, if there is one.
    open: Option<Marks>,
    last: Span,
}

impl Visit<'_> {
    pub fn body(&self, block: &Block, schema: Option<&schema::Block>) -> Value {
        let kind = block.kind.text.as_str();
        let attributes = block.body.attributes.iter().filter(|attribute| !is_meta_argument(kind, &attribute.name.text));
        let blocks = block.body.blocks.iter().filter(|inner| !is_meta_block(&inner.kind.text));
        self.contents(block.header(), attributes, blocks, schema)
    }

    fn nested(&self, header: Span, body: &Body, schema: Option<&schema::Block>) -> Value {
        if !self.walk.runtime().affords(4 * meter::EXPRESSION, header) {
            return Value::unseen(Type::Dynamic);
        }
        self.contents(header, body.attributes.iter(), body.blocks.iter(), schema)
    }

    fn contents<'b>(
        &self,
        header: Span,
        attributes: impl Iterator<Item = &'b Attribute> + Clone,
        blocks: impl Iterator<Item = &'b Block>,
        schema: Option<&schema::Block>,
    ) -> Value {
        let mut pairs: Vec<_> = attributes
            .clone()
            .map(|attribute| (attribute.name.text.clone(), self.attribute(attribute, schema)))
            .collect();
        let mut groups = BTreeMap::<&Str, Group>::new();
        for block in blocks {
            let inner = schema.and_then(|schema| self.block_schema(block, schema));
            let group = groups.entry(block.generated_kind()).or_default();
            group.last = block.header();
            match block.kind.text.as_str() {
                "dynamic" => self.dynamic(block, inner, group),
                _ => group.values.push(self.nested(block.header(), &block.body, inner)),
            }
        }
        for (kind, group) in groups {
            pairs.push((kind.clone(), self.gather(kind, group, schema.and_then(|schema| schema.blocks.get(kind)))));
        }
        let object = Value::block(pairs).at(header);
        if let Some(schema) = schema {
            self.check_required(&object, schema, header);
            let place = |name: &Str| match attributes.clone().find(|attribute| attribute.name.text == *name) {
                Some(attribute) => attribute.name.span,
                None => object.get(name).map_or(header, |blocks| blocks.origin),
            };
            schema.relations.iter().for_each(|relation| self.check_relation(relation, &object, place));
        }
        object
    }

    fn dynamic(&self, block: &Block, schema: Option<&schema::Block>, group: &mut Group) {
        let (Some(expr), Some(content)) = (block.body.expr("for_each"), block.body.blocks_of("content").next()) else {
            return;
        };
        let collection = self.eval(expr);
        let element = |visit: Visit, key: Value, value: Value| {
            let iterator = Value::object([("key".into(), key), ("value".into(), value)]).within(&collection);
            let iterators = visit.iterators.iter().cloned().chain([(iterator_name(block).clone(), iterator)]).collect();
            Visit { iterators, ..visit }.nested(block.header(), &content.body, schema)
        };
        if collection.as_items().is_some() || collection.as_entries().is_some() {
            let count = self.allot(collection.length_bounds().1, expr.span);
            return group
                .values
                .extend(collection.pairs().take(count).map(|(key, value)| element(self.clone(), key, value.clone())));
        }
        let mut marks = collection.marks;
        if collection.is_null() || collection.ty().is_primitive() {
            let message = format!("a dynamic block's for_each must be a collection, not {}", collection.describe());
            self.blame(terraform::REPETITION, &collection, Fault::new(expr.span, message));
            marks |= Marks::UNSEEN | Marks::EXCUSED;
        }
        group.open = Some(marks | group.open.unwrap_or_default());
        let visit = Visit { is_tentative: true, ..self.clone() }.with_caveat(NOT_MADE_YET);
        element(visit, Value::unknown(Type::Dynamic), Value::unknown(Type::Dynamic));
    }

    fn attribute(&self, Attribute { name, value: expr }: &Attribute, schema: Option<&schema::Block>) -> Value {
        let softened = self.is_tentative.then(|| Visit { caveat: self.caveat.or(NOT_MADE_YET), ..self.clone() });
        let visit = softened.as_ref().unwrap_or(self);
        let value = visit.eval(expr);
        let Some(schema) = schema else { return value };
        let (span, text) = (name.span, &name.text);
        // JSON writes a block as it writes an argument.
        let is_json =
            || self.walk.runtime().files.sources.find(span).is_some_and(|source| source.name.ends_with(".json"));
        let fault = match (schema.attributes.get(text), schema.blocks.get(text)) {
            (Some(declared), _) => return visit.conform(name, expr, &value, declared),
            (None, None) if schema.is_partial => return value,
            (None, Some(nested)) if is_json() => return self.json_blocks(name, expr, nested).unwrap_or(value),
            (None, Some(_)) => {
                Fault::new(span, format!("\"{text}\" is a block, not an argument")).help("leave out the =".to_string())
            }
            (None, None) => Fault::new(span, format!("there is no argument \"{text}\" here"))
                .suggest(self.walk.speller.respelling(text, schema.names())),
        };
        self.fault(terraform::SCHEMA, fault);
        value
    }

    /// The blocks that a JSON property stands for: one object, or a list of them.
    fn json_blocks(&self, name: &Name, expr: &Expr, schema: &Nested) -> Option<Value> {
        let objects = if let ExprKind::Tuple(items) = &expr.kind { &items[..] } else { std::slice::from_ref(expr) };
        let values = objects.iter().map(|object| {
            let ExprKind::Object(entries) = &object.kind else { return None };
            let attributes = entries.iter().filter_map(|(key, value)| match &key.kind {
                ExprKind::String(text) if text != "//" => {
                    Some(Attribute { name: Name { text: text.clone(), span: key.span }, value: value.clone() })
                }
                _ => None,
            });
            let body = Body { attributes: attributes.collect(), blocks: Vec::new() };
            (schema.nesting_mode != Nesting::Map).then(|| self.nested(name.span, &body, Some(&schema.block)))
        });
        let group = Group { values: values.collect::<Option<_>>()?, open: None, last: name.span };
        Some(self.gather(&name.text, group, Some(schema)))
    }

    /// An argument's value as the provider gets it.
    fn conform(&self, name: &Name, expr: &Expr, value: &Value, declared: &schema::Attribute) -> Value {
        let (span, name) = (name.span, &name.text);
        let refuse = |span, message: String| self.blame(terraform::SCHEMA, value, Fault::new(span, message));
        // Terraform refuses even an unknown, but by the time that it makes a dynamic block, this may be null.
        let is_set = if value.is_known() {
            !value.is_null()
        } else {
            !self.is_tentative && !value.marks.contains(Marks::EXCUSED)
        };
        if !declared.required && !declared.optional && is_set {
            refuse(span, format!("\"{name}\" is set by the provider, and cannot be given a value"));
        } else if declared.required && value.is_null() {
            refuse(expr.span, format!("\"{name}\" is required, and cannot be null"));
        } else if value.has_certain(Marks::EPHEMERAL) && !declared.write_only && self.keeps_state() {
            refuse(expr.span, format!("\"{name}\" is kept in the state, so it cannot take an ephemeral value"));
        } else if declared.deprecated
            && self.is_planning()
            && !value.is_null()
            && !self.walk.config().sites[self.site].is_installed
        {
            self.report(
                span,
                Finding::new(terraform::DEPRECATED, span, format!("\"{name}\" is deprecated")).address(self.address()),
            );
        }
        let converted = value.convert(&declared.constraint()).unwrap_or_else(|mismatch| {
            if !value.has_uncertain_type() {
                self.fault(
                    terraform::SCHEMA,
                    Fault::new(expr.span, mismatch.about(name)).origin(mismatch.origin).help(mismatch.help),
                );
            }
            Value::excused(Type::Dynamic)
        });
        converted.marked(if declared.sensitive { Marks::SENSITIVE } else { Marks::empty() })
    }

    fn block_kind(&self) -> &str {
        self.walk.config().item(self.node()).block().map_or("", |block| &block.kind.text)
    }

    fn keeps_state(&self) -> bool {
        matches!(self.block_kind(), "resource" | "data")
    }

    fn block_schema<'s>(&self, block: &Block, schema: &'s schema::Block) -> Option<&'s schema::Block> {
        let kind = block.generated_kind();
        let fault = match (schema.blocks.get(kind), schema.attributes.get(kind)) {
            (Some(nested), _)
                if nested.nesting_mode != Nesting::Map && block.kind.text == *kind && !block.labels.is_empty() =>
            {
                Fault::new(block.header(), format!("a \"{kind}\" block takes no label"))
            }
            (Some(nested), _) => return Some(&nested.block),
            (_, Some(attribute)) if attribute.takes_blocks() => return attribute.as_block(),
            (_, Some(_)) => Fault::new(block.header(), format!("\"{kind}\" is an argument, not a block"))
                .help(format!("write {kind} = ...")),
            (None, None) if schema.is_partial => return None,
            (None, None) => Fault::new(block.header(), format!("there is no block \"{kind}\" here"))
                .suggest_at(block.generated_kind_name().span, self.walk.speller.respelling(kind, schema.names())),
        };
        self.fault(terraform::SCHEMA, fault);
        None
    }

    fn gather(&self, kind: &str, Group { mut values, open, last }: Group, schema: Option<&Nested>) -> Value {
        if let Some(marks) = open {
            let is_list = schema.is_none_or(|schema| schema.nesting_mode != Nesting::Single);
            let certain = Value::tuple(if is_list { values } else { Vec::new() });
            return Value::unknown(Type::Dynamic).marked(marks).at(last).with_members(certain, 0);
        }
        let Some(schema) = schema else { return Value::tuple(values).at(last) };
        let count = match schema.nesting_mode {
            // Blocks in a set that turn out equal count as one.
            Nesting::Set => values.iter().filter(|value| value.is_wholly_known()).collect::<FxHashSet<_>>().len(),
            _ => values.len(),
        };
        let most =
            if schema.nesting_mode == Nesting::Single { Some(1) } else { schema.max_items.filter(|most| *most > 0) };
        if let Some(most) = most.filter(|most| count > *most) {
            self.fault(
                terraform::SCHEMA,
                Fault::new(last, format!("there are {count} \"{kind}\" blocks, but at most {most} may be given")),
            );
        }
        match schema.nesting_mode {
            Nesting::Single => values.pop().unwrap_or(Value::null(Type::Dynamic)),
            _ => Value::tuple(values).at(last),
        }
    }

    fn check_required(&self, given: &Value, schema: &schema::Block, header: Span) {
        // A provider may take what its block lacks from the environment.
        if self.module().is_damaged || self.block_kind() == "provider" {
            return;
        }
        let names = || given.as_entries().unwrap_or_default().iter().map(|(name, _)| name.as_str());
        let is_misspelt = |name: &str| did_you_mean(name, names().filter(|given| schema.lacks(given))).is_some();
        let arguments =
            schema.attributes.iter().filter(|(name, attribute)| attribute.required && given.get(name).is_none());
        let arguments = arguments.map(|(name, _)| (name, format!("the argument \"{name}\" is required")));
        let is_short = |name: &str, least| match given.get(name) {
            Some(blocks) => blocks.as_items().map_or(blocks.is_null() && least > 0, |items| items.len() < least),
            None => least > 0,
        };
        let blocks = schema.blocks.iter().filter(|(name, nested)| is_short(name, nested.min_items));
        let blocks = blocks
            .map(|(name, nested)| (name, format!("at least {} \"{name}\" block must be given", nested.min_items)));
        for (_, message) in arguments.chain(blocks).filter(|(name, _)| !is_misspelt(name)) {
            self.report(header, Finding::new(terraform::SCHEMA, header, message).address(self.address()));
        }
    }
}
