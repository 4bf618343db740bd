//! URIs, and the host's paths. Any scheme will do, since an editor's files need not be on a disk.

use gen_lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::files::path;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

const FILE_ORIGIN: &str = "file://";

struct UriParts<'a> {
    /// The scheme and the authority, such as `file://` or `vscode-remote://box:80`.
    origin: &'a str,
    encoded_path: &'a str,
}

impl UriParts<'_> {
    /// The machine that holds a Windows share, as in `file://server/share`.
    fn server(&self) -> Option<&str> {
        let authority = self.origin.strip_prefix(FILE_ORIGIN)?;
        if authority.is_empty() || authority.eq_ignore_ascii_case("localhost") { None } else { Some(authority) }
    }
}

/// `None` if the URI has no absolute path, as that of a document that was never saved.
fn split(uri: &Uri) -> Option<UriParts<'_>> {
    let text: &str = uri.as_ref();
    let without_query = text.split(['?', '#']).next()?;
    let (_, after_scheme) = without_query.split_once(':')?;
    let encoded_path = match after_scheme.strip_prefix("//") {
        Some(authority_and_path) => &authority_and_path[authority_and_path.find('/')?..],
        None => after_scheme,
    };
    if !encoded_path.starts_with('/') {
        return None;
    }
    Some(UriParts { origin: without_query.strip_suffix(encoded_path)?, encoded_path })
}

pub fn to_path(uri: &Uri) -> Option<String> {
    let parts = split(uri)?;
    let decoded = percent_decode_str(parts.encoded_path).decode_utf8_lossy();
    if let Some(server) = parts.server() {
        return Some(path::normal(&format!("//{}{decoded}", percent_decode_str(server).decode_utf8_lossy())));
    }
    // Some editors write a share after an empty authority, as in `file:////server/share`.
    if parts.origin == FILE_ORIGIN && decoded.starts_with("//") {
        return Some(path::normal(&decoded));
    }
    // Editors write a drive's letter in either case, and hosts in upper case.
    if let [b'/', drive, b':', b'/', ..] = decoded.as_bytes()
        && drive.is_ascii_alphabetic()
    {
        let with_drive = format!("{}{}", char::from(drive.to_ascii_uppercase()), &decoded[2..]);
        return Some(path::join("/", &with_drive));
    }
    Some(path::join("/", &decoded))
}

/// The URI of a path. It takes its scheme and authority from the example, if there is one.
pub fn of_path(path: &str, example: Option<&Uri>) -> Uri {
    if let Some(from_server) = path.strip_prefix("//") {
        return format!("{FILE_ORIGIN}{}", utf8_percent_encode(from_server, ESCAPED)).into();
    }
    let origin = match example.and_then(split) {
        Some(parts) if parts.server().is_none() => parts.origin,
        _ => FILE_ORIGIN,
    };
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
            ("file://localhost/a/b.tf", "/a/b.tf"),
            ("file://server/share/a.tf", "//server/share/a.tf"),
            ("file://wsl%24/Ubuntu/a.tf", "//wsl$/Ubuntu/a.tf"),
        ] {
            let uri = Uri::from(written);
            assert_eq!(to_path(&uri).as_deref(), Some(path));
            assert_eq!(of_path(path, Some(&uri)), uri);
        }
        assert_eq!(to_path(&"file:///c:/a.tf".into()).as_deref(), Some("C:/a.tf"));
        assert_eq!(to_path(&"untitled:Untitled-1".into()), None);
    }

    #[test]
    fn a_share_keeps_its_own_server() {
        let on_share = Uri::from("file://server/share/a.tf");
        assert_eq!(to_path(&"file:////server/share/a.tf".into()), to_path(&on_share));
        assert_eq!(of_path("C:/a.tf", Some(&on_share)), Uri::from("file:///C%3A/a.tf"));
        assert_eq!(of_path("//server/share/a.tf", Some(&"file:///C%3A/a.tf".into())), on_share);
    }
}
