//! `cidrcontains` and `cidroverlaps`.

use ipnet::IpNet;

use crate::eval::functions::{Arguments, CallError, Outcome, parse_address, parse_prefix};

pub fn cidrcontains(arguments: &Arguments) -> Outcome {
    let outer = range(arguments, 0)?;
    let inner = range(arguments, 1)?;
    Ok(outer.contains(&inner).into())
}

pub fn cidroverlaps(arguments: &Arguments) -> Outcome {
    let first = range(arguments, 0)?;
    let second = range(arguments, 1)?;
    Ok((first.contains(&second) || second.contains(&first)).into())
}

/// An argument as a CIDR range. A single address is a range of one.
fn range(arguments: &Arguments, index: usize) -> Outcome<IpNet> {
    let text = arguments.text(index);
    if let Some(address) = parse_address(text) {
        return Ok(address.into());
    }
    parse_prefix(text).map_err(|why| CallError::argument(index, why))
}
