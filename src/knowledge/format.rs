//! The formats that take more than a regular expression to tell, each as Go's standard library reads it.

use std::net::IpAddr;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::eval::functions::{Dialect, Timestamp, from_base64, is_duration, parse_address, parse_prefix};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    Json,
    /// Some providers read one JSON value, and ignore what follows it.
    LeadingJson,
    Base64,
    Timestamp,
    Duration,
    Address,
    Ipv4Address,
    Ipv6Address,
    Cidr,
    Ipv4Cidr,
    Ipv6Cidr,
    /// A range whose address has no bits set beyond the prefix.
    Network,
}

impl Format {
    pub fn accepts(self, text: &str) -> bool {
        match self {
            Format::Json => serde_json::from_str::<IgnoredAny>(text).is_ok(),
            Format::LeadingJson => IgnoredAny::deserialize(&mut serde_json::Deserializer::from_str(text)).is_ok(),
            Format::Base64 => from_base64(text).is_some(),
            Format::Timestamp => Timestamp::parse(text, Dialect::Lenient).is_ok(),
            Format::Duration => is_duration(text),
            Format::Address => parse_address(text).is_some(),
            Format::Ipv4Address => parse_address(text).is_some_and(is_ipv4),
            Format::Ipv6Address => parse_address(text).is_some_and(|address| address.is_ipv6()),
            Format::Cidr => parse_prefix(text).is_ok(),
            Format::Ipv4Cidr => parse_prefix(text).is_ok_and(|range| is_ipv4(range.addr())),
            Format::Ipv6Cidr => parse_prefix(text).is_ok_and(|range| range.addr().is_ipv6()),
            Format::Network => {
                let address = text.split('/').next().and_then(parse_address);
                parse_prefix(text).is_ok_and(|range| Some(range.addr()) == address)
            }
        }
    }

    pub fn description(self) -> &'static str {
        match self {
            Format::Json | Format::LeadingJson => "valid JSON",
            Format::Base64 => "in base64",
            Format::Timestamp => "a time such as 2030-01-31T08:00:00Z",
            Format::Duration => "a duration such as 90s or 1h30m",
            Format::Address => "an IP address",
            Format::Ipv4Address => "an IPv4 address",
            Format::Ipv6Address => "an IPv6 address",
            Format::Cidr => "a range in CIDR notation, such as 10.0.0.0/16",
            Format::Ipv4Cidr => "an IPv4 range in CIDR notation, such as 10.0.0.0/16",
            Format::Ipv6Cidr => "an IPv6 range in CIDR notation, such as fd00::/56",
            Format::Network => "a range in CIDR notation that starts at its first address, such as 10.0.0.0/16",
        }
    }
}

/// Go counts an IPv4 address that is mapped into IPv6 as either.
fn is_ipv4(address: IpAddr) -> bool {
    address.to_canonical().is_ipv4()
}
