//! The pure functions that only policies have, or that decide more in a policy than in Terraform.

use std::sync::LazyLock;

use ipnet::IpNet;
use rustc_hash::FxHashMap;

use crate::eval::functions::{
    A_BOOL, A_NUMBER, A_STRING, ANY, ANYTHING, Arguments, CallError, Function, Outcome, Parameter, SEARCHED, STRING,
    is_match, parse_address, parse_prefix,
};
use crate::eval::{PolicyMode, references, result_in_policy};
use crate::meter;
use crate::source::Tier;
use crate::syntax::{self, Expr, ExprKind};
use crate::value::{Kind, Marks, Number, Size, Type, Unknown, Value};
use crate::version::{Constraint, Version};

const WHATEVER: Parameter = ANY.or_null().or_unknown().or_untyped();

const FUNCTIONS: &[Function] = &[
    Function::new("alltrue", &[ANY.with_marks()], A_BOOL, |arguments| decide(arguments, false)),
    Function::new("anytrue", &[ANY.with_marks()], A_BOOL, |arguments| decide(arguments, true)),
    Function::new("cidrcontains", &[STRING, STRING], A_BOOL, |a| Ok(range(a, 0)?.contains(&range(a, 1)?).into())),
    Function::new("cidroverlaps", &[STRING, STRING], A_BOOL, overlaps),
    Function::new("contains", &[SEARCHED, WHATEVER], A_BOOL, contains),
    Function::new("contains_substring", &[STRING, STRING], A_BOOL, |a| Ok(a.text(0).contains(a.text(1)).into())),
    Function::new("elements", &[], ANYTHING, elements).then_any_number_of(WHATEVER.with_marks()),
    Function::new("isknown", &[WHATEVER.with_marks()], A_BOOL, |a| Ok(a[0].is_wholly_known().into())),
    Function::new("regex_match", &[STRING, STRING], A_BOOL, |a| Ok(is_match(a.text(1), a.text(0))?.into())),
    Function::new("semvercmp", &[STRING, STRING], A_NUMBER, |a| {
        Ok(Number::integer(version(a, 0)?.cmp(&version(a, 1)?) as i64).into())
    }),
    Function::new("semverconstraint", &[STRING, STRING], A_BOOL, |a| {
        Ok(constraint(a, 1)?.allows(&version(a, 0)?).into())
    }),
    Function::new("semveroverlaps", &[STRING, STRING], A_BOOL, |a| {
        Ok(constraint(a, 0)?.overlaps(&constraint(a, 1)?).into())
    }),
    Function::new("tfvarserror", &[STRING], A_STRING, tfvars_error).may_return_null(),
    Function::new("type", &[ANY.or_null().or_untyped().with_marks()], A_STRING, |a| Ok(type_of(&a[0]))),
    Function::new("valuetostring", &[WHATEVER], A_STRING, |a| text_of(&a[0])),
];

/// Those that need more than their arguments, and so are in `scope`.
const IN_SCOPE: [&str; 5] = ["getdatasource", "gethttprequest", "getinstances", "getresources", "isliteral"];

pub fn find(name: &str) -> Option<&'static Function> {
    static BY_NAME: LazyLock<FxHashMap<&str, &Function>> =
        LazyLock::new(|| FUNCTIONS.iter().map(|f| (f.name, f)).collect());
    BY_NAME.get(name).copied()
}

/// Calls one of these functions in a policy.
pub fn call(function: &Function, given: &[Value], policy_mode: &PolicyMode) -> Outcome {
    let result = result_in_policy(function, given, function.call(given))?;
    if !policy_mode.omitted_is_unknown() {
        return Ok(result);
    }
    // These two tell an unknown from a known value, but here an unknown may stand for a value that a plan will know.
    Ok(match function.name {
        "isknown" if result.as_bool() == Some(false) || policy_mode.has_guesses() => Value::from(None),
        "elements" if result.parts().any(|element| !element.is_known()) => {
            let known = Value::tuple(result.parts().filter(|element| element.is_known()).cloned());
            let in_place = result.parts().take_while(|element| element.is_known()).count();
            Value::unknown(Type::list(Type::Dynamic)).not_null().with_members(known, in_place)
        }
        _ => result,
    })
}

