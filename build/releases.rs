//! Writing the table of differences between releases as Rust, with the types of `src/release/feature.rs`.

use std::fmt::Write;
use std::fs;

use crate::Result;

pub const TABLE: &str = "src/release/differences.md";

/// A constant for each feature that has a name in the code, `BY_PATH`, and `of_function`.
pub fn as_rust() -> Result<String> {
    let (mut constants, mut paths, mut functions) = (String::new(), String::new(), String::new());
    let page = fs::read_to_string(TABLE)?;
    for row in page.lines().filter(|line| line.starts_with("| ")).skip(1) {
        let escaped = row.replace("\\|", "\0");
        let cells: Vec<String> = escaped.split('|').map(|cell| cell.trim().replace('\0', "|")).collect();
        let [_, what, terraform, opentofu, written_as, constant, sign, _] = &cells[..] else {
            return Err(format!("in {TABLE}, this row does not have six cells: {row}").into());
        };
        let feature = format!(
            "&Feature {{ what: {what:?}, terraform: {}, opentofu: {}, is_sign: {} }}",
            minors(terraform)?,
            minors(opentofu)?,
            sign == "yes"
        );
        for name in in_backticks(constant) {
            writeln!(constants, "pub const {name}: &Feature = {feature};")?;
        }
        for written in in_backticks(written_as) {
            match written.strip_suffix("()") {
                Some(function) => writeln!(functions, "{function:?} => Some({feature}),")?,
                None => writeln!(paths, "(&{:?}, {feature}),", Vec::from_iter(written.split('.')))?,
            }
        }
    }
    Ok(format!(
        "{constants}\npub static BY_PATH: &[(&[&str], &Feature)] = &[\n{paths}];\n\
         pub fn of_function(name: &str) -> Option<&'static Feature> {{ match name {{\n{functions}_ => None }} }}\n"
    ))
}

fn in_backticks(cell: &str) -> impl Iterator<Item = &str> {
    cell.split('`').skip(1).step_by(2)
}

/// From a cell such as `1.7`, `1.6 to 1.11` or `-`.
fn minors(cell: &str) -> Result<String> {
    let minor = |release: &str| match release.strip_prefix("1.").map(str::parse::<u64>) {
        Some(Ok(minor)) => Ok(minor),
        _ => Err(format!("in {TABLE}, {release:?} is not a release such as 1.7")),
    };
    Ok(match cell.split_once(" to ") {
        _ if cell == "-" => "None".into(),
        Some((first, last)) => format!("Some({}..={})", minor(first)?, minor(last)?),
        None => format!("Some({}..=u64::MAX)", minor(cell)?),
    })
}
