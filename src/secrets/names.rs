//! Which names promise a secret, and which texts can be one.

use crate::value::Value;

/// `_wo` ends the names of write-only attributes.
const SECRET_ENDINGS: &[&str] = &[
    "password",
    "passwd",
    "passphrase",
    "_pass",
    "_pwd",
    "_psk",
    "secret",
    "token",
    "_wo",
    "credentials",
    "connection_string",
    "connectionstring",
    "key_data",
    "key-data",
];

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

/// They say only what form a secret takes, as in `private_key_pem`.
const FORMS: &[&str] = &["_b64", "_base64", "_hash", "_json", "_openssh", "_pem", "_string", "_value"];

/// Every string in a list or map of this name is a secret.
const PLURALS: &[&str] = &["passwords", "api_keys", "private_keys", "api_tokens", "access_tokens"];

/// Unlike the other secret names, these never hold what a secret is called or where it is kept.
const PLAIN_SPOKEN: &[&str] = &[
    "password",
    "passwd",
    "passphrase",
    "_wo",
    "access_key",
    "access_secret",
    "api_key",
    "client_secret",
    "private_key",
    "secret_key",
    "access_token",
    "api_token",
    "auth_token",
    "bearer_token",
];

/// Some providers and authors mark these as sensitive, but they open nothing.
const PUBLIC_WORDS: &[&str] = &[
    "account",
    "address",
    "arn",
    "cert",
    "certificate",
    "domain",
    "email",
    "endpoint",
    "host",
    "hostname",
    "id",
    "ip",
    "login",
    "name",
    "path",
    "port",
    "region",
    "user",
    "username",
];

/// They tell requests or owners apart.
const PUBLIC_TOKENS: &[&str] = &["client_token", "creation_token", "idempotency_token", "verification_token"];

const PLACEHOLDERS: &[&str] = &["dummy", "fake", "mock", "test", "unused"];

/// How a reference, a path or something public starts.
const POINTERS: &[&str] = &[
    "/",
    "./",
    "../",
    "~/",
    "<",
    "{{",
    "%{",
    "$(",
    "@Microsoft.KeyVault",
    "alias/",
    "arn:",
    "projects/",
    "ssh-rsa ",
    "ssh-ed25519 ",
    "ecdsa-sha2-",
    "-----BEGIN CERTIFICATE",
    "-----BEGIN PUBLIC",
];

/// Judges by the last word, in any of snake, kebab, camel and upper case.
pub fn is_secret_name(name: &str) -> bool {
    if !may_end_secret_name(name.as_bytes()) {
        return false;
    }
    let is_secret = |name| match without_ending(name, "key") {
        Some(kind) => ends_with_any(kind.trim_end_matches(['_', '-', '.']), SECRET_KEYS),
        None => ends_with_any(name, SECRET_ENDINGS),
    };
    is_secret(name) || FORMS.iter().filter_map(|form| without_ending(name, form)).any(is_secret)
}

/// Rules out nearly every name by its last three letters, which is what makes a pass over a large plan quick.
#[inline(always)]
pub fn may_end_secret_name(name: &[u8]) -> bool {
    static LAST_THREE: LastThree =
        with_endings(with_endings(with_endings([[0; 32]; 32], SECRET_ENDINGS), FORMS), &["key"]);
    matches!(name, [.., a, b, c] if LAST_THREE[usize::from(a % 32)][usize::from(b % 32)] & 1 << (c % 32) != 0)
}

/// A bit for each run of three letters, in either case.
type LastThree = [[u32; 32]; 32];

const fn with_endings(mut table: LastThree, endings: &[&str]) -> LastThree {
    let [ending, rest @ ..] = endings else { return table };
    if let [.., a, b, c] = ending.as_bytes() {
        table[(*a % 32) as usize][(*b % 32) as usize] |= 1 << (*c % 32);
    }
    with_endings(table, rest)
}

fn ends_with_any(name: &str, endings: &[&str]) -> bool {
    endings.iter().any(|ending| without_ending(name, ending).is_some())
}

fn without_ending<'a>(name: &'a str, ending: &str) -> Option<&'a str> {
    let (rest, last) = name.split_at_checked(name.len().checked_sub(ending.len())?)?;
    last.eq_ignore_ascii_case(ending).then_some(rest)
}

/// A secret name that leaves no doubt: `password` is one, and `image_pull_secret` is not.
pub fn is_plain_spoken(name: &str) -> bool {
    ends_with_any(name, PLAIN_SPOKEN) || name.eq_ignore_ascii_case("token")
}

/// Whether its last word is one slip of the hand from a secret one, as in `db_pasword`.
pub fn is_misspelt_secret_name(name: &str) -> bool {
    let last = name.rsplit(['_', '-']).next().unwrap_or(name).to_ascii_lowercase();
    let is_near = |word: &&str| last.len().abs_diff(word.len()) <= 1 && strsim::osa_distance(&last, word) == 1;
    !last.ends_with('s') && ["password", "passphrase", "secret", "token"].iter().any(is_near)
}

