//! `tfgate deploy` and `tfgate destroy`.

use clap::Args;

use super::arguments::PolicyOptions;
use super::output::PlainFormat;
use crate::deploy::{self, Event, Goal, Request};
use crate::driver::Options;
use crate::failure::Failure;
use crate::host::{DeployHost, Stream};
use crate::report::printable_json;

#[derive(Args)]
pub struct DeployOptions {
    /// A .tfvars file of deploy settings
    file: String,
    /// Apply a plan that passes the checks without asking
    #[arg(long)]
    auto_approve: bool,
    /// Stop once the plan has been checked
    #[arg(long)]
    dry_run: bool,
    /// The program to run, by name or path [default: the one that deployed last, or that the module is for]
    #[arg(long, value_name = "PROGRAM")]
    terraform: Option<String>,
    #[command(flatten)]
    policies: PolicyOptions,
    /// Read this in place of the nearest tfgate.hcl
    #[arg(long, value_name = "FILE")]
    config: Option<String>,
    /// Check resources against the output of `terraform providers schema -json`
    #[arg(long, value_name = "FILE")]
    schema: Vec<String>,
    /// Let the checks read a file or folder outside the project
    #[arg(long, value_name = "PATH")]
    allow_read: Vec<String>,
    #[arg(long, value_enum, default_value_t)]
    format: PlainFormat,
}

/// Returns the exit status.
pub async fn run(host: &dyn DeployHost, goal: Goal, options: DeployOptions, colour: bool) -> Result<u8, Failure> {
    let DeployOptions { file, auto_approve, dry_run, terraform, policies, config, schema, allow_read, format } =
        options;
    let checks = policies.added_to(Options { config, schemas: schema, allowed: allow_read, ..Options::default() })?;
    let print = async |event: Event| {
        let (stream, text) = match format {
            PlainFormat::Text => event.text(),
            PlainFormat::Json => (Stream::Out, printable_json(&event) + "\n"),
        };
        host.write(stream, text.as_bytes()).await;
    };
    Ok(deploy::run(host, &Request { file, goal, auto_approve, dry_run, terraform, checks, colour }, print)
        .await
        .status())
}
