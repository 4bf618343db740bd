//! Where hcl-rs does not read HCL as Terraform does.
//!
//! To add one, give it a case `hcl-rs/NAME` in `tests/cases/syntax.jsonl`, and run `make record`.

use std::collections::HashMap;
use std::sync::LazyLock;

use fancy_regex::Regex;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    OnlyWeRefuse,
    OnlyTheyRefuse,
    /// Both accept, and the trees differ only in the white space of strings.
    OtherSpace,
    OtherTree,
}

/// One way in which the parsers disagree about a text.
#[derive(Debug)]
pub struct Symptom {
    kind: Kind,
    /// From the parser that refuses.
    message: String,
    /// The text, with `‸` where that parser points.
    marked: String,
}

impl Symptom {
    pub fn new(kind: Kind, message: &str, text: &str, offset: usize) -> Symptom {
        let (before, after) = text.split_at(text.floor_char_boundary(offset));
        Symptom { kind, message: message.into(), marked: format!("{before}‸{after}") }
    }
}

pub struct Difference {
    pub name: &'static str,
    pub kind: Kind,
    /// A part of the symptom's message.
    message: &'static str,
    /// A regular expression for the symptom's marked text, or if it has no `‸`, for the text alone.
    pattern: &'static str,
}

impl Difference {
    pub fn explains_any(&self, symptoms: &[Symptom]) -> bool {
        symptoms.iter().any(|symptom| self.explains(symptom))
    }

    fn explains(&self, symptom: &Symptom) -> bool {
        let is_of_kind = symptom.kind == self.kind || (self.kind, symptom.kind) == (Kind::OtherTree, Kind::OtherSpace);
        if !is_of_kind || !symptom.message.contains(self.message) {
            return false;
        }
        let text = if self.pattern.contains('‸') { &symptom.marked } else { &symptom.marked.replace('‸', "") };
        // A text on which the search gives up is let through.
        COMPILED[self.name].is_match(text).unwrap_or(true)
    }
}

/// Each difference's pattern, by its name.
static COMPILED: LazyLock<HashMap<&str, Regex>> = LazyLock::new(|| {
    KNOWN.iter().map(|known| (known.name, Regex::new(known.pattern).expect("the pattern is valid"))).collect()
});

const fn they_accept(name: &'static str, message: &'static str, pattern: &'static str) -> Difference {
    Difference { name, kind: Kind::OnlyWeRefuse, message, pattern }
}

const fn they_refuse(name: &'static str, message: &'static str, pattern: &'static str) -> Difference {
    Difference { name, kind: Kind::OnlyTheyRefuse, message, pattern }
}

const fn they_misread(name: &'static str, kind: Kind, pattern: &'static str) -> Difference {
    Difference { name, kind, message: "", pattern }
}

/// A heredoc that hcl-rs ends at another line than Terraform does: the first line is the marker, or a later line holds
/// the marker and something more than indentation.
const ODD_HEREDOC: &str = concat!(
    r"<<-?([^\r\n<]+)\r?\n(?:[^\S\r\n]*\1",
    r"|(?s:.*\n)?(?:[ \t]*\1(?![A-Za-z0-9_-]|\r?\n)|[ \t]*[^\S \t\r\n][^\S\r\n]*\1))"
);

pub const KNOWN: &[Difference] = &[
    // hcl-rs accepts these, and Terraform does not.
    they_accept("line-break-in-quotes", "this quote is never closed", ""),
    they_accept("lone-carriage-return", "", r"\r(?!\n)"),
    they_accept("line-break-in-an-expression", "", r"‸\.?[ \t]*(/\*(?s:.*)\*/[ \t]*)?(\r?\n|#|//)"),
    they_accept("operator-on-the-next-line", "", r"\n[ \t]*(/\*(?s:.*)\*/[ \t]*)?‸[-.,?:=!<>+*/%&|\[(]"),
    they_accept("keyword-joined-to-a-name", "", r"‸(in|if|for)[^\s(\[{]"),
    they_accept("for-as-the-first-item", "", r"[\[{](\s|(#|//).*\n|/\*(?s:.*)\*/)*for[^ \t\n#/\w-]"),
    they_accept("keyword-joined-in-brackets", "this bracket is never closed", r"‸(?s:.*)for(?s:.*)\b(in|if)[\w-]"),
    they_accept("attribute-splat-twice", "one `.*` cannot follow another", ""),
    they_accept("two-indexes-with-dots", "these indexes read as one number", ""),
    they_accept("index-on-a-number", "this is not a number", r"‸\d[\deE+-]*(\.\d[\deE+-]*)?\.+[\deE]"),
    they_accept("text-after-a-marker", "", ODD_HEREDOC),
    they_accept("quote-in-a-directive", "this directive is never closed", r#"‸%\{(?s:.*)""#),
    they_accept("bad-escape-in-a-directive", "", r"%\{(?s:.*)‸\\"),
    // hcl-rs refuses these, and Terraform does not.
    they_refuse("byte-order-mark", "", "^\u{feff}"),
    they_refuse("number-beyond-a-float", "", r"\d[eE]\+?\d{3}|\d{200}"),
    they_refuse("odd-index-with-a-dot", "", r"\.\s*(0\d|\d+[eE][+-]?\d|\d{20})"),
    they_refuse("repeated-key", "redefined object key", ""),
    they_refuse("carriage-return-in-a-comment", "", r"(#|//)[^\n]*\r(?!\n)"),
    they_refuse("carriage-return-after-for", "", r"for\r\n"),
    they_refuse("line-break-in-a-loop", "", r"for(?s:.*)(\n[ \t]*‸|‸[ \t]*(\r?\n|#|//))"),
    they_refuse("line-break-in-a-directive", "", r"%\{[^}]*\n"),
    they_refuse("line-break-after-a-sign", "", r"[!-][ \t]*(/\*(?s:.*)\*/[ \t]*)?(\r?\n|#|//)"),
    they_refuse("other-space-around-a-marker", "", ODD_HEREDOC),
    they_refuse("deep-nesting", "at most", ""),
    // hcl-rs gives these another meaning than Terraform does.
    they_misread("strip-marker", Kind::OtherSpace, r"\{~|~\}"),
    they_misread("indented-heredoc", Kind::OtherSpace, "<<-"),
    they_misread("indented-heredoc-with-a-sequence", Kind::OtherTree, r"<<-(?s:.*)[$%]\{"),
    they_misread("point-before-an-exponent", Kind::OtherTree, r"\d\.[eE][+-]?\d"),
    they_misread("sign-before-a-traversal", Kind::OtherTree, r"-[ \t]*(/\*(?s:.*)\*/[ \t]*)?\d(?s:.*)[.\[]"),
    they_misread("escape-in-a-directive", Kind::OtherTree, r"%\{(?s:.*)\\"),
    they_misread("empty-heredoc", Kind::OtherTree, ODD_HEREDOC),
];