/// Such as a user's name or an account's id.
pub fn is_public_name(name: &str) -> bool {
    let last = name.rsplit(['_', '-', '.']).next().unwrap_or(name);
    PUBLIC_WORDS.iter().any(|word| word.eq_ignore_ascii_case(last))
        || ends_with_any(name, &["public_key", "cert_data", "ca_data"])
}

/// Each part of a collection, with the name that says what it holds: its key, the `name` beside a `value`, the option
/// before it in a list of arguments, or else the name of the whole.
pub fn named_parts<'a>(name: &'a str, value: &'a Value) -> impl Iterator<Item = (&'a str, &'a Value)> {
    let (items, entries) = (value.as_items().unwrap_or_default(), value.as_entries().unwrap_or_default());
    let plural = name.get(..name.len().saturating_sub(1)).filter(|_| ends_with_any(name, PLURALS));
    let secret_text = |part: &'a Value| part.as_str().map(|text| text.as_str()).filter(|text| is_secret_name(text));
    let items = items.iter().enumerate().map(move |(at, item)| {
        let option = at.checked_sub(1).and_then(|before| secret_text(&items[before])).filter(|o| o.starts_with('-'));
        let is_option = item.as_str().is_some_and(|text| text.starts_with("--"));
        (option.filter(|_| !is_option).or(plural).unwrap_or(name), item)
    });
    items.chain(entries.iter().map(move |(key, part)| {
        let label = || ["name", "key"].into_iter().find_map(|label| secret_text(value.get(label)?));
        (
            (key == "value")
                .then(|| label().or(is_declared_secret(value)?.then_some("password")))
                .flatten()
                .or(plural)
                .unwrap_or(key),
            part,
        )
    }))
}

/// Whether a parameter's `value` is a secret, if another of its attributes says.
pub fn is_declared_secret(parameter: &Value) -> Option<bool> {
    match parameter.get("type").and_then(Value::as_str).map(|kind| kind.as_str()) {
        Some("SecureString") => Some(true),
        Some("String" | "StringList" | "PLAINTEXT") => Some(false),
        _ => ["sensitive", "secret", "masked"].iter().find_map(|flag| parameter.get(flag)?.as_bool()),
    }
}

/// Whether a text under this name is likely the secret itself, and not a switch, or a secret's name, id or path.
pub fn reads_as_secret(name: &str, text: &str) -> bool {
    // `api_key = "billing-api-key"` names a key, but a password can be anything.
    let may_be_label = || !is_plain_spoken(name) || is_secret_name(text) && !ends_with_any(name, &["password"]);
    // Such as `unused`, or `mock_access_key` under `access_key`.
    let is_placeholder = || PLACEHOLDERS.contains(&text.strip_suffix(name).unwrap_or(text).trim_end_matches('_'));
    is_secret_name(name)
        && !(ends_with_any(name, PUBLIC_TOKENS)
            || is_stand_in(text)
            || is_placeholder()
            || may_be_label() && is_label(text))
}

/// Whether a sensitive text would be known for what it is in another place. A region or a user's name would not.
pub fn is_credential(name: &str, text: &str) -> bool {
    reads_as_secret(name, text) || !is_public_name(name) && !is_stand_in(text) && !is_label(text)
}

/// It is blank, a switch, or points to where the secret is.
pub fn is_stand_in(text: &str) -> bool {
    let text = text.trim();
    let is_any = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    let is_variable = text.strip_prefix('$').is_some_and(|name| {
        name.starts_with(|c: char| !c.is_ascii_digit()) && name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_')
    });
    is_any(&["", "true", "false", "yes", "no", "none", "null", "enabled", "disabled", "required", "optional", "auto"])
        || is_variable
        || text.contains("${")
        || text.contains("://") && !text.contains(['@', '?'])
        || POINTERS.iter().any(|start| text.starts_with(start))
}

/// Such as `regcred`, `prod/db-2` or `DB_PASSWORD`: words in one case, with no long run of mixed letters and digits.
pub fn is_label(text: &str) -> bool {
    let is_word = |word: &str| {
        word.bytes().all(|b| b.is_ascii_alphanumeric())
            && (word.len() < 6 || word.len() < 24 && !word.contains(|c: char| c.is_ascii_digit()))
    };
    let has_both_cases = text.contains(char::is_uppercase) && text.contains(char::is_lowercase);
    let is_prose = text.contains(' ') && !text.contains('\n');
    let is_id = text.split_once('-').is_some_and(|(kind, id)| {
        is_word(kind) && matches!(id.len(), 8 | 17) && id.bytes().all(|b| b.is_ascii_hexdigit())
    });
    is_id
        || (is_prose || !has_both_cases) && text.split(['-', '_', '.', '/', ':', ' ']).all(is_word)
        || ends_with_any(text, &[".json", ".pem", ".key", ".amazonaws.com"])
}

/// Whether a key of a secret map reads as a label, such as `s3_bucket`, and not as a secret of its own.
pub fn is_wordlike(key: &str) -> bool {
    key.chars().filter(|c| !c.is_ascii_alphabetic() && *c != '_').count() <= 2
        && (key == key.to_ascii_lowercase() || !key.contains('-'))
}
