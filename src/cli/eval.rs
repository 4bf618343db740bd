//! `tfgate eval`.

use super::arguments::Common;
use super::report_errors;
use crate::check::{Checked, Failure, Workspace};
use crate::eval::{Evaluator, Reference, Runtime, Scope, references};
use crate::host::{Host, Stream};
use crate::report::{Format, error_json, printable, result_json, result_text};
use crate::secrets::Secrets;
use crate::source::{Fault, Tier};
use crate::syntax::{self, Expr, ExprKind, Step};
use crate::value::Value;

/// A line of output, and whether it is an error.
type Line = (String, bool);

pub async fn run(host: &impl Host, expressions: &[String], common: &Common) -> Result<bool, Failure> {
    let workspace = Workspace::open(host, common.options()?).await?;
    let lines = |scope: &dyn Scope, runtime: &Runtime, secrets: &Secrets| -> Vec<Line> {
        expressions.iter().map(|text| line(text, scope, runtime, secrets.clone(), common.format)).collect()
    };
    let (lines, checked) = match common.module().is_some() || !common.env.is_empty() {
        true => {
            let environment = workspace.one_environment(common.module()).await?;
            let in_module = workspace.evaluate(&environment, None, |evaluation| {
                let checked = Checked::of_source(evaluation);
                Ok((lines(&evaluation.root_scope(), evaluation.setup.runtime, &checked.secrets), checked))
            });
            in_module.await?
        }
        false => {
            let alone =
                |runtime: &Runtime| Ok(Some((lines(&NoModule, runtime, &Secrets::default()), Checked::default())));
            workspace.settle(&workspace.files.cwd, alone).await?
        }
    };
    for (line, is_error) in &lines {
        let stream = if *is_error && common.format != Format::Json { Stream::Err } else { Stream::Out };
        host.write(stream, format!("{line}\n").as_bytes()).await;
    }
    Ok(report_errors(&workspace, &checked).await || lines.iter().any(|(_, is_error)| *is_error))
}

fn line(text: &str, scope: &dyn Scope, runtime: &Runtime, mut secrets: Secrets, format: Format) -> Line {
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
    match result {
        Ok(value) => {
            let name = match Reference::of(&expr).and_then(|reference| reference.steps.last()) {
                Some(Step::Attribute(name)) => name.text.as_str(),
                _ => "",
            };
            secrets.add(name, &value);
            (
                if format == Format::Json {
                    result_json(name, &value, &secrets)
                } else {
                    result_text(name, &value, &secrets)
                },
                false,
            )
        }
        Err(fault) => {
            let message = fault.explained();
            if fault.fatal {
                runtime.halt(fault);
            }
            (
                if format == Format::Json {
                    error_json(&message, &secrets)
                } else {
                    format!("error: {}", printable(&secrets.clean(&message)))
                },
                true,
            )
        }
    }
}

struct NoModule;

impl Scope for NoModule {
    fn resolve(&self, reference: Reference) -> Result<(Value, usize), Fault> {
        let fault = Fault::new(reference.span, "this name is not declared");
        Err(fault.help("text goes in double quotes; for a module's variables and locals, pass --module".to_string()))
    }
}
