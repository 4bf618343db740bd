//! `tfgate fetch`.

use std::num::NonZeroU32;
use std::time::Duration;

use clap::Args;

use super::arguments::Common;
use crate::failure::Failure;
use crate::fetch::{self, Request};
use crate::host::DeployHost;

#[derive(Args)]
pub struct FetchOptions {
    /// The program to run, by name or path [default: the one that the modules are for]
    #[arg(long, value_name = "PROGRAM")]
    terraform: Option<String>,
    /// Give up on a download that takes longer than this
    #[arg(long, value_name = "SECONDS", default_value = "300")]
    timeout: NonZeroU32,
}

pub async fn run(
    host: &dyn DeployHost,
    paths: Vec<String>,
    common: &Common,
    FetchOptions { terraform, timeout }: FetchOptions,
) -> Result<(), Failure> {
    let timeout = Duration::from_secs(timeout.get().into());
    fetch::run(host, &Request { paths, selection: common.options()?, terraform, timeout }).await
}
