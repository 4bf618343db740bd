//! The visit to one item in one module instance: where it is, and where its faults go.

use super::expansion::Repetition;
use super::{Caveat, Evaluation, ModuleInstance, Phase};
use crate::address::Address;
use crate::eval::{Evaluator, Runtime};
use crate::finding::Finding;
use crate::meter;
use crate::module::config::{Config, Item, Module, Node, ROOT_SITE};
use crate::module::place::{self, Usage};
use crate::release::feature;
use crate::rules::{Rule, terraform};
use crate::schema::Doubts;
use crate::source::{Fault, Span, Str};
use crate::suggest::Respelling;
use crate::syntax::Expr;
use crate::value::{Marks, Type, Value};

#[derive(Clone)]
pub struct Visit<'a> {
    pub evaluation: &'a Evaluation<'a>,
    pub site: usize,
    /// The position of the module instance among those of the site.
    pub instance: usize,
    /// `None` for an expression that belongs to no item, such as one from outside the module.
    pub item: Option<usize>,
    /// Which of the item's instances this is.
    pub repetition: Repetition,
    /// The value of `self`, or of the variable in its own validation.
    pub itself: Option<Value>,
    /// The name and value of the iterator of each dynamic block around, outermost first.
    pub iterators: Vec<(Str, Value)>,
    /// It is in the content of a dynamic block whose `for_each` is unknown, so that block may never be made.
    pub is_tentative: bool,
    /// It is in a block that stands for an object in an attribute, so Terraform requires nothing of it.
    pub is_in_attribute: bool,
    pub caveat: Caveat,
    /// About the schema of the block that is being visited.
    pub doubts: Doubts<'a>,
    /// The provider is sure to have written this resource type with SDKv2, and not with the plugin framework.
    pub uses_legacy_sdk: bool,
}

