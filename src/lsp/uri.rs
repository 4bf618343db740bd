//! URIs, and the host's paths. Any scheme will do, since an editor's files need not be on a disk.

use gen_lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::files::path;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// The scheme with its authority, and then the path as written. A document that was never saved has neither.
fn split(uri: &Uri) -> Option<(&str, &str)> {
    let uri: &str = uri.as_ref();
    let (_, rest) = uri.split(['?', '#']).next()?.split_once(':')?;
    let written = match rest.strip_prefix("//") {
        Some(authority) => &authority[authority.find('/')?..],
        None => rest,
    };
    written.starts_with('/').then(|| (&uri[..uri.find(':').unwrap_or(0) + 1 + rest.len() - written.len()], written))
}

pub fn to_path(uri: &Uri) -> Option<String> {
    let decoded = percent_decode_str(split(uri)?.1).decode_utf8_lossy();
    Some(match decoded.as_bytes() {
        // Editors write a drive's letter in either case, and hosts in upper case.
        [b'/', drive, b':', b'/', ..] if drive.is_ascii_alphabetic() => {
            path::join("/", &format!("{}{}", char::from(drive.to_ascii_uppercase()), &decoded[2..]))
        }
        _ => path::join("/", &decoded),
    })
}

/// With the scheme and authority of another URI.
pub fn of_path(path: &str, like: Option<&Uri>) -> Uri {
    let origin = like.and_then(split).map_or("file://", |(origin, _)| origin);
    format!("{origin}/{}", utf8_percent_encode(path.trim_start_matches('/'), ESCAPED)).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_uri_and_its_path_lead_to_each_other() {
        for (written, path) in [
            ("file:///a%20b/%C3%A9.tf", "/a b/é.tf"),
            ("file:///C%3A/a.tf", "C:/a.tf"),
            ("vscode-remote://box:80/a.tf", "/a.tf"),
            ("memory:/a.tf", "/a.tf"),
        ] {
            let uri = Uri::from(written);
            assert_eq!(to_path(&uri).as_deref(), Some(path));
            assert_eq!(of_path(path, Some(&uri)), uri);
        }
        assert_eq!(to_path(&"file:///c:/a.tf".into()).as_deref(), Some("C:/a.tf"));
        assert_eq!(to_path(&"untitled:Untitled-1".into()), None);
    }
}
