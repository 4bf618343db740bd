//! The tables hold Terraform 1.15's answers, as patterns: `3{20}` is twenty threes.

use std::hash::{BuildHasher, RandomState};

use crate::matcher::Matcher;

use super::{Number, NumberError};

/// Evaluates postfix notation. `#3` is `parseint("3", 10)`, `f64` is `pow(x, 1)` and `%.2f` is `format`.
fn evaluate(expression: &str) -> Result<String, NumberError> {
    let mut stack: Vec<Number> = Vec::new();
    for word in expression.split(' ') {
        let (operands, result) = match (word, stack.as_slice()) {
            ("+", [.., a, b]) => (2, a.add(b)?),
            ("-", [.., a, b]) => (2, a.subtract(b)?),
            ("*", [.., a, b]) => (2, a.multiply(b)?),
            ("/", [.., a, b]) => (2, a.divide(b)?),
            ("%", [.., a, b]) => (2, a.remainder(b)?),
            ("negate", [.., a]) => (1, a.negate()),
            ("abs", [.., a]) => (1, a.abs()),
            ("floor", [.., a]) => (1, a.floor()),
            ("ceil", [.., a]) => (1, a.ceil()),
            ("f64", [.., a]) => (1, Number::from_f64(a.to_f64()).unwrap()),
            ("<", [a, b]) => return Ok(a.compare(b).is_lt().to_string()),
            ("==", [a, b]) => {
                let hasher = RandomState::new();
                assert!(a != b || hasher.hash_one(a) == hasher.hash_one(b), "{expression}: hashes differ");
                return Ok((a == b).to_string());
            }
            (_, [a]) if word.starts_with('%') => {
                let precision = word.trim_matches(|c: char| !c.is_ascii_digit()).parse().ok();
                return Ok(a.format(word.chars().last().unwrap(), precision));
            }
            _ if word.starts_with('#') => (0, Number::from_bigint(word[1..].parse().unwrap())),
            _ => (0, Number::parse(word)?),
        };
        stack.truncate(stack.len() - operands);
        stack.push(result);
    }
    Ok(stack[0].to_string())
}

fn check(table: &[(&str, &str)]) {
    for (expression, expected) in table {
        let actual = evaluate(expression).unwrap_or_else(|_| "error".to_owned());
        let pattern = Matcher::regex(&format!("^{}$", expected.replace('.', r"\.").replace('+', r"\+"))).unwrap();
        assert!(pattern.is_match(&actual), "{expression} gave {actual}, not {expected}");
    }
}

#[test]
fn reads_text() {
    check(&[
        ("007", "7"),
        ("-0", "-0"),
        ("1.", "1"),
        ("+.5e+1", "5"),
        ("19.99", "19.99"),
        ("1.5P-1", "0.75"),
        ("1e400", "10{400}"),
        ("1e-5000", "0.0{4999}1"),
        ("0e99999999999", "0"),
        ("+inf", "+Inf"),
        ("-Inf", "-Inf"),
        ("INF", "error"),
        ("Infinity", "error"),
        ("NaN", "error"),
        ("0x10", "error"),
        ("1_0", "error"),
        ("1e", "error"),
        (".", "error"),
        ("--1", "error"),
        ("1.2.3", "error"),
        ("1e9999999999", "error"),
        ("0e99999999999999999999", "error"),
    ]);
}

#[test]
fn rounds_to_the_larger_precision() {
    check(&[
        ("0.1 0.2 +", "0.3"),
        ("1.1 1.1 *", "1.210{151}1"),
        ("1 0.9 -", "0.10{153}3"),
        ("1 3 /", "0.3{154}5"),
        ("#1 3 /", "0.3{154}5"),
        ("#1 #3 /", "0.3{19}4"),
        ("1 f64 3 f64 /", "0.3{16}"),
        ("0.1 f64 0.2 +", "0.30{16}55511151231257827021181583404541015625"),
        ("0.1 f64 0.2 f64 +", "0.30{15}4"),
        ("0.1 f64 0.1 f64 *", "0.010{15}11102230246251566"),
        ("1p53 f64 1 f64 +", "9007199254740992"),
        ("1p70 f64", "1180591620717411300000"),
        ("#18446744073709551615 #2 +", "18446744073709551616"),
        ("#9223372036854775807 #9223372036854775807 *", "85070591730234615847396907784232501249"),
        ("9223372036854775807 1 +", "9223372036854775808"),
        ("-9223372036854775808 -1 /", "9223372036854775808"),
        ("-9223372036854775808 negate", "9223372036854775808"),
        ("1e200 1 +", "10{200}"),
    ]);
}