pub fn names() -> impl Iterator<Item = &'static str> {
    FUNCTIONS.iter().map(|function| function.name).chain(IN_SCOPE)
}

/// One decisive element settles it, wherever the unknown ones stand. Null counts as false.
fn decide(arguments: &Arguments, decisive: bool) -> Outcome {
    let (list, mut pending) = (&arguments[0], None);
    let mut truths = Vec::new();
    for item in arguments.sequence(0)? {
        meter::spend(4);
        truths.push(
            item.convert(&Type::Bool).map_err(|mismatch| CallError::argument(0, mismatch.about("each element")))?,
        );
    }
    for item in &truths {
        if !item.is_known() {
            pending = pending.or(Some(item));
        } else if (item.as_bool() == Some(true)) == decisive && !item.marks.contains(Marks::ASSUMED) {
            return Ok(Value::from(decisive).within(item).marked((list.deep_marks() - Marks::UNCERTAIN) | list.marks));
        }
    }
    let assumed = truths.iter().find(|item| item.is_known() && (item.as_bool() == Some(true)) == decisive);
    let result = match (assumed, pending) {
        (Some(item), _) => Value::from(decisive).within(item),
        (None, Some(item)) => Value::from(None).within(item),
        (None, None) => Value::from(!decisive),
    };
    Ok(result.marked(list.deep_marks()))
}

fn contains(arguments: &Arguments) -> Outcome {
    let (list, wanted) = (&arguments[0], &arguments[1]);
    let mut items: Vec<&Value> = arguments.sequence(0)?[list.where_to_seek(wanted)].iter().collect();
    // The search for a text may have skipped the numbers and bools, which it could yet equal.
    if wanted.as_str().is_some() && (list.deep_marks() | wanted.marks).contains(Marks::UNCONVERTED) {
        items.extend(list.parts().filter(|item| item.as_str().is_none()));
    }
    let answers = || items.iter().map(|&item| (item.clone().within(list).resembles(wanted), item));
    let found = answers().find(|(same, _)| *same == Some(true)).or_else(|| answers().find(|(same, _)| same.is_none()));
    Ok(found.map_or(false.into(), |(same, item)| Value::from(same).at(item.origin.nearer(arguments[1].origin))))
}

/// The elements of all the arguments, without nulls. What is not a collection, or is not known, is one element, so
/// that a rule need not ask which it has, and can judge what is known beside what is not.
fn elements(arguments: &Arguments) -> Outcome {
    arguments.iter().map(Value::size).sum::<Size>().check()?;
    let mut all = Vec::new();
    for value in arguments.iter() {
        match value.kind {
            Kind::Unknown(_) if !value.ty().is_primitive() => {
                if value.certain_part().is_some_and(|certain| certain.as_items().is_some()) {
                    all.extend(value.member_pairs().into_iter().map(|(_, member)| member));
                }
                all.push(Value::unknown(Type::Dynamic).within(value));
            }
            _ if value.ty().is_primitive() => all.push(value.clone()),
            _ => all.extend(value.parts().map(|part| part.clone().within(value))),
        }
    }
    let assumed = arguments.iter().map(Value::deep_marks).collect::<Marks>() & Marks::ASSUMED;
    Ok(Value::tuple(all.into_iter().filter(|element| !element.is_null())).marked(assumed))
}

/// Why Terraform would refuse a text as a variables file, or null. It never quotes the text, which may hold secrets.
fn tfvars_error(arguments: &Arguments) -> Outcome {
    let text = format!("{}\n", arguments.text(0));
    meter::afford(text.len().saturating_mul(4))?;
    let (body, faults) = syntax::parse_body(&text, Tier::Scratch.start());
    if let Some(fault) = faults.iter().find(|fault| fault.fatal) {
        return Err(CallError { fatal: true, ..CallError::new(&fault.message) });
    }
    let is_computed =
        |expr: &&Expr| !references(expr).is_empty() || expr.walk().any(|part| matches!(part.kind, ExprKind::Call(_)));
    let problem = (faults.first().map(|fault| (fault.span, "has a syntax error, or sets a name twice")))
        .or_else(|| Some((body.blocks.first()?.header(), "starts a block")))
        .or_else(|| Some((body.roots().find(is_computed)?.span, "uses a variable or a function")));
    Ok(problem.map_or(Value::null(Type::String), |(span, problem)| {
        let before = text.bytes().take(span.start.saturating_sub(Tier::Scratch.start()) as usize);
        Value::string(format!("line {} {problem}", before.filter(|byte| *byte == b'\n').count() + 1))
    }))
}

