//! What is shown while fetching: one line that changes on a terminal, and a line for each download in a log.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

use crate::driver::progress::ERASE_LINE;
use crate::host::{Host, Stream};
use crate::module::config::Package;
use crate::report::printable;
use crate::secrets::Secrets;

/// A line that wraps cannot be erased.
const TERMINAL_COLUMNS: usize = 79;

pub struct Progress<'a> {
    host: &'a dyn Host,
    secrets: Secrets,
    /// It grows as fetched modules turn out to call others.
    expected_count: Cell<usize>,
    /// The names of the packages whose download has started.
    started: RefCell<BTreeSet<String>>,
}

impl<'a> Progress<'a> {
    pub fn new(host: &'a dyn Host) -> Progress<'a> {
        let secrets = Secrets::of_invocation(&[], host.context().env.iter());
        Progress { host, secrets, expected_count: Cell::new(0), started: RefCell::default() }
    }

    pub fn expect_downloads(&self, count: usize) {
        self.expected_count.set(self.expected_count.get() + count);
    }

    /// Each package is named once, however often it is tried.
    pub async fn download_started(&self, package: &Package) {
        if !self.started.borrow_mut().insert(package.name.clone()) {
            return;
        }
        let number = self.started.borrow().len();
        let text = format!("fetching {number} of {}: {}", self.expected_count.get(), package.shown);
        if self.host.context().wants_progress() { self.on_terminal(&text).await } else { self.line(&text).await }
    }

    /// A line that stays.
    pub async fn line(&self, text: &str) {
        self.erase().await;
        self.host.write(Stream::Err, format!("{}\n", self.safe(text)).as_bytes()).await;
    }

    /// A line that the next one replaces. A log does not get it.
    pub async fn on_terminal(&self, text: &str) {
        if self.host.context().wants_progress() {
            let start: String = self.safe(text).chars().take(TERMINAL_COLUMNS).collect();
            self.host.write(Stream::Err, format!("{ERASE_LINE}{start}").as_bytes()).await;
        }
    }

    pub async fn erase(&self) {
        self.on_terminal("").await;
    }

    fn safe(&self, text: &str) -> String {
        printable(&self.secrets.clean(text))
    }
}
