//! Arithmetic on IP address ranges.
//!
//! Terraform checks only the low 64 bits of a host or subnet number, and lets the rest spill over the address.
//! The odd results that follow are kept, since they are not errors.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ipnet::IpNet;
use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive};

use super::{A_BOOL, A_STRING, Arguments, CallError, Function, NUMBER, Outcome, Returns, STRING};
use crate::value::{Type, Value};

pub const FUNCTIONS: &[Function] = &[
    Function::new("cidrcontains", &[STRING, STRING], A_BOOL, contains),
    Function::new("cidrhost", &[STRING, NUMBER], A_STRING, host),
    Function::new("cidrnetmask", &[STRING], A_STRING, netmask),
    Function::new("cidrsubnet", &[STRING, NUMBER, NUMBER], A_STRING, subnet),
    Function::new("cidrsubnets", &[STRING], Returns::Always(|| Type::list(Type::String)), subnets)
        .then_any_number_of(NUMBER),
];

/// Reads an address as Terraform does: leading zeros are allowed, and never mean octal.
pub fn parse_address(text: &str) -> Option<IpAddr> {
    let unpadded = text.split_inclusive(['.', ':']).map(|part| {
        let zeros = part.bytes().zip(part.bytes().skip(1)).take_while(|(a, b)| *a == b'0' && b.is_ascii_hexdigit());
        &part[zeros.count()..]
    });
    unpadded.collect::<String>().parse().ok()
}

/// Reads a range such as `10.0.0.0/24`, dropping any host bits. The error says what is wrong, without quoting it.
pub fn parse_prefix(text: &str) -> Result<IpNet, &'static str> {
    let (address, length) = text.split_once('/').unwrap_or((text, ""));
    let address = parse_address(address).ok_or("the address is not valid: write a range such as 10.0.0.0/24")?;
    if length.is_empty() {
        return Err("the prefix length is missing: write a range such as 10.0.0.0/24");
    }
    let length = length.parse().ok().filter(|_| !length.starts_with('+'));
    length.and_then(|length| IpNet::new(address, length).ok()).map(|range| range.trunc()).ok_or(match address {
        IpAddr::V4(_) => "the prefix length must be a number from 0 to 32",
        IpAddr::V6(_) => "the prefix length must be a number from 0 to 128",
    })
}

fn range_of(arguments: &Arguments) -> Outcome<IpNet> {
    parse_prefix(arguments.text(0)).map_err(|fault| CallError::argument(0, fault))
}

fn integer(arguments: &Arguments, index: usize, what: &str) -> Outcome<BigInt> {
    let fractional = || CallError::argument(index, format!("the {what} number must be whole"));
    arguments.number(index).to_bigint().ok_or_else(fractional)
}

fn low_bits(number: &BigInt) -> u64 {
    number.iter_u64_digits().next().unwrap_or(0)
}

fn first_address(range: IpNet) -> BigInt {
    match range.network() {
        IpAddr::V4(address) => address.to_bits().into(),
        IpAddr::V6(address) => address.to_bits().into(),
    }
}

/// The address with this number, of the same family as the range.
fn address_at(range: IpNet, number: &BigInt) -> Option<IpAddr> {
    match range {
        IpNet::V4(_) => Some(Ipv4Addr::from_bits(number.magnitude().to_u32()?).into()),
        IpNet::V6(_) => Some(Ipv6Addr::from_bits(number.magnitude().to_u128()?).into()),
    }
}

/// An IPv4 address counts as one even when it is written as `::ffff:10.0.0.0`.
fn is_ipv4(range: IpNet) -> bool {
    range.network().to_canonical().is_ipv4()
}

fn written(address: IpAddr, length: i64) -> Value {
    let shown = address.to_canonical();
    Value::string(format!("{shown}/{}", if shown == address { length } else { (length - 96).max(0) }))
}

