//! `textencodebase64` and `textdecodebase64`.
//!
//! The tables of most encodings would outweigh all the other functions, so for those only ASCII text has a known
//! result.

use super::{base64_argument, base64_value};
use crate::eval::functions::{Arguments, CallError, Outcome};
use crate::value::{Type, Value};

#[derive(Clone, Copy)]
enum Charset {
    Utf8,
    /// Big-endian, unless a byte order mark says otherwise.
    Utf16,
    Utf16Big,
    Utf16Little,
    /// One byte to a character.
    Bytes(fn(u8) -> char),
    /// Agrees with ASCII, and has more that we have no table for.
    BeyondAscii,
    /// We have no table for any of it.
    Other,
}

const UNDEFINED: char = char::REPLACEMENT_CHARACTER;

/// The IANA names of the encodings that Terraform supports.
const NAMES: &[(Charset, &str)] = &[
    (Charset::Utf8, "utf-8 csutf8"),
    (Charset::Utf16, "utf-16 csutf16"),
    (Charset::Utf16Big, "utf-16be csutf16be"),
    (Charset::Utf16Little, "utf-16le csutf16le"),
    (
        Charset::Bytes(|byte| if byte.is_ascii() { byte.into() } else { UNDEFINED }),
        "us-ascii us iso-ir-6 ansi_x3.4-1968 ansi_x3.4-1986 iso_646.irv:1991 iso646-us ibm367 cp367 csascii",
    ),
    (Charset::Bytes(char::from), "iso-8859-1 iso_8859-1 iso_8859-1:1987 iso-ir-100 latin1 l1 ibm819 cp819 csisolatin1"),
    (Charset::Bytes(latin_9), "iso-8859-15 iso_8859-15 latin-9 csiso885915"),
    (Charset::Bytes(windows_1252), "windows-1252 cswindows1252"),
    (
        Charset::BeyondAscii,
        "437 850 852 855 860 862 863 865 866 arabic asmo-708 big5 ccsid00858 cp00858 cp437 cp850 cp852 cp855 cp860 \
         cp862 cp863 cp865 cp866 cp936 csbig5 cseuckr cseucpkdfmtjapanese csgb18030 csgbk csibm00858 csibm855 \
         csibm860 csibm863 csibm865 csibm866 csiso885913 csiso885914 csiso885916 csiso88596e csiso88596i csiso88598e \
         csiso88598i csisolatin2 csisolatin3 csisolatin4 csisolatin5 csisolatin6 csisolatinarabic csisolatincyrillic \
         csisolatingreek csisolatinhebrew cskoi8r cskoi8u csmacintosh cspc850multilingual cspc862latinhebrew \
         cspc8codepage437 cspcp852 csshiftjis cswindows1250 cswindows1251 cswindows1253 cswindows1254 cswindows1255 \
         cswindows1256 cswindows1257 cswindows1258 cswindows874 cyrillic ecma-114 ecma-118 elot_928 euc-jp euc-kr \
         extended_unix_code_packed_format_for_japanese gb18030 gbk greek greek8 hebrew ibm00858 ibm437 ibm850 ibm852 \
         ibm855 ibm860 ibm862 ibm863 ibm865 ibm866 iso-8859-10 iso-8859-13 iso-8859-14 iso-8859-16 iso-8859-2 \
         iso-8859-3 iso-8859-4 iso-8859-5 iso-8859-6 iso-8859-6-e iso-8859-6-i iso-8859-7 iso-8859-8 iso-8859-8-e \
         iso-8859-8-i iso-8859-9 iso-celtic iso-ir-101 iso-ir-109 iso-ir-110 iso-ir-126 iso-ir-127 iso-ir-138 \
         iso-ir-144 iso-ir-148 iso-ir-157 iso-ir-199 iso-ir-226 iso_8859-10:1992 iso_8859-14 iso_8859-14:1998 \
         iso_8859-16 iso_8859-16:2001 iso_8859-2 iso_8859-2:1987 iso_8859-3 iso_8859-3:1988 iso_8859-4 \
         iso_8859-4:1988 iso_8859-5 iso_8859-5:1988 iso_8859-6 iso_8859-6-e iso_8859-6-i iso_8859-6:1987 iso_8859-7 \
         iso_8859-7:1987 iso_8859-8 iso_8859-8-e iso_8859-8-i iso_8859-8:1988 iso_8859-9 iso_8859-9:1989 koi8-r \
         koi8-u l10 l2 l3 l4 l5 l6 l8 latin10 latin2 latin3 latin4 latin5 latin6 latin8 mac macintosh ms936 ms_kanji \
         pc-multilingual-850+euro shift_jis windows-1250 windows-1251 windows-1253 windows-1254 windows-1255 \
         windows-1256 windows-1257 windows-1258 windows-874 windows-936",
    ),
    (
        Charset::Other,
        "iso-2022-jp csiso2022jp ccsid01140 cp01140 cp037 csibm01140 csibm037 csibm1047 ebcdic-cp-ca ebcdic-cp-nl \
         ebcdic-cp-us ebcdic-cp-wt ebcdic-us-37+euro hz-gb-2312 ibm-1047 ibm01140 ibm037 ibm1047",
    ),
];

