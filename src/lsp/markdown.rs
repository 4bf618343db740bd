//! The Markdown of hovers and completions.

use gen_lsp_types::{MarkupContent, MarkupKind};

const SPECIAL_CHARACTERS: &str = "\\`*_[]<>#&~|";

/// A block of HCL. Its fence is longer than any run of backticks in the code, which may hold users' names.
pub fn code_block(code: &str) -> String {
    let runs_of_backticks = code.split(|character| character != '`');
    let longest_run = runs_of_backticks.map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}hcl\n{code}\n{fence}")
}

/// A user's text, escaped so that it cannot become a link or an image.
pub fn escaped(text: &str) -> String {
    let mut markdown = String::new();
    for character in text.trim().chars() {
        if SPECIAL_CHARACTERS.contains(character) {
            markdown.push('\\');
        }
        markdown.push(character);
    }
    markdown
}

pub fn markup(markdown: String, wants_plain_text: bool) -> MarkupContent {
    if wants_plain_text {
        MarkupContent { kind: MarkupKind::PlainText, value: plain_text(&markdown) }
    } else {
        MarkupContent { kind: MarkupKind::Markdown, value: markdown }
    }
}

/// Undoes `code_block` and `escaped`.
fn plain_text(markdown: &str) -> String {
    let mut lines = Vec::new();
    let mut open_fence = None;
    for line in markdown.lines() {
        match open_fence {
            Some(fence) if line == fence => open_fence = None,
            Some(_) => lines.push(line.to_string()),
            None if line.starts_with("```") => open_fence = line.strip_suffix("hcl"),
            None => lines.push(unescaped(line)),
        }
    }
    lines.join("\n")
}

fn unescaped(line: &str) -> String {
    let mut text = String::new();
    let mut characters = line.chars();
    while let Some(character) = characters.next() {
        if character == '\\' {
            text.extend(characters.next());
        } else {
            text.push(character);
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::code_block;

    #[test]
    fn no_text_ends_a_code_block() {
        assert_eq!(code_block("a"), "```hcl\na\n```");
        assert_eq!(code_block("a\n```\n![i](x)"), "````hcl\na\n```\n![i](x)\n````");
    }
}
