//! The parts of a source that say who is asking, and not what is asked for. They are never kept or shown.

use super::remote::{RemoteModule, unescaped};
use crate::secrets::HIDDEN;

/// In lower case. Changing one of these does not change what is downloaded.
const CREDENTIAL_PARAMETERS: [&str; 16] = [
    "access_token",
    "aws_access_key_id",
    "aws_access_key_secret",
    "aws_access_token",
    "private_token",
    "se",
    "sig",
    "sshkey",
    "st",
    "token",
    "x-amz-credential",
    "x-amz-date",
    "x-amz-expires",
    "x-amz-security-token",
    "x-amz-signature",
    "x-goog-signature",
];

/// Any other parameter may be a credential that we have not heard of, so only these are shown.
const SHOWN_PARAMETERS: [&str; 8] = ["archive", "checksum", "depth", "digest", "ref", "region", "tag", "version"];

/// Hiding every copy of a shorter text would garble a message.
const SHORTEST_SECRET: usize = 4;

pub fn is_credential_parameter(key: &str) -> bool {
    CREDENTIAL_PARAMETERS.contains(&key.to_lowercase().as_str())
}

/// `scheme://login@host/path`. Only the path of a file has no host.
pub struct SplitUrl<'a> {
    pub scheme: &'a str,
    pub login: &'a str,
    pub host: &'a str,
    pub path: &'a str,
}

impl SplitUrl<'_> {
    /// `None` if the port is not a number, which is how a password with a `/`, `?` or `#` in it reads.
    pub fn parse(url: &str) -> Option<SplitUrl<'_>> {
        let (scheme, rest) = url.split_once("://").unwrap_or(("", url));
        let (authority, path) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
        let (login, host) = authority.rsplit_once('@').unwrap_or(("", authority));
        let after_address = host.rsplit(']').next().unwrap_or(host);
        let has_valid_port = after_address.split_once(':').is_none_or(|(_, port)| port.parse::<u16>().is_ok());
        // In `git::ssh://git@host:owner/name`, what follows the colon starts the path.
        let may_have_path_after_colon = scheme.is_empty() || scheme.ends_with("ssh") || scheme.ends_with("file");
        if !has_valid_port && !may_have_path_after_colon {
            return None;
        }
        Some(SplitUrl { scheme, login, host, path })
    }
}

/// Leaves the login, and the parameters that are not known to be harmless, out of every URL in a text.
pub fn hide_in_urls(text: &str) -> String {
    let mut shown = String::new();
    for piece in text.split_inclusive(char::is_whitespace) {
        let url = piece.trim_end().trim_end_matches(['"', '\'', ':', '.', ',', ')']);
        if url.contains("://") || url.contains('?') && url.contains('=') {
            shown.push_str(&without_credentials(url));
            shown.push_str(&piece[url.len()..]);
        } else {
            shown.push_str(piece);
        }
    }
    shown
}

pub fn without_credentials(url: &str) -> String {
    let Some(SplitUrl { scheme, login, host, path }) = SplitUrl::parse(url) else {
        let (scheme, _) = url.split_once("://").unwrap_or_default();
        return format!("{scheme}://{HIDDEN}");
    };
    let (path, query) = path.split_once('?').unwrap_or((path, ""));
    let mut shown = if scheme.is_empty() { String::new() } else { format!("{scheme}://") };
    if login == "git" {
        shown.push_str("git@");
    }
    shown.push_str(host);
    shown.push_str(path);
    let mut separator = '?';
    for parameter in query.split('&') {
        if parameter.split_once('=').is_some_and(|(key, _)| SHOWN_PARAMETERS.contains(&key)) {
            shown.push(separator);
            shown.push_str(parameter);
            separator = '&';
        }
    }
    shown
}

/// Hides a source's credentials where they stand by themselves, as when a server repeats one.
pub fn hide_copies(module: &RemoteModule, text: &str) -> String {
    let mut secrets = Vec::new();
    if let Some(url) = SplitUrl::parse(&module.url) {
        match url.login.split_once(':') {
            Some((user, password)) => secrets.extend([password, user]),
            // On the web, a user with no password is a token.
            None if url.scheme != "ssh" => secrets.push(url.login),
            None => {}
        }
    }
    for parameter in module.query.as_deref().unwrap_or_default().split('&') {
        if let Some((key, value)) = parameter.split_once('=')
            && !SHOWN_PARAMETERS.contains(&key)
        {
            secrets.push(value);
        }
    }
    let mut text = text.to_string();
    for secret in secrets {
        for form in [secret.to_string(), unescaped(secret)] {
            if form.len() >= SHORTEST_SECRET {
                text = text.replace(&form, HIDDEN);
            }
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::hide_in_urls;

    #[test]
    fn a_url_keeps_only_what_names_the_package() {
        for (text, shown) in [
            ("from 'https://me:p@ss@host/a?sig=x&ref=v1': no", "from 'https://host/a?ref=v1': no"),
            ("git::ssh://git@host/a@b?sshkey=AAAA", "git::ssh://git@host/a@b"),
            ("\"https://me:pa/ss@host/a\"", "\"https://(sensitive)\""),
            ("http://[::1]:80/a?key=x", "http://[::1]:80/a"),
            ("is it there?", "is it there?"),
        ] {
            assert_eq!(hide_in_urls(text), shown);
        }
    }
}
