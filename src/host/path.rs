//! Paths as text, with forward slashes on every system.

use std::collections::BTreeMap;

/// The length of the leading `/` or `C:/`, if the path is absolute.
fn root_length(path: &str) -> Option<usize> {
    match path.as_bytes() {
        [b'/', ..] => Some(1),
        [drive, b':', b'/', ..] if drive.is_ascii_alphabetic() => Some(3),
        _ => None,
    }
}

pub fn is_absolute(path: &str) -> bool {
    root_length(path).is_some()
}

/// A path as seen from a folder, without `.`, and without `..` where it can go.
pub fn join(folder: &str, path: &str) -> String {
    // Only on Windows is a backslash a separator.
    let path = if root_length(folder) == Some(3) { path.replace('\\', "/") } else { path.into() };
    let whole = if is_absolute(&path) { path } else { format!("{folder}/{path}") };
    let (drive, rest) = whole.split_at(root_length(&whole).map_or(0, |length| length - 1));
    format!("{drive}{}", clean(rest))
}

/// The shortest way to write a path that has no drive, going by its text alone.
pub fn clean(path: &str) -> String {
    let root = if path.starts_with('/') { "/" } else { "" };
    let mut parts = Vec::new();
    for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
        match part {
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            ".." if !root.is_empty() => {}
            _ => parts.push(part),
        }
    }
    if root.is_empty() && parts.is_empty() { ".".into() } else { format!("{root}{}", parts.join("/")) }
}

/// The folder that holds an absolute path. A root has none.
pub fn parent(path: &str) -> Option<String> {
    Some(join(path, "..")).filter(|parent| parent != path)
}

/// An absolute path, then each folder above it.
pub fn ancestors(path: &str) -> impl Iterator<Item = String> {
    std::iter::successors(Some(path.to_string()), |path| parent(path))
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn is_within(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder.trim_end_matches('/')).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// The way from one absolute path to another.
pub fn relative(from: &str, to: &str) -> String {
    let Some((ups, common)) = ancestors(from).enumerate().find(|(_, folder)| is_within(to, folder)) else {
        return to.into();
    };
    join(".", &format!("{}{}", "../".repeat(ups), to.get(common.len()..).unwrap_or("").trim_start_matches('/')))
}

/// The rest of each key that starts with a prefix, in order.
pub fn keys_below<T>(by_path: &BTreeMap<String, T>, prefix: String) -> impl Iterator<Item = &str> {
    by_path.range(prefix.clone()..).map_while(move |(path, _)| path.strip_prefix(&prefix))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joins_and_cleans() {
        assert_eq!(join("/a/b", "../c/./d/"), "/a/c/d");
        assert_eq!(join("/a", "../../.."), "/");
        assert_eq!(join(".", "../x"), "../x");
        assert_eq!(join("C:/a", r"..\b\c"), "C:/b/c");
        assert_eq!(join("C:/a", r"D:\b"), "D:/b");
    }

    #[test]
    fn finds_the_way_between_folders() {
        assert_eq!(relative("/a/b", "/a/b"), ".");
        assert_eq!(relative("/a/b", "/a/bc/d"), "../bc/d");
        assert_eq!(relative("/", "/a"), "a");
        assert_eq!(relative("C:/a", "D:/a"), "D:/a");
    }
}
