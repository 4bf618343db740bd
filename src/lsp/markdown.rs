//! The Markdown of hovers and completions.

use gen_lsp_types::{MarkupContent, MarkupKind};

/// Its fence is longer than any run of backticks in the code, which may hold users' names.
pub fn code_block(code: &str) -> String {
    let longest = code.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}hcl\n{code}\n{fence}")
}

/// Users' text, which must not become links or images.
pub fn plain(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.trim().chars() {
        escaped.extend("\\`*_[]<>#&~|".contains(character).then_some('\\'));
        escaped.push(character);
    }
    escaped
}

/// For an editor that wants plain text, this undoes `code_block` and `plain`.
pub fn markup(markdown: String, wants_plain: bool) -> MarkupContent {
    if !wants_plain {
        return MarkupContent { kind: MarkupKind::Markdown, value: markdown };
    }
    let (mut lines, mut fence) = (Vec::new(), None);
    for line in markdown.lines() {
        match fence {
            Some(closer) if line == closer => fence = None,
            Some(_) => lines.push(line.into()),
            None if line.starts_with("```") => fence = line.strip_suffix("hcl"),
            None => lines.push(line.split(r"\\").map(|part| part.replace('\\', "")).collect::<Vec<_>>().join(r"\")),
        }
    }
    MarkupContent { kind: MarkupKind::PlainText, value: lines.join("\n") }
}
