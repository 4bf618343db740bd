//! String templates, in source and through `templatefile` and `templatestring`.

use std::rc::Rc;

use super::functions::{CallError, Outcome};
use super::traversal::inexact_like;
use super::{Evaluator, Reference, Scope, references};
use crate::meter;
use crate::release::feature;
use crate::secrets::HIDDEN;
use crate::source::{Fault, Span, Tier};
use crate::suggest::suggestion;
use crate::syntax::{self, Call, Expr, ExprKind, For, Step};
use crate::value::{Marks, Size, Type, Value};

/// Terraform remembers no more than this of how an unknown string starts.
const LONGEST_PREFIX: usize = 128;

impl Evaluator<'_> {
    pub(super) fn template(&mut self, parts: &[Expr], span: Span) -> Value {
        let (mut text, mut marks, mut is_known) = (String::new(), Marks::empty(), true);
        let mut later_pieces = Vec::new();
        for part in parts {
            let mut value = self.eval(part);
            if value.is_known() {
                value = self
                    .require(&value, &Type::String, "a value in a template", part.span)
                    .unwrap_or_else(|unknown| unknown);
            }
            marks |= value.marks;
            is_known &= value.is_known();
            match value.as_str() {
                Some(piece) if is_known => text += piece,
                Some(piece) if self.scope.is_policy() => later_pieces.push(piece.clone()),
                _ => {}
            }
            if !self.runtime.passes(Size::of_text(text.len()).check(), span) {
                break;
            }
        }
        if is_known {
            return Value::string(&text).marked(marks);
        }
        let prefix = &text[..text.floor_char_boundary(LONGEST_PREFIX)];
        let unknown = Value::unknown(Type::String).not_null().prefixed(prefix).marked(marks);
        if later_pieces.is_empty() { unknown } else { unknown.holding(later_pieces) }
    }

    /// An author's message, with each secret or unknown piece replaced. `None` if it is blank or faulty.
    pub fn message(&mut self, expr: &Expr) -> Option<String> {
        let before = self.faults.len();
        let pieces = if let ExprKind::Template(parts) = &expr.kind { &parts[..] } else { std::slice::from_ref(expr) };
        let mut text = String::new();
        for piece in pieces {
            let value = self.eval(piece);
            let shown = self
                .require(&value, &Type::String, "a value in a message", piece.span)
                .unwrap_or_else(|unknown| unknown);
            text += if value.deep_marks().intersects(Marks::HIDDEN) {
                HIDDEN
            } else {
                let sketch = value.as_unknown().and_then(|unknown| unknown.attributes.as_ref());
                sketch.unwrap_or(&shown).as_str().map_or("(unknown)", |text| text)
            };
            self.runtime.passes(Size::of_text(text.len()).check(), expr.span).then_some(())?;
        }
        meter::spend(4 * text.len());
        Some(text.trim().to_string()).filter(|text| !text.is_empty() && self.faults.len() == before)
    }

    pub(super) fn template_for(&mut self, each: &For, span: Span) -> Value {
        let pieces = self.runtime.deeper(span, || self.for_expression(each));
        let text: Option<String> = pieces.parts().map(|piece| piece.as_str().map(|text| text.as_str())).collect();
        let uncertainty = (pieces.deep_marks() & Marks::UNCERTAIN)
            | pieces.parts().fold(pieces.unseen_ephemeral(), |marks, piece| marks | piece.unseen_ephemeral());
        match text.filter(|_| pieces.is_known()) {
            Some(text) => Value::string(text).marked(pieces.deep_marks()),
            None if pieces.is_known() => Value::unknown(Type::String).marked(pieces.marks | uncertainty),
            None => Value::unknown(Type::String).marked(uncertainty),
        }
    }

    pub(super) fn templatefile(&mut self, arguments: &[Value], span: Span) -> Outcome {
        let Some((path, variables)) = template_arguments(arguments)? else {
            return Ok(pending(arguments, Type::Dynamic));
        };
        let Some((path, _)) = self.read_text(path, span)? else { return Ok(Value::unseen(Type::Dynamic)) };
        let Ok(source) = self.runtime.files.source(&path, Tier::Module) else {
            return Ok(Value::unseen(Type::Dynamic));
        };
        let parse = || Rc::new(syntax::parse_template(&source.text, source.base));
        let parsed = self.runtime.templates.borrow_mut().entry(path).or_insert_with(parse).clone();
        let rendered = self.render(&parsed, variables).map_err(|fault| {
            let place = format!("{}:{}", source.name, source.position(fault.span).0);
            CallError { fatal: fault.fatal, ..CallError::argument(1, format!("{place}: {}", fault.explained())) }
        })?;
        Ok(rendered.marked(arguments[0].marks | variables.deep_marks() & Marks::HIDDEN))
    }

    pub(super) fn templatestring(&mut self, call: &Call, arguments: &[Value]) -> Outcome {
        let takes_any = self.runtime.has(feature::ANY_TEMPLATESTRING);
        if !has_template_from_reference(call) && !self.runtime.has_needed(feature::ANY_TEMPLATESTRING) {
            return Err(CallError::argument(0, "the template must come from a reference, such as local.template"));
        }
        let mut arguments = arguments.to_vec();
        if takes_any && let Some(Ok(text)) = arguments.first().map(|template| template.convert(&Type::String)) {
            arguments[0] = text;
        }
        let Some((text, variables)) = template_arguments(&arguments)? else {
            return Ok(pending(&arguments, if takes_any { Type::Dynamic } else { Type::String }));
        };
        meter::afford(text.len().saturating_mul(4))?;
        let rendered =
            self.render(&syntax::parse_template(text, Tier::Scratch.start()), variables).map_err(|fault| {
                let is_secret = arguments[0].marks.intersects(Marks::HIDDEN);
                CallError {
                    fatal: fault.fatal,
                    ..CallError::new(if is_secret { "the template is faulty".into() } else { fault.explained() })
                }
            })?;
        if takes_any {
            return Ok(rendered.marked(arguments[0].marks));
        }
        let text = rendered.convert(&Type::String).ok().filter(|text| !text.is_null());
        Ok(text.ok_or_else(|| CallError::new("the template must give a string"))?.marked(arguments[0].marks))
    }

    fn render(&self, (template, faults): &(Expr, Vec<Fault>), variables: &Value) -> Result<Value, Fault> {
        let scope = TemplateScope { variables };
        let undefined = || references(template).into_iter().find_map(|reference| scope.resolve(reference).err());
        if let Some(fault) = faults.first().cloned().or_else(undefined) {
            return Err(fault);
        }
        let result = Evaluator::new(&scope, self.runtime).first_result(template);
        result.map(|value| value.marked(variables.marks).at(Span::NONE))
    }
}

