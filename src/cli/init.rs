//! `tfgate init`.

use crate::driver::{self, Options, Workspace};
use crate::failure::Failure;
use crate::host::{DeployHost, Stream};
use crate::report::counted;

pub async fn run(host: &dyn DeployHost) -> Result<(), Failure> {
    let count = driver::init(&Workspace::without_settings(host, Options::default()).await, host).await?;
    let done =
        format!("wrote tfgate.hcl, with {}; now run tfgate check\n", counted(count, "environment", "environments"));
    host.write(Stream::Err, done.as_bytes()).await;
    Ok(())
}
