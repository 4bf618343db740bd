//! The meanings here are Terraform 1.15's.

use super::*;
use crate::limits;
use crate::source::{Sources, Span};

/// A tree in prefix notation.
fn show(expr: &Expr) -> String {
    let head = match &expr.kind {
        ExprKind::String(text) => return format!("{text:?}"),
        ExprKind::Number(text) | ExprKind::Variable(text) => return text.to_string(),
        ExprKind::Traversal(source, steps) => {
            let steps = steps.iter().map(|step| match step {
                Step::Attribute(name) => format!(".{}", name.text),
                Step::Index(key) => format!("[{}]", show(key)),
                Step::Splat(_) => "[*]".into(),
                Step::Gather => "|".into(),
            });
            return format!("<{}{}>", show(source), steps.collect::<String>());
        }
        ExprKind::Call(call) => call.name.text.to_string(),
        ExprKind::Binary(_, rest) => rest.iter().map(|(operator, _)| format!("{operator:?}")).collect(),
        other => format!("{other:?}").chars().take_while(char::is_ascii_alphabetic).collect(),
    };
    format!("{head}({})", expr.children().into_iter().map(show).collect::<Vec<_>>().join(" "))
}

fn outline(body: &Body) -> String {
    let attributes = body.attributes.iter().map(|it| format!("{}={}", it.name.text, show(&it.value)));
    let blocks = body.blocks.iter().map(|block| {
        let labels: String = block.labels.iter().map(|label| format!(":{}", label.text)).collect();
        format!("{}{labels}{{{}}}", block.kind.text, outline(&block.body))
    });
    attributes.chain(blocks).collect::<Vec<_>>().join(" ")
}

/// The outline of a text, and its faults as `line:column message`.
fn read(text: &str, parse: impl Fn(&str, u32) -> (Body, Vec<Fault>)) -> (String, Vec<String>) {
    let source = Sources::default().add("test", text);
    let (body, faults) = parse(text, source.base);
    let place = |fault: &Fault| {
        let (line, column) = source.position(fault.span);
        format!("{line}:{column} {}", fault.message)
    };
    (outline(&body), faults.iter().map(place).collect())
}

static RULE: Shape = Shape {
    blocks: &[("rule", 0, &RULE), ("resource", 2, &RULE)],
    strings: Strings::Template,
    except: &[("type", Strings::Expression), ("default", Strings::Literal)],
};

fn parse_json(text: &str, base: u32) -> (Body, Vec<Fault>) {
    parse_json_body(text, base, &RULE)
}

