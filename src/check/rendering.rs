//! Readying a report for the formats that it is wanted in.

use super::{Checked, Workspace};
use crate::files::{path, project_folder};
use crate::host::Host;
use crate::report::{Redacted, Setting};

impl<H: Host> Workspace<'_, H> {
    pub async fn redact(&self, Checked { report, secrets }: &Checked) -> (Redacted, Setting) {
        let top = project_folder(self.host, &self.files.cwd).await;
        let folder = Some(secrets.clean(&path::relative(&top, &self.files.cwd)));
        (Redacted::new(report, &self.files.sources, secrets), Setting { folder, ..Setting::default() })
    }
}
