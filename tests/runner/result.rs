//! The result of an expression, Terraform's or tfgate's, and when the two agree.

use serde::Deserialize;

use crate::exact_json::Json;

/// What tfgate shows in place of a secret.
pub const HIDDEN: &str = "(sensitive)";

/// `{"value", "type", "sensitive"}`, `{"unknown": true}` or `{"error"}`.
#[derive(Clone, Deserialize)]
pub struct Evaluated(pub Json);

impl Evaluated {
    /// A known value, of which nothing else is said.
    pub fn of_value(value: Json) -> Evaluated {
        Evaluated(Json::Object([("value".into(), value)].into()))
    }

    pub fn get(&self, key: &str) -> Option<&Json> {
        match &self.0 {
            Json::Object(members) => members.get(key),
            _ => None,
        }
    }

    fn is_true(&self, key: &str) -> bool {
        matches!(self.get(key), Some(Json::Literal(text)) if text == "true")
    }

    pub fn is_error(&self) -> bool {
        self.get("error").is_some()
    }

    pub fn is_unknown(&self) -> bool {
        self.is_true("unknown")
    }

    pub fn is_sensitive(&self) -> bool {
        self.is_true("sensitive")
    }
}

/// One way in which tfgate's answer is not Terraform's.
pub struct Difference {
    pub description: String,
    /// True if tfgate's answer is that it does not know.
    pub is_unknown: bool,
}

impl Difference {
    pub fn new(subject: &str, want: impl std::fmt::Display, got: impl std::fmt::Display) -> Difference {
        Difference { description: format!("{subject}\n  want {want}\n  got  {got}"), is_unknown: false }
    }

    pub fn between(subject: &str, want: &Evaluated, got: &Evaluated) -> Difference {
        Difference { is_unknown: got.is_unknown(), ..Difference::new(subject, &want.0, &got.0) }
    }
}

/// True if tfgate's result is Terraform's, apart from an error's wording and, with `may_hide`, any hidden parts.
pub fn agrees(want: &Evaluated, got: &Evaluated, may_hide: bool) -> bool {
    if want.is_error() || got.is_error() {
        return want.is_error() && got.is_error();
    }
    if want.is_unknown() || got.is_unknown() {
        return want.is_unknown() && got.is_unknown();
    }
    let (Some(wanted_value), Some(value)) = (want.get("value"), got.get("value")) else {
        return false;
    };
    if want.is_sensitive() && !(got.is_sensitive() && value.to_string().contains(HIDDEN)) {
        return false;
    }
    // Terraform forgets the type of a null output.
    let has_type = want.get("type").is_some() && *wanted_value != Json::null();
    if has_type && want.get("type") != got.get("type") {
        return false;
    }
    is_same(wanted_value, value, may_hide)
}

fn is_same(want: &Json, got: &Json, may_hide: bool) -> bool {
    match (want, got) {
        (_, Json::Text(text)) if may_hide && text == HIDDEN => true,
        (Json::Array(wanted), Json::Array(elements)) => {
            wanted.len() == elements.len()
                && wanted.iter().zip(elements).all(|(want, got)| is_same(want, got, may_hide))
        }
        (Json::Object(wanted), Json::Object(members)) => {
            let is_matched = |(key, want): (&String, &Json)| {
                members.get(key).is_some_and(|got| is_same(want, got, may_hide || is_secret_name(key)))
            };
            wanted.len() == members.len() && wanted.iter().all(is_matched)
        }
        _ => want == got,
    }
}

/// True for a name whose value tfgate may hide, though Terraform does not.
pub fn is_secret_name(name: &str) -> bool {
    let name = name.to_lowercase();
    ["secret", "password", "passphrase", "token", "_key"].iter().any(|ending| name.ends_with(ending))
}
