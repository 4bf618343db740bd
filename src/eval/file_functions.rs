//! The functions that look at files.

use std::rc::Rc;

use super::Evaluator;
use super::functions::{self, CallError, Outcome};
use crate::files::{Node, PrefetchFilter, Unread, path};
use crate::host::{HostError, Kind};
use crate::limits::{self, Limit};
use crate::matcher::Matcher;
use crate::meter;
use crate::release::feature;
use crate::source::Span;
use crate::value::{Marks, Type, Value};

pub const NAMES: [&str; 12] = [
    "abspath",
    "file",
    "filebase64",
    "filebase64sha256",
    "filebase64sha512",
    "fileexists",
    "filemd5",
    "fileset",
    "filesha1",
    "filesha256",
    "filesha512",
    "pathexpand",
];

/// No system has longer paths, and none says so in the same way.
const LONGEST_PATH: usize = 1 << 15;

impl Evaluator<'_> {
    pub(super) fn file_function(&mut self, name: &str, given: &[Value], span: Span) -> Outcome {
        let (count, ty) = match name {
            "fileset" => (2, Type::set(Type::String)),
            "fileexists" => (1, Type::Bool),
            _ => (1, Type::String),
        };
        if given.len() != count {
            return Err(CallError::new(format!("it cannot take {} arguments", given.len())));
        }
        let converted = given.iter().enumerate().map(|(at, value)| {
            let refusal =
                || CallError::argument(at, format!("argument {} must be a string, not {}", at + 1, value.describe()));
            value.convert(&Type::String).ok().filter(|text| !text.is_null()).ok_or_else(refusal)
        });
        let converted = converted.collect::<Outcome<Vec<Value>>>()?;
        let marks = converted.iter().fold(Marks::empty(), |marks, value| marks | value.marks);
        let Some(texts) = converted.iter().map(|value| value.as_str()).collect::<Option<Vec<_>>>() else {
            return Ok(Value::unknown(ty).not_null().marked(marks));
        };
        if texts.iter().any(|text| text.len() > LONGEST_PATH) {
            return Ok(Value::unseen(ty).marked(marks));
        }
        meter::afford(texts.iter().map(|text| 4 * text.len()).sum())?;
        let result = match name {
            "abspath" | "fileset" if !self.runtime.may_rely_on_checkout() => None,
            "abspath" => Some(Value::string(self.absolute(texts[0]))),
            // The home folder here need not be the one where Terraform runs.
            "pathexpand" => Some(Value::string(texts[0].clone())).filter(|_| !texts[0].starts_with('~')),
            "file" => self.read_text(texts[0], span)?.map(|(_, text)| text),
            "fileexists" => self.exists(texts[0], span)?,
            "fileset" => self.fileset(texts[0], texts[1], span)?,
            "filebase64" => self.digest(name, texts[0], span)?,
            _ => self.hash(name, texts[0], span)?,
        };
        Ok(result.unwrap_or_else(|| Value::unseen(ty).not_null()).marked(marks))
    }

    fn locate(&self, written: &str) -> Option<String> {
        match written.strip_prefix('~') {
            Some(rest) => Some(path::join(self.runtime.home.as_deref()?, &format!("./{rest}"))),
            None => Some(self.runtime.with_stand_in(&self.absolute(written))),
        }
    }

    /// A policy's paths go by their text alone, since its folder is no program's working folder.
    fn absolute(&self, written: &str) -> String {
        if self.scope.is_policy() {
            path::join(&self.runtime.folder, written)
        } else {
            self.runtime.files.locate_from(&self.runtime.folder, written)
        }
    }

    /// What is at a path, or `None` where we cannot or may not look.
    fn look(&self, path: Option<&str>, kind: Kind, span: Span) -> Option<Result<Node, HostError>> {
        meter::spend(10 * meter::EXPRESSION);
        let node = path.map_or(Err(Unread::Outside), |path| self.runtime.files.node(path));
        if let Some(path) = path
            && self.runtime.leaves_to_pipeline(path, kind, span)
        {
            return None;
        }
        match node {
            Ok(node) => Some(Ok(node)),
            Err(Unread::Failed(HostError::NotFound)) if !self.runtime.may_rely_on_checkout() => None,
            Err(Unread::Failed(error)) => Some(Err(error)),
            Err(Unread::Pending) => None,
            Err(Unread::Past(Limit::File)) => Some(Err(HostError::TooLarge)),
            Err(Unread::Past(limit)) => {
                self.runtime.halt(limit.at(span));
                None
            }
            Err(Unread::Outside) => {
                self.runtime.refused_reads.borrow_mut().insert(span);
                None
            }
        }
    }

    /// In a reusable module, a path that does not come from `path.module` starts from a folder that we do not know.
    fn may_start_from_caller(&self, written: &str, call: Span) -> bool {
        if !self.runtime.has_unknown_caller.get() {
            return false;
        }
        let Some(source) = self.runtime.files.sources.find(call) else { return false };
        // The root's `path.module` is a dot, which may have reached the call through a local.
        let code = source.slice(call);
        let has_computed_dot = written.starts_with("./") && !code.contains("\"./");
        !has_computed_dot && !code.contains("path.module")
    }

    fn read(&self, written: &str, span: Span) -> Outcome<Option<(String, Rc<[u8]>)>> {
        let path = self.locate(written);
        match self.look(path.as_deref(), Kind::File, span) {
            None => Ok(None),
            Some(Ok(Node::File(bytes))) => {
                meter::afford(bytes.len() / 4)?;
                Ok(path.map(|path| (path, bytes)))
            }
            Some(Ok(Node::Folder(_))) => Err(CallError::argument(0, HostError::IsADirectory.to_string())),
            Some(Err(HostError::TooLarge)) => Err(Limit::File.into()),
            Some(Err(HostError::NotFound)) if self.may_start_from_caller(written, span) => Ok(None),
            Some(Err(error)) => Err(CallError::argument(0, format!("the file cannot be read: {error}"))),
        }
    }

    fn digest(&self, function: &str, written: &str, span: Span) -> Outcome<Option<Value>> {
        let digest = functions::digest_function(&function["file".len()..]);
        Ok(self.read(written, span)?.zip(digest).map(|((_, bytes), digest)| Value::string(digest(&bytes))))
    }

    /// What is hashed is often an archive, which may be too large to load, and which every instance may ask about.
    fn hash(&self, function: &str, written: &str, span: Span) -> Outcome<Option<Value>> {
        if let Some(Err(HostError::TooLarge)) = self.look(self.locate(written).as_deref(), Kind::File, span) {
            return Ok(None);
        }
        let call = format!("{function} {written}");
        if let Some(known) = self.runtime.hashes.borrow().get(&call) {
            return Ok(Some(known.clone()));
        }
        let hash = self.digest(function, written, span)?;
        Ok(hash.inspect(|hash| _ = self.runtime.hashes.borrow_mut().insert(call, hash.clone())))
    }

    /// A file's absolute path, and its contents.
    pub(super) fn read_text(&self, written: &str, span: Span) -> Outcome<Option<(String, Value)>> {
        let Some((path, bytes)) = self.read(written, span)? else { return Ok(None) };
        let text =
            str::from_utf8(&bytes).map_err(|_| CallError::argument(0, "the file is not UTF-8; use filebase64()"))?;
        Ok(Some((path, Value::string(text))))
    }

    fn exists(&self, written: &str, span: Span) -> Outcome<Option<Value>> {
        match self.look(self.locate(written).as_deref(), Kind::File, span) {
            None => Ok(None),
            Some(Ok(Node::File(_)) | Err(HostError::TooLarge)) => Ok(Some(true.into())),
            Some(Err(HostError::NotFound)) if self.may_start_from_caller(written, span) => Ok(None),
            Some(Err(HostError::NotFound)) => Ok(Some(false.into())),
            Some(Ok(Node::Folder(_))) => Err(CallError::argument(0, HostError::IsADirectory.to_string())),
            Some(Err(error)) => Err(CallError::argument(0, error.to_string())),
        }
    }

    fn fileset(&self, folder: &str, pattern: &str, span: Span) -> Outcome<Option<Value>> {
        let base = path::join(&self.runtime.folder, folder);
        // The search starts from the part of the pattern that has no wildcard, which may lead upwards.
        // An absolute folder is read as the working folder's system reads it, so that it keeps a share.
        let anchor = if path::is_absolute(folder) { self.runtime.folder.as_str() } else { "." };
        let pattern = path::join(anchor, &format!("{}/{pattern}", path::join(anchor, folder).trim_end_matches('/')));
        let fixed = pattern[..pattern.find(['*', '?', '[', '{', '\\']).unwrap_or(pattern.len())]
            .rfind('/')
            .map_or(0, |at| at + 1);
        let (start, pattern) = pattern.split_at(fixed);
        meter::afford(10_000 + 500 * pattern.len())?;
        let glob = globset::GlobBuilder::new(pattern)
            .literal_separator(true)
            .backslash_escape(true)
            .empty_alternates(true)
            .build();
        let is_unclosed =
            |part: &str| [('{', '}'), ('[', ']')].iter().any(|(open, close)| part.rfind(*open) > part.rfind(*close));
        let has_unclosed_part = pattern.split('/').any(is_unclosed)
            && (is_unclosed(pattern) || !self.runtime.has(feature::SLASH_IN_ALTERNATIVES));
        if !pattern.contains('\\') && has_unclosed_part {
            return Err(CallError::argument(1, "the pattern has a [ or { that is not closed before a / or the end"));
        }
        // Terraform takes the ! in a class for an ordinary character, which this library cannot.
        let Some(matcher) = glob.ok().filter(|_| !pattern.contains("[!")).and_then(|glob| Matcher::glob(&glob)) else {
            return Ok(None);
        };
        let deepest = if pattern.contains("**") { limits::NESTING } else { pattern.matches('/').count() };

        let top = self.runtime.with_stand_in(&self.absolute(start));
        let top_as_written = path::join(&self.runtime.folder, start);
        let (mut found, mut is_complete, mut queue) = (Vec::new(), true, vec![(String::new(), 0)]);
        while let Some((within, depth)) = queue.pop() {
            let entries = match self.look(Some(&path::join(&top, &within)), Kind::Directory, span) {
                Some(Ok(Node::Folder(entries))) => entries,
                other => {
                    is_complete &= other.is_some();
                    continue;
                }
            };
            for entry in entries.iter() {
                let name = format!("{within}{}", entry.name);
                meter::afford(matcher.steps_for(name.len()).saturating_add(10 * meter::EXPRESSION))?;
                let whole = path::join(&top, &name);
                let is_file = match entry.kind {
                    Kind::Link => match self.look(Some(&whole), Kind::File, span) {
                        Some(Ok(Node::File(_)) | Err(HostError::TooLarge)) => true,
                        Some(Err(_)) => false,
                        // A link to a folder can lead in a circle, so what lies behind it stays unknown.
                        target => {
                            is_complete &= depth == deepest && (target.is_some() || !matcher.is_match(&name));
                            false
                        }
                    },
                    kind => kind == Kind::File,
                };
                if is_file && matcher.is_match(&name) {
                    found.push(Value::string(path::relative(&base, &path::join(&top_as_written, &name))));
                } else if entry.kind == Kind::Directory && depth < deepest {
                    queue.push((name + "/", depth + 1));
                }
            }
        }
        if !is_complete && self.runtime.files.is_waiting() {
            self.runtime.files.request_tree(&top, foresight(top.clone(), matcher, deepest));
        }
        Ok(is_complete.then(|| Value::set(Type::String, found)))
    }
}

/// The folders that a search will enter, and the data files that it will find, which are nearly always read next.
fn foresight(top: String, matcher: Matcher, deepest: usize) -> PrefetchFilter {
    Rc::new(move |kind, whole| {
        let name = path::relative(&top, whole);
        match kind {
            Kind::Directory => name.matches('/').count() < deepest,
            _ => [".yaml", ".yml", ".json"].iter().any(|ending| name.ends_with(ending)) && matcher.is_match(&name),
        }
    })
}
