//! Which names promise a secret.

/// `_wo` ends the names of write-only attributes.
const SECRET_ENDINGS: &[&str] = &["password", "passphrase", "secret", "token", "_wo"];

/// A key is a secret only when it is one of these kinds: `public_key` and `partition_key` are not.
const SECRET_KEYS: &[&str] = &[
    "access",
    "account",
    "admin",
    "api",
    "app",
    "application",
    "auth",
    "client",
    "encryption",
    "hmac",
    "licence",
    "license",
    "master",
    "private",
    "secret",
    "session",
    "shared",
    "signing",
    "ssh",
    "tls",
];

/// Judges by the last word, in any of snake, kebab, camel and upper case.
pub fn is_secret_name(name: &str) -> bool {
    let ends_with_any = |name: &str, endings: &[&str]| endings.iter().any(|end| without_ending(name, end).is_some());
    match without_ending(name, "key") {
        Some(kind) => ends_with_any(kind.trim_end_matches(['_', '-', '.']), SECRET_KEYS),
        None => ends_with_any(name, SECRET_ENDINGS),
    }
}

fn without_ending<'a>(name: &'a str, ending: &str) -> Option<&'a str> {
    let (rest, last) = name.split_at_checked(name.len().checked_sub(ending.len())?)?;
    last.eq_ignore_ascii_case(ending).then_some(rest)
}

/// Whether a key of a secret map reads as a label, such as `s3_bucket`, and not as a secret of its own.
pub fn is_wordlike(key: &str) -> bool {
    key.chars().filter(|c| !c.is_ascii_alphabetic() && *c != '_').count() <= 2
        && (key == key.to_ascii_lowercase() || !key.contains('-'))
}
