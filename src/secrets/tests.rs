use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::*;
use crate::source::Sources;
use crate::value::{Marks, Value};

fn knowing(texts: &[&str]) -> Secrets {
    let mut secrets = Secrets::default();
    for text in texts {
        secrets.add("", &Value::string(*text).marked(Marks::SENSITIVE));
    }
    secrets
}

/// Every line of a file, as a report would show it.
fn shown(text: &str, secrets: &Secrets) -> String {
    let sources = Sources::default();
    let source = sources.add("main.tf", text);
    let starts = source.line_starts().iter().map(|&at| source.base + at as u32);
    let spans: Vec<_> = starts.map(|start| Span { start, end: start }).collect();
    let redactor = Redactor::new(&sources, secrets, spans.iter().copied());
    spans.iter().map(|&span| redactor.place(span).unwrap().excerpt.after.0).collect::<Vec<_>>().join("\n")
}

#[test]
fn a_text_that_was_harmless_is_hidden_once_it_is_known_for_a_secret() {
    let (mut told, mut absorbing) = (Secrets::default(), Secrets::default());
    assert!(!told.has_copy_in("Xk29-vv81q") && !absorbing.has_copy_in("Xk29-vv81q"));
    told.add_text("Xk29-vv81q");
    absorbing.absorb(knowing(&["Xk29-vv81q"]));
    assert!(told.has_copy_in("Xk29-vv81q") && absorbing.has_copy_in("Xk29-vv81q"));
}

#[test]
fn a_secret_name_ends_with_a_secret_word_or_its_qualifiers() {
    for name in [
        "password",
        "db_password",
        "PGPASSWORD",
        "clientSecret",
        "x-auth-token",
        "apiKey",
        "password_wo",
        "db_password_prod",
        "apiKey2",
    ] {
        assert!(is_secret_name(name), "{name}");
    }
    for name in ["public_key", "partition_key", "http_tokens", "key", "monkey", "bypass", "secret_name", "é", ""] {
        assert!(!is_secret_name(name), "{name}");
    }
}

#[test]
fn hides_encoded_copies() {
    let secrets = knowing(&["a<b \"c\"/${d}", "first line\n  second line\n"]);
    for copy in [r#"a<b \"c\"/${d}"#, r#"a\u003cb \"c\"/${d}"#, r#"a<b \"c\"/$${d}"#, "a%3Cb+%22c%22%2F%24%7Bd%7D"] {
        assert_eq!(&*secrets.clean(&format!("[{copy}]")), "[(sensitive)]");
    }
    assert_eq!(&*secrets.clean("the second line"), "the (sensitive)");
}

#[test]
fn hides_base64_at_any_alignment() {
    let secrets = knowing(&["hunter22"]);
    for prefix in ["", "a", "ab"] {
        assert_eq!(&*secrets.clean(&STANDARD.encode(format!("{prefix}hunter22"))), HIDDEN);
    }
}

#[test]
fn hides_overlapping_secrets_whole() {
    assert_eq!(&*knowing(&["abcdefghij", "efghijklmn"]).clean("<abcdefghijklmn>"), "<(sensitive)>");
}

#[test]
fn short_and_common_values_blank_nothing() {
    let message = "the admin password is required";
    assert_eq!(&*knowing(&["admin", "password", "          "]).clean(message), message);
}

#[test]
fn blanks_source_by_name() {
    let mut secrets = Secrets::default();
    secrets.hide_variable("backup");
    for text in [
        r#"password = "XX""#,
        r#"{"a":1,"token":"XX","b":2}"#,
        "{\"token\":\n  \"XX\"}",
        "# old_password = \"XX\"",
        "/* api_key: XX */",
        "private_key = <<-EOT\n  XX\n\n  a = XX\n  EOT",
        "private_key = <<EOT\nXX",
        "private_key = \"XX\nXX==\nXX\"",
        "password = \"X\"XX\"",
        "password = \"X\",XX\"",
        "password = \"X\"#XX\"",
        "password = \"X${XX\"",
        "password = XX XX",
        "password = 'XX'",
        "password = “XX”",
        "password \"XX\"",
        "password == \"XX\"",
        "password = var.a ? \"XX\" : trimspace(\"XX\")",
        "api_key = [\n  \"XX\",\n  \"XX\",\n]",
        r#"config = "{\"password\":\"XX\"}""#,
        "user_data = <<EOT\npassword: |\n  XX\nEOT",
        "a = sensitive(\"XX\")",
        "backup = {\n  id = \"XX\"\n  pin = XX",
        "env = [{ name = \"DB_PASSWORD\", value = \"XX\" }]",
        "variable \"db_password\" {\n  default = \"XX\"\n}",
        "variable \"db_password\"\n  default = \"XX\"\n}",
        "variable \"a\" {\n  description = \"}\"\n  default = { b = \"XX\" }\n  sensitive = true\n}",
        "variable \"a\" {\n  default = { b = \"XX\"\n  sensitive = true\n",
        "variable \"a\" {\n  default = { b = \"XX\"\n  sensitive = true\n}",
        "variable \"a\" {\n  default = \"XX\n  ephemeral = true\n}",
        r#"{"variable":{"a":{"default":"XX","sensitive":true}}}"#,
        "password = \"XX-long-enough\"\nurl = \"https://me:XX-long-enough@host\" oops",
    ] {
        let shown = shown(text, &secrets);
        assert!(!shown.contains("XX") && shown.contains(HIDDEN), "{text}\nshows as\n{shown}");
    }
}

#[test]
fn leaves_code_to_be_read() {
    let text = r#"variable "db" {
  type    = object({ password = string, token = optional(string) })
  default = { user = "me", password = null }
}
resource "random_password" "a" {
  password   = var.db.password
  token      = random_password.a.result
  public_key = var.a ? var.password : "none"
  secret = {
    name = "tls"
  }
}"#;
    assert_eq!(shown(text, &Secrets::default()), text);
    let mixed = "password = \"x\" # why\nport = 1";
    assert_eq!(shown(mixed, &Secrets::default()), "password = (sensitive) # why\nport = 1");
}

#[test]
fn any_prefix_of_a_file_can_be_shown() {
    let text =
        "\u{feff}variable \"é_token\" {\r\n default = \"\\é${ {\"é\"} }\" /*é*/\n}\nsecret = <<-É\n é\n É\ntoken: “é”";
    for (end, _) in text.char_indices() {
        assert_eq!(shown(&text[..end], &Secrets::default()).split('\n').count(), text[..end].split('\n').count());
    }
}

#[test]
fn any_run_of_telling_pieces_can_be_searched() {
    let pieces = "password|value|name|passwords|Authorization|sig|data|kind: Secret|Bearer|basic|echo|curl|mysql|-u|-p|\
        --token|chpasswd|://|hook|ghp_|.eyJ|x9Qp2Lm7|é|H4sIAAAAAAAA|=|:|;|&|?|@|/|(|,|<|</|>|{|}|${|[|]|\"|'|\\|- | |\n|\r";
    let pieces: Vec<&str> = pieces.split('|').chain(["|"]).collect();
    let (secrets, mut random) = (knowing(&["hunter2"]), fastrand::Rng::with_seed(1));
    for _ in 0..100_000 {
        let text: String = (0..random.usize(1..10)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        assert!(!secrets.clean(&format!("hunter2 {text}")).contains("hunter2"), "{text}");
        assert_eq!(secrets.has_copy_in(&text), *secrets.clean_wholly(&text) != text, "{text}");
    }
}