impl<'a> Visit<'a> {
    pub fn of_module(evaluation: &'a Evaluation<'a>, site: usize, instance: usize) -> Visit<'a> {
        Visit {
            evaluation,
            site,
            instance,
            item: None,
            repetition: Repetition::default(),
            itself: None,
            iterators: Vec::new(),
            is_tentative: false,
            is_in_attribute: false,
            caveat: evaluation.modules[site][instance].caveat,
            doubts: Doubts::default(),
            uses_legacy_sdk: false,
        }
    }

    pub fn of_item(evaluation: &'a Evaluation<'a>, node: Node, instance: usize) -> Visit<'a> {
        Visit { item: Some(node.item), ..Visit::of_module(evaluation, node.site, instance) }
    }

    /// Adds a caveat, unless there is one already. The first walk has none, since its faults hold whatever exists.
    pub fn with_caveat(mut self, caveat: Caveat) -> Visit<'a> {
        self.caveat = if self.is_planning() { self.caveat.or(caveat) } else { None };
        self
    }

    pub fn config(&self) -> &'a Config {
        self.evaluation.config()
    }

    pub fn runtime(&self) -> &'a Runtime<'a> {
        self.evaluation.runtime()
    }

    pub fn module(&self) -> &'a Module {
        &self.config().sites[self.site].module
    }

    pub fn module_instance(&self) -> &'a ModuleInstance {
        &self.evaluation.modules[self.site][self.instance]
    }

    /// Only a visit to an item may ask this.
    pub fn node(&self) -> Node {
        Node { site: self.site, item: self.item.unwrap_or_default() }
    }

    /// Only a visit to an item may ask this.
    pub fn visited_item(&self) -> &'a Item {
        self.config().item(self.node())
    }

    /// True in the second walk.
    pub fn is_planning(&self) -> bool {
        self.evaluation.phase == Phase::Plan
    }

    pub fn is_in_root(&self) -> bool {
        self.site == ROOT_SITE
    }

    /// True in someone else's code, which `init` downloaded.
    pub fn is_in_installed_module(&self) -> bool {
        self.config().sites[self.site].is_installed
    }

    /// Such as `module.a["x"].aws_subnet.b[0]`. In the first walk it has no keys.
    pub fn address(&self) -> Address {
        let module_address = &self.module_instance().address;
        let Some(item) = self.item else { return module_address.clone() };
        let key = self.module().items[item].key();
        if self.is_planning() {
            module_address.join(format_args!("{key}{}", self.repetition))
        } else {
            module_address.join(key)
        }
    }

    pub fn evaluator(&self) -> Evaluator<'_> {
        Evaluator::new(self, self.runtime())
    }

    /// The value of an expression. If it has faults they are reported, and the value is an excused unknown.
    pub fn eval(&self, expr: &Expr) -> Value {
        self.try_eval(expr).unwrap_or_else(|| Value::excused(Type::Dynamic))
    }

    /// As `eval`, but `None` after a fault.
    pub fn try_eval(&self, expr: &Expr) -> Option<Value> {
        match self.evaluator().result(expr) {
            Ok(value) => Some(value),
            Err(faults) => {
                for fault in faults {
                    self.report_fault(terraform::EXPRESSION, fault);
                }
                None
            }
        }
    }

    /// True if this code is known to be wrong whatever the inputs, and has been reported.
    pub fn is_faulty(&self, code: Span) -> bool {
        self.evaluation.log.borrow().is_faulty(code)
    }

    /// The first walk knows no inputs, so its faults are the code's own. Those of the second may be an input's.
    pub fn report_fault(&self, rule: Rule, fault: Fault) {
        let code = fault.span;
        if self.is_faulty(code) {
            return;
        }
        if self.holds_whatever_the_inputs() {
            self.evaluation.log.borrow_mut().mark_faulty(code);
        }
        self.report(code, self.finding_of(rule, fault));
    }

    /// Reports a fault that the visited block's schema shows. If that is in doubt it only warns, and hides no other.
    pub fn report_schema_fault(&self, fault: Fault) {
        let Some(doubt) = self.doubts.of_schema else { return self.report_fault(terraform::SCHEMA, fault) };
        let code = fault.span;
        if self.is_faulty(code) || self.evaluation.log.borrow().is_doubted(code) {
            return;
        }
        if self.holds_whatever_the_inputs() {
            self.evaluation.log.borrow_mut().mark_doubted(code);
        }
        self.report(code, self.finding_of(terraform::SCHEMA, fault).doubted(&doubt.help));
    }

    /// Reports a name that the schema lacks. Where a newer release may have it, that takes a near miss.
    pub fn report_unknown_name(&self, fault: Fault, name: Span, respelling: Option<Respelling>) {
        if !self.doubts.of_schema.is_some_and(|doubt| doubt.excuses_name(respelling.as_ref())) {
            self.report_schema_fault(fault.suggest_at(name, respelling));
        }
    }

    /// The first walk counts only in a release whose conditionals lose in the second some marks that they have in it.
    pub fn checks_sensitive_marks(&self) -> bool {
        let runtime = self.runtime();
        self.is_planning()
            || (runtime.has(feature::UNKNOWN_CONDITIONAL_JOINS_MARKS) && !runtime.has(feature::CONDITIONAL_JOINS_MARKS))
    }

    fn holds_whatever_the_inputs(&self) -> bool {
        !self.is_planning() && self.caveat.is_none()
    }

    fn finding_of(&self, rule: Rule, fault: Fault) -> Finding {
        meter::spend(10 * meter::EXPRESSION);
        let usage = Usage::Expression { code: fault.span, site: self.site };
        let origin = fault.origin;
        let mut finding = Finding::from_fault(rule, fault);
        if self.item.is_some() {
            finding = finding.address(self.address());
        }
        if self.is_planning() { place::point(finding, usage, origin, Some(self.evaluation)) } else { finding }
    }

    /// True unless the visited block's schema is in doubt, and this evaluation is to do without such schemas.
    pub fn may_assume_schema(&self) -> bool {
        self.doubts.of_schema.is_none_or(|doubt| self.evaluation.assumptions.allow(&doubt.help))
    }

    /// Reports a fault that a value has caused, unless a provider may give Terraform that value in another form.
    pub fn report_fault_in_value(&self, rule: Rule, value: &Value, fault: Fault) {
        if !value.marks.contains(Marks::INEXACT) {
            self.report_fault(rule, fault.origin(value.origin));
        }
    }

    /// Adds a finding that this code has given rise to, under the visit's caveat.
    pub fn report(&self, code: Span, finding: Finding) {
        self.evaluation.log.borrow_mut().add(code, finding, self.caveat);
    }
}
