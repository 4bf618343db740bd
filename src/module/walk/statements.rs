//! Checking `moved`, `removed` and `import` blocks against the instances that the second walk has made.

use rustc_hash::FxHashSet;

use super::Evaluation;
use super::expansion::Repetition;
use super::visit::Visit;
use crate::address::Address;
use crate::eval::references;
use crate::finding::Finding;
use crate::module::config::{Space, StatementAddress};
use crate::release::feature;
use crate::rules::terraform;
use crate::source::{Fault, Span};
use crate::syntax::{Block, Expr, ExprKind};
use crate::value::{Marks, Type};

/// The addresses of the resource and module instances that are sure to exist.
type ExistingInstances<'a> = FxHashSet<&'a Address>;

impl Evaluation<'_> {
    pub(super) fn check_statements(&self) {
        if self.config().sites.iter().all(|site| site.module.statements.is_empty()) {
            return;
        }
        let existing = self.existing_instances();
        for (site, instances) in self.modules.iter().enumerate() {
            for instance in 0..instances.len() {
                Visit::of_module(self, site, instance).check_statements(&existing);
            }
        }
    }

    fn existing_instances(&self) -> ExistingInstances<'_> {
        let blocks = self.blocks.iter().filter(|block| !block.is_unexpanded).map(|block| &block.address);
        let modules = self.module_instances().filter(|module| !module.is_unexpanded).map(|module| &module.address);
        blocks.chain(modules).collect()
    }

    /// True if no fault and no unknown count has kept an instance from being made.
    fn has_every_instance(&self) -> bool {
        !self.has_unknown_expansion.get() && !self.log.borrow().has_errors()
    }
}

/// What the configuration has at an address.
enum Declared {
    /// A block with this header.
    At(Span),
    Nothing,
    /// The address leads into a module that we could not read.
    Unseen,
}

