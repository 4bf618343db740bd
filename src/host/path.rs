//! Paths as text, with forward slashes on every system.

use std::collections::BTreeMap;

/// Parts a Windows path after its drive (`C:`) or its share (`//server/share`). `None` if it starts with neither.
fn split_volume(path: &str) -> Option<(&str, &str)> {
    if let [drive, b':', b'/', ..] = path.as_bytes()
        && drive.is_ascii_alphabetic()
    {
        return Some(path.split_at(2));
    }
    let mut names = path.strip_prefix("//")?.split('/');
    let (server, share) = (names.next()?, names.next()?);
    if server.is_empty() || share.is_empty() {
        return None;
    }
    Some(path.split_at("//".len() + server.len() + "/".len() + share.len()))
}

/// True if a path that a host or `join` gave is on a drive or a share.
pub fn is_on_windows(path: &str) -> bool {
    split_volume(path).is_some()
}

pub fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || is_on_windows(path)
}

/// A path as seen from a folder, without `.`, and without `..` where it can go.
pub fn join(folder: &str, path: &str) -> String {
    // Only on Windows is a backslash a separator, and only there do two slashes start a share.
    let Some((folder_volume, folder_rest)) = split_volume(folder) else {
        return match split_volume(path) {
            _ if path.starts_with('/') => clean(path),
            Some((drive, rest)) => format!("{drive}{}", clean(rest)),
            None => clean(&format!("{folder}/{path}")),
        };
    };
    let path = path.replace('\\', "/");
    match split_volume(&path) {
        Some((volume, rest)) => format!("{volume}{}", clean(&format!("/{rest}"))),
        None if path.starts_with('/') => clean(&path),
        None => format!("{folder_volume}{}", clean(&format!("/{folder_rest}/{path}"))),
    }
}

/// An absolute path in the form that `join` gives. The top of a share ends with a slash, as that of a drive does.
pub fn normal(path: &str) -> String {
    join(path, ".")
}

/// True if a relative path starts by leaving its folder.
pub fn leads_upwards(path: &str) -> bool {
    path.contains("..") && clean(&path.replace('\\', "/")).split('/').next() == Some("..")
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
    fn a_share_is_a_root() {
        assert_eq!(join("//server/share/a", r"..\b"), "//server/share/b");
        assert_eq!(join("//server/share/a", "../../.."), "//server/share/");
        assert_eq!(join("C:/a", r"\\server\share\b"), "//server/share/b");
        assert_eq!(join("//server/share/a", "C:/b"), "C:/b");
        assert_eq!(normal("//server/share"), "//server/share/");
        assert_eq!(ancestors("//server/share/a").collect::<Vec<_>>(), ["//server/share/a", "//server/share/"]);
        assert_eq!(relative("//server/share/a", "//server/share/b"), "../b");
        assert_eq!(relative("//server/share/a", "//server/other/a"), "//server/other/a");
    }

    #[test]
    fn two_slashes_are_one_on_other_systems() {
        assert_eq!(join("/a", "//b/c/d"), "/b/c/d");
        assert_eq!(join("/", "b/c/d"), "/b/c/d");
    }

    #[test]
    fn finds_the_way_between_folders() {
        assert_eq!(relative("/a/b", "/a/b"), ".");
        assert_eq!(relative("/a/b", "/a/bc/d"), "../bc/d");
        assert_eq!(relative("/", "/a"), "a");
        assert_eq!(relative("C:/a", "D:/a"), "D:/a");
    }
}
