//! Evaluating expressions, alone or in a module's scope.

use super::{Checked, Environment, Failure, Options, Workspace};
use crate::eval::{Evaluator, Reference, Runtime, Scope, references};
use crate::meter::Budget;
use crate::report::{error_json, printable, result_json, result_text};
use crate::secrets::Secrets;
use crate::source::{Fault, Str, Tier};
use crate::syntax::{self, Expr, ExprKind, Step};
use crate::value::Value;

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

impl Workspace<'_> {
    /// With Terraform's own findings on the module, if the options name one or give it values.
    pub async fn expressions(&self, texts: &[String]) -> Result<(Vec<Evaluated>, Checked), Failure> {
        let Options { module, environments, variables, .. } = &self.options;
        let is_here = environments.is_empty() && !variables.is_empty() && self.is_module(&self.files.cwd).await;
        let path = module.as_deref().or(is_here.then_some("."));
        if path.is_none() && environments.is_empty() {
            return self.expressions_in(None, texts).await;
        }
        self.expressions_in(Some(&self.one_environment(path).await?), texts).await
    }

    pub async fn expressions_in(
        &self,
        environment: Option<&Environment>,
        texts: &[String],
    ) -> Result<(Vec<Evaluated>, Checked), Failure> {
        let all = |scope: &dyn Scope, runtime: &Runtime, secrets: &Secrets| -> Vec<Evaluated> {
            let with_own_budget = |text: &String| {
                let _budget = Budget::open();
                evaluate(text, scope, &runtime.afresh(), secrets.clone())
            };
            texts.iter().map(with_own_budget).collect()
        };
        let Some(environment) = environment else {
            let alone =
                |runtime: &Runtime| Ok(Some((all(&NoModule, runtime, &Secrets::default()), Checked::default())));
            return self.settle(&self.files.cwd, alone).await;
        };
        self.evaluate(environment, None, |evaluation| {
            let checked = Checked::of_source(evaluation);
            Ok((all(&evaluation.root_scope(), evaluation.runtime(), &checked.secrets), checked))
        })
        .await
    }
}

fn evaluate(text: &str, scope: &dyn Scope, runtime: &Runtime, mut secrets: Secrets) -> Evaluated {
    // A heredoc's last line must end.
    let (expr, faults) = syntax::parse_expression(&format!("{text}\n"), Tier::Scratch.start());
    let reads_file = |part: &Expr| matches!(&part.kind, ExprKind::Call(call) if call.name.text.contains("file"));
    if references(&expr).is_empty() && !expr.walk().any(reads_file) {
        secrets.trust_text();
    }
    let undeclared = || references(&expr).into_iter().find_map(|reference| scope.resolve(reference).err());
    let result = match faults.into_iter().next().or_else(undeclared) {
        Some(fault) => Err(fault),
        None => Evaluator::new(scope, runtime).first_result(&expr),
    };
    let name = match Reference::of(&expr).and_then(|reference| reference.steps.last()) {
        Some(Step::Attribute(name)) => name.text.clone(),
        _ => Str::default(),
    };
    runtime.passes(result.as_ref().map_or(Ok(()), |value| value.size().laid_out().check()), expr.span);
    let result = runtime.limit_reached().cloned().map_or(result, Err);
    let is_past_limit = result.as_ref().is_err_and(|fault| fault.fatal);
    let result = result.inspect(|value| secrets.add(&name, value)).map_err(|fault| fault.explained());
    Evaluated { name, result, secrets, is_past_limit }
}

struct NoModule;

impl Scope for NoModule {
    fn resolve(&self, reference: Reference) -> Result<(Value, usize), Fault> {
        let fault = Fault::new(reference.span, "this name is not declared");
        Err(fault.help("text goes in double quotes; for a module's variables and locals, pass --module".to_string()))
    }
}
