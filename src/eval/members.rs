//! Which members the result of a function is certain to have, when the result as a whole is unknown.

use super::functions::Function;
use crate::value::{Kind, Marks, Members, Type, Value};

/// The result, with a note of its members if it is an unknown collection. Nothing that Terraform knows of it changes.
pub fn with_certain_members(function: &Function, given: &[Value], result: Value) -> Value {
    if result.is_known() {
        return result;
    }
    let members = match (function.name, given) {
        ("concat", lists) => Some(Splice::of(lists, false)),
        ("flatten", [_]) => Some(Splice::of(given, true)),
        ("merge", maps) => Some(merged(maps)),
        ("tolist" | "tomap", [only]) => only.members().map(|members| Members { in_place: 0, ..members }),
        ("coalesce" | "coalescelist", choices) => choices.iter().find(|it| !it.is_null()).and_then(Value::members),
        ("keys" | "values" | "reverse", [only]) => {
            only.certain_part().and_then(|part| members_of_call(function, &[part]))
        }
        ("formatlist", [template, list]) => members_of_call(function, &[template.clone(), known_elements(list)]),
        // More elements in what is subtracted would make the result smaller.
        ("setsubtract", [first, second]) if second.is_wholly_known() => {
            members_of_call(function, &[known_elements(first), second.clone()])
        }
        ("compact" | "distinct" | "setintersection" | "setproduct" | "setunion" | "sort" | "toset", lists) => {
            members_of_call(function, &lists.iter().map(known_elements).collect::<Vec<_>>())
        }
        _ => None,
    };
    match members {
        Some(Members { certain, in_place }) => result.with_members(certain, in_place),
        None => result,
    }
}

/// For a function whose result can only gain members when its arguments do.
fn members_of_call(function: &Function, certain_parts: &[Value]) -> Option<Members> {
    let result = function.call(certain_parts).ok()?;
    Some(Members { certain: result.certain_part()?, in_place: 0 })
}

/// The elements of a collection that are certain to be there and are wholly known.
pub fn known_elements(collection: &Value) -> Value {
    match collection.certain_part() {
        Some(part) => Value::tuple(part.parts().filter(|it| it.is_wholly_known()).cloned()).within(&part),
        None => Value::tuple([]),
    }
}

/// The members of an unknown list, with an unknown wherever more elements may be.
pub fn with_gaps(list: &Value) -> Vec<Value> {
    let (gap, mut elements) = (Value::unknown(Type::Dynamic).within(list), Vec::new());
    for (key, member) in list.member_pairs() {
        if !key.is_known() {
            elements.push(gap.clone());
        }
        elements.push(member);
    }
    elements.push(gap);
    elements
}

/// Lists joined end to end.
#[derive(Default)]
struct Splice {
    elements: Vec<Value>,
    /// How many elements come before the first gap, once there is one.
    before_gap: Option<usize>,
}

impl Splice {
    fn of(lists: &[Value], is_deep: bool) -> Members {
        let mut splice = Splice::default();
        for list in lists {
            splice.add(list, is_deep);
        }
        Members { in_place: splice.before_gap.unwrap_or(splice.elements.len()), certain: Value::tuple(splice.elements) }
    }

    fn add(&mut self, list: &Value, is_deep: bool) {
        let (certain, in_place) = match list.members() {
            Some(members) => (members.certain, members.in_place),
            None if list.is_known() => (list.clone(), usize::MAX),
            None => return self.leave_gap(),
        };
        // The unknowns in a set may turn out to be elements that it has already.
        let may_shrink = matches!(certain.kind, Kind::Set(_)) && !certain.is_wholly_known();
        let (certain, in_place) = if may_shrink { (known_elements(&certain), 0) } else { (certain, in_place) };
        for (at, element) in certain.as_items().unwrap_or_default().iter().enumerate() {
            if at == in_place {
                self.leave_gap();
            }
            let element = element.clone().within(&certain);
            if is_deep && may_be_list(&element) { self.add(&element, true) } else { self.elements.push(element) }
        }
        if may_shrink || !list.is_known() {
            self.leave_gap();
        }
    }

    fn leave_gap(&mut self) {
        self.before_gap.get_or_insert(self.elements.len());
    }
}

pub fn may_be_list(value: &Value) -> bool {
    match value.certain_part() {
        Some(part) => part.as_items().is_some(),
        None => value.is_dynamic() || value.ty().is_sequence(),
    }
}

/// Every key that some map is certain to have. An unknown map may replace the values before it.
fn merged(maps: &[Value]) -> Members {
    let (mut pairs, mut hidden) = (Vec::new(), Marks::empty());
    for map in maps {
        if !map.is_known() {
            for (_, value) in &mut pairs {
                *value = Value::unknown(Type::Dynamic).within(map);
            }
        }
        if let Some(certain) = map.certain_part() {
            // The keys of a hidden map are part of the secret.
            hidden |= certain.marks & Marks::HIDDEN;
            let entries = certain.as_entries().unwrap_or_default();
            pairs.extend(entries.iter().map(|(key, value)| (key.clone(), value.clone().within(&certain))));
        }
    }
    Members { certain: Value::object(pairs).marked(hidden), in_place: 0 }
}