/// A CIDR range, or an address as a range of one.
fn range(arguments: &Arguments, index: usize) -> Outcome<IpNet> {
    let text = arguments.text(index);
    parse_address(text)
        .map_or_else(|| parse_prefix(text), |address| Ok(address.into()))
        .map_err(|why| CallError::argument(index, why))
}

fn overlaps(arguments: &Arguments) -> Outcome {
    let (a, b) = (range(arguments, 0)?, range(arguments, 1)?);
    Ok((a.contains(&b) || b.contains(&a)).into())
}

fn version(arguments: &Arguments, index: usize) -> Outcome<Version> {
    Version::parse(arguments.text(index))
        .ok_or_else(|| CallError::argument(index, "this is not a version, such as 1.2.3"))
}

fn constraint(arguments: &Arguments, index: usize) -> Outcome<Constraint> {
    Constraint::parse(arguments.text(index))
        .ok_or_else(|| CallError::argument(index, "this is not a version constraint, such as >= 1.2"))
}

/// Which kind of collection an unknown is, or holds, is for the plan to say.
fn type_of(value: &Value) -> Value {
    let ty = value.ty();
    let is_settled = value.is_wholly_known() || ty != Type::Dynamic && ty.element().is_none();
    if is_settled && !value.is_quoted() {
        Value::string(type_name(&ty))
    } else {
        Value::unknown(Type::String).marked(value.marks & (Marks::UNCERTAIN | Marks::UNCONVERTED))
    }
}

fn type_name(ty: &Type) -> String {
    match serde_json::to_value(ty).unwrap_or_default() {
        serde_json::Value::Array(parts) => match (parts.first().and_then(|word| word.as_str()), ty.element()) {
            (Some(word), Some(element)) => format!("{word}({})", type_name(element)),
            (word, _) => word.unwrap_or_default().into(),
        },
        word => word.as_str().unwrap_or_default().into(),
    }
}

/// Primitives as they are, and collections as indented JSON. With an unknown in it, only a message can show it.
fn text_of(value: &Value) -> Outcome {
    let size = value.size();
    size.laid_out().check()?;
    // Each level copies the text of those inside it.
    meter::afford((size.laid_out().bytes as usize).saturating_mul(1 + usize::from(size.depth) / 8))?;
    let text = Value::string(value.as_str().map_or_else(|| json_of(value, Some("")), ToString::to_string));
    if value.is_wholly_known() {
        return Ok(text);
    }
    Ok(Unknown { attributes: Some(text), ..Unknown::of(Type::String) }.into())
}

/// With no margin, on one line.
pub fn json_of(value: &Value, margin: Option<&str>) -> String {
    let quoted = |text: &str| serde_json::Value::from(text).to_string();
    let deeper = margin.map(|margin| format!("{margin}  "));
    let part = |part: &Value| json_of(part, deeper.as_deref());
    let (parts, open, close): (Vec<String>, _, _) = match (&value.kind, value.as_entries()) {
        (Kind::Null(_), _) => return if margin.is_some() { "(null)" } else { "null" }.into(),
        (Kind::Unknown(_), _) => return "(unknown)".into(),
        (Kind::Bool(truth), _) => return truth.to_string(),
        (Kind::Number(number), _) => return number.to_string(),
        (Kind::String(text), _) => return quoted(text),
        (_, Some(entries)) => {
            (entries.iter().map(|(key, value)| format!("{}: {}", quoted(key), part(value))).collect(), '{', '}')
        }
        (_, None) => (value.parts().map(part).collect(), '[', ']'),
    };
    match margin.zip(deeper.as_deref()).filter(|_| !parts.is_empty()) {
        Some((margin, deeper)) => format!("{open}\n{deeper}{}\n{margin}{close}", parts.join(&format!(",\n{deeper}"))),
        None => format!("{open}{}{close}", parts.join(", ")),
    }
}