fn latin_9(byte: u8) -> char {
    let replaced = b"\xA4\xA6\xA8\xB4\xB8\xBC\xBD\xBE".iter().zip("€ŠšŽžŒœŸ".chars()).find(|(old, _)| **old == byte);
    if (0x80..0xA0).contains(&byte) { UNDEFINED } else { replaced.map_or(byte.into(), |(_, new)| new) }
}

fn windows_1252(byte: u8) -> char {
    let from_0x80 = "€\u{FFFD}‚ƒ„…†‡ˆ‰Š‹Œ\u{FFFD}Ž\u{FFFD}\u{FFFD}‘’“”•–—˜™š›œ\u{FFFD}žŸ";
    byte.checked_sub(0x80).and_then(|index| from_0x80.chars().nth(index.into())).unwrap_or(byte.into())
}

fn charset(arguments: &Arguments) -> Outcome<Charset> {
    let wanted = arguments.text(1).trim().to_lowercase();
    let found = NAMES.iter().find(|(_, names)| names.split(' ').any(|name| name == wanted));
    let unknown = "the encoding must be one that Terraform supports, by its IANA name, such as UTF-16LE";
    found.map(|(charset, _)| *charset).ok_or_else(|| CallError::argument(1, unknown))
}

pub fn encode(arguments: &Arguments) -> Outcome {
    let text = arguments.text(0);
    let bytes: Vec<u8> = match charset(arguments)? {
        Charset::Utf8 => text.into(),
        Charset::Utf16 => [0xFEFF].into_iter().chain(text.encode_utf16()).flat_map(u16::to_be_bytes).collect(),
        Charset::Utf16Big => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        Charset::Utf16Little => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        Charset::Bytes(character) => {
            let table: Vec<char> = (0..=u8::MAX).map(character).collect();
            let byte = |c: char| (0..=u8::MAX).zip(&table).find(|(_, found)| **found == c && c != UNDEFINED);
            let bytes: Option<_> = text.chars().map(|c| Some(byte(c)?.0)).collect();
            bytes.ok_or_else(|| CallError::argument(0, "the text has a character that this encoding lacks"))?
        }
        Charset::BeyondAscii if text.is_ascii() => text.into(),
        Charset::BeyondAscii | Charset::Other => return Ok(Value::unseen(Type::String)),
    };
    base64_value(&bytes)
}

pub fn decode(arguments: &Arguments) -> Outcome {
    let (charset, bytes) = (charset(arguments)?, base64_argument(arguments)?);
    let text = match (charset, bytes.as_slice()) {
        (Charset::Utf8, _) => String::from_utf8(bytes).ok(),
        (Charset::Utf16, [0xFF, 0xFE, rest @ ..]) | (Charset::Utf16Little, rest) => {
            from_utf16(rest, u16::from_le_bytes)
        }
        (Charset::Utf16, [0xFE, 0xFF, rest @ ..] | rest) | (Charset::Utf16Big, rest) => {
            from_utf16(rest, u16::from_be_bytes)
        }
        (Charset::Bytes(character), _) => Some(bytes.into_iter().map(character).collect()),
        (Charset::BeyondAscii, _) if bytes.is_ascii() => String::from_utf8(bytes).ok(),
        (Charset::BeyondAscii | Charset::Other, _) => return Ok(Value::unseen(Type::String)),
    };
    let text = text.filter(|text| !text.contains(UNDEFINED));
    text.map(Value::string).ok_or_else(|| CallError::argument(0, "the decoded bytes are not text in this encoding"))
}

fn from_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Option<String> {
    let (pairs, []) = bytes.as_chunks() else { return None };
    char::decode_utf16(pairs.iter().copied().map(unit)).map(Result::ok).collect()
}
