//! One of Terraform's files as a tree, with what is wrong in the way that it was saved.

use std::str::Utf8Chunk;

use super::grammar;
use crate::eval::Runtime;
use crate::files::{Unread, path};
use crate::finding::Finding;
use crate::rules::terraform;
use crate::source::{Fault, Source, Span, Tier};
use crate::syntax::{self, Block, Body, ExprKind, Shape};

const CURE: &str = "save it as UTF-8";

pub fn parse_variables_file(runtime: &Runtime, path: &str) -> Result<(Body, Vec<Finding>), Unread> {
    parse_file(runtime, path, Tier::Input, &grammar::VALUES)
}

/// That of the runtime's folder. It is empty if there is none.
pub fn parse_lock_file(runtime: &Runtime) -> (Body, Vec<Finding>) {
    parse_file(runtime, &path::join(&runtime.folder, ".terraform.lock.hcl"), Tier::Module, &grammar::VALUES)
        .unwrap_or_default()
}

/// A file's tree and its syntax errors. The shape is needed only for JSON.
pub fn parse_file(runtime: &Runtime, path: &str, tier: Tier, shape: &Shape) -> Result<(Body, Vec<Finding>), Unread> {
    let (bytes, source) = (runtime.files.bytes(path)?, runtime.files.source(path, tier)?);
    let is_json = path.ends_with(".json");
    let (body, mut faults) = match is_json {
        true => syntax::parse_json_body(&source.text, source.base, shape),
        false => syntax::parse_body(&source.text, source.base),
    };
    faults.iter().filter(|fault| fault.fatal).for_each(|fault| runtime.halt(fault.clone()));
    let refusal = |message: &str, cure: &str| Finding {
        file: Some(source.name.clone()),
        ..Finding::new(terraform::SYNTAX, Span::NONE, message).help(cure.to_string())
    };
    if !faults.is_empty() && source.text.contains('\0') {
        // No snippet: with a NUL after each letter, a secret would be readable but not recognised.
        let finding = match bytes.starts_with(b"\0GITCRYPT") {
            true => refusal("this file is encrypted", "run git-crypt unlock first"),
            false => refusal("this file has NUL bytes, as when PowerShell's >> has added UTF-16 to it", CURE),
        };
        return Ok((Body::default(), vec![finding]));
    }
    let mut findings = Vec::new();
    match *bytes {
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => {
            findings.push(refusal("this file is UTF-16, which Terraform does not read", CURE));
        }
        [0xEF, 0xBB, 0xBF, 0xEF, 0xBB, 0xBF, ..] => findings.push(refusal("this file has two byte order marks", CURE)),
        [0xEF, 0xBB, 0xBF, ..] if is_json => {
            let start = Span { start: source.base, end: source.base };
            let fault = Fault::new(start, "a JSON file cannot start with a byte order mark");
            faults.insert(0, fault.help(format!("{CURE} without one")));
        }
        _ => blame_encoding(&bytes, &source, (!is_json).then_some(&body), &mut faults),
    }
    findings.extend(faults.into_iter().map(|fault| {
        let noticed = fault.origin;
        Finding::from_fault(terraform::SYNTAX, fault).related(noticed, "still open here")
    }));
    Ok((body, findings))
}

/// Terraform lets bytes that are not UTF-8 pass in comments and in JSON's strings, and nowhere else.
fn blame_encoding(bytes: &[u8], source: &Source, native: Option<&Body>, faults: &mut Vec<Fault>) {
    let garbled = replacement_offsets(bytes, source);
    if garbled.is_empty() {
        return;
    }
    let is_garbled =
        |span: &Span| garbled.get(garbled.partition_point(|at| *at < span.start)).is_some_and(|at| *at < span.end);
    let fault = |span| Fault::new(span, "this text is not UTF-8").help(CURE.to_string());
    for stumble in faults.iter_mut().filter(|it| garbled.binary_search(&it.span.start).is_ok()) {
        *stumble = fault(stumble.span);
    }
    if let Some(body) = native {
        let strings = body.expressions().filter(|expr| matches!(expr.kind, ExprKind::String(_)));
        let mut texts = strings.map(|string| string.span).chain(body.blocks.iter().flat_map(labels));
        faults.extend(texts.find(is_garbled).map(fault));
    }
}

/// Where decoding has put U+FFFD for such bytes. The file may have that character of its own, too.
fn replacement_offsets(bytes: &[u8], source: &Source) -> Vec<u32> {
    let mut end = source.base;
    let offset = |chunk: Utf8Chunk| {
        let at = end + chunk.valid().len() as u32;
        end = at + char::REPLACEMENT_CHARACTER.len_utf8() as u32;
        (!chunk.invalid().is_empty()).then_some(at)
    };
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).utf8_chunks().filter_map(offset).collect()
}

fn labels(block: &Block) -> Vec<Span> {
    block.labels.iter().map(|label| label.span).chain(block.body.blocks.iter().flat_map(labels)).collect()
}