/// The prefix length after adding this argument's bits.
fn extended(range: IpNet, arguments: &Arguments, index: usize) -> Outcome<i64> {
    let length = arguments.whole(index)?.saturating_add(range.prefix_len().into());
    if length > range.max_prefix_len().into() {
        let message = format!("the new bits make the prefix longer than the address's {}", range.max_prefix_len());
        return Err(CallError::argument(index, message));
    }
    Ok(length)
}

/// The second argument is an address or a range.
fn contains(arguments: &Arguments) -> Outcome {
    let outer = range_of(arguments)?;
    let inner = match parse_address(arguments.text(1)) {
        Some(address) => IpNet::from(address),
        None => parse_prefix(arguments.text(1)).map_err(|fault| CallError::argument(1, fault))?,
    };
    if is_ipv4(outer) != is_ipv4(inner) {
        return Err(CallError::new("one argument is IPv4, and the other is IPv6"));
    }
    let ends = |range: IpNet| (range.network().to_canonical(), range.broadcast().to_canonical());
    let ((first, last), (inner_first, inner_last)) = (ends(outer), ends(inner));
    Ok(Value::from(first <= inner_first && inner_last <= last))
}

fn host(arguments: &Arguments) -> Outcome {
    let (range, number) = (range_of(arguments)?, integer(arguments, 1, "host")?);
    let size = BigInt::from(1) << (range.max_prefix_len() - range.prefix_len());
    let (fits, offset) = match number.is_negative() {
        true => (-&number <= size, size + number),
        false => (BigInt::from(low_bits(&number).cast_signed()) < size, number),
    };
    let shift = if is_ipv4(range) { range.max_prefix_len() - 32 } else { 0 };
    let address = address_at(range, &(first_address(range) | offset << shift)).filter(|_| fits);
    let address =
        address.ok_or_else(|| CallError::argument(1, "the range is too small to have a host of that number"))?;
    Ok(Value::string(address.to_canonical().to_string()))
}

fn netmask(arguments: &Arguments) -> Outcome {
    let range = range_of(arguments)?;
    if !is_ipv4(range) {
        return Err(CallError::argument(0, "only an IPv4 range has a netmask"));
    }
    Ok(Value::string(range.netmask().to_string()))
}

fn subnet(arguments: &Arguments) -> Outcome {
    let (range, number) = (range_of(arguments)?, integer(arguments, 2, "subnet")?);
    let (new_bits, length) = (arguments.whole(1)?, extended(range, arguments, 1)?);
    let outside = || CallError::argument(2, "the subnet number does not fit in the new bits: n bits hold 0 to 2^n - 1");
    if (0..64).contains(&new_bits) && low_bits(&number) >> new_bits != 0 {
        return Err(outside());
    }
    // Any longer shift pushes every bit out of an address just the same.
    let shift = i64::from(range.max_prefix_len()).saturating_sub(length).min(129);
    let address = address_at(range, &(first_address(range) | number << shift)).ok_or_else(outside)?;
    Ok(if length < 0 { Value::string("<nil>") } else { written(address, length) })
}

fn subnets(arguments: &Arguments) -> Outcome {
    let range = range_of(arguments)?;
    let host_bits = |length: i64| i64::from(range.max_prefix_len()) - length;
    let mut next = first_address(range);
    let allocated = (1..arguments.len()).map(|index| {
        if !(1..=32).contains(&arguments.whole(index)?) {
            return Err(CallError::argument(index, "each subnet must add from 1 to 32 bits to the prefix"));
        }
        if range.network().is_unspecified() || range.network() != range.network().to_canonical() {
            return Err(CallError::argument(
                0,
                "Terraform cannot divide a range that is IPv4-mapped or starts at zero",
            ));
        }
        let length = extended(range, arguments, index)?;
        let size = BigInt::from(1) << host_bits(length);
        let start = (&next + &size - 1) & -&size;
        let address = address_at(range, &start).filter(|address| range.contains(address));
        next = start + size;
        let full = || CallError::argument(index, format!("the range has no room left for subnet {index}"));
        Ok(written(address.ok_or_else(full)?, length))
    });
    Ok(Value::list(Type::String, allocated.collect::<Outcome<Vec<_>>>()?))
}
