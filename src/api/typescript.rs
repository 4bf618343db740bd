//! Keeps `pkg/src/types.ts` in step with the Rust types.

use std::collections::BTreeMap;

use ts_rs::{Config, TS, TypeVisitor};

use super::answer::{DeployAnswer, EvaluateAnswer, PreviewAnswer, ReportAnswer};
use super::playground;
use super::request::{CheckRequest, DeployRequest, EvaluateRequest, PreviewRequest, TestRequest};
use crate::deploy::Event;
use crate::report::Document;

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/pkg/src/types.ts");

/// By name.
#[derive(Default)]
struct Declarations(BTreeMap<String, String>);

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        let config = Config::new();
        if T::output_path().is_some() && !self.0.contains_key(&T::ident(&config)) {
            self.0.insert(T::ident(&config), format!("{}export {}\n", T::docs().unwrap_or_default(), T::decl(&config)));
            T::visit_dependencies(self);
        }
    }
}

#[test]
fn types_are_up_to_date() {
    let mut all = Declarations::default();
    <(CheckRequest, TestRequest, PreviewRequest, EvaluateRequest, DeployRequest)>::visit_generics(&mut all);
    <(Document, ReportAnswer, PreviewAnswer, EvaluateAnswer, DeployAnswer, Event)>::visit_generics(&mut all);
    <(playground::Request, playground::PlaygroundAnswers)>::visit_generics(&mut all);
    let declarations = all.0.into_values().collect::<Vec<_>>().join("\n").replace(" \n", "\n");
    let text = format!("// Generated from the Rust types by `make types`.\n\n{declarations}");
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(FILE, &text).unwrap();
    }
    assert!(std::fs::read_to_string(FILE).unwrap() == text, "pkg/src/types.ts is stale; run make types");
}
