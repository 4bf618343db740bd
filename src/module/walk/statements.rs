//! `moved`, `removed` and `import` blocks, held against the instances that the walk has made.

use rustc_hash::FxHashSet;

use super::visit::Visit;
use super::{Evaluation, Repetition};
use crate::finding::Finding;
use crate::module::config::{Address, Space};
use crate::rules::terraform;
use crate::source::{Fault, Span};
use crate::syntax::{Block, Expr};
use crate::value::{Marks, Type};

/// The addresses of the resource and module instances that are sure to exist.
type Existing<'a> = FxHashSet<&'a str>;

impl Evaluation<'_> {
    /// Whether no fault and no unknown count has kept an instance from being made.
    fn has_every_instance(&self) -> bool {
        self.is_whole.get() && !self.log.borrow().has_errors()
    }

    pub(super) fn check_statements(&self) {
        let sites = &self.config().sites;
        if sites.iter().all(|site| site.module.statements.is_empty()) {
            return;
        }
        let resources = self.blocks.iter().filter(|block| !block.is_unexpanded).map(|block| block.address.as_str());
        let modules = self.modules.iter().flatten().filter(|module| !module.is_unexpanded);
        let existing: Existing = resources.chain(modules.map(|module| module.address.as_str())).collect();
        for (site, instances) in self.modules.iter().enumerate() {
            for visit in (0..instances.len()).map(|instance| Visit::new(self, site, instance, None)) {
                for block in &visit.module().statements {
                    match block.kind.text.as_str() {
                        "import" if site == 0 => visit.import(block, &existing),
                        _ => visit.departure(block, &existing),
                    }
                }
            }
        }
    }
}

/// What the configuration has at an address.
enum Declared {
    At(Span),
    Nothing,
    /// The address leads into a module that we could not read.
    Unseen,
}

impl Visit<'_> {
    fn declared(&self, address: &Address) -> Declared {
        let config = self.walk.config();
        let (mut site, mut found) = (Some(self.site), Declared::Unseen);
        for (key, _) in &address.parts {
            let Some(at) = site.filter(|at| !config.sites[*at].module.is_damaged) else { return Declared::Unseen };
            let Some((item, declaration)) = config.sites[at].module.find(key) else { return Declared::Nothing };
            (site, found) = (config.child_site(at, item), Declared::At(declaration.header()));
        }
        found
    }

    /// What is moved away or removed must not be there still.
    fn departure(&self, block: &Block, existing: &Existing) {
        let [Some(from), to] = ["from", "to"].map(|name| Address::of(block.body.expr(name)?).ok()) else { return };
        let (Declared::At(declaration), Some(name)) = (self.declared(&from), from.literal()) else { return };
        let exists = |name: &str| existing.contains(self.qualified(name).as_str());
        let caller = Address { parts: from.parts[..from.parts.len() - 1].to_vec(), span: from.span };
        let remains = match to {
            None => true,
            Some(to) if from.names_an_instance() || to.names_an_instance() => exists(&name),
            Some(_) => caller.parts.is_empty() || caller.literal().is_some_and(|caller| exists(&caller)),
        };
        if remains && ![block.header(), from.span].iter().any(|code| self.walk.log.borrow().is_faulty(*code)) {
            let message = format!("{name} is {}, but is still in the configuration", block.kind.text);
            let finding = Finding::new(terraform::DECLARATION, from.span, message);
            self.report(from.span, finding.related(declaration, "declared here"));
        }
    }

    fn import(&self, block: &Block, existing: &Existing) {
        let Some(Ok(to)) = block.body.expr("to").map(Address::of) else { return };
        let refuse =
            || self.fault(terraform::REFERENCE, Fault::new(to.span, "there is no such resource to import into"));
        let is_declared = match self.declared(&to) {
            Declared::Nothing => return refuse(),
            found => matches!(found, Declared::At(_)) && to.space() == Some(Space::Resource),
        };
        let collection = block.body.expr("for_each").map(|expr| self.eval(expr));
        let repetitions = match &collection {
            None => vec![Repetition::default()],
            Some(all) => all.pairs().map(|(key, it)| Repetition { key: Some(key), value: Some(it.clone()) }).collect(),
        };
        let is_doubtful = collection.is_some_and(|collection| collection.marks.contains(Marks::INEXACT));
        for repetition in repetitions.into_iter().filter(|_| !is_doubtful) {
            let visit = Visit { repetition, ..self.clone() };
            block.body.expr("id").into_iter().for_each(|id| visit.import_id(id));
            let name = to.text(|key| visit.index(key)).filter(|_| is_declared && self.walk.has_every_instance());
            if name.is_some_and(|name| !existing.contains(name.as_str())) {
                refuse();
            }
        }
    }

    /// Such as `[0]`, if the key is certain.
    fn index(&self, key: &Expr) -> Option<String> {
        let key = Some(self.eval(key)).filter(|key| key.is_known() && key.marks.is_empty())?;
        Some(Repetition { key: Some(key), value: None }.to_string())
    }

    fn import_id(&self, expr: &Expr) {
        let id = self.eval(expr);
        let text = id.convert(&Type::String).ok();
        let problem = match text.filter(|text| !text.is_null() && text.as_str().is_none_or(|text| !text.is_empty())) {
            None => "an import's id must be a string, and not empty",
            Some(text) if !text.is_known() && !text.marks.intersects(Marks::UNCERTAIN) && self.walk.is_first_plan() => {
                "an import's id must be known before apply"
            }
            Some(_) => return,
        };
        self.blame(terraform::EXPRESSION, &id, Fault::new(expr.span, problem));
    }
}
