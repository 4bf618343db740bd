//! One line on the terminal while a long check runs.

use super::Workspace;
use crate::host::Stream;

const ERASE_LINE: &str = "\r\u{1b}[K";

/// A smaller plan is checked before anyone could read the line.
const SLOW_PLAN_BYTES: usize = 8 << 20;

pub fn of_many(index: usize, count: usize) -> Option<String> {
    (count > 1).then(|| format!("checking {} of {count}", index + 1))
}

pub fn of_plan(bytes: usize) -> Option<String> {
    (bytes >= SLOW_PLAN_BYTES).then(|| format!("checking a plan of {} MiB", bytes >> 20))
}

impl Workspace<'_> {
    /// Shows the line for as long as the work takes.
    pub(super) async fn showing<T>(&self, line: Option<String>, work: impl Future<Output = T>) -> T {
        let line = line.filter(|_| self.options.shows_progress);
        if let Some(line) = &line {
            self.host.write(Stream::Err, format!("{ERASE_LINE}{line}").as_bytes()).await;
        }
        let result = work.await;
        if line.is_some() {
            self.host.write(Stream::Err, ERASE_LINE.as_bytes()).await;
        }
        result
    }
}
