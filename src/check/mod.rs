//! The checks, from paths to a report. Every front end comes through here.

mod failure;
mod preview;
mod source;
mod workspace;

pub use failure::Failure;
pub use preview::Preview;
pub use workspace::{Environment, Options, Workspace};

use crate::files::path;
use crate::host::{Host, Kind};
use crate::module::inputs::Argument;
use crate::report::Report;
use crate::secrets::Secrets;

/// What the checks have found, and the secrets to keep out of it.
#[derive(Default)]
pub struct Checked {
    pub report: Report,
    pub secrets: Secrets,
}

/// What a path on the command line turns out to be.
pub enum Subject {
    Source(Environment),
    /// The path of a plan, or `None` for standard input.
    Plan(Option<String>),
}

impl<H: Host> Workspace<'_, H> {
    pub async fn check(&self, paths: &[String]) -> Result<Checked, Failure> {
        let mut checked = Checked::default();
        for written in paths {
            match self.subject(written).await? {
                Subject::Source(environment) => {
                    self.evaluate(&environment, |evaluation| source::check(evaluation, &mut checked)).await?
                }
                Subject::Plan(_) => return Err(Failure::new("plans")),
            }
        }
        Ok(checked)
    }

    pub async fn subject(&self, written: &str) -> Result<Subject, Failure> {
        if written == "-" {
            return Ok(Subject::Plan(None));
        }
        let path = self.locate(written);
        let found = self.host.inspect(&path).await.map_err(|why| Failure::unreadable(written, why))?;
        let own_folder = path::join(&path, "..");
        let ends_with = |endings: &[&str]| endings.iter().any(|ending| path.ends_with(ending));
        let (folder, file) = match found.kind {
            Kind::Directory => (path, None),
            _ if ends_with(&[".tf", ".tf.json", ".tofu", ".tofu.json"]) => (own_folder, None),
            _ if ends_with(&[".tfvars", ".tfvars.json"]) => {
                self.files.allow(self.host, &path).await;
                (
                    self.options.module.as_ref().map_or(own_folder, |module| self.locate(module)),
                    Some(Argument::File(path)),
                )
            }
            _ => return Ok(Subject::Plan(Some(path))),
        };
        Ok(Subject::Source(self.environment(folder, file).await))
    }
}
