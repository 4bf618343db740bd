//! Attributes, indexes and splats.

use super::recall::Recall;
use super::{Evaluator, other_releases};
use crate::meter;
use crate::source::{Fault, Span, Str};
use crate::suggest::respelling;
use crate::syntax::Step;
use crate::value::{Bounds, Kind, Marks, Members, PathStep, Type, Unknown, Value};

impl Evaluator<'_> {
    /// Applies the steps of the traversal at `whole`.
    pub(super) fn follow(&mut self, mut value: Value, mut steps: &[Step], whole: Span) -> Value {
        while let Some(step) = steps.split_off_first().filter(|_| self.runtime.affords(meter::EXPRESSION / 2, whole)) {
            value = match step {
                Step::Attribute(name) => self.attribute(&value, &name.text, whole.to(name.span)),
                Step::Index(key_expr) => {
                    let key = self.eval(key_expr);
                    self.index(&value, &key, key_expr.span)
                }
                Step::Splat(span) => {
                    let next = steps.iter().position(|step| matches!(step, Step::Splat(_) | Step::Gather));
                    let inner;
                    (inner, steps) =
                        steps.split_at(next.filter(|at| steps[*at] == Step::Gather).unwrap_or(steps.len()));
                    self.runtime.deeper(*span, || self.recalled_splat(&value, inner, whole, *span))
                }
                Step::Gather => value,
            };
        }
        value
    }

    fn attribute(&mut self, value: &Value, name: &Str, span: Span) -> Value {
        if let Some(part) = value.get(name) {
            return self.part_of(value, part);
        }
        if let Some(block) = value.as_block_or_map() {
            return self.attribute(&block, name, span);
        }
        // Without a schema, a block that a plan has as an object is a list of one. `try` would hide the fault.
        if let Some([block]) = value.as_items()
            && block.is_open()
            && self.is_trying
        {
            return self.attribute(&block.clone().within(value), name, span);
        }
        let name_span = span.last_bytes(name.len());
        let problem = match (&value.kind, value.ty()) {
            _ if self.omitted_is_unknown_about(value) => return unknown_absentee(value),
            (Kind::Null(_), _) => Fault::new(span, format!("this value is null, so it has no attribute \"{name}\"")),
            (Kind::Unknown(unknown), ty) if ty == Type::Dynamic || ty.is_mapping() => {
                return self.unknown_entry(value, unknown, name, span, name_span);
            }
            (_, ty) if ty.is_mapping() => self.missing_key(value, name, Marks::empty(), span, name_span),
            (_, ty) => Fault::new(span, format!("{} has no attribute \"{name}\"", ty.describe())).help(
                ty.is_sequence()
                    .then(|| format!("take it from one element with [0].{name}, or from all with [*].{name}")),
            ),
        };
        self.blame(value, problem)
    }

    fn unknown_entry(&mut self, value: &Value, unknown: &Unknown, name: &Str, span: Span, name_span: Span) -> Value {
        if let Some(part) = unknown.attributes.as_ref().and_then(|attributes| attributes.get(name)) {
            return part.clone().marked(value.marks - Marks::UNSEEN);
        }
        if let Some(Members { certain, .. }) = self.members_of(value)
            && let Some(part) = certain.get(name)
        {
            return part.clone().within(&certain);
        }
        let ty = match &unknown.ty {
            Type::Object(_) => unknown.ty.field(name).map(|field| &field.ty),
            other => other.element().or(Some(&Type::Dynamic)),
        };
        if let Some(ty) = ty {
            return unknown_part(value, ty.clone(), PathStep::Attribute(name.clone()));
        }
        if unknown.ty.is_open() && (self.is_trying || !is_near_miss(name, &unknown.ty)) {
            return unknown_part(value, Type::Dynamic, PathStep::Attribute(name.clone())).marked(Marks::UNSEEN);
        }
        self.blame(value, self.missing_key(value, name, Marks::empty(), span, name_span))
    }

    fn index(&mut self, value: &Value, key: &Value, span: Span) -> Value {
        self.element_at(value, key, span).marked(key.unseen_ephemeral())
    }

    fn element_at(&mut self, value: &Value, key: &Value, span: Span) -> Value {
        if let Some(entry) = self.guessed_entry(value, key) {
            // Any other key is a fault, which blocks just as a failure does, so some entry may stand for it.
            return entry.or(value.parts().next()).map_or_else(|| key.clone(), |entry| entry.clone().within(value));
        }
        if let Some(block) = value.as_block_or_map() {
            // A number shows that the policy takes it for a list of blocks.
            let meant = if key.as_number().is_some() { Value::tuple([block]) } else { block };
            return self.index(&meant, key, span);
        }
        let by_name = match &value.kind {
            Kind::Null(_) => return self.blame(value, Fault::new(span, "a null value cannot be indexed")),
            _ if key.is_null() => return self.blame(key, Fault::new(span, "an index cannot be null")),
            _ if key.is_dynamic() => {
                return Value::unknown(Type::Dynamic).marked(value.marks | key.marks & Marks::UNCERTAIN);
            }
            Kind::Map(_) | Kind::Object(_) => true,
            Kind::List(_) | Kind::Tuple(_) => false,
            _ => match value.ty() {
                Type::Map(_) | Type::Object(_) => true,
                Type::List(_) | Type::Tuple(_) => false,
                Type::Dynamic if key.as_str().is_some() => true,
                Type::Dynamic if self.members_of(value).is_some() => false,
                Type::Dynamic => {
                    return unknown_element(value, Type::Dynamic, key).marked(key.marks & Marks::UNCERTAIN);
                }
                ty => {
                    let help = matches!(ty, Type::Set(_))
                        .then(|| "a set has no order; use tolist(), or a for expression".into());
                    return self
                        .blame(value, Fault::new(span, format!("{} cannot be indexed", ty.describe())).help(help));
                }
            },
        };
        let ty = if by_name { Type::String } else { Type::Number };
        let Ok(converted) = key.convert(&ty) else {
            let message =
                format!("the index into {} must be {}, not {}", value.describe(), ty.describe(), key.describe());
            return self.blame(&key.clone().marked(value.marks), Fault::new(span, message));
        };
        let element = match &converted.kind {
            Kind::String(name) => self.entry(value, name, key, span),
            Kind::Number(_) => self.element(value, &converted, span),
            _ => unknown_element(value, value.ty().element().cloned().unwrap_or(Type::Dynamic), key),
        };
        // Terraform lets an object's attribute shed the marks of the key that chose it.
        let sheds = matches!(value.kind, Kind::Object(_)) || !element.is_known() && element.marks == value.marks;
        element.marked(if sheds { key.marks & Marks::UNCERTAIN } else { key.marks })
    }

    fn entry(&mut self, value: &Value, name: &Str, key: &Value, span: Span) -> Value {
        meter::spend_on_bytes(name.len());
        match (value.get(name), value.as_unknown()) {
            (Some(part), _) => self.part_of(value, part),
            (None, Some(unknown)) => self.unknown_entry(value, unknown, name, span, span),
            (None, None) if self.omitted_is_unknown_about(value) => unknown_absentee(value),
            (None, None) => {
                let fault = self.missing_key(value, name, key.marks, span, span).origin(key.origin);
                self.blame(&value.clone().marked(key.marks), fault)
            }
        }
    }

    fn element(&mut self, value: &Value, key: &Value, span: Span) -> Value {
        let position = position(key);
        if let Some(item) = position.and_then(|at| value.as_unknown()?.attributes.as_ref()?.as_items()?.get(at)) {
            return item.clone().marked(value.marks - Marks::UNSEEN);
        }
        if let Some(Members { certain, in_place }) = self.members_of(value)
            && let Some(item) = position.filter(|at| *at < in_place).and_then(|at| certain.as_items()?.get(at))
        {
            return item.clone().within(&certain);
        }
        let count = match (value.as_items(), value.as_unknown().map(|unknown| &unknown.ty)) {
            (Some(items), _) => match position.and_then(|at| items.get(at)) {
                Some(item) => return item.clone().within(value),
                None => items.len(),
            },
            (_, Some(Type::Tuple(types))) => match position.and_then(|at| types.get(at)) {
                Some(ty) => return unknown_element(value, ty.clone(), key),
                None => types.len(),
            },
            (_, ty) => {
                return unknown_element(value, ty.and_then(Type::element).cloned().unwrap_or(Type::Dynamic), key);
            }
        };
        let marks = value.marks | key.marks;
        let message = match key.as_number().and_then(|number| number.to_i64()).filter(|at| *at >= 0) {
            _ if marks.intersects(Marks::HIDDEN) => "the list has no element at this index".into(),
            None => "an index must be a whole number, and not negative".into(),
            Some(at) if count == 0 => format!("the list is empty, so it has no element {at}"),
            Some(at) => format!("the list has no element {at}: its last is {}", count - 1),
        };
        self.blame(&value.clone().marked(marks), Fault::new(span, message).origin(key.origin))
    }

    /// What an unknown key is taken to pick from a map, if there are guesses for it: an entry, or none of them.
    pub(super) fn guessed_entry<'v>(&self, map: &'v Value, key: &Value) -> Option<Option<&'v Value>> {
        if key.is_known() || map.is_open() || !self.runtime.policy_mode.omitted_is_unknown() {
            return None;
        }
        for (_, entry) in map.as_entries()? {
            if self.runtime.policy_mode.next_guess()? {
                return Some(Some(entry));
            }
        }
        Some(None)
    }

    /// A default that is only assumed counts as omitted.
    fn part_of(&self, whole: &Value, part: &Value) -> Value {
        if whole.has_assumed_default(part) {
            if self.runtime.policy_mode.omitted_is_unknown() {
                return unknown_absentee(whole);
            }
            // A later step of the path may fail on it.
            self.runtime.policy_mode.count_assumed_value();
        }
        part.clone().within(whole)
    }

    fn omitted_is_unknown_about(&self, value: &Value) -> bool {
        value.is_open() && self.takes_absent_for_unknown()
    }

    fn takes_absent_for_unknown(&self) -> bool {
        self.overlooks_absence || self.runtime.policy_mode.omitted_is_unknown()
    }

    /// Only a policy may look at the members of an unknown.
    pub(super) fn members_of(&self, value: &Value) -> Option<Members> {
        if self.scope.is_policy() { value.members() } else { None }
    }

    fn missing_key(&self, value: &Value, name: &str, key_marks: Marks, span: Span, name_span: Span) -> Fault {
        const MOST_KEYS_TO_COMPARE: usize = 64;
        let (noun, part) = if matches!(value.ty(), Type::Map(_)) { ("map", "key") } else { ("object", "attribute") };
        if (value.marks | key_marks).intersects(Marks::HIDDEN) {
            return Fault::new(span, format!("this {noun} has no such {part}"));
        }
        let ty = value.ty();
        let keys = value.as_entries().unwrap_or_default().iter().map(|(key, _)| key);
        let known = keys.chain(ty.fields().iter().map(|field| &field.name).filter(|_| !value.is_known()));
        // A resource may have more attributes than that, but its schema bounds them.
        let most = if value.is_known() { MOST_KEYS_TO_COMPARE } else { 4 * MOST_KEYS_TO_COMPARE };
        let meant = if self.is_trying { None } else { respelling(name, known.take(most).map(Str::as_str)) };
        Fault {
            is_absence: value.is_open(),
            ..Fault::new(span, format!("this {noun} has no {part} \"{name}\"")).suggest_at(name_span, meant)
        }
    }

    /// Each instance of a block may ask for the same, as in `element(aws_subnet.a[*].id, count.index)`.
    fn recalled_splat(&mut self, source: &Value, steps: &[Step], whole: Span, span: Span) -> Value {
        let (operands, before) = (std::slice::from_ref(source), self.faults.len());
        let name = |step: &Step| if let Step::Attribute(name) = step { Some(format!(".{}", name.text)) } else { None };
        // What a splat gives for an absent attribute depends on the stance.
        let is_worthwhile = Recall::is_worthwhile(operands) && !self.takes_absent_for_unknown();
        let path: Option<String> = is_worthwhile.then(|| steps.iter().map(name).collect()).flatten();
        let Some(path) = path else { return self.splat(source, steps, whole, span) };
        let recalled = self.runtime.recall.or_compute(span, &path, operands, || {
            let result = self.splat(source, steps, whole, span);
            if self.faults.len() == before { Ok(result) } else { Err(result) }
        });
        recalled.unwrap_or_else(|faulty| faulty)
    }

    fn splat(&mut self, source: &Value, steps: &[Step], whole: Span, span: Span) -> Value {
        if let Some(Members { certain, in_place }) = self.members_of(source)
            && certain.as_items().is_some()
        {
            let items =
                Value::tuple(certain.parts().map(|item| self.follow(item.clone().within(&certain), steps, whole)));
            return Value::unknown(Type::list(Type::Dynamic)).not_null().with_members(items, in_place).within(source);
        }
        let source = &other_releases::as_seen(source.clone(), self.runtime);
        let ty = source.ty();
        let mut each = |item: &Value| self.follow(item.clone(), steps, whole);
        let result = match (&source.kind, &ty) {
            (Kind::Null(_), _) if ty.is_sequence() => {
                return self.blame(source, Fault::new(span, "[*] cannot be applied to a null list"));
            }
            (Kind::Null(_), _) => Value::tuple([]),
            (Kind::Unknown(unknown), _)
                if unknown.attributes.as_ref().is_some_and(|known| known.as_entries().is_some()) =>
            {
                return Value::tuple([each(source)]);
            }
            (Kind::Unknown(_), Type::Dynamic) => Value::unknown(Type::Dynamic),
            (Kind::Unknown(_), Type::Tuple(types)) => {
                Value::unknown(Type::tuple(types.iter().map(|ty| each(&Value::unknown(ty.clone())).ty()))).not_null()
            }
            (Kind::Unknown(_), Type::List(element) | Type::Set(element)) => {
                let (least, most) = source.length_bounds();
                let element = each(&Value::unknown(Type::clone(element)).within(source)).ty();
                Value::unknown(Type::list(element)).not_null().bounded(Bounds::Length(least, most))
            }
            (Kind::Tuple(_), _) => Value::tuple(source.parts().map(|item| each(&inexact_like(item, source)))),
            (_, Type::List(element) | Type::Set(element)) => {
                let items: Vec<Value> = source.parts().map(|item| each(&inexact_like(item, source))).collect();
                let typed = items.iter().find(|item| !item.is_dynamic()).or(items.first()).cloned();
                Value::list(typed.unwrap_or_else(|| each(&Value::unknown(Type::clone(element)))).ty(), items)
            }
            // A single value stands for a list of one, or of none if it turns out to be null.
            _ => match each(source) {
                only if source.is_never_null() => Value::tuple([only]),
                _ => Value::unknown(Type::Dynamic),
            },
        };
        result.within(source)
    }
}

