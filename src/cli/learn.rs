//! `tfgate learn`, which only the native program can run.

use std::num::NonZeroUsize;

use clap::Args;

use crate::failure::Failure;
use crate::host::DeployHost;

#[derive(Args)]
pub struct LearnOptions {
    /// A folder where `terraform init` has run, or one above it, or a folder of plugins
    #[arg(value_name = "FOLDER", default_value = ".")]
    folders: Vec<String>,
    /// Learn only this provider, such as aws or hashicorp/aws
    #[arg(long, value_name = "NAME")]
    provider: Vec<String>,
    /// Learn a release even if it is built in, or learnt already
    #[arg(long)]
    force: bool,
    /// Write the files here [default: the last folder in the setting `providers`, or .tfgate/providers]
    #[arg(long, value_name = "FOLDER")]
    out: Option<String>,
    /// Run this many processes of a provider at once [default: one for each core, up to 4]
    #[arg(long, value_name = "COUNT")]
    jobs: Option<NonZeroUsize>,
    /// For `make providers`: also write one file for each provider here, with all its releases
    #[arg(long, hide = true)]
    bundle: Option<String>,
    /// For work on the learner: only the types whose names start with this
    #[arg(long, hide = true, requires = "out")]
    types: Option<String>,
    /// For work on the learner: only these steps
    #[arg(long, hide = true, requires = "out", value_delimiter = ',', value_parser = ["schema", "structure", "values", "plans"])]
    steps: Vec<String>,
}

#[cfg(not(target_arch = "wasm32"))]
pub async fn run(host: &dyn DeployHost, options: LearnOptions) -> Result<(), Failure> {
    let request = crate::learn::Request {
        providers: options.provider,
        force: options.force,
        bundle: options.bundle,
        folders: options.folders,
        out: options.out,
        jobs: options.jobs.map(usize::from),
        type_prefix: options.types,
        steps: options.steps,
        shows_progress: host.context().wants_progress(),
    };
    crate::learn::run(host, &request).await
}

#[cfg(target_arch = "wasm32")]
pub async fn run(_: &dyn DeployHost, _: LearnOptions) -> Result<(), Failure> {
    Err(Failure::new("`tfgate learn` runs providers, which only the native program can do")
        .help("in a clone of tfgate, run `cargo install --locked --path .` or `make dist`; see docs/installing.md"))
}
