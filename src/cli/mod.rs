//! The command line. Reports go to standard output, and all else to standard error.

mod arguments;
mod deploy;
mod eval;
mod rules;

use arguments::{BaselineOptions, Command, Common, PolicyOptions};

use crate::check::{Checked, Failure, Options, Preview, Workspace};
use crate::deploy::Goal;
use crate::host::{DeployHost, Host, Stream};
use crate::report::{Format, Setting, counted, printable};
use crate::secrets::Secrets;

const PASSED: u8 = 0;
const BLOCKED: u8 = 1;
const COULD_NOT_CHECK: u8 = 2;

/// Runs `arguments`, which leave out the program's name, and returns the exit status.
pub async fn run(host: &impl DeployHost, arguments: Vec<String>) -> u8 {
    let secrets = Secrets::of_invocation(&arguments, host.context().env.iter());
    let outcome = match arguments::parse(arguments) {
        Ok(Command::Check { paths, common, policies, baseline }) => {
            check(host, &paths, &common, &policies, baseline).await
        }
        Ok(Command::Init) => init(host).await,
        Ok(Command::Test { paths, policies, format }) => test(host, &paths, &policies, format).await,
        Ok(Command::Preview { path, common }) => preview(host, path.as_deref(), &common).await,
        Ok(Command::Rules { rule, policy, format }) => rules::run(host, rule.as_deref(), policy, format).await,
        Ok(Command::Eval { expressions, common }) => eval::run(host, &expressions, &common).await,
        Ok(Command::Deploy(options)) => match deploy::run(host, Goal::Deploy, options).await {
            Ok(status) => return status,
            Err(failure) => Err(failure),
        },
        Ok(Command::Destroy(options)) => match deploy::run(host, Goal::Destroy, options).await {
            Ok(status) => return status,
            Err(failure) => Err(failure),
        },
        Err(answer) => {
            let (stream, status) =
                if answer.use_stderr() { (Stream::Err, COULD_NOT_CHECK) } else { (Stream::Out, PASSED) };
            host.write(stream, secrets.clean(&answer.to_string()).as_bytes()).await;
            return status;
        }
    };
    match outcome {
        Ok(is_blocked) => {
            if is_blocked {
                BLOCKED
            } else {
                PASSED
            }
        }
        Err(failure) => {
            host.write(Stream::Err, printable(&secrets.clean(&failure.to_string())).as_bytes()).await;
            COULD_NOT_CHECK
        }
    }
}

async fn check(
    host: &impl DeployHost,
    paths: &[String],
    common: &Common,
    policies: &PolicyOptions,
    baseline: BaselineOptions,
) -> Result<bool, Failure> {
    let workspace = Workspace::open(host, baseline.added_to(policies.added_to(common.options()?)?)).await?;
    let mut checked = workspace.check(paths).await?;
    workspace.write_baseline(&mut checked).await?;
    Ok(print(&workspace, &checked, common.format).await)
}

async fn init(host: &impl DeployHost) -> Result<bool, Failure> {
    let count = Workspace::without_settings(host, Options::default()).await.init().await?;
    let done =
        format!("wrote tfgate.hcl, with {}; now run tfgate check\n", counted(count, "environment", "environments"));
    host.write(Stream::Err, done.as_bytes()).await;
    Ok(false)
}

async fn test(host: &impl Host, paths: &[String], policies: &PolicyOptions, format: Format) -> Result<bool, Failure> {
    let workspace = Workspace::without_settings(host, policies.added_to(Options::default())?).await;
    Ok(print(&workspace, &workspace.test(paths).await?, format).await)
}

/// Prints a report, and says whether it blocks.
async fn print(workspace: &Workspace<'_, impl Host>, checked: &Checked, format: Format) -> bool {
    let colour = workspace.host.context().wants_colour();
    let (report, setting) = workspace.redact(checked).await;
    workspace.host.write(Stream::Out, report.render(format, &Setting { colour, ..setting }).as_bytes()).await;
    report.blocks
}

async fn preview(host: &impl Host, path: Option<&str>, common: &Common) -> Result<bool, Failure> {
    let workspace = Workspace::open(host, common.options()?).await?;
    let environment = workspace.one_environment(path.filter(|path| *path != ".").or(common.module()).or(path)).await?;
    let (shown, checked) = workspace
        .evaluate(&environment, None, |evaluation| {
            let checked = Checked::of_source(evaluation);
            let preview = Preview { evaluation, secrets: &checked.secrets };
            Ok((if common.format == Format::Json { preview.json() } else { preview.text() }, checked))
        })
        .await?;
    host.write(Stream::Out, shown.as_bytes()).await;
    Ok(report_errors(&workspace, &checked).await)
}

/// Shows the findings beside another command's output, if any of them blocks, and says whether one does.
async fn report_errors(workspace: &Workspace<'_, impl Host>, Checked { report, secrets }: &Checked) -> bool {
    if report.blocks() {
        let text = report.render(Format::Text, &workspace.files.sources, secrets, false);
        workspace.host.write(Stream::Err, text.as_bytes()).await;
    }
    report.blocks()
}
