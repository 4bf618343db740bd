//! Number to text.

use std::fmt;

use super::decimal::Decimal;
use super::{Number, Repr};

impl Number {
    /// Prints as the verbs `e`, `E`, `f`, `g` and `G` of `format` do; any other verb is taken for `f`.
    /// Without a precision, it prints the fewest digits that read back. The caller bounds the precision.
    pub fn format(&self, verb: char, precision: Option<usize>) -> String {
        let Some(float) = self.finite() else {
            return if self.is_negative() { "-Inf" } else { "+Inf" }.to_owned();
        };
        let precision = precision.map(|precision| i64::from(u32::try_from(precision).unwrap_or(u32::MAX)));
        let decimal = if precision.is_some() { Decimal::exact(&float) } else { Decimal::shortest(&float) };
        let mut text = String::from(if float.negative { "-" } else { "" });
        match verb {
            'e' | 'E' => scientific(&mut text, decimal, precision, verb),
            'g' | 'G' => compact(&mut text, decimal, precision, if verb == 'g' { 'e' } else { 'E' }),
            _ => plain(&mut text, decimal, precision),
        }
        text
    }
}

/// As `tostring`: plain digits, with no exponent.
impl fmt::Display for Number {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            Repr::Small { value, .. } => write!(formatter, "{value}"),
            _ => formatter.write_str(&self.format('f', None)),
        }
    }
}

impl fmt::Debug for Number {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

/// `123.45`
fn plain(text: &mut String, decimal: Decimal, places: Option<i64>) {
    let places = places.unwrap_or((decimal.len() - decimal.point).max(0));
    let count = decimal.point + places;
    let decimal = decimal.round(count);
    push_digits(text, &decimal, decimal.point, places);
}

/// `1.2345e+02`
fn scientific(text: &mut String, decimal: Decimal, places: Option<i64>, letter: char) {
    let places = places.unwrap_or((decimal.len() - 1).max(0));
    let decimal = decimal.round(places + 1);
    let exponent = if decimal.len() == 0 { 0 } else { decimal.point - 1 };
    push_digits(text, &decimal, 1, places);
    text.push_str(&format!("{letter}{exponent:+03}"));
}

/// Plain unless the number is very large or very small, and never padded with zeros.
fn compact(text: &mut String, decimal: Decimal, digits: Option<i64>, letter: char) {
    let (decimal, most_whole_digits) = match digits {
        Some(digits) => (decimal.round(digits.max(1)), digits.max(1)),
        None => (decimal, 6),
    };
    if (-3..=most_whole_digits).contains(&decimal.point) {
        plain(text, decimal, None);
    } else {
        scientific(text, decimal, None, letter);
    }
}

/// Writes the digits with a point before the one at index `point`, and `places` of them after it.
fn push_digits(text: &mut String, decimal: &Decimal, point: i64, places: i64) {
    let digit = |index| char::from(b'0' + decimal.digit(index));
    text.extend(((point - 1).min(0)..point).map(digit));
    if places > 0 {
        text.push('.');
        text.extend((point..point + places).map(digit));
    }
}
