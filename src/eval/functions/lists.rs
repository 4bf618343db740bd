//! Functions that build lists and tuples.

use rustc_hash::FxHashSet;

use super::{
    ANY, ANYTHING, Arguments, CallError, Function, LIST, NUMBER, Outcome, Parameter, Returns, awaiting, room_for,
};
use crate::meter;
use crate::value::{Bounds, Kind, Marks, Number, Type, Value, shared_type, unify};

/// Terraform's own limit.
const LONGEST_RANGE: usize = 1024;

const STRINGS: Parameter = Parameter::of(|| Type::list(Type::String));
const MARKED: Parameter = ANY.with_marks();
const THE_SAME_TYPE: Returns = Returns::Depending(|args| Ok(args[0].ty()));
const CHUNKS: Returns = Returns::Depending(|args| Ok(Type::list(args[0].ty())));

pub const FUNCTIONS: &[Function] = &[
    Function::new("chunklist", &[LIST.with_marks(), NUMBER.with_marks()], CHUNKS, chunklist),
    Function::new("compact", &[STRINGS], THE_SAME_TYPE, compact),
    Function::new("concat", &[MARKED], Returns::Depending(concat_type), concat).then_any_number_of(MARKED),
    Function::new("distinct", &[LIST], THE_SAME_TYPE, distinct),
    Function::new("flatten", &[MARKED], ANYTHING, flatten),
    Function::new("range", &[], Returns::Always(|| Type::list(Type::Number)), range).then_any_number_of(NUMBER),
    Function::new("reverse", &[MARKED], Returns::Depending(reverse_type), reverse),
    Function::new("slice", &[MARKED, NUMBER, NUMBER], Returns::Depending(slice_type), slice),
    Function::new("sort", &[STRINGS.or_unknown()], THE_SAME_TYPE, sort),
];

/// A tuple if the model is one, else a list of its element type. It has the model's marks.
fn like<'a>(model: &Value, items: impl IntoIterator<Item = &'a Value>) -> Value {
    let items = items.into_iter().cloned();
    let is_tuple = matches!(model.kind, Kind::Tuple(_));
    if is_tuple { Value::tuple(items) } else { Value::list(model.ty().element_or_any(), items) }.marked(model.marks)
}

/// The elements that pass a test, once all are known.
fn filtered<'a>(list: &'a Value, mut keep: impl FnMut(&'a Value) -> bool) -> Outcome {
    Ok(awaiting(list, list.ty()).unwrap_or_else(|| like(list, list.parts().filter(|item| keep(item)))))
}

fn compact(args: &Arguments) -> Outcome {
    filtered(&args[0], |item| item.as_str().is_some_and(|text| !text.is_empty()))
}

fn distinct(args: &Arguments) -> Outcome {
    let mut seen = FxHashSet::default();
    meter::spend_on_bytes(args[0].size().bytes as usize);
    filtered(&args[0], |item| seen.insert(item))
}

fn chunklist(args: &Arguments) -> Outcome {
    let size = match args.whole(1)? {
        ..0 => return Err(CallError::argument(1, "the size must not be negative")),
        0 => usize::MAX,
        size => usize::try_from(size).unwrap_or(usize::MAX),
    };
    let chunks = args.items(0).chunks(size).map(|chunk| Value::list(args[0].ty().element_or_any(), chunk.to_vec()));
    Ok(Value::list(args[0].ty(), chunks).marked(args.marks()))
}

/// The type of a list that can hold them all, if they are all lists.
fn common_list_type(args: &Arguments) -> Option<Type> {
    let types = args.types();
    types.iter().all(|ty| matches!(ty, Type::List(_))).then(|| unify(&types))?
}

fn concat_type(args: &Arguments) -> Outcome<Type> {
    if let Some(list) = common_list_type(args) {
        return Ok(list);
    }
    let mut types = Vec::new();
    for (index, value) in args.iter().enumerate() {
        room_for(types.len().saturating_add(value.length_bounds().0))?;
        match args.ordered_type(index)? {
            Type::Tuple(parts) => types.extend(parts.iter().cloned()),
            _ if value.is_known() => types.extend(value.parts().map(Value::ty)),
            _ => return Ok(Type::Dynamic),
        }
    }
    Ok(Type::tuple(types))
}

fn concat(args: &Arguments) -> Outcome {
    let mut count = 0usize;
    for index in 0..args.len() {
        args.ordered_type(index)?;
        count = count.saturating_add(args.items(index).len());
    }
    room_for(count)?;
    let joined = |lists: &[Value]| lists.iter().flat_map(Value::parts).cloned().collect::<Vec<_>>();
    let Some(ty) = common_list_type(args) else { return Ok(Value::tuple(joined(args)).marked(args.marks())) };
    let items = joined(&args.all_converted(&ty)?);
    let element = shared_type(ty.element_or_any(), &items);
    Ok(Value::list(element.ok_or_else(CallError::mixed_elements)?, items).marked(args.marks()))
}