#[test]
fn expressions_mean_what_they_do_in_terraform() {
    for (text, tree) in [
        ("1 - 2 + 3 * -a.b < 4 || !c", "Or(Less(SubtractAdd(1 2 Multiply(3 Negate(<a.b>))) 4) Not(c))"),
        ("a ? b : c ? d : e", "Conditional(a b Conditional(c d e))"),
        ("{for k in l : k => c ? 1 :\n2}", "For(l k Conditional(c 1 2))"),
        ("[for k in c ?\na : b : k if (!\nd)]", "For(Conditional(c a b) k Group(Not(d)))"),
        ("{a = 1, a : 2\nnull = 3, (b) = 4}", r#"Object("a" 1 "a" 2 "null" 3 Group(b) 4)"#),
        ("[1e400, 1.e2, [1].01, größe-1]", "Tuple(1e400 1.e2 <Tuple(1)[01]> größe-1)"),
        ("[a.0.b, a[*].b[0], a.*.b.0[1]]", "Tuple(<a[0].b> <a[*].b[0]> <<a[*].b[0]>[1]>)"),
        ("provider::x::f(1, 2...)", "provider::x::f(1 2)"),
        (r#""$${a} %%{b} $$${c} $ \u00e9\\""#, r#""${a} %{b} $${c} $ é\\""#),
        (r#"["${~ a ~}", " ${~ a}"]"#, r#"Tuple(Group(a) Template("" a))"#),
        (r#""a \n ${~ 1 ~} \n b""#, r#"Template("a" 1 "b")"#),
        ("\"%{ if a &&\nb }x\\ny%{ endif }\"", r#"Template(Conditional(And(a b) "x\ny" ""))"#),
        ("<<EOT\na\\n\nEOT.txt\n EOT ", r#""a\\n\nEOT.txt\n""#),
        ("<<-E\n    a\n  \n    b\nE", r#""a\n  \nb\n""#),
        ("<<-E\r\n  a\r\n   b\r\nE\r", r#""a\r\n b\r\n""#),
        ("<<-E\n  a\n${1}\nE", r#"Template("  a\n" 1 "\n")"#),
        ("<<E\na\n\n${~ 1 ~}\n\n b\nE", r#"Template("a\n" 1 "\n b\n")"#),
        (
            "<<-E\n  %{ for v in l ~}\n  - ${v}\n  %{ endfor ~}\n  E",
            r#"Template("" TemplateFor(l Template("  - " v "\n")) "")"#,
        ),
    ] {
        assert_eq!(read(&format!("\u{feff}x = {text}\n"), parse_body), (format!("x={tree}"), vec![]), "{text}");
    }
}

#[test]
fn expressions_and_templates_stand_alone() {
    assert_eq!(show(&parse_expression("\n1 +\n2\n", 1).0), "Add(1 2)");
    assert_eq!(parse_expression("1 2", 1).1[0].span, Span { start: 3, end: 4 });
    for (text, tree) in [("${a}", "Group(a)"), (r#""\n${a}"#, r#"Template("\"\\n" a)"#), ("a\r${b}", r#""a\r${b}""#)] {
        assert_eq!(show(&parse_template(text, 1).0), tree);
    }
    assert_eq!(["a-1", "_é", "1a", "a.b", ""].map(is_identifier), [true, true, false, false, false]);
}

#[test]
fn each_mistake_is_one_fault_and_the_next_line_survives() {
    for (text, fault) in [
        ("a = var.", "1:8 a name is missing after this dot"),
        ("a =\n  [1]", "1:4 expected a value, found the end of the line"),
        ("a = \"one\ntwo\"", "1:5 this quote is never closed"),
        ("a = “x”", "1:5 curly quotes do not make a string"),
        ("a = ['x y']", "1:6 single quotes do not make a string"),
        ("a\u{a0}=\u{a0}1", "1:2 a non-breaking space (U+00A0) is not allowed here"),
        (r#"a = "C:\data\logs""#, "1:8 this backslash starts no valid escape"),
        ("a = 1.2.3", "1:5 this is not a number"),
        ("a = b.0.1", "1:7 these indexes read as one number"),
        ("a = 1;", "1:6 a semicolon is not allowed here"),
        ("a = 1,", "1:6 a comma cannot follow an argument"),
        ("a: 1", "1:2 an argument is set with `=`, not `:`"),
        ("a = top secret", "1:9 expected a new line after the value, found a word"),
        ("a = 1\na = 2", "2:1 \"a\" is set twice"),
        ("a = [\n  1\n  2\n]", "3:3 a comma is missing before this"),
        ("a = { b = 1 c = 2 }", "1:13 a comma is missing before this"),
        ("a = [\n  1,", "1:5 this bracket is never closed"),
        ("a = {\n  b = 1", "1:5 this brace is never closed"),
        ("b {\n  c {\n    d = 1\n  e = 2\n}", "2:5 this brace is never closed"),
        ("b {\n  c = f(1\n}", "2:8 this bracket is never closed"),
        ("b \"l {\n  c = 1\n}", "1:3 this quote is never closed"),
        ("b { c = 1, d = 2 }", "1:10 a block on one line holds one argument, then its `}`"),
        ("}", "1:1 this bracket closes nothing"),
        ("a = \"%{ if b }\"", "1:6 this directive is never closed"),
        ("a = <<E\n${b:-c}\nd e\nE", "2:4 expected `}` to end the sequence, found `:`"),
        ("<<<<<<< ours\na = 1\n=======\na = 2\n>>>>>>> theirs", "1:1 a merge conflict was left unresolved here"),
    ] {
        for line_break in ["\n", "\r\n"] {
            let (outline, faults) = read(&format!("{text}\nz = 0\n").replace('\n', line_break), parse_body);
            assert_eq!(faults, [fault], "{text}");
            assert!(outline.split(' ').any(|item| item == "z=0"), "{text}: {outline}");
        }
    }
    assert_eq!(read("b {\n  a = <<E\n}\n", parse_body).1, ["2:7 this heredoc is never closed"]);
}

#[test]
fn independent_faults_are_all_reported() {
    let (outline, faults) = read("a = 1 +\nb {\n  c = {\n    d = ?\n    e = 1\n  }\n  f = [,]\n}\ng = 2\n", parse_body);
    assert_eq!(outline, r#"a=Invalid() g=2 b{c=Object("e" 1 Invalid() Invalid()) f=Invalid()}"#);
    assert_eq!(faults.iter().map(|fault| &fault[..3]).collect::<Vec<_>>(), ["1:8", "4:9", "7:8"]);
    assert_eq!(parse_body(&"a = ?\n".repeat(1000), 1).1.len(), limits::SYNTAX_FAULTS);
}

#[test]
fn json_gives_the_same_tree() {
    for (text, tree) in [
        (
            r#"{"//": 1, "a": {"${k}": ["x${y}", -1e400], "//": null}}"#,
            r#"a=Object(Group(k) Tuple(Template("x" y) -1e400) "//" Null())"#,
        ),
        (
            r#"{"type": "list(string)", "default": "${a}\ud83d\ude80\ud800"}"#,
            "type=list(string) default=\"${a}🚀\u{fffd}\"",
        ),
        (r#"[{"rule": null}, {"rule": [{"rule": {}}, null], "rule": {"a": 1}}]"#, "rule{rule{}} rule{} rule{a=1}"),
        (r#"{"resource": [{"t": {"a": {}, "b": [{}, {}]}}]}"#, "resource:t:a{} resource:t:b{} resource:t:b{}"),
    ] {
        assert_eq!(read(text, parse_json), (tree.into(), vec![]));
    }
}

#[test]
fn json_mistakes() {
    for (text, fault) in [
        ("null", "1:1 this file must hold one JSON object"),
        (r#"{"a": 1,}"#, "1:8 JSON allows no comma after the last item"),
        (r#"{"a": 01}"#, "1:7 this is not a JSON value"),
        (r#"{"a": 1, "a": 2}"#, "1:10 \"a\" is set twice"),
        (r#"{"a": {"b": 1, "b": 2}}"#, "1:16 this key is already in the object"),
        (r#"{"a": "${b.}"}"#, "1:11 a name is missing after this dot"),
        (r#"{"resource": {"t": {}}}"#, "1:20 a \"resource\" block needs a name here"),
        (r#"{"resource": 1}"#, "1:14 expected a JSON object here, since this stands for a block"),
    ] {
        assert_eq!(read(text, parse_json).1, [fault]);
    }
}

#[test]
fn deep_nesting_is_one_limit() {
    let shapes =
        [("(", ")"), ("a||b&&c==d<e+f*[", "]"), ("{a=", "}"), ("f(", ")"), ("\"${", "}\""), ("-", ""), ("a?b:", "")];
    for (opener, closer) in shapes.into_iter().chain([("", "[*]"), ("", ".*.a[0]"), ("\"%{if a}${", "}%{endif}\"")]) {
        let faults = |depth| parse_expression(&format!("{}x{}", opener.repeat(depth), closer.repeat(depth)), 1).1;
        assert_eq!(faults(limits::NESTING / 2), []);
        assert!(matches!(faults(10_000)[..], [Fault { fatal: true, .. }]), "{opener}{closer}");
    }
    assert!(matches!(parse_body(&"b {\n".repeat(10_000), 1).1[..], [Fault { fatal: true, .. }]));
    assert!(matches!(parse_json(&"[".repeat(10_000), 1).1[..], [Fault { fatal: true, .. }]));
}

const SAMPLE: &str = r#"# é
b "l\u00e9" m {
  a = [for k, v in x.*.y[0] : f(v...) if !k] /* c */
  o = { "k" : 1.5e3, (é) = a ? -1 : p::q() }
  c { d = "${a}%{ if b ~} $${ %{ else }\n%{ endif }" }
  h = <<-E
    é ${1}
  E
}
"#;

#[test]
fn any_part_of_a_text_parses_with_faults_inside_it() {
    for sample in [SAMPLE, r#"{"rule": [{"a": "é\ud83d\ude80${b}", "type": "c"}], "d": [1.5, true]}"#] {
        for text in sample.char_indices().flat_map(|(at, _)| [&sample[..at], &sample[at..]]) {
            let whole = Span { start: 1, end: text.len() as u32 + 1 };
            let faults =
                [parse_body(text, 1).1, parse_json(text, 1).1, parse_expression(text, 1).1, parse_template(text, 1).1];
            assert!(faults.iter().flatten().all(|fault| whole.contains(fault.span)), "{text}");
        }
    }
}

#[test]
fn hcl_rs_agrees_on_what_is_valid() {
    let prefixes = SAMPLE.char_indices().map(|(at, _)| &SAMPLE[..at]);
    let others =
        ["a = [1,]", "a = [,]", "a = f(1,)", "a = +1", "a = .5", "b {}", "b {} c {}", "b {\na = 1 }", "a = (\n1)"];
    for text in prefixes.chain(others).chain([SAMPLE]) {
        assert_eq!(parse_body(text, 1).1.is_empty(), hcl::parse(text).is_ok(), "{text}");
    }
}
