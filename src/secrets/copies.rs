//! Finding copies of secrets in a text, as written or encoded.

use std::collections::BTreeSet;
use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE};
use rustc_hash::FxHashSet;

use crate::source::Str;
use crate::value::PathStep;

const SHORTEST: usize = 8;

/// Long enough to be sought, but a report is full of them.
const COMMON: &[&str] = &[
    "administrator",
    "changeme",
    "database",
    "disabled",
    "kubernetes",
    "localhost",
    "password",
    "postgres",
    "required",
    "resource",
    "sensitive",
    "terraform",
    "username",
    "variable",
];

pub fn is_distinctive(text: &str) -> bool {
    let text = text.trim();
    text.chars().nth(SHORTEST - 1).is_some() && !COMMON.iter().any(|word| word.eq_ignore_ascii_case(text))
}

#[derive(Clone)]
pub struct Copies {
    /// `None` if there is too much to search for. Then any text may be a copy.
    searcher: Option<AhoCorasick>,
    /// The patterns from this one on are base64.
    first_base64: usize,
}

impl Copies {
    pub fn of(secrets: &FxHashSet<Str>) -> Copies {
        let (mut plain, mut base64) = (FxHashSet::default(), FxHashSet::default());
        for secret in secrets {
            let lines = secret.lines().map(str::trim).filter(|line| is_distinctive(line));
            for text in lines.chain([secret.as_str()]).collect::<BTreeSet<_>>() {
                plain.extend(spellings(text));
            }
            for text in BTreeSet::from([secret.to_string(), html_safe(&json_escaped(secret))]) {
                base64.extend(base64_cores(text.as_bytes()));
            }
        }
        // The other kinds search faster, but take far longer to build than a report takes to search.
        let mut builder = AhoCorasick::builder();
        builder.kind(Some(AhoCorasickKind::NoncontiguousNFA)).dense_depth(2);
        Copies { searcher: builder.build(plain.iter().chain(&base64)).ok(), first_base64: plain.len() }
    }

    /// Every copy, even those that overlap.
    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        let Some(searcher) = &self.searcher else { return std::iter::once(0..text.len()).collect() };
        let copies = searcher.find_overlapping_iter(text).map(|found| {
            if found.pattern().as_usize() < self.first_base64 { found.range() } else { with_edges(text, found.range()) }
        });
        copies.collect()
    }
}

fn spellings(text: &str) -> Vec<String> {
    if text.bytes().all(is_url_safe) {
        return vec![text.into()];
    }
    let (json, url) = (json_escaped(text), url_encoded(text));
    let jsonencoded = html_safe(&json);
    let index = PathStep::Key(text.into()).to_string();
    let hcl = index.strip_prefix("[\"").and_then(|key| key.strip_suffix("\"]")).unwrap_or(text);
    vec![text.into(), hcl.into(), json_escaped(&jsonencoded), jsonencoded, json, url.replace("%20", "+"), url]
}

fn json_escaped(text: &str) -> String {
    let quoted = serde_json::Value::from(text).to_string();
    quoted[1..quoted.len() - 1].into()
}

/// Terraform's JSON escapes these as well.
fn html_safe(json: &str) -> String {
    json.replace('<', "\\u003c").replace('>', "\\u003e").replace('&', "\\u0026")
}

fn is_url_safe(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte)
}

fn url_encoded(text: &str) -> String {
    text.bytes().map(|byte| if is_url_safe(byte) { char::from(byte).into() } else { format!("%{byte:02X}") }).collect()
}

/// Base64 spells three bytes at a time. For each alignment, these are the groups that the secret alone decides.
fn base64_cores(secret: &[u8]) -> impl Iterator<Item = String> {
    (0..3).filter_map(|skipped| secret.get(skipped..)).flat_map(|rest| {
        let groups = &rest[..rest.len() / 3 * 3];
        [STANDARD.encode(groups), URL_SAFE.encode(groups)]
    })
}

/// A core, with the group on either side, which may spell the secret's first or last bytes.
fn with_edges(text: &str, core: Range<usize>) -> Range<usize> {
    let is_base64 = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/-_".contains(byte);
    let before = text[..core.start].bytes().rev().take(4).take_while(is_base64).count();
    let after = text[core.end..].bytes().take(4).take_while(|byte| is_base64(byte) || *byte == b'=').count();
    core.start - before..core.end + after
}
