//! What the fuzz targets share: several files as one input, and what holds for every run.

use std::alloc::System;

use pollster::block_on;
use serde_json::Value as Json;
use tfgate::CountingAllocator;
use tfgate::deploy::simulation::{Script, SimulatedHost};
use tfgate::host::{MemoryHost, Stream};

#[global_allocator]
static ALLOCATOR: CountingAllocator<System> = CountingAllocator(System);

pub const FOLDER: &str = "/project";

/// Contents by name.
pub type Files<'a> = Vec<(String, &'a [u8])>;

/// Splits an input into its head and its files, each of which follows a line `--- NAME`.
pub fn unpack(input: &[u8]) -> (&[u8], Files<'_>) {
    let (head, mut rest) = cut(input, b"\n--- ");
    let mut files = Vec::new();
    while !rest.is_empty() {
        let (file, others) = cut(rest, b"\n--- ");
        let (name, content) = cut(file, b"\n");
        files.push((String::from_utf8_lossy(name).into_owned(), content));
        rest = others;
    }
    (head, files)
}

fn cut<'a>(bytes: &'a [u8], mark: &[u8]) -> (&'a [u8], &'a [u8]) {
    memchr::memmem::find(bytes, mark).map_or((bytes, &[]), |at| (&bytes[..at], &bytes[at + mark.len()..]))
}

pub struct Run {
    pub status: u8,
    pub stdout: String,
    /// Both streams, and every report that was written to a file.
    pub shown: String,
}

/// Runs the command line in a folder of these files.
pub fn run(files: &Files, arguments: &[&str]) -> Run {
    let host = SimulatedHost::new(MemoryHost::new(FOLDER, files.iter().cloned()), Script::default());
    let status = block_on(tfgate::cli::run(&host, arguments.iter().map(|&argument| argument.into()).collect()));
    let [stdout, stderr] = [Stream::Out, Stream::Err].map(|stream| host.memory.output(stream));
    let written = REPORTS.iter().filter_map(|path| host.memory.files.borrow_mut().remove(*path));
    let shown = written.fold(format!("{stdout}{stderr}"), |all, report| all + &String::from_utf8_lossy(&report));
    assert!(status <= 2 && !stderr.starts_with("error: internal fault"), "{stderr}");
    assert!(status != 2 || !stderr.is_empty(), "it could not check, and does not say why");
    assert!(!shown.contains(['\0', '\u{1b}']), "the output can steer the terminal: {shown:?}");
    Run { status, stdout, shown }
}

const REPORTS: [&str; 2] = ["/project/.text.out", "/project/.other.out"];

/// Runs a command that reports, with any policies in the folder: in JSON, as text and in one more format.
pub fn report(files: &Files, arguments: &[&str]) -> Run {
    let size: usize = files.iter().map(|(_, content)| content.len()).sum();
    let other = ["sarif", "gitlab", "junit", "github", "markdown"][size % 5];
    let [text, other] = [format!("--output=text={}", REPORTS[0]), format!("--output={other}={}", REPORTS[1])];
    let policies = if has(files, ".policy.hcl") { &["--policy=."][..] } else { &[] };
    let ran = run(files, &[arguments, policies, &["--format=json", &text, &other]].concat());
    if ran.status == 2 {
        return ran;
    }
    let report = parsed(&ran.stdout);
    assert_eq!(report["verdict"], ["pass", "fail"][usize::from(ran.status)]);
    for finding in report["findings"].as_array().expect("a report has findings") {
        let number = |key: &str| finding[key].as_u64();
        assert!((number("line"), number("column")) <= (number("end_line"), number("end_column")), "{finding}");
        assert!(finding["severity"] != "error" || ran.status == 1, "an error does not block");
    }
    ran
}

pub fn has(files: &Files, ending: &str) -> bool {
    files.iter().any(|(name, _)| name.ends_with(ending))
}

pub fn parsed(text: &str) -> Json {
    serde_json::from_str(text).expect("the output is JSON")
}
