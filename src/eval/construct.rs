//! Object constructors and `for` expressions.

use std::collections::BTreeMap;

use super::traversal::inexact_like;
use super::{Evaluator, Reference};
use crate::meter;
use crate::source::{Fault, Str};
use crate::syntax::{Expr, For};
use crate::value::{Bounds, Marks, Type, Value};

/// What a collection under construction has met so far.
#[derive(Default)]
struct Progress {
    marks: Marks,
    /// A key or a filter was unknown, so the whole result is.
    is_open: bool,
}

impl Progress {
    fn note(&mut self, deciding: Result<Value, Value>) -> Value {
        let value = deciding.unwrap_or_else(|unknown| unknown);
        self.marks |= value.marks;
        self.is_open |= !value.is_known();
        value
    }

    fn finish(&self, build: impl FnOnce() -> Value) -> Value {
        if self.is_open { Value::unknown(Type::Dynamic) } else { build() }.marked(self.marks)
    }
}

/// What a `for` expression has made so far.
#[derive(Default)]
struct Made {
    items: Vec<Value>,
    groups: BTreeMap<Str, Vec<Value>>,
    /// How many items come before the first that may or may not be there, once there is such a one.
    before_gap: Option<usize>,
    /// How many elements the filter is certain to leave out.
    dropped: usize,
}

impl Made {
    fn leave_gap(&mut self) {
        self.before_gap.get_or_insert(self.items.len());
    }

    fn whole(self, each: &For) -> Value {
        let gather = |mut group: Vec<Value>| if each.groups { Value::tuple(group) } else { group.swap_remove(0) };
        match each.key {
            None => Value::tuple(self.items),
            Some(_) => Value::object(self.groups.into_iter().map(|(key, group)| (key, gather(group)))),
        }
    }

    /// An unknown with what was made as its members. The collection had at most `most` elements.
    fn partly(self, each: &For, most: usize) -> Value {
        if each.key.is_some() {
            let open_group = |group: &Value| Value::unknown(Type::list(Type::Dynamic)).with_members(group.clone(), 0);
            let made = self.whole(each);
            let certain = if each.groups { made.rebuilt(made.parts().map(open_group)) } else { made };
            return Value::unknown(Type::Dynamic).with_members(certain, 0);
        }
        let most = if most == usize::MAX { most } else { most.saturating_sub(self.dropped) };
        let list = Value::unknown(Type::list(Type::Dynamic)).not_null().bounded(Bounds::Length(self.items.len(), most));
        let in_place = self.before_gap.unwrap_or(self.items.len());
        list.with_members(Value::tuple(self.items), in_place)
    }
}

impl Evaluator<'_> {
    pub(super) fn object(&mut self, entries: &[(Expr, Expr)]) -> Value {
        let mut progress = Progress::default();
        let mut pairs = Vec::with_capacity(entries.len());
        for (key, value) in entries {
            if Reference::of(key).is_some_and(|reference| reference.is_static()) {
                let help = "put it in brackets to use its value, or in quotes to use it as text".to_string();
                progress.note(Err(self.fail(Fault::new(key.span, "a key with dots is ambiguous").help(help))));
                continue;
            }
            let key = self.key(key, &mut progress);
            let value = self.eval(value);
            pairs.extend(key.as_str().map(|name| (name.clone(), value)));
        }
        progress.finish(|| Value::object(pairs))
    }

    fn key(&mut self, expr: &Expr, progress: &mut Progress) -> Value {
        let key = self.eval(expr);
        progress.note(self.require(&key, &Type::String, "a key", expr.span))
    }

    pub(super) fn for_expression(&mut self, each: &For) -> Value {
        let collection = self.eval(&each.collection);
        let (collection, is_policy) = (self.as_whole(&collection), self.scope.is_policy());
        let members = self.members_of(&collection);
        let mut progress = Progress { marks: collection.marks, is_open: !collection.is_known() };
        if collection.is_dynamic() && !collection.is_null() && members.is_none() {
            return Value::unknown(Type::Dynamic).within(&collection);
        }
        if collection.is_null() || collection.parts().next().is_none() && collection.ty().is_primitive() {
            let message = format!("a for expression needs a collection, not {}", collection.describe());
            return self.blame(&collection, Fault::new(each.collection.span, message));
        }

        // Terraform tries the filter once on unknowns, so its faults show even when there are no elements.
        let (before, anything) = (self.faults.len(), Value::unknown(Type::Dynamic));
        if each.condition.is_some() {
            self.runtime.policy_mode.without_guesses(|| {
                self.with_element(each, anything.clone(), anything.clone(), |this| {
                    this.keeps(each, &mut Progress::default())
                })
            });
        }
        if self.faults.len() > before {
            return anything;
        }

        let known =
            collection.pairs().map(|(key, it)| (inexact_like(&key, &collection), inexact_like(it, &collection)));
        let certain = if members.is_some() { collection.member_pairs() } else { Vec::new() };
        let in_place = members.map_or(usize::MAX, |members| members.in_place);
        let mut made = Made::default();
        for (at, (key, element)) in known.chain(certain).enumerate() {
            if self.runtime.limit_reached().is_some() {
                break;
            }
            if at == in_place {
                made.leave_gap();
            }
            self.with_element(each, key, element, |this| this.add_element(each, &mut made, &mut progress));
        }
        if is_policy && progress.is_open {
            return made.partly(each, collection.length_bounds().1).marked(progress.marks);
        }
        progress.finish(|| made.whole(each))
    }

    fn add_element(&mut self, each: &For, made: &mut Made, progress: &mut Progress) {
        match (self.keeps(each, progress), &each.key) {
            (Some(true), None) => made.items.push(self.eval(&each.value)),
            (Some(true), Some(key)) => self.add_entry(each, key, &mut made.groups, progress),
            (Some(false), _) => made.dropped += 1,
            (None, _) => made.leave_gap(),
        }
    }

    fn with_element<T>(&mut self, each: &For, key: Value, element: Value, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.bindings.len();
        self.bindings.extend(each.key_name.as_ref().map(|name| (name.text.clone(), key)));
        self.bindings.push((each.value_name.text.clone(), element));
        let result = work(self);
        self.bindings.truncate(outer);
        result
    }

    fn keeps(&mut self, each: &For, progress: &mut Progress) -> Option<bool> {
        let Some(condition) = &each.condition else { return Some(true) };
        let test = self.eval(condition);
        progress.marks |= test.marks;
        progress.note(self.require(&test, &Type::Bool, "the condition after \"if\"", condition.span)).as_bool()
    }

    fn add_entry(
        &mut self,
        each: &For,
        key_expr: &Expr,
        groups: &mut BTreeMap<Str, Vec<Value>>,
        progress: &mut Progress,
    ) {
        let key = self.key(key_expr, progress);
        let Some(name) = key.as_str() else { return };
        meter::spend(2 * meter::EXPRESSION + name.len() / 4);
        let group = groups.entry(name.clone()).or_default();
        group.push(self.eval(&each.value));
        if group.len() > 1 && !each.groups {
            let shown = if key.marks.intersects(Marks::HIDDEN) { "same key".into() } else { format!("key \"{name}\"") };
            let help = "make the keys unique, or put ... after the value to group them".to_string();
            let unknown =
                self.blame(&key, Fault::new(key_expr.span, format!("two elements give the {shown}")).help(help));
            progress.marks |= unknown.marks;
        }
    }
}