fn flatten(args: &Arguments) -> Outcome {
    if args[0].is_wholly_known() {
        args.sequence(0)?;
    }
    let mut flat = Flattening::default();
    flat.open(&args[0])?;
    Ok(flat.unknown.unwrap_or_else(|| Value::tuple(flat.leaves)).marked(flat.marks))
}

#[derive(Default)]
struct Flattening {
    leaves: Vec<Value>,
    /// Those of every list that was opened.
    marks: Marks,
    /// The result, if the number of leaves is not known.
    unknown: Option<Value>,
}

impl Flattening {
    fn open(&mut self, list: &Value) -> Outcome<()> {
        meter::spend(4);
        self.marks |= list.marks;
        let (least, most) = list.length_bounds();
        if !list.is_known() || least != most {
            self.unknown.get_or_insert_with(|| Value::unknown(Type::Dynamic).at(list.origin));
            return Ok(());
        }
        for item in list.parts() {
            if may_be_sequence(item) {
                self.open(item)?;
            } else {
                room_for(self.leaves.len() + 1)?;
                self.leaves.push(item.clone());
            }
        }
        Ok(())
    }
}

fn may_be_sequence(value: &Value) -> bool {
    match value.as_unknown() {
        // A block is an object, whatever its attributes.
        Some(unknown) if unknown.attributes.as_ref().is_some_and(|known| known.as_entries().is_some()) => false,
        // Terraform takes a marked unknown of no type for a single element.
        Some(_) if value.is_dynamic() => value.marks.is_empty() || value.marks.intersects(Marks::UNCERTAIN),
        Some(unknown) => unknown.ty.is_sequence(),
        None => value.as_items().is_some(),
    }
}

fn range(args: &Arguments) -> Outcome {
    let (mut next, end) = match args.len() {
        1 => (Number::from(0i64), args.number(0)),
        2 | 3 => (args.number(0), args.number(1)),
        count => return Err(CallError::new(format!("it takes one to three arguments, not {count}"))),
    };
    let direction = end.compare(&next);
    let step = if args.len() == 3 { args.number(2) } else { Number::from(if direction.is_lt() { -1i64 } else { 1 }) };
    if direction.is_ne() && direction.is_lt() != (step.signum() < 0) {
        return Err(CallError::argument(2, "the step leads away from the end"));
    }
    let mut numbers = Vec::new();
    while end != next && end.compare(&next) == direction {
        if numbers.len() == LONGEST_RANGE {
            return Err(CallError::new(format!("the list would have more than {LONGEST_RANGE} numbers")));
        }
        meter::spend(4);
        numbers.push(next.clone().into());
        next = next.add(&step)?;
    }
    Ok(Value::list(Type::Number, numbers))
}

fn reverse_type(args: &Arguments) -> Outcome<Type> {
    Ok(match args.sequence_type(0)? {
        Type::Tuple(types) => Type::tuple(types.iter().rev().cloned()),
        other => Type::list(other.element_or_any()),
    })
}

fn reverse(args: &Arguments) -> Outcome {
    Ok(like(&args[0], args.sequence(0)?.iter().rev()))
}

/// The positions to take, if both ends are known. Either end may be wrong by itself.
fn slice_range(args: &Arguments) -> Outcome<Option<std::ops::Range<usize>>> {
    args.ordered_type(0)?;
    let (least, most) = args[0].length_bounds();
    let end = |index: usize| {
        let position =
            usize::try_from(args.whole(index)?.min(u32::MAX.into())).ok().filter(|at| *at <= most || least != most);
        position.ok_or_else(|| CallError::argument(index, "an index must be from 0 to the length of the list"))
    };
    let [start, end] = [1, 2].map(|index| args[index].is_known().then(|| end(index)).transpose());
    match start?.zip(end?) {
        Some((start, end)) if start > end => Err(CallError::argument(1, "the start comes after the end")),
        ends => Ok(ends.map(|(start, end)| start..end)),
    }
}

fn slice_type(args: &Arguments) -> Outcome<Type> {
    Ok(match (args[0].ty(), slice_range(args)?) {
        (Type::Tuple(types), Some(range)) => Type::tuple(types[range].iter().cloned()),
        (Type::Tuple(_), None) => Type::Dynamic,
        (list, _) => list,
    })
}

fn slice(args: &Arguments) -> Outcome {
    Ok(like(&args[0], &args.items(0)[slice_range(args)?.unwrap_or_default()]))
}

fn sort(args: &Arguments) -> Outcome {
    if let Some(unknown) = awaiting(&args[0], args[0].ty()) {
        let (least, most) = args[0].length_bounds();
        return Ok(unknown.bounded(Bounds::Length(least, most)));
    }
    if let Some(at) = args[0].parts().position(Value::is_null) {
        return Err(CallError::argument(0, format!("element {at} of the list is null")));
    }
    let mut items: Vec<&Value> = args[0].parts().collect();
    meter::afford(items.len().saturating_mul(2 * meter::EXPRESSION).saturating_add(args[0].size().bytes as usize / 4))?;
    items.sort_by_key(|item| item.as_str());
    Ok(like(&args[0], items))
}
