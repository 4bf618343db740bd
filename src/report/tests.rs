use super::*;
use crate::finding::Certainty;
use crate::rules::{lint, terraform};
use crate::source::{Source, Span};
use crate::value::{Marks, Type, Value, json};

fn span_of(source: &Source, text: &str) -> Span {
    let start = source.base + source.text.find(text).unwrap() as u32;
    Span { start, end: start + text.len() as u32 }
}

fn render(findings: Vec<Finding>, format: Format, sources: &Sources, secrets: &Secrets) -> String {
    Report { findings, ..Report::default() }.render(format, sources, secrets, false)
}

#[test]
fn carets_follow_the_blanks() {
    let sources = Sources::default();
    let tfvars = sources.add("prod.tfvars", "\ndb = { pin = \"é1\", password = \"x\", port = -1 }\n");
    let module = sources.add("main.tf", "condition = (\n  var.db.port > 0\n)\n");
    let mut secrets = Secrets::default();
    secrets.add("", &Value::string("é1").marked(Marks::SENSITIVE).at(span_of(&tfvars, "\"é1\"")));
    let finding = Finding::new(terraform::VALIDATION, span_of(&tfvars, "-1"), "no such port\u{1b}[2J")
        .address("var.db")
        .related(span_of(&module, "var.db.port > 0"), "the rule")
        .help("pick another".to_string());
    let planned = Finding::about_file(terraform::INCOMPLETE_PLAN, "plan.json", "partial");
    assert_eq!(
        render(vec![finding.clone(), planned, finding], Format::Text, &sources, &secrets),
        r"note[terraform/incomplete-plan]: partial
--> plan.json

error[terraform/validation]: no such port\u001b[2J
 --> prod.tfvars:2:43
  |
2 | db = { pin = (sensitive), password = (sensitive), port = -1 }
  |                                                          ^^ var.db
 ::: main.tf:2:3
  |
2 |   var.db.port > 0
  |   --------------- the rule
  |
  = help: pick another

1 error, 1 note; 0 variables and 0 resources checked
"
    );
}

#[test]
fn json_gives_places_as_written() {
    let sources = Sources::default();
    let source = sources.add("a.tfvars", "é = { token = \"x\", b = 1 }");
    let finding = Finding::new(lint::DUPLICATE_KEY, span_of(&source, "b = 1"), "one\r\ntwo\u{9b}")
        .certainty(Certainty::Undecided);
    let text = render(vec![finding], Format::Json, &sources, &Secrets::default());
    assert!(!text.contains('\u{9b}'));
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&text).unwrap(),
        serde_json::json!({
            "version": 1, "verdict": "pass",
            "findings": [{
                "rule": "lint/duplicate-key", "severity": "note", "outcome": "undecided", "message": "one\r\ntwo\u{9b}",
                "file": "a.tfvars", "line": 1, "column": 20, "end_line": 1, "end_column": 25, "related": [],
                "fingerprint": "99e931645161163feaf3a279aa2e70b9",
            }],
            "summary": {
                "errors": 0, "warnings": 0, "notes": 1,
                "variables": 0, "resources": 0, "policies": 0, "undecided": 1, "gaps": [],
            },
        })
    );
}

#[test]
fn any_span_can_be_shown() {
    let sources = Sources::default();
    let source = sources.add("a.tf", "\u{feff}é\t= 1\r\n\ntoken = <<E\n 界\u{200d}\nE\n");
    let offsets = source.base..=source.base + source.text.len() as u32;
    let spans = offsets.clone().flat_map(|start| (start..=*offsets.end()).map(move |end| Span { start, end }));
    let findings = spans.map(|span| Finding::new(terraform::SYNTAX, span, format!("wrong at {span:?}"))).collect();
    assert!(!render(findings, Format::Text, &sources, &Secrets::default()).contains('界'));
}

#[test]
fn long_lines_are_cut() {
    let sources = Sources::default();
    let source = sources.add("a.json", "\"é\",".repeat(100_000));
    let spans = (0..100_000).step_by(100).map(|at| Span { start: source.base + at * 5, end: source.base + 500_000 });
    let findings =
        spans.map(|span| Finding::new(terraform::SYNTAX, span, format!("wrong at {}", span.start))).collect();
    let text = render(findings, Format::Text, &sources, &Secrets::default());
    assert!(text.contains("a.json:1:399601") && text.lines().all(|line| line.len() < 500));
}

#[test]
fn results_hide_marks_names_and_copies() {
    let text = r#"{"api_key": "abcdefgh", "k-abcdefgh": 1e30, "public_key": "p", "url": "//abcdefgh@host"}"#;
    let value = json::decode(text).unwrap();
    let mut secrets = Secrets::default();
    secrets.add("", &value);
    assert_eq!(
        result_json("", &value, &secrets),
        concat!(
            r#"{"value":{"api_key":"(sensitive)","k-(sensitive)":1000000000000000000000000000000,"public_key":"p","#,
            r#""url":"(sensitive)"},"type":["object",{"api_key":"string","k-(sensitive)":"number","#,
            r#""public_key":"string","url":"string"}],"sensitive":true}"#,
        )
    );
    assert_eq!(result_json("", &Value::unknown(Type::String), &secrets), r#"{"unknown":true}"#);
    assert_eq!(error_json("not abcdefgh", &secrets), r#"{"error":"not (sensitive)"}"#);
}

#[test]
fn results_are_written_as_hcl() {
    let names = Value::list(Type::String, [Value::string("${a}\n"), Value::unknown(Type::String)]);
    let pin = Value::from(1_usize).marked(Marks::EPHEMERAL);
    let value = Value::object([("a".into(), names), ("b".into(), pin), ("c".into(), Value::unseen(Type::Bool))]);
    assert_eq!(
        result_text("", &value, &Secrets::default()),
        r#"{ a = ["$${a}\n", (known after apply)], b = (sensitive), c = (unknown) }"#
    );
}
