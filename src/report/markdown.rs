//! A comment for a pull request. Users' text goes in code blocks, where no markup, link or mention is live.

use super::redacted::Redacted;
use super::{counted, exception, text, wording};
use crate::plan::Counts;

/// GitHub's limit for a comment is 65,536 characters. The rest is for the closing lines, and for a pipeline's own.
const COMMENT_BYTES: usize = 64_000;

/// So that one long message does not crowd out the others.
const BLOCK_BYTES: usize = 4000;

/// So that the exceptions leave room for the findings.
const EXCEPTIONS_BYTES: usize = 32_000;

pub fn render(report: &Redacted) -> String {
    let verdict = match (report.blocks, report.checked.undecided) {
        (true, _) => "blocked".into(),
        (false, 0) => "passed".into(),
        (false, undecided) => format!("nothing blocks, {undecided} undecided"),
    };
    let mut comment = format!("### tfgate: {verdict}\n\n{}\n\n", wording::summary(report));
    comment.extend(report.checked.changes.as_ref().map(changes));
    comment += &exceptions(report);

    let mut findings = report.gravest_first().peekable();
    while let Some(finding) = findings.peek() {
        let block = code_block(&text::finding(finding, report, false), BLOCK_BYTES);
        if comment.len() + block.len() > COMMENT_BYTES {
            break;
        }
        comment += &block;
        findings.next();
    }
    let (blocking, others): (Vec<_>, Vec<_>) = findings.partition(|finding| report.is_blocked_by(finding));
    if blocking.len() + others.len() > 0 {
        let left_out = counted(blocking.len() + others.len(), "more finding", "more findings");
        comment += &format!("**Left out for length: {left_out}, {} blocking.** ", blocking.len());
        comment += "Every other format lists them all.";
    }
    comment.trim_end().to_string() + "\n"
}

fn changes(counts: &Counts) -> String {
    let rows: String = wording::actions(counts).iter().map(|(count, verb)| format!("| {verb} | {count} |\n")).collect();
    if rows.is_empty() {
        return "The plan changes no resources.\n\n".into();
    }
    let destroyed = match counts.objects_destroyed {
        0 => String::new(),
        count => format!("**The plan destroys {}.**\n\n", counted(count, "object", "objects")),
    };
    format!("| Change | Resources |\n|---|--:|\n{rows}\n{destroyed}")
}

fn exceptions(report: &Redacted) -> String {
    if report.exceptions.is_empty() {
        return String::new();
    }
    let text = exception::lines(&report.exceptions).join("\n");
    format!("**Exceptions to mandatory policies**\n\n{}", code_block(&text, EXCEPTIONS_BYTES))
}

fn code_block(text: &str, most_bytes: usize) -> String {
    let (shown, rest) = text.split_at(text.floor_char_boundary(most_bytes));
    let longest_run = shown.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    let cut = if rest.is_empty() { "" } else { "… (the rest is left out for length)" };
    format!("{fence}text\n{}{cut}\n{fence}\n\n", shown.trim_end())
}
