//! Reading the paths in a provider's messages, such as `disk.0.size` and `rule[Value({"id":"a"})].allow.<.deny`.

use super::paths::Path;

/// A path as a message writes it, without its indexes.
pub struct WrittenPath {
    pub target: Path,
    /// Where a relative path starts: what comes before its first `<`.
    pub start: Option<Path>,
}

/// Reads paths that commas divide.
pub fn parse(text: &str) -> Vec<WrittenPath> {
    let mut paths = Vec::new();
    for path in without_keys(text).split(',') {
        // An index is a step that `<` can take back, so it is kept until the end.
        let mut steps = Vec::new();
        let mut start = None;
        for step in path.trim().split('.') {
            if step == "<" {
                start.get_or_insert_with(|| names(&steps));
                steps.pop();
            } else if !step.is_empty() {
                steps.push(step);
            }
        }
        paths.push(WrittenPath { target: names(&steps), start });
    }
    paths
}

fn names(steps: &[&str]) -> Path {
    steps.iter().filter(|step| step.parse::<usize>().is_err()).map(|step| (*step).into()).collect()
}

/// Writes whatever is in square brackets as `.0`.
fn without_keys(text: &str) -> String {
    let mut result = String::new();
    let mut depth = 0usize;
    for character in text.chars() {
        match character {
            '[' => depth += 1,
            ']' if depth == 1 => {
                depth = 0;
                result.push_str(".0");
            }
            ']' => depth = depth.saturating_sub(1),
            _ if depth == 0 => result.push(character),
            _ => {}
        }
    }
    result
}
