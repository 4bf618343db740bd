//! The functions that only policies have, or that decide more in a policy than in Terraform.
//!
//! The table here has those that need only their arguments. `calls` has the others, and chooses which function a call
//! means.

mod calls;
mod collections;
mod lookups;
mod networks;
mod tfvars;
mod to_text;
mod versions;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
pub use to_text::one_line_json;

use crate::eval::functions::{
    A_BOOL, A_NUMBER, A_STRING, ANY, ANYTHING, Arguments, Function, Outcome, Parameter, SEARCHED, STRING, is_match,
};

const ANY_EVEN_NULL_OR_UNKNOWN: Parameter = ANY.or_null().or_unknown().or_untyped();

const PURE_FUNCTIONS: &[Function] = &[
    Function::new("alltrue", &[ANY.with_marks()], A_BOOL, collections::alltrue),
    Function::new("anytrue", &[ANY.with_marks()], A_BOOL, collections::anytrue),
    Function::new("cidrcontains", &[STRING, STRING], A_BOOL, networks::cidrcontains),
    Function::new("cidroverlaps", &[STRING, STRING], A_BOOL, networks::cidroverlaps),
    Function::new("contains", &[SEARCHED, ANY_EVEN_NULL_OR_UNKNOWN], A_BOOL, collections::contains),
    Function::new("contains_substring", &[STRING, STRING], A_BOOL, contains_substring),
    Function::new("elements", &[], ANYTHING, collections::elements)
        .then_any_number_of(ANY_EVEN_NULL_OR_UNKNOWN.with_marks()),
    Function::new("isknown", &[ANY_EVEN_NULL_OR_UNKNOWN.with_marks()], A_BOOL, isknown),
    Function::new("regex_match", &[STRING, STRING], A_BOOL, regex_match),
    Function::new("semvercmp", &[STRING, STRING], A_NUMBER, versions::semvercmp),
    Function::new("semverconstraint", &[STRING, STRING], A_BOOL, versions::semverconstraint),
    Function::new("semveroverlaps", &[STRING, STRING], A_BOOL, versions::semveroverlaps),
    Function::new("tfvarserror", &[STRING], A_STRING, tfvars::tfvarserror).may_return_null(),
    Function::new("type", &[ANY.or_null().or_untyped().with_marks()], A_STRING, to_text::type_of),
    Function::new("valuetostring", &[ANY_EVEN_NULL_OR_UNKNOWN], A_STRING, to_text::valuetostring),
];

/// The functions that need more than their arguments, and that Terraform does not have.
const IMPURE_FUNCTIONS: [&str; 5] = ["getdatasource", "gethttprequest", "getinstances", "getresources", "isliteral"];

pub fn find_pure(name: &str) -> Option<&'static Function> {
    static BY_NAME: LazyLock<FxHashMap<&str, &Function>> =
        LazyLock::new(|| PURE_FUNCTIONS.iter().map(|function| (function.name, function)).collect());
    BY_NAME.get(name).copied()
}

pub fn names() -> impl Iterator<Item = &'static str> {
    PURE_FUNCTIONS.iter().map(|function| function.name).chain(IMPURE_FUNCTIONS)
}

/// True for the function of a plugin, which HashiCorp's language has and tfgate does not run.
pub fn is_plugin(name: &str) -> bool {
    name.starts_with("plugin::")
}

fn contains_substring(arguments: &Arguments) -> Outcome {
    Ok(arguments.text(0).contains(arguments.text(1)).into())
}

fn isknown(arguments: &Arguments) -> Outcome {
    Ok(arguments[0].is_wholly_known().into())
}

fn regex_match(arguments: &Arguments) -> Outcome {
    let text = arguments.text(0);
    let pattern = arguments.text(1);
    Ok(is_match(pattern, text)?.into())
}
