//! Evaluating the arguments and nested blocks of one instance as an object.

use std::collections::BTreeMap;

use super::expansion::Expansion;
use super::visit::Visit;
use super::{BlockInstance, Caveat};
use crate::meter;
use crate::module::config::{blank_comments, is_meta_argument, is_meta_block, iterator_name};
use crate::release::feature;
use crate::rules::terraform;
use crate::schema::{self, Nested, Nesting};
use crate::source::{Fault, Span, Str};
use crate::syntax::{Attribute, Block, Body, Expr, ExprKind, Name};
use crate::value::{Marks, Type, Value};

/// Terraform evaluates nothing in a dynamic block's content until it makes a block from it.
pub const NOT_MADE_YET: Caveat = Some("Terraform refuses this only once the dynamic block makes a block");

/// The nested blocks of one kind, both those that are written and those that dynamic blocks make.
#[derive(Default)]
struct BlocksOfKind {
    values: Vec<Value>,
    /// If some `for_each` is unknown there may be more, and these are its marks.
    unknown_marks: Option<Marks>,
    /// Some `for_each` is inexact, so Terraform may make other blocks.
    is_inexact: bool,
    last_header: Span,
}

impl Visit<'_> {
    /// Evaluates the instance that is being visited. With a schema, it is checked against that.
    pub fn block_instance(
        &self,
        block: &Block,
        schema: Option<&schema::Block>,
        expansion: &Expansion,
    ) -> BlockInstance {
        let kind = block.kind.text.as_str();
        let arguments = block.body.attributes.iter().filter(|attribute| !is_meta_argument(kind, &attribute.name.text));
        let blocks = block.body.blocks.iter().filter(|inner| !is_meta_block(&inner.kind.text));
        let attributes = self.evaluate_contents(block.header(), arguments, blocks, schema);
        self.checked_instance(attributes, block.header(), &block.body, schema, expansion)
    }

    /// Takes the value of a body, and asks the provider's rules about it.
    pub fn checked_instance(
        &self,
        mut attributes: Value,
        header: Span,
        body: &Body,
        schema: Option<&schema::Block>,
        expansion: &Expansion,
    ) -> BlockInstance {
        if !self.runtime().passes(attributes.size().check(), header) {
            attributes = Value::block([]);
        } else if let Some(schema) = schema {
            self.check_as_provider(&attributes, body, schema);
        }
        BlockInstance {
            address: self.address(),
            node: self.node(),
            module: self.instance,
            attributes,
            caveat: self.caveat,
            is_unexpanded: self.is_unexpanded(expansion),
            is_gap: self.leaves_gap(expansion),
        }
    }

    pub fn evaluate_nested(&self, header: Span, body: &Body, schema: Option<&schema::Block>) -> Value {
        if !self.runtime().affords(4 * meter::EXPRESSION, header) {
            return Value::unseen(Type::Dynamic);
        }
        self.evaluate_contents(header, body.attributes.iter(), body.blocks.iter(), schema)
    }

    fn evaluate_contents<'b>(
        &self,
        header: Span,
        arguments: impl Iterator<Item = &'b Attribute>,
        blocks: impl Iterator<Item = &'b Block>,
        schema: Option<&schema::Block>,
    ) -> Value {
        let mut entries = Vec::new();
        for argument in arguments {
            entries.push((argument.name.text.clone(), self.evaluate_argument(argument, schema)));
        }
        let mut blocks_by_kind = BTreeMap::<&Str, BlocksOfKind>::new();
        for block in blocks {
            let block_schema = schema.and_then(|schema| self.schema_of_nested(block, schema));
            let of_kind = blocks_by_kind.entry(block.generated_kind()).or_default();
            of_kind.last_header = block.header();
            let is_in_attribute = schema.is_some_and(|schema| !schema.blocks.contains_key(block.generated_kind()));
            let visit = Visit { is_in_attribute, ..self.clone() };
            if block.kind.text == "dynamic" {
                visit.expand_dynamic(block, block_schema, of_kind);
            } else {
                of_kind.values.push(visit.evaluate_nested(block.header(), &block.body, block_schema));
            }
        }
        for (kind, of_kind) in blocks_by_kind {
            let nested_schema = schema.and_then(|schema| schema.blocks.get(kind));
            entries.push((kind.clone(), self.value_of_blocks(kind, of_kind, nested_schema)));
        }
        let object = Value::block(entries).at(header);
        if let Some(schema) = schema
            && !self.is_in_attribute
        {
            self.check_required(&object, schema, header);
        }
        object
    }

    fn evaluate_argument(&self, argument: &Attribute, schema: Option<&schema::Block>) -> Value {
        let Attribute { name, value: expr } = argument;
        // A fault in the value counts only once the block is made, but a wrong name is always an error.
        let with_caveat;
        let value_visit = if self.is_tentative {
            with_caveat = Visit { caveat: self.caveat.or(NOT_MADE_YET), ..self.clone() };
            &with_caveat
        } else {
            self
        };
        let value = value_visit.eval_without_comments(expr);
        value_visit.check_ephemeral_argument(argument, &value, schema);
        let Some(schema) = schema else { return value };
        if let Some(declared) = schema.attributes.get(&name.text) {
            return value_visit.conform_argument(argument, &value, declared);
        }
        // JSON writes a block as it writes an argument.
        if let Some(nested) = schema.blocks.get(&name.text)
            && self.is_in_json_file(name.span)
        {
            return self.evaluate_json_blocks(name, expr, nested).unwrap_or(value);
        }
        self.refuse_unknown_argument(argument, &value, schema);
        value
    }

    fn eval_without_comments(&self, expr: &Expr) -> Value {
        let comments = &self.evaluation.setup.graph.json_comments;
        if comments.is_empty() {
            return self.eval(expr);
        }
        let mut blanked = expr.clone();
        blank_comments(&mut blanked, &|span| comments.contains(&span));
        self.eval(&blanked)
    }

    fn is_in_json_file(&self, span: Span) -> bool {
        self.evaluation.sources().find(span).is_some_and(|source| source.name.ends_with(".json"))
    }

    /// The blocks that a JSON property stands for. `None` unless it is an object or a list of objects, with no labels.
    fn evaluate_json_blocks(&self, name: &Name, expr: &Expr, schema: &Nested) -> Option<Value> {
        let objects = match &expr.kind {
            ExprKind::Tuple(items) => &items[..],
            _ => std::slice::from_ref(expr),
        };
        let mut blocks = BlocksOfKind { last_header: name.span, ..BlocksOfKind::default() };
        for object in objects {
            if schema.nesting == Nesting::Map {
                return None;
            }
            blocks.values.push(self.evaluate_nested(name.span, &json_body(object)?, Some(&schema.block)));
        }
        Some(self.value_of_blocks(&name.text, blocks, Some(schema)))
    }

    /// Adds the blocks that a dynamic block makes.
    fn expand_dynamic(&self, dynamic: &Block, schema: Option<&schema::Block>, blocks: &mut BlocksOfKind) {
        let Some(for_each) = dynamic.body.expr("for_each") else { return };
        let Some(content) = dynamic.body.blocks_of("content").next() else { return };
        let collection = self.eval(for_each);
        self.check_ephemeral_dynamic_block(for_each, &collection);
        let is_sensitive = collection.marks.contains(Marks::SENSITIVE) && collection.has_certain(Marks::SENSITIVE);
        if is_sensitive && self.checks_sensitive_marks() && !self.runtime().has_needed(feature::SENSITIVE_DYNAMIC_BLOCK)
        {
            let refusal = self.runtime().release().refusal(feature::SENSITIVE_DYNAMIC_BLOCK, for_each.span);
            self.report_fault_in_value(terraform::REPETITION, &collection, refusal);
        }
        if collection.as_items().is_some() || collection.as_entries().is_some() {
            blocks.is_inexact |= collection.marks.contains(Marks::INEXACT);
            let count = self.allowed_instances(collection.length_bounds().1, for_each.span);
            for (key, element) in collection.pairs().take(count) {
                let visit = self.with_iterator(dynamic, &collection, key, element.clone());
                blocks.values.push(visit.evaluate_nested(dynamic.header(), &content.body, schema));
            }
            return;
        }

        let mut marks = collection.marks;
        if collection.is_null() || collection.ty().is_primitive() {
            let message = format!("a dynamic block's for_each must be a collection, not {}", collection.describe());
            self.report_fault_in_value(terraform::REPETITION, &collection, Fault::new(for_each.span, message));
            marks |= Marks::UNSEEN | Marks::EXCUSED;
        }
        blocks.unknown_marks = Some(marks | blocks.unknown_marks.unwrap_or_default());
        // The content is evaluated once all the same, to find its faults.
        let visit =
            self.with_iterator(dynamic, &collection, Value::unknown(Type::Dynamic), Value::unknown(Type::Dynamic));
        let visit = Visit { is_tentative: true, ..visit }.with_caveat(NOT_MADE_YET);
        let block = visit.evaluate_nested(dynamic.header(), &content.body, schema);
        if let Some(schema) = schema {
            visit.check_as_provider(&block, &content.body, schema);
        }
    }

    /// The visit to a dynamic block's content, for one element of its collection.
    fn with_iterator(&self, dynamic: &Block, collection: &Value, key: Value, element: Value) -> Self {
        let iterator = Value::object([("key".into(), key), ("value".into(), element)]).within(collection);
        let mut visit = self.clone();
        visit.iterators.push((iterator_name(dynamic).clone(), iterator));
        visit
    }

    /// The blocks of one kind as one value: a tuple, or the block itself if the schema allows only one.
    fn value_of_blocks(&self, kind: &str, blocks: BlocksOfKind, schema: Option<&Nested>) -> Value {
        let BlocksOfKind { mut values, unknown_marks, is_inexact, last_header } = blocks;
        if is_inexact {
            self.evaluation.inexact_blocks.borrow_mut().insert(last_header);
        }
        let is_single = schema.is_some_and(|schema| schema.nesting == Nesting::Single);
        if let Some(marks) = unknown_marks {
            let certain_members = Value::tuple(if is_single { Vec::new() } else { values });
            return Value::unknown(Type::Dynamic).marked(marks).at(last_header).with_members(certain_members, 0);
        }
        if let Some(schema) = schema
            && !is_inexact
        {
            self.check_block_count(kind, &values, schema, last_header);
        }
        if is_single {
            values.pop().unwrap_or(Value::null(Type::Dynamic).at(last_header))
        } else {
            Value::tuple(values).at(last_header)
        }
    }
}

/// A JSON object as the body of a block. The key `//` is a comment.
fn json_body(object: &Expr) -> Option<Body> {
    let ExprKind::Object(entries) = &object.kind else { return None };
    let mut body = Body::default();
    for (key, value) in entries {
        if let ExprKind::String(text) = &key.kind
            && text != "//"
        {
            body.attributes.push(Attribute { name: Name { text: text.clone(), span: key.span }, value: value.clone() });
        }
    }
    Some(body)
}
