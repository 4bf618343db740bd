//! `tfvarserror`.

use crate::eval::functions::{Arguments, CallError, Outcome};
use crate::eval::references;
use crate::meter;
use crate::source::{Span, Tier};
use crate::syntax::{self, Expr, ExprKind};
use crate::value::{Type, Value};

/// Why Terraform would refuse a text as a variables file, or null. It never quotes the text, which may hold secrets.
pub fn tfvarserror(arguments: &Arguments) -> Outcome {
    let text = format!("{}\n", arguments.text(0));
    meter::afford(text.len().saturating_mul(4))?;
    let (body, faults) = syntax::parse_body(&text, Tier::Scratch.start());
    if let Some(fault) = faults.iter().find(|fault| fault.fatal) {
        return Err(CallError { fatal: true, ..CallError::new(&fault.message) });
    }
    if let Some(fault) = faults.first() {
        return Ok(message(&text, fault.span, "has a syntax error, or sets a name twice"));
    }
    if let Some(block) = body.blocks.first() {
        return Ok(message(&text, block.header(), "starts a block"));
    }
    if let Some(expr) = body.roots().find(|expr| uses_variable_or_function(expr)) {
        return Ok(message(&text, expr.span, "uses a variable or a function"));
    }
    Ok(Value::null(Type::String))
}

fn uses_variable_or_function(expr: &Expr) -> bool {
    !references(expr).is_empty() || expr.walk().any(|part| matches!(part.kind, ExprKind::Call(_)))
}

fn message(text: &str, span: Span, problem: &str) -> Value {
    let offset = span.start.saturating_sub(Tier::Scratch.start()) as usize;
    let line = 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
    Value::string(format!("line {line} {problem}"))
}
