//! Reading and writing the files of a project, and applying them to a run.

use std::rc::Rc;

use super::change::Change;
use super::policies::Policies;
use super::{Checked, Environment, Failure, Workspace};
use crate::files::{Unread, is_stream};
use crate::finding::Finding;
use crate::host::{DeployHost, Kind};
use crate::policy::Unloaded;
use crate::project::{self, Baseline, FILE_NAME};
use crate::value::Size;

const READABLE_BY_ALL: u32 = 0o644;
const OPEN_TO_ALL: u32 = 0o755;

impl Workspace<'_> {
    /// A file that `tfgate.hcl` names, which must be within the project.
    pub(super) async fn read_within(&self, file: &str) -> Result<Rc<[u8]>, Failure> {
        self.load(|_| self.files.bytes(file).map_err(|why| Unloaded::Unread(file.into(), why))).await
    }

    /// Checks one change, and applies the waivers to what is found.
    pub(super) fn reviewed(
        &self,
        change: Change,
        environment: Option<&Environment>,
        policies: &Policies,
    ) -> Result<Checked, Failure> {
        let mut checked = change.check(policies)?;
        policies.guard(&mut checked.report.findings);
        let text = |finding: &Finding| {
            Size::of_text(finding.message.len() + finding.address.as_ref().map_or(0, |address| address.len()))
        };
        let size: Size = checked.report.findings.iter().map(text).sum();
        size.check().map_err(|limit| Failure::new(format!("the report as a whole is {limit}")))?;
        let (name, mut review) =
            (environment.and_then(|environment| environment.name.as_ref()), self.review.borrow_mut());
        checked.report.checked.environments = usize::from(name.is_some());
        if !self.files.is_waiting() {
            review.waive(&self.project, change.source, name, &mut checked.report.findings, self.host.context().now);
        }
        if checked.report.findings.is_empty() && review.has_comments() {
            checked.secrets = change.secrets(None);
        }
        Ok(checked)
    }

    /// Applies what needs the whole run: the waivers' own faults, exclusions, levels and the baseline.
    pub(super) async fn conclude(
        &self,
        mut checked: Checked,
        is_whole: bool,
        policies: &Policies<'_>,
    ) -> Result<Checked, Failure> {
        let (project, report) = (&self.project, &mut checked.report);
        let was_tried = |rule: &_| is_whole && policies.tries_on_source(rule);
        report.findings.extend(self.review.take().findings(project, self.host.context().now, was_tried));
        report.findings.extend(policies.stray_levels(project));
        report.exceptions.extend(policies.exceptions.iter().cloned());
        let excluded = project.drop_excluded(report, &self.files);
        project.apply_levels(report);
        report.note_waivers();

        report.checked.strictness = project.strictness;
        report.checked.add_gap(excluded, "finding in excluded files", "findings in excluded files");
        if let Some((file, baseline)) = self.baseline().await? {
            baseline.hide(&mut checked.report, &checked.secrets, &self.files, &file);
        }
        Ok(checked)
    }

    /// Whether the run is of every environment, as the project has it.
    pub(super) fn covers_project(&self, paths: &[String], environments: usize) -> bool {
        let is_all = match paths {
            [] => !self.project.environments.is_empty() || self.files.cwd == self.project.folder,
            [only] => self.locate(only) == self.project.folder,
            _ => false,
        };
        let is_every_one = environments >= self.project.environments.len();
        is_all && is_every_one && self.options.environments.is_empty() && self.options.variables.is_empty()
    }

    /// The baseline and its path, unless a new one is to be written.
    async fn baseline(&self) -> Result<Option<(String, Baseline)>, Failure> {
        if self.options.write_baseline.is_some() {
            return Ok(None);
        }
        let named = self.options.baseline.as_ref().map(|written| self.locate(written));
        if let Some(file) = &named {
            self.files.boundary.allow(self.host, file).await;
        }
        let Some(file) = named.or(self.project.baseline.clone()) else { return Ok(None) };
        let name = self.files.display(&file);
        let bytes = self.read_within(&file).await;
        let baseline = bytes.and_then(|bytes| Baseline::parse(&bytes).map_err(|why| Failure::unreadable(&name, why)));
        let help = format!("to write it, run tfgate check --write-baseline {name}");
        Ok(Some((file, baseline.map_err(|failure| failure.help(help))?)))
    }
}

impl Workspace<'_> {
    /// Writes a `tfgate.hcl` in the working folder, and says how many environments it declares.
    pub async fn init(&self, writer: &dyn DeployHost) -> Result<usize, Failure> {
        if self.has_settings(&self.files.cwd).await? {
            return Err(
                Failure::new(format!("there is a {FILE_NAME} here already")).help("edit it, or remove it first")
            );
        }
        let (text, count) = self.load(|runtime| project::starter_file(runtime, &self.library)).await?;
        if count == 0 {
            return Err(Failure::new("there are no Terraform files in or below this folder")
                .help("run this at the top of the repository"));
        }
        self.save(writer, FILE_NAME, &text).await.map(|()| count)
    }

    /// Writes the file that `--write-baseline` names, if any, and hides what it now holds.
    pub async fn write_baseline(
        &self,
        writer: &dyn DeployHost,
        Checked { report, secrets }: &mut Checked,
    ) -> Result<(), Failure> {
        let Some(written) = &self.options.write_baseline else { return Ok(()) };
        self.writable(written).await?;
        // Whoever takes the option for a switch names a plan or a module's file here.
        let old = self.files.read_named(self.host, &self.locate(written)).await.unwrap_or_default();
        if !old.is_empty() && Baseline::parse(&old).is_err() {
            return Err(Failure::new(format!("{written} is not a baseline, so it is not overwritten"))
                .help("name another file, or remove this one first"));
        }
        let baseline = Baseline::of(report, secrets, &self.files, &self.locate(written));
        baseline.hide(report, secrets, &self.files, &self.locate(written));
        self.save(writer, written, &baseline.text()).await
    }

    /// A file is written by putting a new one in its place, which would destroy a device or the link to one.
    async fn writable(&self, written: &str) -> Result<(), Failure> {
        let file = self.locate(written);
        match self.files.inspect_named(self.host, &file).await {
            Err(Unread::Outside) => Err(Failure::new(format!("cannot write {written}: {}", Unread::Outside))),
            found if is_stream(&file) || found.as_ref().is_ok_and(|found| found.kind == Kind::Other) => {
                Err(Failure::new(format!("cannot write {written}: it is a device or a pipe, not a file"))
                    .help("name a file; --format chooses what goes to standard output"))
            }
            _ => Ok(()),
        }
    }

    pub async fn save(&self, writer: &dyn DeployHost, written: &str, text: &str) -> Result<(), Failure> {
        self.writable(written).await?;
        let saved = async {
            writer.make_dir(&self.locate(&format!("{written}/..")), OPEN_TO_ALL).await?;
            writer.write_file(&self.locate(written), text.as_bytes(), READABLE_BY_ALL).await
        };
        saved.await.map_err(|why| Failure::new(format!("cannot write {written}: {why}")))
    }
}
