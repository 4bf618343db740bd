//! Showing the packs' views in a preview.

use serde::Serialize;

use crate::policy::View;
use crate::report::{Results, printable, result_text};
use crate::secrets::{Clean, Secrets};
use crate::source::Str;
use crate::value::Value;

/// What a built-in pack has to show of a module that it knows.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "View"))]
pub struct ViewDocument {
    name: String,
    /// The module's address, which is empty for the root.
    address: Clean,
    sections: Results,
}

impl ViewDocument {
    pub fn of(view: &View, secrets: &Secrets) -> ViewDocument {
        let sections = Results::of(view.sections.iter().map(|(name, value)| (name.clone(), value)), secrets);
        ViewDocument { name: view.name.to_string(), address: secrets.clean(&view.address), sections }
    }
}

pub fn text(view: &View, secrets: &Secrets) -> String {
    let place = if view.address.is_empty() { String::new() } else { format!(" of {}", &*secrets.clean(&view.address)) };
    let mut text = printable(&format!("View {}{place}\n", view.name));
    for (name, value) in &view.sections {
        text += &match value.as_items() {
            Some([]) => format!("  {name}: none\n"),
            Some(rows) if rows.iter().all(|row| row.as_entries().is_some()) => {
                let rows: Vec<Value> = rows.iter().map(|row| row.clone().within(value)).collect();
                format!("  {name}:\n{}", table(&rows, &view.layouts, secrets))
            }
            _ => format!("  {name}: {}\n", cell(name, value, secrets)),
        };
    }
    text
}

/// On one line, and a string without its quotes.
fn cell(name: &str, value: &Value, secrets: &Secrets) -> String {
    let text = result_text(name, value, secrets);
    match text.strip_prefix('"').and_then(|text| text.strip_suffix('"')) {
        _ if value.is_null() => "-".into(),
        Some(unquoted) => unquoted.into(),
        None => text.split_whitespace().collect::<Vec<_>>().join(" "),
    }
}

/// `layouts` are the orders in which the view writes the keys of its objects.
fn table(rows: &[Value], layouts: &[Vec<Str>], secrets: &Secrets) -> String {
    let mut lines = vec![String::new(); 1 + rows.len()];
    for name in column_names(rows, layouts) {
        let mut cells = vec![name.to_uppercase()];
        for row in rows {
            cells.push(match row.get(&name) {
                Some(value) => cell(&name, &value.clone().within(row), secrets),
                None => "-".into(),
            });
        }
        let width = cells.iter().map(|cell| cell.chars().count()).max().unwrap_or(0);
        for (line, cell) in lines.iter_mut().zip(cells) {
            *line += &cell;
            *line += &" ".repeat(width - cell.chars().count() + 2);
        }
    }
    lines.iter().map(|line| format!("    {}\n", line.trim_end())).collect()
}

/// The keys of the first row, in the order written if that is known, and else sorted.
fn column_names(rows: &[Value], layouts: &[Vec<Str>]) -> Vec<Str> {
    let first_row = rows.first().and_then(Value::as_entries).unwrap_or_default();
    let sorted: Vec<Str> = first_row.iter().map(|(name, _)| name.clone()).collect();
    let has_same_keys =
        |layout: &&Vec<Str>| layout.len() == sorted.len() && layout.iter().all(|name| sorted.contains(name));
    layouts.iter().find(has_same_keys).unwrap_or(&sorted).clone()
}