/// True if a name is a near miss of one of an object type's attributes.
fn is_near_miss(name: &str, ty: &Type) -> bool {
    respelling(name, ty.fields().iter().map(|field| field.name.as_str())).is_some_and(|found| found.is_near_miss())
}

/// An element as a loop sees it: of the collection's marks it takes only those in `Marks::UNCERTAIN`.
pub(super) fn inexact_like(item: &Value, collection: &Value) -> Value {
    item.clone()
        .marked(collection.marks & (Marks::UNCERTAIN | Marks::UNCONVERTED))
        .at(item.origin.or(collection.origin))
}

/// Stands for an attribute that a block leaves out.
fn unknown_absentee(block: &Value) -> Value {
    Value::unknown(Type::Dynamic).within(block).marked(Marks::ASSUMED)
}

/// Within 32 bits, so that every build gives the same.
fn position(key: &Value) -> Option<usize> {
    u32::try_from(key.as_number()?.to_i64()?).ok().map(|at| at as usize)
}

fn unknown_element(whole: &Value, ty: Type, key: &Value) -> Value {
    match position(key) {
        Some(at) => unknown_part(whole, ty, PathStep::Index(at)),
        None => Value::unknown(ty).within(whole),
    }
}

fn unknown_part(whole: &Value, ty: Type, step: PathStep) -> Value {
    let symbol = whole.as_unknown().and_then(|unknown| unknown.symbol.as_ref()).map(|symbol| symbol.then(step));
    Value::from(Unknown { symbol, ..Unknown::of(ty) }).within(whole)
}
