//! Shows how far a step has come, on standard error.

use std::io::{self, Write};
use std::time::{Duration, Instant};

const TERMINAL_INTERVAL: Duration = Duration::from_millis(100);
/// A log gets a new line each time, so it gets few.
const LOG_INTERVAL: Duration = Duration::from_secs(15);
const CLEAR_LINE: &str = "\r\x1b[K";

pub struct Progress {
    label: String,
    total: usize,
    done: usize,
    is_terminal: bool,
    last_shown: Instant,
}

impl Progress {
    pub fn new(label: String, total: usize, is_terminal: bool) -> Progress {
        Progress { label, total, done: 0, is_terminal, last_shown: Instant::now() }
    }

    pub fn advance(&mut self) {
        self.done += 1;
        let (interval, before, after) =
            if self.is_terminal { (TERMINAL_INTERVAL, CLEAR_LINE, "") } else { (LOG_INTERVAL, "", "\n") };
        if self.last_shown.elapsed() >= interval {
            self.last_shown = Instant::now();
            let _ = write!(io::stderr(), "{before}  {}: {} of {}{after}", self.label, self.done, self.total);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.is_terminal {
            let _ = write!(io::stderr(), "{CLEAR_LINE}");
        }
    }
}

pub fn say(line: &str) {
    let _ = writeln!(io::stderr(), "{}", crate::report::printable(line));
}
