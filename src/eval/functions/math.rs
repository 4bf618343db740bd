//! Functions of numbers.

use std::cmp::Ordering;

use num_bigint::{BigInt, Sign};

use super::{A_NUMBER, ANY, Arguments, CallError, Function, NUMBER, Outcome, Returns, awaiting};
use crate::value::{Number, NumberError, Type, Value};
use crate::{limits, meter};

pub const FUNCTIONS: &[Function] = &[
    Function::new("abs", &[NUMBER.with_marks()], A_NUMBER, |args| {
        Ok(Value::from(args.number(0).abs()).marked(args[0].marks))
    }),
    Function::new("ceil", &[NUMBER], A_NUMBER, |args| Ok(args.number(0).ceil().into())),
    Function::new("floor", &[NUMBER], A_NUMBER, |args| Ok(args.number(0).floor().into())),
    Function::new("log", &[NUMBER, NUMBER], A_NUMBER, |args| in_floats(args, |x, base| libm::log(x) / libm::log(base))),
    Function::new("max", &[], A_NUMBER, |args| extreme(args, Ordering::Greater)).then_any_number_of(NUMBER),
    Function::new("min", &[], A_NUMBER, |args| extreme(args, Ordering::Less)).then_any_number_of(NUMBER),
    Function::new("parseint", &[ANY, NUMBER], Returns::Depending(parseint_type), parseint),
    Function::new("pow", &[NUMBER, NUMBER], A_NUMBER, |args| in_floats(args, power)),
    Function::new("signum", &[NUMBER], A_NUMBER, |args| Ok(Number::from(args.whole(0)?.signum()).into())),
    Function::new("sum", &[ANY], A_NUMBER, sum),
];

fn extreme(args: &Arguments, wanted: Ordering) -> Outcome {
    let beats = |a: &Value, b: &Value| a.as_number().zip(b.as_number()).is_some_and(|(a, b)| a.compare(b) == wanted);
    let best = args.iter().reduce(|best, next| if beats(next, best) { next } else { best });
    best.cloned().ok_or_else(|| CallError::new("it needs at least one number"))
}

fn sum(args: &Arguments) -> Outcome {
    let items = args.sequence(0)?;
    if let Some(unknown) = awaiting(&args[0], Type::Number) {
        return Ok(unknown);
    }
    let mut numbers = items.iter().enumerate().map(|(at, item)| {
        meter::afford(meter::EXPRESSION / 2)?;
        let number = item.convert(&Type::Number).ok().and_then(|item| item.as_number().cloned());
        number.ok_or_else(|| CallError::argument(0, format!("element {at} of the list is not a number")))
    });
    let first = numbers.next().ok_or_else(|| CallError::argument(0, "the list is empty; add a 0 to it"))??;
    numbers.try_fold(first, |total, number| Ok(total.add(&number?)?)).map(Value::from)
}

fn parseint_type(args: &Arguments) -> Outcome<Type> {
    if args[0].ty() == Type::String { Ok(Type::Number) } else { Err(args.wrong_type(0, "a string")) }
}

fn parseint(args: &Arguments) -> Outcome {
    parseint_type(args)?;
    let base = u8::try_from(args.whole(1)?).ok().filter(|base| (2..=62).contains(base));
    let base = base.ok_or_else(|| CallError::argument(1, "the base must be from 2 to 62"))?;
    let text = args.text(0);
    let sign = if text.starts_with('-') { Sign::Minus } else { Sign::Plus };
    let digit = |byte: u8| match byte {
        b'0'..=b'9' => byte - b'0',
        b'a'..=b'z' => byte - b'a' + 10,
        b'A'..=b'Z' => byte - b'A' + if base > 36 { 36 } else { 10 },
        _ => base,
    };
    let digits: Vec<u8> = text.strip_prefix(['+', '-']).unwrap_or(text).bytes().map(digit).collect();
    if digits.is_empty() || digits.iter().any(|digit| *digit >= base) {
        return Err(CallError::argument(0, "the text is not a whole number in that base"));
    }
    meter::spend(digits.len());
    let is_short = digits.len() <= limits::NUMBER_BITS as usize;
    let integer = is_short.then(|| BigInt::from_radix_be(sign, &digits, base.into())).flatten();
    let integer = integer.filter(|integer| integer.bits() <= limits::NUMBER_BITS.into());
    Ok(Number::from_bigint(integer.ok_or(NumberError::TooLarge)?).into())
}

fn in_floats(args: &Arguments, compute: fn(f64, f64) -> f64) -> Outcome {
    let float = |index: usize| {
        let number = args.number(index);
        let float = Some(number.to_f64()).filter(|float| float.is_finite() || number.is_infinite());
        float.ok_or_else(|| CallError::argument(index, format!("argument {} must be within ±1.8e308", index + 1)))
    };
    Ok(Number::from_f64(compute(float(0)?, float(1)?)).ok_or(NumberError::Undefined)?.into())
}

/// Rounds at the same steps as Terraform, whose `pow(1.1, 10)` is not the nearest float.
fn power(base: f64, exponent: f64) -> f64 {
    let (fraction, whole) = libm::modf(exponent.abs());
    let (fraction, whole) = if fraction > 0.5 { (fraction - 1.0, whole + 1.0) } else { (fraction, whole) };
    let mut product = match fraction {
        0.0 => 1.0,
        0.5 if whole == 0.0 => base.sqrt(),
        _ => exp(fraction * libm::log(base)),
    };
    let (mut square, mut bits) = (base, whole as u64);
    while bits > 0 {
        product *= if bits % 2 == 1 { square } else { 1.0 };
        (square, bits) = (square * square, bits / 2);
    }
    match product {
        _ if !product.is_normal() || whole >= u64::MAX as f64 => libm::pow(base, exponent),
        _ if exponent < 0.0 => 1.0 / product,
        _ => product,
    }
}

/// A short Taylor series of a sixteenth of the argument, squared four times: Terraform's last digit on x86-64.
fn exp(x: f64) -> f64 {
    const LN_2_PARTS: [f64; 2] = [0.693_147_180_559_663, 2.823_529_056_303_157_7e-13];
    let twos = (x * std::f64::consts::LOG2_E).round_ties_even();
    let x = LN_2_PARTS.iter().fold(x, |x, part| libm::fma(-twos, *part, x)) / 16.0;
    let factorials = [40320.0, 5040.0, 720.0, 120.0, 24.0, 6.0, 2.0, 1.0];
    let less_one = x * factorials.iter().fold(0.0, |sum, factorial| libm::fma(sum, x, 1.0 / factorial));
    let less_one = (0..3).fold(less_one, |y, _| y * (y + 2.0));
    libm::ldexp(libm::fma(less_one, less_one + 2.0, 1.0), twos as i32)
}
