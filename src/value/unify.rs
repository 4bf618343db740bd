//! Finding one type that several can be converted to.

use std::cmp::Ordering;

use rustc_hash::FxHashSet;

use super::{Field, Type, Value, convertible};
use crate::meter;

/// The type that Terraform gives to values that must share one, such as the results of a conditional.
pub fn unify<'a>(types: impl IntoIterator<Item = &'a Type>) -> Option<Type> {
    meter::afford(meter::EXPRESSION).ok()?;
    let types = distinct(types);
    if let [only] = types[..] {
        return Some(only.clone());
    }
    let definite: Vec<&Type> = types.iter().copied().filter(|ty| **ty != Type::Dynamic).collect();
    let first = *definite.first()?;
    let all = |test: fn(&Type) -> bool| definite.iter().all(|ty| test(ty));

    if !first.is_primitive() && definite.iter().all(|ty| std::mem::discriminant(*ty) == std::mem::discriminant(first)) {
        return if definite.len() < types.len() { Some(Type::Dynamic) } else { unify_one_kind(&types) };
    }
    if (all(Type::is_mapping) || all(|ty| matches!(ty, Type::List(_) | Type::Tuple(_))))
        && let Some(collection) = unify_with_collections(&types)
    {
        return Some(collection);
    }
    if types.iter().any(|ty| matches!(ty, Type::Object(_))) && types.iter().any(|ty| matches!(ty, Type::Tuple(_))) {
        return None;
    }
    most_general(types)
}

/// The type of elements that were converted to this one. Each decides its own `any`, and they must all agree.
pub fn shared_type<'a>(target: Type, elements: impl IntoIterator<Item = &'a Value>) -> Option<Type> {
    let mut elements = elements.into_iter().peekable();
    if elements.peek().is_none() || !target.has_dynamic() {
        return Some(target);
    }
    let mut definite = elements.map(Value::ty).filter(|ty| *ty != Type::Dynamic);
    let first = definite.next().unwrap_or(Type::Dynamic);
    definite.all(|ty| ty == first).then_some(first)
}

fn distinct<'a>(types: impl IntoIterator<Item = &'a Type>) -> Vec<&'a Type> {
    let (mut seen, mut kept) = (FxHashSet::default(), Vec::<&Type>::new());
    for ty in types {
        meter::spend(1);
        // Hashing reads a whole type. The usual one or two need only a comparison, often of pointers.
        let is_new = if kept.len() < 4 { !kept.contains(&ty) } else { !kept[..4].contains(&ty) && seen.insert(ty) };
        if is_new {
            kept.push(ty);
        }
    }
    kept
}

fn accepts_all(target: &Type, types: &[&Type]) -> bool {
    types.iter().all(|ty| convertible(ty, target))
}

/// Tuples and objects unify part by part if they have one shape. Anything else becomes a collection.
fn unify_one_kind(types: &[&Type]) -> Option<Type> {
    let first = types[0];
    if first.element().is_none() && types.iter().all(|ty| ty.has_shape_of(first)) {
        let mut rows: Vec<_> = types.iter().map(|ty| ty.parts()).collect();
        let parts =
            first.parts().map(|_| unify(rows.iter_mut().filter_map(Iterator::next))).collect::<Option<Vec<_>>>()?;
        let unified = match first {
            Type::Object(fields) => {
                Type::object(fields.iter().zip(parts).map(|(f, ty)| Field::required(f.name.clone(), ty)))
            }
            _ => Type::tuple(parts),
        };
        if accepts_all(&unified, types) {
            return Some(unified);
        }
    }
    as_collection(types)
}

fn as_collection(types: &[&Type]) -> Option<Type> {
    let collection = types.first()?.with_element(unify(types.iter().flat_map(|ty| ty.parts()))?);
    accepts_all(&collection, types).then_some(collection)
}

/// Tuples among lists, or objects among maps, are first made into a collection of their own.
fn unify_with_collections(types: &[&Type]) -> Option<Type> {
    let is_structure = |ty: &&Type| matches!(ty, Type::Tuple(_) | Type::Object(_));
    let collection = as_collection(&types.iter().copied().filter(is_structure).collect::<Vec<_>>())?;
    unify(types.iter().map(|ty| if is_structure(ty) { &collection } else { *ty })).filter(|ty| ty.element().is_some())
}

/// The first type, from general to particular, that all the others convert to.
fn most_general(mut candidates: Vec<&Type>) -> Option<Type> {
    let types = candidates.clone();
    // A primitive and a collection have nothing in common, which spares comparing every pair.
    if types.iter().any(|ty| ty.is_primitive()) {
        candidates.retain(|ty| ty.is_primitive() || **ty == Type::Dynamic);
    }
    while !candidates.is_empty() {
        meter::check().ok()?;
        let outranked = |ty: &&Type| {
            meter::afford(2 * candidates.len()).is_ok() && candidates.iter().any(|other| generality(other, ty).is_gt())
        };
        let candidate = candidates.remove(candidates.iter().position(|ty| !outranked(ty)).unwrap_or(0));
        if accepts_all(candidate, &types) {
            return Some(candidate.clone());
        }
    }
    None
}

/// `Greater` when the first is the better target. `Equal` also stands for "unrelated".
fn generality(a: &Type, b: &Type) -> Ordering {
    let rank = |ty: &Type| match ty {
        Type::Dynamic => 0,
        Type::Bool | Type::Number | Type::Tuple(_) | Type::Object(_) => 1,
        Type::String | Type::Set(_) | Type::Map(_) => 2,
        Type::List(_) => 3,
    };
    if a.has_shape_of(b) {
        let mut leanings = a.parts().zip(b.parts()).map(|(a, b)| generality(a, b)).filter(|order| order.is_ne());
        let first = leanings.next().unwrap_or(Ordering::Equal);
        return if leanings.all(|order| order == first) { first } else { Ordering::Equal };
    }
    let related =
        a.is_primitive() && b.is_primitive() || a.is_sequence() && b.is_sequence() || a.is_mapping() && b.is_mapping();
    if related || rank(a) == 0 || rank(b) == 0 { rank(a).cmp(&rank(b)) } else { Ordering::Equal }
}
