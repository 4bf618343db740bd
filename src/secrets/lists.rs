//! The lists in `data/`. Each has a `[heading]`, and entries between commas or line ends. `# ` starts a comment line.

use std::sync::OnceLock;

pub const NAMES: &str = include_str!("data/names.txt");
pub const VALUES: &str = include_str!("data/values.txt");
pub const SHAPES: &str = include_str!("data/shapes.txt");
pub const COMMANDS: &str = include_str!("data/commands.txt");

const GROUPS: usize = 128;

/// Texts are grouped by their last byte, in either case.
fn group_of(text: &str) -> usize {
    text.as_bytes().last().map_or(0, |byte| usize::from(byte.to_ascii_lowercase()) % GROUPS)
}

/// The entries under one heading of one file. They are read when the list is first used.
pub struct List {
    file: &'static str,
    heading: &'static str,
    entries: OnceLock<Vec<&'static str>>,
    /// The entries by `group_of`, for speed: every key of a large map is looked up in a dozen lists.
    groups: OnceLock<Vec<Vec<&'static str>>>,
}

impl List {
    pub const fn new(file: &'static str, heading: &'static str) -> List {
        List { file, heading, entries: OnceLock::new(), groups: OnceLock::new() }
    }

    pub fn entries(&self) -> &[&'static str] {
        self.entries.get_or_init(|| self.read())
    }

    /// True if the word is an entry, in upper or lower case.
    pub fn has(&self, word: &str) -> bool {
        self.possible_endings_of(word).iter().any(|entry| entry.eq_ignore_ascii_case(word))
    }

    /// The few entries that a text could end with.
    pub fn possible_endings_of(&self, text: &str) -> &[&'static str] {
        let groups = self.groups.get_or_init(|| {
            let mut groups = vec![Vec::new(); GROUPS];
            for entry in self.entries() {
                groups[group_of(entry)].push(*entry);
            }
            groups
        });
        &groups[group_of(text)]
    }

    fn read(&self) -> Vec<&'static str> {
        let mut entries = Vec::new();
        for line in self.file.lines().skip_while(|line| *line != self.heading).skip(1) {
            if line.starts_with('[') {
                break;
            }
            if !line.is_empty() && !line.starts_with("# ") {
                entries.extend(line.split(", "));
            }
        }
        debug_assert!(!entries.is_empty(), "there is no list {}", self.heading);
        entries
    }
}
