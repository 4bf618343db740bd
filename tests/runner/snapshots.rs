//! Writes down all that each command of a fixture prints.

use libtest_mimic::Failed;

use crate::exact_json::Json;
use crate::fixture::{Fixture, OUTPUT_MARK};

/// Ends a command whose JSON is indented in the snapshot, so that a change to it is a small diff.
const INDENT_JSON: &str = " | jq";

pub fn render(fixture: &Fixture) -> Result<String, Failed> {
    if fixture.commands().is_empty() {
        return Err("a snapshot has at least one command".into());
    }
    let mut text = fixture.input_text(|_, _| String::new());
    for command in fixture.commands() {
        let mut output = fixture.run(command.trim_end_matches(INDENT_JSON))?;
        if command.ends_with(INDENT_JSON) {
            output.stdout = serde_json::to_string_pretty(&Json::parse(&output.stdout)?)? + "\n";
        }
        // A release changes no snapshot.
        let stdout = output.stdout.replace(concat!('"', env!("CARGO_PKG_VERSION"), '"'), "\"VERSION\"");

        text += &format!("{OUTPUT_MARK}$ {command}\n{stdout}");
        if !output.stderr.is_empty() {
            text += &format!("{OUTPUT_MARK}stderr\n{}", output.stderr);
        }
        text += &format!("{OUTPUT_MARK}exit {}\n\n", output.status);
    }
    text.pop();
    Ok(text)
}
