//! Evaluating `count`, `for_each` and OpenTofu's `enabled`.

use super::expansion::{Expansion, Form, Repetition};
use super::visit::Visit;
use crate::limits::{self, Limit};
use crate::meter;
use crate::release::feature;
use crate::rules::terraform;
use crate::source::{Fault, Span};
use crate::syntax::{Block, Expr};
use crate::value::{Marks, Number, Type, Value};

/// The argument that decides how many instances a block has.
#[derive(Clone, Copy)]
enum Repeater {
    Count,
    ForEach,
    Enabled,
}

fn repeater_of(block: &Block) -> Option<(Repeater, &Expr)> {
    if let Some(expr) = block.body.expr("count") {
        return Some((Repeater::Count, expr));
    }
    if let Some(expr) = block.body.expr("for_each") {
        return Some((Repeater::ForEach, expr));
    }
    Some((Repeater::Enabled, block.lifecycle_setting("enabled")?))
}

impl<'a> Visit<'a> {
    /// The instances of a block. In the first walk, a repeated block has one that stands for them all.
    pub fn expand(&self, block: &Block) -> Expansion {
        let Some((repeater, expr)) = repeater_of(block) else {
            return Expansion::new(Form::Single, vec![Repetition::default()]);
        };
        let value = self.eval(expr);
        let is_inexact = value.marks.contains(Marks::INEXACT);
        match self.known_expansion(repeater, &value, expr.span) {
            Ok(Some(mut expansion)) if self.is_planning() => {
                if is_inexact {
                    expansion.caveat = Some("a provider may change the value that makes this instance");
                }
                return expansion;
            }
            Err(fault) if !is_inexact => {
                self.report_fault(terraform::REPETITION, fault.origin(value.origin));
                if self.is_planning() {
                    return Expansion::failed();
                }
            }
            _ => {}
        }
        self.unknown_expansion(repeater, &value, expr.span)
    }

    /// `None` if the value does not yet tell which instances there are.
    fn known_expansion(&self, repeater: Repeater, value: &Value, span: Span) -> Result<Option<Expansion>, Fault> {
        let may_be_ephemeral = matches!(repeater, Repeater::Count) && self.runtime().has(feature::EPHEMERAL_COUNT);
        if value.marks.contains(Marks::EPHEMERAL) && !may_be_ephemeral {
            return Err(Fault::new(span, "an ephemeral value cannot decide how many instances there are"));
        }
        match repeater {
            Repeater::Count => self.expand_count(value, span),
            Repeater::ForEach => self.expand_for_each(value, span),
            Repeater::Enabled => expand_enabled(value, span),
        }
    }

    /// One instance that stands for them all.
    fn unknown_expansion(&self, repeater: Repeater, value: &Value, span: Span) -> Expansion {
        let uncertainty = value.marks & Marks::UNCERTAIN;
        if self.is_planning() {
            self.evaluation.has_unknown_expansion.set(true);
            // Terraform knows no more than we do, and has no state that could tell it.
            if uncertainty.is_empty() && self.evaluation.is_first_plan() {
                let help = "base it on variables or on keys that are written out, or apply what it depends on first";
                let fault = Fault::new(span, "the instances depend on a value that is not known until apply");
                self.report_fault(terraform::REPETITION, fault.help(help.to_string()));
                return Expansion::failed();
            }
        }
        let repetitions = vec![self.unknown_repetition(repeater, value)];
        let mut expansion = Expansion::new(Form::Unknown(uncertainty - Marks::INEXACT), repetitions);
        if !uncertainty.is_empty() {
            expansion.caveat = Some("this matters only if the block has an instance, which is not known yet");
        }
        expansion
    }

    fn unknown_repetition(&self, repeater: Repeater, value: &Value) -> Repetition {
        if value.marks.contains(Marks::EPHEMERAL) && !self.runtime().has(feature::EPHEMERAL_COUNT) {
            return Repetition::default();
        }
        let unknown = |ty| Some(Value::unknown(ty).marked(value.marks & Marks::UNCERTAIN));
        match repeater {
            Repeater::Count => Repetition { key: unknown(Type::Number), value: None },
            Repeater::ForEach => {
                let element_type = if self.is_planning() { value.ty().element_or_any() } else { Type::Dynamic };
                Repetition { key: unknown(Type::String), value: unknown(element_type) }
            }
            Repeater::Enabled => Repetition::default(),
        }
    }

    fn expand_count(&self, value: &Value, span: Span) -> Result<Option<Expansion>, Fault> {
        let number = value.convert(&Type::Number).map_err(|mismatch| Fault::new(span, mismatch.about("count")))?;
        if !number.is_known() {
            return Ok(None);
        }
        let Some(count @ 0..) = number.as_number().and_then(Number::to_i64) else {
            return Err(Fault::new(span, "count must be a whole number: not null, and not negative"));
        };
        let mut repetitions = Vec::new();
        for index in 0..self.allowed_instances(usize::try_from(count).unwrap_or(usize::MAX), span) {
            repetitions.push(Repetition { key: Some(Value::from(index).at(value.origin)), value: None });
        }
        Ok(Some(Expansion::new(Form::Counted, repetitions)))
    }

