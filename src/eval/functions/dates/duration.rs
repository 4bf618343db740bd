//! Reads durations such as `1h30m` and `-1.5s`.

use time::Duration;

use crate::eval::functions::cursor::Cursor;

pub fn parse(text: &str) -> Result<Duration, &'static str> {
    let mut rest = Cursor(text);
    let sign = if !rest.skip("+") && rest.skip("-") { -1 } else { 1 };
    if rest.0 == "0" {
        return Ok(Duration::ZERO);
    }
    let mut total = term(&mut rest)?;
    while !rest.is_done() {
        total = total.saturating_add(term(&mut rest)?);
    }
    i64::try_from(sign * total).map(Duration::nanoseconds).map_err(|_| "a duration cannot be longer than 292 years")
}

/// One number and its unit, in nanoseconds.
fn term(rest: &mut Cursor) -> Result<i128, &'static str> {
    let whole = rest.digits();
    let fraction = if rest.skip(".") { rest.digits() } else { "" };
    if whole.is_empty() && fraction.is_empty() {
        return Err("a duration must be numbers with units, such as 1h30m");
    }
    let unit: i64 = match rest.take_while(|c| c != '.' && !c.is_ascii_digit()) {
        "ns" => 1,
        "us" | "\u{B5}s" | "\u{3BC}s" => 1_000,
        "ms" => 1_000_000,
        "s" => 1_000_000_000,
        "m" => 60_000_000_000,
        "h" => 3_600_000_000_000,
        _ => return Err("each number in a duration needs one of the units h, m, s, ms, us and ns: a day is 24h"),
    };
    let whole = if whole.is_empty() { 0 } else { whole.parse().unwrap_or(i128::MAX) };
    Ok(whole.saturating_mul(unit.into()).saturating_add(part_of(unit, fraction)))
}

/// Terraform keeps the digits that fit in 63 bits, and scales them in floating point.
fn part_of(unit: i64, fraction: &str) -> i128 {
    let (mut numerator, mut denominator) = (0i64, 1.0);
    for digit in fraction.bytes() {
        let Some(longer) = numerator.checked_mul(10).and_then(|n| n.checked_add((digit - b'0').into())) else { break };
        (numerator, denominator) = (longer, denominator * 10.0);
    }
    (numerator as f64 * (unit as f64 / denominator)) as i128
}
