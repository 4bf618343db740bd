//! The text format of caret fixtures and snapshots: a head with commands, some files, and what is expected.
//!
//! A test writes the fixture anew from what tfgate really does, and compares the two texts.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use libtest_mimic::{Failed, Trial};
use snapbox::data::DataFormat;
use snapbox::{Assert, Data};

use crate::program::{Environment, Files, Output, Run};

/// Starts the line before each file.
const FILE_MARK: &str = "--- ";
/// Starts each heading of the expected output, which ends a fixture.
pub const OUTPUT_MARK: &str = "=== ";

pub struct Fixture {
    /// The lines before the first file: a description, and commands.
    head: Vec<String>,
    sections: Vec<Section>,
}

struct Section {
    /// `PATH`, or `PATH < SOURCE` for a copy of a file or a folder of this repository.
    heading: String,
    /// Without the lines of carets.
    lines: Vec<String>,
}

/// A test for each file below `tests/KIND`. `render` gives the text that the file should have.
pub fn trials(kind: &str, render: fn(&Fixture) -> Result<String, Failed>) -> Vec<Trial> {
    let mut trials = Vec::new();
    for name in files_below(&format!("tests/{kind}")) {
        let path = format!("tests/{kind}/{name}");
        trials.push(Trial::test(format!("{kind}::{}", name.trim_end_matches(".txt")), move || {
            let actual = render(&Fixture::parse(&fs::read_to_string(&path)?))?;
            let expected = Data::read_from(Path::new(&path), Some(DataFormat::Text)).raw();
            Ok(Assert::new().action_env("SNAPSHOTS").try_eq(Some(&"tfgate"), Data::text(actual), expected)?)
        }));
    }
    assert!(!trials.is_empty(), "tests/{kind} holds no fixture");
    trials
}

/// The files at any depth below a folder, by their paths from it.
pub fn files_below(folder: &str) -> BTreeSet<String> {
    let mut paths = BTreeSet::new();
    for entry in fs::read_dir(folder).unwrap_or_else(|error| panic!("cannot list {folder}: {error}")) {
        let entry = entry.unwrap();
        let name = entry.file_name().into_string().unwrap();
        if name.starts_with('.') {
            continue;
        }
        if entry.path().is_dir() {
            for inner in files_below(&format!("{folder}/{name}")) {
                paths.insert(format!("{name}/{inner}"));
            }
        } else {
            paths.insert(name);
        }
    }
    paths
}

impl Fixture {
    fn parse(text: &str) -> Fixture {
        let mut fixture = Fixture { head: Vec::new(), sections: Vec::new() };
        for line in text.lines().take_while(|line| !line.starts_with(OUTPUT_MARK)) {
            if let Some(heading) = line.strip_prefix(FILE_MARK) {
                fixture.sections.push(Section { heading: heading.into(), lines: Vec::new() });
            } else if let Some(section) = fixture.sections.last_mut() {
                if !line.trim_start().starts_with(['^', '~']) {
                    section.lines.push(line.into());
                }
            } else {
                fixture.head.push(line.into());
            }
        }
        fixture
    }

    /// Each is `[NAME=VALUE]... tfgate [ARGUMENT]...`, quoted as for a shell.
    pub fn commands(&self) -> Vec<&str> {
        self.head.iter().filter_map(|line| line.strip_prefix("$ ")).collect()
    }

    pub fn run(&self, command: &str) -> Result<Output, Failed> {
        let words = shlex::split(command).ok_or("a quote in the command is not closed")?;
        let program = words.iter().position(|word| word == "tfgate").ok_or("the command does not run tfgate")?;
        let mut env = Environment::new();
        for word in &words[..program] {
            let (name, value) = word.split_once('=').ok_or("only NAME=VALUE may come before tfgate")?;
            env.insert(name.into(), value.into());
        }
        Ok(Run { args: words[program + 1..].to_vec(), files: &self.files()?, env: &env }.output())
    }

    /// A later section takes the place of an earlier one's file.
    fn files(&self) -> Result<Files, Failed> {
        let mut files = Files::new();
        for section in &self.sections {
            let Some((path, source)) = section.heading.split_once(" < ") else {
                files.insert(section.heading.clone(), section.lines.join("\n") + "\n");
                continue;
            };
            if Path::new(source).is_dir() {
                for name in files_below(source) {
                    let inner = if path == "." { name.clone() } else { format!("{path}/{name}") };
                    files.insert(inner, fs::read_to_string(format!("{source}/{name}"))?);
                }
            } else {
                let text = fs::read_to_string(source).map_err(|error| format!("cannot read {source}: {error}"))?;
                files.insert(path.into(), text);
            }
        }
        Ok(files)
    }

    /// A line of a file that is written out in the fixture. The first has the number 1.
    pub fn line(&self, file: &str, number: usize) -> Option<&str> {
        let section = self.sections.iter().find(|section| section.heading == file)?;
        section.lines.get(number.checked_sub(1)?).map(String::as_str)
    }

    /// The head and the files. `text_under` gives what to put under a file's line of some number.
    pub fn input_text(&self, text_under: impl Fn(&str, usize) -> String) -> String {
        let mut text = self.head.join("\n") + "\n";
        for section in &self.sections {
            text += &format!("{FILE_MARK}{}\n", section.heading);
            for (index, line) in section.lines.iter().enumerate() {
                text += &format!("{line}\n{}", text_under(&section.heading, index + 1));
            }
        }
        text
    }
}
