//! The values that a part of a variable may have, from `contains([...], var.x)` in its validations and from packs.

use super::analysis::Analysis;
use super::slot::Slot;
use crate::eval::{Constants, Evaluator, Reference, Scope};
use crate::packs;
use crate::secrets::HIDDEN;
use crate::source::Str;
use crate::syntax::{Expr, ExprKind, Step};
use crate::value::{PathStep, Value};

/// Functions whose result stands for their first argument, as far as the choice of it goes.
const TRANSPARENT: [&str; 10] =
    ["coalesce", "distinct", "flatten", "lower", "tolist", "toset", "trimspace", "try", "upper", "values"];

/// In HCL.
pub fn of(analysis: &Analysis, slot: &Slot) -> Vec<String> {
    if slot.variable.is_secret() || slot.variable.has_faulty_declaration || !slot.ty.is_primitive() {
        return Vec::new();
    }
    let mut search = Search { slot, bound: Vec::new(), lists: Vec::new() };
    let validations = slot.variable.block.body.blocks_of("validation");
    validations
        .filter_map(|validation| validation.body.expr("condition"))
        .for_each(|condition| search.visit(condition));

    let evaluation = analysis.evaluation;
    let root = evaluation.root_scope();
    let scope: &dyn Scope = if std::ptr::eq(slot.module, evaluation.config().root()) { &root } else { &Constants };
    let evaluate = |list: &&Expr| Evaluator::new(scope, evaluation.runtime()).first_result(list).ok();
    let lists: Vec<Value> = search.lists.iter().filter_map(evaluate).chain([from_packs(slot)]).collect();

    let mut choices = Vec::new();
    for list in &lists {
        for choice in list.parts().filter(|choice| choice.is_known() && !choice.is_null()) {
            let text = analysis.show(slot.name, &choice.clone().marked(list.marks));
            choices.extend((text != HIDDEN && !choices.contains(&text)).then_some(text));
        }
    }
    choices
}

fn from_packs(slot: &Slot) -> Value {
    let attributes = attributes(slot).fold(slot.variable.name.to_string(), |path, name| format!("{path}.{name}"));
    let offered = packs::all().iter().flat_map(|pack| pack.choices(slot.module, &attributes));
    Value::tuple(offered.cloned().map(Value::string).collect::<Vec<_>>())
}

/// The names on the way to a slot. Every element of a collection has the same choices.
fn attributes<'a>(slot: &'a Slot) -> impl Iterator<Item = &'a Str> {
    slot.path.0.iter().filter_map(|step| if let PathStep::Attribute(name) = step { Some(name) } else { None })
}

struct Search<'a> {
    slot: &'a Slot<'a>,
    /// The names that loops have bound, each with the attributes on the way to it, if it is a part of the variable.
    bound: Vec<(&'a Str, Option<Vec<&'a Str>>)>,
    lists: Vec<&'a Expr>,
}

impl<'a> Search<'a> {
    fn visit(&mut self, expr: &'a Expr) {
        let outer = self.bound.len();
        match &expr.kind {
            // That lists what is forbidden.
            ExprKind::Not(_) => return,
            ExprKind::Call(call) if let ("contains", [list, subject]) = (&*call.name.text, &call.arguments[..]) => {
                let is_slot = self.part(subject).is_some_and(|part| part.into_iter().eq(attributes(self.slot)));
                self.lists.extend(is_slot.then_some(list));
            }
            ExprKind::For(each) => {
                self.bound.push((&each.value_name.text, self.part(&each.collection)));
                self.bound.extend(each.key_name.iter().map(|key| (&key.text, None)));
            }
            _ => {}
        }
        expr.children().into_iter().for_each(|child| self.visit(child));
        self.bound.truncate(outer);
    }

    /// The attributes on the way to the part of the variable that an expression stands for.
    fn part(&self, expr: &'a Expr) -> Option<Vec<&'a Str>> {
        let reference = match &expr.kind {
            ExprKind::Group(inner) => return self.part(inner),
            ExprKind::Call(call) if TRANSPARENT.contains(&&*call.name.text) => {
                return self.part(call.arguments.first()?);
            }
            _ => Reference::of(expr)?,
        };
        let (mut part, steps) = match self.bound.iter().rfind(|(name, _)| *name == reference.name) {
            Some((_, part)) => (part.clone()?, reference.steps),
            None if reference.name == "var" && reference.attribute(0) == Some(&self.slot.variable.name) => {
                (Vec::new(), &reference.steps[1..])
            }
            None => return None,
        };
        part.extend(
            steps.iter().filter_map(|step| if let Step::Attribute(name) = step { Some(&name.text) } else { None }),
        );
        Some(part)
    }
}
