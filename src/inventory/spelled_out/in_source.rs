//! What each block of the source spells out.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{PlannedMarks, SpelledOut, Visitor, expression, marked_inputs};
use crate::module::config::{Config, Item, Module, Node, is_meta_argument};
use crate::module::walk::Evaluation;
use crate::secrets::name_of_block;
use crate::source::Str;
use crate::syntax::Block;
use crate::value::Value;

/// It leaves out the modules that `init` downloaded.
pub(super) fn visit(source: &Evaluation, planned_marks: &PlannedMarks, visitor: Visitor) {
    let config = source.config();
    let last_instances: FxHashMap<Node, &Value> =
        source.blocks.iter().map(|block| (block.node, &block.attributes)).collect();
    for node in config.nodes() {
        let site = &config.sites[node.site];
        if site.is_installed {
            continue;
        }
        let item = config.item(node);
        match item {
            Item::Variable(variable) => {
                let Some(expr) = variable.block.body.expr("default") else { continue };
                let default = expression::spelled_out(expr, None);
                if let Some(default) = SpelledOut::of_default(&site.address, &variable.name, default, variable.marks) {
                    visitor(default);
                }
            }
            Item::Local(local) => {
                let value = expression::spelled_out(&local.value, None);
                visitor(SpelledOut::new(config.address(node), &local.name.text, value));
            }
            Item::Output(output) => {
                let Some(expr) = output.block.body.expr("value") else { continue };
                let value = expression::spelled_out(expr, None);
                visitor(SpelledOut::of_output(&site.address, &output.name, value, !output.marks.is_empty()));
            }
            Item::Resource(_) | Item::Call(_) | Item::Provider(_) => {
                let Some(block) = item.block() else { continue };
                let address = config.address(node);
                let last_instance = || last_instances.get(&node).map(|it| source.without_learnt_marks(it));
                let marks_in_source = inputs_of_called_module(config, node).or_else(last_instance);
                // A block's own label says what it is for, and nothing of its attributes. Its type may.
                let name = name_of_block(&item.key().kind);
                visitor(SpelledOut {
                    marks_in_source: marks_in_source.as_ref(),
                    marks_in_plan: planned_marks.get(&address),
                    ..SpelledOut::new(address, name, spelled_out_block(block, &site.module))
                });
            }
            Item::Check(_) => {}
        }
    }
}

fn inputs_of_called_module(config: &Config, call: Node) -> Option<Value> {
    let child = config.child_site(call.site, call.item)?;
    let variables = config.sites[child].module.variables();
    Some(marked_inputs(variables.map(|variable| (&variable.name, variable.marks))))
}

fn spelled_out_block(block: &Block, module: &Module) -> Value {
    let body = block.generated_body();
    let mut attrs = Vec::new();
    for attribute in &body.attributes {
        let name = &attribute.name.text;
        // A module's source is a URL, which may have a token in it.
        if name == "source" || !is_meta_argument(&block.kind.text, name) {
            attrs.push((name.clone(), expression::spelled_out(&attribute.value, Some(module))));
        }
    }
    let mut blocks_by_kind = BTreeMap::<Str, Vec<Value>>::new();
    for inner in &body.blocks {
        if inner.kind.text != "lifecycle" {
            blocks_by_kind.entry(inner.generated_kind().clone()).or_default().push(spelled_out_block(inner, module));
        }
    }
    for (kind, blocks) in blocks_by_kind {
        attrs.push((kind, Value::tuple(blocks)));
    }
    Value::block(attrs)
}