    fn expand_for_each(&self, collection: &Value, span: Span) -> Result<Option<Expansion>, Fault> {
        if collection.marks.contains(Marks::SENSITIVE) {
            if collection.marks.contains(Marks::UNSEEN) {
                return Ok(None);
            }
            if self.checks_sensitive_marks() {
                let fault = Fault::new(span, "for_each cannot be sensitive, since its keys show in addresses");
                return Err(fault.help("wrap it in nonsensitive() if they may".to_string()));
            }
        }
        if !has_known_keys(collection, span)? {
            return Ok(None);
        }
        let count = self.allowed_instances(collection.length_bounds().1, span);
        let mut repetitions = Vec::with_capacity(count);
        for (key, element) in collection.pairs().take(count) {
            repetitions.push(Repetition {
                key: Some(key.within(collection)),
                value: Some(element.clone().within(collection)),
            });
        }
        Ok(Some(Expansion::new(Form::Keyed, repetitions)))
    }

    /// Counts instances towards the limit, and gives how many to make: all of them, or none once it is reached.
    pub fn allowed_instances(&self, count: usize, span: Span) -> usize {
        let total = self.evaluation.instance_count.get().saturating_add(count);
        let within_limits = if total > limits::INSTANCES { Err(Limit::Instances) } else { meter::afford(count) };
        if !self.runtime().passes(within_limits, span) {
            return 0;
        }
        self.evaluation.instance_count.set(total);
        count
    }

    /// True if the number of instances is unknown, here or in a module around.
    pub fn is_unexpanded(&self, expansion: &Expansion) -> bool {
        expansion.is_unknown() || self.module_instance().is_unexpanded
    }

    /// As `is_unexpanded`, but false if a reported fault is the reason.
    pub fn leaves_gap(&self, expansion: &Expansion) -> bool {
        if self.module_instance().is_gap {
            return true;
        }
        let Form::Unknown(marks) = expansion.form else { return false };
        // An unset variable is excused too, but is no fault.
        let is_from_fault = marks.contains(Marks::EXCUSED) && self.evaluation.unset.is_empty();
        !is_from_fault
    }

    /// The visit to each instance. They end early if a limit is reached.
    pub fn instances<'e>(&'e self, expansion: &'e Expansion) -> impl Iterator<Item = Visit<'a>> + 'e {
        let header = self.visited_item().header();
        let affordable =
            expansion.repetitions.iter().take_while(move |_| self.runtime().affords(10 * meter::EXPRESSION, header));
        affordable
            .map(|repetition| Visit { repetition: repetition.clone(), ..self.clone() }.with_caveat(expansion.caveat))
    }
}

/// Says whether the keys of a `for_each` are known. The fault is that it is neither a map nor a set of strings.
fn has_known_keys(collection: &Value, span: Span) -> Result<bool, Fault> {
    if collection.is_null() {
        return Err(Fault::new(span, "for_each must be a map or a set of strings, not null"));
    }
    match collection.ty() {
        Type::Dynamic => Ok(false),
        Type::Map(_) | Type::Object(_) => Ok(collection.is_known()),
        Type::Set(_) if !collection.is_wholly_known() => Ok(false),
        Type::Set(element_type) => {
            if collection.parts().any(|element| *element_type != Type::String || element.is_null()) {
                let fault = Fault::new(span, "a set in for_each must hold only strings, none of them null");
                return Err(fault.help("for other values, make a map".to_string()));
            }
            Ok(true)
        }
        ty => {
            let mut fault =
                Fault::new(span, format!("for_each must be a map or a set of strings, not {}", ty.describe()));
            if ty.is_sequence() {
                fault.help = Some("wrap a list of strings in toset()".into());
            }
            Err(fault)
        }
    }
}

fn expand_enabled(value: &Value, span: Span) -> Result<Option<Expansion>, Fault> {
    if value.has_certain(Marks::SENSITIVE) {
        let fault = Fault::new(span, "enabled cannot be sensitive, since a plan shows whether there is an instance");
        return Err(fault.help("wrap it in nonsensitive() if it may".to_string()));
    }
    let truth = value.convert(&Type::Bool).map_err(|mismatch| Fault::new(span, mismatch.about("enabled")))?;
    if truth.is_null() {
        return Err(Fault::new(span, "enabled must be true or false, not null"));
    }
    let Some(is_enabled) = truth.as_bool() else { return Ok(None) };
    let repetitions = if is_enabled { vec![Repetition::default()] } else { Vec::new() };
    Ok(Some(Expansion::new(Form::Single, repetitions)))
}
