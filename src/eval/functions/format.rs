//! `format` and `formatlist`.

use super::buffer::{Buffer, check_size};
use super::cursor::Cursor;
use super::encoding::to_json;
use super::graphemes::graphemes;
use super::{A_STRING, ANY, Arguments, CallError, Function, Outcome, Parameter, Returns, STRING};
use crate::meter;
use crate::value::{Kind, Number, Type, Value};

const OPERAND: Parameter = ANY.or_null().or_unknown().or_untyped();

pub const FUNCTIONS: &[Function] = &[
    Function::new("format", &[STRING], A_STRING, format).then_any_number_of(OPERAND),
    Function::new("formatlist", &[STRING], Returns::Always(|| Type::list(Type::String)), format_list)
        .then_any_number_of(OPERAND),
];

fn format(arguments: &Arguments) -> Outcome {
    let template = arguments.text(0);
    if arguments.iter().all(Value::is_wholly_known) {
        return render(template, &arguments[1..]);
    }
    Ok(Value::unknown(Type::String).prefixed(template.split_once('%').map_or("", |(start, _)| start)))
}

fn format_list(arguments: &Arguments) -> Outcome {
    let (mut rows, mut waits) = (None, false);
    for (index, operand) in arguments.iter().enumerate().filter(|(_, operand)| !operand.is_null()) {
        let (ty, (least, most)) = (operand.ty(), operand.length_bounds());
        waits |= operand.is_dynamic() || ty.is_sequence() && (least != most || !operand.is_known());
        if ty.is_sequence() && least == most && *rows.get_or_insert(least) != least {
            return Err(CallError::argument(index, "the lists must all have the same length"));
        }
    }
    if waits {
        return Ok(Value::unknown(Type::list(Type::String)));
    }
    let mut bytes = 0;
    let mut columns: Vec<_> =
        arguments[1..].iter().map(|operand| (operand, operand.as_items().map(<[_]>::iter))).collect();
    let lines = (0..rows.unwrap_or(1)).map(|_| {
        // As in Terraform, the lists after an unknown element do not move on.
        let cells = columns.iter_mut().map(|(whole, items)| items.as_mut().and_then(Iterator::next).unwrap_or(whole));
        let Some(operands) = cells.map(|cell| cell.is_wholly_known().then(|| cell.clone())).collect::<Option<Vec<_>>>()
        else {
            return Ok(Value::unknown(Type::String).not_null());
        };
        meter::spend(operands.len() + arguments.text(0).len() / 4);
        let line = render(arguments.text(0), &operands)?;
        bytes += line.as_str().map_or(0, |text| text.len());
        check_size(bytes).map(|()| operands.iter().fold(line, |line, operand| line.marked(operand.deep_marks())))
    });
    Ok(Value::list(Type::String, lines.collect::<Outcome<Vec<_>>>()?))
}

fn render(template: &str, operands: &[Value]) -> Outcome {
    let (mut rest, mut out) = (Cursor(template), Buffer::default());
    let (mut position, mut highest) = (0usize, 0);
    while let Some(text) = rest.take_until("%") {
        meter::spend(2 * meter::EXPRESSION);
        out.push(text)?;
        if rest.skip("%") {
            out.push("%")?;
            continue;
        }
        let malformed = || CallError::argument(0, "a % must start a verb such as %s or %03d: write %% for the sign");
        let verb = Verb::read(&mut rest).ok_or_else(malformed)?;
        position = verb.position.unwrap_or(position + 1);
        highest = highest.max(position);
        let missing = || CallError::new(format!("the format needs more values than the {} given", operands.len()));
        verb.write(&mut out, operands.get(position - 1).ok_or_else(missing)?, position)?;
    }
    if highest < operands.len() {
        let message = format!("the format uses only {highest} of the {} values given", operands.len());
        return Err(CallError::argument(highest + 1, message));
    }
    out.push(rest.0)?;
    Ok(out.into())
}

/// Such as `%-8.2[1]f`.
struct Verb<'a> {
    flags: &'a str,
    width: usize,
    precision: Option<usize>,
    /// Counts from 1.
    position: Option<usize>,
    letter: char,
}

