//! Holds our parser to hcl-rs: the same verdict, and the same tree where both accept, but for the known differences.

mod differences;
mod ours;
mod theirs;
mod tree;

use differences::{KNOWN, Kind, Symptom};
use serde_json::Value as Json;
use tfgate::syntax;

/// Terraform's answer to an example of each known difference.
const RECORDED: &str = include_str!("../../../tests/cases/syntax.jsonl");

pub fn compare(text: &str) {
    let symptoms = symptoms(text);
    let is_known = KNOWN.iter().any(|difference| difference.explains_any(&symptoms));
    assert!(symptoms.is_empty() || is_known, "hcl-rs differs in a new way; ask Terraform who is right: {symptoms:?}");
}

/// Each known difference has a recorded example that still shows it, and in which Terraform's verdict is ours.
/// The conformance tests hold us to the rest of its answer.
pub fn check_known_differences() {
    let cases: Vec<Json> = RECORDED.lines().map(tfgate_fuzz::parsed).collect();
    for difference in KNOWN {
        let id = format!("hcl-rs/{}", difference.name);
        let case = cases.iter().find(|case| case["id"] == id).expect("each difference has a recorded case");
        let text = case["files"]["main.tf"].as_str().expect("the case has a main.tf");
        let symptoms = symptoms(text);
        assert!(difference.explains_any(&symptoms), "{id} no longer shows its difference: {symptoms:?}");
        if matches!(difference.kind, Kind::OnlyWeRefuse | Kind::OnlyTheyRefuse) {
            assert_eq!(
                case["expect"]["ok"],
                difference.kind == Kind::OnlyTheyRefuse,
                "Terraform sides with hcl-rs on {id}"
            );
        }
    }
}

/// Empty if the two parsers agree.
fn symptoms(text: &str) -> Vec<Symptom> {
    let (our_body, faults) = syntax::parse_body(text, 0);
    match (faults.is_empty(), hcl::edit::parser::parse_body(text)) {
        (false, Err(_)) => Vec::new(),
        (false, Ok(_)) => faults
            .iter()
            .map(|fault| Symptom::new(Kind::OnlyWeRefuse, &fault.message, text, fault.span.start as usize))
            .collect(),
        (true, Err(error)) => {
            vec![Symptom::new(Kind::OnlyTheyRefuse, error.message(), text, error.location().offset())]
        }
        (true, Ok(their_body)) => {
            let (ours, theirs) = (ours::body(&our_body), theirs::body(&their_body));
            if ours == theirs {
                return Vec::new();
            }
            let kind = if ours.without_space() == theirs.without_space() { Kind::OtherSpace } else { Kind::OtherTree };
            vec![Symptom::new(kind, &format!("{ours:?} against {theirs:?}"), text, 0)]
        }
    }
}
