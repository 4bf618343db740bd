//! Parsing one of Terraform's files, and reporting what is wrong with the way that it was saved.

use super::grammar;
use crate::eval::Runtime;
use crate::files::{Unread, path};
use crate::finding::Finding;
use crate::rules::terraform;
use crate::source::{Fault, Source, Span, Tier};
use crate::syntax::{self, Block, Body, ExprKind, Shape};

const SAVE_AS_UTF8: &str = "save it as UTF-8";

/// A variables file's tree and its syntax errors.
pub fn parse_variables_file(runtime: &Runtime, path: &str) -> Result<(Body, Vec<Finding>), Unread> {
    parse_file(runtime, path, Tier::Input, &grammar::VALUES)
}

/// The tree and the syntax errors of the lock file in the runtime's folder. Both are empty if there is no such file.
pub fn parse_lock_file(runtime: &Runtime) -> (Body, Vec<Finding>) {
    let path = path::join(&runtime.folder, ".terraform.lock.hcl");
    parse_file(runtime, &path, Tier::Module, &grammar::VALUES).unwrap_or_default()
}

/// A file's tree and its syntax errors. The shape is needed only for JSON.
pub fn parse_file(runtime: &Runtime, path: &str, tier: Tier, shape: &Shape) -> Result<(Body, Vec<Finding>), Unread> {
    let bytes = runtime.files.bytes(path)?;
    let source = runtime.files.source(path, tier)?;
    let is_json = path.ends_with(".json");
    let (body, mut faults) = if is_json {
        syntax::parse_json_body(&source.text, source.base, shape)
    } else {
        syntax::parse_body(&source.text, source.base)
    };
    if let Some(limit) = faults.iter().find(|fault| fault.fatal) {
        runtime.halt(limit.clone());
    }
    if !faults.is_empty() && source.text.contains('\0') {
        return Ok((Body::default(), vec![binary_file(&bytes, &source)]));
    }

    let mut findings = Vec::new();
    match *bytes {
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => {
            findings.push(refuse_file(&source, "this file is UTF-16, which Terraform does not read", SAVE_AS_UTF8));
        }
        [0xEF, 0xBB, 0xBF, 0xEF, 0xBB, 0xBF, ..] => {
            findings.push(refuse_file(&source, "this file has two byte order marks", SAVE_AS_UTF8));
        }
        [0xEF, 0xBB, 0xBF, ..] if is_json => {
            let start = Span { start: source.base, end: source.base };
            let fault = Fault::new(start, "a JSON file cannot start with a byte order mark");
            faults.insert(0, fault.help(format!("{SAVE_AS_UTF8} without one")));
        }
        _ => {
            // Terraform lets bytes that are not UTF-8 pass in comments and in JSON's strings, and nowhere else.
            let bad_bytes = BadBytes::find(&bytes, &source);
            bad_bytes.reword_faults(&mut faults);
            if !is_json {
                faults.extend(bad_bytes.first_in_quotes(&body).map(not_utf8));
            }
        }
    }
    for fault in faults {
        let noticed_at = fault.origin;
        findings.push(Finding::from_fault(terraform::SYNTAX, fault).related(noticed_at, "still open here"));
    }
    Ok((body, findings))
}

/// It shows no snippet: with a NUL after each letter, a secret would be readable but not recognised.
fn binary_file(bytes: &[u8], source: &Source) -> Finding {
    if bytes.starts_with(b"\0GITCRYPT") {
        refuse_file(source, "this file is encrypted", "run git-crypt unlock first")
    } else {
        refuse_file(source, "this file has NUL bytes, as when PowerShell's >> has added UTF-16 to it", SAVE_AS_UTF8)
    }
}

fn refuse_file(source: &Source, message: &str, help: &str) -> Finding {
    Finding::about_file(terraform::SYNTAX, &source.name, message).help(help.to_string())
}

fn not_utf8(span: Span) -> Fault {
    Fault::new(span, "this text is not UTF-8").help(SAVE_AS_UTF8.to_string())
}

/// The bytes of a file that are not UTF-8.
struct BadBytes {
    /// Where decoding has put U+FFFD in their place, in order. The file may have that character of its own, too.
    offsets: Vec<u32>,
}

impl BadBytes {
    fn find(bytes: &[u8], source: &Source) -> BadBytes {
        let after_mark = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let mut offsets = Vec::new();
        let mut offset = source.base;
        for chunk in after_mark.utf8_chunks() {
            offset += chunk.valid().len() as u32;
            if !chunk.invalid().is_empty() {
                offsets.push(offset);
                offset += char::REPLACEMENT_CHARACTER.len_utf8() as u32;
            }
        }
        BadBytes { offsets }
    }

    /// Gives the real cause for each syntax error that starts at such a byte.
    fn reword_faults(&self, faults: &mut [Fault]) {
        for fault in faults {
            if self.offsets.binary_search(&fault.span.start).is_ok() {
                *fault = not_utf8(fault.span);
            }
        }
    }

    /// The first string that holds such a byte, or else the first label.
    fn first_in_quotes(&self, body: &Body) -> Option<Span> {
        if self.offsets.is_empty() {
            return None;
        }
        let strings = body.expressions().filter(|expr| matches!(expr.kind, ExprKind::String(_)));
        let labels = body.blocks.iter().flat_map(all_label_spans);
        strings.map(|string| string.span).chain(labels).find(|span| self.any_within(*span))
    }

    fn any_within(&self, span: Span) -> bool {
        let next = self.offsets.partition_point(|offset| *offset < span.start);
        self.offsets.get(next).is_some_and(|offset| *offset < span.end)
    }
}

/// The labels of a block and of all the blocks inside it.
fn all_label_spans(block: &Block) -> Vec<Span> {
    let mut spans: Vec<Span> = block.labels.iter().map(|label| label.span).collect();
    spans.extend(block.body.blocks.iter().flat_map(all_label_spans));
    spans
}
