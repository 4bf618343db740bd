//! One text, through every reader of HCL and JSON, and through hcl-rs and serde_json for a second opinion.

#![no_main]

mod hcl_rs;

use libfuzzer_sys::fuzz_target;
use serde_json::value::RawValue;
use tfgate::source::{Fault, Span};
use tfgate::syntax::{self, Body, Expr, ExprKind, Shape, Strings, write};
use tfgate::value::json::{self, Raw, Reader};

const BASE: u32 = 1000;

static VALUES: Shape = Shape { blocks: &[], strings: Strings::Literal, except: &[] };
static MODULE: Shape = Shape {
    blocks: &[("locals", 0, &MODULE), ("variable", 1, &MODULE), ("resource", 2, &MODULE), ("dynamic", 1, &DYNAMIC)],
    strings: Strings::Template,
    except: &[("type", Strings::Expression), ("description", Strings::Literal)],
};
static DYNAMIC: Shape = Shape { blocks: &[("content", 0, &MODULE)], strings: Strings::Template, except: &[] };

fuzz_target!(init: hcl_rs::check_known_differences(), |input: &[u8]| {
    let text = &*String::from_utf8_lossy(input);
    let native = Reading { text, is_exact: true };
    native.file(syntax::parse_body(text, BASE));
    native.expression(syntax::parse_expression(text, BASE));
    native.expression(syntax::parse_template(text, BASE));
    native.file(syntax::parse_json_body(text, BASE, &VALUES));
    Reading { text, is_exact: !text.contains('\\') }.file(syntax::parse_json_body(text, BASE, &MODULE));
    scan(text);
    hcl_rs::compare(text);
    hcl_rs::compare(&format!("a = {text}\n"));
    write_and_read(text);
});

struct Reading<'a> {
    text: &'a str,
    /// Spans within a JSON string fall early after an escape.
    is_exact: bool,
}

impl Reading<'_> {
    fn file(&self, (body, faults): (Body, Vec<Fault>)) {
        self.names(&body);
        self.parts(body.expressions(), &faults);
    }

    fn expression(&self, (expr, faults): (Expr, Vec<Fault>)) {
        self.parts(expr.walk(), &faults);
    }

    fn names(&self, body: &Body) {
        body.attributes.iter().for_each(|attribute| self.place(attribute.name.span));
        for block in &body.blocks {
            self.place(block.span);
            self.place(block.header());
            self.names(&block.body);
        }
    }

    fn parts<'a>(&self, all: impl Iterator<Item = &'a Expr>, faults: &[Fault]) {
        faults.iter().flat_map(|fault| [fault.span, fault.origin.or(fault.span)]).for_each(|span| self.place(span));
        for expr in all {
            self.place(expr.span);
            if faults.is_empty() {
                assert!(expr.kind != ExprKind::Invalid, "something is broken, and no fault says so");
                assert!(expr.children().iter().all(|child| expr.span.contains(child.span)), "a part lies outside");
            }
        }
    }

    fn place(&self, span: Span) {
        let whole = Span { start: BASE, end: BASE + self.text.len() as u32 };
        assert!(whole.contains(span) && span.start <= span.end, "{span:?} is not within the text");
        let is_on_boundary = |at: u32| self.text.is_char_boundary((at - BASE) as usize);
        assert!(
            !self.is_exact || is_on_boundary(span.start) && is_on_boundary(span.end),
            "{span:?} splits a character"
        );
    }
}

/// Our scanner finds the value that serde_json finds, and what decodes is JSON.
fn scan(text: &str) {
    let mut reader = Reader::new(text);
    let ours = reader.read::<Raw>().filter(|_| text[reader.offset..].trim_matches([' ', '\t', '\r', '\n']).is_empty());
    let theirs = serde_json::from_str::<&RawValue>(text).ok();
    let may_be_too_deep = text.matches(['[', '{']).count() > 200;
    assert!(ours.map(Raw::text) == theirs.map(RawValue::get) || may_be_too_deep, "the scanner and serde_json differ");
    assert!(json::decode(text).is_err() || theirs.is_some());
}

/// What hcl-rs writes for a string, we read back as that string.
fn write_and_read(text: &str) {
    let (read, faults) = syntax::parse_expression(&write::string(text), BASE);
    assert!(faults.is_empty() && read.kind == ExprKind::String(text.into()), "a string changes when it is written");
}