#[test]
fn takes_remainders() {
    check(&[
        ("-7 3 %", "-1"),
        ("7 -3 %", "1"),
        ("-4 2 %", "0"),
        ("5 0 %", "5"),
        ("5.5 2 %", "1.5"),
        ("1 0.1 %", "0"),
        ("0.9 0.3 %", "0.29{153}4"),
        ("100000000000000000000001 7 %", "6"),
        ("-9223372036854775808 -1 %", "0"),
        ("#7 3 % #3 /", "0.3{19}4"),
        ("Inf 0 %", "+Inf"),
        ("Inf 2 %", "error"),
        ("2 Inf %", "error"),
    ]);
}

#[test]
fn keeps_signed_zeros_and_infinities() {
    check(&[
        ("0 -1 *", "-0"),
        ("0 -1 /", "-0"),
        ("-0 -0 +", "-0"),
        ("-0 0 +", "0"),
        ("0.5 0.5 -", "0"),
        ("-0 2 %", "-0"),
        ("-0 abs", "0"),
        ("1 -0 /", "-Inf"),
        ("-1 Inf /", "-0"),
        ("Inf 1 -", "+Inf"),
        ("Inf -2 *", "-Inf"),
        ("0 0 /", "error"),
        ("Inf Inf -", "error"),
        ("Inf Inf /", "error"),
        ("Inf 0 *", "error"),
    ]);
}

#[test]
fn rounds_to_integers() {
    check(&[
        ("2.5 floor", "2"),
        ("-2.5 floor", "-3"),
        ("2.5 ceil", "3"),
        ("-0.5 ceil", "0"),
        ("-0 floor", "0"),
        ("Inf floor", "+Inf"),
        ("1e-400 ceil", "1"),
    ]);
}

#[test]
fn converts_to_f64() {
    check(&[
        ("1p-1074 f64", "0.0{323}4940656458412465"),
        ("1p-1075 f64", "0"),
        ("3p-1075 f64", "0.0{323}988131291682493"),
        ("1.7976931348623157e308 f64", "179769313486231570{292}"),
        ("9007199254740993 f64", "9007199254740992"),
    ]);
}

#[test]
fn compares() {
    check(&[
        ("0.1 0.2 + 0.3 ==", "true"),
        ("1.1 1.1 * 1.21 ==", "false"),
        ("0.1 f64 0.1 ==", "true"),
        ("0.1 0.1 f64 <", "true"),
        ("-0.1 0.1 ==", "false"),
        ("-0 0 ==", "true"),
        ("-0 0 <", "false"),
        ("#5 5.0 ==", "true"),
        ("1p70 f64 1p70 ==", "true"),
        ("1p60 f64 1p60 ==", "true"),
        ("Inf Inf ==", "true"),
        ("-Inf -1e400 <", "true"),
        ("1e400 Inf <", "true"),
    ]);
}

#[test]
fn formats() {
    check(&[
        ("2.5 %.0f", "2"),
        ("3.5 %.0f", "4"),
        ("0.5 %.0f", "0"),
        ("0.6 %.0f", "1"),
        ("0.06 %.0f", "0"),
        ("-0.001 %.2f", "-0.00"),
        ("999.996 %.2f", "1000.00"),
        ("0.1 f64 %.20f", "0.10{16}555"),
        ("0 %.2e", "0.00e+00"),
        ("12345 %.2E", "1.23E+04"),
        ("9.99 %.1e", "1.0e+01"),
        ("0 %g", "0"),
        ("999999 %g", "999999"),
        ("1e6 %g", "1e+06"),
        ("0.0001 %g", "0.0001"),
        ("0.00001 %G", "1E-05"),
        ("1e400 %g", "1e+400"),
        ("25 %.0g", "2e+01"),
        ("100 %.3g", "100"),
        ("1.5 %.6g", "1.5"),
        ("-Inf %.2f", "-Inf"),
    ]);
}

#[test]
fn says_why_it_fails() {
    for text in ["", "1e9999999999", "1e-9223372036854775808", "١"] {
        assert_eq!(evaluate(text), Err(NumberError::Syntax), "{text}");
    }
    for expression in ["1e999999999", "1e-999999999", "1e19000 1e19000 *", "1e-19000 1e19000 /", &"7".repeat(100_000)] {
        assert_eq!(evaluate(expression), Err(NumberError::TooLarge));
    }
    assert_eq!(evaluate("0 0 /"), Err(NumberError::Undefined));
}

#[test]
fn gives_integers_only_when_whole() {
    let number = |text| Number::parse(text).unwrap();
    assert_eq!(
        ["-0", "1e3", "1p63", "1.5", "Inf"].map(|text| number(text).to_i64()),
        [Some(0), Some(1000), None, None, None]
    );
    assert_eq!(["1p63", "1.5", "Inf"].map(|text| number(text).to_bigint()), [Some((1u64 << 63).into()), None, None]);
}

#[test]
fn fits_in_sixteen_bytes() {
    assert!(size_of::<Number>() <= 16);
}