impl<'a> Verb<'a> {
    fn read(rest: &mut Cursor<'a>) -> Option<Verb<'a>> {
        let count = |digits: &str| if digits.is_empty() { 0 } else { digits.parse().unwrap_or(usize::MAX) };
        let flags = rest.take_while(|c| "0#-+ ".contains(c));
        let width = count(rest.digits());
        let precision = rest.skip(".").then(|| count(rest.digits()));
        let position = rest.skip("[").then(|| rest.digits());
        if position.is_some_and(|digits| digits.is_empty() || digits.starts_with('0') || !rest.skip("]")) {
            return None;
        }
        let letter = rest.take().filter(char::is_ascii_alphabetic)?;
        Some(Verb { flags, width, precision, position: position.map(count), letter })
    }

    fn has(&self, flag: char) -> bool {
        self.flags.contains(flag)
    }

    fn write(&self, out: &mut Buffer, operand: &Value, position: usize) -> Outcome<()> {
        let unfit = |wanted: &str| {
            let found = if operand.as_number().is_some() { "this number".into() } else { operand.describe() };
            CallError::argument(position, format!("value {position} must be {wanted} for its verb, not {found}"))
        };
        let converted = |ty: Type| operand.convert(&ty).map_or(Kind::Null(ty), |value| value.kind);
        match self.letter {
            'v' => match &operand.kind {
                Kind::String(text) if !self.has('#') => self.write_text(out, text),
                Kind::Number(number) if !self.has('#') => self.write_text(out, &number.format('g', None)),
                _ => self.write_text(out, to_json(operand)?.as_str()),
            },
            't' => match converted(Type::Bool) {
                Kind::Bool(value) => out.push(if value { "true" } else { "false" }),
                _ => Err(unfit("a bool")),
            },
            's' | 'q' => match converted(Type::String) {
                Kind::String(text) if self.letter == 's' => self.write_text(out, self.shorten(&text)),
                Kind::String(text) => self.write_text(out, to_json(&Value::string(self.shorten(&text)))?.as_str()),
                _ => Err(unfit("a string")),
            },
            'b' | 'd' | 'o' | 'x' | 'X' => match converted(Type::Number) {
                Kind::Number(number) if number.is_integer() => self.write_integer(out, &number),
                _ => Err(unfit("a whole number")),
            },
            'e' | 'E' | 'f' | 'g' | 'G' => match converted(Type::Number) {
                Kind::Number(number) => self.write_float(out, &number),
                _ => Err(unfit("a number")),
            },
            _ => Err(CallError::argument(0, "a verb must be one of %v %t %s %q %d %b %o %x %X %f %e %E %g %G")),
        }
    }

    /// A precision of zero leaves a string whole.
    fn shorten<'t>(&self, text: &'t str) -> &'t str {
        let count = self.precision.filter(|&count| count > 0);
        count.map_or(text, |count| &text[..graphemes(text).take(count).map(str::len).sum()])
    }

    fn write_text(&self, out: &mut Buffer, text: &str) -> Outcome<()> {
        let padding = self.width - graphemes(text).take(self.width).count();
        self.write_padded(out, text, if self.has('0') { '0' } else { ' ' }, padding)
    }

    fn write_padded(&self, out: &mut Buffer, text: &str, filler: char, padding: usize) -> Outcome<()> {
        let (before, after) = if self.has('-') { (0, padding) } else { (padding, 0) };
        out.repeat(filler, before)?;
        out.push(text)?;
        out.repeat(filler, after)
    }

    fn write_integer(&self, out: &mut Buffer, number: &Number) -> Outcome<()> {
        self.check_digits()?;
        if self.precision == Some(0) && number.signum() == 0 {
            return Ok(());
        }
        let (radix, prefix) = match self.letter {
            'b' => (2, "0b"),
            'o' => (8, "0"),
            'x' => (16, "0x"),
            'X' => (16, "0X"),
            _ => (10, ""),
        };
        let mut digits = number.to_bigint().unwrap_or_default().magnitude().to_str_radix(radix);
        if self.letter == 'X' {
            digits.make_ascii_uppercase();
        }
        digits.insert_str(0, &"0".repeat(self.precision.unwrap_or(0).saturating_sub(digits.len())));
        let lead = [self.sign(number.signum() < 0), if self.has('#') { prefix } else { "" }].concat();
        self.write_number(out, &lead, &digits, self.has('0') && !self.has('-') && self.precision.is_none())
    }

    fn write_float(&self, out: &mut Buffer, number: &Number) -> Outcome<()> {
        self.check_digits()?;
        let usual_precision = if matches!(self.letter, 'g' | 'G') { None } else { Some(6) };
        let text = number.format(self.letter, self.precision.or(usual_precision));
        let sign = match text.starts_with('+') {
            true if self.has(' ') => " ",
            true => "+",
            false => self.sign(text.starts_with('-')),
        };
        self.write_number(out, sign, text.trim_start_matches(['+', '-']), self.has('0') && !number.is_infinite())
    }

    fn check_digits(&self) -> Outcome<()> {
        let digits = self.width.max(self.precision.unwrap_or(0));
        meter::spend(digits / 2);
        check_size(digits)
    }

    fn sign(&self, negative: bool) -> &'static str {
        if negative { "-" } else { ["+", " "].into_iter().find(|flag| self.flags.contains(flag)).unwrap_or("") }
    }

    fn write_number(&self, out: &mut Buffer, lead: &str, digits: &str, with_zeros: bool) -> Outcome<()> {
        let padding = self.width.saturating_sub(lead.len() + digits.len());
        if !with_zeros {
            return self.write_padded(out, &[lead, digits].concat(), ' ', padding);
        }
        out.push(lead)?;
        out.repeat('0', padding)?;
        out.push(digits)
    }
}
