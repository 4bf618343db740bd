//! JUnit XML. A finding is a failed test if it blocks, and otherwise a skipped one: never a pass.

use std::io;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::clean_finding::CleanFinding;
use super::redacted::Redacted;
use super::terminal::one_line;
use super::{Setting, text, wording};

const FAILURE: &str = "failure";
const SKIPPED: &str = "skipped";

struct Case {
    attributes: Vec<(&'static str, String)>,
    /// The element that says why it did not pass.
    result: Option<&'static str>,
    message: String,
    details: String,
}

pub fn render(report: &Redacted, setting: &Setting) -> String {
    let mut cases: Vec<Case> = report.findings.iter().map(|finding| case(finding, report, setting)).collect();
    // A report with no test in it counts as an error in some systems.
    if !report.blocks {
        cases.push(summary(report));
    }
    let mut xml = Writer::new_with_indent(Vec::new(), ' ', 2);
    // Writing to memory does not fail.
    let _ = write_document(&mut xml, &cases);
    String::from_utf8_lossy(&xml.into_inner()).into_owned() + "\n"
}

fn case(finding: &CleanFinding, report: &Redacted, setting: &Setting) -> Case {
    let subject = finding.address.as_deref().or(finding.path()).unwrap_or(&finding.rule);
    // GitLab shows only one of the tests that share a name.
    let name = format!("{subject} ({:.8})", finding.fingerprint);
    let mut attributes = vec![("classname", finding.rule.to_string()), ("name", name)];
    attributes.extend(finding.path().map(|path| ("file", setting.in_repository(path))));
    attributes.extend(finding.place.iter().map(|place| ("line", place.line.to_string())));
    Case {
        attributes,
        result: Some(if report.is_blocked_by(finding) { FAILURE } else { SKIPPED }),
        message: format!("{}: {}", wording::severity(finding.severity), finding.title()),
        details: text::finding(finding, report, false),
    }
}

fn summary(report: &Redacted) -> Case {
    Case {
        attributes: vec![("classname", "tfgate".into()), ("name", "nothing blocks".into())],
        result: (report.checked.undecided > 0).then_some(SKIPPED),
        message: wording::summary(report),
        details: wording::summary(report),
    }
}

fn write_document(xml: &mut Writer<Vec<u8>>, cases: &[Case]) -> io::Result<()> {
    let count = |result| cases.iter().filter(|case| case.result == Some(result)).count().to_string();
    let (tests, failures, skipped) = (cases.len().to_string(), count(FAILURE), count(SKIPPED));
    let totals = [("name", "tfgate"), ("tests", &tests), ("failures", &failures), ("errors", "0")];
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let suites = xml.create_element("testsuites").with_attributes(totals).write_inner_content(|xml| {
        let suite = xml.create_element("testsuite").with_attributes(totals).with_attribute(("skipped", &*skipped));
        suite.write_inner_content(|xml| cases.iter().try_for_each(|case| write_case(xml, case))).map(drop)
    });
    suites.map(drop)
}

fn write_case(xml: &mut Writer<Vec<u8>>, case: &Case) -> io::Result<()> {
    let mut element = xml.create_element("testcase");
    for (name, value) in &case.attributes {
        element = element.with_attribute((*name, &*one_line(value)));
    }
    let written = element.write_inner_content(|xml| {
        let inner = match case.result {
            Some(result) => xml.create_element(result).with_attribute(("message", &*one_line(&case.message))),
            None => xml.create_element("system-out"),
        };
        inner.write_text_content(BytesText::new(&case.details)).map(drop)
    });
    written.map(drop)
}
