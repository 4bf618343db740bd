//! Evaluating expressions, alone or in a module's scope, as `tfgate eval` does.

use crate::eval::{Evaluator, Reference, Runtime, Scope, references};
use crate::meter::Budget;
use crate::module::config::feature_uses;
use crate::report::{error_json, printable, result_json, result_text};
use crate::secrets::Secrets;
use crate::source::{Fault, Str, Tier};
use crate::syntax::{self, Expr, ExprKind, Step};
use crate::value::Value;

/// One expression's value or error.
pub struct Evaluated {
    /// The last name in the expression, which may mark its value as a secret.
    name: Str,
    result: Result<Value, String>,
    secrets: Secrets,
    /// The error is a limit of ours, so it says nothing of what Terraform would do.
    pub is_past_limit: bool,
}

impl Evaluated {
    pub fn is_error(&self) -> bool {
        self.result.is_err()
    }

    pub fn json(&self) -> String {
        match &self.result {
            Ok(value) => result_json(&self.name, value, &self.secrets),
            Err(message) => error_json(message, &self.secrets),
        }
    }

    pub fn text(&self) -> String {
        match &self.result {
            Ok(value) => result_text(&self.name, value, &self.secrets),
            Err(message) => format!("error: {}", printable(&self.secrets.clean(message))),
        }
    }
}

/// Each expression has limits of its own, so that one cannot spoil the next.
pub fn evaluate_all(texts: &[String], scope: &dyn Scope, runtime: &Runtime, secrets: &Secrets) -> Vec<Evaluated> {
    let mut results = Vec::new();
    for text in texts {
        let _budget = Budget::open();
        results.push(evaluate(text, scope, &runtime.afresh(), secrets.clone()));
    }
    results
}

fn evaluate(text: &str, scope: &dyn Scope, runtime: &Runtime, mut secrets: Secrets) -> Evaluated {
    // A heredoc's last line must end.
    let (expr, syntax_faults) = syntax::parse_expression(&format!("{text}\n"), Tier::Scratch.start());
    if is_made_of_literals(&expr) {
        secrets.trust_text();
    }
    let result = match syntax_faults.into_iter().next() {
        Some(fault) => Err(fault),
        None => value_of(&expr, scope, runtime),
    };
    let name = last_name(&expr);
    if let Ok(value) = &result {
        secrets.add(&name, value);
    }
    let is_past_limit = result.as_ref().is_err_and(|fault| fault.fatal);
    Evaluated { name, result: result.map_err(|fault| fault.explained()), secrets, is_past_limit }
}

fn value_of(expr: &Expr, scope: &dyn Scope, runtime: &Runtime) -> Result<Value, Fault> {
    let mut uses = Vec::new();
    for part in expr.walk() {
        feature_uses::in_expression(part, expr, &mut uses);
    }
    if let Some(refused) = uses.iter().find(|used| !runtime.has(used.feature)) {
        return Err(runtime.release().refusal(refused.feature, refused.span));
    }
    // Terraform refuses an undeclared name even in a branch that is not taken.
    for reference in references(expr) {
        scope.resolve(reference)?;
    }
    let result = Evaluator::new(scope, runtime).first_result(expr);
    if let Ok(value) = &result {
        runtime.passes(value.size().laid_out().check(), expr.span);
    }
    match runtime.limit_reached() {
        Some(limit) => Err(limit.clone()),
        None => result,
    }
}

/// True if it reads no name and no file, so that its value holds only what the user has typed.
fn is_made_of_literals(expr: &Expr) -> bool {
    let reads_file = |part: &Expr| matches!(&part.kind, ExprKind::Call(call) if call.name.text.contains("file"));
    references(expr).is_empty() && !expr.walk().any(reads_file)
}

fn last_name(expr: &Expr) -> Str {
    match Reference::of(expr).and_then(|reference| reference.steps.last()) {
        Some(Step::Attribute(name)) => name.text.clone(),
        _ => Str::default(),
    }
}

/// The scope of an expression that has no module, in which no name is declared.
pub struct NoModule;

impl Scope for NoModule {
    fn resolve(&self, reference: Reference) -> Result<(Value, usize), Fault> {
        let fault = Fault::new(reference.span, "this name is not declared");
        Err(fault.help("text goes in double quotes; for a module's variables and locals, pass --module".to_string()))
    }
}
