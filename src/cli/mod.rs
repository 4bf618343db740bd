//! The command line. Reports go to standard output, and all else to standard error.

mod arguments;
mod deploy;
mod fetch;
mod init;
mod learn;
mod lsp;
mod output;
mod rules;

use arguments::{BaselineOptions, Command, CommandLine, Common, PolicyOptions};
use output::{PlainFormat, ReportOptions};

use crate::check::Checked;
use crate::deploy::Goal;
use crate::driver::{self, Options, Workspace};
use crate::failure::Failure;
use crate::host::{DeployHost, Host, Stream};
use crate::report::{Format, printable, printable_json};
use crate::secrets::Secrets;

const PASSED: u8 = 0;
const BLOCKED: u8 = 1;
const COULD_NOT_CHECK: u8 = 2;

/// Runs `arguments`, which leave out the program's name, and returns the exit status.
pub async fn run(host: &dyn DeployHost, arguments: Vec<String>) -> u8 {
    let secrets = Secrets::of_invocation(&arguments, host.context().env.iter());
    let CommandLine { command, no_color } = match arguments::parse(arguments) {
        Ok(line) => line,
        Err(answer) => {
            let (stream, status) =
                if answer.use_stderr() { (Stream::Err, COULD_NOT_CHECK) } else { (Stream::Out, PASSED) };
            host.write(stream, secrets.clean(&answer.to_string()).as_bytes()).await;
            return status;
        }
    };
    let colour = host.context().wants_colour() && !no_color;
    let status = match command {
        Command::Check { paths, common, policies, baseline, report } => {
            check(host, &paths, &common, &policies, baseline, &report, colour).await.map(status)
        }
        Command::Fetch { paths, common, options } => fetch::run(host, paths, &common, options).await.map(|()| PASSED),
        Command::Init => init::run(host).await.map(|()| PASSED),
        Command::Rules { rule, policy, format } => rules::run(host, rule.as_deref(), policy, format).await.map(status),
        Command::Test { paths, policies, report } => test(host, &paths, &policies, &report, colour).await.map(status),
        Command::Preview { path, common, format } => preview(host, path.as_deref(), &common, format).await.map(status),
        Command::Eval { expressions, common, format } => eval(host, &expressions, &common, format).await.map(status),
        Command::Deploy(options) => deploy::run(host, Goal::Deploy, options, colour).await,
        Command::Destroy(options) => deploy::run(host, Goal::Destroy, options, colour).await,
        Command::Learn(options) => learn::run(host, options).await.map(|()| PASSED),
        Command::Lsp { .. } => lsp::run(host).await.map(status),
        Command::Completions { shell } => {
            host.write(Stream::Out, &arguments::completions(shell)).await;
            Ok(PASSED)
        }
    };
    if let Err(failure) = &status {
        host.write(Stream::Err, printable(&secrets.clean(&failure.to_string())).as_bytes()).await;
    }
    status.unwrap_or(COULD_NOT_CHECK)
}

fn status(is_blocked: bool) -> u8 {
    if is_blocked { BLOCKED } else { PASSED }
}

async fn check(
    host: &dyn DeployHost,
    paths: &[String],
    common: &Common,
    policies: &PolicyOptions,
    baseline: BaselineOptions,
    report: &ReportOptions,
    colour: bool,
) -> Result<bool, Failure> {
    let options = Options { shows_progress: host.context().wants_progress(), ..common.options()? };
    let workspace = Workspace::open_for(host, baseline.added_to(policies.added_to(options)?), paths).await?;
    report.refuse_overwriting_inputs(&workspace, paths)?;
    let mut checked = driver::check_paths(&workspace, paths).await?;
    driver::write_baseline(&workspace, host, &mut checked).await?;
    report.deliver(host, &workspace, &checked, colour).await
}

async fn test(
    host: &dyn DeployHost,
    paths: &[String],
    policies: &PolicyOptions,
    report: &ReportOptions,
    colour: bool,
) -> Result<bool, Failure> {
    let workspace = Workspace::without_settings(host, policies.added_to(Options::default())?).await;
    report.refuse_overwriting_inputs(&workspace, paths)?;
    report.deliver(host, &workspace, &driver::test_policies(&workspace, paths).await?, colour).await
}

async fn preview(host: &dyn Host, path: Option<&str>, common: &Common, format: PlainFormat) -> Result<bool, Failure> {
    let workspace = Workspace::open_for(host, common.options()?, path.map(String::from).as_slice()).await?;
    let (shown, checked) = driver::preview(&workspace, path, |preview| match format {
        PlainFormat::Text => preview.text(),
        PlainFormat::Json => printable_json(&preview.document()) + "\n",
    })
    .await?;
    host.write(Stream::Out, shown.as_bytes()).await;
    Ok(report_errors(&workspace, &checked).await)
}

async fn eval(host: &dyn Host, expressions: &[String], common: &Common, format: PlainFormat) -> Result<bool, Failure> {
    let workspace = Workspace::open_for(host, common.options()?, &[]).await?;
    let (all, checked) = driver::evaluate_expressions(&workspace, expressions).await?;
    for evaluated in &all {
        let (stream, line) = match format {
            PlainFormat::Text if evaluated.is_error() => (Stream::Err, evaluated.text()),
            PlainFormat::Text => (Stream::Out, evaluated.text()),
            PlainFormat::Json => (Stream::Out, evaluated.json()),
        };
        host.write(stream, (line + "\n").as_bytes()).await;
    }
    if let Some(at) = all.iter().position(|evaluated| evaluated.is_past_limit) {
        return Err(Failure::new(format!("expression {} is past a limit, so it could not be evaluated", at + 1)));
    }
    Ok(report_errors(&workspace, &checked).await || all.iter().any(|evaluated| evaluated.is_error()))
}

/// Shows the findings beside another command's output, if any of them blocks, and says whether one does.
async fn report_errors(workspace: &Workspace<'_>, Checked { report, secrets }: &Checked) -> bool {
    if report.blocks() {
        let text = report.render(Format::Text, &workspace.files.sources, secrets, false);
        workspace.host.write(Stream::Err, text.as_bytes()).await;
    }
    report.blocks()
}
