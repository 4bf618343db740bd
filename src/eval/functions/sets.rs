//! Functions of sets.

use rustc_hash::FxHashSet;

use super::buffer::check_size;
use super::{ANY, ANYTHING, Arguments, CallError, Function, Outcome, Parameter, Returns, awaiting, room_for};
use crate::meter;
use crate::value::{Bounds, Size, Type, Value, shared_type, unify};

const SET: Parameter = Parameter::of(|| Type::set(Type::Dynamic));
const FACTOR: Parameter = ANY.or_unknown().with_marks();
const A_COMMON_SET: Returns = Returns::Depending(common_type);

pub const FUNCTIONS: &[Function] = &[
    Function::new("setintersection", &[SET], A_COMMON_SET, |args| sift(args, true)).then_any_number_of(SET),
    Function::new("setproduct", &[FACTOR], ANYTHING, product).then_any_number_of(FACTOR),
    Function::new("setsubtract", &[SET, SET], A_COMMON_SET, |args| sift(args, false)),
    Function::new("setunion", &[SET], A_COMMON_SET, union).then_any_number_of(SET),
];

/// An empty set of no particular type has no say.
fn common_type(args: &Arguments) -> Outcome<Type> {
    let vague = Type::set(Type::Dynamic);
    let has_say = |set: &&Value| set.ty() != vague || set.as_items().is_none_or(|items| !items.is_empty());
    let types: Vec<Type> = args.iter().filter(has_say).map(Value::ty).collect();
    if types.is_empty() { Ok(vague) } else { unify(&types).ok_or_else(CallError::mixed_elements) }
}

/// The arguments as sets of one type, with that type.
fn alike(args: &Arguments) -> Outcome<(Vec<Value>, Type)> {
    args.iter().map(Value::size).sum::<Size>().check()?;
    let sets = args.all_converted(&common_type(args)?)?;
    let ty = sets[0].ty();
    if sets.iter().all(|set| set.ty() == ty) { Ok((sets, ty)) } else { Err(CallError::mixed_elements()) }
}

fn union(args: &Arguments) -> Outcome {
    room_for(args.iter().map(|set| set.length_bounds().1).fold(0, usize::saturating_add))?;
    let (sets, ty) = alike(args)?;
    Ok(Value::set(ty.element_or_any(), sets.iter().flat_map(Value::parts).cloned()))
}

/// The elements of the first set that are in all of the others, or in none.
fn sift(args: &Arguments, in_others: bool) -> Outcome {
    let common = common_type(args)?;
    if let Some(unknown) = args.iter().find_map(|set| awaiting(set, common.clone())) {
        return Ok(unknown);
    }
    let (sets, ty) = alike(args)?;
    let mut kept: Vec<&Value> = sets[0].parts().collect();
    for other in &sets[1..] {
        let other: FxHashSet<&Value> = other.parts().collect();
        kept.retain(|item| other.contains(item) == in_others);
    }
    Ok(Value::set(ty.element_or_any(), kept.into_iter().cloned()))
}

fn factor_type(args: &Arguments, index: usize) -> Outcome<Type> {
    match args.sequence_type(index)? {
        Type::Tuple(types) if !types.is_empty() => unify(types.iter()).ok_or_else(CallError::mixed_elements),
        other => Ok(other.element_or_any()),
    }
}

fn product(args: &Arguments) -> Outcome {
    if args.len() < 2 {
        return Err(CallError::new("it takes at least 2 arguments, not 1"));
    }
    let types = (0..args.len()).map(|index| factor_type(args, index)).collect::<Outcome<Vec<_>>>()?;
    let row_type = Type::tuple(types.iter().cloned());
    let is_set = args.iter().any(|factor| matches!(factor.ty(), Type::Set(_)));
    if args.iter().any(|factor| !factor.is_known() || factor.length_bounds().0 != factor.length_bounds().1) {
        let ty = if is_set { Type::set(row_type) } else { Type::list(row_type) };
        return Ok(Value::unknown(ty).bounded(product_bounds(args)).marked(args.marks()));
    }

    let count = args.iter().map(|factor| factor.length_bounds().0).fold(1, usize::saturating_mul);
    room_for(count.saturating_mul(args.len()))?;
    let column = |(factor, ty): (&Value, &Type)| {
        factor.parts().take(count).map(|item| item.convert(ty).map_err(|_| CallError::mixed_elements())).collect()
    };
    let columns: Vec<Vec<Value>> = args.iter().zip(&types).map(column).collect::<Outcome<_>>()?;
    let row = |number: usize| {
        let mut stride = count;
        Value::tuple(columns.iter().map(|column| {
            stride /= column.len();
            column[number / stride % column.len()].clone()
        }))
    };
    // Each element of a column is in the same share of the rows.
    let bytes = |column: &Vec<Value>| {
        column
            .iter()
            .map(|item| item.size().bytes as usize)
            .fold(0, usize::saturating_add)
            .saturating_mul(count / column.len().max(1))
    };
    check_size(columns.iter().map(bytes).fold(0, usize::saturating_add))?;
    let rows = (0..count).map(|number| meter::check().map(|()| row(number))).collect::<Result<Vec<_>, _>>()?;
    let row_type = shared_type(row_type, &rows).ok_or_else(CallError::mixed_elements)?;
    Ok(if is_set { Value::set(row_type, rows) } else { Value::list(row_type, rows) }.marked(args.marks()))
}

/// Terraform keeps track of the length of small products only.
fn product_bounds(factors: &[Value]) -> Bounds {
    let bounds = factors.iter().map(Value::inherited_length).try_fold((1, 1), |(least, most), (low, high)| {
        (high <= 1024 && most * high <= 2048).then(|| (least.min(low), most * high))
    });
    bounds.map_or(Bounds::None, |(least, most)| Bounds::Length(least, most))
}
