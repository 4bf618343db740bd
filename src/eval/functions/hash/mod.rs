//! Digests, UUIDs and decryption.

mod rsa;

use md5::Md5;
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha512};

use super::encoding::to_base64;
use super::{A_STRING, Arguments, CallError, Function, NUMBER, Outcome, STRING};
use crate::value::{Type, Value};

pub const FUNCTIONS: &[Function] = &[
    Function::new("base64sha256", &[STRING], A_STRING, |a| digest(a, in_base64::<Sha256>)),
    Function::new("base64sha512", &[STRING], A_STRING, |a| digest(a, in_base64::<Sha512>)),
    Function::new("bcrypt", &[STRING], A_STRING, random).then_any_number_of(NUMBER),
    Function::new("md5", &[STRING], A_STRING, |a| digest(a, in_hex::<Md5>)),
    Function::new("rsadecrypt", &[STRING, STRING], A_STRING, rsa::decrypt),
    Function::new("sha1", &[STRING], A_STRING, |a| digest(a, in_hex::<Sha1>)),
    Function::new("sha256", &[STRING], A_STRING, |a| digest(a, in_hex::<Sha256>)),
    Function::new("sha512", &[STRING], A_STRING, |a| digest(a, in_hex::<Sha512>)),
    Function::new("uuid", &[], A_STRING, random),
    Function::new("uuidv5", &[STRING, STRING], A_STRING, named_uuid),
];

/// What a function such as `filemd5` does to a file's bytes, by the rest of its name.
pub fn digest_function(name: &str) -> Option<fn(&[u8]) -> String> {
    Some(match name {
        "base64" => to_base64,
        "base64sha256" => in_base64::<Sha256>,
        "base64sha512" => in_base64::<Sha512>,
        "md5" => in_hex::<Md5>,
        "sha1" => in_hex::<Sha1>,
        "sha256" => in_hex::<Sha256>,
        "sha512" => in_hex::<Sha512>,
        _ => return None,
    })
}

fn digest(arguments: &Arguments, function: fn(&[u8]) -> String) -> Outcome {
    Ok(Value::string(function(arguments.text(0).as_bytes())))
}

fn in_hex<D: Digest>(bytes: &[u8]) -> String {
    hex(&D::digest(bytes))
}

fn in_base64<D: Digest>(bytes: &[u8]) -> String {
    to_base64(&D::digest(bytes))
}

fn hex(bytes: &[u8]) -> String {
    bytes
        .iter()
        .flat_map(|byte| [byte >> 4, byte & 15])
        .filter_map(|digit| char::from_digit(digit.into(), 16))
        .collect()
}

/// Terraform draws random values only when it applies.
fn random(_: &Arguments) -> Outcome {
    Ok(Value::unknown(Type::String))
}

fn named_uuid(arguments: &Arguments) -> Outcome {
    let unknown = || CallError::argument(0, "the namespace must be dns, url, oid, x500 or a UUID");
    let namespace = namespace(arguments.text(0)).ok_or_else(unknown)?;
    let mut id = Sha1::new().chain_update(namespace.to_be_bytes()).chain_update(arguments.text(1)).finalize();
    // The version and the variant, as RFC 9562 has them.
    id[6] = id[6] & 0x0F | 0x50;
    id[8] = id[8] & 0x3F | 0x80;
    Ok(Value::string([0..4, 4..6, 6..8, 8..10, 10..16].map(|group| hex(&id[group])).join("-")))
}

fn namespace(text: &str) -> Option<u128> {
    let uuid = match (text, text.len()) {
        ("dns", _) => "6ba7b810-9dad-11d1-80b4-00c04fd430c8",
        ("url", _) => "6ba7b811-9dad-11d1-80b4-00c04fd430c8",
        ("oid", _) => "6ba7b812-9dad-11d1-80b4-00c04fd430c8",
        ("x500", _) => "6ba7b814-9dad-11d1-80b4-00c04fd430c8",
        // Meant for braces, but any two characters pass.
        (_, 38) => text.get(1..37)?,
        (_, 45) if text.get(..9)?.eq_ignore_ascii_case("urn:uuid:") => text.get(9..)?,
        _ => text,
    };
    let is_grouped = uuid.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
    let digits = if is_grouped { uuid.replace('-', "") } else { uuid.into() };
    u128::from_str_radix(&digits, 16).ok().filter(|_| digits.len() == 32 && !digits.starts_with('+'))
}
