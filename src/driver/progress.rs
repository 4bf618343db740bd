//! One line on the terminal while a long check runs.

use super::Workspace;
use crate::host::Stream;

pub const ERASE_LINE: &str = "\r\u{1b}[K";

/// A smaller plan is checked before anyone could read the line.
const SLOW_PLAN_BYTES: usize = 8 << 20;

pub fn of_many(index: usize, count: usize) -> Option<String> {
    (count > 1).then(|| format!("checking {} of {count}", index + 1))
}

pub fn of_plan(bytes: usize) -> Option<String> {
    (bytes >= SLOW_PLAN_BYTES).then(|| format!("checking a plan of {} MiB", bytes >> 20))
}

/// Shows the line for as long as the work takes.
pub async fn show_during<T>(workspace: &Workspace<'_>, line: Option<String>, work: impl Future<Output = T>) -> T {
    let Some(line) = line else { return work.await };
    if !workspace.options.shows_progress {
        return work.await;
    }
    workspace.host.write(Stream::Err, format!("{ERASE_LINE}{line}").as_bytes()).await;
    let result = work.await;
    workspace.host.write(Stream::Err, ERASE_LINE.as_bytes()).await;
    result
}
