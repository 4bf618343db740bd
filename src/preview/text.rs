//! A preview as text for a terminal.

use std::collections::BTreeMap;

use super::{Preview, attributes_of, views};
use crate::module::config::Space;
use crate::report::{counted, printable, result_text};
use crate::source::Str;
use crate::syntax::write;
use crate::value::Value;

impl Preview<'_> {
    pub fn text(&self) -> String {
        let sections = [
            ("Variables", self.assignments(&self.root_values(Space::Variable), "  ")),
            ("Resources", self.resource_tree()),
            ("Outputs", self.assignments(&self.root_values(Space::Output), "  ")),
        ];
        let mut text = String::new();
        for (title, body) in sections {
            if !body.is_empty() {
                text += &format!("{title}\n{body}\n");
            }
        }
        for view in self.views() {
            text += &views::text(&view, self.secrets);
            text += "\n";
        }
        text + &self.totals()
    }

    /// A name or an address, safe to print.
    fn shown(&self, text: &str) -> String {
        printable(&self.secrets.clean_wholly(text))
    }

    /// A line `name = value` for each. An unknown value gets a comment that says what it stands for.
    fn assignments(&self, values: &[(Str, &Value)], margin: &str) -> String {
        let width = values.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
        let line_break = format!("\n{margin}");
        let mut text = String::new();
        for (name, value) in values {
            let shown_value = result_text(name, value, self.secrets).replace('\n', &line_break);
            text += margin;
            text += &write::aligned_attribute(&self.shown(name), width, &shown_value);
            if let Some(symbol) = value.as_unknown().and_then(|unknown| unknown.symbol.as_ref()) {
                text += &format!("  # {}", self.shown(&symbol.to_string()));
            }
            text += "\n";
        }
        text
    }

    /// Each instance under its modules, named without what the lines above it say already.
    fn resource_tree(&self) -> String {
        let margin = |depth: usize| format!("  {}", "│ ".repeat(depth));
        let mut text = String::new();
        let mut previous_modules: Vec<&str> = Vec::new();
        for block in self.evaluation.blocks.iter().filter(|block| self.space_of(block) != Space::Provider) {
            let modules = self.evaluation.modules_around(block);
            let modules: Vec<&str> = modules.iter().map(|module| module.address.as_str()).collect();
            let already_shown =
                modules.iter().zip(&previous_modules).take_while(|(this, previous)| this == previous).count();
            let mut parent_length = 0;
            for (depth, address) in modules.iter().chain([&block.address.as_str()]).enumerate() {
                if depth >= already_shown {
                    text += &format!("{}{}\n", margin(depth), self.shown(&address[parent_length..]));
                }
                parent_length = address.len() + ".".len();
            }
            let attributes = self.protected(block);
            let set: Vec<_> = attributes_of(&attributes).filter(|(_, value)| !value.is_null()).collect();
            text += &self.assignments(&set, &format!("{}    ", margin(modules.len())));
            previous_modules = modules;
        }
        text
    }

    /// How many resources there are of each type, and what could not be counted.
    fn totals(&self) -> String {
        let config = self.evaluation.config();
        let mut count_by_type = BTreeMap::<Str, usize>::new();
        let mut uncounted = String::new();
        for block in self.evaluation.blocks.iter().filter(|block| self.space_of(block) == Space::Resource) {
            if block.is_unexpanded {
                uncounted += &format!("     ?  {}: the number is not known yet\n", self.shown(&block.address));
            } else {
                *count_by_type.entry(config.item(block.node).key().kind).or_default() += 1;
            }
        }
        for module in config.missing_modules() {
            uncounted += &format!("     ?  {}: not on disk\n", self.shown(&module));
        }

        let mut text = counted(count_by_type.values().sum(), "resource", "resources") + "\n";
        for (ty, count) in &count_by_type {
            text += &format!("{count:>6}  {}\n", self.shown(ty));
        }
        text + &uncounted
    }
}