fn has_template_from_reference(call: &Call) -> bool {
    let is_computed_index = |step: &Step| matches!(step, Step::Index(_)) && !step.is_literal_index();
    match call.arguments.first().map(|template| &template.kind) {
        _ if call.expands => true,
        None | Some(ExprKind::Variable(_)) => true,
        Some(ExprKind::Traversal(base, steps)) => {
            matches!(base.kind, ExprKind::Variable(_)) || steps.iter().any(is_computed_index)
        }
        Some(_) => false,
    }
}

/// The template or its path, and its variables, once both are known.
fn template_arguments(arguments: &[Value]) -> Outcome<Option<(&str, &Value)>> {
    let [first, variables] = arguments else {
        return Err(CallError::new(format!("it takes 2 arguments, not {}", arguments.len())));
    };
    if !first.is_known() || !variables.is_known() {
        return Ok(None);
    }
    let text = first
        .as_str()
        .ok_or_else(|| CallError::argument(0, format!("argument 1 must be a string, not {}", first.describe())))?;
    meter::spend(meter::EXPRESSION * variables.length_bounds().0);
    match variables.as_entries() {
        None => Err(CallError::argument(1, format!("the variables must be a map, not {}", variables.describe()))),
        Some(entries) if entries.iter().all(|(name, _)| syntax::is_identifier(name)) => Ok(Some((text, variables))),
        Some(_) => {
            Err(CallError::argument(1, "each variable's name must start with a letter and have no spaces or dots"))
        }
    }
}

fn pending(arguments: &[Value], ty: Type) -> Value {
    arguments.iter().fold(Value::unknown(ty), |result, argument| result.marked(argument.marks))
}

struct TemplateScope<'a> {
    variables: &'a Value,
}

impl Scope for TemplateScope<'_> {
    fn resolve(&self, Reference { name, span, .. }: Reference) -> Result<(Value, usize), Fault> {
        self.variables.get(name).map(|value| (inexact_like(value, self.variables), 0)).ok_or_else(|| {
            let given = self.variables.as_entries().unwrap_or_default().iter().map(|(key, _)| key.as_str());
            Fault::new(span, format!("the template needs the variable \"{name}\", which is not given"))
                .help(suggestion(name, given))
        })
    }

    fn call(&self, evaluator: &mut Evaluator, call: &Call, span: Span) -> Option<Value> {
        let nests = matches!(call.function(), "templatefile" | "templatestring");
        (nests && !evaluator.runtime.has_needed(feature::NESTED_TEMPLATES))
            .then(|| evaluator.fail(Fault::new(span, "this template cannot render another")))
    }
}
