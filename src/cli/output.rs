//! Where a report goes, and in what formats.

use clap::{Args, ValueEnum};

use crate::check::Checked;
use crate::driver::{self, Workspace};
use crate::failure::Failure;
use crate::host::{DeployHost, Stream};
use crate::project::Role;
use crate::report::{Format, Setting};

/// The formats of commands that give no report.
#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum PlainFormat {
    #[default]
    Text,
    Json,
}

#[derive(Args)]
pub struct ReportOptions {
    /// The format of the report on standard output
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Also write the report to a file, such as sarif=tfgate.sarif; may be repeated
    #[arg(long, value_name = "FORMAT=FILE", value_parser = output)]
    output: Vec<(Format, String)>,
}

fn output(text: &str) -> Result<(Format, String), String> {
    let parts = text.split_once('=').filter(|(_, file)| !file.is_empty());
    parts.and_then(|(name, file)| Some((Format::from_str(name, false).ok()?, file.into()))).ok_or_else(|| {
        let formats = Format::value_variants().iter().filter_map(Format::to_possible_value);
        let names: Vec<String> = formats.map(|format| format.get_name().into()).collect();
        format!("write FORMAT=FILE, where FORMAT is one of {}", names.join(", "))
    })
}

impl ReportOptions {
    /// Refuses to write a report over Terraform's files or over what is being checked.
    pub fn refuse_overwriting_inputs(&self, workspace: &Workspace<'_>, checked: &[String]) -> Result<(), Failure> {
        let is_input = |file: &str| {
            Role::of(file).is_some()
                || [".hcl", ".tfstate"].iter().any(|ending| file.ends_with(ending))
                || checked.iter().any(|path| workspace.locate(path) == workspace.locate(file))
        };
        match self.output.iter().find(|(_, file)| is_input(file)) {
            Some((_, file)) => Err(Failure::new(format!("--output cannot write to {file}, which is an input"))),
            None => Ok(()),
        }
    }

    /// Says whether the report blocks. Files come first, so that nothing reads as a pass if one cannot be written.
    pub async fn deliver(
        &self,
        host: &dyn DeployHost,
        workspace: &Workspace<'_>,
        checked: &Checked,
        colour: bool,
    ) -> Result<bool, Failure> {
        let formats: Vec<Format> = self.output.iter().map(|(format, _)| *format).chain([self.format]).collect();
        let (report, setting) = driver::redact(workspace, checked, &formats).await;
        for (format, file) in &self.output {
            driver::save(workspace, host, file, &report.render(*format, &setting)).await?;
        }
        let text = report.render(self.format, &Setting { colour, ..setting });
        host.write(Stream::Out, text.as_bytes()).await;
        Ok(report.blocks)
    }
}
