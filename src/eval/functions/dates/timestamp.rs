//! Reads and writes RFC 3339 timestamps, in each of the dialects that Terraform has.

use std::fmt;

use time::{Date, Duration, PrimitiveDateTime, Time};

use crate::eval::functions::cursor::Cursor;

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Strict,
    /// Also a one-digit hour, a comma before the fraction, and an offset up to 24:60.
    Lenient,
    /// Also any field with one digit, a date alone, and a time after a `t`, or after a space and with no offset.
    Yaml,
}

#[derive(Clone, Copy)]
pub struct Timestamp {
    pub local: PrimitiveDateTime,
    pub offset_minutes: i64,
}

impl Timestamp {
    pub fn parse(text: &str, dialect: Dialect) -> Result<Timestamp, &'static str> {
        let mut reader = Reader { rest: Cursor(text), dialect };
        let date = reader.date().ok_or("a timestamp must start with a real date, as in 2030-01-31T08:00:00Z")?;
        let is_yaml = dialect == Dialect::Yaml;
        if is_yaml && reader.rest.is_done() {
            return Ok(Timestamp { local: date.midnight(), offset_minutes: 0 });
        }
        let is_zoned = reader.rest.skip("T") || is_yaml && reader.rest.skip("t");
        let has_time = is_zoned || is_yaml && !reader.rest.take_while(|c| c == ' ').is_empty();
        let time = reader.time().filter(|_| has_time);
        let time = time.ok_or("the date must be followed by T and a time of day, as in 2030-01-31T08:00:00Z")?;
        let offset = if is_zoned { reader.offset() } else { Some(0) }.filter(|_| reader.rest.is_done());
        let offset_minutes = offset.ok_or("a timestamp must end with Z or with an offset such as +01:00")?;
        Ok(Timestamp { local: date.with_time(time), offset_minutes })
    }

    pub fn in_utc(self) -> PrimitiveDateTime {
        self.local.saturating_sub(Duration::minutes(self.offset_minutes))
    }

    /// `Z`, or as `+01:00`.
    pub fn zone(self) -> String {
        if self.offset_minutes == 0 { "Z".into() } else { self.offset(":") }
    }

    pub fn offset(self, separator: &str) -> String {
        let (sign, minutes) = (if self.offset_minutes < 0 { '-' } else { '+' }, self.offset_minutes.abs());
        format!("{sign}{:02}{separator}{:02}", minutes / 60, minutes % 60)
    }
}

/// To the whole second.
impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let ((year, month, day), (hour, minute, second)) = (self.local.to_calendar_date(), self.local.as_hms());
        let (sign, year, month) = (if year < 0 { "-" } else { "" }, year.abs(), u8::from(month));
        write!(f, "{sign}{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}{}", self.zone())
    }
}

struct Reader<'a> {
    rest: Cursor<'a>,
    dialect: Dialect,
}

impl Reader<'_> {
    /// Two digits after the separator, or one if it may be short.
    fn field(&mut self, separator: &str, may_be_short: bool) -> Option<u8> {
        self.rest.expect(separator)?;
        let digits = self.rest.digits();
        digits.parse().ok().filter(|_| digits.len() == 2 || digits.len() == 1 && may_be_short)
    }

    fn date(&mut self) -> Option<Date> {
        let year = Some(self.rest.digits()).filter(|digits| digits.len() == 4)?.parse().ok()?;
        let is_yaml = self.dialect == Dialect::Yaml;
        Date::from_calendar_date(year, self.field("-", is_yaml)?.try_into().ok()?, self.field("-", is_yaml)?).ok()
    }

    fn time(&mut self) -> Option<Time> {
        let (is_lenient, is_yaml) = (self.dialect != Dialect::Strict, self.dialect == Dialect::Yaml);
        let (hour, minute, second) =
            (self.field("", is_lenient)?, self.field(":", is_yaml)?, self.field(":", is_yaml)?);
        let has_fraction = self.rest.skip(".") || is_lenient && self.rest.skip(",");
        let fraction = Some(if has_fraction { self.rest.digits() } else { "0" }).filter(|digits| !digits.is_empty())?;
        Time::from_hms_nano(hour, minute, second, format!("{fraction:0<9.9}").parse().ok()?).ok()
    }

    fn offset(&mut self) -> Option<i64> {
        let sign = match self.rest.take()? {
            'Z' => return Some(0),
            '+' => 1,
            '-' => -1,
            _ => return None,
        };
        let (hours, minutes) = (i64::from(self.field("", false)?), i64::from(self.field(":", false)?));
        let slack = i64::from(self.dialect != Dialect::Strict);
        (hours < 24 + slack && minutes < 60 + slack).then_some(sign * (hours * 60 + minutes))
    }
}