impl Visit<'_> {
    fn check_statements(&self, existing: &ExistingInstances) {
        for block in &self.module().statements {
            if block.kind.text == "import" && self.is_in_root() {
                self.check_import(block, existing);
            } else {
                self.check_move_or_removal(block, existing);
            }
        }
    }

    fn declared_at(&self, address: &StatementAddress) -> Declared {
        let config = self.config();
        let mut next_site = Some(self.site);
        let mut declared = Declared::Unseen;
        for part in &address.parts {
            let Some(site) = next_site else { return Declared::Unseen };
            if config.sites[site].module.is_damaged {
                return Declared::Unseen;
            }
            let Some(node) = config.find(site, &part.key) else { return Declared::Nothing };
            declared = Declared::At(config.item(node).header());
            next_site = config.child_site(node.site, node.item);
        }
        declared
    }

    /// What is moved away or removed must not still be there.
    fn check_move_or_removal(&self, block: &Block, existing: &ExistingInstances) {
        let Some(from) = address_in(block, "from") else { return };
        let Declared::At(declaration) = self.declared_at(&from) else { return };
        let Some(from_text) = from.literal() else { return };
        let is_still_there = match address_in(block, "to") {
            None => true,
            Some(to) if from.names_an_instance() || to.names_an_instance() => self.exists(&from, existing),
            // A whole block is still there if it is declared in a module instance that exists.
            Some(_) => from.parts.len() == 1 || self.exists(&from.parent(), existing),
        };
        if is_still_there && !self.is_faulty(block.header()) && !self.is_faulty(from.span) {
            let message = format!("{from_text} is {}, but is still in the configuration", block.kind.text);
            let finding = Finding::new(terraform::DECLARATION, from.span, message);
            self.report(from.span, finding.related(declaration, "declared here"));
        }
    }

    /// True if an instance is sure to exist at this address, which starts from the visited module instance.
    fn exists(&self, address: &StatementAddress, existing: &ExistingInstances) -> bool {
        address.literal().is_some_and(|inner| existing.contains(&self.module_instance().address.join(inner)))
    }

    fn check_import(&self, block: &Block, existing: &ExistingInstances) {
        let Some(to) = address_in(block, "to") else { return };
        let is_declared_resource = match self.declared_at(&to) {
            Declared::At(_) => to.names_a(Space::Resource),
            Declared::Unseen => false,
            Declared::Nothing => {
                self.refuse_import_target(&to);
                return;
            }
        };
        for repetition in self.import_repetitions(block) {
            let visit = Visit { repetition, ..self.clone() };
            if let Some(id) = block.body.expr("id") {
                visit.check_import_id(id);
            }
            if let Some(target) = to.evaluate(|key| visit.key_in_brackets(key))
                && is_declared_resource
                && self.evaluation.has_every_instance()
                && !existing.contains(&target)
                && (self.runtime().has(feature::IMPORT_NEEDS_KEY)
                    || !existing.iter().any(|it| it.without_keys() == target))
            {
                self.refuse_import_target(&to);
            }
        }
    }

    fn refuse_import_target(&self, to: &StatementAddress) {
        self.report_fault(terraform::REFERENCE, Fault::new(to.span, "there is no such resource to import into"));
    }

    /// The imports that a block is sure to make.
    fn import_repetitions(&self, block: &Block) -> Vec<Repetition> {
        let Some(for_each) = block.body.expr("for_each") else { return vec![Repetition::default()] };
        let collection = self.eval(for_each);
        if collection.marks.contains(Marks::EPHEMERAL) {
            let fault = Fault::new(for_each.span, "an ephemeral value cannot decide what is imported");
            self.report_fault(terraform::REPETITION, fault);
        }
        if collection.marks.intersects(Marks::INEXACT | Marks::EPHEMERAL) {
            return Vec::new();
        }
        collection.pairs().map(|(key, element)| Repetition { key: Some(key), value: Some(element.clone()) }).collect()
    }

    /// Such as `[0]`, if the key is certain and may be shown.
    fn key_in_brackets(&self, expr: &Expr) -> Option<String> {
        let needs_more_than_each = references(expr).iter().any(|reference| reference.name != "each")
            || expr.walk().any(|part| matches!(part.kind, ExprKind::Call(_)));
        if needs_more_than_each && !self.runtime().has_needed(feature::COMPUTED_IMPORT_KEY) {
            let refusal = self.runtime().release().refusal(feature::COMPUTED_IMPORT_KEY, expr.span);
            self.report_fault(terraform::EXPRESSION, refusal);
            return None;
        }
        let key = self.eval(expr);
        if !key.is_known() || !key.marks.is_empty() {
            return None;
        }
        Some(Repetition { key: Some(key), value: None }.to_string())
    }

    fn check_import_id(&self, expr: &Expr) {
        let id = self.eval(expr);
        let problem = match id.convert(&Type::String) {
            _ if id.marks.contains(Marks::EPHEMERAL) && !self.runtime().has_needed(feature::EPHEMERAL_IMPORT_ID) => {
                "in this release, an import's id cannot be ephemeral"
            }
            Ok(text)
                if text.as_str().is_some_and(|id| id.is_empty()) && !self.runtime().has(feature::IMPORT_NEEDS_ID) =>
            {
                return;
            }
            Ok(text) if !text.is_known() => {
                if text.marks.intersects(Marks::UNCERTAIN) || !self.evaluation.is_first_plan() {
                    return;
                }
                "an import's id must be known before apply"
            }
            Ok(text) if text.as_str().is_some_and(|text| !text.is_empty()) => return,
            _ => "an import's id must be a string, and not empty",
        };
        self.report_fault_in_value(terraform::EXPRESSION, &id, Fault::new(expr.span, problem));
    }
}

/// The address in one of a block's arguments. One that is not an address has been reported already.
fn address_in<'b>(block: &'b Block, argument: &str) -> Option<StatementAddress<'b>> {
    StatementAddress::of(block.body.expr(argument)?).ok()
}
