//! Functions that turn values into text of some format, and back.

mod charset;
mod csv;
mod gzip;
mod json;
mod yaml;

use std::io::Read;

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use flate2::bufread::MultiGzDecoder;
pub use json::to_json;
use percent_encoding::percent_decode_str;

use super::buffer::{Buffer, check_size};
use super::{A_STRING, ANY, ANYTHING, Arguments, CallError, Function, Outcome, Returns, STRING};
use crate::value::Value;
use crate::{limits, meter};

pub const FUNCTIONS: &[Function] = &[
    Function::new("base64decode", &[STRING], A_STRING, base64_decode),
    Function::new("base64encode", &[STRING], A_STRING, |a| base64_value(a.text(0).as_bytes())),
    Function::new("base64gunzip", &[STRING], A_STRING, base64_gunzip),
    Function::new("base64gzip", &[STRING], A_STRING, gzip::encode),
    Function::new("csvdecode", &[STRING], ANYTHING, csv::decode),
    Function::new("jsondecode", &[STRING], Returns::Depending(json::decoded_type), json::decode).may_return_null(),
    Function::new("jsonencode", &[ANY.or_null().or_unknown().or_untyped()], A_STRING, json::encode),
    Function::new("textdecodebase64", &[STRING, STRING], A_STRING, charset::decode),
    Function::new("textencodebase64", &[STRING, STRING], A_STRING, charset::encode),
    Function::new("urldecode", &[STRING], A_STRING, url_decode),
    Function::new("urlencode", &[STRING], A_STRING, url_encode),
    Function::new("yamldecode", &[STRING], ANYTHING, yaml::decode).may_return_null(),
    Function::new("yamlencode", &[ANY.or_null().or_untyped()], A_STRING, yaml::encode).may_return_null(),
];

pub const JSONDECODE_WITH_REPEATS: Function =
    Function::new("jsondecode", &[STRING], Returns::Depending(json::decoded_type), json::decode_with_repeats)
        .may_return_null();
pub const YAMLDECODE_WITH_UNDERSCORES: Function =
    Function::new("yamldecode", &[STRING], ANYTHING, yaml::decode_with_underscores).may_return_null();

const BASE64: GeneralPurpose =
    GeneralPurpose::new(&base64::alphabet::STANDARD, GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true));

pub fn to_base64(bytes: &[u8]) -> String {
    BASE64.encode(bytes)
}

/// Line breaks may come anywhere.
pub fn from_base64(text: &str) -> Option<Vec<u8>> {
    BASE64.decode(text.replace(['\r', '\n'], "")).ok()
}

/// The bytes that the first argument stands for.
pub fn base64_argument(arguments: &Arguments) -> Outcome<Vec<u8>> {
    let invalid = "the text is not Base64: letters, digits, + and /, padded with = to a multiple of four";
    from_base64(arguments.text(0)).ok_or_else(|| CallError::argument(0, invalid))
}

fn base64_value(bytes: &[u8]) -> Outcome {
    check_size(bytes.len().div_ceil(3).saturating_mul(4))?;
    Ok(Value::string(to_base64(bytes)))
}

fn base64_decode(arguments: &Arguments) -> Outcome {
    let text = String::from_utf8(base64_argument(arguments)?);
    text.map(Value::string).map_err(|_| CallError::argument(0, "the decoded bytes are not UTF-8 text"))
}

fn base64_gunzip(arguments: &Arguments) -> Outcome {
    let compressed = base64_argument(arguments)?;
    let mut bytes = Vec::new();
    // One byte past the limit is enough to tell that it is reached.
    let read = MultiGzDecoder::new(&compressed[..]).take(limits::VALUE_BYTES as u64 + 1).read_to_end(&mut bytes);
    check_size(bytes.len())?;
    meter::afford(bytes.len())?;
    read.map_err(|_| CallError::argument(0, "the decoded bytes are not whole gzip data"))?;
    Ok(Value::string(String::from_utf8_lossy(&bytes)))
}

fn url_decode(arguments: &Arguments) -> Outcome {
    let text = arguments.text(0).replace('+', " ");
    for after_percent in text.split('%').skip(1) {
        if after_percent.bytes().take(2).filter(u8::is_ascii_hexdigit).count() < 2 {
            return Err(CallError::argument(0, "each % must be followed by two hexadecimal digits"));
        }
    }
    Ok(Value::string(percent_decode_str(&text).decode_utf8_lossy()))
}

fn url_encode(arguments: &Arguments) -> Outcome {
    let mut out = Buffer::default();
    for byte in arguments.text(0).bytes() {
        match byte {
            b' ' => out.push("+")?,
            _ if byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) => out.repeat(byte.into(), 1)?,
            _ => out.push(&format!("%{byte:02X}"))?,
        }
    }
    Ok(out.into())
}
