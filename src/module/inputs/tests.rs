//! Inputs that a front end hands over as values, with no variables file behind them.

use pollster::block_on;

use super::{Channel, Input, Inputs};
use crate::eval::Runtime;
use crate::files::{Boundary, Files};
use crate::finding::Finding;
use crate::host::MemoryHost;
use crate::meter::Budget;
use crate::module::config::{Config, Graph, Library};
use crate::module::walk::{Evaluation, Setup};
use crate::schema::Schemas;
use crate::source::{Span, Tier};
use crate::syntax::Name;
use crate::value::Value;

const MODULE: &str = r#"variable "server" { type = object({ size = number }) }"#;
const YAML: &str = "server:\n  size: large\n  colour: red\nunused: shared\n";

/// Each finding's rule, and the text of the YAML file that it points at.
fn findings_by(channel: Channel) -> Vec<String> {
    let _budget = Budget::open();
    let host = MemoryHost::new("/m", [("main.tf", MODULE)]);
    let files = Files::new("/m", block_on(Boundary::new(&host, &[])));
    let runtime = Runtime::new(&files, "/m");
    let library = Library::default();
    let module = block_on(files.run_until_loaded(&host, || library.module(&runtime, "/m"))).unwrap();

    let yaml = files.sources.add_to(Tier::Input, "values.yaml", YAML);
    let span_of = |text: &str| {
        let start = yaml.base + YAML.find(text).unwrap() as u32;
        Span { start, end: start + text.len() as u32 }
    };
    let name = |text: &str| Name { text: text.into(), span: span_of(text) };
    let string = |text: &str| Value::string(text).at(span_of(text));
    let server = Value::object([("size".into(), string("large")), ("colour".into(), string("red"))]);
    let mut inputs = Inputs::default();
    inputs.add(Input::of_value(name("server"), server.at(span_of("size: large\n  colour: red")), channel));
    inputs.add(Input::of_value(name("unused"), string("shared"), channel));

    let config = Config::of(module);
    let schemas = Schemas::default();
    let evaluation_findings = Evaluation::run(Setup {
        config: &config,
        graph: &Graph::new(&config, &schemas),
        inputs: &inputs,
        schemas: &schemas,
        runtime: &runtime,
        workspace: &Value::string("default"),
        first_plan: false,
        planned: &|_, _| None,
    })
    .findings();
    let describe = |finding: &Finding| format!("{} at {}", finding.rule, yaml.slice(finding.span));
    evaluation_findings.iter().map(describe).collect()
}

#[test]
fn findings_point_at_the_origins_of_a_value() {
    assert_eq!(findings_by(Channel::Environment), ["lint/unknown-attribute at red", "terraform/type at large"]);
}

#[test]
fn the_channel_decides_whether_an_undeclared_input_is_reported() {
    assert_eq!(findings_by(Channel::VariablesFile)[0], "terraform/undeclared-variable at unused");
}
