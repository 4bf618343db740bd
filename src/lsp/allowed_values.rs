//! The values that a part of a variable may have, from `contains([...], var.x)` in its validations and from packs.

use super::analysis::Analysis;
use super::variable_part::VariablePart;
use crate::eval::{Constants, Evaluator, Reference, Scope};
use crate::packs;
use crate::secrets::HIDDEN;
use crate::source::Str;
use crate::syntax::{Expr, ExprKind, Step};
use crate::value::Value;

/// The search looks through these, so `contains(list, lower(var.x))` counts as `contains(list, var.x)`.
const TRANSPARENT_FUNCTIONS: [&str; 10] =
    ["coalesce", "distinct", "flatten", "lower", "tolist", "toset", "trimspace", "try", "upper", "values"];

/// Each value once, in HCL.
pub fn allowed_values(analysis: &Analysis, part: &VariablePart) -> Vec<String> {
    if part.variable.is_secret() || part.variable.has_faulty_declaration || !part.ty.is_primitive() {
        return Vec::new();
    }
    let mut lists = lists_in_validations(analysis, part);
    lists.push(list_from_packs(part));

    let mut texts = Vec::new();
    for list in &lists {
        for value in list.parts() {
            if !value.is_known() || value.is_null() {
                continue;
            }
            let text = analysis.show(part.name, &value.clone().marked(list.marks));
            if text != HIDDEN && !texts.contains(&text) {
                texts.push(text);
            }
        }
    }
    texts
}

fn lists_in_validations(analysis: &Analysis, part: &VariablePart) -> Vec<Value> {
    let mut search = ListSearch {
        variable_name: &part.variable.name,
        wanted_path: part.attribute_names(),
        loop_names: Vec::new(),
        lists: Vec::new(),
    };
    for validation in part.variable.block.body.blocks_of("validation") {
        if let Some(condition) = validation.body.expr("condition") {
            search.visit(condition);
        }
    }

    // A called module may have many instances or none, so its lists count only if they are constants.
    let evaluation = analysis.evaluation;
    let root_scope = evaluation.root_scope();
    let is_in_root_module = std::ptr::eq(part.module, evaluation.config().root());
    let scope: &dyn Scope = if is_in_root_module { &root_scope } else { &Constants };
    let mut lists = Vec::new();
    for expr in search.lists {
        if let Ok(list) = Evaluator::new(scope, evaluation.runtime()).first_result(expr) {
            lists.push(list);
        }
    }
    lists
}

fn list_from_packs(part: &VariablePart) -> Value {
    let mut dotted_path = part.variable.name.to_string();
    for name in part.attribute_names() {
        dotted_path += &format!(".{name}");
    }
    let mut values = Vec::new();
    for pack in packs::all() {
        for choice in pack.choices(part.module, &dotted_path) {
            values.push(Value::string(choice.clone()));
        }
    }
    Value::tuple(values)
}

/// The attributes' names on the way from a variable to a part of it. All elements of a collection have the same path.
type AttributePath<'a> = Vec<&'a Str>;

/// A search of conditions for the lists that one part of a variable must be in.
struct ListSearch<'a> {
    variable_name: &'a Str,
    wanted_path: AttributePath<'a>,
    /// The names that the loops around the current expression bind, the outermost first.
    loop_names: Vec<LoopName<'a>>,
    lists: Vec<&'a Expr>,
}

struct LoopName<'a> {
    name: &'a Str,
    /// `None` if it does not stand for a part of the variable.
    path: Option<AttributePath<'a>>,
}

impl<'a> ListSearch<'a> {
    fn visit(&mut self, expr: &'a Expr) {
        let outer_name_count = self.loop_names.len();
        match &expr.kind {
            // `!contains(...)` lists the values that are forbidden.
            ExprKind::Not(_) => return,
            ExprKind::Call(call) if call.name.text == "contains" => {
                if let [list, subject] = &call.arguments[..]
                    && self.path_of(subject).as_ref() == Some(&self.wanted_path)
                {
                    self.lists.push(list);
                }
            }
            ExprKind::For(for_expr) => {
                let path = self.path_of(&for_expr.collection);
                self.loop_names.push(LoopName { name: &for_expr.value_name.text, path });
                if let Some(key_name) = &for_expr.key_name {
                    self.loop_names.push(LoopName { name: &key_name.text, path: None });
                }
            }
            _ => {}
        }
        for child in expr.children() {
            self.visit(child);
        }
        self.loop_names.truncate(outer_name_count);
    }

    /// The path of the part of the variable that an expression stands for, if it stands for one.
    fn path_of(&self, expr: &'a Expr) -> Option<AttributePath<'a>> {
        match &expr.kind {
            ExprKind::Group(inner) => self.path_of(inner),
            ExprKind::Call(call) if TRANSPARENT_FUNCTIONS.contains(&call.name.text.as_str()) => {
                self.path_of(call.arguments.first()?)
            }
            _ => self.path_of_reference(Reference::of(expr)?),
        }
    }

    fn path_of_reference(&self, reference: Reference<'a>) -> Option<AttributePath<'a>> {
        if let Some(loop_name) = self.loop_names.iter().rfind(|loop_name| loop_name.name == reference.name) {
            return Some(extended(loop_name.path.clone()?, reference.steps));
        }
        if reference.name == "var" && reference.attribute(0) == Some(self.variable_name) {
            return Some(extended(Vec::new(), &reference.steps[1..]));
        }
        None
    }
}

fn extended<'a>(mut path: AttributePath<'a>, steps: &'a [Step]) -> AttributePath<'a> {
    for step in steps {
        if let Step::Attribute(name) = step {
            path.push(&name.text);
        }
    }
    path
}
