//! Events, as people read them.

use anstyle::{AnsiColor, Style};

use super::{Change, Event, Happening, Outcome};
use crate::host::Stream;
use crate::report::printable;
use crate::syntax::write;

/// As wide as the time before a step.
const MARGIN: &str = "       ";

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const GREEN: Style = AnsiColor::Green.on_default().bold();
const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
const RED: Style = AnsiColor::Red.on_default().bold();

impl Event {
    /// Whole lines, and where they go: results to standard output, and progress to standard error.
    pub fn text(&self) -> (Stream, String) {
        let seconds = self.elapsed as u64;
        let time = self.paint(DIM, &format!("{:>2}:{:02}", seconds / 60, seconds % 60));
        let timed = |style, text: &str| format!("{time}  {}\n", self.paint(style, text));
        match &self.happening {
            Happening::Step { message, .. } => (Stream::Err, timed(BOLD, message)),
            Happening::Waiting { .. } => (Stream::Err, timed(DIM, "still running")),
            Happening::Log { line, .. } => {
                (Stream::Err, format!("{MARGIN}{} {}\n", self.paint(DIM, "│"), printable(line)))
            }
            Happening::Note { message } => {
                (Stream::Err, format!("{MARGIN}{} {}\n", self.paint(YELLOW, "note:"), printable(message)))
            }
            Happening::Report { text, .. } => (Stream::Out, indented(text)),
            Happening::Changes { changes } => (Stream::Out, changes.iter().map(|change| self.change(change)).collect()),
            Happening::Retry { attempt, attempts, interval, reason } => {
                let text = format!("{}; try {} of {attempts} starts in {interval}s", &**reason, attempt + 1);
                (Stream::Err, timed(YELLOW, &text))
            }
            Happening::Output { name, text, .. } => (Stream::Out, indented(&write::attribute(&printable(name), text))),
            Happening::Done { outcome: Outcome::Error, message, help } => {
                let help = help.iter().map(|help| format!("  help: {}\n", printable(help))).collect::<String>();
                (Stream::Err, format!("{} {}\n{help}", self.paint(RED, "error:"), printable(message)))
            }
            Happening::Done { outcome, message, .. } => {
                (Stream::Out, timed(if outcome.status() == 0 { GREEN } else { RED }, message))
            }
        }
    }

    fn change(&self, Change { address, actions, attributes }: &Change) -> String {
        let (style, sign) = match actions[..] {
            ["create"] => (GREEN, "+"),
            ["delete"] => (RED, "-"),
            _ if actions.contains(&"delete") => (RED, "±"),
            _ => (YELLOW, "~"),
        };
        let verb = actions.join(", ").replace("delete, create", "replace").replace("create, delete", "replace");
        let action = self.paint(style, &format!("{sign} {:7}", verb.replace("delete", "destroy")));
        let names: Vec<&str> = attributes.iter().map(|name| &**name).collect();
        let names = if names.is_empty() { String::new() } else { self.paint(DIM, &format!("  {}", names.join(", "))) };
        format!("{MARGIN}{action} {}{names}\n", printable(address))
    }

    fn paint(&self, style: Style, text: &str) -> String {
        let style = if self.colour { style } else { Style::new() };
        format!("{style}{}{style:#}", printable(text))
    }
}

fn indented(text: &str) -> String {
    text.lines().flat_map(|line| [if line.is_empty() { "" } else { MARGIN }, line, "\n"]).collect()
}
